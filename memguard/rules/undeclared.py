"""OBSOLETE: the rules that their own modules do not declare yet."""

from importlib import import_module
from typing import Any

from memguard.model import Severity
from memguard.rules.rule import Priority, Rule

_LOST = Priority.LEAKED_OR_LOST


def _rule(name: str, severity: Severity, module: str, check: str, **properties: Any) -> Rule:
    def run(*args: Any) -> Any:
        return getattr(import_module(f"memguard.rules.{module}"), check)(*args)

    return Rule(name, severity, run, **properties)


RULES = {
    rule.name: rule
    for rule in (
        _rule(
            "budget-exceeded",
            "error",
            "budget",
            "exceeded",
            priority=_LOST,
            blocks_edits=True,
            can_be_ignored=False,
        ),
        _rule("budget-near", "warning", "budget", "near"),
        _rule("budget-imported", "warning", "budget", "imported"),
        _rule(
            "instructions-cut",
            "warning",
            "instructions_cut",
            "instructions_cut",
            priority=_LOST,
            shown_when_new=True,
        ),
        _rule(
            "not-loaded",
            "warning",
            "not_loaded",
            "not_loaded",
            priority=_LOST,
            is_situational=True,
            told_to_agent=False,
        ),
        _rule(
            "rule-not-loaded",
            "advice",
            "rule_not_loaded",
            "rule_not_loaded",
            shown_when_new=True,
            is_situational=True,
        ),
    )
}
