"""`memguard fix`"""

import sys
from argparse import ArgumentParser, Namespace

from memguard.basics.errors import MemguardError
from memguard.commands import fixing
from memguard.commands.options import add_fixer_options, add_verbose
from memguard.engine import checking
from memguard.engine.mending import plan_mending
from memguard.fixes.catalog import FIX, FIXES_BY_RULE, FOLD
from memguard.fixes.edit import Selection
from memguard.fixes.plan import Plan
from memguard.memory.facts import Facts
from memguard.memory.settings import unknown
from memguard.report import text
from memguard.rules.catalog import RULES


def add_arguments(parser: ArgumentParser) -> None:
    add_fixer_options(parser)
    parser.add_argument("--rule", action="append", help="mend only this rule; may be repeated")
    parser.add_argument(
        "--fold", action="store_true", help="move entries to sub-indexes until the index has room"
    )
    add_verbose(parser)


def run(args: Namespace) -> int:
    for rule in args.rule or ():
        if rule not in RULES:
            raise MemguardError(unknown("rule", rule, RULES))
    fixed = fixing.carry_out(args, _plan, needs_touched_store=False)
    if fixed is None:
        return 0
    lacks_an_index = fixing.report_unstaged_indexes(fixed)
    fails = lacks_an_index or fixing.has_edits_to_take(args, fixed.plan)
    if not args.diff:
        report = checking.check(fixed.plan.facts)
        sys.stdout.write(text.render(report, args.verbose, quiet=args.auto or args.staged))
        fails = fails or report.fails()
    return 1 if fails else 0


def _plan(facts: Facts, args: Namespace) -> Plan:
    steps = (*FIX, *FOLD) if args.fold else FIX
    return plan_mending(facts, steps, Selection(facts, args.rule), [*FIXES_BY_RULE, "stale-path"])
