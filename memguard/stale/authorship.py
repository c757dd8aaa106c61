"""When a note first named something, set against when that thing went."""

import enum
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from memguard.markdown.document import Document
from memguard.memory.ages import modified_time
from memguard.memory.lineage import read_notes
from memguard.repo.history import PENDING, Commit, History, Revision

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
        self._births: dict[tuple[str, str], tuple[Commit, bool] | None] = {}

    def was_in_base(self, document: Document, line: int) -> bool:
        """Whether the base has this very line. That takes no history."""
        return document.lines[line - 1] in self._base_lines.get(document.path, ())

    def origin(self, document: Document, line: int, name: str) -> Origin:
        last = self._first_seen.get(document.lines[line - 1], PENDING)
        if (document.path, name) not in self._births:
            self._births[document.path, name] = self._birth(document.path, name)
        first, is_bulk = self._births[document.path, name] or (last, False)
        return Origin(first, last, is_bulk)

    def written(self, document: Document, origin: Origin, removal: Commit) -> Written:
        saved = modified_time(document)
        if self._history.precedes(origin.first, removal):
            return Written.BEFORE
        if saved is not None and removal.id and saved < removal.time - 3600:
            return Written.BEFORE
        return (
            Written.UNKNOWN if origin.is_bulk and origin.first.id != removal.id else Written.AFTER
        )

    def _birth(self, path: str, name: str) -> tuple[Commit, bool] | None:
        for revision, text in self._additions[path]:
            if (start := text.find(name)) >= 0:
                # The line may come from a note of another name, or from an index that was folded.
                first = self._first_seen[revision.added[text.count("\n", 0, start)]]
                return first, revision.is_creation and self._created[first.id] >= _BULK
        return None

    @cached_property
    def _additions(self) -> dict[str, list[tuple[Revision, str]]]:
        """What each commit added to each document, the oldest first."""
        revisions = self._history.revisions
        return {
            path: [(one, "\n".join(one.added)) for one in reversed(revisions.get(path, ()))]
            for path in self._paths
        }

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
