"""What a change does to the memory, apart from how a comment words it."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from memguard.clients.claude.budget import Usage
from memguard.edit.catalog import FIX
from memguard.edit.diff import unified_diff
from memguard.edit.model import Selection
from memguard.edit.plan import plan
from memguard.engine.novelty import renamed_files
from memguard.engine.report import Report
from memguard.memory.discovery import store_of
from memguard.memory.note import Note
from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.model import Finding
from memguard.report import context_change
from memguard.report.context_change import AddedLine, ContextSize
from memguard.report.loosening import loosenings
from memguard.report.priority import by_cost
from memguard.stale.notes_about import notes_to_reread


class BudgetChange(NamedTuple):
    store: Store
    before: Usage | None
    after: Usage
    is_imported: bool
    pushed_out: list[Finding]


class NoteChange(NamedTuple):
    verb: str
    note: Note
    old_path: str = ""


class Impact:
    def __init__(self, report: Report) -> None:
        self.report = report
        self._repo = report.repo
        self._base = report.base
        self.stale: list[Finding] = []
        self.pushed_out: list[Finding] = []
        self.others: list[Finding] = []
        for finding in by_cost(report.current):
            if finding.is_stale:
                self.stale.append(finding)
            elif finding.rule == "budget-exceeded":
                self.pushed_out.append(finding)
            else:
                self.others.append(finding)

    @property
    def has_news(self) -> bool:
        """Whether there is anything to tell a reviewer."""
        changes = (self.budgets, self.notes, self.turned_off, self.context_sizes, self.added_lines)
        return bool(self.report.current) or any(changes) or self.removes_all_memory

    @property
    def removes_all_memory(self) -> bool:
        had_some = bool(self._base and (self._base.stores or self._base.other_kinds))
        return had_some and not (self._repo.stores or self._repo.other_kinds)

    @cached_property
    def budgets(self) -> list[BudgetChange]:
        """The budgets of the stores that the change touches, or brings a finding to."""
        earlier = {}
        if self._base:
            for store in self._base.stores:
                earlier[self._moved.get(store.path, store.path)] = store.usage
        budgets = []
        for store in self._affected_stores():
            if store.usage is None:
                continue
            is_imported = self._repo.wiring(store).loads_whole
            lost = [finding for finding in self.pushed_out if finding.store == store.path]
            before = earlier.get(store.path)
            budgets.append(BudgetChange(store, before, store.usage, is_imported, lost))
        return budgets

    @cached_property
    def context_sizes(self) -> list[ContextSize]:
        """What each client always loads. It is empty for a change that leaves all that alone."""
        sizes = context_change.context_sizes(self._base, self._repo)
        is_changed = any(size.before != size.after for size in sizes)
        return sizes if is_changed or self.added_lines else []

    @cached_property
    def added_lines(self) -> list[AddedLine]:
        """The lines that the change adds to anything that always loads."""
        return context_change.added_lines(self._base, self._repo) if self._base else []

    @cached_property
    def added_instructions(self) -> list[AddedLine]:
        """The added lines, less the entries of the notes that the change itself brings or edits."""
        changed_notes = {change.note.path for change in self.notes}
        expected = {
            (index.path, entry.line)
            for store in self._repo.stores
            for index in store.indexes.values()
            for entry in index.entries
            if entry.path in changed_notes
        }
        return [line for line in self.added_lines if (line.path, line.number) not in expected]

    @cached_property
    def notes(self) -> list[NoteChange]:
        return list(self._note_changes(self._base)) if self._base else []

    @cached_property
    def related(self) -> dict[str, list[str]]:
        """The changed files that each document is about, less the documents that changed too."""
        change = self._repo.change
        if not (change and self.changed_code):
            return {}
        return notes_to_reread(self._repo, change, self.changed_code)

    @cached_property
    def changed_code(self) -> set[str]:
        """The files that the change adds or edits, and that are not memory."""
        repo = self._repo
        if repo.change is None:
            return set()
        return {
            path
            for path in repo.change.written
            if store_of(path, repo.store_paths) is None and path not in repo.other_kinds
        }

    @cached_property
    def turned_off(self) -> list[str]:
        return list(loosenings(self._base, self._repo, self._moved)) if self._base else []

    @cached_property
    def fix_diff(self) -> str:
        if not self._repo.change:
            return ""
        return unified_diff(plan(self._repo, FIX, Selection(self._repo)).edits)

    @cached_property
    def _moved(self) -> dict[str, str]:
        return renamed_files(self._base, self._repo) if self._base else {}

    def _affected_stores(self) -> list[Store]:
        repo = self._repo
        if repo.change is None:
            return repo.stores
        paths = [*repo.change.touched, *(finding.path for finding in self.report.current)]
        affected = {repo.store_holding(path) for path in paths}
        return [store for store in repo.stores if store in affected]

    def _note_changes(self, base: Repository) -> Iterator[NoteChange]:
        old_notes = {self._moved.get(note.path, note.path): note for _, note in base.notes()}
        for _, note in self._repo.notes():
            old = old_notes.pop(note.path, None)
            if old is None:
                yield NoteChange("added", note)
            elif old.path != note.path:
                yield NoteChange("renamed", note, old.path)
            elif old.document.raw != note.document.raw:
                yield NoteChange("edited", note)
        for path, old in old_notes.items():
            if path not in self._repo.snapshot.files:
                yield NoteChange("removed", old)
