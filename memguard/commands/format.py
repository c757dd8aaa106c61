"""`memguard format`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from memguard.commands import fixing, options

if TYPE_CHECKING:
    from memguard.fixes.plan import Plan
    from memguard.memory.facts import Facts


def add_arguments(parser: ArgumentParser) -> None:
    options.add_fixer_options(parser)


def run(args: Namespace) -> int:
    fixed = fixing.carry_out(args, _plan, needs_touched_store=True)
    return 1 if fixed and fixing.has_edits_to_take(args, fixed.plan) else 0


def _plan(facts: Facts, _: Namespace) -> Plan:
    from memguard.engine.mending import plan_mending
    from memguard.fixes.edit import Selection
    from memguard.fixes.plan import FORMAT, FORMAT_RULES

    return plan_mending(facts, FORMAT, Selection(facts), FORMAT_RULES)
