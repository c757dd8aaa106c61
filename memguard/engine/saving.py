"""Saves a new note, revises one, or retires some, and finds the notes that someone names."""

import os
import posixpath
from collections.abc import Sequence
from typing import NamedTuple

from memguard.display.quoting import listed, quoted
from memguard.edit import retire as retiring
from memguard.edit.edits import Edit, Notice
from memguard.edit.notes import Draft, NewNote, Revision, new_note, revise
from memguard.edit.safety import check_edits
from memguard.edit.to_stage import paths_to_stage
from memguard.edit.writer import Work, write
from memguard.engine.opening import open_repository, with_usual_places
from memguard.errors import MemguardError, NoStoreError
from memguard.git.scope import open_scope, refuse_files
from memguard.memory.discovery import find_stores, guessed_stores, is_conventional, main_store
from memguard.memory.index import wiki_key
from memguard.memory.repository import Repository
from memguard.memory.retired import is_in_archive
from memguard.memory.settings import load_settings
from memguard.memory.store import Store
from memguard.places import is_markdown
from memguard.rules.catalog import RULES, rule_names
from memguard.system import path_from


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


class Retired(NamedTuple):
    edits: list[Edit]
    notices: list[Notice]
    to_stage: list[str]  # every path that the commit needs, the old ones of the notes too
    needs_force: bool = False  # git ignores some of them


def retire(
    notes: Sequence[str], newer: str | None = None, start: str = ".", *, writes: bool = True
) -> Retired:
    """Retires notes, each named by a path or a name. Raises MemguardError."""

    def plan_work() -> Work[Retired]:
        repo = _gather(notes, start)
        retired = _retirement(repo, notes, newer, start)
        return Work(retired, repo.snapshot if retired.edits else None, retired.edits)

    return write(plan_work, dry_run=not writes)


def _retirement(repo: Repository, notes: Sequence[str], newer: str | None, start: str) -> Retired:
    from memguard.engine.fixing import with_records

    paths = list(dict.fromkeys(_note_named(repo, typed, start) for typed in notes))
    successor = None if newer is None else _successor_named(repo, newer, start, paths)
    results = retiring.retire(repo, paths, successor)
    edits, notices, _ = with_records(repo, check_edits(repo, results))
    if not edits and any(isinstance(result, Edit) for result in results):
        raise MemguardError(f"nothing was retired: the files are {notices[-1].message}")
    if not edits:
        notices += (Notice(path, "is retired already") for path in paths)
    git = repo.snapshot.git
    if git is None:
        return Retired(edits, notices, [])
    to_stage = paths_to_stage(git, edits)
    ignored = sorted(git.ignored({edit.path for edit in edits if edit.moved_from} & {*to_stage}))
    notices += (Notice(path, "git ignores this path, so add it with `--force`") for path in ignored)
    return Retired(edits, notices, to_stage, bool(ignored))


def _gather(notes: Sequence[str], start: str) -> Repository:
    """All the memory, as any of it may link a note, with the stores that only a path shows."""
    files = [typed for typed in notes if os.path.isfile(os.path.join(start, typed))]
    scope = open_scope(files, start=start)
    if scope.no_git:
        scope = with_usual_places(open_scope(start=start))
    settings = load_settings(scope.snapshot, rule_names())
    stores = {*find_stores(scope.snapshot, settings)}
    stores.update(find_stores(scope.snapshot, settings, scope.named))
    return Repository(scope._replace(named=()), settings, sorted(stores))


def _note_named(repo: Repository, typed: str, start: str) -> str:
    path = file_named(repo, typed, start)
    store = repo.store_holding(path)
    if store and path in store.notes:
        return path
    if store and path in store.unreadable:
        raise MemguardError(f"{quoted(path)} cannot be read: {store.unreadable[path]}")
    if _is_an_index(store, path):
        raise MemguardError(f"{quoted(path)} is an index; name the notes that it lists")
    raise MemguardError(f"{quoted(path)} is not a note of a store, so edit it or delete it")


def _successor_named(repo: Repository, typed: str, start: str, retiring_now: Sequence[str]) -> str:
    """Returns the Markdown file that takes a note's place, such as a newer note or CLAUDE.md."""
    path = file_named(repo, typed, start)
    store = repo.store_holding(path)
    if path in retiring_now:
        raise MemguardError(f"{quoted(path)} cannot replace itself; `--for` takes the newer note")
    if not is_markdown(path) or _is_an_index(store, path):
        raise MemguardError(f"{quoted(path)} is not a note; `--for` takes the newer note")
    if store and store.is_retired(path) and repo.is_historical(path):
        raise MemguardError(f"{quoted(path)} is retired too; `--for` takes a current note")
    if store and path in store.notes and store.is_private(store.notes[path]):
        raise MemguardError(f"{quoted(path)} is private, so no shared file may link to it")
    return path


def _is_an_index(store: Store | None, path: str) -> bool:
    return store is not None and (path in store.indexes or path in store.leftovers)


def file_named(repo: Repository, typed: str, start: str) -> str:
    """Returns the file at a path from `start`, the root or a store, or a note by name."""
    snapshot = repo.snapshot
    paths = [_from_the_root(repo, folder, typed) for folder in (start, snapshot.root)]
    for path in paths:
        if path in snapshot.files:
            return path
    for find in (_current_notes, _archived_notes):
        found = [note for store in repo.stores for note in find(store, typed)]
        if len(found) > 1:
            choices = listed([quoted(path) for path in found])
            raise MemguardError(f"{quoted(typed)} may mean {choices}; give its path")
        if found:
            return found[0]
    if paths[0] in snapshot.folders:
        raise MemguardError(f"{quoted(typed)} is a folder; name the notes in it")
    if snapshot.is_taken_on_disk(paths[0]):
        raise MemguardError(f"{quoted(typed)} is ignored by git, or is outside the repository")
    raise MemguardError(f"there is no note {quoted(typed)}{_nearest_name(repo, typed)}")


def _from_the_root(repo: Repository, folder: str, typed: str) -> str:
    """Returns a typed path from the repository root, through any symlinks but the file itself."""
    above, name = os.path.split(os.path.join(folder, typed.replace("\\", "/")))
    full = os.path.join(os.path.realpath(above), name)
    return path_from(os.path.realpath(repo.snapshot.root), full)


def _current_notes(store: Store, typed: str) -> list[str]:
    in_store = posixpath.normpath(posixpath.join(store.path, typed))
    for path in (in_store, f"{in_store}.md"):
        if path in store.documents or path in store.unreadable:
            return [path]
    current = [path for path in store.notes if not is_in_archive(store.relative(path))]
    return [path for path in current if _has_name(store, path, typed)]


def _archived_notes(store: Store, typed: str) -> list[str]:
    """Returns an archived note of this name, as whoever repeats a command still names it."""
    name = typed.replace("\\", "/").rpartition("/")[2]
    archived = (path for path in store.notes if is_in_archive(store.relative(path)))
    return [path for path in archived if _has_name(store, path, name)][:1]


def _has_name(store: Store, path: str, typed: str) -> bool:
    note, key = store.notes[path], wiki_key(typed)
    if note.name == typed:
        return bool(typed)
    return bool(key) and "/" not in typed and key in (wiki_key(note.stem), wiki_key(note.name))


def _nearest_name(repo: Repository, typed: str) -> str:
    import difflib

    stems = [note.stem for _, note in repo.notes()]
    nearest = difflib.get_close_matches(posixpath.basename(typed).removesuffix(".md"), stems, n=1)
    return f"; the nearest name is {quoted(nearest[0])}" if nearest else ""
