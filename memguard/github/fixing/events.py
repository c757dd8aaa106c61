"""Does what the input `fix` means for an event. Nothing that goes wrong here fails the step."""

from memguard.display.quoting import quoted
from memguard.engine.report import Report
from memguard.errors import MemguardError
from memguard.git.remote import Remote
from memguard.github import job as runner
from memguard.github.api import Api, ApiError
from memguard.github.checking import is_memory_at_stake
from memguard.github.commits import Commits
from memguard.github.fixing.on_pull_request import PullRequestFixer
from memguard.github.fixing.on_schedule import ScheduledFixer
from memguard.github.fixing.outcome import Declined, Outcome, Overtaken
from memguard.github.job import Job

_SCHEDULED_EVENTS = ("schedule", "workflow_dispatch")


def fix(job: Job, remote: Remote, commits: Commits, report: Report) -> Outcome:
    try:
        outcome = _fix(job, remote, commits, report)
    except Declined as reason:
        obstacle = f"No fixes were committed: {reason}."
        outcome = Outcome(obstacle=obstacle, is_overtaken=isinstance(reason, Overtaken))
    except (ApiError, MemguardError) as error:
        outcome = Outcome(obstacle=f"No fixes were committed: {quoted(str(error), 400)}.")
    if outcome.commit:
        print(f"Pushed the fixes as {outcome.commit}.")
    if not outcome.obstacle:
        return outcome
    # On a pull request an obstacle is often normal, but a scheduled run has no other purpose.
    runner.annotate("notice" if job.pull_request else "warning", outcome.obstacle)
    return outcome._replace(text=f"🔧 {outcome.obstacle}")


def _fix(job: Job, remote: Remote, commits: Commits, report: Report) -> Outcome:
    api = Api(job.api_url, job.token, job.repository)
    if job.event_name in _SCHEDULED_EVENTS:
        return ScheduledFixer(job, remote, api).run()
    has_change = report.repo.change is not None
    if job.pull_request and has_change and is_memory_at_stake(report):
        return PullRequestFixer(job, remote, api, commits).run()
    return Outcome()
