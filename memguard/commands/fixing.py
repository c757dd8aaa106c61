"""What `format`, `index` and `fix` share: plan, then write or show the diff, and say so."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from memguard.commands.options import add_scope
from memguard.display import git_add, printable
from memguard.fixes.edit import Edit
from memguard.fixes.plan import Plan
from memguard.fixes.writer import WriteError, write
from memguard.terminal import paint, runnable


def add_arguments(parser: ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument("--diff", action="store_true", help="show the edits and write nothing")


def carry_out(args: Namespace, plan: Plan) -> int:
    """Returns the exit status."""
    if args.diff:
        from memguard.fixes.diff import unified_diff

        sys.stdout.write(unified_diff(plan.edits))
    else:
        write_and_say(plan.facts.snapshot.root, plan.edits)
    for path, message in plan.notices:
        print(f"{printable(path)}: {runnable(message)}", file=sys.stderr if args.diff else None)
    if plan.edits and not args.diff and (args.staged or args.auto):
        print(f"To commit these edits: {git_add(*(edit.path for edit in plan.edits))}")
    return int(bool(plan.edits) and (args.diff or args.staged or args.auto))


def write_and_say(root: str, edits: Sequence[Edit]) -> None:
    try:
        write(root, edits)
    except WriteError as error:
        _say(error.written)
        raise
    _say(edits)


def _say(edits: Sequence[Edit]) -> None:
    for edit in edits:
        for done in dict.fromkeys(edit.said):
            print(f"{paint(printable(edit.path), 'bold')}: {done}")
