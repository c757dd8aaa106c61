"""Gives a note a new description or body, and its entry a new summary. All else keeps its bytes."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from memguard.clients.claude.budget import units
from memguard.display.quoting import quoted
from memguard.edit.entry_text import summary_text
from memguard.edit.model import Declared, Edit, Notice, Selection
from memguard.edit.new_note import fault_in_text
from memguard.edit.summaries import NO_ROOM, start_of_entry
from memguard.edit.yaml_text import yaml_value
from memguard.errors import MemguardError
from memguard.markdown import front_matter
from memguard.markdown.document import Document, Splice
from memguard.memory.note import Note
from memguard.memory.repository import Repository
from memguard.memory.store import Store

_GROUP = "revise"  # A note and its entry change together, or not at all.


class Revision(NamedTuple):
    """A part that is empty stays as it is."""

    description: str = ""
    body: str = ""
    summary: str = ""  # Without one, a new description becomes the summary.


def revise(repo: Repository, store: Store, note: Note, revision: Revision) -> list[Edit | Notice]:
    """Raises MemguardError for what must not be saved."""
    description = " ".join(revision.description.split())
    summary = " ".join(revision.summary.split())
    body = re.sub(r"\r\n?", "\n", revision.body).strip("\n").rstrip()
    if not (description or body or summary):
        raise MemguardError("give a new `description`, `body` or `summary`")
    if reason := _reason_not_to_save(repo, note, Revision(description, body, summary)):
        raise MemguardError(f"nothing was saved: {reason}")

    results: list[Edit | Notice] = []
    edit = Edit(note.path, note.document.raw, note.document.raw, group=_GROUP)
    if description and description != note.description:
        edit = edit.followed_by(_with_description(note.document, description))
        summary = summary or description
    if body:
        edit = edit.followed_by(_with_body(Document(note.path, edit.after), body))
    if edit.after != edit.before:
        results.append(edit)
    if summary:
        results += _with_summary(repo, store, note, summary)
    return results


def _reason_not_to_save(repo: Repository, note: Note, revision: Revision) -> str:
    if obstacle := Selection(repo).obstacle(note.document):
        return f"{quoted(note.path)} cannot be edited, as {obstacle}"
    if note.document.stray_front_matter:
        return (
            f"the front matter of {quoted(note.path)} must start on the first line and end with "
            "`---`; edit the file"
        )
    if fault := fault_in_text(f"{revision.description}\n{revision.summary}", "\n".join(revision)):
        return fault
    if front_matter.opens_front_matter(revision.body):
        return "`body` is the text below the front matter, so it cannot start with `---`"
    return ""


def _with_description(document: Document, description: str) -> Edit:
    value = yaml_value(description)
    matter = document.front_matter
    if matter is None:
        splice = Splice(0, 0, ["---", f"description: {value}", "---", ""])
    else:
        splice = Splice(matter.end_line - 1, matter.end_line - 1, [f"description: {value}"])
        for field in matter.fields():
            if field.path == ("description",):
                line = f"{field.prefix} {value}{field.comment}"
                splice = Splice(field.line - 1, _last_line(document, field), [line])
    edit = Edit.splicing(document, [splice], ["has the new description"])

    new = Document(document.path, edit.after).front_matter
    expected = (matter.values if matter else {}) | {"description": description}
    if new is None or new.values != expected:
        raise MemguardError(
            f"nothing was saved: the description of {quoted(document.path)} cannot be replaced "
            "without changing the rest of its front matter; edit the file"
        )
    return edit


def _last_line(document: Document, field: front_matter.Field) -> int:
    """A value of several paragraphs goes on after a blank line, for as long as it is indented."""
    last = field.last_line
    for number in range(last, document.body_line - 1):
        line = document.lines[number]
        if line.lstrip().startswith("#") or line[:1].strip():
            break
        if line.strip():
            last = number + 1
    return last


def _with_body(document: Document, body: str) -> Edit:
    lines = document.lines
    written = [number for number in range(document.body_line, len(lines)) if lines[number].strip()]
    start, stop = (written[0], written[-1] + 1) if written else (len(lines), len(lines))
    old, new = lines[start:stop], body.split("\n")
    # The lines that stay at the top and at the bottom keep their own line ends.
    same_above = _lines_in_common(old, new)
    same_below = _lines_in_common(old[same_above:][::-1], new[same_above:][::-1])
    splice = Splice(start + same_above, stop - same_below, new[same_above : len(new) - same_below])
    after = document.spliced([splice])
    messages = ["has the new body"] if after != document.raw else []
    return Edit(
        document.path, document.raw, after, messages, Declared(old, new, neutral=[*old, *new])
    )


def _lines_in_common(old: list[str], new: list[str]) -> int:
    """How many lines both start with."""
    return len(os.path.commonprefix([old, new]))  # noqa: RUF071


def _with_summary(
    repo: Repository, store: Store, note: Note, summary: str
) -> Iterator[Edit | Notice]:
    """A line that says more than this one note's summary is left to its author."""
    entries = [
        (index, entry)
        for index in store.indexes.values()
        for entry in index.entries
        if any(link.path == note.path for link in entry.links)
    ]
    for index, entry in entries:
        document = index.document
        start = start_of_entry(store, index, entry) if len(entries) == 1 else None
        if start is None or store.is_private(note) or not Selection(repo).may_write(document):
            yield Notice(index.path, f"line {entry.line} was left alone; see that it still holds")
            continue
        text = summary_text(summary, store.settings.budget.entry - units(start))
        if text in ("", entry.summary):
            continue
        done = "has the new summary"
        if entry.summary:
            done += f", in place of {quoted(entry.summary, width=10_000)}"
        edit = Edit.splicing(document, [Splice(entry.start, entry.stop, [start + text])], [done])
        edit = edit._replace(sources=[note.path])
        if store.overflows(document, edit.after):
            yield Notice(index.path, NO_ROOM)
        else:
            yield edit._replace(group=_GROUP)
