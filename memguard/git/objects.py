"""Reads, merges and writes commits for the Action, with git's objects alone.

No index, work tree or ref takes part, so git runs no hook, filter, merge driver or signing program.
"""

import tempfile
import time
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from memguard.git.runner import Git, GitError, split_paths
from memguard.git.snapshot import folders_of
from memguard.system import for_git

PLAIN_MODE = "100644"
_REGULAR_MODES = (PLAIN_MODE, "100755")
_FOLDER_MODE = "040000"
_TYPES = {_FOLDER_MODE: "tree", "160000": "commit"}


class Entry(NamedTuple):
    """What a tree has under one name."""

    mode: str
    id: str

    @property
    def is_regular_file(self) -> bool:
        return self.mode in _REGULAR_MODES


# The new entry of each path. None deletes it.
Changes = Mapping[str, Entry | None]


class StoredCommit(NamedTuple):
    """A commit as its object has it. In a shallow clone, the log would show no parents."""

    parents: list[str]
    committer: str  # The name and address.
    message: str


def read_commit(git: Git, commit: str) -> StoredCommit:
    text = git.call("cat-file", "commit", commit).decode(errors="replace")
    header, _, message = text.partition("\n\n")
    fields = [line.partition(" ") for line in header.split("\n")]
    parents = [value for key, _, value in fields if key == "parent"]
    committer = next((value for key, _, value in fields if key == "committer"), "")
    return StoredCommit(parents, committer.rsplit(" ", 2)[0], message)


def commits_between(git: Git, known: Sequence[str], tip: str) -> list[str]:
    """The commits that lead to `tip` but to none of `known`, parents first."""
    listing = git.call("rev-list", "--topo-order", "--reverse", tip, "--not", *known, "--")
    return listing.decode().split()


def files_of(git: Git, commit: str) -> dict[str, Entry]:
    """Every file, symlink and submodule, by path."""
    return _entries(git.call("ls-tree", "-r", "-z", "--full-tree", commit))


def merge_base(git: Git, first: str, *others: str) -> str | None:
    """The newest commit that the first shares with any of the others."""
    return _id(git.call("merge-base", first, *others, allow=(0, 1))) or None


def is_ancestor(git: Git, earlier: str, later: str) -> bool:
    return merge_base(git, earlier, later) == earlier


def write_blob(git: Git, content: bytes) -> str:
    return _id(git.call("hash-object", "-w", "--no-filters", "--stdin", stdin=content))


def write_tree(git: Git, commit: str, changes: Changes) -> str:
    """The tree of a commit with some changes. Only the folders that change are written anew."""
    return _changed_tree(git, commit, changes) or _make_tree(git, {})


def write_commit(git: Git, tree: str, parents: Sequence[str], author: str, message: str) -> str:
    """Writes a commit. `git commit-tree` would take a name, date or encoding from settings."""
    signature = f"{author} {int(time.time())} +0000"
    lines = [f"tree {tree}", *(f"parent {parent}" for parent in parents)]
    lines += [f"author {signature}", f"committer {signature}", "", message, ""]
    content = "\n".join(lines).encode()
    return _id(git.call("hash-object", "-w", "-t", "commit", "--stdin", stdin=content))


class Merged(NamedTuple):
    """The result of a merge: what changes on our side, and the paths that conflict."""

    changes: dict[str, Entry | None]
    conflicts: list[str]


def merge(
    git: Git, ancestor: str, ours: str, theirs: str, paths: Collection[str] | None = None
) -> Merged:
    """What `ours` must change to take in what `theirs` did since `ancestor`, or did to `paths`.

    It merges file by file, as GitHub does.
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
    """Merges three versions of a file. Returns None for a conflict."""
    sides = {"ours": ours, "old": old, "theirs": theirs}  # This is the order that git wants.
    if not all(side.is_regular_file for side in sides.values()):
        return None
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in sides]
        for file, side in zip(files, sides.values(), strict=True):
            file.write_bytes(git.call("cat-file", "blob", side.id))
        try:
            content = git.call("merge-file", "--stdout", "--", *map(str, files))
        except GitError:  # The two conflict, or they are binary.
            return None
    mode = theirs.mode if ours.mode == old.mode else ours.mode
    return Entry(mode, write_blob(git, content))


def is_automatic_merge(git: Git, commit: str) -> bool:
    """Whether a commit is a merge that has just what git alone would have made of its parents."""
    parents = read_commit(git, commit).parents
    ancestor = merge_base(git, *parents) if len(parents) == 2 else None
    if ancestor is None:
        return False
    changes, conflicts = merge(git, ancestor, parents[0], parents[1])
    return not conflicts and write_tree(git, parents[0], changes) == write_tree(git, commit, {})


def _changed_tree(git: Git, tree: str | None, changes: Changes) -> str | None:
    """Writes a tree with changes. Returns None if it ends up empty, as git keeps no such tree."""
    entries = _entries(git.call("ls-tree", "-z", "--full-tree", tree)) if tree else {}
    by_folder: dict[str, dict[str, Entry | None]] = {}
    for path, entry in changes.items():
        name, _, rest = path.partition("/")
        if rest:
            by_folder.setdefault(name, {})[rest] = entry
        elif entry:
            entries[name] = entry
        else:
            entries.pop(name, None)
    for name, inner_changes in by_folder.items():
        before = entries.get(name)
        inner_tree = before.id if before and before.mode == _FOLDER_MODE else None
        if changed := _changed_tree(git, inner_tree, inner_changes):
            entries[name] = Entry(_FOLDER_MODE, changed)
        elif inner_tree:
            del entries[name]
    return _make_tree(git, entries) if entries else None


def _make_tree(git: Git, entries: Mapping[str, Entry]) -> str:
    listing = "".join(
        f"{entry.mode} {_TYPES.get(entry.mode, 'blob')} {entry.id}\t{name}\0"
        for name, entry in entries.items()
    )
    return _id(git.call("mktree", "-z", stdin=for_git(listing)))


def _entries(listing: bytes) -> dict[str, Entry]:
    entries = {}
    for row in split_paths(listing):
        details, _, path = row.partition("\t")
        mode, _, object_id = details.split(" ")
        entries[path] = Entry(mode, object_id)
    return entries


def _id(output: bytes) -> str:
    return output.decode().strip()
