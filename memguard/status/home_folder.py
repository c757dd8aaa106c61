"""The notes that the agent has saved in the home folder, where no teammate gets them."""

import glob
import os
import posixpath
from typing import NamedTuple

from memguard.clients.claude.settings import home_memory, home_memory_of
from memguard.edit.edits import Edit
from memguard.git.runner import Git
from memguard.git.snapshot import outside_git
from memguard.memory.note import Note
from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.setup.home_notes import as_store, differs, plan_import


class UnimportedNotes(NamedTuple):
    folder: str
    notes: int  # `import` would copy these.
    held_back: int  # It would leave these, such as personal ones.
    edited: list[str]  # The store has these too, but they have changed here since they came in.
    listed_twice: int  # The agent gets these from the store's index, and from this folder's.


def unimported_notes(
    repo: Repository, git: Git, store: Store | None, loaded: set[str]
) -> list[UnimportedNotes]:
    """Returns what waits in each folder. The client loads the index of those in `loaded`."""
    checkouts = git.worktrees()
    # A folder may be a symlink to the store of a checkout.
    own = {os.path.realpath(os.path.join(root, store.path)) for root in checkouts if store}
    found = []
    for folder in _folders(repo, checkouts):
        if os.path.isdir(folder) and os.path.realpath(folder) not in own:
            found.append(_compare(repo, store, folder, os.path.normpath(folder) in loaded))
    return [item for item in found if item != UnimportedNotes(item.folder, 0, 0, [], 0)]


def dead_links(repo: Repository, git: Git) -> list[str]:
    """Returns the memory folders that are symlinks to nothing, as after a move of the store."""
    folders = _folders(repo, git.worktrees())
    return [folder for folder in folders if os.path.islink(folder) and not os.path.exists(folder)]


def _folders(repo: Repository, checkouts: list[str]) -> list[str]:
    """Returns the repository's folder, and any named after a worktree, even a removed one."""
    shared = home_memory(repo.snapshot)
    of_the_clients_worktrees = glob.escape(os.path.dirname(shared)) + "--claude-worktrees-*"
    removed = sorted(glob.glob(os.path.join(of_the_clients_worktrees, "memory")))
    return list(dict.fromkeys([shared, *map(home_memory_of, checkouts), *removed]))


def _compare(
    repo: Repository, store: Store | None, folder: str, is_loaded: bool
) -> UnimportedNotes:
    names = outside_git(folder, [""]).files.keys() - {"MEMORY.md"}
    if store is None or not names:
        return UnimportedNotes(folder, len(names), 0, [], 0)
    source = as_store(os.path.realpath(folder), repo.settings)
    edited, listed_twice = [], 0
    for note in source.notes.values():
        name = source.relative(note.path)
        path = posixpath.join(store.path, name)
        if _is_edited_since_import(repo, note, os.path.join(folder, name), path):
            edited.append(name)
        if is_loaded and note.path in source.indexed and path in store.indexed:
            listed_twice += 1
    return UnimportedNotes(folder, *_waiting(repo, store, folder, names), edited, listed_twice)


def _waiting(repo: Repository, store: Store, folder: str, names: set[str]) -> tuple[int, int]:
    """Counts the notes that the store lacks: those that `import` would copy, and the others."""
    paths = {posixpath.join(store.path, name) for name in names}
    lacking = {path for path in paths if not repo.snapshot.is_taken_on_disk(path)}
    if lacking:
        # A note that came in once, and was then retired or deleted, is not waiting.
        lacking -= repo.history.gone_paths
    if not lacking:
        return 0, 0
    planned = plan_import(repo, store, os.path.realpath(folder), personal=False)
    copied = lacking.intersection(item.path for item in planned if isinstance(item, Edit))
    return len(copied), len(lacking - copied)


def _is_edited_since_import(repo: Repository, note: Note, home_path: str, path: str) -> bool:
    """Whether the note in the home folder is the newer. The team may have edited its copy."""
    copy = repo.snapshot.read_uncommitted(path)
    if copy is None or not differs(copy, note):
        return False
    # A checkout renews the copy's time, so its commits count too. Git rounds their times down.
    times: list[float] = [change.commit.time + 1 for change in repo.history.changes_of(path)]
    times.append(os.path.getmtime(os.path.join(repo.snapshot.root, path)))
    return os.path.getmtime(home_path) > min(times)
