"""`memguard import`"""

import os
from argparse import ArgumentParser, Namespace

from memguard.basics.errors import MemguardError
from memguard.clients.claude.settings import home_memory
from memguard.commands.fixing import say_notices, write_and_say
from memguard.commands.options import add_store
from memguard.display.quoting import counted, printable
from memguard.engine.saving import open_store
from memguard.fixes.edit import Edit, Notice
from memguard.setup.home_notes import plan_import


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
    facts, store = open_store(args.store)
    folder = os.path.realpath(args.folder or home_memory(facts.snapshot))
    if not os.path.isdir(folder):
        hint = (
            "" if args.folder else "; the agent has saved nothing for this repository, or name FROM"
        )
        raise MemguardError(f"{printable(folder)} is not a folder{hint}")
    target = os.path.realpath(os.path.join(facts.snapshot.root, store.path))
    if folder != target and os.path.join(target, "").startswith(os.path.join(folder, "")):
        raise MemguardError(
            f"{printable(folder)} holds the store itself; name the folder with the notes"
        )
    results = list(plan_import(facts, store, folder, args.personal))
    edits = [result for result in results if isinstance(result, Edit)]
    write_and_say(facts.snapshot.root, edits)
    say_notices(result for result in results if isinstance(result, Notice))
    copied = sum(edit.path != store.index_path and edit.before is None for edit in edits)
    advice = " Read them before you commit them." if copied else ""
    print(f"Copied {counted(copied, 'note')} from {printable(folder)}.{advice}")
    return 0
