"""From a scope to its settings, stores and other documents, without parsing a note."""

from collections.abc import Sequence
from functools import cached_property

from memguard.errors import NoStoreError
from memguard.git.scope import Scope
from memguard.git.snapshot import Snapshot
from memguard.memory.discovery import explain_absence, find_stores, store_of
from memguard.memory.documents import find_documents
from memguard.memory.kinds.catalog import KIND_NAMES
from memguard.memory.kinds.model import Kind
from memguard.memory.settings import Settings, load_settings
from memguard.rules.names import rule_names


class Project:
    def __init__(self, scope: Scope, settings: Settings, stores: Sequence[str]) -> None:
        self.scope = scope
        self.settings = settings
        self.stores = stores

    @cached_property
    def documents(self) -> dict[str, Kind]:
        """The memory that is in no store, by path."""
        return find_documents(self.scope.snapshot, self.settings, self.stores, self.scope.named)

    @property
    def touches_a_store(self) -> bool:
        """True without a scope."""
        change = self.scope.change
        if change is None:
            return True
        return any(store_of(path, self.stores) is not None for path in change.touched)

    @property
    def touches_memory(self) -> bool:
        """Whether the change touches a store or another document. True without a scope."""
        change = self.scope.change
        if change is None or self.touches_a_store:
            return True
        return not change.touched.isdisjoint(self.documents)


def open_project(scope: Scope, settings: Settings | None = None) -> Project:
    """Raises NoStoreError if there is no memory of any kind.

    Settings come from the scope's snapshot unless they are given.
    """
    snapshot, change = scope.snapshot, scope.change
    settings = settings or load_settings(snapshot, rule_names())
    stores = set(find_stores(snapshot, settings, scope.named))
    if change is None:
        for path in scope.named or settings.stores:
            if path and not _has_memory_at(snapshot, settings, path):
                raise explain_absence(snapshot, path)
    else:
        # A change that deletes an index, or its last link, does not take the notes out of sight.
        for parent in change.parents:
            stores |= snapshot.folders.intersection(find_stores(parent, settings, scope.named))
    if not stores and not _has_documents(scope, settings):
        raise NoStoreError(
            "no memory directory found, and no instruction file such as AGENTS.md; "
            "name one, or create one with `memguard init .claude/memory`"
        )
    return Project(scope, settings, sorted(stores))


def _has_memory_at(snapshot: Snapshot, settings: Settings, path: str) -> bool:
    """Naming what the settings leave out is no mistake."""
    everything = settings._replace(exclude=(), kinds=KIND_NAMES)
    if find_stores(snapshot, everything, [path]):
        return True
    return bool(find_documents(snapshot, everything, [], [path]))


def _has_documents(scope: Scope, settings: Settings) -> bool:
    """Where nothing is named, an import cannot be the only document, so none is followed."""
    found = find_documents(
        scope.snapshot, settings, [], scope.named, follows_imports=bool(scope.named)
    )
    return bool(found)
