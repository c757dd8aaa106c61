"""When a note first named something, set against when that thing went."""

import enum
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from memguard.repo.history import PENDING, Commit, History
from memguard.store.ages import modified_time
from memguard.store.document import Document
from memguard.store.lineage import read_notes

_BULK = 5  # so many notes in one commit were written earlier, somewhere else


class Written(enum.Enum):
    IN_BASE = enum.auto()  # the change under review takes it away, so its author can judge
    BEFORE = enum.auto()  # it was there, so the note meant it as current
    UNKNOWN = enum.auto()  # the note was committed late
    AFTER = enum.auto()  # or in the very commit; its author may well have known


class Origin(NamedTuple):
    first: Commit  # the note first had the name
    last: Commit  # the line got its present wording
    is_bulk: bool


class Authorship:
    def __init__(self, history: History, documents: Iterable[Document]) -> None:
        """`documents` are those that will be asked about."""
        self._history = history
        self._paths = [document.path for document in documents]

    def was_in_base(self, document: Document, line: int) -> bool:
        """Whether the base has this very line. That takes no history."""
        return document.lines[line - 1] in self._base_lines.get(document.path, ())

    def origin(self, document: Document, line: int, name: str) -> Origin:
        text = document.lines[line - 1]
        revisions = self._history.revisions.get(document.path, ())
        naming = [one for one in revisions if any(name in added for added in one.added)]
        last = self._first_seen.get(text, PENDING)
        if not naming:
            return Origin(last, last, False)
        # The line may come from a note of another name, or from an index that was folded.
        moved = (self._first_seen[added] for added in naming[-1].added if name in added)
        first = max(moved, key=lambda commit: commit.rank)
        return Origin(first, last, naming[-1].is_creation and self._created[first.id] >= _BULK)

    def written(self, document: Document, origin: Origin, removal: Commit) -> Written:
        saved = modified_time(document)
        if self._history.precedes(origin.first, removal):
            return Written.BEFORE
        if saved is not None and removal.id and saved < removal.time - 3600:
            return Written.BEFORE
        return (
            Written.UNKNOWN if origin.is_bulk and origin.first.id != removal.id else Written.AFTER
        )

    @cached_property
    def _base_lines(self) -> dict[str, set[str]]:
        notes = read_notes(self._history.base, self._paths)
        return {path: set(note.document.lines) for path, note in notes.items()}

    @cached_property
    def _first_seen(self) -> dict[str, Commit]:
        revisions = (one for group in self._history.revisions.values() for one in group)
        newest_first = sorted(revisions, key=lambda revision: revision.commit.rank)
        return {line: revision.commit for revision in newest_first for line in revision.added}

    @cached_property
    def _created(self) -> Counter[str]:
        revisions = (one for group in self._history.revisions.values() for one in group)
        return Counter(revision.commit.id for revision in revisions if revision.is_creation)
