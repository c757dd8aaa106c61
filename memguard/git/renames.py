"""Follows files through their renames.

Git records no renames, so they are inferred. What makes a note the same note is in
`memory/renamed_notes.py`.
"""

import contextlib
import posixpath
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import cache, partial
from typing import NamedTuple

from memguard.errors import UnreadableError
from memguard.git.change import Change
from memguard.git.diffs import diff_command
from memguard.git.history import PENDING, Commit, FileChange, History
from memguard.git.runner import Git, GitError, as_input, split_paths
from memguard.git.snapshot import Snapshot

_LONGEST_CHAIN = 12
_MOST_CANDIDATES = 2000
_SHARED_BY_A_RENAME = 0.5  # Of the lines, as with git's own renames.

# By commit id and old path: the new path, and how similar the two files are, in per cent.
SimilarFiles = dict[str, dict[str, tuple[str, int]]]


class Move(NamedTuple):
    """The path that a file was renamed to."""

    path: str
    is_sure: bool


class RenameOrDeletion(NamedTuple):
    """What became of a file that is absent."""

    commit: Commit  # It made the last rename, or deleted the file under its last name.
    new_path: str | None  # None if the file does not live on.
    is_sure: bool


# A matcher says which file took the place of each deleted one.
Matcher = Callable[[History, list[FileChange]], dict[FileChange, Move]]


def follow_moves(
    history: History, paths: Iterable[str], match: Matcher
) -> dict[str, RenameOrDeletion]:
    """What became of each absent file that git once held, through a chain of renames."""
    snapshot = history.snapshot
    outcomes: dict[str, RenameOrDeletion] = {}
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
            outcomes[path] = RenameOrDeletion(deletion.commit, None, is_sure=True)
            move = moves.get(deletion)
            if move is None:
                continue
            is_sure = trail.is_sure and move.is_sure
            if move.path in snapshot.files or (
                move.path not in history.gone_paths and move.path in snapshot.untracked
            ):
                outcomes[path] = RenameOrDeletion(deletion.commit, move.path, is_sure)
            else:
                onward[path] = Move(move.path, is_sure)
        trails = onward
    return outcomes


def similar_files(history: History, commits: Collection[str], globs: list[str]) -> SimilarFiles:
    """The renames that git infers in these commits, among the files that match the globs.

    `PENDING.id` may be one of them. A commit of which the clone lacks a blob is left out.
    """
    snapshot, git = history.snapshot, history.snapshot.git
    if git is None:
        return {}
    topic = f"renames of {' '.join(globs)} in"
    found = git.cache.get_or_compute(topic, filter(None, commits), partial(_in_commits, git, globs))
    if PENDING.id in commits and (before := history.before_pending.commit):
        with contextlib.suppress(GitError):
            found |= _ask_git(git, diff_command(before, snapshot), [], globs)
    return found


def _in_commits(git: Git, globs: list[str], commits: list[str]) -> SimilarFiles:
    try:
        return _ask_git(git, ["diff-tree", "--stdin", "-r"], commits, globs)
    except GitError:
        if len(commits) == 1:
            return {}
        middle = len(commits) // 2
        return _in_commits(git, globs, commits[:middle]) | _in_commits(git, globs, commits[middle:])


def _ask_git(git: Git, command: list[str], commits: list[str], globs: list[str]) -> SimilarFiles:
    flags = ("-z", "-M", f"-l{_MOST_CANDIDATES}", "--name-status", "--diff-filter=R")
    fields = iter(split_paths(git.run(*command, *flags, "--", *globs, stdin=as_input(commits))))
    found: SimilarFiles = {commit: {} for commit in commits or [PENDING.id]}
    commit = PENDING.id
    for field in fields:
        if field.startswith("R"):
            old, new = next(fields), next(fields)
            found[commit][old] = (new, int(field.removeprefix("R")))
        else:
            commit = field
    return found


def without_renamed(change: Change, added: Iterable[str], deleted: Iterable[str]) -> list[str]:
    """The added files that are no renamed file. Each deleted file accounts for one at most.

    A renamed file keeps its content, or else its name and most of its lines.
    """
    by_blob: dict[str, list[str]] = {}
    for path in deleted:
        by_blob.setdefault(change.base.files[path], []).append(path)
    unmatched = []
    for path in added:
        if twins := by_blob.get(change.snapshot.files[path]):
            twins.pop()
        else:
            unmatched.append(path)

    by_name: dict[str, list[str]] = {}
    for twins in by_blob.values():
        for path in twins:
            by_name.setdefault(posixpath.basename(path), []).append(path)
    old_lines = cache(partial(_line_counts, change.base))
    new_files = []
    for path in unmatched:
        namesakes = by_name.get(posixpath.basename(path), [])
        lines = _line_counts(change.snapshot, path) if namesakes else None
        origin = next((old for old in namesakes if _is_mostly_kept(old_lines(old), lines)), None)
        if origin is None:
            new_files.append(path)
        else:
            namesakes.remove(origin)
    return new_files


def _line_counts(snapshot: Snapshot, path: str) -> Counter[bytes] | None:
    try:
        return Counter((snapshot.read(path) or b"").splitlines())
    except UnreadableError:
        return None


def _is_mostly_kept(old: Counter[bytes] | None, new: Counter[bytes] | None) -> bool:
    if old is None or new is None:
        return True  # Lock files outgrow what is read, so the name has to do.
    return (old & new).total() >= _SHARED_BY_A_RENAME * max(old.total(), new.total())
