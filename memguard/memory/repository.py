"""All that rules and fixes may know about one snapshot. The costly parts are gathered on demand."""

import codecs
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from memguard.clients.claude.imports import imported_files
from memguard.clients.claude.wiring import Wiring, find_wiring
from memguard.errors import UnreadableError
from memguard.git.change import Change
from memguard.git.history import History
from memguard.git.path_index import PathIndex, index_gone, index_present
from memguard.git.scope import Scope
from memguard.git.snapshot import Snapshot
from memguard.markdown.document import Document
from memguard.memory.authorship import Authorship
from memguard.memory.discovery import find_stores, guessed_stores, is_for_memory, store_of
from memguard.memory.documents import find_documents, without_aliases
from memguard.memory.kinds.model import STORE, Kind
from memguard.memory.lineage import Lineage
from memguard.memory.note import Note
from memguard.memory.retired import is_retired_note
from memguard.memory.settings import Settings
from memguard.memory.store import DocumentCache, Store, load_stores, parse_document
from memguard.memory.suppression import Suppressions
from memguard.patterns import Patterns
from memguard.places import is_markdown


class Focus(NamedTuple):
    """The part of the memory that a rule is asked to look at."""

    stores: list[Store]  # For rules about a store as a whole, such as its index.
    documents: list[Document]  # For rules about what one document says, whatever its kind.
    paths: Collection[str] | None = None  # What it was narrowed to. None is everything.

    def includes(self, path: str) -> bool:
        return self.paths is None or path in self.paths

    def notes(self) -> Iterator[tuple[Store, Note]]:
        """Every note of the stores, since what is asked of a note depends on its neighbours."""
        return ((store, note) for store in self.stores for note in store.notes.values())


class OtherDocuments(NamedTuple):
    """The documents that are in no store, by path. A symlink and its target are one document."""

    readable: dict[str, Document]
    unreadable: dict[str, UnreadableError]


@dataclass(frozen=True)
class Repository:
    scope: Scope
    settings: Settings
    store_paths: Sequence[str]
    now: float = field(default_factory=time.time)
    # The snapshots of one run share their parsed files.
    parsed: DocumentCache = field(default_factory=dict)
    # Facts with a fix laid over them have the history of those that they came from.
    before_fixes: "Repository | None" = None

    @property
    def snapshot(self) -> Snapshot:
        return self.scope.snapshot

    @property
    def change(self) -> Change | None:
        """None without a scope, and in the facts of a base."""
        return self.scope.change

    @cached_property
    def stores(self) -> list[Store]:
        return load_stores(self.snapshot, self.store_paths, self.settings, self.parsed)

    @cached_property
    def documents_by_path(self) -> dict[str, Document]:
        """Every document, of every kind."""
        in_stores = {document.path: document for _, document in self.documents()}
        return in_stores | self.others.readable

    @cached_property
    def other_kinds(self) -> dict[str, Kind]:
        """The kind of each file that is memory and in no store. Symlinks are listed too."""
        if self.before_fixes:
            return self.before_fixes.other_kinds
        found = find_documents(self.snapshot, self.settings, self.store_paths, self.scope.named)
        taken = {path for store in self.stores for path in (*store.documents, *store.unreadable)}
        return {path: kind for path, kind in found.items() if path not in taken}

    @cached_property
    def others(self) -> OtherDocuments:
        others = OtherDocuments({}, {})
        paths = without_aliases(self.snapshot, list(self.other_kinds))
        contents = dict(self.snapshot.read_many(paths))
        for path in paths:
            try:
                others.readable[path] = parse_document(path, contents[path], self.parsed)
            except UnreadableError as error:
                others.unreadable[path] = error
        return others

    @cached_property
    def garbled(self) -> dict[str, Document]:
        """What the bytes of the unreadable files show, by path. No fix may use it."""
        in_stores = [path for store in self.stores for path in store.unreadable]
        paths = {*in_stores, *self.others.unreadable} - self.documents_by_path.keys()
        contents = self.snapshot.read_many(sorted(paths))
        return {path: _legible(path, raw) for path, raw in contents if isinstance(raw, bytes)}

    def with_garbled(self, focus: Focus) -> list[Document]:
        """The documents in focus, for a rule that an unreadable file must not escape."""
        garbled = [document for path, document in self.garbled.items() if focus.includes(path)]
        return [*focus.documents, *garbled]

    def kind_of(self, path: str) -> Kind:
        """The kind of a document."""
        return self.other_kinds.get(path, STORE)

    def is_checked_leniently(self, path: str) -> bool:
        """Whether a file is outside a known store, where most errors are only warnings."""
        store = store_of(path, self.store_paths)
        if store is not None and is_for_memory(store) and is_markdown(path):
            return store in self._guessed_stores
        return path in self.other_kinds or store in self._guessed_stores

    def is_place_of_a_note(self, path: str) -> bool:
        """Whether a file there would be a note, even of a store that this run was not asked for."""
        store = store_of(path, self._every_store)
        return store is not None and is_for_memory(store)

    @cached_property
    def history(self) -> History:
        if self.before_fixes:
            return self.before_fixes.history
        return History(self.snapshot, self.change)

    @cached_property
    def authorship(self) -> Authorship:
        if self.before_fixes:
            return self.before_fixes.authorship
        return Authorship(self.history, self.store_paths)

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.history, self.authorship)

    @cached_property
    def present_paths(self) -> PathIndex:
        if self.before_fixes and self.before_fixes.snapshot.files is self.snapshot.files:
            return self.before_fixes.present_paths
        return index_present(self.snapshot)

    @cached_property
    def gone_paths(self) -> PathIndex:
        if self.before_fixes:
            return self.before_fixes.gone_paths
        return index_gone(self.history, self.present_paths)

    def notes(self) -> Iterator[tuple[Store, Note]]:
        return ((store, note) for store in self.stores for note in store.notes.values())

    def documents(self) -> Iterator[tuple[Store, Document]]:
        """The notes and indexes of every store."""
        for store in self.stores:
            for document in store.documents.values():
                yield store, document

    def store_holding(self, path: str) -> Store | None:
        if path in self.other_kinds:
            return None
        holder = store_of(path, self.store_paths)
        return next((store for store in self.stores if store.path == holder), None)

    def is_retired(self, path: str) -> bool:
        """Whether a document of any kind is marked as retired, by its place or its own words."""
        store = self.store_holding(path)
        if store:
            return store.is_retired(path)
        return path in self.others.readable and is_retired_note(self.others.readable[path])

    def is_only_a_record(self, path: str) -> bool:
        """Whether a document is retired, and no index or import passes it off as current.

        Only then may it name what is gone.
        """
        if not self.is_retired(path):
            return False
        store = self.store_holding(path)
        if store is None or path not in store.notes:
            return True
        return not (store.lists_as_current(path) or path in self._imported_files)

    def focus_on(self, paths: Collection[str] | None) -> Focus:
        """These documents, and the stores that hold any of these paths. None is everything."""
        if paths is None:
            return Focus(self.stores, list(self.documents_by_path.values()))
        holders = {store_of(path, self.store_paths) for path in paths}
        return Focus(
            [store for store in self.stores if store.path in holders],
            [document for path, document in self.documents_by_path.items() if path in paths],
            paths,
        )

    def wiring(self, store: Store) -> Wiring:
        return self._wirings[store.path]

    def ignores_reference(self, path: str) -> bool:
        """Whether the settings exempt a path from being reported as gone."""
        return Patterns(self.settings.ignore_references).match(path)

    def is_silenced(self, rule: str, path: str, line: int | None) -> bool:
        """Whether the settings or the file itself turn a rule off there."""
        if self.settings.rules.get(rule) == "off":
            return True
        suppressions = self._suppressions.get(path)
        if suppressions is None:
            return False
        if suppressions.is_record and rule.startswith("stale-") and self.can_be_a_record(path):
            return True
        return suppressions.silences(rule, line)

    def is_asked_about(self, path: str) -> bool:
        """Naming one note opens its whole store, but asks only about that note."""
        named = self.scope.named
        folders = [place for place in named if place not in self.documents_by_path]
        names_a_document = len(folders) < len(named)
        if not names_a_document or path in named or path in self.other_kinds:
            return True
        return store_of(path, folders) is not None

    def is_a_note(self, path: str) -> bool:
        store = self.store_holding(path)
        return store is not None and path in store.notes and path not in store.indexes

    def can_be_a_record(self, path: str) -> bool:
        """An index or an instruction file is loaded as guidance, whatever it is marked as."""
        kind = self.other_kinds.get(path)
        return kind.name != "instructions" if kind else self.is_a_note(path)

    def of_parent(self, parent: Snapshot, store_paths: Sequence[str]) -> "Repository":
        """The facts of a base, under the same settings and clock."""
        scope = Scope(parent, None, self.scope.named)
        return replace(self, scope=scope, store_paths=store_paths, before_fixes=None)

    def overlaid(
        self, contents: Mapping[str, bytes], removed: Collection[str] = ()
    ) -> "Repository":
        """The facts as they would be with these files written, and those removed."""
        scope = self.scope._replace(snapshot=self.snapshot.overlaid(contents, removed))
        return replace(self, scope=scope, before_fixes=self.before_fixes or self)

    @cached_property
    def _every_store(self) -> Sequence[str]:
        if not self.scope.named:
            return self.store_paths
        return [*self.store_paths, *find_stores(self.snapshot, self.settings)]

    @cached_property
    def _guessed_stores(self) -> set[str]:
        snapshots = [self.snapshot, *(self.change.parents if self.change else ())]
        return {
            store
            for snapshot in snapshots
            for store in guessed_stores(snapshot, self.settings, self.scope.named)
        }

    @cached_property
    def _imported_files(self) -> set[str]:
        return imported_files(self.snapshot)

    @cached_property
    def _wirings(self) -> dict[str, Wiring]:
        return {store: find_wiring(self.snapshot, store) for store in self.store_paths}

    @cached_property
    def _suppressions(self) -> dict[str, Suppressions]:
        documents = self.documents_by_path | self.garbled
        return {path: Suppressions(document) for path, document in documents.items()}


def _legible(path: str, raw: bytes) -> Document:
    """The text that a file's bytes show, even if they are not UTF-8."""
    encoding = "utf-16" if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
    text = raw.decode(encoding, "replace").replace("\0", "")
    content = text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").encode()
    try:
        return Document(path, content)
    except UnreadableError:
        return Document(path, b"." + content)  # The dot makes its front matter plain text.
