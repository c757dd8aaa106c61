"""`memguard format`"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from memguard.commands import options
from memguard.commands.fixing import run_fixer

if TYPE_CHECKING:
    from memguard.edit.plan import Fix


def add_arguments(parser: ArgumentParser) -> None:
    options.add_fixer_options(parser)


def run(args: Namespace) -> int:
    result = run_fixer(args, _steps, indexes=False)
    return 1 if result and result.fails else 0


def _steps(_: Namespace) -> tuple[Fix, ...]:
    from memguard.edit.plan import FORMAT

    return FORMAT
