"""`memguard action`, which action.yml runs. Its inputs are `MEMGUARD_*` variables."""

import os
from argparse import ArgumentParser, Namespace

from memguard.display.terminal import own_command
from memguard.engine.report import Report
from memguard.errors import MemguardError, NoStoreError
from memguard.git.remote import Remote
from memguard.github import job as runner
from memguard.github.api import Api, ApiError
from memguard.github.checking import check_with_history, open_remote, venue_of
from memguard.github.comment import publish
from memguard.github.commits import Commits, find_commits
from memguard.github.fixing.outcome import Outcome
from memguard.github.job import Job
from memguard.github.outputs import write_outputs, write_sarif
from memguard.github.workflow_run import (
    NoCommentDue,
    follows_a_pull_request,
    has_checked_out_the_fork,
    is_still_current,
    jobs_for_forks,
)
from memguard.report import github, markdown, text
from memguard.report.impact import Impact

_SUMMARY_BYTES = 900_000  # past 1 MiB, the upload fails


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "docs/action.md lists the inputs."


def run(args: Namespace) -> int:
    job = None
    try:
        job = runner.read_job()
        with open_remote(job) as remote:
            if follows_a_pull_request(job):
                return _run_for_forks(job, remote)
            return _run(job, remote)
    except MemguardError as error:
        if job is None and not os.environ.get("GITHUB_EVENT_NAME"):
            raise
        _tell_of_failure(error)
        return 2


def _tell_of_failure(error: MemguardError) -> None:
    runner.annotate("error", str(error))
    runner.add_summary("### memguard could not run\n\nIts annotation says why.\n")


def _run(job: Job, remote: Remote) -> int:
    report, fixed = _check_and_tell(job, remote, _SUMMARY_BYTES)
    _save_sarif(job, remote, report)
    write_outputs(report, fixed)
    is_judged = report.repo.change is not None and job.fail_on != "never"
    return 1 if is_judged and report.fails(strict=job.fail_on == "warning") else 0


def _run_for_forks(job: Job, remote: Remote) -> int:
    """GitHub shows this run on the default branch, so a fork's findings do not fail it."""
    try:
        forks = jobs_for_forks(job, Api(job.api_url, job.token, job.repository))
    except NoCommentDue as reason:
        runner.annotate("notice", f"No comment: {reason}.")
        runner.add_summary(f"No comment: {reason}. This report is about the checkout.\n\n")
        return _run(job, remote)
    reports: dict[int, Report] = {}
    for fork in forks:
        runner.add_summary(f"\n## Pull request #{fork.number}\n\n")
        try:
            reports[fork.number], _ = _check_and_tell(fork, remote, _SUMMARY_BYTES // len(forks))
        except MemguardError as error:
            _tell_of_failure(error)
    if reports:
        oldest = min(reports)
        write_outputs(reports[oldest], Outcome(pull_request=oldest))
    if job.sarif_file:
        _save_sarif(job, remote, _report_on_checkout(job, remote))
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
    impact, venue = Impact(report), venue_of(job, report, fixed.head)
    runner.add_summary(markdown.compose(impact, venue, summary_bytes, fixed.text))
    if not fixed.is_overtaken:
        comment = markdown.compose(impact, venue, remark=fixed.text)
        _comment(job, comment, has_news=impact.has_news or bool(fixed.text))
    return report, fixed


def _report_on_checkout(job: Job, remote: Remote) -> Report:
    try:
        return check_with_history(job, remote, find_commits(job, remote))
    except NoStoreError:
        return Report.empty(job.checkout)


def _save_sarif(job: Job, remote: Remote, report: Report) -> None:
    """On `workflow_run`, an upload would open and close the alerts of the default branch."""
    if not job.sarif_file:
        return
    if follows_a_pull_request(job) and has_checked_out_the_fork(job, remote):
        runner.annotate("warning", "No SARIF file: the checkout is a fork's. Give it no `ref`.")
    else:
        write_sarif(job, report)


def _log_findings(report: Report) -> None:
    # Nobody can run the job again with --verbose.
    findings = text.render(report, everything=True)
    # The runner's way to start memguard is of no use on the reader's machine.
    runner.log(findings.replace(f"`{own_command()} ", "`memguard "))


def _fix(job: Job, remote: Remote, commits: Commits, report: Report) -> Outcome:
    if not job.fix:
        return Outcome()
    from memguard.github.fixing.events import fix

    return fix(job, remote, commits, report)


def _comment(job: Job, body: str, has_news: bool) -> None:
    """No failure here changes the exit status: the findings alone decide it."""
    if not job.pull_request or job.comment == "never":
        return
    api = Api(job.api_url, job.token, job.repository)
    try:
        # The check took a while, and a run for a newer commit may have commented since.
        if job.is_second_run and not is_still_current(job, api):
            runner.annotate("notice", "No comment: the pull request has moved on, or was closed.")
            return
        print(publish(api, job.number, job.comment_id, body, has_news or job.comment == "always"))
    except ApiError as error:
        if error.is_refusal:
            _tell_of_refusal(job, str(error))
        else:
            runner.annotate("warning", f"No comment: {error}. The job summary has the report.")


def _tell_of_refusal(job: Job, cause: str) -> None:
    if job.is_fork and job.event_name == "pull_request":
        advice = (
            "A fork's token is read-only. To comment on forks, add a second workflow on "
            "`workflow_run`: see memguard's docs/action-forks.md."
        )
    else:
        advice = "Give the job `permissions: pull-requests: write`."
    runner.annotate(
        # A run that follows another has no purpose but the comment.
        "warning" if job.is_second_run else "notice",
        f"No comment: the token may not write to this pull request ({cause}). The job summary has "
        f"the report. {advice}",
    )
