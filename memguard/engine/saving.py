"""Saves a new note into the store that takes it."""

from memguard.basics.errors import NoStoreError
from memguard.fixes.new_note import Draft, NewNote, new_note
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


def open_store(folder: str | None, start: str = ".") -> tuple[Facts, Store]:
    """The named store, or the repository's main one."""
    scope = open_scope([folder] if folder else [], start=start)
    refuse_files(scope)
    settings = load_settings(scope.snapshot, RULES)
    found = find_stores(scope.snapshot, settings, scope.named)
    found = found or [path for path in scope.named if is_conventional(path)]
    guessed = guessed_stores(scope.snapshot, settings, scope.named)
    path = found[0] if folder and len(found) == 1 else main_store(found, "with --store", guessed)
    if path is None:
        raise NoStoreError("no memory directory found; create one with `memguard init`")
    facts = Facts(scope, settings, [path])
    return facts, facts.stores[0]
