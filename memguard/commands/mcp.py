"""`memguard mcp`"""

import importlib.util
import os
from argparse import ArgumentParser, Namespace

from memguard.basics.errors import MemguardError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", default=".", metavar="REPOSITORY", help="default: the current folder"
    )
    parser.add_argument("--read-only", action="store_true", help="leave out the tools that write")


def run(args: Namespace) -> int:
    if importlib.util.find_spec("mcp") is None:
        raise MemguardError(
            "`memguard mcp` needs the extra `mcp`: install memguard again from the same place, "
            "as `memguard-hooks[mcp]`"
        )
    if not os.path.isdir(args.folder):
        raise MemguardError(f"{args.folder} is not a folder")
    from memguard.agent.server import serve

    serve(os.path.realpath(args.folder), args.read_only)
    return 0
