"""What a change does to the memory, apart from its findings and from how a comment words it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from memguard.clients.claude.budget import Usage
from memguard.display.quoting import quoted
from memguard.edit.catalog import FIX
from memguard.edit.diff import unified_diff
from memguard.edit.plan import plan
from memguard.edit.selection import Selection
from memguard.engine.report import Report
from memguard.errors import MemguardError
from memguard.markdown.document import Document
from memguard.memory import always_loaded
from memguard.memory.discovery import store_of
from memguard.memory.guards import all_guards
from memguard.memory.note import Note
from memguard.memory.renamed_notes import renamed_files
from memguard.memory.repository import Repository
from memguard.memory.settings import load_settings
from memguard.memory.store import Store
from memguard.memory.suppression import EVERY_RULE, ignores_in, is_marked_historical
from memguard.model import SEVERITIES
from memguard.rules.catalog import RULES
from memguard.secrets.scan import mask
from memguard.stale.notes_about import notes_to_reread

VERBS = ("added", "edited", "renamed", "removed")
_LEVELS = (*SEVERITIES, "off")
_EVERY_STALE_RULE = "stale-*"
_NAMES = {EVERY_RULE: "Every rule", _EVERY_STALE_RULE: "Every stale reference"}


class BudgetChange(NamedTuple):
    store: Store
    before: Usage | None
    after: Usage


class NoteChange(NamedTuple):
    verb: str
    note: Note
    old_path: str = ""


class ContextSize(NamedTuple):
    """The bytes that one client loads at the start."""

    client: str
    before: int
    after: int


class AddedLine(NamedTuple):
    path: str
    number: int
    text: str  # Its secrets are masked.


class Impact:
    """Each part is worked out when it is first asked for."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self._repo = report.repo
        self._base = report.base

    @property
    def has_news(self) -> bool:
        """Whether there is anything to tell a reviewer."""
        if self.report.current or self.removes_all_memory or self.confirmed:
            return True
        return bool(
            self.budgets or self.notes or self.turned_off or self.added_lines or self.context_sizes
        )

    @property
    def removes_all_memory(self) -> bool:
        had_some = bool(self._base and (self._base.stores or self._base.other_kinds))
        return had_some and not (self._repo.stores or self._repo.other_kinds)

    @cached_property
    def budgets(self) -> list[BudgetChange]:
        """The budgets of the stores that the change touches, or brings a finding to."""
        repo, stores = self._repo, self._repo.stores
        if repo.change:
            paths = [*repo.change.touched, *(finding.path for finding in self.report.current)]
            affected = {repo.store_holding(path) for path in paths}
            stores = [store for store in stores if store in affected]
        earlier = {
            self._moved.get(store.path, store.path): store.usage
            for store in (self._base.stores if self._base else [])
        }
        return [
            BudgetChange(store, earlier.get(store.path), store.usage)
            for store in stores
            if store.usage
        ]

    @cached_property
    def context_sizes(self) -> list[ContextSize]:
        """What each client always loads. It is empty for a change that leaves all that alone."""
        earlier = always_loaded.by_client(self._base) if self._base else {}
        total = always_loaded.total_bytes
        sizes = [
            ContextSize(client, total(earlier.get(client, [])), total(files))
            for client, files in always_loaded.by_client(self._repo).items()
        ]
        if self.added_lines or any(size.before != size.after for size in sizes):
            return [size for size in sizes if size.before or size.after]
        return []

    @cached_property
    def added_lines(self) -> list[AddedLine]:
        """The lines that the change adds to anything that always loads.

        A line that only moves among these files is not new. All of a newly imported file is.
        """
        if not (self._base and self._repo.change):
            return []
        earlier = always_loaded.by_any_client(self._base).values()
        known = Counter(line.strip() for document in earlier for line in document.lines)
        touched = self._repo.change.touched
        documents = always_loaded.by_any_client(self._repo).values()
        added = []
        # Untouched files claim their own lines first, so that a copy is found where it was made.
        for document in sorted(documents, key=lambda document: document.path in touched):
            new = []
            for index, line in enumerate(map(str.strip, document.lines)):
                known[line] -= 1
                if line and known[line] < 0:
                    new.append(index)
            # A secret that spans lines is known for one only in the whole text.
            masked = mask(document.text).split("\n") if new else []
            added += [AddedLine(document.path, index + 1, masked[index]) for index in new]
        return added

    @cached_property
    def notes(self) -> list[NoteChange]:
        """The notes that the change affects, in the order of `VERBS`."""
        if self._base is None:
            return []
        changes = []
        old_notes = {self._moved.get(note.path, note.path): note for _, note in self._base.notes()}
        for _, note in self._repo.notes():
            old = old_notes.pop(note.path, None)
            if old is None:
                changes.append(NoteChange("added", note))
            elif old.path != note.path:
                changes.append(NoteChange("renamed", note, old.path))
            elif old.document.raw != note.document.raw:
                changes.append(NoteChange("edited", note))
        present = self._repo.snapshot.files
        changes += [
            NoteChange("removed", old) for new, old in old_notes.items() if new not in present
        ]
        return sorted(changes, key=lambda change: VERBS.index(change.verb))

    @cached_property
    def related(self) -> dict[str, list[str]]:
        """The changed files that each document mentions, unless it changed too or is watched."""
        repo, change = self._repo, self._repo.change
        code = {
            path
            for path in (change.written if change else ())
            if store_of(path, repo.store_paths) is None and path not in repo.other_kinds
        }
        related = notes_to_reread(repo, change, code) if change and code else {}
        if not repo.has_records:
            return related
        from memguard.verify.due import is_watched

        return {path: files for path, files in related.items() if not is_watched(repo, path)}

    @cached_property
    def confirmed(self) -> dict[str, str]:
        """The documents that the change records as true, each with how much of it."""
        if not self._repo.has_records:
            return {}
        from memguard.verify.due import confirmed_by
        from memguard.verify.records import tally

        return {path: tally(one.entries) for path, one in sorted(confirmed_by(self._repo).items())}

    @cached_property
    def turned_off(self) -> list[str]:
        """A sentence for each rule, guard and setting that the change turns off."""
        if self._base is None:
            return []
        return [
            *_loosened_settings(self._base, self._repo),
            *_removed_guards(self._base, self._repo),
            *_new_ignores(self._base, self._repo, self._moved),
        ]

    @cached_property
    def fix_diff(self) -> str:
        if not self._repo.change:
            return ""
        return unified_diff(plan(self._repo, FIX, Selection(self._repo)).edits)

    @cached_property
    def _moved(self) -> dict[str, str]:
        return renamed_files(self._base, self._repo) if self._base else {}


def _loosened_settings(before: Repository, after: Repository) -> Iterator[str]:
    try:
        old, new = load_settings(before.snapshot, RULES), load_settings(after.snapshot, RULES)
    except MemguardError as error:
        yield f"The settings cannot be compared: {quoted(str(error))}"
        return
    for name, rule in RULES.items():
        old_level = old.rules.get(name, rule.severity)
        new_level = new.rules.get(name, rule.severity)
        if _LEVELS.index(new_level) > _LEVELS.index(old_level):
            yield f"`{name}` goes from {old_level} to {new_level}"
    exemptions = (
        ("exclude", old.exclude, new.exclude),
        ("unindexed", old.unindexed, new.unindexed),
        ("ignore-references", old.ignore_references, new.ignore_references),
        ("types", old.types, new.types),
    )
    for key, old_items, new_items in exemptions:
        for item in sorted(set(new_items) - set(old_items)):
            yield f"`{key}` gains {quoted(item)}"
    for kind in sorted(set(old.kinds) - set(new.kinds)):
        yield f"`kinds` loses `{kind}`"
    keeps_every_store = bool(old.stores) and set(old.stores) <= set(new.stores)
    if new.stores and not keeps_every_store:
        yield f"`stores` now names only {', '.join(map(quoted, new.stores))}"
    for key, old_limit, new_limit in zip(new.budget._fields, old.budget, new.budget, strict=True):
        if new_limit > old_limit:
            yield f"`budget.{key}` rises from {old_limit:,} to {new_limit:,}"


def _removed_guards(before: Repository, after: Repository) -> Iterator[str]:
    kept = {guard.summary for guard in all_guards(after)}
    for guard in all_guards(before):
        if guard.summary not in kept:
            what = f"{quoted(guard.summary)} of {quoted(guard.note.path)}"
            yield f"The guard {what} is removed or changed"


def _new_ignores(before: Repository, after: Repository, moved: Mapping[str, str]) -> Iterator[str]:
    earlier = {
        moved.get(path, path): _silenced(document)
        for path, document in before.documents_by_path.items()
    }
    for path, document in after.documents_by_path.items():
        for rule in _silenced(document) - earlier.get(path, Counter()):
            name = _NAMES.get(rule) or quoted(rule)
            yield f"{name} is ignored in {quoted(path)}"


def _silenced(document: Document) -> Counter[str]:
    counts = Counter[str]()
    if is_marked_historical(document):
        counts[_EVERY_STALE_RULE] = 1
    for ignore in ignores_in(document):
        for rule in ignore.rules:
            counts[rule] += len(ignore.marked) if ignore.marked else 1
    return counts
