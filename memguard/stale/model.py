"""The types of the search for stale references: a kind finds mentions, then candidates."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import NamedTuple

from memguard.git.history import PENDING, Commit, FileChange
from memguard.markdown.document import Document
from memguard.memory.repository import Repository
from memguard.model import Confidence, Finding, NotChecked


class Form(StrEnum):
    """A way to name a thing, other than the usual one of its rule. JSON reports have the value."""

    CALL_IN_PROSE = "call-in-prose"
    CALL_IN_CODE_BLOCK = "call-in-code-block"
    LEFT_IN_COMMENT = "left-in-comment"
    MODULE = "module"
    HEADING = "heading"
    NOX = "nox"
    TOX = "tox"
    GRADLE = "gradle"
    PROJECT_SCRIPT = "project-script"
    PACKAGE_MANAGER = "package-manager"


# Older findings of these forms are too often idle, so only the change that causes one hears of it.
ONLY_WHEN_CAUSED: frozenset[Form] = frozenset({Form.LEFT_IN_COMMENT})


class Mention(NamedTuple):
    """Some text that may name a thing in the repository."""

    start: int
    text: str  # As it is written.
    name: str  # What it stands for, in a form that its kind chooses.
    form: str = ""  # A `Form`, unless it has the usual one.

    @property
    def end(self) -> int:
        return self.start + len(self.text)


Mentions = dict[Document, list[Mention]]


def names_in(mentions: Mentions) -> set[str]:
    return {mention.name for own in mentions.values() for mention in own}


class Candidate(NamedTuple):
    """A mention of something that git shows to have existed, and to have been removed."""

    document: Document
    mention: Mention
    subject: str  # What the mention names. With the rule and the document, it tells findings apart.
    path: str  # The deleted file or folder, or the file that declared the name.
    removals: tuple[FileChange, ...]  # The changes, all of one commit, that removed it.
    is_in_base: bool  # The base still has the thing.
    is_a_name: bool = False  # It is a name that a file declared, and not a path.
    confidence: Confidence | None = None  # The classifier fills in this and the next.
    doubts: frozenset[str] = frozenset()  # The names of the evidence against it.
    definition: tuple[str, str] = ("", "")  # Of a value: the file that has it now, and the value.
    may_be_chance: bool = False  # It may be a route, an example or an id, and only look alike.
    # Only paths have these.
    package: str = ""  # The folder from which the mention is meant.
    lives_on: bool = False  # That commit brought its name or its content somewhere else.
    is_shadowed: bool = False  # Another path that ends in the same way exists.
    is_ambiguous: bool = False  # That commit deleted another path that ends in the same way.
    is_bare_name: bool = False
    is_glob: bool = False
    is_ignored: bool = False  # Git ignores the path, so it may well still be on disk.

    @classmethod
    def of_name(cls, document: Document, mention: Mention) -> "Candidate":
        """Returns the candidate for a name whose removal is yet to be found."""
        return cls(document, mention, mention.name, "", (), is_in_base=False, is_a_name=True)

    @property
    def commit(self) -> Commit:
        """The commit that removed the thing. It is `PENDING` for a path that git never held."""
        return self.removals[0].commit if self.removals else PENDING

    @property
    def thing(self) -> str:
        """The name or path that all mentions of one thing share, however each spells it."""
        return self.subject if self.is_a_name else self.path

    @property
    def line(self) -> int:
        return self.document.position(self.mention.start)[0]


class Search(NamedTuple):
    """What the lookup of some mentions found."""

    candidates: list[Candidate]
    gaps: list[NotChecked]  # The mentions about which this clone cannot tell.


class ReferenceKind(NamedTuple):
    """One kind of reference, such as paths. `catalog` lists them."""

    name: str
    rule: str  # Several kinds may share one.
    # The mentions in a document. They are cached by its content, so nothing else may decide them.
    mentions_in: Callable[[Document], Iterable[Mention]]
    # What a change must do to make a mention stale. `triggers` has the choices.
    triggers_of: Callable[[Mention], Iterable[str]]
    find_candidates: Callable[[Repository, Mentions], Search]
    # The findings for the candidates that the classifier found stale.
    describe: Callable[[Repository, list[Candidate]], Iterable[Finding]]
