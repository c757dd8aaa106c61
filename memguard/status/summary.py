"""The state of the memory, as the data of `status --format json`."""

import datetime
import posixpath
from collections import Counter
from typing import Any

from memguard.clients.claude.budget import units
from memguard.display.quoting import printable
from memguard.engine.report import Report
from memguard.git.history import PENDING
from memguard.memory import always_loaded
from memguard.memory.authorship import last_change
from memguard.memory.guards import all_guards
from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.model import SEVERITIES, Finding
from memguard.report.json import describe_files, describe_gaps, describe_store
from memguard.report.view import ReportView
from memguard.secrets.scan import mask
from memguard.verify.due import count_verified

_MOST_SAVINGS = 3  # Of each sort.
_USUAL_ENTRY = 150  # In characters, for an index that has no entry yet.
_LATEST_TIME = 2**37  # A commit may claim a date that Python cannot hold.

Data = dict[str, Any]


def summarise(report: Report) -> Data:
    repo = report.repo
    verified, total, _ = count_verified(repo)
    return {
        "version": 1,
        "stores": [_store(report, store) for store in repo.stores],
        "files": describe_files(repo),
        "kinds": _kinds(report),
        "context": _context(repo),
        "verification": {"documents": total, "verified": verified},
        "totals": _totals(report),
        "not_checked": describe_gaps(report),
    }


def _totals(report: Report) -> dict[str, int]:
    """Counts findings as `check --advice` does, also those in files that are not memory."""
    condensed = ReportView(report.findings, report.repo).condensed()
    counts = Counter(finding.severity for finding in condensed)
    return {severity: counts[severity] for severity in SEVERITIES}


def _store(report: Report, store: Store) -> Data:
    repo = report.repo
    findings = [finding for finding in report.findings if repo.store_holding(finding.path) is store]
    types = Counter(printable(note.type) or "none" for note in store.notes.values())
    return describe_store(repo, store) | {
        "loaded_by": repo.loading(store).source or None,
        "entries_left": _entries_left(store),
        "sub_indexes": max(len(store.indexes) - 1, 0),
        "types": dict(types.most_common()),
        "findings": _counted(repo, findings),
        "guards": [
            {"note": guard.note.path, "when": guard.when, "summary": printable(guard.summary)}
            for guard in all_guards(repo)
            if guard.note.path in store.notes
        ],
        "split_with": _other_stores_of_its_subagent(repo, store),
        "savings": {
            "longest_entries": _longest_entries(store),
            "duplicates": _duplicates(findings),
            "stalest_notes": _stalest_notes(findings),
            "oldest_notes": _oldest_notes(repo, store),
        },
    }


def _kinds(report: Report) -> list[Data]:
    """Returns how many documents each other kind has, and their findings."""
    repo = report.repo
    paths_by_kind: dict[str, set[str]] = {}
    for path in (*repo.others.readable, *repo.others.unreadable):
        paths_by_kind.setdefault(repo.kind_of(path).name, set()).add(path)
    kinds = []
    for name, paths in sorted(paths_by_kind.items()):
        findings = [finding for finding in report.findings if finding.path in paths]
        kinds.append({"kind": name, "files": len(paths), "findings": _counted(repo, findings)})
    return kinds


def _context(repo: Repository) -> list[Data]:
    context = []
    for client, files in always_loaded.by_client(repo).items():
        described = [
            {
                "path": mask(file.path),
                "bytes": file.size,
                "loaded_bytes": file.loaded_bytes,
                "remark": file.remark or None,
            }
            for file in files
        ]
        total = always_loaded.total_bytes(files)
        context.append({"client": client, "loaded_bytes": total, "files": described})
    return context


def _counted(repo: Repository, findings: list[Finding]) -> list[Data]:
    """Counts findings by rule: `count` as in the JSON of `check`, and `tallied` as in its text."""
    counts = Counter((finding.rule, finding.severity) for finding in findings)
    condensed = ReportView(findings, repo).condensed()
    tallied = Counter((finding.rule, finding.severity) for finding in condensed)
    return [
        {"rule": rule, "severity": severity, "count": count, "tallied": tallied[rule, severity]}
        for (rule, severity), count in counts.items()
    ]


def _other_stores_of_its_subagent(repo: Repository, store: Store) -> list[str]:
    if not store.is_subagent:
        return []
    name = posixpath.basename(store.path)
    return [
        other.path
        for other in repo.stores
        if other is not store and other.is_subagent and posixpath.basename(other.path) == name
    ]


def _entries_left(store: Store) -> int:
    """Returns how many more entries of the index's usual size fit."""
    budget = store.settings.budget
    lines_left, units_left = budget.lines, budget.units
    usual_size: float = _USUAL_ENTRY
    if store.usage:
        lines_left -= store.usage.lines
        units_left -= store.usage.units
    if store.index and store.index.entries:
        sizes = [units(store.index.text_of(entry) + "\n") for entry in store.index.entries]
        usual_size = sum(sizes) / len(sizes)
    return max(0, min(lines_left, int(units_left / usual_size)))


def _longest_entries(store: Store) -> list[Data]:
    index = store.index
    if index is None:
        return []
    sizes = Counter({entry: units(index.text_of(entry)) for entry in index.entries})
    return [
        {"title": printable(entry.title), "line": entry.line, "units": size}
        for entry, size in sizes.most_common(_MOST_SAVINGS)
    ]


def _duplicates(findings: list[Finding]) -> list[Data]:
    return [
        {"path": finding.path, "line": finding.line}
        for finding in findings
        if finding.rule in ("note-duplicate", "index-duplicate")
    ]


def _stalest_notes(findings: list[Finding]) -> list[Data]:
    counts = Counter(finding.path for finding in findings if finding.is_stale)
    return [{"path": path, "stale": count} for path, count in counts.most_common(_MOST_SAVINGS)]


def _oldest_notes(repo: Repository, store: Store) -> list[Data]:
    times = {
        path: last_change(repo.authorship, note.document) for path, note in store.notes.items()
    }
    committed = sorted((time, path) for path, time in times.items() if 0 < time < PENDING.time)
    return [{"path": path, "date": _day(time)} for time, path in committed[:_MOST_SAVINGS]]


def _day(time: float) -> str:
    since_1970 = datetime.timedelta(seconds=min(time, _LATEST_TIME))
    return (datetime.date(1970, 1, 1) + since_1970).isoformat()
