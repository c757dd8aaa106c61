"""`memguard merge`, git's merge driver for an index. It exits with 0 (merged) or 1 (conflict)."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memguard.repo.git import merge_text


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("base", help="git's %%O")
    parser.add_argument("ours", help="git's %%A, which takes the result")
    parser.add_argument("theirs", help="git's %%B")
    parser.add_argument("marker_size", nargs="?", type=int, default=7, help="git's %%L")
    parser.add_argument("path", nargs="?", default="MEMORY.md", help="git's %%P")


def run(args: Namespace) -> int:
    ours = Path(args.ours).read_bytes()
    try:
        content, conflicts = _by_entry(args)
        Path(args.ours).write_bytes(content)
    except Exception as error:
        # Any other way out would leave the file with our side alone, and with no markers.
        print(f"memguard: {args.path} is merged as plain text: {error}", file=sys.stderr)
        Path(args.ours).write_bytes(ours)
        return int(not merge_text(args.ours, args.base, args.theirs, args.marker_size))
    return int(conflicts > 0)


def _by_entry(args: Namespace) -> tuple[bytes, int]:
    from memguard.basics.limits import FILE_BYTES
    from memguard.fixes.three_way import merge_index
    from memguard.markdown.document import Document

    contents = [Path(name).read_bytes() for name in (args.base, args.ours, args.theirs)]
    if max(map(len, contents)) > FILE_BYTES:
        raise ValueError(f"it has more than {FILE_BYTES:,} bytes")
    base, ours, theirs = (Document(args.path, content) for content in contents)
    if base.conflict_lines or ours.conflict_lines or theirs.conflict_lines:
        raise ValueError("one side has conflict markers of its own")
    return merge_index(base, ours, theirs, args.marker_size)
