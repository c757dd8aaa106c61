"""What a fix may touch: the lines and notes of a change, or some findings."""

from collections import Counter
from collections.abc import Collection

from memguard.git.change import Change
from memguard.markdown.document import Document
from memguard.memory.document_links import target_of_lost_symlink
from memguard.memory.generated import find_generated
from memguard.memory.kinds import INSTRUCTIONS
from memguard.memory.renamed_notes import without_folders
from memguard.memory.repository import Repository
from memguard.model import Finding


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
        """Returns why no fix edits this file, or "". A symlink's target has its own turn."""
        snapshot = self._repo.snapshot
        if document.conflict_lines:
            return "it has a merge conflict"
        if document.path in snapshot.symlinks:
            return "it is a symlink"
        if target_of_lost_symlink(snapshot, document):
            return "it is a symlink that was committed as a plain file"
        if document.path in snapshot.sparse:
            return "it is outside the sparse checkout"
        if self._repo.kind_of(document.path) != INSTRUCTIONS:
            return ""
        # Where the sources are memory, they get the same fix, and so the two stay alike.
        generated = find_generated(snapshot, document)
        if generated and not generated.is_made_of(self._repo.other_kinds):
            return f"it is generated from {generated.origin}"
        return ""

    def takes_note(self, path: str) -> bool:
        if self.change is None:
            return True
        return path in self.change.written and not self._is_only_moved(path, self.change)

    def _is_only_moved(self, path: str, change: Change) -> bool:
        """Whether a file only moved with its store. Untidied, git still sees a rename."""
        document = self._repo.documents_by_path.get(path)
        if document is None or path not in change.moved_with_an_index:
            return False
        text = without_folders(document.text)
        return any(without_folders(version.text) == text for version in self._versions(path))

    def takes_new_note(self, path: str) -> bool:
        """Whether the change adds a note. Editing it, or moving its store, does not count."""
        if self.change is None:
            return True
        return path in self.change.added and path not in self.change.moved_with_an_index

    def takes_any_absent(self) -> bool:
        """Whether `takes_absent` can be true. Most changes delete nothing."""
        change = self.change
        return change is None or bool(change.parents[1:] or change.gone_from_base)

    def takes_absent(self, path: str) -> bool:
        """Whether links to this missing file are the change's to fix."""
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
                for document in self._repo.authorship.documents_in(parent, [old_path]).values()
            ]
        return self._earlier[path]


class FindingsSelection(Selection):
    """Narrows a fix to some findings, wherever they are and whatever change caused them."""

    def __init__(self, repo: Repository, findings: Collection[Finding]) -> None:
        super().__init__(repo, {finding.rule for finding in findings}, is_scoped=False)
        self._places = {(finding.rule, finding.path, finding.line) for finding in findings}

    def fixes(self, rule: str, path: str, line: int | None = None) -> bool:
        return (rule, path, line) in self._places
