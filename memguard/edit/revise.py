"""Gives a note a new description or body, and its entry a new summary. All else keeps its bytes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memguard.display.quoting import quoted
from memguard.edit.diff import front_matter_changes, line_changes
from memguard.edit.edits import Declared, Edit, Notice
from memguard.edit.index.summaries import NO_ROOM, with_summary
from memguard.edit.new_note import fault_in_text
from memguard.edit.selection import Selection
from memguard.errors import MemguardError
from memguard.markdown.document import Document
from memguard.markdown.front_matter import FrontMatter, opens_front_matter
from memguard.memory.note import Note
from memguard.memory.repository import Repository
from memguard.memory.store import Store

_GROUP = "revise"  # A note and its entry change together, or not at all.


class Revision(NamedTuple):
    """The new parts of a note. One that is empty stays as it is."""

    description: str = ""
    body: str = ""
    summary: str = ""  # Without one, a new description becomes the summary.


def revise(repo: Repository, store: Store, note: Note, revision: Revision) -> list[Edit | Notice]:
    """Returns the edits of a note and its entry. Raises MemguardError to refuse them."""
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
    if opens_front_matter(revision.body):
        return "`body` is the text below the front matter, so it cannot start with `---`"
    return ""


def _with_description(document: Document, description: str) -> Edit:
    matter = (document.front_matter or FrontMatter([])).set(("description",), description)
    if matter is None:
        raise MemguardError(
            f"nothing was saved: the description of {quoted(document.path)} cannot be replaced "
            "without changing the rest of its front matter; edit the file"
        )
    splices = front_matter_changes(document, matter)
    return Edit.splicing(document, splices, ["has the new description"])


def _with_body(document: Document, body: str) -> Edit:
    lines = document.lines
    written = [number for number in range(document.body_line, len(lines)) if lines[number].strip()]
    start, stop = (written[0], written[-1] + 1) if written else (len(lines), len(lines))
    old, new = lines[start:stop], body.split("\n")
    after = document.spliced(line_changes(old, new, start))
    messages = ["has the new body"] if after != document.raw else []
    return Edit(
        document.path, document.raw, after, messages, Declared(old, new, neutral=[*old, *new])
    )


def _with_summary(
    repo: Repository, store: Store, note: Note, summary: str
) -> Iterator[Edit | Notice]:
    """Gives the note's entry a summary. A line that says more than that is left to its author."""
    entries = [
        (index, entry)
        for index in store.indexes.values()
        for entry in index.entries
        if any(link.path == note.path for link in entry.links)
    ]
    for index, entry in entries:
        document = index.document
        splice = with_summary(store, index, entry, summary) if len(entries) == 1 else None
        if not splice or store.is_private(note) or not Selection(repo).may_write(document):
            yield Notice(index.path, f"line {entry.line} was left alone; see that it still holds")
            continue
        if summary == entry.summary or splice.lines == [index.text_of(entry)]:
            continue
        done = "has the new summary"
        if entry.summary:
            done += f", in place of {quoted(entry.summary, width=10_000)}"
        edit = Edit.splicing(document, [splice], [done])._replace(sources=[note.path])
        if store.overflows(document, edit.after):
            yield Notice(index.path, NO_ROOM)
        else:
            yield edit._replace(group=_GROUP)
