"""`memguard fix`"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from memguard.commands import check, options
from memguard.commands.fixing import run_fixer

if TYPE_CHECKING:
    from memguard.edit.plan import Fix


def add_arguments(parser: ArgumentParser) -> None:
    options.add_fixer_options(parser)
    options.add_rules(parser, "fix")
    parser.add_argument(
        "--suggested", action="store_true", help="also follow the moves that are only likely"
    )
    parser.add_argument(
        "--fold", action="store_true", help="move entries to sub-indexes until the index has room"
    )
    options.add_verbose(parser)
    parser.set_defaults(**check.DEFAULTS)


def run(args: Namespace) -> int:
    options.refuse_unknown_rules(args)
    indexes = not args.rule or "note-unindexed" in args.rule
    result = run_fixer(args, _steps, stores_only=False, indexes=indexes)
    if result is None or args.diff:
        return 1 if result and result.fails else 0
    report = check.report_on(result.repo, result.reach, args)
    sys.stdout.write(check.render(report, args))
    return 1 if result.fails or report.fails() else 0


def _steps(args: Namespace) -> tuple[Fix, ...]:
    from memguard.edit.catalog import FIX, FOLD, SUGGESTED

    return (*(SUGGESTED if args.suggested else FIX), *(FOLD if args.fold else ()))
