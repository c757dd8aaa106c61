"""`memguard verify`"""

import os
import sys
from argparse import ArgumentParser, Namespace

from memguard.commands.options import add_scope
from memguard.commands.writing import say_edits, say_notices
from memguard.display.quoting import git_add, printable
from memguard.display.terminal import own_command
from memguard.edit.records import line_numbers
from memguard.engine.opening import Request
from memguard.engine.verifying import confirm, list_due
from memguard.errors import MemguardError
from memguard.git.runner import Git
from memguard.places import RECORDS
from memguard.report.due import as_json, as_prompt, as_text
from memguard.report.render_context import RenderContext
from memguard.system import path_from

_SHOWN = 10
_LONGEST_RANGE = 100_000


def add_arguments(parser: ArgumentParser) -> None:
    add_scope(parser)
    parser.add_argument("--limit", type=int, metavar="N", help="default: 10, and all for json")
    formats = ("text", "json", "prompt")
    parser.add_argument("--format", choices=formats, default="text", help="default: text")
    parser.add_argument("--confirm", metavar="FILE", help="record that FILE was read and is true")
    parser.add_argument(
        "--cite",
        action="append",
        default=[],
        metavar="LINE=PATH:START-END",
        help="what FILE's line rests on, or LINE=none; PATH is from the root; may be repeated",
    )
    parser.add_argument(
        "--unchecked",
        action="append",
        default=[],
        type=line_numbers,
        metavar="LINE",
        help="a line or range of FILE that could not be checked, and stays due; may be repeated",
    )
    parser.add_argument("--only", action="store_true", help="confirm only the cited lines of FILE")


def run(args: Namespace) -> int:
    if args.confirm is not None:
        return _confirm(args)
    if args.cite or args.unchecked or args.only:
        raise MemguardError("--cite, --unchecked and --only need --confirm FILE")
    if args.limit is not None and args.limit < 1:
        raise MemguardError("--limit must be 1 or more")
    repo = Request(args.folders, args.staged, args.since, args.auto).open(index_is_a_file=True)
    due = list_due(repo)
    if args.format == "json":
        sys.stdout.write(as_json(due[: args.limit]))
    elif args.format == "prompt":
        sys.stdout.write(
            as_prompt(repo, due, args.limit or _SHOWN, RenderContext(memguard=own_command()))
        )
    else:
        sys.stdout.write(as_text(repo, due, args.limit or _SHOWN))
    return 0


def _confirm(args: Namespace) -> int:
    is_scoped = args.staged or args.since or args.auto
    if args.folders or is_scoped or args.limit is not None or args.format != "text":
        raise MemguardError("--confirm takes one FILE, with --cite, --unchecked or --only")
    git = Git.containing(os.getcwd())
    path = path_from(git.root, os.path.realpath(args.confirm)) if git else args.confirm
    # A range that is backwards or endless then has a line that is refused.
    unchecked = [line for lines in args.unchecked for line in lines[:_LONGEST_RANGE] or [0]]
    edits, notices = confirm(path, args.cite, unchecked, only=args.only)
    say_edits(edits)
    say_notices(notices)
    if edits:
        print(f"To commit the record: {git_add(RECORDS)}")
    else:
        print(f"{printable(path)}: its record is up to date")
    return 0
