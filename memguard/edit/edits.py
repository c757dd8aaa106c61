"""What a fix yields: the edits that it wants written, and notices of what it left undone."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memguard.markdown.document import Document, Splice
from memguard.memory.repository import Repository


class Declared(NamedTuple):
    """What an edit means to change. The safety check refuses any other, but of white space."""

    removed: Sequence[str] = ()  # the lines that are removed or reworded
    written: Sequence[str] = ()  # the lines that are new, or are the new wording
    # Of a fix that regroups lines: the headings and lead-ins that they may leave or come under.
    neutral: Sequence[str] | None = None
    without_secrets: Sequence[str] = ()  # the lines in which someone has looked, and seen no secret

    @classmethod
    def by(cls, document: Document, splices: Iterable[Splice]) -> "Declared":
        """Declares all that these splices take out and put in."""
        removed: list[str] = []
        written: list[str] = []
        for start, stop, lines in splices:
            removed += document.lines[start:stop]
            written += lines
        return cls(removed, written)

    def joined(self, other: "Declared") -> "Declared":
        neutral = None
        if self.neutral is not None or other.neutral is not None:
            neutral = [*(self.neutral or ()), *(other.neutral or ())]
        return Declared(
            [*self.removed, *other.removed],
            [*self.written, *other.written],
            neutral,
            [*self.without_secrets, *other.without_secrets],
        )


class Edit(NamedTuple):
    """A file's new content. Build it with `Edit.splicing`, unless it only moves lines."""

    path: str
    before: bytes | None  # None creates the file
    after: bytes
    messages: Sequence[str] = ()  # what was done; any text that is removed is quoted here
    declared: Declared = Declared()
    group: str = ""  # edits that move lines between files share a group, and stand or fall together
    is_merge: bool = False  # it settles a conflict, and `check_merge` has passed it
    is_formatting: bool = False  # all such edits of a file share one message
    moved_from: str = ""  # the file that it replaces, and that `before` is of; `path` must be free
    removes: bool = False  # the file is deleted, only ever to take back the edit that made it
    sources: Sequence[str] = ()  # the other files whose text it takes in

    @property
    def old_path(self) -> str:
        return self.moved_from or self.path

    @classmethod
    def splicing(
        cls, document: Document, splices: Iterable[Splice], messages: Sequence[str]
    ) -> "Edit":
        """Returns the edit that makes these splices, and declares them."""
        splices = list(splices)
        after = document.spliced(splices)
        return cls(document.path, document.raw, after, messages, Declared.by(document, splices))

    def taken_back(self) -> "Edit":
        """Returns the edit that restores the very bytes that this one replaced."""
        if self.before is None:
            return Edit(self.path, self.after, b"", removes=True)
        moved_from = self.path if self.moved_from else ""
        return Edit(self.old_path, self.after, self.before, moved_from=moved_from)

    def followed_by(self, later: "Edit") -> "Edit":
        """Returns one edit that does what this and a later one of the same file do."""
        declared = self.declared.joined(later.declared)
        messages, sources = [*self.messages, *later.messages], [*self.sources, *later.sources]
        if self.is_formatting and later.is_formatting and len(messages) == 2:
            messages = ["; ".join(messages)]
        return self._replace(
            after=later.after, messages=messages, declared=declared, sources=sources
        )


def combine(earlier: dict[str, Edit], later: Iterable[Edit]) -> None:
    """Adds edits to those that are planned, which are kept by path and one for each file."""
    for edit in later:
        earlier[edit.path] = earlier[edit.path].followed_by(edit) if edit.path in earlier else edit


class Notice(NamedTuple):
    """Something that a fix left undone, and why."""

    path: str
    message: str
    advises_folding: bool = False


class Plan(NamedTuple):
    """Edits that have passed the safety check."""

    edits: list[Edit]
    notices: list[Notice]
    repo: Repository  # as it will be once the edits are written

    def followed_by(self, later: "Plan") -> "Plan":
        """Returns one plan that does this, and then a plan that was made from its result."""
        edits = {edit.path: edit for edit in self.edits}
        combine(edits, later.edits)
        notices = list(dict.fromkeys([*self.notices, *later.notices]))
        return Plan([edits[path] for path in sorted(edits)], notices, later.repo)
