"""Finds the memory that is in no store: instruction files, Serena's memories and memory banks."""

from collections.abc import Sequence

from memguard.clients.claude.subagents import LOCAL_MEMORY
from memguard.clients.imports import imported_from
from memguard.git.snapshot import Snapshot
from memguard.memory.discovery import (
    instruction_files_in_store,
    is_for_memory,
    is_vendored,
    store_of,
)
from memguard.memory.kinds import INSTRUCTIONS, Kind, kinds_by_name, kinds_in
from memguard.memory.settings import Settings
from memguard.patterns import Patterns
from memguard.places import MARKDOWN_ENDINGS, is_markdown
from memguard.system import is_within


def find_documents(
    snapshot: Snapshot,
    settings: Settings,
    stores: Sequence[str],
    named: Sequence[str] = (),
    *,
    follows_imports: bool = True,
) -> dict[str, Kind]:
    """Returns the kind of each document, by path. A symlink is listed, and so is its target.

    `named` narrows them to some files and folders. Following imports may need a parser.
    """
    if not settings.kinds:
        return {}
    asked_for = [*named, *settings.stores]
    found = {
        path: kind
        for path, kind in kinds_in(snapshot).items()
        if kind.name in settings.kinds and _is_our_own(path, kind, asked_for)
    }
    if INSTRUCTIONS.name in settings.kinds:
        # It is checked for secrets and the like, but is no store: no fix may add to what is shared.
        local = (path for path in snapshot.markdown_files if LOCAL_MEMORY in path)
        found |= {path: INSTRUCTIONS for path in local if snapshot.files[path]}
    excluded = Patterns(settings.exclude)
    if follows_imports:
        importers = [path for path in found if found[path].has_imports and not excluded.match(path)]
        for path in imported_from(snapshot, importers):
            if _is_imported_memory(snapshot, path):
                found.setdefault(path, INSTRUCTIONS)
    if named:
        found = _narrowed(snapshot, settings, found, named)

    documents: dict[str, Kind] = {}
    for path, kind in found.items():
        real_path = snapshot.resolve(path)
        # What a symlink leads to outside the repository, or in a submodule, is not ours to check.
        if real_path is None or store_of(real_path, list(snapshot.submodules)) is not None:
            continue
        if excluded.match(path) or excluded.match(real_path) or _is_a_note(real_path, stores):
            continue
        if real_path in snapshot.files:
            documents.setdefault(real_path, kind)
        elif real_path in snapshot.folders:
            continue  # `.clinerules` may be a symlink to a folder.
        if not _is_a_note(path, stores):
            documents[path] = kind
    return dict(sorted(documents.items()))


def without_aliases(snapshot: Snapshot, paths: Sequence[str]) -> list[str]:
    """Returns each file once, under its own name. A symlink stays only if it leads nowhere."""
    kept = []
    for path in paths:
        real_path = snapshot.resolve(path)
        if real_path == path or real_path not in snapshot.files:
            kept.append(path)
    return kept


def _is_our_own(path: str, kind: Kind, asked_for: Sequence[str]) -> bool:
    """Whether a file is not vendored or a template, or someone has named its folder."""
    folder = kind.folder_above(path) or ""
    asked = store_of(path, asked_for) or ""
    return not is_vendored(folder[len(asked) :])


def _is_imported_memory(snapshot: Snapshot, path: str) -> bool:
    is_document = path.lower().endswith(MARKDOWN_ENDINGS)
    is_theirs = is_vendored(path.rpartition("/")[0])
    return is_document and not is_theirs and snapshot.resolve(path) in snapshot.files


def _narrowed(
    snapshot: Snapshot, settings: Settings, found: dict[str, Kind], named: Sequence[str]
) -> dict[str, Kind]:
    narrowed = {}
    for path, kind in found.items():
        names = (path, snapshot.resolve(path) or path)
        if any(is_within(name, place) for name in names for place in named):
            narrowed[path] = kind
    # Any other Markdown file that someone names is taken for instructions.
    for path in named:
        is_document = path in snapshot.files and path.lower().endswith(MARKDOWN_ENDINGS)
        if is_document and INSTRUCTIONS.name in settings.kinds and not kinds_by_name([path]):
            narrowed.setdefault(path, INSTRUCTIONS)
    return narrowed


def _is_a_note(path: str, stores: Sequence[str]) -> bool:
    """Whether a file surely is a note. For an instruction file, or in `docs`, the index decides."""
    store = store_of(path, stores)
    if store is None or instruction_files_in_store([path], store):
        return False
    return is_for_memory(store) and is_markdown(path)
