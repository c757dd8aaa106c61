"""From a scope to its repository: the settings, and where the memory is. No note is parsed."""

from memguard.clients.catalog import USUAL_PLACES
from memguard.errors import NoStoreError
from memguard.git.scope import Scope
from memguard.git.snapshot import Snapshot, outside_git
from memguard.memory.discovery import explain_absence, find_stores
from memguard.memory.documents import find_documents
from memguard.memory.kinds import KIND_NAMES
from memguard.memory.repository import Repository
from memguard.memory.settings import Settings, load_settings
from memguard.rules.catalog import rule_names


def open_repository(scope: Scope, settings: Settings | None = None) -> Repository:
    """Returns the repository of a scope. Raises NoStoreError if it has no memory of any kind.

    Settings come from the scope's snapshot unless they are given.
    """
    scope = with_usual_places(scope)
    snapshot, change, named = scope.snapshot, scope.change, scope.named
    settings = settings or load_settings(snapshot, rule_names())
    stores = set(find_stores(snapshot, settings, named))
    if change is None:
        for path in named or settings.stores:
            if path and not _has_memory_at(snapshot, settings, path):
                raise explain_absence(snapshot, path)
    else:
        # A change that deletes an index, or its last link, does not take the notes out of sight.
        for parent in change.parents:
            stores |= snapshot.folders.intersection(find_stores(parent, settings, named))
    # Where nothing is named, an import cannot be the only document, so none is followed.
    if not (stores or find_documents(snapshot, settings, [], named, follows_imports=bool(named))):
        raise NoStoreError(
            "no memory directory found, and no instruction file such as AGENTS.md; "
            "name one, or create one with `memguard init .claude/memory`"
        )
    return Repository(scope, settings, sorted(stores))


def with_usual_places(scope: Scope) -> Scope:
    """Returns a scope that, outside git and with nothing named, has the usual places of memory."""
    if scope.no_git and not scope.named:
        return scope._replace(snapshot=outside_git(scope.snapshot.root, USUAL_PLACES))
    return scope


def _has_memory_at(snapshot: Snapshot, settings: Settings, path: str) -> bool:
    """Whether there is memory at a path, even if the settings leave it out."""
    everything = settings._replace(exclude=(), kinds=KIND_NAMES)
    if find_stores(snapshot, everything, [path]):
        return True
    return bool(find_documents(snapshot, everything, [], [path]))
