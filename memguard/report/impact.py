"""What a change does to the memory, apart from how a comment words it."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from memguard.basics.findings import Finding
from memguard.clients.claude.budget import Usage
from memguard.engine.novelty import renamed_files
from memguard.engine.report import Report
from memguard.fixes.catalog import FIX
from memguard.fixes.diff import unified_diff
from memguard.fixes.edit import Selection
from memguard.fixes.plan import plan
from memguard.memory.discovery import store_of
from memguard.memory.facts import Facts
from memguard.memory.note import Note
from memguard.memory.store import Store
from memguard.report.loosening import loosenings
from memguard.stale.notes_about import mentions_of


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
        self._facts, self._base = report.facts, report.base
        self.stale = [finding for finding in report.current if finding.is_stale]
        self.pushed_out = [one for one in report.current if one.rule == "budget-exceeded"]
        self.others = [
            one for one in report.current if not one.is_stale and one.rule != "budget-exceeded"
        ]

    @property
    def has_news(self) -> bool:
        return bool(self.report.current or self.budgets or self.notes or self.turned_off)

    @cached_property
    def budgets(self) -> list[BudgetChange]:
        """Of the stores that it touches, or brings a finding to."""
        facts, change = self._facts, self._facts.change
        touched = {store_of(path, facts.store_paths) for path in change.touched} if change else None
        earlier = {
            self._moved.get(store.path, store.path): store.usage
            for store in (self._base.stores if self._base else ())
        }
        troubled, budgets = {finding.store for finding in self.report.current}, []
        for store in facts.stores:
            lost = [finding for finding in self.pushed_out if finding.store == store.path]
            if store.usage and (touched is None or store.path in touched | troubled):
                is_imported = facts.wiring(store).kind == "import"
                budgets.append(
                    BudgetChange(store, earlier.get(store.path), store.usage, is_imported, lost)
                )
        return budgets

    @cached_property
    def notes(self) -> list[NoteChange]:
        return list(self._note_changes(self._base)) if self._base else []

    @cached_property
    def related(self) -> dict[str, list[str]]:
        """The changed files that each note is about, less the notes that are listed already."""
        facts, listed = self._facts, {one.note.path for one in self.notes}
        changed = facts.change.written if facts.change else ()
        code = {path for path in changed if store_of(path, facts.store_paths) is None}
        related: dict[str, list[str]] = {}
        for reference, path in mentions_of(facts, code, is_strict=True) if code else ():
            note = reference.document.path
            if note not in listed and path not in related.get(note, ()):
                related.setdefault(note, []).append(path)
        return related

    @cached_property
    def turned_off(self) -> list[str]:
        return list(loosenings(self._base, self._facts, self._moved)) if self._base else []

    @cached_property
    def fix_diff(self) -> str:
        if not self._facts.change:
            return ""
        return unified_diff(plan(self._facts, FIX, Selection(self._facts)).edits)

    @cached_property
    def _moved(self) -> dict[str, str]:
        return renamed_files(self._base, self._facts) if self._base else {}

    def _note_changes(self, base: Facts) -> Iterator[NoteChange]:
        old = {self._moved.get(note.path, note.path): note for _, note in base.notes()}
        for _, note in self._facts.notes():
            was = old.pop(note.path, None)
            if was is None:
                yield NoteChange("added", note)
            elif was.path != note.path:
                yield NoteChange("renamed", note, was.path)
            elif was.document.raw != note.document.raw:
                yield NoteChange("edited", note)
        gone = (note for path, note in old.items() if path not in self._facts.snapshot.files)
        yield from (NoteChange("removed", note) for note in gone)
