"""The cached record of every commit seen so far, and of what each did to each file.

Commits are numbered in the order in which they were first seen, parents first. The record may
hold commits of other branches, and commits that were rewritten since; `History` leaves those out.

In the cache it is one table of commits, and parts that hold the changes of some folders. A part is
one text, which takes a fraction of the memory of objects. For each change it has the path and then
"number new-blob old-blob…", each with a NUL after it.

The table names each part by a digest of its content, so two processes can extend the record at
once and a reader never gets the table of one with the parts of the other.
"""

import io
import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from memguard.git.cache import digest
from memguard.git.diffs import Difference, list_differences, parse_differences
from memguard.git.runner import Git
from memguard.system import for_git

_PARTS = 64
_COMMITS_IN_A_BATCH = 500


class Table(NamedTuple):
    # These five have an item for each commit.
    ids: list[str]
    parents: list[list[int]]
    depths: list[int]
    times: list[int]
    subjects: list[str]
    # These two have an item for each time that a commit added a file.
    added_paths: list[str]
    added_by: list[int]
    submodules: list[str]
    part_digests: list[str]

    @classmethod
    def empty(cls) -> "Table":
        return cls([], [], [], [], [], [], [], [], part_digests=[""] * _PARTS)


class Record(NamedTuple):
    number: int
    old: tuple[str, ...]
    new: str


class Ledger:
    def __init__(self, git: Git, tips: Sequence[str]) -> None:
        """Reads from git the commits that the cache lacks. Raises GitError."""
        self._git = git
        self._key = _shape_of_history(git)
        stored = git.cache.get("ledger", [self._key]).get(self._key)
        self.table = Table(*stored) if stored else Table.empty()
        self.numbers = {commit: number for number, commit in enumerate(self.table.ids)}
        self._parts: dict[int, str] = {}
        self._unpacked: dict[int, dict[str, list[str]]] = {}
        if any(tip not in self.numbers for tip in tips):
            self._extend(tips)

    def records_of(self, path: str) -> list[Record]:
        part_number = _part_number(path)
        if part_number not in self._unpacked:
            self._unpacked[part_number] = _by_path(self._part(part_number))
        records = []
        for text in self._unpacked[part_number].get(path, []):
            number, new, *old = text.split(" ")
            records.append(Record(int(number), tuple(old), new))
        return records

    def _part(self, part_number: int) -> str:
        if part_number not in self._parts:
            key = self.table.part_digests[part_number]
            stored = self._git.cache.get("ledger part", [key]).get(key) if key else ""
            if stored is None:
                self._restore_parts()
            else:
                self._parts[part_number] = stored
        return self._parts[part_number]

    def _restore_parts(self) -> None:
        """The cache has lost a part. The commits keep their numbers, which callers may hold."""
        found = self._git.query(
            "rev-list", "--no-walk", "--ignore-missing", "--stdin", lines=self.table.ids
        )
        parts = [io.StringIO() for _ in range(_PARTS)]
        for difference in _differences_in_batches(self._git, found.split()):
            self._record(parts, difference)
        self._parts = {part_number: part.getvalue() for part_number, part in enumerate(parts)}
        if len(found.split()) == len(self.table.ids):
            self._save(self.table, self._parts)
        else:
            # Git has dropped some of the commits since, so the next run starts a new record.
            self._git.cache.put("ledger", {self._key: None})

    def _extend(self, tips: Sequence[str]) -> None:
        table = Table(*(list(column) for column in self.table))  # type: ignore[arg-type]
        for commit, time, parents, subject in _commits_since(self._git, tips, _leaves(table)):
            if commit not in self.numbers:
                parent_numbers = [self.numbers[parent] for parent in parents]
                self.numbers[commit] = len(table.ids)
                table.ids.append(commit)
                table.parents.append(parent_numbers)
                table.depths.append(1 + max((table.depths[n] for n in parent_numbers), default=0))
                table.times.append(time)
                table.subjects.append(subject)
        additions = [io.StringIO() for _ in range(_PARTS)]
        for difference in _differences_in_batches(self._git, table.ids[len(self.table.ids) :]):
            self._record(additions, difference)
            if not difference.old:
                table.added_paths.append(difference.path)
                table.added_by.append(self.numbers[difference.commit])
                if difference.is_submodule:
                    table.submodules.append(difference.path)
        parts = {}
        for part_number, addition in enumerate(additions):
            with addition:
                if added := addition.getvalue():
                    parts[part_number] = self._part(part_number) + added
        self._save(table, parts)

    def _record(self, parts: list[io.StringIO], difference: Difference) -> None:
        text = " ".join([str(self.numbers[difference.commit]), difference.new, *difference.old])
        parts[_part_number(difference.path)].write(f"{difference.path}\0{text}\0")

    def _save(self, table: Table, parts: dict[int, str]) -> None:
        digests = list(table.part_digests)
        for part_number, part in parts.items():
            digests[part_number] = digest(part)
        self.table = table._replace(part_digests=digests)
        self._parts.update(parts)
        self._git.cache.put("ledger part", {digests[n]: part for n, part in parts.items()})
        self._git.cache.put("ledger", {self._key: self.table})


def _shape_of_history(git: Git) -> str:
    """Deepening a shallow clone gives its oldest commits parents, so it needs a new record."""
    if not git.is_shallow:
        return "complete"
    with open(os.path.join(git.common_dir, "shallow"), encoding="ascii") as file:
        return digest(file.read())


def _part_number(path: str) -> int:
    """The notes of one folder are asked for together, so they share a part."""
    return zlib.crc32(for_git(path.rpartition("/")[0])) % _PARTS


def _by_path(part: str) -> dict[str, list[str]]:
    fields = part.split("\0")
    records: dict[str, list[str]] = {}
    for path, record in zip(fields[::2], fields[1::2], strict=False):
        records.setdefault(path, []).append(record)
    return records


def _leaves(table: Table) -> list[str]:
    """The commits without children, from which all the others can be reached."""
    with_children = {parent for parents in table.parents for parent in parents}
    return [commit for number, commit in enumerate(table.ids) if number not in with_children]


def _commits_since(
    git: Git, tips: Sequence[str], known: Iterable[str]
) -> Iterator[tuple[str, int, list[str], str]]:
    """The id, author's time, parents and subject of each commit, parents first."""
    # A known commit may have been rewritten and dropped since, hence `--ignore-missing`.
    flags = ("--topo-order", "--reverse", "--encoding=UTF-8", "--ignore-missing", "--stdin")
    revisions = [*tips, *(f"^{commit}" for commit in known)]
    listing = git.query("rev-list", "--format=%H%x00%at%x00%P%x00%s", *flags, lines=revisions)
    for line in listing.split("\n"):
        # Git puts a line of its own, which has no NUL, above each of ours.
        if "\0" in line:
            commit, time, parents, subject = line.split("\0", 3)
            readable = for_git(subject).decode(errors="replace").strip()
            yield commit, int(time) if time.isdigit() else 0, parents.split(), readable


def _differences_in_batches(git: Git, commits: list[str]) -> Iterator[Difference]:
    """Two git processes work at a time, and no more of their output is held than that."""
    from concurrent.futures import ThreadPoolExecutor

    size = _COMMITS_IN_A_BATCH
    with ThreadPoolExecutor(2) as pool:
        for start in range(0, len(commits), 2 * size):
            batches = [commits[start : start + size], commits[start + size : start + 2 * size]]
            for listing in pool.map(partial(list_differences, git), filter(None, batches)):
                yield from parse_differences(listing)
