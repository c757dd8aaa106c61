"""From a scope to its settings and stores, without reading a note."""

from collections.abc import Sequence
from typing import NamedTuple

from memguard.basics.errors import NoStoreError
from memguard.memory.discovery import explain_absence, find_stores
from memguard.memory.settings import Settings, load_settings
from memguard.repo.scope import Scope
from memguard.rules.catalog import RULES


class Project(NamedTuple):
    scope: Scope
    settings: Settings
    stores: Sequence[str]

    @property
    def touches_a_store(self) -> bool:
        """True without a scope."""
        change, prefixes = self.scope.change, tuple(one and one + "/" for one in self.stores)
        return change is None or any(path.startswith(prefixes) for path in change.touched)


def open_project(scope: Scope, settings: Settings | None = None) -> Project:
    """Raises NoStoreError. Settings come from the scope's snapshot unless they are given."""
    snapshot = scope.snapshot
    settings = settings or load_settings(snapshot, RULES)
    stores = find_stores(snapshot, settings, scope.folders)
    for parent in scope.change.parents if scope.change else ():
        # A change that deletes an index, or its last link, does not take the notes out of sight.
        earlier = find_stores(parent, settings, scope.folders)
        stores += [store for store in earlier if store in snapshot.folders and store not in stores]
    if not scope.change:
        for folder in scope.folders or settings.stores:
            if folder and not find_stores(snapshot, settings._replace(exclude=()), [folder]):
                raise explain_absence(snapshot, folder)
    if not stores:
        raise NoStoreError(
            "no memory directory found; name one, or create `.claude/memory` with `memguard init`"
        )
    return Project(scope, settings, sorted(stores))
