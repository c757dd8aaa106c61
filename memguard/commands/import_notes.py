"""`memguard import`"""

import os
from argparse import ArgumentParser, Namespace
from typing import NamedTuple

from memguard.clients.claude.settings import home_memory
from memguard.commands.options import add_store
from memguard.commands.writing import say_edits, say_notices
from memguard.display.quoting import counted, printable
from memguard.edit.edits import Edit, Notice
from memguard.edit.safety import check_edits
from memguard.edit.writer import Work, write
from memguard.engine.saving import open_store
from memguard.errors import MemguardError
from memguard.git.snapshot import Snapshot
from memguard.setup.home_notes import plan_import


class _Import(NamedTuple):
    folder: str
    edits: list[Edit]
    notices: list[Notice]
    notes_copied: int


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        metavar="FROM",
        help="default: this repository's folder under ~/.claude/projects",
    )
    parser.add_argument("--personal", action="store_true", help="take `type: user` notes too")
    add_store(parser)


def run(args: Namespace) -> int:
    done = write(lambda: _plan(args))
    say_edits(done.edits)
    say_notices(done.notices)
    advice = " Read them before you commit them." if done.notes_copied else ""
    print(f"Copied {counted(done.notes_copied, 'note')} from {printable(done.folder)}.{advice}")
    return 0


def _plan(args: Namespace) -> Work[_Import]:
    repo, store = open_store(args.store)
    folder = _source_folder(args.folder, repo.snapshot, store.path)
    edits, notices, _ = check_edits(repo, plan_import(repo, store, folder, args.personal))
    copies = [edit for edit in edits if edit.before is None and edit.path != store.index_path]
    planned = _Import(folder, edits, notices, len(copies))
    return Work(planned, repo.snapshot, edits) if edits else Work(planned)


def _source_folder(named: str | None, snapshot: Snapshot, store: str) -> str:
    folder = os.path.realpath(named or home_memory(snapshot))
    if not os.path.isdir(folder):
        hint = "" if named else "; the agent has saved nothing for this repository, or name FROM"
        raise MemguardError(f"{printable(folder)} is not a folder{hint}")
    target = os.path.realpath(os.path.join(snapshot.root, store))
    if target.startswith(os.path.join(folder, "")):
        raise MemguardError(
            f"{printable(folder)} holds the store itself; name the folder with the notes"
        )
    return folder
