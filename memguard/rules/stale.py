"""References to paths, names, commands and values that the code no longer has."""

from functools import partial

from memguard.rules.rule import Priority, Rule
from memguard.stale.kinds.command import COMMANDS
from memguard.stale.kinds.path import PATHS
from memguard.stale.kinds.symbol import SYMBOLS
from memguard.stale.kinds.value import VALUES
from memguard.stale.model import ReferenceKind
from memguard.stale.pipeline import report_stale


def _rule_for(kind: ReferenceKind) -> Rule:
    check = partial(report_stale, kind)
    return Rule(kind.rule, "warning", check, priority=Priority.SURELY_STALE, reads_history=True)


stale_path = _rule_for(PATHS)
stale_symbol = _rule_for(SYMBOLS)
stale_command = _rule_for(COMMANDS)
stale_value = _rule_for(VALUES)
