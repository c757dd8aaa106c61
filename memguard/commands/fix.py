"""`memguard fix`"""

import sys
from argparse import ArgumentParser, Namespace

from memguard.commands import fixing, reporting
from memguard.commands.options import (
    add_fixer_options,
    add_rules,
    add_verbose,
    refuse_unknown_rules,
)
from memguard.edit.catalog import FIX, FIXES_BY_RULE, FOLD, SUGGESTED
from memguard.edit.model import Selection
from memguard.edit.plan import Plan
from memguard.engine.fixing import plan_in_scope
from memguard.memory.repository import Repository


def add_arguments(parser: ArgumentParser) -> None:
    add_fixer_options(parser)
    add_rules(parser, "mend")
    parser.add_argument(
        "--suggested", action="store_true", help="also follow the moves that are only likely"
    )
    parser.add_argument(
        "--fold", action="store_true", help="move entries to sub-indexes until the index has room"
    )
    add_verbose(parser)
    parser.set_defaults(takes_notes=True, format="text", advice=False, strict=False)


def run(args: Namespace) -> int:
    refuse_unknown_rules(args)
    fixed = fixing.carry_out(args, _plan, needs_touched_store=False)
    if fixed is None:
        return 0
    minds_the_index = not args.rule or "note-unindexed" in args.rule
    lacks_an_index = minds_the_index and fixing.report_unstaged_indexes(fixed)
    fails = lacks_an_index or fixing.has_edits_to_take(args, fixed.plan)
    if not args.diff:
        report = reporting.check(fixed.plan.repo, args)
        sys.stdout.write(reporting.as_text(report, args, with_likely=args.suggested))
        fails = fails or report.fails()
    return 1 if fails else 0


def _plan(repo: Repository, args: Namespace) -> Plan:
    steps = SUGGESTED if args.suggested else FIX
    if args.fold:
        steps = (*steps, *FOLD)
    return plan_in_scope(repo, steps, Selection(repo, args.rule), [*FIXES_BY_RULE, "stale-path"])
