"""Follows deleted files through their renames, to where they are today."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from memguard.git.history import Commit, FileChange, History

_LONGEST_CHAIN = 12


class Move(NamedTuple):
    path: str
    is_sure: bool


class RenameOrDeletion(NamedTuple):
    commit: Commit  # It made the last rename, or deleted the file under its last name.
    new_path: str | None  # None if the file does not live on.
    is_sure: bool


# Git records no renames. A matcher says which file took the place of each deleted one.
Matcher = Callable[[History, list[FileChange]], dict[FileChange, Move]]


def follow_moves(
    history: History, paths: Iterable[str], match: Matcher
) -> dict[str, RenameOrDeletion]:
    """The fate of each absent file that git once held. Each link of the chains takes one round."""
    snapshot = history.snapshot
    fates: dict[str, RenameOrDeletion] = {}
    trails = {path: Move(path, is_sure=True) for path in paths}
    for _ in range(_LONGEST_CHAIN):
        if not trails:
            break
        deletions = history.deletions(trail.path for trail in trails.values())
        moves = match(history, sorted(deletions.values()))
        onward = {}
        for path, trail in trails.items():
            deletion = deletions.get(trail.path)
            if deletion is None:
                continue
            fates[path] = RenameOrDeletion(deletion.commit, None, is_sure=True)
            move = moves.get(deletion)
            if move is None:
                continue
            is_sure = trail.is_sure and move.is_sure
            if move.path in snapshot.files or (
                move.path not in history.gone_paths and move.path in snapshot.untracked
            ):
                fates[path] = RenameOrDeletion(deletion.commit, move.path, is_sure)
            else:
                onward[path] = Move(move.path, is_sure)
        trails = onward
    return fates
