"""Runs rules, and applies the severities and silences that the user has set."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from memguard.basics.findings import SEVERITIES, Finding, NotChecked, Severity
from memguard.display.progress import step
from memguard.memory.facts import Facts, Focus
from memguard.rules.catalog import RULES, Rule
from memguard.secrets.scan import mask, mask_excerpt


class Outcome(NamedTuple):
    findings: list[Finding]
    not_checked: list[NotChecked]
    ignored: int


def findings_around(
    facts: Facts, rule_names: Iterable[str], paths: Collection[str]
) -> list[Finding]:
    """What some rules find in these files, and in the stores that hold them."""
    return run_rules(facts, [RULES[name] for name in rule_names], facts.focus_on(paths)).findings


def run_rules(facts: Facts, rules: Iterable[Rule], focus: Focus) -> Outcome:
    findings, not_checked, ignored = [], [], 0
    for rule in rules:
        with step(f"checking {rule.name}"):
            results = list(rule.check(facts, focus))
        for result in results:
            if isinstance(result, NotChecked):
                not_checked.append(result._replace(rule=rule.name))
            elif facts.is_silenced(rule.name, result.path, result.line):
                ignored += 1
            else:
                store = facts.store_holding(result.path)
                findings.append(
                    _masked(facts, result)._replace(
                        rule=rule.name,
                        severity=_severity(facts, rule, result),
                        store=store.path if store else "",
                        reference=result.reference and mask(result.reference),
                    )
                )
    return Outcome(findings, not_checked, ignored)


def _severity(facts: Facts, rule: Rule, finding: Finding) -> Severity:
    """The mildest of the levels that apply."""
    chosen = facts.settings.rules.get(rule.name)
    levels = [chosen or rule.severity, finding.at_most]
    if chosen is None:
        levels.append(finding.by_default)
        place = finding.origin or finding.path
        if not rule.fails_in_any_memory and facts.is_checked_leniently(place):
            levels.append("warning")
    return SEVERITIES[max(map(SEVERITIES.index, levels))]


def _masked(facts: Facts, finding: Finding) -> Finding:
    """`quoted` masks what an excerpt shows to be a secret. This masks what its file shows."""
    document = facts.documents_by_path.get(finding.path)
    if document is None or "`" not in finding.message:
        return finding
    return finding._replace(
        message=mask_excerpt(finding.message, document.text),
        title=mask_excerpt(finding.title, document.text),
    )
