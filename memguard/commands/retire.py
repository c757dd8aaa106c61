"""`memguard retire`"""

import sys
from argparse import ArgumentParser, Namespace

from memguard.commands.writing import say_edits, say_notices
from memguard.display.quoting import git_add
from memguard.edit.diff import unified_diff
from memguard.engine.saving import retire


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("notes", nargs="+", metavar="NOTE", help="a note's path, or its name")
    parser.add_argument(
        "--for",
        dest="newer",
        metavar="NEWER",
        help="the note that replaces it, for links to follow",
    )
    parser.add_argument("--diff", action="store_true", help="show the edits and write nothing")


def run(args: Namespace) -> int:
    retired = retire(args.notes, args.newer, writes=not args.diff)
    if args.diff:
        sys.stdout.write(unified_diff(retired.edits))
        say_notices(retired.notices, sys.stderr)
        return 1 if retired.edits else 0
    say_edits(retired.edits)
    say_notices(retired.notices)
    if retired.edits and retired.to_stage:
        command = git_add(*retired.to_stage, force=retired.needs_force)
        print(f"To commit these edits: {command}")
    return 0
