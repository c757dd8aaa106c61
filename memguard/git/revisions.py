"""The lines that each commit added to and removed from some text files."""

import sys
from typing import NamedTuple

from memguard.git.blobs import blob_sizes, read_blobs
from memguard.git.history import LACKS_OBJECTS, Commit, FileChange, History
from memguard.git.lfs import behind_pointer
from memguard.git.runner import Git


class Revision(NamedTuple):
    """A line that only moves within its file is neither added nor removed."""

    commit: Commit
    added: list[str]
    removed: list[str]
    is_creation: bool


class Revisions(NamedTuple):
    by_path: dict[str, list[Revision]]  # The newest first.
    gap: str  # Why some may be missing.


def read_revisions(history: History, changes: list[FileChange]) -> Revisions:
    git = history.snapshot.git
    if git is None:
        return Revisions({}, "")
    edits = git.cache.get_or_compute("edit", map(_key, changes), lambda keys: _compare(git, keys))
    by_path: dict[str, list[Revision]] = {}
    gap = history.gap
    for change in changes:
        if _key(change) in edits:
            added, removed = edits[_key(change)]
            revision = Revision(change.commit, added, removed, change.is_addition)
            by_path.setdefault(change.path, []).append(revision)
        else:
            gap = gap or LACKS_OBJECTS
    return Revisions(by_path, gap)


def _key(change: FileChange) -> str:
    return " ".join([change.new, *change.old])


def _compare(git: Git, keys: list[str]) -> dict[str, tuple[list[str], list[str]]]:
    """Leaves out an edit of which this clone lacks a side. A huge version counts as empty."""
    sizes = blob_sizes(git, (blob for key in keys for blob in key.split(" ")))
    lines: dict[str, list[str]] = {blob: [] for blob in ["", *sizes]}
    for blob, stored in read_blobs(git, sizes):
        content = behind_pointer(stored, git)
        if not isinstance(content, bytes):
            del lines[blob]
            continue
        text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
        # Versions share most of their lines, which interning keeps in memory once.
        lines[blob] = list(map(sys.intern, text.split("\n")))
    edits = {}
    for key in keys:
        new, *old = key.split(" ")
        if all(blob in lines for blob in [new, *old]):
            edits[key] = _added_and_removed([lines[blob] for blob in old], lines[new])
    return edits


def _added_and_removed(old: list[list[str]], new: list[str]) -> tuple[list[str], list[str]]:
    """A merge adds only the lines that no parent has, and removes only those that all have."""
    in_any = set[str]().union(*old)
    added = [line for line in new if line not in in_any]
    kept_by_all = set(old[0]).intersection(*old[1:]) if old else set()
    return added, sorted(kept_by_all.difference(new))
