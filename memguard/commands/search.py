"""`memguard search`"""

import json
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memguard.agent.search import as_text, search
from memguard.engine.opening import open_repository
from memguard.errors import MemguardError
from memguard.git.scope import open_scope
from memguard.system import path_from


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("words", nargs="*", metavar="WORDS")
    parser.add_argument(
        "--path", metavar="FILE", help="only notes that mention FILE or a folder above it"
    )
    parser.add_argument("--limit", type=int, help="default: 10 for words, and all for --path")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def run(args: Namespace) -> int:
    query = " ".join(args.words)
    if not (query.strip() or args.path):
        raise MemguardError("give WORDS to search for, or --path FILE")
    if args.limit is not None and args.limit < 1:
        raise MemguardError("--limit must be 1 or more")
    repo = open_repository(open_scope())
    about = _from_the_root(args.path, repo.snapshot.root) if args.path else None
    default_limit = 10 if query else len(repo.snapshot.files)
    found = search(repo, query, about, args.limit or default_limit)
    if args.format == "json":
        answer = {"version": 1, **found._asdict()}
        print(json.dumps(answer, indent=2, ensure_ascii=False))
    else:
        print(as_text(found))
    return 0


def _from_the_root(typed: str, root: str) -> str:
    """Returns a path from the repository root. A symlink inside stays, as notes name it so."""
    full = Path(os.path.abspath(typed.replace("\\", "/")))
    for folder in reversed(full.parents):
        if os.path.realpath(folder) == root:
            return full.relative_to(folder).as_posix()
    return path_from(root, str(full))
