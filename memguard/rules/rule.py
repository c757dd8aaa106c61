"""What a rule is: a check, its fixes, and how its findings are treated."""

import os
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum, auto
from typing import TYPE_CHECKING, Any, NamedTuple

from memguard.display.quoting import git_add
from memguard.model import Action, Finding, NotChecked, Remedy, Severity

if TYPE_CHECKING:
    from memguard.memory.note import Note
    from memguard.memory.repository import Focus, Repository
    from memguard.memory.store import Store

Check = Callable[["Repository", "Focus"], Iterable[Finding | NotChecked]]


class Priority(IntEnum):
    """The order in which a report lists the findings of one severity."""

    LEAKED_OR_LOST = auto()
    SURELY_STALE = auto()
    DEAD_LINK = auto()
    LIKELY_STALE = auto()
    OTHER = auto()
    MINOR = auto()


class Rule(NamedTuple):
    """A check and its properties. The check only reads the repository."""

    name: str
    severity: Severity
    check: Check
    fixed_by: tuple[str, ...] = ()  # The `__name__` of each fix in `edit.catalog.FIX` for it.

    # When it is shown, and when it fails a run.
    shown_when_new: bool = False  # The author of a change sees this advice without asking.
    quiet_at_commit: bool = False  # But not in a commit hook, where it is too often idle.
    fails_when_added: bool = False  # It is an error for the commit or pull request that causes it.
    fails_in_any_memory: bool = False  # Other errors are warnings outside a known store.
    told_to_agent: bool = True  # After it writes a file.

    # What its silence proves, for `ignore-unused`.
    reads_history: bool = False  # A shallow clone may lack its findings.
    is_situational: bool = False  # It reports only during some changes, or on some machines.

    # How it limits the fixers.
    blocks_edits: bool = False  # No edit may add an error of this rule.
    judges_new_notes: bool = False  # `--fold` writes no note that it would report.

    # In reports.
    priority: Priority = Priority.OTHER
    # Returns one message for several findings in one file.
    condense: Callable[[list[Finding], "Repository"], str] | None = None
    mutes_note: bool = False  # No agent finds the note, so its stale and minor findings can wait.

    # In `review`.
    reviewed_first: bool = False  # With the errors, whatever its severity.
    retiring_helps: bool = False
    can_be_ignored: bool = True
    ignore_question: str = ""  # With one, findings are ignored singly, and only after a yes.

    def priority_of(self, finding: Finding) -> Priority:
        """Returns the rank of one of its findings."""
        if finding.is_minor:
            return Priority.MINOR
        return Priority.LIKELY_STALE if finding.is_only_likely else self.priority

    @property
    def page(self) -> str:
        """Its page of the manual, in Markdown."""
        path = os.path.join(os.path.dirname(__file__), "pages", f"{self.name}.md")
        with open(path, encoding="utf-8") as file:
            return file.read()

    @property
    def summary(self) -> str:
        """The first paragraph of its page."""
        return " ".join(self.page.split("\n\n")[1].split())


def notes_in(focus: "Focus") -> Iterator[tuple["Store", "Note"]]:
    """Yields the notes that are in focus themselves, for a rule about one document."""
    return ((store, note) for store, note in focus.notes() if focus.includes(note.path))


def staging(path: str) -> Remedy:
    """Returns the remedy of adding a file to git."""
    return Remedy(git_add(path), Action.STAGE)


def rule(name: str, severity: Severity, **properties: Any) -> Callable[[Check], Rule]:
    """Turns a check into a `Rule`, with any of its properties.

    The function has the rule's name, with underscores. The rule also needs a line in `catalog`, and
    a page in `pages/`, whose examples the tests run.
    """
    return lambda check: Rule(name, severity, check, **properties)
