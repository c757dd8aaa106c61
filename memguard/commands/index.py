"""`memguard index`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from memguard.commands import fixing, options

if TYPE_CHECKING:
    from memguard.edit.plan import Plan
    from memguard.memory.repository import Repository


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


def _plan(repo: Repository, args: Namespace) -> Plan:
    from memguard.edit.model import Selection
    from memguard.edit.plan import INDEX, INDEX_RULES, REBUILD
    from memguard.engine.fixing import plan_in_scope

    steps = (*INDEX, *REBUILD) if args.rebuild else INDEX
    selection = Selection(repo, relists=args.all, rebuilds=args.rebuild)
    return plan_in_scope(repo, steps, selection, INDEX_RULES)
