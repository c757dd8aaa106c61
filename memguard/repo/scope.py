"""Turns the scope flags of a command into the snapshots to compare."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from memguard.basics.errors import MemguardError
from memguard.repo.change import Change, uncommitted_change
from memguard.repo.git import Git, forget_hook_variables
from memguard.repo.listing import at_commit, outside_git, staged, work_tree
from memguard.repo.snapshot import Snapshot

# Without git's listing, only these places are searched: the folder may be a whole home.
_USUAL_PLACES = (
    ".claude/memory",
    ".claude/agent-memory",
    ".agents/memory",
    "docs/memory",
    "memory",
)


class Scope(NamedTuple):
    snapshot: Snapshot
    change: Change | None = None  # None: everything counts
    folders: tuple[str, ...] = ()  # those named on the command line, relative to the root
    is_commit: bool = False
    no_git: str = ""  # why the rules that need git cannot run
    since: str = ""  # as it was typed


def open_scope(
    folders: Sequence[str] = (),
    *,
    is_staged: bool = False,
    since: str | None = None,
    auto: bool = False,
    for_fixing: bool = False,
    start: str = ".",
) -> Scope:
    """The scope for a command that runs in `start`, to which `folders` are relative."""
    start = os.path.realpath(start)
    places = [_folder(start, folder) for folder in folders]
    try:
        git, no_git = _repository(start, places), "not a git repository"
    except FileNotFoundError:
        git, no_git = None, "git is not on PATH"
    if git is None:
        if is_staged or since is not None:
            raise MemguardError(f"--staged and --since need git: {no_git}")
        return _without_git(start, places, no_git)

    named = tuple(_relative(place, git.root) for place in places)
    if is_staged or (auto and "GIT_INDEX_FILE" in os.environ):
        change = uncommitted_change(git, staged(git))
        snapshot = change.snapshot.read_from_disk() if for_fixing else change.snapshot
        return Scope(snapshot, change, named, is_commit=True)
    if auto and (from_ref := os.environ.get("PRE_COMMIT_FROM_REF")):
        to_ref = _commit(git, os.environ.get("PRE_COMMIT_TO_REF", "HEAD"))
        change = Change(at_commit(git, to_ref), (_merge_base(git, from_ref, [to_ref]),))
        snapshot = work_tree(git, with_untracked=False) if for_fixing else change.snapshot
        return Scope(snapshot, change, named)
    snapshot = work_tree(git, with_untracked=not auto)
    if since is None:
        return Scope(snapshot, None, named)
    return Scope(
        snapshot, Change(snapshot, (_merge_base(git, since, git.heads),)), named, since=since
    )


def _folder(start: str, folder: str) -> str:
    place = os.path.realpath(os.path.join(start, folder))
    if os.path.basename(place) == "MEMORY.md":
        return os.path.dirname(place)
    if os.path.isfile(place):
        raise MemguardError(f"{folder} is a file; name the memory directory that holds it")
    return place


def _repository(start: str, places: list[str]) -> Git | None:
    git = Git.containing(start)
    if not places or (git and not _has_own_repository(places[0], git.root)):
        return git
    if not os.path.isdir(places[0]):
        raise MemguardError(f"{places[0]} is not a folder")
    forget_hook_variables()
    return Git.containing(places[0])


def _has_own_repository(place: str, root: str) -> bool:
    while place != root:
        if os.path.exists(os.path.join(place, ".git")) or place == os.path.dirname(place):
            return True
        place = os.path.dirname(place)
    return False


def _without_git(start: str, places: list[str], reason: str) -> Scope:
    root = os.path.commonpath(places) if places else start
    if os.path.commonpath([root, start]) == start:
        root = start
    above = root
    while above != os.path.dirname(above) and not os.path.exists(os.path.join(above, ".git")):
        above = os.path.dirname(above)
    if above != os.path.dirname(above):
        root = above
    elif root in places:
        root = os.path.dirname(root)
    named = tuple(_relative(place, root) for place in places)
    if not named and os.path.isfile(os.path.join(start, "MEMORY.md")):
        return _without_git(start, [start], reason)
    return Scope(outside_git(root, named or _USUAL_PLACES), None, named, no_git=reason)


def _relative(place: str, root: str) -> str:
    path = os.path.relpath(place, root).replace(os.sep, "/")
    if path.split("/")[0] == "..":
        raise MemguardError(f"{place} is outside {root}; check one repository at a time")
    return "" if path == "." else path


def _commit(git: Git, revision: str) -> str:
    commit = git.commit_id(revision)
    if commit is None:
        raise MemguardError(
            f"git knows no commit {revision!r} here; is it misspelt, or not fetched?"
        )
    return commit


def _merge_base(git: Git, revision: str, heads: Sequence[str]) -> Snapshot:
    base = git.run("merge-base", _commit(git, revision), *heads, allow=(0, 1)) if heads else b""
    if not base:
        remedy = "; this clone is shallow, so run `git fetch --unshallow`" if git.is_shallow else ""
        raise MemguardError(f"{revision!r} shares no history with this branch{remedy}")
    return at_commit(git, base.decode().strip())
