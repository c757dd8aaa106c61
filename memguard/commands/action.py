"""`memguard action`, which action.yml runs. Its inputs are `MEMGUARD_*` variables."""

import os
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memguard.basics.errors import MemguardError, NoStoreError
from memguard.display.quoting import quoted
from memguard.display.terminal import own_command
from memguard.engine.report import Report
from memguard.github import job as runner
from memguard.github.api import Api, ApiError
from memguard.github.comment import publish
from memguard.github.fixing.outcome import Outcome
from memguard.github.job import Job
from memguard.github.review import open_remote, review, venue_of
from memguard.github.workflow_run import (
    NoCommentDue,
    follows_a_pull_request,
    is_still_current,
    jobs_for_forks,
)
from memguard.repo.remote import Remote
from memguard.report import github, json, markdown, sarif, text
from memguard.report.impact import Impact

_SUMMARY_BYTES = 900_000  # past 1 MiB, the upload fails


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "docs/action.md lists the inputs."


def run(args: Namespace) -> int:
    job = None
    try:
        job = runner.read_job()
        return _run_for_forks(job) if follows_a_pull_request(job) else _run(job)
    except MemguardError as error:
        if job is None and not os.environ.get("GITHUB_EVENT_NAME"):
            raise
        _tell_of_failure(error)
        return 2


def _tell_of_failure(error: MemguardError) -> None:
    runner.annotate("error", str(error))
    runner.add_summary("### memguard could not run\n\nIts annotation says why.\n")


def _run(job: Job) -> int:
    remote = open_remote(job)
    try:
        report = review(job, remote)
    except NoStoreError as error:
        _tell_of_no_store(error)
        report = Report.empty(job.checkout)
        _write_reports(job, report, _fix(job, remote, report))
        _comment(job, markdown.NO_STORE, has_news=False)
        return 0
    fixed = _fix(job, remote, report)
    report = fixed.report or report
    _log_findings(report)
    print(github.render(report), end="", flush=True)
    _write_reports(job, report, fixed)
    impact, venue = Impact(report), venue_of(job, report, fixed.head)
    runner.add_summary(markdown.compose(impact, venue, _SUMMARY_BYTES, fixed.text))
    if not fixed.is_overtaken:
        comment = markdown.compose(impact, venue, remark=fixed.text)
        _comment(job, comment, has_news=impact.has_news or bool(fixed.text))
    is_judged = report.facts.change is not None and job.fail_on != "never"
    return 1 if is_judged and report.fails(strict=job.fail_on == "warning") else 0


def _run_for_forks(job: Job) -> int:
    """GitHub shows this run on the default branch, so findings neither annotate nor fail it."""
    try:
        forks = jobs_for_forks(job, Api(job.api_url, job.token, job.repository))
    except NoCommentDue as reason:
        runner.annotate("notice", f"No comment: {reason}.")
        runner.add_summary(f"### memguard: no comment\n\nThis is because {reason}.\n")
        _write_reports(job, Report.empty(job.checkout), Outcome())
        return 0
    remote = open_remote(job)
    reports: dict[int, Report] = {}
    for fork in forks:
        runner.add_summary(f"\n## Pull request #{fork.number}\n\n")
        try:
            reports[fork.number] = _comment_on_fork(fork, remote, _SUMMARY_BYTES // len(forks))
        except MemguardError as error:
            _tell_of_failure(error)
    if reports:
        oldest = min(reports)
        _write_reports(job, reports[oldest], Outcome(pull_request=oldest))
    return 0 if len(reports) == len(forks) else 2


def _comment_on_fork(job: Job, remote: Remote, summary_bytes: int) -> Report:
    try:
        report = review(job, remote)
    except NoStoreError as error:
        _tell_of_no_store(error)
        _comment(job, markdown.NO_STORE, has_news=False)
        return Report.empty(job.checkout)
    _log_findings(report)
    impact, venue = Impact(report), venue_of(job, report)
    runner.add_summary(markdown.compose(impact, venue, summary_bytes))
    _comment(job, markdown.compose(impact, venue), impact.has_news)
    return report


def _log_findings(report: Report) -> None:
    # Nobody can run the job again with --verbose.
    findings = text.render(report, everything=True)
    # The runner's way to start memguard is of no use on the reader's machine.
    runner.log(findings.replace(f"`{own_command()} ", "`memguard "))


def _tell_of_no_store(error: NoStoreError) -> None:
    runner.annotate("notice", str(error))
    runner.add_summary(markdown.NO_STORE)


def _fix(job: Job, remote: Remote, report: Report) -> Outcome:
    if not job.fix:
        return Outcome()
    from memguard.github.fixing.events import fix

    return fix(job, remote, report)


def _write_reports(job: Job, report: Report, fixed: Outcome) -> None:
    folder = tempfile.mkdtemp(prefix="memguard-", dir=os.environ.get("RUNNER_TEMP"))
    json_file = Path(folder, "report.json")
    _save(json_file, json.render(report))
    if job.sarif_file:
        _write_sarif(job, report)
    usages = [store.usage for store in report.facts.stores if store.usage]
    runner.set_outputs(
        {
            "errors": report.total("error"),
            "warnings": report.total("warning"),
            "stale": len([finding for finding in report.current if finding.is_stale]),
            "budget-percent": max((usage.percent for usage in usages), default=0),
            "report": json_file,
            "commit": fixed.commit,
            "pull-request": fixed.pull_request or "",
        }
    )


def _write_sarif(job: Job, report: Report) -> None:
    try:
        _save(Path(job.workspace, job.sarif_file), sarif.render(report))
    except OSError as error:
        raise MemguardError(
            f"the input `sarif-file` is {quoted(job.sarif_file)}, which cannot be written "
            f"({error.strerror}); name a file that the job's user may write, by its full path"
        ) from error


def _save(path: Path, content: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content, encoding="utf-8", errors="backslashreplace")


def _comment(job: Job, body: str, has_news: bool) -> None:
    """No failure here changes the exit status: the findings alone decide it."""
    if not job.pull_request or job.comment == "never":
        return
    api = Api(job.api_url, job.token, job.repository)
    try:
        # The check took a while, and a run for a newer commit may have commented since.
        if follows_a_pull_request(job) and not is_still_current(job, api):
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
        "warning" if follows_a_pull_request(job) else "notice",
        f"No comment: the token may not write to this pull request ({cause}). The job summary has "
        f"the report. {advice}",
    )
