"""The memory of one snapshot: all that rules and fixes may know.

Everything is read, parsed and even imported on first use, as most commits need little of it.
"""

from __future__ import annotations

import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from memguard.clients.claude_code import imported_files
from memguard.errors import UnreadableError
from memguard.git.change import Change
from memguard.git.scope import Scope
from memguard.git.snapshot import Snapshot
from memguard.memory.discovery import (
    find_documents,
    find_stores,
    guessed_stores,
    is_for_memory,
    store_of,
    without_aliases,
)
from memguard.memory.kinds import STORE, Kind
from memguard.memory.settings import Settings
from memguard.patterns import Patterns
from memguard.places import RECORDS, is_markdown

if TYPE_CHECKING:
    from memguard.clients.claude.stores import Loading
    from memguard.git.history import History
    from memguard.git.path_index import PathIndex
    from memguard.markdown.document import Document
    from memguard.memory.authorship import Authorship
    from memguard.memory.listing import Lineage
    from memguard.memory.note import Note
    from memguard.memory.parsing import Parser
    from memguard.memory.store import Store
    from memguard.memory.suppression import Suppressions


class Focus(NamedTuple):
    """The part of the memory that a rule is asked to look at."""

    stores: list[Store]  # For rules about a store as a whole, such as its index.
    documents: list[Document]  # For rules about what one document says, whatever its kind.
    paths: Collection[str] | None = None  # What it was narrowed to. None is everything.
    # In these documents, only the mentions with one of these triggers count.
    triggers: Mapping[str, Collection[str]] = {}
    only_new: bool = False  # A rule may leave out what it surely found before the change too.
    # In these documents, only the statements with one of these citations count.
    cited: Mapping[str, Set[object]] = {}

    def includes(self, path: str) -> bool:
        return self.paths is None or path in self.paths

    def notes(self) -> Iterator[tuple[Store, Note]]:
        """Yields every note of the stores, as what is asked of a note depends on its neighbours."""
        return ((store, note) for store in self.stores for note in store.notes.values())


class OtherDocuments(NamedTuple):
    """The documents that are in no store, by path. A symlink and its target are one document."""

    readable: dict[str, Document]
    unreadable: dict[str, UnreadableError]


class Repository:
    """The stores and other documents of a scope's snapshot, with their settings and history."""

    def __init__(self, scope: Scope, settings: Settings, store_paths: Sequence[str]) -> None:
        self.scope = scope
        self.settings = settings
        self.store_paths = store_paths
        self.now = time.time()
        self._listed = store_paths  # Those that `stores` has.
        self._stores: dict[str, Store] = {}
        self._others = OtherDocuments({}, {})  # Those that have been parsed so far.
        self._suppressions: dict[str, Suppressions | None] = {}
        self._source: Repository | None = None  # It shares its parsed files with this one.
        self._original: Repository | None = None  # This one only lays edits over it.

    @property
    def snapshot(self) -> Snapshot:
        return self.scope.snapshot

    @property
    def change(self) -> Change | None:
        """None without a scope, and for a parent."""
        return self.scope.change

    @cached_property
    def has_records(self) -> bool:
        """Whether any document was verified. Without that, `memguard.verify` is never imported."""
        return any(path.startswith(RECORDS) for path in self.snapshot.files)

    # Stores and documents

    @cached_property
    def stores(self) -> list[Store]:
        """Loads every store. `store_holding` and `focus_on` load only what they need."""
        return [self.store_at(path) for path in self._listed]

    def store_at(self, path: str) -> Store:
        """Returns the store with one of `store_paths`."""
        if path not in self._stores:
            from memguard.memory.store import Store

            files = self.files_by_store[path]
            self._stores[path] = Store(
                path, files, self.snapshot, self.settings, self.parser, lambda: self._signposted
            )
        return self._stores[path]

    def store_holding(self, path: str) -> Store | None:
        holder = store_of(path, self.store_paths)
        return None if holder is None or path in self.other_kinds else self.store_at(holder)

    @cached_property
    def files_by_store(self) -> dict[str, list[str]]:
        """The Markdown files in each store's folder, less those that the settings exclude."""
        files: dict[str, list[str]] = {store: [] for store in self.store_paths}
        excluded = Patterns(self.settings.exclude)
        innermost_first = sorted((store and store + "/" for store in files), reverse=True)
        for path in self.snapshot.markdown_files:
            prefix = next(filter(path.startswith, innermost_first), None)
            if prefix is not None and not excluded.match(path):
                files[prefix[:-1]].append(path)
        return files

    def notes(self) -> Iterator[tuple[Store, Note]]:
        return ((store, note) for store in self.stores for note in store.notes.values())

    def documents(self) -> Iterator[tuple[Store, Document]]:
        """The notes and indexes of every store."""
        for store in self.stores:
            for document in store.documents.values():
                yield store, document

    @property
    def documents_by_path(self) -> Mapping[str, Document]:
        """Every document, of every kind. Looking one up loads only its own store."""
        return _Documents(self)

    @cached_property
    def other_paths(self) -> dict[str, Kind]:
        """`other_kinds` without parsing a note, so a store may yet turn out to own some of them."""
        if self._original:
            return self._original.other_paths
        return find_documents(self.snapshot, self.settings, self.store_paths, self.scope.named)

    @cached_property
    def other_kinds(self) -> dict[str, Kind]:
        """The kind of each file that is memory and in no store. Symlinks are listed too."""
        if self._original:
            return self._original.other_kinds
        return {path: kind for path, kind in self.other_paths.items() if not self._is_owned(path)}

    @cached_property
    def others(self) -> OtherDocuments:
        return self.others_among(None)

    def others_among(self, paths: Collection[str] | None) -> OtherDocuments:
        """Returns some of `others`, and parses no more: there may be hundreds of skills."""
        kinds = self.other_kinds
        wanted = kinds if paths is None else [path for path in paths if path in kinds]
        files = without_aliases(self.snapshot, sorted(wanted))
        readable, unreadable = self._others
        if new := [path for path in files if path not in readable and path not in unreadable]:
            documents, errors = self.parser.parse(self.snapshot, new)
            readable.update(documents)
            unreadable.update(errors)
        return OtherDocuments(
            {path: readable[path] for path in files if path in readable},
            {path: unreadable[path] for path in files if path in unreadable},
        )

    def garbled_in(
        self, stores: Iterable[Store], others: Collection[str] | None
    ) -> dict[str, Document]:
        """Returns what unreadable files show, there or among `others`. No fix may use it."""
        paths = {path for store in stores for path in store.unreadable}
        paths.update(self.others_among(others).unreadable)
        paths = {path for path in paths if path not in self.documents_by_path}
        return self.parser.salvage(self.snapshot, sorted(paths))

    def with_garbled(self, focus: Focus) -> list[Document]:
        """Returns the documents in focus, for a rule that an unreadable file must not escape."""
        garbled = self.garbled_in(focus.stores, focus.paths)
        return [*focus.documents, *(garbled[path] for path in garbled if focus.includes(path))]

    def text_of(self, path: str) -> Document | None:
        """Returns a document, or what can be made out of an unreadable one."""
        if document := self.documents_by_path.get(path):
            return document
        store = self.store_holding(path)
        return self.garbled_in([store] if store else [], [path]).get(path)

    def focus_on(self, paths: Collection[str] | None) -> Focus:
        """Returns these documents, and the stores that hold any of the paths. None is all."""
        if paths is None:
            return Focus(self.stores, list(self.documents_by_path.values()))
        holders = {store_of(path, self.store_paths) for path in paths}
        stores = [self.store_at(path) for path in self.store_paths if path in holders]
        groups = [*(store.documents for store in stores), self.others_among(paths).readable]
        documents = [group[path] for group in groups for path in group if path in paths]
        return Focus(stores, documents, paths)

    # What a file is

    def kind_of(self, path: str) -> Kind:
        """Returns the kind of a document."""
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

    def is_retired(self, path: str) -> bool:
        """Whether a document of any kind is marked as retired, by its place or its own words."""
        if store := self.store_holding(path):
            return store.is_retired(path)
        document = self.others_among([path]).readable.get(path)
        return document is not None and self.parser.note(document).is_retired

    def is_historical(self, path: str) -> bool:
        """Whether a document is retired, and no index or import passes it off as current.

        Only then may it name what was deleted.
        """
        if not self.is_retired(path):
            return False
        store = self.store_holding(path)
        if store is None or path not in store.notes:
            return True
        return not (store.lists_as_current(path) or path in self._imported_files)

    def is_asked_about(self, path: str) -> bool:
        """Whether a file counts. Naming one note opens its store, but asks only about the note."""
        named = self.scope.named
        folders = [place for place in named if place not in self.documents_by_path]
        names_a_document = len(folders) < len(named)
        if not names_a_document or path in named or path in self.other_kinds:
            return True
        return store_of(path, folders) is not None

    def is_a_note(self, path: str) -> bool:
        store = self.store_holding(path)
        return store is not None and path in store.notes and path not in store.indexes

    def can_be_historical(self, path: str) -> bool:
        """Whether a mark can make a file historical. An index or instructions always guide."""
        kind = self.other_kinds.get(path)
        return kind.name != "instructions" if kind else self.is_a_note(path)

    def loading(self, store: Store) -> Loading:
        """Returns how the client comes to load a store."""
        return self._loadings[store.path]

    def unindexed_in(self, store: Store, focus: Focus) -> list[Note]:
        """Returns a store's unindexed notes, less the older ones if only new findings count."""
        notes = store.unindexed
        for parent in self.parents if focus.only_new else ():
            if notes and store.path in parent.store_paths:
                older = {note.path for note in parent.store_at(store.path).unindexed}
                notes = [note for note in notes if note.path not in older]
        return notes

    def ignores_reference(self, path: str) -> bool:
        """Whether the settings exempt a path from being reported as stale."""
        return Patterns(self.settings.ignore_references).match(path)

    def is_silenced(self, rule: str, path: str, line: int | None) -> bool:
        """Whether the settings or the file itself turn a rule off there."""
        if self.settings.rules.get(rule) == "off":
            return True
        if path not in self._suppressions:
            from memguard.memory.suppression import Suppressions

            document = self.text_of(path)
            self._suppressions[path] = Suppressions(document) if document else None
        suppressions = self._suppressions[path]
        if suppressions is None:
            return False
        if (
            suppressions.is_historical
            and rule.startswith("stale-")
            and self.can_be_historical(path)
        ):
            return True
        return suppressions.silences(rule, line)

    # History

    @cached_property
    def history(self) -> History:
        from memguard.git.history import History

        return self._original.history if self._original else History(self.snapshot, self.change)

    @cached_property
    def authorship(self) -> Authorship:
        from memguard.memory.authorship import Authorship

        if self._original:
            return self._original.authorship
        return Authorship(self.history, self.store_paths, self.parser)

    @cached_property
    def lineage(self) -> Lineage:
        from memguard.memory.listing import Lineage

        return self._original.lineage if self._original else Lineage(self.history, self.authorship)

    @cached_property
    def present_paths(self) -> PathIndex:
        from memguard.git.path_index import index_present

        if self._original and self._original.snapshot.files is self.snapshot.files:
            return self._original.present_paths
        return index_present(self.snapshot)

    @cached_property
    def gone_paths(self) -> PathIndex:
        from memguard.git.path_index import index_gone

        if self._original:
            return self._original.gone_paths
        return index_gone(self.history, self.present_paths)

    # Other views of the same repository

    @cached_property
    def parents(self) -> list[Repository]:
        """The repository at each commit that the change starts from. Without a scope, none."""
        if self._original:
            return self._original.parents
        parents = []
        for snapshot in self.change.parents if self.change else ():
            own = find_stores(snapshot, self.settings, self.scope.named)
            shared = [store for store in self.store_paths if store in snapshot.folders]
            parent = self.in_scope(Scope(snapshot, None, self.scope.named))
            parent.store_paths = parent._listed = sorted({*own, *shared})
            parents.append(parent)
        return parents

    def in_scope(self, scope: Scope) -> Repository:
        """Returns the same stores as another snapshot has them."""
        other = Repository(scope, self.settings, self.store_paths)
        other.now, other._listed, other._source = self.now, self._listed, self
        return other

    def overlaid(self, contents: Mapping[str, bytes], removed: Collection[str] = ()) -> Repository:
        """Returns the repository as it would be with these files written, and those removed."""
        snapshot = self.snapshot.overlaid(contents, removed)
        other = self.in_scope(self.scope._replace(snapshot=snapshot))
        other._original = self._original or self
        return other

    def only_stores_of(self, paths: Iterable[str]) -> Repository:
        """Returns a view whose `stores` are those that hold these paths, to keep fixes to them."""
        holders = {store_of(path, self.store_paths) for path in paths}
        other = self.in_scope(self.scope)
        other._listed = [store for store in self._listed if store in holders]
        other._stores, other._original = self._stores, self._original or self
        return other

    @cached_property
    def parser(self) -> Parser:
        from memguard.memory.parsing import Parser

        return self._source.parser if self._source else Parser()

    def _is_owned(self, path: str) -> bool:
        holder = store_of(path, self.store_paths)
        if holder is None:
            return False
        store = self.store_at(holder)
        return path in store.documents or path in store.unreadable

    @cached_property
    def _loadings(self) -> dict[str, Loading]:
        from memguard.clients.claude.stores import find_loadings

        return find_loadings(self.snapshot, self.store_paths)

    @cached_property
    def _signposted(self) -> set[str]:
        from memguard.memory.signposts import signposted_files

        stores = self.files_by_store
        notes = {path for store in filter(is_for_memory, stores) for path in stores[store]}
        indexes = {f"{store}/MEMORY.md".removeprefix("/") for store in stores}
        return signposted_files(self.snapshot, notes | indexes)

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


class _Documents(Mapping[str, "Document"]):
    def __init__(self, repo: Repository) -> None:
        self._repo = repo

    def __getitem__(self, path: str) -> Document:
        store = self._repo.store_holding(path)
        if store and path in store.documents:
            return store.documents[path]
        return self._repo.others_among([path]).readable[path]

    def __iter__(self) -> Iterator[str]:
        yield from (document.path for _, document in self._repo.documents())
        yield from self._repo.others.readable

    def __len__(self) -> int:
        return sum(1 for _ in self)
