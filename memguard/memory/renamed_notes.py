"""Tells a renamed note from a new one, by its body or its name.

Git's own similarity would take `use-pnpm.md` for a renamed `use-npm.md`.
"""

import posixpath
import re
from collections.abc import Mapping

from memguard.errors import UnreadableError
from memguard.git.blobs import blob_contents
from memguard.git.cache import digest
from memguard.git.history import PENDING, Commit, FileChange, History
from memguard.git.moves import Move
from memguard.markdown.document import Document
from memguard.memory.retired import BANNER
from memguard.places import is_markdown

# What a note is known by, the strongest first: digests of its text, its body, its name, and its
# body without folders, as a move to another folder changes those in its links.
Marks = list[str]
_FOLDERS = re.compile(r"(?<![\w.-])(?:[\w.-]+/)+")


def marks_of(document: Document) -> Marks:
    matter = document.front_matter
    parts = {
        "text": document.text.strip(),
        "body": " ".join(document.body.split()),
        "name": matter.text("name") if matter else "",
        "words": " ".join(without_folders(document.body.replace(BANNER, "")).split()),
    }
    return [digest(f"{label} {part}") for label, part in parts.items() if part]


def without_folders(text: str) -> str:
    """What stays of a text when the paths in it follow a move."""
    return _FOLDERS.sub("", text)


def pair_renamed(gone: Mapping[str, Marks], arrived: Mapping[str, Marks]) -> dict[str, str]:
    """The new path of each note that shares a mark with exactly one arrival."""
    arrivals_by_mark: dict[str, list[str]] = {}
    for path, marks in arrived.items():
        for mark in marks:
            arrivals_by_mark.setdefault(mark, []).append(path)
    pairs = {}
    for path, marks in gone.items():
        for mark in marks:
            if len(arrivals_by_mark.get(mark, [])) == 1:
                pairs[path] = arrivals_by_mark[mark][0]
                break
    return pairs


def match_notes(history: History, deletions: list[FileChange]) -> dict[FileChange, Move]:
    """The note that each deletion's commit added in its place."""
    changes = history.changes_in({deletion.commit for deletion in deletions})
    arrivals = {
        deletion: _arrivals_near(history, deletion, changes[deletion.commit])
        for deletion in deletions
    }
    marks = _marks(history, {*deletions}.union(*arrivals.values()))
    moves = {}
    for deletion, candidates in arrivals.items():
        arrived = {arrival.path: marks[arrival] for arrival in candidates}
        pairs = pair_renamed({deletion.path: marks[deletion]}, arrived)
        if pairs:
            moves[deletion] = Move(pairs[deletion.path], is_sure=True)
    return moves


def _arrivals_near(
    history: History, deletion: FileChange, changes: list[FileChange]
) -> list[FileChange]:
    """The new Markdown files in the note's folder, or with its name or its content."""
    added = [change for change in changes if change.is_addition]
    if deletion.commit == PENDING:
        added += _not_staged(history, deletion.commit)
    folder, name = posixpath.split(deletion.path)
    return [
        change
        for change in added
        if is_markdown(change.path)
        and (
            change.path.startswith(folder)
            or change.new in deletion.old
            or posixpath.basename(change.path) == name
        )
    ]


def _not_staged(history: History, commit: Commit) -> list[FileChange]:
    snapshot = history.snapshot
    paths = [path for path in snapshot.untracked if path not in snapshot.files]
    return [FileChange(commit, path, (), "", is_deletion=False) for path in paths]


def _marks(history: History, changes: set[FileChange]) -> dict[FileChange, Marks]:
    snapshot = history.snapshot
    blobs = {change: change.old[0] if change.is_deletion else change.new for change in changes}

    def read_marks(wanted: list[str]) -> dict[str, Marks]:
        contents = blob_contents(snapshot.git, wanted) if snapshot.git else {}
        return {blob: _marks_of_content(raw) for blob, raw in contents.items()}

    by_blob = snapshot.cache.get_or_compute("note marks", filter(None, blobs.values()), read_marks)
    marks = {}
    for change, blob in blobs.items():
        try:
            on_disk = None if blob else snapshot.read_uncommitted(change.path)
        except UnreadableError:
            on_disk = None
        marks[change] = _marks_of_content(on_disk) if on_disk else by_blob.get(blob, [])
    return marks


def _marks_of_content(raw: bytes) -> Marks:
    try:
        return marks_of(Document("", raw))
    except UnreadableError:
        return []
