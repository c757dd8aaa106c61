"""Follows notes through their renames.

A note is known by its body or its name. Git's own similarity would take `use-pnpm.md` for a
renamed `use-npm.md`.
"""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from memguard.errors import UnreadableError
from memguard.git.blobs import blob_contents
from memguard.git.cache import digest
from memguard.git.history import PENDING, FileChange, History
from memguard.git.renames import Move
from memguard.markdown.document import Document
from memguard.memory.discovery import store_of, stored_blob
from memguard.memory.retired import BANNER
from memguard.places import is_markdown
from memguard.text import regex

if TYPE_CHECKING:
    from memguard.memory.repository import Repository
    from memguard.memory.store import Store

# What a note is known by, the strongest first: digests of its text, its body, its name, and its
# body without folders, as a move to another folder changes those in its links.
Marks = list[str]
_FOLDERS = regex(r"(?<![\w.-])(?:[\w.-]+/)+")


def _marks_of(document: Document) -> Marks:
    """The digests by which a note is recognised under another name."""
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


def _pair_renamed(gone: Mapping[str, Marks], arrived: Mapping[str, Marks]) -> dict[str, str]:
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


def renamed_files(before: Repository, after: Repository) -> dict[str, str]:
    """Returns the new path of each note, index and store that a change moved."""
    old, new = _files_of(before, after), _files_of(after, before)
    deleted = {path: old[path] for path in old.keys() - new.keys()}
    moved = _pair_documents(deleted, {path: new[path] for path in new if path not in old})
    for store in differing_stores(before, after):
        renamed = [moved[path] for path in store.documents if path in moved]
        homes = {store_of(path, after.store_paths) for path in renamed}
        if store.path not in after.store_paths and len(homes) == 1:
            home = homes.pop() or ""
            for path in (store.path, *store.documents, *store.unreadable):
                new_path = posixpath.normpath(posixpath.join(home, store.relative(path)))
                moved.setdefault(path, new_path)
    return moved


def differing_stores(repo: Repository, other: Repository) -> list[Store]:
    """Returns the stores of `repo`, less those whose files surely are the same in `other`."""

    def blobs(side: Repository, store: str) -> dict[str, str]:
        files = side.files_by_store.get(store, ())
        return {path: stored_blob(side.snapshot, path) for path in files}

    stores = []
    for path in repo.store_paths:
        own = blobs(repo, path)
        if not (own and all(own.values()) and own == blobs(other, path)):
            stores.append(repo.store_at(path))
    return stores


def _files_of(repo: Repository, other: Repository) -> dict[str, Document | str]:
    """Returns the files that may differ from `other`, each as text or else as a blob id."""
    stores = differing_stores(repo, other)
    # A file at a path that both have was not renamed.
    own_paths = repo.other_kinds.keys() - (other.other_kinds.keys() - other.snapshot.symlinks)
    others = repo.others_among(own_paths)
    unread = [*(path for store in stores for path in store.unreadable), *others.unreadable]
    documents = {path: document for store in stores for path, document in store.documents.items()}
    blobs = {path: repo.snapshot.files.get(path, "") for path in unread}
    return {**blobs, **repo.garbled_in(stores, own_paths), **documents, **others.readable}


def _pair_documents(
    deleted: Mapping[str, Document | str], added: Mapping[str, Document | str]
) -> dict[str, str]:
    """The new path of each deleted document that a change renamed, perhaps with edits.

    A file that cannot be read is given by its blob's id.
    """
    if not (deleted and added):
        return {}
    from difflib import get_close_matches

    old = {path: _Traits.of(deleted[path]) for path in sorted(deleted)}
    new = {path: _Traits.of(document) for path, document in added.items()}
    pairs = _pair_renamed(
        {path: traits.marks for path, traits in old.items()},
        {path: traits.marks for path, traits in new.items()},
    )
    # What is left was edited on the way, or has twins. The nearest path tells those apart.
    free = sorted(new.keys() - pairs.values())
    for path in [path for path in old if path not in pairs]:
        alike = [other for other in free if old[path].resembles(new[other])]
        for nearest in get_close_matches(path, alike, n=1, cutoff=0):
            pairs[path] = nearest
            free.remove(nearest)
    return pairs


class _Traits(NamedTuple):
    """What an edited document is recognised by."""

    marks: Marks
    lines: frozenset[str] = frozenset()

    @classmethod
    def of(cls, document: Document | str) -> _Traits:
        if isinstance(document, str):
            return cls([document] if document else [])
        lines = frozenset(filter(None, document.lines[document.body_line :]))
        return cls(_marks_of(document), lines)

    def resembles(self, other: _Traits) -> bool:
        shares_most_lines = len(self.lines & other.lines) * 2 > max(
            map(len, (self.lines, other.lines))
        )
        return shares_most_lines or not set(self.marks).isdisjoint(other.marks)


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
        pairs = _pair_renamed({deletion.path: marks[deletion]}, arrived)
        if pairs:
            moves[deletion] = Move(pairs[deletion.path], is_sure=True)
    return moves


def _arrivals_near(
    history: History, deletion: FileChange, changes: list[FileChange]
) -> list[FileChange]:
    """The new Markdown files in the note's folder, or with its name or its content."""
    added = [change for change in changes if change.is_addition]
    if deletion.commit == PENDING:
        unstaged = history.snapshot.untracked.difference(history.snapshot.files)
        added += (FileChange(PENDING, path, (), "", is_deletion=False) for path in unstaged)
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
        return _marks_of(Document("", raw))
    except UnreadableError:
        return []
