"""`memguard action`, which action.yml runs. Its inputs are `MEMGUARD_*` variables."""

import os
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memguard.display.quoting import quoted
from memguard.display.terminal import own_command
from memguard.engine.report import Report
from memguard.errors import MemguardError, NoStoreError
from memguard.git.remote import Remote
from memguard.github import job as runner
from memguard.github.api import ApiError
from memguard.github.checking import (
    Commits,
    NoCommentDue,
    check_with_history,
    find_commits,
    follows_a_pull_request,
    is_current,
    is_memory_at_stake,
    pull_requests_of_fork,
    render_context,
)
from memguard.github.fix_commits import Declined, Outcome, Overtaken
from memguard.github.job import Job, open_checkout
from memguard.github.pull_request_fixes import PullRequestFixer
from memguard.github.scheduled_fixes import ScheduledFixer
from memguard.report import github, json, markdown, sarif, text
from memguard.report.impact import Impact

_SUMMARY_BYTES = 900_000  # past 1 MiB, the upload fails


def add_arguments(parser: ArgumentParser) -> None:
    parser.description = "run as the GitHub Action; docs/action.md lists the inputs"


def run(args: Namespace) -> int:
    try:
        job = runner.read_job()
        with open_checkout(job.checkout) as git:
            remote = Remote(git, job.server_url, job.repository, job.token)
            if follows_a_pull_request(job):
                return _run_for_forks(job, remote)
            return _run(job, remote)
    except MemguardError as error:
        if not os.environ.get("GITHUB_EVENT_NAME"):
            raise
        _tell_of_failure(error)
        return 2


def _tell_of_failure(error: MemguardError) -> None:
    runner.annotate("error", str(error))
    runner.add_summary("### memguard could not run\n\nIts annotation says why.\n")


def _run(job: Job, remote: Remote) -> int:
    report, fixed = _check_and_tell(job, remote, _SUMMARY_BYTES)
    _save_sarif(job, report)
    _write_outputs(report, fixed)
    may_fail = report.repo.change is not None and job.fail_on != "never"
    return 1 if may_fail and report.fails(strict=job.fail_on == "warning") else 0


def _run_for_forks(job: Job, remote: Remote) -> int:
    """Comments on a fork's pull requests. Findings fail nothing, as the run is on our branch."""
    if job.sarif_file:  # It could put a fork's alerts on the default branch.
        runner.annotate("warning", "No SARIF file: set `sarif-file` in the first workflow.")
        job = job._replace(sarif_file="")
    try:
        forks = pull_requests_of_fork(job)
    except NoCommentDue as reason:
        runner.annotate("notice", f"No comment: {reason}.")
        runner.add_summary(f"No comment: {reason}. This report is about the checkout.\n\n")
        return _run(job, remote)
    reports: dict[int, Report] = {}
    for fork in forks:
        runner.add_summary(f"\n## Pull request #{fork.number}\n\n")
        about_fork = job._replace(pull_request=fork, fix=False)
        try:
            reports[fork.number], _ = _check_and_tell(
                about_fork, remote, _SUMMARY_BYTES // len(forks)
            )
        except MemguardError as error:
            _tell_of_failure(error)
    if reports:
        oldest = min(reports)
        _write_outputs(reports[oldest], Outcome(pull_request=oldest))
    return 0 if len(reports) == len(forks) else 2


def _check_and_tell(job: Job, remote: Remote, summary_bytes: int) -> tuple[Report, Outcome]:
    """Checks, fixes if asked to, and writes the log, the summary and the comment."""
    commits = find_commits(job, remote)
    try:
        report = check_with_history(job, remote, commits)
    except NoStoreError as error:
        runner.annotate("notice", str(error))
        runner.add_summary(markdown.NO_STORE)
        _comment(job, markdown.NO_STORE, has_news=False)
        report = Report.empty(job.checkout)
        return report, _fix(job, remote, commits, report)
    fixed = _fix(job, remote, commits, report)
    report = fixed.report or report
    _log_findings(report)
    # A second run's annotations would stand on the default branch's files.
    if not job.is_second_run:
        print(github.render(report), end="", flush=True)
    impact, context = Impact(report), render_context(job, report, fixed.head)
    runner.add_summary(markdown.compose(impact, context, summary_bytes, fixed.text))
    if not fixed.is_overtaken:
        comment = markdown.compose(impact, context, remark=fixed.text)
        _comment(job, comment, has_news=impact.has_news or bool(fixed.text))
    return report, fixed


def _save_sarif(job: Job, report: Report) -> None:
    if not job.sarif_file:
        return
    try:
        _save(Path(job.workspace, job.sarif_file), sarif.render(report))
    except OSError as error:
        raise MemguardError(
            f"the input `sarif-file` is {quoted(job.sarif_file)}, which cannot be written "
            f"({error.strerror}); name a file that the job's user may write, by its full path"
        ) from error


def _write_outputs(report: Report, outcome: Outcome) -> None:
    folder = tempfile.mkdtemp(prefix="memguard-", dir=os.environ.get("RUNNER_TEMP"))
    json_file = Path(folder, "report.json")
    _save(json_file, json.render(report))
    usages = [store.usage for store in report.repo.stores if store.usage]
    runner.set_outputs(
        {
            "errors": report.total("error"),
            "warnings": report.total("warning"),
            "stale": len([finding for finding in report.current if finding.is_stale]),
            "budget-percent": max((usage.percent for usage in usages), default=0),
            "report": json_file,
            "commit": outcome.commit,
            "pull-request": outcome.pull_request or "",
        }
    )


def _save(path: Path, content: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, encoding="utf-8", errors="backslashreplace")


def _log_findings(report: Report) -> None:
    # Nobody can run the job again with --verbose.
    findings = text.render(report, everything=True)
    # The runner's way to start memguard is of no use on the reader's machine.
    runner.log(findings.replace(f"`{own_command()} ", "`memguard "))


def _fix(job: Job, remote: Remote, commits: Commits, report: Report) -> Outcome:
    """Does what the input `fix` means for the event. No failure here fails the step."""
    if not job.fix:
        return Outcome()
    outcome = Outcome()
    try:
        if job.event_name in ("schedule", "workflow_dispatch"):
            outcome = ScheduledFixer(job, remote).run()
        elif job.pull_request and report.repo.change is not None and is_memory_at_stake(report):
            outcome = PullRequestFixer(job, remote, job.pull_request, commits).run()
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


def _comment(job: Job, body: str, has_news: bool) -> None:
    """Posts or updates the comment. No failure here changes the exit status."""
    if not job.pull_request or job.comment == "never":
        return
    api, number = job.api, job.pull_request.number
    try:
        # The check took a while, and a run for a newer commit may have commented since.
        if job.is_second_run and not is_current(job, api.pull_request(number)):
            runner.annotate("notice", "No comment: the pull request has moved on, or was closed.")
            return
        print(
            api.publish_comment(number, job.comment_id, body, has_news or job.comment == "always")
        )
    except ApiError as error:
        if error.is_refusal:
            _tell_of_refusal(job, str(error))
        else:
            runner.annotate("warning", f"No comment: {error}. The job summary has the report.")


def _tell_of_refusal(job: Job, cause: str) -> None:
    if job.is_fork and job.event_name == "pull_request":
        advice = (
            "A fork's token is read-only. To comment on forks, add a second workflow on "
            "`workflow_run`: see Forks in memguard's docs/action.md."
        )
    else:
        advice = "Give the job `permissions: pull-requests: write`."
    runner.annotate(
        # A run that follows another has no purpose but the comment.
        "warning" if job.is_second_run else "notice",
        f"No comment: the token may not write to this pull request ({cause}). The job summary has "
        f"the report. {advice}",
    )
