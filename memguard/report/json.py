"""The report for programs. Keys may be added; none is renamed or removed."""

import json
from typing import Any

from memguard.engine.report import Report
from memguard.memory.facts import Facts
from memguard.memory.store import Store
from memguard.secrets.scan import mask


def render(report: Report) -> str:
    document = {
        "version": 1,
        "stores": [describe_store(report.facts, store) for store in report.facts.stores],
        "findings": [
            {
                "rule": finding.rule,
                "severity": finding.severity,
                "path": mask(finding.path),
                "line": finding.line,
                "column": finding.column,
                "message": finding.message,
                "help": finding.help,
                "reference": finding.reference,
                "fixable": finding.fixable,
                "new": finding.new,
            }
            for finding in report.findings
        ],
        "not_checked": [{"rule": gap.rule, "reason": gap.reason} for gap in report.not_checked],
        "ignored": report.ignored,
    }
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def describe_store(facts: Facts, store: Store) -> dict[str, Any]:
    usage = store.usage
    return {
        "path": store.path or ".",
        "notes": len(store.notes),
        "wiring": facts.wiring(store).kind,
        "index": usage
        and {
            "lines": usage.lines,
            "units": usage.units,
            "max_lines": usage.budget.lines,
            "max_units": usage.budget.units,
            "first_lost_entry_line": store.first_lost_entry_line,
        },
    }
