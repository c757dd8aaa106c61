"""`memguard merge`, git's merge driver for an index. It exits with 0 (merged) or 1 (conflict)."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memguard.display.quoting import printable
from memguard.edit.merge import NotMergedError, Sides, check_merge, merged_index, whole_conflict
from memguard.git.runner import merge_text
from memguard.secrets.scan import mask_excerpt


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("base", help="git's %%O")
    parser.add_argument("ours", help="git's %%A, which takes the result")
    parser.add_argument("theirs", help="git's %%B")
    parser.add_argument("marker_size", nargs="?", type=int, default=7, help="git's %%L")
    parser.add_argument("path", nargs="?", default="MEMORY.md", help="git's %%P")


def run(args: Namespace) -> int:
    contents = [Path(name).read_bytes() for name in (args.base, args.ours, args.theirs)]
    try:
        return _merge(args, Sides.parse(args.path, contents))
    except Exception as error:
        # Any other way out would leave the file with our side alone, and with no markers.
        _say(args, f"merged as plain text: {error}")
        Path(args.ours).write_bytes(contents[1])
        return 0 if merge_text(args.ours, args.base, args.theirs, args.marker_size) else 1


def _merge(args: Namespace, sides: Sides) -> int:
    try:
        content = merged_index(sides)
    except NotMergedError as refusal:
        if _git_merges_soundly(args, sides):
            return 0
        reason = str(refusal)
        for document in sides:
            reason = mask_excerpt(reason, document.text)
        _say(args, f"left in conflict, as {reason}")
        return 1
    Path(args.ours).write_bytes(content)
    return 0


def _git_merges_soundly(args: Namespace, sides: Sides) -> bool:
    """Tries git's text merge, and checks its result. If this is False, the file has markers."""
    if not merge_text(args.ours, args.base, args.theirs, args.marker_size):
        return False
    try:
        check_merge(sides, Path(args.ours).read_bytes())
    except NotMergedError:
        Path(args.ours).write_bytes(whole_conflict(sides, args.marker_size))
        return False
    return True


def _say(args: Namespace, message: str) -> None:
    print(f"memguard: {printable(args.path)} is {message}", file=sys.stderr)
