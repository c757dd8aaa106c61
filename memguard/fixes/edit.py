"""What a fix wants to write, and what it may touch."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from memguard.facts import Facts
from memguard.store.document import Document
from memguard.store.lineage import read_notes


class Edit(NamedTuple):
    path: str
    before: bytes | None  # None creates the file
    after: bytes
    said: Sequence[str] = ()  # what was done; any text that goes is quoted here


class Notice(NamedTuple):
    """Something that a fix left undone, and why."""

    path: str
    message: str


class Selection:
    """Narrows a fix to a scope's change and to some rules."""

    def __init__(
        self,
        facts: Facts,
        rules: Collection[str] | None = None,
        notes: Collection[str] | None = None,
        relist: bool = False,
    ) -> None:
        self.change = facts.change
        self.rules = rules
        self.relist = relist  # delisted notes come back
        self._facts = facts
        self._notes = notes
        self._old_lines: dict[str, set[str]] = {}

    def tidies(self) -> bool:
        """Whether edits that no rule asks for are wanted."""
        return self.rules is None

    def mends(self, rule: str, path: str, line: int | None = None) -> bool:
        is_asked = self.rules is None or rule in self.rules
        return is_asked and not self._facts.is_silenced(rule, path, line)

    def takes_note(self, path: str) -> bool:
        if self._notes is not None and path not in self._notes:
            return False
        return self.change is None or path in self.change.written

    def takes_absent(self, path: str) -> bool:
        """Whether links to this missing file are the change's to mend."""
        return self.change is None or any(path in one.files for one in self.change.parents)

    def takes_line(self, document: Document, number: int) -> bool:
        """Whether `document.lines[number]` is new in the change."""
        if self.change is None:
            return True
        if document.path not in self._old_lines:
            versions = (read_notes(parent, [document.path]) for parent in self.change.parents)
            old = (note.document for version in versions for note in version.values())
            self._old_lines[document.path] = {line for one in old for line in one.lines}
        return document.lines[number] not in self._old_lines[document.path]
