"""Merges commits file by file, as GitHub does: with no work tree and no merge driver."""

import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from memguard.git.objects import (
    Entry,
    content_of,
    files_of,
    merge_base,
    paths_changed_by,
    write_blob,
)
from memguard.git.runner import Git, GitError
from memguard.git.snapshot import folders_of


class Merged(NamedTuple):
    changes: dict[str, Entry | None]
    conflicts: list[str]


def merge(
    git: Git, ancestor: str, ours: str, theirs: str, paths: Collection[str] | None = None
) -> Merged:
    """What `ours` must change to take in what `theirs` did since `ancestor`, or did to `paths`.

    Renames are not followed, so an edit to a file that the other side moved is a conflict.
    """
    old_files, our_files, their_files = (files_of(git, side) for side in (ancestor, ours, theirs))
    if paths is None:
        paths = old_files.keys() | their_files.keys()
    merged = Merged({}, [])
    for path in sorted(paths):
        old, our, their = old_files.get(path), our_files.get(path), their_files.get(path)
        if their in (old, our):
            continue
        if our == old:
            merged.changes[path] = their
        elif old and our and their and (both := _merge_file(git, old, our, their)):
            merged.changes[path] = both
        else:
            merged.conflicts.append(path)
    remaining = [path for path, entry in {**our_files, **merged.changes}.items() if entry]
    merged.conflicts.extend(sorted(folders_of(remaining).intersection(remaining)))
    return merged


def _merge_file(git: Git, old: Entry, ours: Entry, theirs: Entry) -> Entry | None:
    """None for a conflict."""
    sides = {"ours": ours, "old": old, "theirs": theirs}  # This is the order that git wants.
    if not all(side.is_regular_file for side in sides.values()):
        return None
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in sides]
        for file, side in zip(files, sides.values(), strict=True):
            file.write_bytes(content_of(git, side))
        try:
            content = git.run("merge-file", "--stdout", "--", *map(str, files))
        except GitError:  # The two conflict, or they are binary.
            return None
    mode = theirs.mode if ours.mode == old.mode else ours.mode
    return Entry(mode, write_blob(git, content))


def paths_changed_by_hand(git: Git, commit: str) -> set[str]:
    """The files that a commit changes. Of a merge, those that git alone would not have made so."""
    parents = git.run("rev-parse", f"{commit}^@").decode().split()
    ancestor = merge_base(git, *parents) if len(parents) == 2 else None
    if ancestor is None:
        return set(paths_changed_by(git, commit))
    merged = merge(git, ancestor, parents[0], parents[1])
    expected = {**files_of(git, parents[0]), **merged.changes}
    actual = files_of(git, commit)
    different = {path for path in {*expected, *actual} if expected.get(path) != actual.get(path)}
    return different.union(merged.conflicts)
