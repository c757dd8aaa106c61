"""Makes commits out of git's objects alone.

No index, work tree or ref takes part, so git runs no hook, filter, merge driver or signing program.
"""

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memguard.git.runner import Git, split_paths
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


def files_of(git: Git, commit: str) -> dict[str, Entry]:
    """Every file, symlink and submodule, by path."""
    return _entries(git.run("ls-tree", "-r", "-z", "--full-tree", commit))


def tree_of(git: Git, commit: str) -> str:
    return _id(git.run("rev-parse", f"{commit}^{{tree}}"))


def content_of(git: Git, entry: Entry) -> bytes:
    return git.run("cat-file", "blob", entry.id)


def paths_changed_by(git: Git, commit: str) -> list[str]:
    """For a merge, these are the files that differ from every parent."""
    flags = ("-r", "-z", "-c", "--root", "--name-only", "--no-commit-id")
    return split_paths(git.run("diff-tree", *flags, commit))


def merge_base(git: Git, first: str, second: str) -> str | None:
    return _id(git.run("merge-base", first, second, allow=(0, 1))) or None


def is_ancestor(git: Git, earlier: str, later: str) -> bool:
    return merge_base(git, earlier, later) == earlier


def write_blob(git: Git, content: bytes) -> str:
    return _id(git.run("hash-object", "-w", "--no-filters", "--stdin", stdin=content))


def write_tree(git: Git, commit: str, changes: Changes) -> str:
    """The tree of a commit with some changes. Only the folders that change are written anew."""
    return _changed_tree(git, tree_of(git, commit), changes) or _make_tree(git, {})


def write_commit(git: Git, tree: str, parents: Sequence[str], author: str, message: str) -> str:
    """Unlike `git commit-tree`, this takes no name, date or encoding from the job's settings."""
    signature = f"{author} {int(time.time())} +0000"
    lines = [f"tree {tree}", *(f"parent {parent}" for parent in parents)]
    lines += [f"author {signature}", f"committer {signature}", "", message, ""]
    content = "\n".join(lines).encode()
    return _id(git.run("hash-object", "-w", "-t", "commit", "--stdin", stdin=content))


def _changed_tree(git: Git, tree: str | None, changes: Changes) -> str | None:
    """None if the folder ends up empty, as git keeps no empty folder."""
    entries = _entries(git.run("ls-tree", "-z", tree)) if tree else {}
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
    return _id(git.run("mktree", "-z", stdin=for_git(listing)))


def _entries(listing: bytes) -> dict[str, Entry]:
    entries = {}
    for row in split_paths(listing):
        details, _, path = row.partition("\t")
        mode, _, object_id = details.split(" ")
        entries[path] = Entry(mode, object_id)
    return entries


def _id(output: bytes) -> str:
    return output.decode().strip()
