"""Finds the memory of a repository: its stores, and the documents that are in none."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memguard.clients.claude.subagents import LOCAL_MEMORY, subagent_scope
from memguard.clients.imports import imported_from
from memguard.errors import MemguardError, NoStoreError
from memguard.git.snapshot import Snapshot, folders_above
from memguard.memory.kinds import INSTRUCTIONS, SKILLS, Kind, kinds_by_name, kinds_in
from memguard.memory.settings import Settings
from memguard.patterns import Patterns
from memguard.places import (
    DEFAULT_STORE,
    EVERYWHERE_STORE,
    INDEX_LINK,
    MARKDOWN_ENDINGS,
    SUBAGENT_STORES,
    USUAL_STORES,
    is_markdown,
)
from memguard.system import is_within
from memguard.text import regex

_CONVENTIONAL = regex(
    rf"(?:^|/)(?:{'|'.join(map(re.escape, USUAL_STORES))}"
    rf"|{re.escape(SUBAGENT_STORES)}/[^/]+(?=/))(?=/|$)"
)
_NOT_OUR_OWN = regex(
    r"node_modules|bower_components|site-packages|\.?venv|vendor(?:ed)?|(?:third|3rd)[-_]?party"
    r"|test[-_]?data|(?:.*[-_.])?(?:fixtures?|templates?)_*|.*\{\{.*",
    re.IGNORECASE,
)
_FIRST_IN_ITEM = regex(
    r"^[ \t]*(?:[-*+]|\d+[.)]) +[^\w\[`\n]{0,8}"
    r"(?:\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*\]\(<?([^()<>\n]+)>?\)|`([^`\n]+)`)",
    re.MULTILINE,
)
_ANY_LINK = regex(r"\]\(<?([^()<>\n]+)>?\)")
_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?\s*---\s")
_TYPE_OF_A_NOTE = re.compile(rb"""(?m)^ *type: *["']?(?:user|feedback|project|reference)\b""")


class _Discovered(NamedTuple):
    plain: list[str]  # These have a conventional name, or an index of the notes beside it.
    of_subfolders: list[str]  # These have an index whose notes are all in subfolders.


def find_stores(snapshot: Snapshot, settings: Settings, named: Sequence[str] = ()) -> list[str]:
    """Returns the stores that the command line names, else the settings, else all there are."""
    stores = set()
    for path in named or settings.stores:
        if path in snapshot.files and path not in snapshot.symlinks:
            stores.update(_stores_around(snapshot, settings, path))
        else:
            stores.update(_stores_at(snapshot, path))
    if not (named or settings.stores):
        stores.update(*_discover(snapshot))
    excluded = Patterns(settings.exclude)
    return sorted(store for store in stores if not (store and excluded.match(store + "/")))


def guessed_stores(snapshot: Snapshot, settings: Settings, named: Sequence[str] = ()) -> set[str]:
    """Returns the stores that nobody named, known only by links into their subfolders."""
    return set(_discover(snapshot).of_subfolders) - {*named, *settings.stores}


def main_store(
    snapshot: Snapshot, stores: Sequence[str], how_to_name: str, guessed: Iterable[str] = ()
) -> str | None:
    """Returns the store for new notes: not a subagent's, and a guessed one only if it must be."""
    shared = [store for store in stores if not is_subagent(store)]
    shared = sorted(set(shared).difference(guessed)) or shared
    if EVERYWHERE_STORE in shared and _has_taken_over(snapshot, shared):
        return EVERYWHERE_STORE
    if DEFAULT_STORE in shared:
        return DEFAULT_STORE
    if len(shared) > 1:
        raise MemguardError(
            f"there are several stores; name one of {', '.join(shared)} {how_to_name}"
        )
    return shared[0] if shared else None


def has_index_link(snapshot: Snapshot) -> bool:
    return snapshot.resolve(INDEX_LINK) == f"{EVERYWHERE_STORE}/MEMORY.md"


def _has_taken_over(snapshot: Snapshot, stores: Sequence[str]) -> bool:
    """Whether a move is done, although the old folder may still hold uncommitted notes."""
    with_an_index = [store for store in stores if f"{store}/MEMORY.md" in snapshot.files]
    return with_an_index == [EVERYWHERE_STORE] or has_index_link(snapshot)


def store_of(path: str, stores: Sequence[str]) -> str | None:
    """Returns the innermost of these stores that holds a path."""
    holders = [store for store in stores if path.startswith(store) and is_within(path, store)]
    return max(holders, key=len, default=None)


def is_conventional(folder: str) -> bool:
    found = _CONVENTIONAL.search(folder + "/")
    return found is not None and found.end() == len(folder)


def is_subagent(folder: str) -> bool:
    return bool(subagent_scope(folder))


def is_for_memory(folder: str) -> bool:
    """Whether a folder is only for notes, unlike a `docs` with an index among other Markdown."""
    return posixpath.basename(folder).lower() not in ("", "docs", "doc", ".claude", ".agents")


def instruction_files_in_store(paths: Iterable[str], store: str) -> dict[str, Kind]:
    """Returns the files of a store that are named as memory of another kind, such as AGENTS.md.

    Where a memory bank or the like has been given an index, its files are notes.
    """
    if kinds_by_name([f"{store}/MEMORY.md"]):
        return {}
    return kinds_by_name(list(paths))


def is_vendored(folder: str) -> bool:
    """Whether a folder is, or lies in, vendored code, a test's fixture or a template."""
    return any(_NOT_OUR_OWN.fullmatch(name) for name in folder.split("/"))


def read_markdown_in(snapshot: Snapshot, stores: Sequence[str]) -> dict[str, bytes]:
    """Returns the content of each readable Markdown file in these stores."""
    prefixes = tuple(f"{store}/" if store else "" for store in stores)
    paths = [path for path in snapshot.markdown_files if path.startswith(prefixes)]
    return {path: raw for path, raw in snapshot.read_many(paths) if isinstance(raw, bytes)}


def stored_blob(snapshot: Snapshot, path: str) -> str:
    """Returns the id of the blob that a file is read from, or "" if it is read from elsewhere."""
    is_plain = path in snapshot.files and path not in snapshot.symlinks
    return snapshot.blob_of(path) if is_plain and not snapshot.from_disk else ""


def may_declare_a_guard(content: bytes) -> bool:
    """Whether a file has both keys under which a guard stands, `memguard` and `guard`."""
    return b"memguard" in content and re.search(rb"\bguard\W*:", content) is not None


def explain_absence(snapshot: Snapshot, path: str) -> NoStoreError:
    """Returns why there is no memory at a path that someone named."""
    is_file = path in snapshot.files or snapshot.read_uncommitted(path) is not None
    if is_file and snapshot.git and snapshot.git.ignored([path]):
        return NoStoreError(f"git ignores {path}, so it cannot be committed")
    if is_file:
        return NoStoreError(f"{path} is a file, but not Markdown that this scope holds")
    if snapshot.git and snapshot.git.ignore_rules([f"{path}/MEMORY.md"]):
        return NoStoreError(f"git ignores {path}, so none of its notes can be committed")
    return NoStoreError(f"{path or '.'} is not a folder with notes or a MEMORY.md")


def _stores_around(snapshot: Snapshot, settings: Settings, file: str) -> list[str]:
    """Returns the store of a note that is named as a file."""
    stores = find_stores(snapshot, settings._replace(stores=()))
    stores += [store for folder in settings.stores for store in _stores_at(snapshot, folder)]
    store = store_of(file, stores)
    if store is None or not is_markdown(file):
        return []
    return [] if instruction_files_in_store([file], store) else [store]


def _stores_at(snapshot: Snapshot, folder: str) -> list[str]:
    """Returns the stores that a folder or a pattern stands for."""
    is_pattern = any(character in folder for character in "*?[")
    if is_pattern and folder not in snapshot.folders:
        wanted = Patterns([f"/{folder}/"])
        matching = {found for found in snapshot.folders if wanted.match(found + "/")}
        outermost = [found for found in matching if posixpath.dirname(found) not in matching]
        return [found for found in outermost if not holds_another_kind(snapshot, found)]

    folder = snapshot.resolve(folder) or folder
    has_index = posixpath.join(folder, "MEMORY.md") in snapshot.files
    if is_conventional(folder):
        return [folder] if folder in snapshot.folders or folder in snapshot.symlinks else []
    if folder and has_index and not holds_another_kind(snapshot, folder):
        return [folder]
    plain, of_subfolders = _discover(snapshot)
    below = [store for store in (*plain, *of_subfolders) if is_within(store, folder)]
    if below:
        return below
    if not folder:
        return [""] if has_index else []
    has_notes = any(is_within(path, folder) for path in snapshot.markdown_files)
    return [folder] if has_notes and not holds_another_kind(snapshot, folder) else []


def holds_another_kind(snapshot: Snapshot, folder: str) -> bool:
    """Whether a folder has memory of another kind, and no sign of being a store as well."""
    index = f"{folder}/MEMORY.md"
    if index in snapshot.files and not kinds_by_name([index]):
        return False
    of_a_kind = kinds_in(snapshot)
    by_name = {snapshot.resolve(path) or path for path in of_a_kind}
    importers = [path for path, kind in of_a_kind.items() if kind.has_imports]
    imported = imported_from(snapshot, importers).intersection(snapshot.markdown_files)
    if not any(is_within(path, folder) for path in by_name | imported):
        return False
    siblings = {path for path in snapshot.markdown_files if posixpath.dirname(path) == folder}
    return not _has_a_typed_note(snapshot, siblings - by_name)


def _discover(snapshot: Snapshot) -> _Discovered:
    conventional = set()
    indexes = []
    for path in [*snapshot.markdown_files, *sorted(snapshot.symlinks)]:
        found = _CONVENTIONAL.search(path) if "memory" in path else None
        if found and (path.endswith(".md") or path in snapshot.symlinks):
            folder = path[: found.end()]
            conventional.add(snapshot.resolve(folder) or folder)
        elif path.endswith("MEMORY.md") and posixpath.basename(path) == "MEMORY.md":
            indexes.append(path)
    indexes = [path for path in indexes if SKILLS.folder_above(path) is None]
    probes = [
        _IndexProbe(snapshot, path, raw)
        for path, raw in snapshot.read_many(indexes)
        if isinstance(raw, bytes)
    ]
    plain = list(conventional)
    if snapshot.symlinks:  # Only a symlink can lead to a folder that is not there.
        plain = [store for store in plain if snapshot.exists(store) or store in snapshot.symlinks]
    plain += _outermost({probe.folder for probe in probes if probe.lists_siblings()})
    of_subfolders = {probe.folder for probe in probes if _is_store_of_subfolders(probe, plain)}
    return _Discovered(plain, _outermost(of_subfolders))


def _is_store_of_subfolders(probe: "_IndexProbe", plain_stores: list[str]) -> bool:
    folder = probe.folder
    for store in plain_stores:
        if is_within(store, folder) or (is_within(folder, store) and is_for_memory(store)):
            return False
    if is_vendored(folder) or kinds_by_name([f"{folder}/MEMORY.md"]):
        return False
    return probe.lists_notes_in_subfolders()


def _outermost(folders: set[str]) -> list[str]:
    """Leaves out the folders inside a store, as an index there is one of its sub-indexes."""
    holders = set(filter(is_for_memory, folders))
    return [folder for folder in folders if holders.isdisjoint(folders_above(folder))]


class _IndexProbe:
    """Tells an index of notes from any other `MEMORY.md` by its links, without a parser."""

    def __init__(self, snapshot: Snapshot, path: str, content: bytes) -> None:
        self._snapshot = snapshot
        self._path = path
        self.folder = posixpath.dirname(path)
        text = content.decode("utf-8-sig", errors="replace")
        self._listed = self._files(link or code for link, code in _FIRST_IN_ITEM.findall(text))
        self._linked = self._files(_ANY_LINK.findall(text))

    def lists_siblings(self) -> bool:
        """Whether it lists a file beside it, or links one that has front matter."""
        if any(map(self._is_sibling, self._listed)):
            return True
        siblings = filter(self._is_sibling, self._linked)
        return bool(_with_front_matter(self._snapshot, siblings))

    def lists_notes_in_subfolders(self) -> bool:
        """Whether it links notes below it. The folder or a page must show that they are notes."""
        if self._listed and "memor" in posixpath.basename(self.folder).lower():
            return True
        return _has_a_typed_note(self._snapshot, self._listed | self._linked)

    def _is_sibling(self, path: str) -> bool:
        return posixpath.dirname(path) == self.folder

    def _files(self, destinations: Iterable[str]) -> set[str]:
        from urllib.parse import unquote

        files = set()
        for destination in destinations:
            name = unquote(destination.partition("#")[0].strip().removeprefix("./"))
            path = posixpath.join(self.folder, name)
            if name.endswith(".md") and path != self._path and path in self._snapshot.files:
                files.add(path)
        return files


def _has_a_typed_note(snapshot: Snapshot, paths: Iterable[str]) -> bool:
    """Whether a file has a note's type, which pages of a site and issue templates lack."""
    return any(map(_TYPE_OF_A_NOTE.search, _with_front_matter(snapshot, paths)))


def _with_front_matter(snapshot: Snapshot, paths: Iterable[str]) -> list[bytes]:
    """Returns the contents of those of the files that begin with front matter."""
    contents = (content for _, content in snapshot.read_many(paths))
    return [raw for raw in contents if isinstance(raw, bytes) and _FRONT_MATTER.match(raw)]


def find_documents(
    snapshot: Snapshot,
    settings: Settings,
    stores: Sequence[str],
    named: Sequence[str] = (),
    *,
    follows_imports: bool = True,
) -> dict[str, Kind]:
    """Returns the kind of each document outside a store. A symlink and its target are both listed.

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
