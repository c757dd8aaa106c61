"""The state of each store, as the data of `status --format json`."""

import datetime
import posixpath
from collections import Counter
from typing import Any

from memguard.basics.findings import Finding
from memguard.clients.claude.budget import units
from memguard.display.quoting import printable
from memguard.engine.report import Report
from memguard.memory.ages import last_change
from memguard.memory.store import Store
from memguard.repo.history import PENDING
from memguard.report.json import describe_store
from memguard.rules.guards import all_guards

_BEST = 3
_USUAL_ENTRY = 150  # characters, for an index that has no entry yet


def summarise(report: Report) -> dict[str, Any]:
    return {
        "version": 1,
        "stores": [_store(report, store) for store in report.facts.stores],
        "not_checked": [{"rule": gap.rule, "reason": gap.reason} for gap in report.not_checked],
    }


def _store(report: Report, store: Store) -> dict[str, Any]:
    facts = report.facts
    findings = [finding for finding in report.findings if finding.store == store.path]
    by_rule = Counter((finding.rule, finding.severity) for finding in findings)
    namesakes = (
        other.path
        for other in facts.stores
        if other is not store and other.is_subagent and store.is_subagent
        if posixpath.basename(other.path) == posixpath.basename(store.path)
    )
    return describe_store(facts, store) | {
        "loaded_by": facts.wiring(store).source or None,
        "entries_left": _entries_left(store),
        "sub_indexes": max(len(store.indexes) - 1, 0),
        "types": dict(
            Counter(printable(one.type) or "none" for one in store.notes.values()).most_common()
        ),
        "findings": [
            {"rule": rule, "severity": severity, "count": count}
            for (rule, severity), count in by_rule.items()
        ],
        "guards": [
            {"note": guard.note.path, "when": guard.when, "summary": printable(guard.summary)}
            for guard in all_guards(facts)
            if guard.note.path in store.notes
        ],
        "split_with": list(namesakes),
        "savings": _savings(report, store, findings),
    }


def _entries_left(store: Store) -> int:
    """How many more of its usual size fit."""
    budget, usage, index = store.settings.budget, store.usage, store.index
    sizes = [units(index.text_of(entry)) + 1 for entry in index.entries] if index else []
    usual = sum(sizes) / len(sizes) if sizes else _USUAL_ENTRY
    lines, used = (usage.lines, usage.units) if usage else (0, 0)
    return max(0, min(budget.lines - lines, int((budget.units - used) / usual)))


def _savings(report: Report, store: Store, findings: list[Finding]) -> dict[str, Any]:
    index, history = store.index, report.facts.history
    sizes = {entry: units(index.text_of(entry)) for entry in index.entries} if index else {}
    stale = Counter(finding.path for finding in findings if finding.is_stale)
    times = {path: last_change(history, note.document) for path, note in store.notes.items()}
    dated = sorted((time, path) for path, time in times.items() if 0 < time < PENDING.time)
    return {
        "longest_entries": [
            {"title": printable(entry.title), "line": entry.line, "units": sizes[entry]}
            for entry in sorted(sizes, key=lambda entry: -sizes[entry])[:_BEST]
        ],
        "duplicates": [
            {"path": finding.path, "line": finding.line}
            for finding in findings
            if finding.rule in ("note-duplicate", "index-duplicate")
        ],
        "stalest_notes": [
            {"path": path, "stale": count} for path, count in stale.most_common(_BEST)
        ],
        "oldest_notes": [{"path": path, "date": _day(time)} for time, path in dated[:_BEST]],
    }


def _day(time: float) -> str:
    return (datetime.date(1970, 1, 1) + datetime.timedelta(seconds=min(time, 2**37))).isoformat()
