"""`memguard index`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from memguard.commands import fixing, options

if TYPE_CHECKING:
    from memguard.fixes.plan import Plan
    from memguard.memory.facts import Facts


def add_arguments(parser: ArgumentParser) -> None:
    options.add_fixer_options(parser)
    parser.add_argument(
        "--all", action="store_true", help="also list the notes whose entry was removed"
    )
    parser.add_argument(
        "--rebuild", action="store_true", help="lay the entries out anew, by type and sorted"
    )


def run(args: Namespace) -> int:
    fixed = fixing.carry_out(args, _plan, needs_touched_store=True)
    if fixed is None:
        return 0
    lacks_an_index = fixing.report_unstaged_indexes(fixed)
    return 1 if lacks_an_index or fixing.has_edits_to_take(args, fixed.plan) else 0


def _plan(facts: Facts, args: Namespace) -> Plan:
    from memguard.engine.mending import plan_mending
    from memguard.fixes.edit import Selection
    from memguard.fixes.plan import INDEX, INDEX_RULES, REBUILD

    steps = (*INDEX, *REBUILD) if args.rebuild else INDEX
    selection = Selection(facts, relists=args.all, rebuilds=args.rebuild)
    return plan_mending(facts, steps, selection, INDEX_RULES)
