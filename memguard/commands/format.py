"""`memguard format`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from memguard.commands import fixing, options

if TYPE_CHECKING:
    from memguard.edit.plan import Plan
    from memguard.memory.repository import Repository


def add_arguments(parser: ArgumentParser) -> None:
    options.add_fixer_options(parser)


def run(args: Namespace) -> int:
    fixed = fixing.carry_out(args, _plan, needs_touched_store=True)
    return 1 if fixed and fixing.has_edits_to_take(args, fixed.plan) else 0


def _plan(repo: Repository, _: Namespace) -> Plan:
    from memguard.edit.model import Selection
    from memguard.edit.plan import FORMAT, FORMAT_RULES
    from memguard.engine.fixing import plan_in_scope

    return plan_in_scope(repo, FORMAT, Selection(repo), FORMAT_RULES)
