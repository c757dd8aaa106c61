"""The cached record of every commit seen so far, and of what each did to each file.

Commits are numbered in the order in which they were first seen, parents first. The record is a
list of segments, each for a run of numbers, so catching up after a pull adds one small segment and
rewrites nothing. It may hold commits of other branches, and commits that were rewritten since.

A segment's changes are spread over parts, by folder, so a question about a few paths loads a few
parts. A part is one text, which takes a fraction of the memory of objects. For each change it has
the path and then "number new-blob old-blob…", each with a NUL after it.

A segment's key is a digest of its commits and of all that came before. So two processes can extend
the record at once, and a reader never gets the numbers of one with the parts of the other.
"""

import os
import zlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

from memguard.git.cache import digest
from memguard.git.diffs import Difference, differences, start_differences
from memguard.git.runner import Git, as_input
from memguard.system import for_git

_PARTS = 64
_COMMITS_IN_A_SEGMENT = 500
_SMALL_SEGMENT = 200  # In commits and changes. Reading so few again takes git no time.

CommitFields = tuple[int, int, str, str]  # The depth, the author's time, the id and the subject.


class _Segment(NamedTuple):
    key: str
    ids: str  # A line for each commit.
    details: str  # A line "depth time subject" for each commit.
    # The number and parents of each commit that has other parents than the one before it.
    run_starts: list[list[int]]
    leaves: list[str]  # The commits without children, in this segment and the earlier ones.
    added_paths: str  # A path for each time that a commit added a file, with NULs between.
    added_by: list[int]
    submodules: list[str]
    parts: list[int]  # Those that are not empty.
    size: int  # In commits and changes.


class Ledger:
    """The commits that lead to some tips. Its answers leave out all other recorded commits."""

    def __init__(self, git: Git, tips: Sequence[str]) -> None:
        """Loads the record, and reads from git the commits that it lacks. Raises GitError."""
        self._git = git
        self._key = _shape_of_history(git)
        self._segments = self._stored_segments()
        is_behind = not all(any(tip in segment.ids for segment in self._segments) for tip in tips)
        # Without this, there would be a segment for each commit that was made here.
        if is_behind and self._segments and self._segments[-1].size < _SMALL_SEGMENT:
            self._segments.pop()

        self._ids = [line for segment in self._segments for line in segment.ids.split("\n")]
        self._details = [line for segment in self._segments for line in segment.details.split("\n")]
        self._numbers = dict(zip(self._ids, range(len(self._ids)), strict=True))
        if is_behind:
            self._catch_up(tips)
        self._parents = {
            run[0]: run[1:] for segment in self._segments for run in segment.run_starts
        }
        self._run_starts = list(self._parents)
        self._is_ours = self._reachable_from(self._numbers[tip] for tip in tips)
        self._ancestors: dict[int, bytearray] = {}
        self._parts: dict[int, dict[str, list[str]]] = {}

    def has(self, commit: str) -> bool:
        """Whether a commit leads to one of the tips."""
        return commit in self._numbers and bool(self._is_ours[self._numbers[commit]])

    def reaches(self, commit: str, other: str) -> bool:
        """Whether `other` is `commit` or one of its ancestors. False if either is unknown."""
        later, earlier = self._numbers.get(commit, -1), self._numbers.get(other, -1)
        if not 0 <= earlier <= later:
            return False
        if later not in self._ancestors:
            self._ancestors[later] = self._reachable_from([later])
        return bool(self._ancestors[later][earlier])

    def merges(self) -> Iterator[CommitFields]:
        for number, parents in self._parents.items():
            if len(parents) > 1 and self._is_ours[number]:
                yield self._commit(number)

    def added_paths(self) -> Iterator[str]:
        """Every path that a commit added, once for each time."""
        for segment in self._segments:
            is_ours = map(self._is_ours.__getitem__, segment.added_by)
            yield from compress(segment.added_paths.split("\0"), is_ours)

    @property
    def submodules(self) -> list[str]:
        """Every path that was a submodule in any recorded commit."""
        return [path for segment in self._segments for path in segment.submodules]

    def changes_of(self, path: str) -> Iterator[tuple[CommitFields, tuple[str, ...], str]]:
        """Each commit that changed a file, with the file's old blobs and its new one."""
        part = _part_of(path.rpartition("/")[0])
        if part not in self._parts:
            self._parts[part] = self._load_part(part)
        for record in self._parts[part].get(path, []):
            number, new, *old = record.split(" ")
            if self._is_ours[int(number)]:
                yield self._commit(int(number)), tuple(old), new

    def _commit(self, number: int) -> CommitFields:
        depth, time, subject = self._details[number].split(" ", 2)
        return int(depth), int(time), self._ids[number], subject

    def _reachable_from(self, tips: Iterable[int]) -> bytearray:
        """For each commit, 1 if it is one of the tips or an ancestor of one, and else 0."""
        reached = bytearray(len(self._ids))
        waiting = list(tips)
        while waiting:
            end = waiting.pop()
            if not reached[end]:
                # Most commits have the one before them as only parent. Such a run takes one step.
                start = self._run_starts[bisect_right(self._run_starts, end) - 1]
                reached[start : end + 1] = b"\1" * (end + 1 - start)
                waiting += self._parents[start]
        return reached

    def _stored_segments(self) -> list[_Segment]:
        """The segments in the cache, up to the first that it has lost."""
        keys = self._git.cache.get("ledger", [self._key]).get(self._key, [])
        stored = self._git.cache.get("ledger segment", keys)
        segments = []
        for key in keys:
            if key not in stored:
                break
            segments.append(_Segment(*stored[key]))
        return segments

    def _load_part(self, part: int) -> dict[str, list[str]]:
        """The records of one part of every segment, by path."""
        keys = {
            f"{segment.key} {part}": segment for segment in self._segments if part in segment.parts
        }
        stored = self._git.cache.get("ledger part", keys)
        records: dict[str, list[str]] = {}
        for key, segment in keys.items():
            fields = (stored.get(key) or self._restore_parts(segment).get(part, "")).split("\0")
            for path, record in zip(fields[::2], fields[1::2], strict=False):
                records.setdefault(path, []).append(record)
        return records

    def _restore_parts(self, segment: _Segment) -> dict[int, str]:
        """Reads the changes of a segment from git again, after the cache has lost some."""
        ids = segment.ids.split("\n")
        flags = ("--no-walk", "--ignore-missing", "--stdin")
        found = self._git.run("rev-list", *flags, stdin=as_input(ids)).decode().split()
        parts = self._as_parts(differences(self._git, found))
        if len(found) == len(ids):  # Else git has dropped some commits, and may get them back.
            self._save_parts(segment.key, parts)
        return parts

    def _catch_up(self, tips: Sequence[str]) -> None:
        """Adds segments for the commits that the record lacks, and saves them."""
        leaves = self._segments[-1].leaves if self._segments else []
        known = len(self._segments)
        # A dropped leaf hides its recorded ancestors from git, so it may list those again.
        commits = [
            row for row in _commits_since(self._git, tips, leaves) if row[0] not in self._numbers
        ]
        size = _COMMITS_IN_A_SEGMENT
        batches = [commits[start : start + size] for start in range(0, len(commits), size)]
        started = (start_differences(self._git, [row[0] for row in batch]) for batch in batches)
        # Git works on the next batch while this one is recorded, and no more output is held.
        upcoming = next(started, None)
        for batch in batches:
            assert upcoming
            wait, upcoming = upcoming, next(started, None)
            self._segments.append(self._record(batch, list(wait())))
        self._git.cache.put("ledger segment", {new.key: new for new in self._segments[known:]})
        self._git.cache.put("ledger", {self._key: [segment.key for segment in self._segments]})

    def _record(self, commits: list[list[str]], changes: list[Difference]) -> _Segment:
        """Numbers these commits, saves their changes, and returns their segment."""
        first = len(self._ids)
        previous = self._segments[-1] if self._segments else None
        leaves = set(previous.leaves if previous else [])
        run_starts = []
        for number, (commit, time, parent_ids, subject) in enumerate(commits, first):
            parents = [self._numbers[parent] for parent in parent_ids.split()]
            depth = 1 + max([int(self._details[n].partition(" ")[0]) for n in parents], default=0)
            if parents != [number - 1]:
                run_starts.append([number, *parents])
            self._numbers[commit] = number
            self._ids.append(commit)
            self._details.append(f"{depth} {time if time.isdigit() else 0} {subject.strip()}")
            leaves.difference_update(parent_ids.split())
            leaves.add(commit)
        ids = "\n".join(self._ids[first:])
        key = digest(f"{previous.key if previous else self._key} {ids}")
        parts = self._as_parts(changes)
        self._save_parts(key, parts)
        additions = [change for change in changes if not change.old]
        return _Segment(
            key=key,
            ids=ids,
            details="\n".join(self._details[first:]),
            run_starts=run_starts,
            leaves=sorted(leaves),
            added_paths="\0".join(change.path for change in additions),
            added_by=[self._numbers[change.commit] for change in additions],
            submodules=[change.path for change in additions if change.is_submodule],
            parts=list(parts),
            size=len(commits) + len(changes),
        )

    def _as_parts(self, changes: Iterable[Difference]) -> dict[int, str]:
        parts: dict[int, list[str]] = {}
        for commit, path, old, new, _ in changes:
            record = " ".join([f"{path}\0{self._numbers[commit]}", new, *old])
            parts.setdefault(_part_of(path.rpartition("/")[0]), []).append(record)
        return {part: "\0".join(records) for part, records in parts.items()}

    def _save_parts(self, key: str, parts: dict[int, str]) -> None:
        self._git.cache.put("ledger part", {f"{key} {part}": text for part, text in parts.items()})


def _shape_of_history(git: Git) -> str:
    """The key of the record. Deepening a shallow clone changes it, as old commits gain parents."""
    if not git.is_shallow:
        return "complete"
    with open(os.path.join(git.common_dir, "shallow"), encoding="ascii") as file:
        return digest(file.read())


@cache
def _part_of(folder: str) -> int:
    """The part with a folder's files. The notes of one folder are asked for together."""
    return zlib.crc32(for_git(folder)) % _PARTS


def _commits_since(git: Git, tips: Sequence[str], known: Iterable[str]) -> list[list[str]]:
    """The id, author's time, parents and subject of each commit, parents first."""
    # A known commit may have been rewritten and dropped since, hence `--ignore-missing`.
    flags = ("--topo-order", "--reverse", "--encoding=UTF-8", "--ignore-missing", "--stdin")
    revisions = as_input([*tips, *(f"^{commit}" for commit in known)])
    listing = git.run("rev-list", "--format=%H%x00%at%x00%P%x00%s", *flags, stdin=revisions)
    # Git puts a line of its own, which has no NUL, above each of ours.
    lines = listing.decode(errors="replace").split("\n")
    return [line.split("\0", 3) for line in lines if "\0" in line]
