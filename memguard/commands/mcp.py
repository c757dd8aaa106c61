"""`memguard mcp`"""

import importlib.util
import os
from argparse import ArgumentParser, Namespace

from memguard.errors import MemguardError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", default=".", metavar="REPOSITORY", help="default: the current folder"
    )
    parser.add_argument("--read-only", action="store_true", help="leave out the tools that write")
    parser.add_argument(
        "--if-memory", action="store_true", help="offer no tool in a repository without memory"
    )


def run(args: Namespace) -> int:
    if importlib.util.find_spec("mcp") is None:
        raise MemguardError(
            "`memguard mcp` needs the extra `mcp`: install memguard again from the same place, "
            "as `memguard-hooks[mcp]`"
        )
    if not os.path.isdir(args.folder):
        raise MemguardError(f"{args.folder} is not a folder")
    from memguard.agent.server import serve, serve_nothing

    folder = os.path.realpath(args.folder)
    if args.if_memory and not _has_memory(folder):
        serve_nothing()
    else:
        serve(folder, args.read_only)
    return 0


def _has_memory(folder: str) -> bool:
    from memguard.agent.state import repository_in
    from memguard.git.scope import open_scope

    try:
        return repository_in(open_scope(start=folder)) is not None
    except MemguardError:
        return True  # Each tool will say what is wrong, as with bad settings.
