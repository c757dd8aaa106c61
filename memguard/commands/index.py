"""`memguard index`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from memguard.commands import options
from memguard.commands.fixing import run_fixer

if TYPE_CHECKING:
    from memguard.edit.plan import Fix


def add_arguments(parser: ArgumentParser) -> None:
    options.add_fixer_options(parser)
    parser.add_argument(
        "--all", action="store_true", help="also list the notes whose entry was removed"
    )
    parser.add_argument(
        "--rebuild", action="store_true", help="lay the entries out anew, by type and sorted"
    )


def run(args: Namespace) -> int:
    result = run_fixer(args, _steps)
    return 1 if result and result.fails else 0


def _steps(args: Namespace) -> tuple[Fix, ...]:
    from memguard.edit.plan import INDEX, REBUILD

    return (*INDEX, *REBUILD) if args.rebuild else INDEX
