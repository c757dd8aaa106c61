"""`memguard pre-commit`"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from memguard.commands import check, options
from memguard.commands.fixing import run_fixer
from memguard.engine.reach import find_reach

if TYPE_CHECKING:
    from memguard.edit.plan import Fix


def add_arguments(parser: ArgumentParser) -> None:
    options.add_fixer_options(parser)
    options.add_verbose(parser)
    parser.set_defaults(**check.DEFAULTS)


def run(args: Namespace) -> int:
    """Formats and indexes, then checks the result, so that nothing just fixed is also reported."""
    args.auto = not args.staged and args.since is None
    result = run_fixer(args, _steps)
    if result is None:
        return 0
    repo, reach = result.repo, result.reach
    if repo.change and reach is None:
        reach = find_reach(repo, repo.change)
    report = check.report_on(repo, reach, args)
    text = check.render(report, args) + (
        "" if result.fails else check.worktree_reminder(repo, args)
    )
    (sys.stderr if args.diff else sys.stdout).write(text)
    return 1 if result.fails or report.fails() else 0


def _steps(_: Namespace) -> tuple[Fix, ...]:
    from memguard.edit.plan import FORMAT, INDEX

    return (*FORMAT, *INDEX)
