"""What the client does with a store when it is started in some folder: what loads, where it saves.

docs/status.md has the client's rules that this follows.
"""

import os
import posixpath
from pathlib import PurePath
from typing import Literal, NamedTuple

from memguard.clients.claude import settings as client_settings
from memguard.clients.claude.permissions import Permission, permission
from memguard.clients.claude.settings import Exclusion, exclusion
from memguard.clients.claude.start import Start
from memguard.clients.claude.stores import where_to_save
from memguard.clients.claude_code import (
    PRIVATE_FILE,
    file_that_loads,
    is_read_at_the_start,
    visible_files,
)
from memguard.clients.imports import Reader
from memguard.git.snapshot import folders_above

Destination = Literal["store", "main checkout", "home", "elsewhere", "nowhere"]
Obstacle = Literal["excluded", "private file", "plain link", "outside import"]


class MemoryFolder(NamedTuple):
    """The folder that the client's own prompt names for notes."""

    path: str
    leads_to: Destination
    set_in: str  # The settings file whose `autoMemoryDirectory` names it, or "".

    @property
    def is_behind_a_symlink(self) -> bool:
        """The client does not resolve the path, so to it the folder is not the store."""
        return os.path.normcase(os.path.realpath(self.path)) != os.path.normcase(self.path)


class LoadPrediction(NamedTuple):
    loaded_by: list[str]  # A file or setting for each time that an index of the store loads.
    saves_to: Destination
    permission: Permission  # For a note in this checkout's own store.
    memory_folder: MemoryFolder
    obstacle: Obstacle | None = None  # Without it, an index that does not load would.


def outlook(start: Start, store: str) -> LoadPrediction:
    folder = _memory_folder(start, store)
    is_the_store = folder.leads_to == "store" and not folder.is_behind_a_symlink
    is_enabled = start.values.get("autoMemoryEnabled") is not False
    importer = _importer(start, store)
    loaded_by = [importer] if importer else []
    # The client reads one path once. By any other path, it reads the same index again.
    is_another_path = folder.leads_to in ("store", "main checkout") and not (
        is_the_store and importer
    )
    if is_enabled and is_another_path and _has_index(start, store, folder.leads_to):
        loaded_by.append("the client's memory folder")

    saves_to = folder.leads_to if is_enabled else "nowhere"
    if _yields_to_instructions(start, folder, saves_to) and _is_told_to_save_in(start, store):
        saves_to = "store"
    may_write = permission(start, posixpath.join(store, "note.md"), is_the_store)
    obstacle = None if loaded_by else _obstacle(start, store)
    return LoadPrediction(loaded_by, saves_to, may_write, folder, obstacle)


def _memory_folder(start: Start, store: str) -> MemoryFolder:
    if start.main_root:
        home = client_settings.home_memory_of(start.main_root)
    else:
        home = client_settings.home_memory(start.snapshot)
    path, set_in = home, ""
    setting = start.values.get("autoMemoryDirectory", "")
    if client_settings.is_usable(setting) and "\0" not in setting:
        path = os.path.expanduser(setting)
        set_in = [file.path for file in start.settings if "autoMemoryDirectory" in file.values][-1]
    leads_to = _what_is_at(os.path.realpath(path), start, store, home)
    return MemoryFolder(os.path.normpath(path), leads_to, set_in)


def _what_is_at(real_path: str, start: Start, store: str, home: str) -> Destination:
    if real_path == os.path.realpath(start.full_path(store)):
        return "store"
    if start.main_root and real_path == os.path.realpath(os.path.join(start.main_root, store)):
        return "main checkout"
    return "home" if real_path == os.path.realpath(home) else "elsewhere"


def _yields_to_instructions(start: Start, folder: MemoryFolder, saves_to: Destination) -> bool:
    """Our sentence overrules a person's own folder, and not one that is set for this project."""
    if saves_to != "elsewhere":
        return saves_to in ("home", "nowhere")
    is_in_project = PurePath(folder.path).is_relative_to(start.main_root or start.root)
    return folder.set_in == client_settings.users_settings_path() and not is_in_project


def _has_index(start: Start, store: str, memory_folder: Destination) -> bool:
    root = start.main_root if memory_folder == "main checkout" else start.root
    return os.path.isfile(os.path.join(root, store, "MEMORY.md"))


def _importer(start: Start, store: str) -> str | None:
    if not start.snapshot.exists(posixpath.join(store, "MEMORY.md")):
        return None
    read, is_unread = _reader(start), _unread(start)
    for folder in _instruction_folders(start):
        root = file_that_loads(read.skipping(is_unread), posixpath.join(store, "MEMORY.md"), folder)
        if root:
            return root
    return None


def _instruction_folders(start: Start) -> list[str]:
    return list(dict.fromkeys([start.folder, *folders_above(start.folder), ""]))


def _reader(start: Start) -> Reader:
    return Reader(start.snapshot, start.snapshot.is_local, start.plain_links)


def _unread(start: Start) -> Exclusion:
    """What the settings exclude, and the imports that lead out of the starting folder."""
    is_excluded = exclusion([file.values for file in start.settings], start.root)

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
    """Only the sentence of `init` counts: one of the team's own may as well forbid it."""
    read = _reader(start).skipping(_unread(start))
    roots = []
    for folder in _instruction_folders(start):
        roots += visible_files(read, folder)
    texts = (" ".join(document.text.split()) for document in read.documents(read.follow(roots, 4)))
    return any(where_to_save(store) in text for text in texts)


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
    is_private = exclusion([{"claudeMdExcludes": [f"**/{PRIVATE_FILE}"]}], start.root)
    return (
        "private file"
        if file_that_loads(_reader(start).skipping(is_private), posixpath.join(store, "MEMORY.md"))
        else None
    )
