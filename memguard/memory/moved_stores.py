"""Follows the history of a store's files into the folders that the store had before a move."""

from typing import NamedTuple

from memguard.git.history import PENDING, Commit, FileChange, History


class FormerFolder(NamedTuple):
    path: str
    left_in: Commit


def former_folders(history: History, store: str) -> list[FormerFolder]:
    """The latest first. A store has moved if one commit took a single index away and added its."""
    indexes = [path for path in history.gone_paths if path.endswith("/MEMORY.md")]
    if not (store and indexes):
        return []
    departures = {path: _deletion_of(history, path) for path in indexes}
    folders: list[FormerFolder] = []
    index = f"{store}/MEMORY.md"
    while True:
        births = [change.commit for change in history.changes_of(index) if change.is_addition]
        birth = births[0] if births else PENDING
        sources = [path for path, commit in departures.items() if commit == birth]
        if len(sources) != 1:
            return folders
        index = sources[0]
        del departures[index]
        folders.append(FormerFolder(index.removesuffix("/MEMORY.md"), birth))


def changes_through_moves(
    history: History, store: str, folders: list[FormerFolder], path: str
) -> list[FileChange]:
    """A file's changes, the newest first, as if it had always had this path. A move is an edit."""
    changes = list(history.changes_of(path))
    for folder in folders:
        earlier = history.changes_of(folder.path + path.removeprefix(store))
        if earlier and changes and earlier[0].commit == changes[-1].commit == folder.left_in:
            changes[-1] = changes[-1]._replace(old=earlier[0].old)
            earlier = earlier[1:]
        changes += (change._replace(path=path) for change in earlier)
    return changes


def _deletion_of(history: History, path: str) -> Commit | None:
    changes = history.changes_of(path)
    if changes and changes[0].is_deletion:
        return changes[0].commit
    return PENDING if path in history.last_commit.files else None
