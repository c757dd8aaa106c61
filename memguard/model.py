"""What rules report."""

from enum import Enum, auto
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "advice"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "advice")
Confidence = Literal["sure", "likely"]


class Action(Enum):
    """The kind of step that a remedy asks for."""

    EDIT = auto()  # A change by hand.
    STAGE = auto()  # `git add`
    FIX = auto()  # `memguard fix`
    FOLD = auto()  # `memguard fix --fold`
    INDEX = auto()  # `memguard index`, which writes an index or rebuilds it.
    RELIST = auto()  # `memguard index --all`
    INIT = auto()  # `memguard init`
    RETIRE = auto()  # `memguard retire`
    VERIFY = auto()  # `memguard verify --confirm`


class Remedy(NamedTuple):
    """What to do about a finding. Code decides by the action; the text is only printed."""

    text: str = ""
    action: Action = Action.EDIT
    for_people: str = ""  # It follows the text. The agent is not told to change the settings.

    @property
    def runs_memguard(self) -> bool:
        """Whether the text already names a command of ours."""
        return self.action not in (Action.EDIT, Action.STAGE)


class Identity(NamedTuple):
    """What tells an old finding from a new one. A line number does not, as lines move."""

    rule: str
    path: str
    subject: str


class Excerpt(NamedTuple):
    """The sentence that a finding is about: one line, safe to print, with secrets masked."""

    before: str
    marked: str  # It is empty if the finding is about the whole line.
    after: str

    @property
    def text(self) -> str:
        return self.before + self.marked + self.after


class Cause(NamedTuple):
    """The commit that made a reference stale."""

    id: str
    subject: str  # It is safe to print.
    date: str  # The author's, in UTC, such as "2026-03-01".

    @property
    def label(self) -> str:
        return self.id[:7]


class Passage(NamedTuple):
    """Lines of a file, safe to print, with secrets masked."""

    path: str
    start: int
    lines: tuple[str, ...]
    more: int  # How many further lines are left out.


class Comparison(NamedTuple):
    """Cited lines as they were, and those in their place."""

    path: str  # As it was cited.
    before: Passage | None  # None if this clone has no version with them.
    now: Passage | None  # None if they were deleted, or there is no `before`.


class Finding(NamedTuple):
    """One fault. `message` and `remedy` hold users' text only inside `quoting.quoted`."""

    path: str
    line: int | None
    message: str
    remedy: Remedy = Remedy()
    column: int | None = None
    subject: str = ""  # With the rule and the path, it tells an old finding from a new one.
    reference: str | None = None
    happened: str = ""  # What became of a stale reference, such as "was deleted in 3f2a91c".
    title: str = ""  # The title of an index's entry that the client does not load.
    confidence: Confidence | None = None  # Only a stale reference has one.
    fixable: bool = False
    at_most: Severity = "error"  # It caps the cases of a rule that matter less, or are less sure.
    by_default: Severity = "error"  # The same, but a level in the settings wins over it.
    is_minor: bool = False  # In files that nobody is working on, a rule's minor cases share a line.
    origin: str = ""  # The note that asks for this, where the fault is in another file.
    length: int = 0  # Of the text at `column`, where that is not just the reference.
    evidence: tuple[Comparison, ...] = ()  # The cited lines that have changed.
    # Only a stale reference has these.
    form: str = ""  # How it names the thing, if not in the usual way: a `stale.model.Form`.
    commit: Cause | None = None  # None if no commit caused it, as when the change is uncommitted.
    source: str = ""  # The file that was deleted or renamed, or that declared the name.
    other_lines: tuple[int, ...] = ()  # Where else the document mentions the same thing.
    successor: str = ""  # The path that a moved file has now, whether surely or only likely.
    respelling: str = ""  # The successor, spelt to stand in place of the reference, if it can be.
    suggestion: str = ""  # The same, if `fix --suggested` writes it.
    declined: str = ""  # Why `fix` does not follow the move.
    likely_successor: str = ""  # A name or path that may have taken its place.
    # The engine fills in the rest.
    excerpt: Excerpt | None = None
    rule: str = ""
    severity: Severity = "error"
    store: str = ""
    new: bool | None = None

    @property
    def help(self) -> str:
        """The whole remedy, as people read it."""
        return self.remedy.text + self.remedy.for_people

    @property
    def identity(self) -> Identity:
        return Identity(self.rule, self.path, self.subject)

    @property
    def is_stale(self) -> bool:
        return self.rule.startswith("stale-")

    @property
    def is_only_likely(self) -> bool:
        return self.confidence == "likely"

    @property
    def is_about_a_path(self) -> bool:
        """Tells a stale path from a stale heading, name, command or value."""
        return self.rule == "stale-path" and self.form != "heading"

    @property
    def further_lines(self) -> tuple[int, ...]:
        """The other lines that this finding stands for. A path has a finding for each line."""
        return () if self.is_about_a_path else self.other_lines


class NotChecked(NamedTuple):
    """A rule could not decide. With `path` and `subject`, it names the finding in doubt."""

    reason: str
    path: str = ""
    subject: str = ""
    rule: str = ""
