"""From a command's flags to its repository: the scope, the settings, and where the memory is."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from memguard.clients.catalog import USUAL_PLACES
from memguard.errors import MemguardError, NoStoreError
from memguard.git.scope import Scope, open_scope
from memguard.git.snapshot import Snapshot, outside_git
from memguard.memory.discovery import explain_absence, find_documents, find_stores
from memguard.memory.kinds import KIND_NAMES
from memguard.memory.repository import Repository
from memguard.memory.settings import Settings, load_settings, unknown
from memguard.rules.catalog import rule_names


class Request(NamedTuple):
    """The flags of one run. A command that lacks a flag leaves it at its default."""

    folders: Sequence[str] = ()
    staged: bool = False
    since: str | None = None
    auto: bool = False
    rules: Sequence[str] | None = None

    checks: bool = True
    format: str = "text"
    advice: bool = False
    verbose: bool = False
    strict: bool = False

    fixes: Literal["", "format", "index", "format and index", "all"] = ""
    diff: bool = False
    suggested: bool = False
    fold: bool = False
    relist: bool = False
    rebuild: bool = False

    @property
    def is_hook(self) -> bool:
        return self.auto or self.staged

    @property
    def is_for_people(self) -> bool:
        """Whether the report is text. The other formats also list findings older than a change."""
        return self.format == "text"

    @property
    def fixes_only_stores(self) -> bool:
        return self.fixes not in ("", "all")

    def open(self, index_is_a_file: bool = False) -> Repository:
        """Returns the repository that the flags select. For a hook, it may have no memory."""
        for rule in self.rules or ():
            if rule not in rule_names():
                raise MemguardError(unknown("rule", rule, rule_names()))
        scope = open_scope(
            self.folders,
            is_staged=self.staged,
            since=self.since,
            auto=self.auto,
            index_is_a_file=index_is_a_file,
        )
        try:
            return open_repository(scope)
        except NoStoreError:
            if not self.is_hook:
                raise
        return Repository(scope, Settings(kinds=()), [])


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
