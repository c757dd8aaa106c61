"""When a document, and each of its lines, was written."""

import datetime
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from memguard.git.history import PENDING, Commit, FileChange, History, Revisions, read_revisions
from memguard.git.snapshot import Snapshot
from memguard.markdown.document import Document
from memguard.memory.discovery import store_of
from memguard.memory.parsing import Parser
from memguard.memory.suppression import without_ignore_comments
from memguard.places import is_markdown
from memguard.system import is_within
from memguard.text import regex

# So many notes in one commit were written earlier, somewhere else.
_NOTES_IN_A_BULK_IMPORT = 5
_WORD_OR_PATH = regex(r"[\w@./\\-]+")
_SIGN_OF_A_PATH = regex(r"[/\\]|\.\w")


class Origin(NamedTuple):
    """When a mention was written."""

    first: Commit  # The document first had the mention.
    last: Commit  # The line got its present wording.
    is_bulk_import: bool


class Authorship:
    """Dates documents and lines. A line that moves within its store keeps its date."""

    def __init__(self, history: History, store_paths: Sequence[str], parser: Parser) -> None:
        self._parser = parser
        self._history = history
        self._store_paths = store_paths
        self._records: dict[str, _Record] = {}
        self._lines_in_base: dict[Document, set[int]] = {}
        self._wordings: dict[tuple[str, str, str], Commit] = {}

    def documents_in(self, snapshot: Snapshot, paths: Iterable[str]) -> dict[str, Document]:
        """Those of the files that an earlier snapshot has, and that can be read."""
        return self._parser.parse(snapshot, [path for path in paths if path in snapshot.files])[0]

    def changes_of(self, path: str) -> list[FileChange]:
        """The committed changes of a document, the newest first. Moves are followed."""
        changes = self._history.changes_of(path)
        store = store_of(path, self._store_paths)
        if store is not None and not self._has_lost_an_index:
            return changes
        arrival = changes[-1] if changes else self._pending_additions.get(path)
        while arrival and (departure := self._departure_for(arrival, store)):
            earlier = self._history.changes_of(departure.path)
            earlier = [change for change in earlier if change.commit < arrival.commit]
            moved = [change._replace(old=departure.old) for change in changes[-1:]]
            changes = [*changes[:-1], *moved, *(change._replace(path=path) for change in earlier)]
            arrival = earlier[-1] if earlier else None
        return changes

    def _departure_for(self, arrival: FileChange, store: str | None) -> FileChange | None:
        """The deletion that made an added file a move: of its content, or of its one namesake.

        A rename within a store is none, as `written_in` reads all that the store has held.
        """
        deleted = self._deleted_documents.get(arrival.commit, [])
        if store is not None:
            deleted = [change for change in deleted if not is_within(change.path, store)]
        same = [change for change in deleted if arrival.new in change.old]
        name = f"/{arrival.path.rpartition('/')[2]}"
        namesakes = [change for change in deleted if f"/{change.path}".endswith(name)]
        return same[0] if same else namesakes[0] if len(namesakes) == 1 else None

    @cached_property
    def _has_lost_an_index(self) -> bool:
        """Whether a store may have moved. If none has, a hook need not read every deletion."""
        return any(path.endswith("/MEMORY.md") for path in self._history.gone_paths)

    @cached_property
    def _pending_additions(self) -> dict[str, FileChange]:
        return {change.path: change for change in self._history.pending_changes if not change.old}

    @cached_property
    def _deleted_documents(self) -> dict[Commit, list[FileChange]]:
        history = self._history
        gone = sorted(filter(is_markdown, history.gone_paths))
        by_commit: dict[Commit, list[FileChange]] = {}
        for change in chain(history.pending_changes, *map(history.changes_of, gone)):
            if change.is_deletion and is_markdown(change.path):
                by_commit.setdefault(change.commit, []).append(change)
        return by_commit

    def revisions_around(self, path: str) -> Revisions:
        """The revisions of a document and, if it is in a store, of all that the store has held."""
        return self._record_for(path).revisions

    def written_in(self, path: str, line: str) -> Commit:
        """The first commit with this line, be it in a note of another name or in an index."""
        return self._record_for(path).first_commits.get(line, PENDING)

    def origin(self, document: Document, line: int, mention: str) -> Origin:
        """When a mention first appeared in a document, and when its line was last reworded."""
        record = self._record_for(document.path)
        last = self._worded_in(document.path, document.lines[line - 1], mention)
        for revision in reversed(record.revisions.by_path.get(document.path, [])):
            for added in revision.added:
                if mention in added:
                    first = record.first_commits[added]
                    is_bulk = record.creations[first] >= _NOTES_IN_A_BULK_IMPORT
                    return Origin(first, last, is_bulk and revision.is_creation)
        return Origin(last, last, is_bulk_import=False)

    def was_in_base(self, document: Document, line: int) -> bool:
        """Whether the base has this very line. That takes no history."""
        if document not in self._lines_in_base:
            earlier = self.documents_in(self._history.base, [document.path])
            old = set(earlier[document.path].lines) if earlier else set()
            self._lines_in_base[document] = {
                number
                for number, text in enumerate(document.lines, start=1)
                if text in old or without_ignore_comments(text) in old
            }
        return line in self._lines_in_base[document]

    def _worded_in(self, path: str, line: str, mention: str) -> Commit:
        """The commit that gave a line its words.

        Whoever puts an ignore on a line, or gives one of its paths a new name, has not reworded it.
        Else `fix` would make the line's other mentions look as if someone had checked them.
        """
        if (path, line, mention) not in self._wordings:
            earliest = self._record_for(path).first_wording(path, line, mention)
            versions = [line, without_ignore_comments(line), earliest]
            oldest = min(self.written_in(path, version) for version in versions)
            self._wordings[path, line, mention] = oldest
        return self._wordings[path, line, mention]

    def _record_for(self, path: str) -> "_Record":
        store = store_of(path, self._store_paths)
        key = path if store is None else store
        if key not in self._records:
            paths = [path] if store is None else self._ever_held_by(store)
            changes = [change for held in paths for change in self.changes_of(held)]
            self._records[key] = _Record(read_revisions(self._history, changes))
        return self._records[key]

    def _ever_held_by(self, store: str) -> list[str]:
        gone = filter(is_markdown, self._history.gone_paths)
        paths = [*self._history.snapshot.markdown_files, *gone]
        return [path for path in paths if is_within(path, store)]


class _Record:
    """The revisions of one store, or of one document outside any store."""

    def __init__(self, revisions: Revisions) -> None:
        self.revisions = revisions
        self._all = [revision for group in revisions.by_path.values() for revision in group]
        self._lines_by_path: dict[str, set[str]] = {}

    def first_wording(self, path: str, line: str, mention: str) -> str:
        """The oldest line with this mention that differs from this one only in paths or ignores."""
        if path not in self._lines_by_path:
            revisions = self.revisions.by_path.get(path, [])
            self._lines_by_path[path] = {
                added for revision in revisions for added in revision.added
            }
        others = [
            added for added in self._lines_by_path[path] if mention in added and added != line
        ]
        words = _without_paths(line) if others else ""
        alike = [other for other in others if _without_paths(other) == words]
        return min(alike, key=self.first_commits.__getitem__, default=line)

    @cached_property
    def first_commits(self) -> dict[str, Commit]:
        """The commit in which each line first appeared."""
        first_commits: dict[str, Commit] = {}
        for revision in sorted(self._all, key=lambda revision: revision.commit, reverse=True):
            first_commits.update(dict.fromkeys(revision.added, revision.commit))
        return first_commits

    @cached_property
    def creations(self) -> Counter[Commit]:
        """How many documents each commit created."""
        return Counter(revision.commit for revision in self._all if revision.is_creation)


@lru_cache(maxsize=4096)
def _without_paths(line: str) -> str:
    words = _WORD_OR_PATH.findall(without_ignore_comments(line))
    return " ".join("" if _SIGN_OF_A_PATH.search(word) else word for word in words)


def modified_time(document: Document) -> float | None:
    """When the client last saved a note, in seconds since 1970."""
    typed = document.front_matter.text("metadata", "modified") if document.front_matter else ""
    try:
        moment = datetime.datetime.fromisoformat(typed)
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or datetime.UTC).timestamp()


def last_change(authorship: Authorship, document: Document) -> float:
    """When a note last changed: its `metadata.modified`, else the date of its last commit.

    A file's own time says only when it was checked out. An uncommitted note is the newest of all.
    """
    saved = modified_time(document)
    if saved is not None:
        return saved
    changes = authorship.changes_of(document.path)
    edits = [change for change in changes if (change.new,) != change.old]  # A move is no edit.
    return edits[0].commit.time if edits else PENDING.time
