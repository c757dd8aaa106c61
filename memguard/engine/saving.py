"""Saves a new note into the store that takes it, or a new version of a note."""

from memguard.basics.errors import MemguardError, NoStoreError
from memguard.display.quoting import quoted
from memguard.engine.project import open_project
from memguard.fixes.edit import Edit, Notice
from memguard.fixes.new_note import Draft, NewNote, new_note
from memguard.fixes.revise import Revision, revise
from memguard.fixes.verify import verified
from memguard.fixes.writer import Work, write
from memguard.memory.discovery import find_stores, guessed_stores, is_conventional, main_store
from memguard.memory.facts import Facts
from memguard.memory.settings import load_settings
from memguard.memory.store import Store
from memguard.repo.scope import open_scope, refuse_files
from memguard.rules.catalog import RULES


def save(draft: Draft, folder: str | None, start: str = ".") -> NewNote:
    """Write a note and its entry. Raises MemguardError for what must not be saved."""

    def plan_work() -> Work[NewNote]:
        facts, store = open_store(folder, start)
        new = new_note(facts, store, draft)
        edits, notices, _ = verified(facts, [*new.edits, *new.notices])
        return Work(new._replace(edits=edits, notices=notices), facts.snapshot, edits)

    return write(plan_work)


def update(path: str, revision: Revision, start: str = ".") -> tuple[list[Edit], list[Notice]]:
    """Revise the note at this path from the top. Raises MemguardError, and then writes nothing."""

    def plan_work() -> Work[tuple[list[Edit], list[Notice]]]:
        project = open_project(open_scope(start=start))
        facts = Facts(project.scope, project.settings, project.stores)
        store = facts.store_holding(path)
        if store is None or path not in store.notes:
            raise MemguardError(f"{quoted(path)} is not a note of a store, so edit the file itself")
        results = revise(facts, store, store.notes[path], revision)
        edits, notices, _ = verified(facts, results)
        if not edits and any(isinstance(result, Edit) for result in results):
            raise MemguardError(f"nothing was saved: the note is {notices[-1].message}")
        return Work((edits, notices), facts.snapshot if edits else None, edits)

    return write(plan_work)


def open_store(folder: str | None, start: str = ".") -> tuple[Facts, Store]:
    """The named store, or the repository's main one."""
    scope = open_scope([folder] if folder else [], start=start)
    refuse_files(scope)
    settings = load_settings(scope.snapshot, RULES)
    found = find_stores(scope.snapshot, settings, scope.named)
    found = found or [path for path in scope.named if is_conventional(path)]
    guessed = guessed_stores(scope.snapshot, settings, scope.named)
    if folder and len(found) == 1:
        path: str | None = found[0]
    else:
        path = main_store(scope.snapshot, found, "with --store", guessed)
    if path is None:
        raise NoStoreError(
            "no memory directory found; create one with `memguard init .claude/memory`"
        )
    facts = Facts(scope, settings, [path])
    return facts, facts.stores[0]
