"""What git remembers about the files of one snapshot. Nothing is read until it is asked for."""

import contextlib
import sys
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from memguard.errors import AbsentError
from memguard.git.blobs import behind_pointer, read_contents
from memguard.git.change import Change
from memguard.git.diffs import differences, first_without_file
from memguard.git.runner import Git, GitError
from memguard.git.snapshot import Snapshot, at_commit

if TYPE_CHECKING:
    from memguard.git.ledger import Ledger

LACKS_OBJECTS = "this clone lacks objects of its history"
_LAST_SECOND_OF_9999 = 253_402_300_799  # Git takes later dates, and Python does not.
UNCOMMITTED = ""  # In the place of a commit's id.
_LARGEST_FILE = 500_000  # In bytes.


class Commit(NamedTuple):
    """A commit. They sort with ancestors first, and in the same order in every clone."""

    depth: int  # One more than that of its deepest parent.
    time: int  # The author's, in seconds since 1970.
    id: str
    subject: str = ""

    @property
    def is_root(self) -> bool:
        """True for a first commit, and for one at which a shallow clone ends."""
        return self.depth == 1

    @property
    def label(self) -> str:
        """The commit's name in a message."""
        return self.id[:7] or "this change"

    @property
    def date(self) -> str:
        """The author's, in UTC, such as "2026-03-01"."""
        from datetime import date, timedelta

        # On Windows, `fromtimestamp` ends at about the year 3000.
        seconds = min(max(self.time, 0), _LAST_SECOND_OF_9999)
        return str(date(1970, 1, 1) + timedelta(seconds=seconds))


# This stands for what a snapshot changes beyond its commits. It comes after all of them.
PENDING = Commit(depth=2**40, time=2**40, id="")


class FileChange(NamedTuple):
    """What one commit did to one file."""

    commit: Commit
    path: str
    old: tuple[str, ...]  # The blob in each parent that had the file.
    new: str  # The blob afterwards, or "" if there is none: it is deleted, or only on disk.
    is_deletion: bool

    @property
    def is_addition(self) -> bool:
        return not self.old


class Revision(NamedTuple):
    """The lines that a commit added to and removed from a file. One that moves is in neither."""

    commit: Commit
    added: list[str]
    removed: list[str]
    is_creation: bool


class Revisions(NamedTuple):
    """The revisions of some files."""

    by_path: dict[str, list[Revision]]  # The newest first.
    gap: str  # Why some may be missing.


class History:
    """Answers questions about the commits that lead to a snapshot, and about its own changes."""

    def __init__(self, snapshot: Snapshot, change: Change | None = None) -> None:
        self.snapshot = snapshot
        self._base = change.base if change else None
        self._comparisons = {change.base: change} if change and change.snapshot is snapshot else {}
        self._changes: dict[str, list[FileChange]] = {}

    @cached_property
    def base(self) -> Snapshot:
        """What the snapshot is compared with: the base of the scope, else the last commit."""
        return self._base or self.last_commit

    @cached_property
    def last_commit(self) -> Snapshot:
        """The files of HEAD, or the snapshot itself if it is of a commit."""
        snapshot = self.snapshot
        if not (snapshot.git and snapshot.is_local):
            return snapshot
        head = snapshot.tips[0] if snapshot.tips else None
        if self._base and self._base.commit == head:
            return self._base
        last = at_commit(snapshot.git, head)
        # Most files are unchanged. Sharing their strings saves a listing's worth of memory.
        same = {path: blob for path, blob in snapshot.files.items() if last.files.get(path) == blob}
        last.files = same | {path: blob for path, blob in last.files.items() if path not in same}
        return last

    def changed_since(self, earlier: Snapshot) -> Change:
        """The change from an earlier snapshot. It is kept, as comparing listings is slow."""
        if earlier not in self._comparisons:
            self._comparisons[earlier] = Change(self.snapshot, (earlier,))
        return self._comparisons[earlier]

    @property
    def gap(self) -> str:
        """Why history may be incomplete, or "" if it is whole."""
        git = self.snapshot.git
        if git and git.is_shallow:
            return "shallow clone"
        return LACKS_OBJECTS if self.snapshot.tips and self._ledger is None else ""

    def descends_from(self, commit: Commit, other: Commit) -> bool:
        """True if `other` is `commit` or an ancestor of it, so that its author could see it."""
        if commit == PENDING or other == PENDING or self._ledger is None:
            return commit == PENDING
        return self._ledger.reaches(commit.id, other.id)

    def is_in_base(self, commit_id: str) -> bool:
        """Whether the base descends from a commit. False where the clone cannot tell."""
        return self._ledger is not None and self._ledger.reaches(self.base.commit or "", commit_id)

    @cached_property
    def gone_paths(self) -> set[str]:
        """The files and submodules that git once held, and that the snapshot lacks."""
        held = set()
        for earlier in (self.base, self.last_commit):
            held |= self.changed_since(earlier).gone_from_base
            held |= earlier.submodules
        if self._ledger:
            files = self.snapshot.files
            held.update(path for path in self._ledger.added_paths() if path not in files)
        return held - self.snapshot.submodules

    @cached_property
    def gone_submodules(self) -> set[str]:
        """The submodules that git once held, and that the snapshot lacks."""
        recorded = self._ledger.submodules if self._ledger else []
        return self.gone_paths & {*recorded, *self.base.submodules}

    def changes_of(self, path: str) -> list[FileChange]:
        """The committed changes of one file, the newest first. A rename is not followed."""
        if path not in self._changes and self._ledger:
            changes = [
                FileChange(Commit(*commit), path, old, new, not new)
                for commit, old, new in self._ledger.changes_of(path)
            ]
            self._changes[path] = sorted(changes, reverse=True)
        return self._changes.get(path, [])

    def changes_in(self, commits: Collection[Commit]) -> dict[Commit, list[FileChange]]:
        """What each of these commits changes."""
        changes: dict[Commit, list[FileChange]] = {}
        git = self.snapshot.git
        if PENDING in commits:
            changes[PENDING] = self.pending_changes
        # Where a shallow clone ends, a commit seems to add every file, which must not be cached.
        changes |= {commit: [] for commit in commits if commit.is_root}
        by_id = {commit.id: commit for commit in commits if commit not in changes}
        if git and by_id:
            stored = git.cache.get_or_compute("commit", by_id, lambda ids: _list_changes(git, ids))
            for commit in by_id.values():
                changes[commit] = [
                    FileChange(commit, path, tuple(old), new, not new)
                    for path, old, new in stored[commit.id]
                ]
        return changes

    @cached_property
    def pending_changes(self) -> list[FileChange]:
        """What the snapshot changes that none of its commits records."""
        snapshot, before = self.snapshot, self.before_pending
        changes = []
        for path in sorted(self.changed_since(before).touched):
            old = (before.files[path],) if path in before.files else ()
            new = snapshot.blob_of(path) if path in snapshot.files else ""
            changes.append(FileChange(PENDING, path, old, new, path not in snapshot.files))
        return changes

    @cached_property
    def before_pending(self) -> Snapshot:
        """The last commit. If a shallow clone lacks the way to the base, it is the base."""
        if self._base is None or self.snapshot.is_local:
            return self.last_commit
        is_connected = self._ledger is not None and self._ledger.has(self._base.commit or "")
        return self.last_commit if is_connected else self._base

    def deletions(self, paths: Iterable[str]) -> dict[str, FileChange]:
        """The deletion of each of these absent files. One that git never held is left out."""
        before = self.before_pending
        is_merging = len(self.snapshot.tips) > 1
        deletions = {}
        dropped_by_merges = []
        for path in self.gone_paths.intersection(paths):
            is_pending = path in before.files or path in before.submodules
            committed = self._final_deletion(path)
            if committed and (is_merging or not is_pending):
                deletions[path] = committed
            elif is_pending:
                deletions[path] = FileChange(PENDING, path, (before.files.get(path, ""),), "", True)
            elif self.changes_of(path):
                dropped_by_merges.append(self.changes_of(path)[0])
        return deletions | self._merges_that_dropped(dropped_by_merges)

    def _final_deletion(self, path: str) -> FileChange | None:
        """The newest commit that deleted a file, unless a later one brought it back."""
        changes = self.changes_of(path)
        for place, change in enumerate(changes):
            if change.is_deletion:
                newer = changes[:place]
                is_undone = any(self.descends_from(other.commit, change.commit) for other in newer)
                return None if is_undone else change
        return None

    def _merges_that_dropped(self, last_changes: list[FileChange]) -> dict[str, FileChange]:
        """Finds the merges that took the side without a file, which their diffs do not show."""
        git, ledger = self.snapshot.git, self._ledger
        if not (last_changes and git and ledger):
            return {}
        merges = sorted(Commit(*merge) for merge in ledger.merges())
        deletions = {}
        for last in last_changes:
            suspects = [merge for merge in merges if self.descends_from(merge, last.commit)]
            ids = [merge.id for merge in suspects]
            place = first_without_file(git, ids, last.path, holder=last.commit.id)
            if place is not None:
                deletions[last.path] = FileChange(suspects[place], last.path, (last.new,), "", True)
        return deletions

    @cached_property
    def _ledger(self) -> "Ledger | None":
        """The record of all commits. None if there are none, or if the clone lacks objects."""
        git, tips = self.snapshot.git, self.snapshot.tips
        if git is None or not tips:
            return None
        from memguard.git.ledger import Ledger

        try:
            return Ledger(git, tips)
        except GitError:
            return None


def _list_changes(git: Git, commits: list[str]) -> dict[str, list[tuple[str, list[str], str]]]:
    changes: dict[str, list[tuple[str, list[str], str]]] = {commit: [] for commit in commits}
    for difference in differences(git, commits):
        changes[difference.commit].append((difference.path, difference.old, difference.new))
    return changes


def read_revisions(history: History, changes: list[FileChange]) -> Revisions:
    """The lines that each of these changes added and removed."""
    git = history.snapshot.git
    if git is None:
        return Revisions({}, "")
    edits = git.cache.get_or_compute(
        "edit", map(_edit_key, changes), lambda keys: _compare(git, keys)
    )
    by_path: dict[str, list[Revision]] = {}
    gap = history.gap
    for change in changes:
        if _edit_key(change) in edits:
            added, removed = edits[_edit_key(change)]
            revision = Revision(change.commit, added, removed, change.is_addition)
            by_path.setdefault(change.path, []).append(revision)
        else:
            gap = gap or LACKS_OBJECTS
    return Revisions(by_path, gap)


def _edit_key(change: FileChange) -> str:
    return " ".join([change.new, *change.old])


def _compare(git: Git, keys: list[str]) -> dict[str, tuple[list[str], list[str]]]:
    """The added and removed lines of each edit whose sides this clone has."""
    lines: dict[str, list[str]] = {"": []}
    for blob, stored in read_contents(git, (blob for key in keys for blob in key.split(" "))):
        if not isinstance(stored, bytes | AbsentError):
            lines[blob] = []  # A version that is too large counts as empty.
        content = behind_pointer(stored, git)
        if not isinstance(content, bytes):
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
    """The new lines that no parent has, and the lost lines that all parents have."""
    in_any = set[str]().union(*old)
    added = [line for line in new if line not in in_any]
    kept_by_all = set(old[0]).intersection(*old[1:]) if old else set()
    return added, sorted(kept_by_all.difference(new))


class Contents:
    """The files that commits changed. A merge has what differs from all of its parents."""

    def __init__(self, history: History, paths: Mapping[str, Collection[str]]) -> None:
        """Reads these commits, and the given files of each, with two git processes in all."""
        self._snapshot, git = history.snapshot, history.snapshot.git
        assert git is not None
        self._blobs: dict[str, dict[str, tuple[str, str]]] = {commit: {} for commit in paths}
        with contextlib.suppress(GitError):  # A partial clone may lack even the trees.
            for pending in history.pending_changes if UNCOMMITTED in paths else ():
                self._blobs[UNCOMMITTED][pending.path] = "".join(pending.old[:1]), pending.new
            commits = [commit for commit in paths if commit != UNCOMMITTED]
            for one in differences(git, commits) if commits else ():
                self._blobs[one.commit][one.path] = "".join(one.old[:1]), one.new
        pairs = (self._blobs[commit].get(path, ()) for commit in paths for path in paths[commit])
        wanted = {blob for pair in pairs for blob in pair}
        self._read = dict(read_contents(git, wanted, _LARGEST_FILE))

    def added(self, commit: str) -> list[str]:
        return [path for path, (old, _) in self._blobs[commit].items() if not old]

    def versions(self, commit: str, path: str) -> tuple[bytes, bytes]:
        """Returns a file before and after. Both are empty if it is unchanged or cannot be read."""
        changed = self._blobs[commit]
        old, new = (self._read.get(blob, b"") for blob in changed.get(path, ("", "")))
        if commit == UNCOMMITTED and path in changed and path in self._snapshot.files:
            [(_, new)] = self._snapshot.read_many([path], _LARGEST_FILE)  # It may have no blob.
        return (old, new) if isinstance(old, bytes) and isinstance(new, bytes) else (b"", b"")
