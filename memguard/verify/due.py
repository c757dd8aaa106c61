"""Pairs documents with their records, and tells which lines are to be read."""

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from functools import cache, cached_property, lru_cache, partial
from typing import Literal, NamedTuple

from memguard.git.history import Commit
from memguard.markdown.document import Document
from memguard.memory.note import is_personal
from memguard.memory.repository import Repository
from memguard.memory.skills import is_foreign_to
from memguard.memory.suppression import is_marked_historical
from memguard.model import Finding
from memguard.verify.citations import Citation, short_hash
from memguard.verify.evidence import changed_among
from memguard.verify.records import Entry, Record, parse, read_records, record_path
from memguard.verify.statements import is_heading, statements_of, with_edited

Reason = Literal["evidence-changed", "edited", "never-verified"]


class Changed(NamedTuple):
    """A statement's line, and a citation of it whose text is no longer there."""

    line: int
    citation: Citation


class Due(NamedTuple):
    """A document with lines to read."""

    path: str
    reason: Reason
    lines: list[int]
    changed: list[Changed]
    unchecked: Sequence[int] = ()  # The lines that the last reader could not check.
    # The engine fills in the rest.
    named: Sequence[str] = ()  # The tracked files that it names.
    commits: Sequence[Commit] = ()  # To those files since its last edit, the newest first.
    leads: Sequence[Finding] = ()  # Its stale references and unknown paths.

    @property
    def is_only_unchecked(self) -> bool:
        return not self.changed and self.lines == self.unchecked

    @property
    def label(self) -> str:
        """The reason, for a reader."""
        return "unchecked" if self.is_only_unchecked else self.reason


class Records:
    """Finds each document's record. One that was renamed is known by its statements."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self.of = cache(self._of)
        self.entries_of = cache(self._entries_of)
        self.statements_of = cache(partial(statements_of, repo))

    def _of(self, path: str) -> Record | None:
        snapshot, own = self._repo.snapshot, record_path(path)
        if own not in snapshot.files:
            return self.adopted.get(path)
        raw = dict(snapshot.read_many([own]))[own]
        return parse(own, raw if isinstance(raw, bytes) else b"")

    def _entries_of(self, document: Document) -> dict[int, Entry]:
        """Returns what is recorded of each line of a document."""
        record = self.of(document.path)
        return with_edited(self.statements_of(document), record.entries) if record else {}

    def document_of(self, record: Record) -> str | None:
        """Returns the present path of a record's document."""
        if record.document in self._repo.snapshot.files:
            return record.document
        return next((path for path, one in self.adopted.items() if one.path == record.path), None)

    @cached_property
    def orphans(self) -> list[Record]:
        """The records whose documents were deleted or renamed."""
        snapshot = self._repo.snapshot
        records = read_records(snapshot) if self._repo.has_records else ()
        files = snapshot.files.keys() - snapshot.symlinks
        return sorted(one for one in records if one.document and one.document not in files)

    @cached_property
    def adopted(self) -> dict[str, Record]:
        """For a document without a record, the orphan with a cited line or half the lines of it."""
        repo, pairs = self._repo, []
        for path, document in repo.documents_by_path.items() if self.orphans else ():
            if record_path(path) not in repo.snapshot.files:
                texts = set(map(short_hash, self.statements_of(document).values()))
                for record in self.orphans:
                    kept = [entry for entry in record.entries if entry.text in texts]
                    share = len(kept) / max(len(record.entries), 1)
                    if share >= 0.5 or any(entry.citations for entry in kept):
                        pairs.append((-share, path, record))
        adopted: dict[str, Record] = {}
        for _, path, record in sorted(pairs):
            if record not in adopted.values():
                adopted.setdefault(path, record)
        return adopted


records_of = lru_cache(maxsize=2)(Records)


def is_current(repo: Repository, document: Document) -> bool:
    """Whether a document claims to hold today."""
    is_historical = is_marked_historical(document) and repo.can_be_historical(document.path)
    return not (is_historical or repo.is_historical(document.path))


def is_private(repo: Repository, document: Document) -> bool:
    """Whether it is a personal note that git does not track, whose name a record would publish."""
    return not repo.snapshot.files[document.path] and is_personal(document.raw, document.path)


def find_due(repo: Repository, paths: Collection[str] | None = None) -> list[Due]:
    """Returns the documents that are due, among these or among all."""
    return _due_among(repo, _verifiable(repo, repo.focus_on(paths).documents))


def count_verified(repo: Repository) -> tuple[int, int, int]:
    """Returns how many documents are verified, could be, and have changed evidence."""
    documents = _verifiable(repo, repo.documents_by_path.values())
    due = _due_among(repo, documents)
    return len(documents) - len(due), len(documents), sum(bool(one.changed) for one in due)


def is_watched(repo: Repository, path: str) -> bool:
    """Whether all of a document was checked, and some of it rests on cited code."""
    records, document = records_of(repo), repo.documents_by_path[path]
    checked = [entry for entry in records.entries_of(document).values() if entry.is_checked]
    is_covered = len(checked) == len(records.statements_of(document))
    return is_covered and any(entry.citations for entry in checked)


def confirmed_by(repo: Repository) -> dict[str, Record]:
    """Returns the records in which the scope's change calls a line true, by their documents."""
    if not repo.change:
        return {}
    earlier = {record.path: set(record.entries) for record in read_records(repo.change.base)}
    return {
        path: record
        for record in read_records(repo.snapshot)
        if any(one.state == "true" for one in {*record.entries} - earlier.get(record.path, set()))
        and record.path in repo.change.written
        and (path := records_of(repo).document_of(record))
    }


def _verifiable(repo: Repository, documents: Iterable[Document]) -> list[Document]:
    statements = records_of(repo).statements_of
    return [
        document
        for document in documents
        if repo.is_asked_about(document.path)
        and is_current(repo, document)
        and not is_private(repo, document)
        and not is_foreign_to(repo, document.path, "")  # It says nothing about this repository.
        and not all(map(is_heading, statements(document).values()))
    ]


def changed_in(
    repo: Repository, documents: Iterable[Document], suspects: Mapping[str, Set[object]] = {}
) -> dict[Document, list[Changed]]:
    """Returns the statements of each document whose evidence has changed.

    In a document that has `suspects`, only the statements with one of those citations count.
    """
    cited = {
        document: [
            Changed(line, citation)
            for line, entry in sorted(records_of(repo).entries_of(document).items())
            if document.path not in suspects or suspects[document.path] & {*entry.citations}
            for citation in entry.citations
        ]
        for document in documents
    }
    lost = changed_among(repo, (one.citation for own in cited.values() for one in own))
    return {
        document: [one for one in cited[document] if one.citation in lost] for document in cited
    }


def _due_among(repo: Repository, documents: list[Document]) -> list[Due]:
    records, due = records_of(repo), []
    for document, changed in changed_in(repo, documents).items():
        entries = records.entries_of(document)
        unchecked = sorted(line for line, entry in entries.items() if entry.state == "unchecked")
        checked = (line for line, entry in entries.items() if entry.is_checked)
        unsettled = records.statements_of(document).keys() - checked
        if lines := sorted(unsettled.union(one.line for one in changed)):
            record = records.of(document.path)
            was_read = record and any(entry.state != "unread" for entry in record.entries)
            reason: Reason = "edited" if was_read else "never-verified"
            reason = "evidence-changed" if changed else reason
            due.append(Due(document.path, reason, lines, changed, unchecked))
    return due
