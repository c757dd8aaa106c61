"""Saves a new note into the store that takes it, or a new version of a note."""

from memguard.display.quoting import quoted
from memguard.edit.edits import Edit, Notice
from memguard.edit.notes import Draft, NewNote, Revision, new_note, revise
from memguard.edit.safety import check_edits
from memguard.edit.writer import Work, write
from memguard.engine.opening import open_repository, with_usual_places
from memguard.errors import MemguardError, NoStoreError
from memguard.git.scope import open_scope, refuse_files
from memguard.memory.discovery import find_stores, guessed_stores, is_conventional, main_store
from memguard.memory.repository import Repository
from memguard.memory.settings import load_settings
from memguard.memory.store import Store
from memguard.rules.catalog import RULES


def save(draft: Draft, folder: str | None, start: str = ".") -> NewNote:
    """Writes a note and its entry. Raises MemguardError for what must not be saved."""

    def plan_work() -> Work[NewNote]:
        repo, store = open_store(folder, start)
        new = new_note(repo, store, draft)
        edits, notices, _ = check_edits(repo, [*new.edits, *new.notices])
        notices += _request_to_cite(repo, new.path, edits)
        return Work(new._replace(edits=edits, notices=notices), repo.snapshot, edits)

    return write(plan_work)


def update(path: str, revision: Revision, start: str = ".") -> tuple[list[Edit], list[Notice]]:
    """Revises the note at this path. Raises MemguardError, and then writes nothing."""

    def plan_work() -> Work[tuple[list[Edit], list[Notice]]]:
        repo = open_repository(open_scope(start=start))
        store = repo.store_holding(path)
        if store is None or path not in store.notes:
            raise MemguardError(f"{quoted(path)} is not a note of a store, so edit the file itself")
        results = revise(repo, store, store.notes[path], revision)
        edits, notices, _ = check_edits(repo, results)
        if not edits and any(isinstance(result, Edit) for result in results):
            raise MemguardError(f"nothing was saved: the note is {notices[-1].message}")
        notices += _request_to_cite(repo, path, edits)
        return Work((edits, notices), repo.snapshot if edits else None, edits)

    return write(plan_work)


def _request_to_cite(repo: Repository, path: str, edits: list[Edit]) -> list[Notice]:
    if not (edits and repo.has_records):
        return []
    from memguard.verify.reminder import request_to_cite

    request = request_to_cite(repo.overlaid({edit.path: edit.after for edit in edits}), path)
    return [Notice(path, request)] if request else []


def open_store(folder: str | None, start: str = ".") -> tuple[Repository, Store]:
    """Returns the named store, or the repository's main one."""
    scope = with_usual_places(open_scope([folder] if folder else [], start=start))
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
    repo = Repository(scope, settings, [path])
    return repo, repo.stores[0]
