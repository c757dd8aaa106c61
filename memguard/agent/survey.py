"""Builds the overview and the recall table, from the same discovery as `check` uses."""

import contextlib
import os
import posixpath
import time
from collections import Counter
from typing import Any

from memguard.agent.overview import Overview
from memguard.agent.state import Checkout, Signature, last_change, signature
from memguard.clients.catalog import USUAL_PLACES
from memguard.display.quoting import quoted
from memguard.engine.project import Project, open_project
from memguard.errors import NoStoreError
from memguard.git.cache import digest
from memguard.git.path_index import PathIndex
from memguard.git.scope import Scope, open_scope
from memguard.memory.discovery import may_declare_a_guard, read_markdown_in, store_of
from memguard.memory.note import Note
from memguard.memory.repository import Repository
from memguard.memory.settings import SETTINGS_FILES
from memguard.memory.store import Store
from memguard.secrets.scan import mask_excerpt
from memguard.stale.kinds.path import PATHS
from memguard.stale.path_lookup import Reference, look_up
from memguard.stale.pipeline import mentions_in

_CLOCK_TICK = 20_000_000  # In nanoseconds. The times of files lag behind the clock by up to this.
_LONGEST_TEXT = 300


def project_in(scope: Scope) -> Project | None:
    """Returns the project, or None if there is no memory."""
    try:
        return open_project(scope)
    except NoStoreError:
        return None


def build_overview(checkout: Checkout, installation: object) -> tuple[Overview, bool]:
    """Returns a new overview, and whether it may be saved: no watched file changed meanwhile."""
    started = time.time_ns() - _CLOCK_TICK
    scope = open_scope(start=checkout.root)
    snapshot = scope.snapshot
    project = project_in(scope)
    stores = list(project.stores) if project else []
    documents = list(project.documents) if project else []
    has_guards = any(map(may_declare_a_guard, read_markdown_in(snapshot, stores).values()))

    notes = [path for path in snapshot.markdown_files if store_of(path, stores) is not None]
    sources = _signatures(checkout, [*notes, *SETTINGS_FILES])
    recall_key = digest(repr([installation, stores, sources, sorted(snapshot.files)]))

    folders = [folder for folder in snapshot.folders if store_of(folder, stores) is not None]
    folders += [*stores, *USUAL_PLACES]
    # A store in an unusual place comes with a commit, a pull or `git add`, and each writes this.
    git_index = os.path.join(checkout.git_dir, "index")
    others = [*documents, ".gitignore", git_index, *folders, *_subfolders(checkout, folders)]
    watched = sources | _signatures(checkout, others)

    finished = time.time_ns()
    is_settled = not any(started <= last_change(signed) <= finished for signed in watched.values())
    return Overview(stores, documents, has_guards, recall_key, started, watched), is_settled


def _signatures(checkout: Checkout, paths: list[str]) -> dict[str, Signature]:
    full_paths = [os.path.join(checkout.root, path) for path in paths]
    return {full_path: signature(full_path) for full_path in full_paths}


def _subfolders(checkout: Checkout, folders: list[str]) -> list[str]:
    """Returns the subfolders on disk. Git lists no empty one, yet the next note may go there."""
    found: list[str] = []
    for folder in folders:
        full_path = os.path.join(checkout.root, folder)
        with contextlib.suppress(OSError), os.scandir(full_path) as children:
            found += [child.path for child in children if child.is_dir() and child.name != ".git"]
    return found


class _RepositoryWithoutHistory(Repository):
    """Knows only the files that are here, as a long history would keep the agent waiting."""

    gone_paths = PathIndex(files=(), folders=())


def build_recall_table(root: str) -> dict[str, Any]:
    """Returns the `notes`, and `files`: each file's quoted path and notes' numbers, best first."""
    project = project_in(open_scope(start=root))
    if project is None:
        return {"notes": [], "files": {}}
    repo = _RepositoryWithoutHistory(project.scope, project.settings, project.stores)
    retired = not_current(repo)
    notes = [
        (store, note)
        for store, note in repo.notes()
        if note.path not in retired and not note.document.conflict_lines
    ]
    numbers = {note.document: number for number, (_, note) in enumerate(notes)}
    mentions_by_file: dict[str, Counter[int]] = {}
    for reference in look_up(repo, mentions_in(PATHS, repo, numbers)):
        if file := _file_named(repo, reference):
            mentions_by_file.setdefault(file, Counter())[numbers[reference.document]] += 1

    files = {}
    for file, mentions in mentions_by_file.items():
        order = {number: _order(notes[number][1], count) for number, count in mentions.items()}
        files[file] = [quoted(file, _LONGEST_TEXT), sorted(order, key=order.__getitem__)]
    return {"notes": [_row(store, note) for store, note in notes], "files": files}


def not_current(repo: Repository) -> set[str]:
    """Returns the retired documents, and the notes whose every entry is in a retired part."""
    retired, current = set(), set()
    for store in repo.stores:
        for index in store.indexes.values():
            for entry in index.entries:
                if store.is_in_retired_part(index, index.outline.owners[entry.start]):
                    retired.add(entry.path)
                else:
                    current.add(entry.path)
    return (retired - current).union(filter(repo.is_only_a_record, repo.documents_by_path))


def _file_named(repo: Repository, reference: Reference) -> str | None:
    """Returns the one file that is meant: None for a folder, an ambiguous name or another note."""
    if reference.query.is_folder or len(reference.found) > 1:
        return None
    if not reference.found:  # Git may ignore the file, or the agent may be about to create it.
        return posixpath.join(reference.package, reference.query.tail)
    real_path = repo.snapshot.resolve(reference.found[0])
    if real_path not in repo.snapshot.files:
        return None
    store = repo.store_holding(real_path)
    return None if store and real_path in store.documents else real_path


def _order(note: Note, mentions: int) -> tuple[bool, int, int, str]:
    return note.type != "feedback", note.rank, -mentions, note.path


def _row(store: Store, note: Note) -> dict[str, str]:
    line = f"- {quoted(note.path, _LONGEST_TEXT)}"
    if note.type == "feedback":
        line += " (feedback)"
    if description := note.description or note.heading or note.name:
        line += f": {quoted(mask_excerpt(description, note.document.text), _LONGEST_TEXT)}"
    subagent = posixpath.basename(store.path) if store.is_subagent else ""
    return {"path": note.path, "subagent": subagent, "line": line}
