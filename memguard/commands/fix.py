"""`memguard fix`"""

import sys
from argparse import ArgumentParser, Namespace

from memguard.basics.errors import MemguardError
from memguard.commands import fixing
from memguard.commands.options import add_fixer_options, project_for
from memguard.engine import checking
from memguard.fixes.edit import Selection
from memguard.fixes.plan import FIX, FOLD, plan
from memguard.memory.settings import unknown
from memguard.report import text
from memguard.rules.catalog import RULES


def add_arguments(parser: ArgumentParser) -> None:
    add_fixer_options(parser)
    parser.add_argument("--rule", action="append", help="mend only this rule; may be repeated")
    parser.add_argument(
        "--fold", action="store_true", help="move entries to sub-indexes until the index has room"
    )


def run(args: Namespace) -> int:
    for rule in args.rule or ():
        if rule not in RULES:
            raise MemguardError(unknown("rule", rule, RULES))
    project = project_for(args, for_fixing=True)
    if project is None:
        return 0
    facts = fixing.gather(project)
    fixed = plan(facts, (*FIX, *FOLD) if args.fold else FIX, Selection(facts, args.rule))
    status = max(fixing.carry_out(args, fixed), fixing.insist_on_indexes(project, fixed))
    if args.diff:
        return status
    report = checking.check(fixed.facts)
    sys.stdout.write(text.render(report, quiet=args.auto or args.staged))
    return int(status or report.fails())
