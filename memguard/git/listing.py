"""Builds snapshots from git's listings."""

import os
from collections.abc import Iterable

from memguard.git.blobs import is_empty
from memguard.git.runner import Git, split_paths
from memguard.git.snapshot import Snapshot
from memguard.places import ENDINGS, MARKDOWN_ENDINGS

SUBMODULE_MODE = "160000"
_SYMLINK_MODE = "120000"


def at_commit(git: Git, commit: str | None) -> Snapshot:
    """The files of a commit. None stands for the empty tree before the first commit."""
    snapshot = Snapshot(git.root, git, commit)
    if commit is None:
        return snapshot
    for row in split_paths(git.run("ls-tree", "-r", "-z", "--full-tree", commit)):
        details, _, path = row.partition("\t")
        mode, _, blob = details.split(" ")
        _add(snapshot, path, mode, blob)
    return snapshot


def staged(git: Git) -> Snapshot:
    """The files of the next commit."""
    snapshot = Snapshot(git.root, git)
    snapshot.is_local = True
    has_empty_document = False
    for row in split_paths(git.run("ls-files", "-z", "--stage", "-t")):
        details, _, path = row.partition("\t")
        tag, mode, blob, stage = details.split(" ")
        _add(snapshot, path, mode, blob)
        if stage != "0":
            snapshot.unmerged.setdefault(path, {})[int(stage)] = blob
        elif tag == "S":
            snapshot.sparse.add(path)
        elif path.endswith(ENDINGS) and is_empty(blob):
            has_empty_document = True
    if has_empty_document:
        # `git add -N` lists a file as empty, although the commit will not have it.
        intent_to_add = git.run("diff-files", "-z", "--name-only", "--diff-filter=A")
        snapshot.intent_to_add = set(split_paths(intent_to_add))
        for path in snapshot.intent_to_add:
            snapshot.files.pop(path, None)
    return snapshot


def work_tree(git: Git, with_untracked: bool = True) -> Snapshot:
    """The files on disk. Unlike `git diff`, the listing never refreshes git's index."""
    flags = ["-z", "-t", "--deleted", "--modified"]
    if with_untracked:
        flags += ["--others", "--exclude-standard"]
    listing, snapshot = git.run_beside(["ls-files", *flags], lambda: staged(git).read_from_disk())
    by_tag: dict[str, set[str]] = {"R": set(), "C": set(), "?": set()}
    for row in split_paths(listing):
        by_tag.setdefault(row[0], set()).add(row[2:])
    deleted, modified, others = by_tag["R"], by_tag["C"], by_tag["?"]
    for path in deleted - snapshot.sparse:
        _remove(snapshot, path)
    for path in (modified - deleted) & snapshot.files.keys():
        _mark_edited(snapshot, path)
    if with_untracked:
        snapshot.untracked = others | snapshot.intent_to_add
        for path in snapshot.untracked:
            _add_from_disk(snapshot, path)
        _remove_files_behind(snapshot, snapshot.untracked & snapshot.symlinks)
    return snapshot


def outside_git(root: str, places: Iterable[str]) -> Snapshot:
    """Some files of a plain directory, and the Markdown files under some of its folders."""
    snapshot = Snapshot(root, None)
    snapshot.is_local = snapshot.from_disk = True
    for place in places:
        if os.path.isfile(os.path.join(root, place)):
            _add_from_disk(snapshot, place)
        for parent, children, names in os.walk(os.path.join(root, place)):
            children[:] = [name for name in children if name not in (".git", "node_modules")]
            for name in names:
                if name.lower().endswith(MARKDOWN_ENDINGS):
                    path = os.path.relpath(os.path.join(parent, name), root)
                    _add_from_disk(snapshot, path.replace(os.sep, "/"))
    return snapshot


def _add(snapshot: Snapshot, path: str, mode: str, blob: str) -> None:
    if mode == SUBMODULE_MODE:
        snapshot.submodules.add(path)
        return
    snapshot.files[path] = blob
    if mode == _SYMLINK_MODE:
        snapshot.symlinks.add(path)


def _remove(snapshot: Snapshot, path: str) -> None:
    snapshot.files.pop(path, None)
    snapshot.symlinks.discard(path)
    snapshot.edited.discard(path)


def _mark_edited(snapshot: Snapshot, path: str) -> None:
    """Git also calls a file modified that has become a symlink or a folder, or was a symlink."""
    full_path = f"{snapshot.root}/{path}"
    snapshot.edited.add(path)
    if os.path.islink(full_path):
        snapshot.symlinks.add(path)
    elif os.path.isdir(full_path):
        _remove(snapshot, path)
    else:
        snapshot.symlinks.discard(path)


def _remove_files_behind(snapshot: Snapshot, symlinks: set[str]) -> None:
    """Where a symlink has taken the place of a folder, git's listing still has the old files."""
    if not symlinks:
        return
    folders = tuple(f"{link}/" for link in symlinks)
    for path in [path for path in snapshot.files if path.startswith(folders)]:
        _remove(snapshot, path)


def _add_from_disk(snapshot: Snapshot, path: str) -> None:
    if path.endswith("/"):  # This is how git lists a repository inside this one.
        snapshot.submodules.add(path.removesuffix("/"))
        return
    snapshot.files[path] = ""
    if os.path.islink(f"{snapshot.root}/{path}"):
        snapshot.symlinks.add(path)
