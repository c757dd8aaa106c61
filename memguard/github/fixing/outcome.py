"""What the input `fix` did, and how that is put into words."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memguard.display.quoting import quoted
from memguard.edit.model import Edit
from memguard.engine.report import Report

_MOST_ROWS = 20
_LONGEST_ROW = 600  # In bytes. With the number of rows, it leaves the report most of the room.


class Outcome(NamedTuple):
    text: str = ""  # Markdown, for the comment and the summary.
    obstacle: str = ""  # Why the fixes were not pushed or proposed. It becomes an annotation.
    commit: str = ""  # The commit that this run pushed.
    pull_request: int | None = None  # The one of fixes, or the one that a `workflow_run` checked.
    head: str = ""  # The pull request's head, if it is no longer the one that the event names.
    report: Report | None = None  # The report on that head.
    is_overtaken: bool = False


class Declined(Exception):
    """Nothing is pushed. The message says why, and holds others' text only in code spans."""


class Overtaken(Declined):
    """A run on a newer head has done the work, and its comment must stay."""


def edit_rows(edits: Iterable[Edit]) -> list[str]:
    rows = []
    for edit in edits:
        for done in dict.fromkeys(edit.messages):
            rows.append(f"{quoted(edit.path)}: {done}")
    return rows


def paragraph_with_list(opening: str, rows: Sequence[str]) -> str:
    """Empty without rows. A row is never cut, as that could end a code span early."""
    if not rows:
        return ""
    shown = [row for row in rows if len(row.encode(errors="replace")) <= _LONGEST_ROW][:_MOST_ROWS]
    if len(shown) < len(rows):
        shown.append(f"… and {len(rows) - len(shown):,} more")
    return "\n".join([opening, "", *(f"- {row}" for row in shown)])


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
