"""Works out which notes name each file, with the text that the hook prints about them."""

import posixpath
from collections import Counter
from typing import Any

from memguard.agent.state import repository_in
from memguard.display.quoting import quoted
from memguard.git.path_index import PathIndex
from memguard.git.scope import open_scope
from memguard.memory.note import Note
from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.secrets.scan import mask_excerpt
from memguard.stale.paths import PATHS
from memguard.stale.paths.lookup import Reference, look_up
from memguard.stale.pipeline import mentions_in

_LONGEST_TEXT = 300


class _RepositoryWithoutHistory(Repository):
    """Knows only the files that are here, as a long history would keep the agent waiting."""

    gone_paths = PathIndex(files=(), folders=())


def build_recall_table(root: str) -> dict[str, Any]:
    """Returns the `notes`, and `files`: each file's quoted path and notes' numbers, best first."""
    found = repository_in(open_scope(start=root))
    if found is None:
        return {"notes": [], "files": {}}
    repo = _RepositoryWithoutHistory(found.scope, found.settings, found.store_paths)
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
    return (retired - current).union(filter(repo.is_historical, repo.documents_by_path))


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
