"""From a scope to its settings and stores, without parsing a note."""

from collections.abc import Sequence
from typing import NamedTuple

from memguard.basics.errors import NoStoreError
from memguard.memory.discovery import explain_absence, find_stores, store_of
from memguard.memory.settings import Settings, load_settings
from memguard.repo.scope import Scope
from memguard.rules.names import rule_names


class Project(NamedTuple):
    scope: Scope
    settings: Settings
    stores: Sequence[str]

    @property
    def touches_a_store(self) -> bool:
        """True without a scope."""
        change = self.scope.change
        if change is None:
            return True
        return any(store_of(path, self.stores) is not None for path in change.touched)


def open_project(scope: Scope, settings: Settings | None = None) -> Project:
    """Raises NoStoreError. Settings come from the scope's snapshot unless they are given."""
    snapshot, change = scope.snapshot, scope.change
    settings = settings or load_settings(snapshot, rule_names())
    stores = set(find_stores(snapshot, settings, scope.folders))
    if change is None:
        for folder in scope.folders or settings.stores:
            if folder and not find_stores(snapshot, settings._replace(exclude=()), [folder]):
                raise explain_absence(snapshot, folder)
    else:
        # A change that deletes an index, or its last link, does not take the notes out of sight.
        for parent in change.parents:
            stores |= snapshot.folders.intersection(find_stores(parent, settings, scope.folders))
    if not stores:
        raise NoStoreError(
            "no memory directory found; name one, or create `.claude/memory` with `memguard init`"
        )
    return Project(scope, settings, sorted(stores))
