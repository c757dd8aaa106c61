"""What became of notes and their entries, by git's evidence."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from memguard.basics import limits
from memguard.basics.errors import UnreadableError
from memguard.markdown.document import Document
from memguard.markdown.front_matter import scalar
from memguard.markdown.links import is_markdown
from memguard.memory.index import Index
from memguard.memory.note import Note
from memguard.memory.store import Store
from memguard.repo.blobs import blob_sizes, read_blobs
from memguard.repo.history import PENDING, Commit, Event, History
from memguard.repo.snapshot import Snapshot

_NAMED_FILE = re.compile(r"\]\(<?([^()<>\n]+?\.md)[#>)]|`([^`\n]+\.md)`", re.IGNORECASE)


class Fate(NamedTuple):
    commit: Commit
    new_path: str | None  # None if it was deleted


class Lineage:
    def __init__(self, history: History) -> None:
        self._history = history
        self._snapshot = history.snapshot

    def fates(self, paths: Iterable[str]) -> dict[str, Fate]:
        """How each of these absent notes went. One that git never held is left out."""
        fates: dict[str, Fate] = {}
        trails = {path: [path] for path in paths}
        while trails:
            found = {path: self._history.deletion(trail[-1]) for path, trail in trails.items()}
            deletions = {path: event for path, event in found.items() if event}
            successors = self._successors(deletions.values())
            trails = {path: trails[path] for path in deletions}
            for path, deletion in deletions.items():
                new_path = successors.get(deletion.path)
                is_here = new_path in self._snapshot.files or new_path in self._snapshot.untracked
                fates[path] = Fate(deletion.commit, new_path if is_here else None)
                if new_path is None or is_here or new_path in trails[path]:
                    del trails[path]
                else:
                    trails[path].append(new_path)
        return fates

    def delistings(self, store: Store) -> dict[str, Commit]:
        """The commit that removed the entry of each unindexed note that once had one."""
        base = self._history.base
        orphans = {note.path for note in store.unindexed if note.path in base.files}
        if not orphans or self._snapshot.git is None:
            return {}
        found = dict.fromkeys(orphans & self._listed_in_base(store), PENDING)
        revisions = self._history.revisions if orphans - found.keys() else {}
        for index in store.indexes or [store.index_path]:
            for revision in revisions.get(index, ()):
                for path in orphans & named_files(revision.removed, index):
                    births = (one.commit.rank for one in revisions.get(path, ()) if one.is_creation)
                    # An entry removed before the note was born was that of an earlier namesake.
                    if revision.commit.rank < next(births, revision.commit.rank + 1):
                        found.setdefault(path, revision.commit)
        return found

    def predates_history(self, path: str) -> bool:
        """Whether the clone's history is too short to show all that happened to a note."""
        if not self._history.gap or path not in self._history.base.files:
            return False
        revisions = self._history.revisions.get(path)
        return not revisions or revisions[-1].commit.is_root

    def old_descriptions(self, paths: list[str], committed_too: bool) -> dict[str, set[str]]:
        """What the descriptions of these notes were on the base and, if asked, before that."""
        notes = read_notes(self._history.base, paths)
        old = {path: {notes[path].description} if path in notes else set() for path in paths}
        for path in paths if committed_too else ():
            for revision in self._history.revisions.get(path, ()):
                for line in revision.removed:
                    if line.startswith("description:"):
                        typed = line.removeprefix("description:").strip()
                        old[path] |= {typed, str(scalar(typed) or typed)}
        return old

    def _listed_in_base(self, store: Store) -> set[str]:
        earlier = read_notes(self._history.base, [store.index_path, *store.indexes]).values()
        indexes = (Index(note.document, store.files, {}) for note in earlier)
        return {link.path for index in indexes for link in index.links}

    def _successors(self, deletions: Iterable[Event]) -> dict[str, str]:
        """The note that each deletion's commit added in its place."""
        by_commit: dict[str, list[Event]] = {}
        for deletion in deletions:
            by_commit.setdefault(deletion.commit.id, []).append(deletion)
        arrivals = {commit: self._arrivals(commit, gone) for commit, gone in by_commit.items()}
        events = [event for group in (*by_commit.values(), *arrivals.values()) for event in group]
        notes = self._notes(events)
        return {
            old: new
            for commit, gone in by_commit.items()
            for old, new in pair_renamed(
                [notes[event] for event in gone if event in notes],
                [notes[event] for event in arrivals[commit] if event in notes],
            ).items()
        }

    def _arrivals(self, commit: str, gone: list[Event]) -> list[Event]:
        added = list(self._history.additions.get(commit, ()))
        if not commit:
            outside = self._snapshot.untracked - self._snapshot.files.keys()
            added += [Event(PENDING, path, "", False) for path in outside]
        folders = tuple({posixpath.dirname(event.path) for event in gone})
        marks = {mark for event in gone for mark in (event.blob, posixpath.basename(event.path))}
        return [
            event
            for event in added
            if is_markdown(event.path)
            and (
                event.path.startswith(folders)
                or {event.blob, posixpath.basename(event.path)} & marks
            )
        ]

    def _notes(self, events: list[Event]) -> dict[Event, Note]:
        git = self._snapshot.git
        sizes = blob_sizes(git, (event.blob for event in events if event.blob)) if git else {}
        small = {blob: size for blob, size in sizes.items() if size <= limits.FILE_BYTES}
        blobs = dict(read_blobs(git, small)) if git else {}
        notes = {}
        for event in events:
            try:
                raw = (
                    blobs.get(event.blob)
                    if event.blob
                    else self._snapshot.read_uncommitted(event.path)
                )
                if raw is not None:
                    notes[event] = Note(Document(event.path, raw))
            except UnreadableError:
                continue
        return notes


def pair_renamed(gone: list[Note], arrived: list[Note]) -> dict[str, str]:
    """Old path to new path, where one arrival has the same body or else the same name.

    Git's own similarity would take `use-pnpm.md` for a renamed `use-npm.md`.
    """
    by_mark: dict[tuple[str, ...], list[str]] = {}
    for note in arrived:
        for mark in _marks(note):
            by_mark.setdefault(mark, []).append(note.path)
    pairs = {}
    for note in gone:
        matches = (by_mark.get(mark, []) for mark in _marks(note))
        if found := next((paths[0] for paths in matches if len(paths) == 1), None):
            pairs[note.path] = found
    return pairs


def _marks(note: Note) -> list[tuple[str, ...]]:
    body = " ".join(note.document.body.split())
    marks = [("text", note.document.text.strip()), ("body", body), ("name", note.name)]
    return [mark for mark in marks if mark[1]]


def read_notes(snapshot: Snapshot, paths: Iterable[str]) -> dict[str, Note]:
    """Those of the files that the snapshot has and that can be read."""
    notes = {}
    for path, raw in snapshot.read_many({path for path in paths if path in snapshot.files}):
        try:
            if isinstance(raw, bytes):
                notes[path] = Note(Document(path, raw))
        except UnreadableError:
            continue
    return notes


def named_files(lines: Iterable[str], index: str) -> set[str]:
    """The files that lines taken out of an index name."""
    from urllib.parse import unquote

    written = (link or code for line in lines for link, code in _NAMED_FILE.findall(line))
    return {
        posixpath.normpath(posixpath.join(folder, unquote(name)))
        for name in written
        for folder in (posixpath.dirname(index), "")
    }
