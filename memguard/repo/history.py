"""What git remembers about paths. Each question costs one git process, when first asked."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from memguard.repo.background import in_background
from memguard.repo.change import Change
from memguard.repo.git import GitError
from memguard.repo.snapshot import Snapshot, at_commit

_FORMAT = "--format=%x01%H %at %P%x02%s"
_MOST_PATHS = 200  # on one command line


class Commit(NamedTuple):
    id: str  # empty for what the snapshot changes beyond the commits that the log shows
    time: int  # the author's, in seconds since 1970
    rank: int  # the place in one log, 0 for the newest; -1 without an id
    is_root: bool = False  # the first commit, or where a shallow clone ends
    subject: str = ""

    @property
    def label(self) -> str:
        return self.id[:7] or "this change"


PENDING = Commit("", 2**40, -1)


class Event(NamedTuple):
    """A file came or went."""

    commit: Commit
    path: str
    blob: str  # the content that came or went; empty for an untracked file
    is_deletion: bool


class Revision(NamedTuple):
    """The lines that one commit added to and removed from one file."""

    commit: Commit
    added: list[str]
    removed: list[str]
    is_creation: bool


class History:
    def __init__(
        self, snapshot: Snapshot, stores: Sequence[str], base: Snapshot | None = None
    ) -> None:
        self.snapshot = snapshot
        self._stores = stores
        self._base = base
        self._diff: Callable[[], set[str]] | None = None
        self.gap = ""  # why the answers so far may be incomplete
        if snapshot.git and snapshot.git.is_shallow:
            self.gap = "shallow clone"

    @cached_property
    def base(self) -> Snapshot:
        """What the snapshot is compared with: the base of the scope, else the last commit."""
        snapshot = self.snapshot
        if self._base or not (snapshot.git and snapshot.is_local):
            return self._base or snapshot
        return at_commit(snapshot.git, next(iter(snapshot.tips), None))

    @property
    def is_read(self) -> bool:
        return "log" in vars(self)

    def start_diff(self) -> Callable[[], set[str]]:
        """Starts on the paths that differ from the base, for which git may read every file."""
        if self._diff is None and self.base is not self.snapshot:
            self._diff = in_background(lambda: Change(self.snapshot, (self.base,)).touched)
        return self._diff or set

    @cached_property
    def log(self) -> list[tuple[Commit, list[str]]]:
        """Every commit, the newest first, with the fields of its raw diff. A merge has none."""
        return self._raw_log("--date-order")

    @cached_property
    def events(self) -> dict[str, list[Event]]:
        """Every addition and deletion of every path, the newest first. A rename is one of each."""
        events: dict[str, list[Event]] = {}
        for event in _events(self.log):
            events.setdefault(event.path, []).append(event)
        now, before = self.snapshot.files, self.base.files
        for path in now.keys() ^ before.keys():
            is_deletion, known = path in before, events.setdefault(path, [])
            if not known or known[0].is_deletion != is_deletion:
                blob = before[path] if is_deletion else now[path]
                known.insert(0, Event(PENDING, path, blob, is_deletion))
        return events

    def deletion(self, path: str) -> Event | None:
        """How a file that the snapshot lacks went, if git ever held it."""
        return next((event for event in self.events.get(path, ()) if event.is_deletion), None)

    def look_in_merges(self, paths: Iterable[str]) -> None:
        """Finds how these files went, if only a merge dropped them. The first log skips merges."""
        wanted = [path for path in paths if not self.events[path][0].is_deletion][:_MOST_PATHS]
        flags = ("-m", "--merges", "--full-history", "--diff-filter=D")
        for event in _events(self._raw_log(*flags, paths=wanted) if wanted else []):
            if not self.events[event.path][0].is_deletion:
                commit = event.commit._replace(rank=self.place(event.commit))
                self.events[event.path].insert(0, event._replace(commit=commit))

    @cached_property
    def additions(self) -> dict[str, list[Event]]:
        """The files that each commit added, by the commit's id."""
        additions: dict[str, list[Event]] = {}
        for events in self.events.values():
            for event in events:
                if not event.is_deletion:
                    additions.setdefault(event.commit.id, []).append(event)
        return additions

    @cached_property
    def revisions(self) -> dict[str, list[Revision]]:
        """The committed edits of each Markdown file in the stores, the newest first."""
        flags = (
            "--patch",
            "--unified=0",
            "--no-prefix",
            "--no-ext-diff",
            "--no-textconv",
            "--text",
        )
        log = self._log(*flags, paths=[store or "." for store in self._stores])
        revisions: dict[str, list[Revision]] = {}
        for rank, entry in enumerate((b"\n" + log).split(b"\n\x01")[1:]):
            header, *patches = entry.split(b"\ndiff --git ")
            commit = _commit(header.decode(errors="replace"), rank)
            for patch in patches:
                head, _, hunks = patch.partition(b"\n@@ ")
                path = _patched_path(head)
                if path.lower().endswith(".md"):
                    lines = hunks.decode(errors="replace").replace("\r\n", "\n").split("\n")[1:]
                    added = [line[1:].removesuffix("\r") for line in lines if line[:1] == "+"]
                    removed = [line[1:].removesuffix("\r") for line in lines if line[:1] == "-"]
                    revision = Revision(commit, added, removed, b"\nnew file mode" in head)
                    revisions.setdefault(path, []).append(revision)
        return revisions

    def place(self, commit: Commit) -> int:
        """How far back a commit is, from 0. Times cannot tell: they may be equal, or rewritten."""
        return self._places.get(commit.id, -1)

    def precedes(self, one: Commit, other: Commit) -> bool:
        return self.place(one) > self.place(other)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {commit.id: commit.rank for commit, _ in self.log}

    def _raw_log(self, *flags: str, paths: Sequence[str] = ()) -> list[tuple[Commit, list[str]]]:
        log = os.fsdecode(self._log("--raw", "-z", "--no-abbrev", *flags, paths=paths))
        entries = (entry.split("\0") for entry in f"\0{log}".split("\0\x01")[1:])
        return [(_commit(header, rank), fields) for rank, (header, *fields) in enumerate(entries)]

    def _log(self, *flags: str, paths: Sequence[str] = ()) -> bytes:
        git, tips = self.snapshot.git, self.snapshot.tips
        if git is None or not tips:
            return b""
        try:
            return git.query("log", _FORMAT, "--no-renames", *flags, *tips, "--", *paths)
        except GitError:
            self.gap = "this clone lacks objects of its history"
            return b""


def changes(fields: list[str]) -> Iterator[tuple[str, str, str, str]]:
    """The status, path, old blob and new blob of each file in a commit's raw diff."""
    for details, path in zip(fields[::2], fields[1::2], strict=False):
        _, _, old, new, status = details.split(" ")
        yield status, path, old, new


def _events(log: list[tuple[Commit, list[str]]]) -> Iterator[Event]:
    for commit, fields in log:
        for status, path, old, new in changes(fields):
            if status in "AD":
                yield Event(commit, path, old if status == "D" else new, status == "D")


def _commit(header: str, rank: int) -> Commit:
    details, _, subject = header.partition("\x02")
    commit, time, *parents = details.split()
    return Commit(commit, int(time) if time.isdigit() else 0, rank, not parents, subject.strip())


def _patched_path(head: bytes) -> str:
    """The path in a patch's first line, which names it twice and may quote it as C does."""
    twice = head.partition(b"\n")[0]
    name = twice[: len(twice) // 2]
    if name.startswith(b'"'):
        name = name[1:-1].decode("unicode_escape").encode("latin-1")
    return os.fsdecode(name)
