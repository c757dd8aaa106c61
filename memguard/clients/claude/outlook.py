"""What the client does with a store when it is started in some folder: what loads, where it saves.

docs/status.md has the client's rules that this follows.
"""

import os
import posixpath
import re
from typing import Literal, NamedTuple

from memguard.clients.claude import settings as client_settings
from memguard.clients.claude.excludes import Exclusion, exclusion
from memguard.clients.claude.imports import is_read_at_the_start
from memguard.clients.claude.instructions import (
    PRIVATE_FILE,
    Reader,
    importer_in,
    leaving_out,
    reader,
    starting_files,
    with_imports,
)
from memguard.clients.claude.permissions import Permission, permission
from memguard.clients.claude.start import Start
from memguard.markdown.document import Document
from memguard.repo.snapshot import folders_above

Destination = Literal["store", "main checkout", "home", "elsewhere", "nowhere"]
Obstacle = Literal["excluded", "private file", "plain link", "outside import"]

_SAVING = r"\b(?:sav(?:e|ed|ing)|writ(?:e|ten|ing)|record|store|put)\b"


class Outlook(NamedTuple):
    loaded_by: list[str]  # A file or setting for each time that an index of the store loads.
    saves_to: Destination
    permission: Permission  # For a note in this checkout's own store.
    obstacle: Obstacle | None = None  # Without it, an index that does not load would.


def outlook(start: Start, store: str) -> Outlook:
    memory_folder = _memory_folder(start, store)
    is_enabled = start.values.get("autoMemoryEnabled") is not False
    importer = _importer(start, store)
    loaded_by = [importer] if importer else []
    # The client reads one file once. The main checkout's index is another file than a worktree's.
    is_another_file = memory_folder == "main checkout" or (
        memory_folder == "store" and not importer
    )
    if is_enabled and is_another_file and _has_index(start, store, memory_folder):
        loaded_by.append("the client's memory folder")

    saves_to = memory_folder if is_enabled else "nowhere"
    if saves_to not in ("store", "main checkout") and _is_told_to_save_in(start, store):
        saves_to = "store"
    may_write = permission(start, posixpath.join(store, "note.md"), memory_folder == "store")
    return Outlook(loaded_by, saves_to, may_write, None if loaded_by else _obstacle(start, store))


def _memory_folder(start: Start, store: str) -> Destination:
    """What the folder is that the client's own prompt names for notes."""
    setting = start.values.get("autoMemoryDirectory", "")
    is_set = client_settings.is_usable(setting) and "\0" not in setting
    home = client_settings.home_memory_of(start.main_root or start.root)
    folder = os.path.realpath(os.path.expanduser(setting) if is_set else home)
    if folder == os.path.realpath(start.full_path(store)):
        return "store"
    if start.main_root and folder == os.path.realpath(os.path.join(start.main_root, store)):
        return "main checkout"
    return "home" if folder == os.path.realpath(home) else "elsewhere"


def _has_index(start: Start, store: str, memory_folder: Destination) -> bool:
    root = start.main_root if memory_folder == "main checkout" else start.root
    return os.path.isfile(os.path.join(root, store, "MEMORY.md"))


def _importer(start: Start, store: str) -> str | None:
    if not start.snapshot.exists(posixpath.join(store, "MEMORY.md")):
        return None
    read, is_unread = _reader(start), _unread(start)
    for folder in _instruction_folders(start):
        root = importer_in(start.snapshot, store, folder, read, is_unread)
        if root:
            return root
    return None


def _instruction_folders(start: Start) -> list[str]:
    return list(dict.fromkeys([start.folder, *folders_above(start.folder), ""]))


def _reader(start: Start) -> Reader:
    read = reader(start.snapshot, local=start.snapshot.is_local)
    # Such a file holds only the name of its target. It still hides an AGENTS.md.
    return lambda path: Document(path, b"") if path in start.plain_links else read(path)


def _unread(start: Start) -> Exclusion:
    """What the settings exclude, and the imports that lead out of the starting folder."""
    is_excluded = exclusion(start.strings("claudeMdExcludes"), start.root)

    def is_unread(path: str) -> bool:
        if is_excluded(path):
            return True
        if not start.folder or path.startswith(f"{start.folder}/"):
            return False
        # The client treats a symlink among the rules as an import, and a CLAUDE.md as itself.
        is_linked_rule = path in start.snapshot.symlinks and ".claude/rules/" in path
        return is_linked_rule or not is_read_at_the_start(path)

    return is_unread


def _is_told_to_save_in(start: Start, store: str) -> bool:
    """Whether a sentence of the instructions speaks of saving, and then names the store."""
    read = leaving_out(_reader(start), _unread(start))
    roots = []
    for folder in _instruction_folders(start):
        roots += starting_files(start.snapshot, folder, read)
    sentence = re.compile(rf"{_SAVING}[^.@]{{0,80}}\s`?(?:\./)?{re.escape(store)}\b", re.IGNORECASE)
    return any(sentence.search(document.text) for document in with_imports(roots, read))


def _obstacle(start: Start, store: str) -> Obstacle | None:
    """Takes away one possible obstacle after another, until the index loads."""
    start = start._replace(plain_links=frozenset())
    if _importer(start, store):
        return "plain link"
    start = start._replace(settings=[])
    if _importer(start, store):
        return "excluded"
    start = start._replace(folder="")
    if _importer(start, store):
        return "outside import"
    is_private = exclusion([f"**/{PRIVATE_FILE}"], start.root)
    return (
        "private file"
        if importer_in(start.snapshot, store, "", _reader(start), is_private)
        else None
    )
