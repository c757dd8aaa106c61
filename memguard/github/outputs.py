"""The step's outputs, and the files that later steps read."""

import os
import tempfile
from pathlib import Path

from memguard.display.quoting import quoted
from memguard.engine.report import Report
from memguard.errors import MemguardError
from memguard.github.fixing.outcome import Outcome
from memguard.github.job import Job, set_outputs
from memguard.report import json, sarif


def write_outputs(report: Report, outcome: Outcome) -> None:
    folder = tempfile.mkdtemp(prefix="memguard-", dir=os.environ.get("RUNNER_TEMP"))
    json_file = Path(folder, "report.json")
    _save(json_file, json.render(report))
    usages = [store.usage for store in report.repo.stores if store.usage]
    set_outputs(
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


def write_sarif(job: Job, report: Report) -> None:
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
