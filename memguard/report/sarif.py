"""The report as SARIF 2.1.0, in the form that GitHub's code scanning takes."""

import json
from typing import Any
from urllib.parse import quote

from memguard import __version__
from memguard.display.quoting import quoted
from memguard.engine.report import Report
from memguard.model import Finding
from memguard.report.json import describe_evidence
from memguard.report.view import described, with_likely_successors
from memguard.rules.catalog import RULES
from memguard.rules.rule import Rule
from memguard.secrets.scan import mask
from memguard.system import for_git

_LEVELS = {"error": "error", "warning": "warning", "advice": "note"}


def render(report: Report) -> str:
    """Returns the log. It has the older findings too, or code scanning would close their alerts."""
    results = list(map(_result, with_likely_successors(report.repo, report.findings)))
    driver = {"name": "memguard", "version": __version__, "rules": list(map(_rule, RULES.values()))}
    gaps = [{"level": "note", "message": {"text": f"Not checked: {gap}"}} for gap in report.gaps]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": gaps}],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(rule: Rule) -> dict[str, Any]:
    advice = rule.page.partition("\n## Example")[0]
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": advice, "markdown": advice},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
    }


def _result(finding: Finding) -> dict[str, Any]:
    line, column = finding.line or 1, finding.column or 1
    end = column + (finding.length or len(finding.reference or " "))
    text = described(finding)
    if finding.is_only_likely:
        text += " (likely stale)"
    if finding.commit:
        subject = quoted(finding.commit.subject)
        text += f". That commit is {subject}, of {finding.commit.date}"
    if finding.declined:
        text += f". `memguard fix` leaves it, as {finding.declined}"
    if finding.help:
        text += f". Help: {finding.help}"
    file = {"artifactLocation": {"uri": quote(for_git(mask(finding.path)))}}
    location: dict[str, Any] = {
        **file,
        "region": {"startLine": line, "startColumn": column, "endLine": line, "endColumn": end},
    }
    if finding.excerpt:
        location["region"]["snippet"] = {"text": finding.excerpt.marked or finding.excerpt.text}
        location["contextRegion"] = {"startLine": line, "snippet": {"text": finding.excerpt.text}}
    result: dict[str, Any] = {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.severity],
        # In a SARIF message, square brackets make a link.
        "message": {"text": text.replace("[", "\\[").replace("]", "\\]")},
        "locations": [{"physicalLocation": location}],
    }
    if finding.other_lines:
        result["relatedLocations"] = [
            {"physicalLocation": {**file, "region": {"startLine": other_line}}}
            for other_line in finding.other_lines
        ]
    if finding.is_stale:
        result["properties"] = describe_evidence(finding)
    if finding.new is not None:
        result["baselineState"] = "new" if finding.new else "unchanged"
    return result
