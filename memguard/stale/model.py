"""What passes through the search for stale references: mentions, then candidates."""

import enum
from collections.abc import Callable, Iterable
from typing import NamedTuple

from memguard.git.history import PENDING, Commit, FileChange
from memguard.markdown.document import Document
from memguard.memory.repository import Repository
from memguard.model import Confidence, Finding, NotChecked


class Mention(NamedTuple):
    """Some text that may name a thing in the repository."""

    start: int
    text: str  # As it is written.
    name: str  # What it stands for, in a form that its kind chooses.

    @property
    def end(self) -> int:
        return self.start + len(self.text)


Mentions = dict[Document, list[Mention]]


class Written(enum.Enum):
    """When a mention was written, set against when its thing went."""

    IN_BASE = enum.auto()  # The change under review takes the thing away, so its author can judge.
    BEFORE = enum.auto()  # The thing was there, so the note meant it as current.
    UNKNOWN = enum.auto()  # The note was committed late, with many others.
    AFTER = enum.auto()  # Its author may well have known. The same commit counts as after.
    NEVER_HELD = enum.auto()  # Nothing went: git only has a file of nearly that name.


class Candidate(NamedTuple):
    """A mention of something that git shows to have been here, and to be gone."""

    document: Document
    mention: Mention
    subject: str  # What the mention names. With the rule and the document, it tells findings apart.
    path: str  # The file or folder that went, or the file that declared the name.
    removals: tuple[FileChange, ...]  # The changes, all of one commit, that took it away.
    is_in_base: bool  # The base still has the thing.
    is_a_name: bool = False  # It is a name that a file declared, and not a path.
    confidence: Confidence | None = None  # The judge fills this in, and the next.
    doubts: frozenset[str] = frozenset()  # The names of the evidence against it.
    # Only paths have these.
    lives_on: bool = False  # That commit brought its name or its content somewhere else.
    is_shadowed: bool = False  # Another path that ends in the same way exists.
    is_ambiguous: bool = False  # That commit deleted another path that ends in the same way.
    may_be_chance: bool = False  # The mention may be a route or any picture, and only look alike.
    is_bare_name: bool = False
    is_glob: bool = False
    is_ignored: bool = False  # Git ignores the path, so it may well still be on disk.

    @property
    def commit(self) -> Commit:
        """For a misspelt path, which git never held, it is `PENDING`."""
        return self.removals[0].commit if self.removals else PENDING

    @property
    def thing(self) -> str:
        """It is the same for all mentions of one thing, however each spells it."""
        return self.subject if self.is_a_name else self.path

    @property
    def line(self) -> int:
        return self.document.position(self.mention.start)[0]


class Search(NamedTuple):
    candidates: list[Candidate]
    gaps: list[NotChecked]  # The mentions about which this clone cannot tell.


class ReferenceKind(NamedTuple):
    rule: str
    # The mentions in a document. They are cached by its content, so nothing else may decide them.
    mentions_in: Callable[[Document], Iterable[Mention]]
    # What a change must do to make a mention stale. `triggers` has the choices.
    triggers_of: Callable[[Mention], Iterable[str]]
    find_candidates: Callable[[Repository, Mentions], Search]
    # The findings for the candidates that the judge found stale.
    describe: Callable[[Repository, list[Candidate]], Iterable[Finding]]
