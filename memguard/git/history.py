"""What git remembers about the files of one snapshot. Nothing is read until it is asked for."""

from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

from memguard.git.ancestry import Ancestry
from memguard.git.change import Change
from memguard.git.diffs import differences, first_without_file
from memguard.git.ledger import Ledger
from memguard.git.listing import at_commit
from memguard.git.runner import Git, GitError
from memguard.git.snapshot import Snapshot

LACKS_OBJECTS = "this clone lacks objects of its history"


class Commit(NamedTuple):
    """Commits sort with ancestors first, and in the same order in every clone."""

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
        return self.id[:7] or "this change"


# This stands for what a snapshot changes beyond its commits. It comes after all of them.
PENDING = Commit(depth=2**40, time=2**40, id="")


class FileChange(NamedTuple):
    commit: Commit
    path: str
    old: tuple[str, ...]  # The blob in each parent that had the file.
    new: str  # The blob afterwards, or "" if there is none: it is deleted, or only on disk.
    is_deletion: bool

    @property
    def is_addition(self) -> bool:
        return not self.old


class _Past(NamedTuple):
    ledger: Ledger
    ancestry: Ancestry
    is_ours: bytearray  # For each commit of the ledger, whether the snapshot descends from it.


class History:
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
        snapshot = self.snapshot
        if not (snapshot.git and snapshot.is_local):
            return snapshot
        head = snapshot.tips[0] if snapshot.tips else None
        if self._base and self._base.commit == head:
            return self._base
        return at_commit(snapshot.git, head)

    def changed_since(self, earlier: Snapshot) -> Change:
        """Comparing two listings takes a while in a large repository, so it is done once."""
        if earlier not in self._comparisons:
            self._comparisons[earlier] = Change(self.snapshot, (earlier,))
        return self._comparisons[earlier]

    @property
    def gap(self) -> str:
        """Why history may be incomplete, or "" if it is whole."""
        git = self.snapshot.git
        if git and git.is_shallow:
            return "shallow clone"
        return LACKS_OBJECTS if self.snapshot.tips and self._past is None else ""

    def descends_from(self, commit: Commit, other: Commit) -> bool:
        """True if `other` is `commit` or an ancestor of it, so that its author could see it."""
        if commit == PENDING or other == PENDING or self._past is None:
            return commit == PENDING
        numbers = self._past.ledger.numbers
        return self._past.ancestry.reaches(numbers[commit.id], numbers[other.id])

    def is_in_base(self, commit_id: str) -> bool:
        """False for a commit of the change under review, and where the clone cannot tell."""
        past, base = self._past, self.base.commit or ""
        if past is None or not past.ledger.numbers.keys() >= {base, commit_id}:
            return False
        return past.ancestry.reaches(past.ledger.numbers[base], past.ledger.numbers[commit_id])

    @cached_property
    def gone_paths(self) -> set[str]:
        """The files and submodules that git once held, and that the snapshot lacks."""
        held = set()
        for earlier in (self.base, self.last_commit):
            held |= self.changed_since(earlier).gone_from_base
            held |= earlier.submodules
        if self._past:
            table, is_ours = self._past.ledger.table, self._past.is_ours
            for path, number in zip(table.added_paths, table.added_by, strict=True):
                if is_ours[number] and path not in self.snapshot.files:
                    held.add(path)
        return held - self.snapshot.submodules

    @cached_property
    def gone_submodules(self) -> set[str]:
        recorded = self._past.ledger.table.submodules if self._past else []
        return self.gone_paths & {*recorded, *self.base.submodules}

    def changes_of(self, path: str) -> list[FileChange]:
        """The committed changes of one file, the newest first. A rename is not followed."""
        if path not in self._changes and self._past:
            changes = [
                FileChange(self._commit(self._past, number), path, old, new, not new)
                for number, old, new in self._past.ledger.records_of(path)
                if self._past.is_ours[number]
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
        is_connected = self._past is not None and self._is_ours(self._past, self._base.commit)
        return self.last_commit if is_connected else self._base

    def deletions(self, paths: Iterable[str]) -> dict[str, FileChange]:
        """How each of these absent files went. One that git never held is left out."""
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
        """A merge that takes the side without a file shows no deletion in its own diff."""
        git, past = self.snapshot.git, self._past
        if not (last_changes and git and past):
            return {}
        parents = past.ledger.table.parents
        merges = sorted(
            self._commit(past, number)
            for number, own_parents in enumerate(parents)
            if len(own_parents) > 1 and past.is_ours[number]
        )
        deletions = {}
        for last in last_changes:
            suspects = [merge for merge in merges if self.descends_from(merge, last.commit)]
            ids = [merge.id for merge in suspects]
            place = first_without_file(git, ids, last.path, holder=last.commit.id)
            if place is not None:
                deletions[last.path] = FileChange(suspects[place], last.path, (last.new,), "", True)
        return deletions

    @cached_property
    def _past(self) -> _Past | None:
        git, tips = self.snapshot.git, self.snapshot.tips
        if git is None or not tips:
            return None
        try:
            ledger = Ledger(git, tips)
        except GitError:
            return None
        ancestry = Ancestry(ledger.table.parents)
        return _Past(ledger, ancestry, ancestry.reachable_from(ledger.numbers[tip] for tip in tips))

    @staticmethod
    def _is_ours(past: _Past, commit: str | None) -> bool:
        number = past.ledger.numbers.get(commit or "")
        return number is not None and bool(past.is_ours[number])

    @staticmethod
    def _commit(past: _Past, number: int) -> Commit:
        table = past.ledger.table
        return Commit(
            table.depths[number], table.times[number], table.ids[number], table.subjects[number]
        )


def _list_changes(git: Git, commits: list[str]) -> dict[str, list[tuple[str, list[str], str]]]:
    changes: dict[str, list[tuple[str, list[str], str]]] = {commit: [] for commit in commits}
    for difference in differences(git, commits):
        changes[difference.commit].append((difference.path, difference.old, difference.new))
    return changes
