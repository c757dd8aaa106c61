"""Turns the scope flags of a command into the snapshots to compare."""

import os
import unicodedata
from collections.abc import Collection, Sequence
from typing import NamedTuple

from memguard.errors import MemguardError
from memguard.git.change import Change, staged_change
from memguard.git.runner import Git, forget_hook_variables, split_paths
from memguard.git.snapshot import Snapshot, at_commit, folders_of, outside_git, work_tree
from memguard.system import is_same_file, is_within, path_from


class Scope(NamedTuple):
    """What a command looks at."""

    snapshot: Snapshot
    change: Change | None = None  # Without one, everything counts.
    named: tuple[str, ...] = ()  # The files and folders on the command line, from the root.
    is_commit: bool = False
    no_git: str = ""  # Why the rules that need git cannot run.
    since: str = ""  # The revision as it was typed.

    def in_work_tree(self) -> "Scope":
        """The same scope with the files as they are on disk, where fixes are written."""
        snapshot = self.snapshot
        if snapshot.git and snapshot.commit:
            return self._replace(snapshot=work_tree(snapshot.git, with_untracked=False))
        return self if snapshot.from_disk else self._replace(snapshot=snapshot.read_from_disk())


def open_scope(
    paths: Sequence[str] = (),
    *,
    is_staged: bool = False,
    since: str | None = None,
    auto: bool = False,
    start: str = ".",
    index_is_a_file: bool = False,
) -> Scope:
    """The scope for a command that runs in `start`, to which `paths` are relative."""
    start = os.path.realpath(start)
    places = [os.path.realpath(os.path.join(start, path)) for path in paths]
    if not index_is_a_file:  # It stands for its folder.
        places = [at.removesuffix(f"{os.sep}MEMORY.md") for at in places]
    try:
        git, no_git = _repository(start, places), "not a git repository"
    except FileNotFoundError:
        git, no_git = None, "git is not on PATH"
    if git is None:
        if is_staged or since is not None:
            raise MemguardError(f"--staged and --since need git: {no_git}")
        return _without_git(start, places, no_git)

    named = _as_git_spells(git, [_relative(place, git.root) for place in places])
    if is_staged or (auto and "GIT_INDEX_FILE" in os.environ):
        change = staged_change(git)
        return Scope(change.snapshot, change, named, is_commit=True)
    if auto and (first := os.environ.get("PRE_COMMIT_FROM_REF")):  # `pre-commit run --from-ref`
        last = _commit(git, os.environ.get("PRE_COMMIT_TO_REF", "HEAD"))
        change = Change(at_commit(git, last), (_merge_base(git, first, [last]),))
        return Scope(change.snapshot, change, named)
    snapshot = work_tree(git, with_untracked=not auto)
    if since is None:
        return Scope(snapshot, None, named)
    base = _merge_base(git, since, git.heads)
    return Scope(snapshot, Change(snapshot, (base,)), named, since=since)


def refuse_files(scope: Scope, allowed: Collection[str] = ()) -> None:
    """Raises an error if a file was named to a command that works on whole stores."""
    for path in scope.named:
        if path not in allowed and os.path.isfile(os.path.join(scope.snapshot.root, path)):
            raise MemguardError(f"{path} is a file; name the memory directory that holds it")


def _folder_of(place: str) -> str:
    return os.path.dirname(place) if os.path.isfile(place) else place


def _repository(start: str, places: list[str]) -> Git | None:
    """The repository of the first place that is named, or else the one around `start`."""
    git = Git.containing(start)
    if not places:
        return git
    # A place inside the root may still be in a repository of its own.
    nearest = _nearest_checkout(places[0])
    if git and is_within(places[0], git.root) and is_within(git.root, nearest or git.root):
        return git
    folder = _folder_of(places[0])
    if not os.path.isdir(folder):
        raise MemguardError(f"{folder} is not a folder or a file")
    forget_hook_variables()
    return Git.containing(folder)


def _nearest_checkout(place: str) -> str | None:
    """The folder at or above a place that has a `.git`."""
    while not os.path.exists(os.path.join(place, ".git")):
        if place == os.path.dirname(place):
            return None
        place = os.path.dirname(place)
    return place


def _without_git(start: str, places: list[str], reason: str) -> Scope:
    if not places and os.path.isfile(os.path.join(start, "MEMORY.md")):
        places = [start]
    try:
        root = os.path.commonpath(list(map(_folder_of, places))) if places else start
    except ValueError:
        raise MemguardError("these paths are on several drives; check one at a time") from None
    if is_within(root, start):
        root = start
    checkout = _nearest_checkout(root)
    if checkout:
        root = checkout
    elif root in places:
        root = os.path.dirname(root)  # A store's own name tells what it is.
    named = tuple(_relative(place, root) for place in places)
    return Scope(outside_git(root, named), None, named, no_git=reason)


def _relative(place: str, root: str) -> str:
    path = path_from(root, place)
    if path.split("/")[0] == "..":
        raise MemguardError(f"{place} is outside {root}; check one repository at a time")
    return "" if path == "." else path


def _as_git_spells(git: Git, paths: list[str]) -> tuple[str, ...]:
    """The paths as git lists them. macOS opens a file under any case and form of accents."""
    twins = [(f"{git.root}/{path}", f"{git.root}/{path.swapcase()}") for path in paths if path]
    if not any(is_same_file(*twin) for twin in twins):
        return tuple(paths)  # Here a name has one spelling, and a listing would be wasted.
    files = split_paths(git.run("ls-files", "-z", "--cached", "--others", "--exclude-standard"))
    listed = {*files, *folders_of(files)}
    spellings = {_folded(path): path for path in listed}
    return tuple(path if path in listed else spellings.get(_folded(path), path) for path in paths)


def _folded(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _commit(git: Git, revision: str) -> str:
    commit = git.commit_id(revision)
    if commit is None:
        reason = "is it misspelt, not fetched, or a range and not one commit?"
        raise MemguardError(f"git knows no commit {revision!r} here; {reason}")
    return commit


def _merge_base(git: Git, revision: str, heads: Sequence[str]) -> Snapshot:
    base = git.run("merge-base", _commit(git, revision), *heads, allow=(0, 1)) if heads else b""
    if not base:
        remedy = "; this clone is shallow, so run `git fetch --unshallow`" if git.is_shallow else ""
        raise MemguardError(f"{revision!r} shares no history with this branch{remedy}")
    return at_commit(git, base.decode().strip())
