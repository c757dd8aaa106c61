"""Runs rules, and applies the severities and silences that the user has set."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from memguard.basics.findings import SEVERITIES, Finding, NotChecked
from memguard.display.progress import step
from memguard.memory.discovery import store_of
from memguard.memory.facts import Facts, Focus
from memguard.rules.catalog import RULES, Rule
from memguard.secrets.scan import mask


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
        level = facts.settings.rules.get(rule.name, rule.severity)
        with step(f"checking {rule.name}"):
            results = list(rule.check(facts, focus))
        for result in results:
            if isinstance(result, NotChecked):
                not_checked.append(result._replace(rule=rule.name))
            elif facts.is_silenced(rule.name, result.path, result.line):
                ignored += 1
            else:
                rank = max(map(SEVERITIES.index, (level, result.at_most)))
                findings.append(
                    result._replace(
                        rule=rule.name,
                        severity=SEVERITIES[rank],
                        store=store_of(result.path, facts.store_paths) or "",
                        reference=result.reference and mask(result.reference),
                    )
                )
    return Outcome(findings, not_checked, ignored)
