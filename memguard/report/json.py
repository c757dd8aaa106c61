"""The report for programs. Keys may be added; none is renamed or removed."""

import json
from typing import Any

from memguard.clients import codex
from memguard.engine.report import Report
from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.model import Comparison, Finding, Passage
from memguard.report.view import with_likely_successors
from memguard.secrets.scan import mask


def render(report: Report) -> str:
    repo = report.repo
    document = {
        "version": 1,
        "stores": [describe_store(repo, store) for store in repo.stores],
        "files": describe_files(repo),
        "findings": list(map(_describe_finding, with_likely_successors(repo, report.findings))),
        "not_checked": describe_gaps(report),
        "ignored": report.ignored,
    }
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def describe_store(repo: Repository, store: Store) -> dict[str, Any]:
    index = None
    if store.usage:
        index = {
            "lines": store.usage.lines,
            "units": store.usage.units,
            "max_lines": store.usage.budget.lines,
            "max_units": store.usage.budget.units,
            "first_lost_entry_line": store.first_lost_entry_line,
        }
    return {
        "path": store.path or ".",
        "notes": len(store.notes),
        "wiring": repo.loading(store).kind,
        "index": index,
    }


def describe_files(repo: Repository) -> list[dict[str, Any]]:
    """Lists every document that is in no store. A symlink is listed, as Codex goes by its name."""
    return [
        {"path": mask(path), "kind": kind.name, "codex_bytes": _codex_bytes(repo, path)}
        for path, kind in repo.other_kinds.items()
    ]


def describe_gaps(report: Report) -> list[dict[str, str]]:
    return [{"rule": gap.rule, "reason": gap.reason} for gap in report.not_checked]


def _codex_bytes(repo: Repository, path: str) -> int | None:
    if not codex.looks_for(path):
        return None
    reading = codex.reading_of(repo.snapshot, path)
    return reading.loaded_bytes if reading else 0


def _describe_finding(finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        "path": mask(finding.path),
        "line": finding.line,
        "column": finding.column,
        "message": finding.message,
        "help": finding.help,
        "reference": finding.reference,
        "excerpt": finding.excerpt.text if finding.excerpt else None,
        **describe_evidence(finding),
        "evidence": list(map(_describe_comparison, finding.evidence)),
        "fixable": finding.fixable,
        "new": finding.new,
    }


def _describe_comparison(comparison: Comparison) -> dict[str, Any]:
    def describe(passage: Passage | None) -> dict[str, Any] | None:
        return passage._replace(path=mask(passage.path))._asdict() if passage else None

    path, before, now = comparison
    return {"path": mask(path), "before": describe(before), "now": describe(now)}


def describe_evidence(finding: Finding) -> dict[str, Any]:
    """Returns what is known of a stale reference. For other findings, all of it is empty."""
    return {
        "form": finding.form or None,
        "confidence": finding.confidence,
        "commit": finding.commit._asdict() if finding.commit else None,
        "successor": mask(finding.successor) or None,
        "likely_successor": mask(finding.likely_successor) or None,
        "suggestion": mask(finding.suggestion) or None,
        "declined": finding.declined or None,
        "other_lines": list(finding.other_lines),
    }
