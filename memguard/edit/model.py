"""What a fix wants to write, and what it may touch."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from memguard.git.change import Change
from memguard.markdown.document import Document, Splice
from memguard.memory.authorship import read_documents
from memguard.memory.index import is_inside
from memguard.memory.renamed_notes import without_folders
from memguard.memory.repository import Repository
from memguard.memory.retired import is_in_archive
from memguard.model import Finding


class Declared(NamedTuple):
    """What an edit means to change. The verifier objects to any other change but white space."""

    removed: Sequence[str] = ()  # the lines that go, or are reworded
    written: Sequence[str] = ()  # the lines that are new, or are the new wording
    # Of a fix that regroups lines: the headings and lead-ins that they may leave or come under.
    neutral: Sequence[str] | None = None
    without_secrets: Sequence[str] = ()  # the lines in which someone has looked, and seen no secret

    @classmethod
    def by(cls, document: Document, splices: Iterable[Splice]) -> "Declared":
        """Declares all that these splices take out and put in."""
        removed: list[str] = []
        written: list[str] = []
        for start, stop, lines in splices:
            removed += document.lines[start:stop]
            written += lines
        return cls(removed, written)

    def joined(self, other: "Declared") -> "Declared":
        neutral = None
        if self.neutral is not None or other.neutral is not None:
            neutral = [*(self.neutral or ()), *(other.neutral or ())]
        return Declared(
            [*self.removed, *other.removed],
            [*self.written, *other.written],
            neutral,
            [*self.without_secrets, *other.without_secrets],
        )


class Edit(NamedTuple):
    """A file's new content. Build it with `Edit.splicing`, unless it only moves lines."""

    path: str
    before: bytes | None  # None creates the file
    after: bytes
    messages: Sequence[str] = ()  # what was done; any text that goes is quoted here
    declared: Declared = Declared()
    group: str = ""  # edits that move lines between files share a group, and stand or fall together
    is_merge: bool = False  # it settles a conflict, and `three_way.verify` has passed it
    moved_from: str = ""  # the file that goes, and whose content `before` is; `path` must be free
    removes: bool = False  # the file goes; this only ever takes back the edit that created it
    sources: Sequence[str] = ()  # the other files whose text it takes in

    @property
    def old_path(self) -> str:
        return self.moved_from or self.path

    @classmethod
    def splicing(
        cls, document: Document, splices: Iterable[Splice], messages: Sequence[str]
    ) -> "Edit":
        """The edit that makes these splices, and declares them. See also `Document.replacing`."""
        splices = list(splices)
        after = document.spliced(splices)
        return cls(document.path, document.raw, after, messages, Declared.by(document, splices))

    def taken_back(self) -> "Edit":
        """The edit that restores the very bytes that this one replaced."""
        if self.before is None:
            return Edit(self.path, self.after, b"", removes=True)
        moved_from = self.path if self.moved_from else ""
        return Edit(self.old_path, self.after, self.before, moved_from=moved_from)

    def followed_by(self, later: "Edit") -> "Edit":
        """One edit that does what this and a later one of the same file do."""
        declared = self.declared.joined(later.declared)
        messages, sources = [*self.messages, *later.messages], [*self.sources, *later.sources]
        return self._replace(
            after=later.after, messages=messages, declared=declared, sources=sources
        )


def combine(earlier: dict[str, Edit], later: Iterable[Edit]) -> None:
    """Adds edits to those that are planned, which are kept by path and one for each file."""
    for edit in later:
        earlier[edit.path] = earlier[edit.path].followed_by(edit) if edit.path in earlier else edit


class Notice(NamedTuple):
    """Something that a fix left undone, and why."""

    path: str
    message: str


class Selection:
    """Narrows a fix to a scope's change and to some rules."""

    def __init__(
        self,
        repo: Repository,
        rules: Collection[str] | None = None,
        *,
        is_scoped: bool = True,
        relists: bool = False,
        rebuilds: bool = False,
    ) -> None:
        self.change = repo.change if is_scoped else None
        self.rules = rules
        self.relists = relists  # delisted notes come back
        self.rebuilds = rebuilds  # an index of prose may be written
        self._repo = repo
        self._earlier: dict[str, list[Document]] = {}
        self._old_texts: dict[str, list[str]] = {}
        self._new_lines: dict[Document, Counter[str]] = {}

    def tidies(self) -> bool:
        """Whether edits that no rule asks for are wanted."""
        return self.rules is None and not any(map(self._repo.is_a_note, self._repo.scope.named))

    def fixes(self, rule: str, path: str, line: int | None = None) -> bool:
        is_asked = (self.rules is None or rule in self.rules) and self._repo.is_asked_about(path)
        return is_asked and not self._repo.is_silenced(rule, path, line)

    def may_write(self, document: Document) -> bool:
        return not self.obstacle(document)

    def obstacle(self, document: Document) -> str:
        """Why no fix edits this file, or "". A symlink's target has its own turn."""
        snapshot = self._repo.snapshot
        if document.conflict_lines:
            return "it has a merge conflict"
        if document.path in snapshot.symlinks:
            return "it is a symlink"
        if document.path in snapshot.sparse:
            return "it is outside the sparse checkout"
        return ""

    def takes_note(self, path: str) -> bool:
        if self.change is None:
            return True
        if path not in self.change.written or self._is_only_moved(path, self.change):
            return False
        return not self._is_newly_archived(path, self.change)

    def _is_only_moved(self, path: str, change: Change) -> bool:
        """Moving a store is no reason to tidy it, and git should see renames."""
        document = self._repo.documents_by_path.get(path)
        if document is None or path not in change.moved_with_an_index:
            return False
        text = without_folders(document.text)
        return any(without_folders(version.text) == text for version in self._versions(path))

    def _is_newly_archived(self, path: str, change: Change) -> bool:
        """Moving a note to the archive is no reason to tidy it."""
        store = self._repo.store_holding(path)
        if not (store and path in change.added and is_in_archive(store.relative(path))):
            return False
        return any(is_inside(gone, store.path) for gone in change.deleted)

    def takes_new_note(self, path: str) -> bool:
        """Editing an old orphan, or moving its store, does not make it the change's to list."""
        if self.change is None:
            return True
        return path in self.change.added and path not in self.change.moved_with_an_index

    def takes_absent(self, path: str) -> bool:
        """Whether links to this missing file are the change's to mend."""
        return self.change is None or any(path in parent.files for parent in self.change.parents)

    def takes_line(self, document: Document, number: int) -> bool:
        """Whether `document.lines[number]` is new in the change."""
        if self.change is None:
            return True
        if document not in self._new_lines:
            old = Counter[str]()
            for version in self._versions(document.path):
                old |= Counter(version.lines)
            self._new_lines[document] = Counter(document.lines) - old
        return document.lines[number] in self._new_lines[document]

    def takes_lines(self, document: Document, start: int, stop: int) -> bool:
        """Whether these lines, in this order, are new in the change."""
        run = "\n".join(["", *document.lines[start:stop], ""])
        path = document.path
        if path not in self._old_texts:
            versions = self._versions(path)
            self._old_texts[path] = ["\n".join(["", *version.lines, ""]) for version in versions]
        return all(run not in text for text in self._old_texts[path])

    def _versions(self, path: str) -> list[Document]:
        if path not in self._earlier:
            parents = self.change.parents if self.change else ()
            old_path = self.change.moved_with_an_index.get(path, path) if self.change else path
            self._earlier[path] = [
                document
                for parent in parents
                for document in read_documents(parent, [old_path]).values()
            ]
        return self._earlier[path]


class NotesSelection(Selection):
    """Narrows a fix that works note by note to some notes."""

    def __init__(self, repo: Repository, paths: Collection[str]) -> None:
        super().__init__(repo, is_scoped=False)
        self._paths = paths

    def takes_note(self, path: str) -> bool:
        return path in self._paths


class FindingsSelection(Selection):
    """Narrows a fix to some findings, wherever they are and whatever change caused them."""

    def __init__(self, repo: Repository, findings: Collection[Finding]) -> None:
        super().__init__(repo, {finding.rule for finding in findings}, is_scoped=False)
        self._places = {(finding.rule, finding.path, finding.line) for finding in findings}

    def fixes(self, rule: str, path: str, line: int | None = None) -> bool:
        return (rule, path, line) in self._places
