"""All that rules and fixes may know about one snapshot. The costly parts are gathered on demand."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

from memguard.clients.claude.wiring import Wiring, find_wiring
from memguard.markdown.document import Document
from memguard.memory.lineage import Lineage
from memguard.memory.note import Note
from memguard.memory.settings import Settings
from memguard.memory.store import DocumentCache, Store, load_stores
from memguard.memory.suppression import Suppressions
from memguard.repo.change import Change
from memguard.repo.history import History
from memguard.repo.scope import Scope
from memguard.repo.snapshot import Snapshot

Result = TypeVar("Result")


class Facts:
    def __init__(
        self,
        scope: Scope,
        settings: Settings,
        store_paths: Sequence[str],
        now: float | None = None,
        cache: DocumentCache | None = None,
    ) -> None:
        self.scope = scope
        self.snapshot: Snapshot = scope.snapshot
        self.change: Change | None = scope.change  # None on a base, and without a scope
        self.settings = settings
        self.store_paths = store_paths
        self.now = now or time.time()
        self.focus: Collection[str] | None = None  # paths; None is all
        base = scope.change.base if scope.change else None
        self.history = History(scope.snapshot, store_paths, base)
        self._cache = {} if cache is None else cache
        self._derived: dict[tuple[Any, ...], Any] = {}

    @cached_property
    def stores(self) -> list[Store]:
        return load_stores(self.snapshot, self.store_paths, self.settings, self._cache)

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self.history)

    def notes(self) -> Iterator[tuple[Store, Note]]:
        return ((store, note) for store in self.stores for note in store.notes.values())

    def documents(self) -> Iterator[tuple[Store, Document]]:
        """Notes and indexes alike."""
        return ((store, one) for store in self.stores for one in store.documents.values())

    def in_focus(self) -> Iterator[tuple[Store, Document]]:
        """The documents whose references are followed, which is the costly part of a check."""
        return (
            pair for pair in self.documents() if self.focus is None or pair[1].path in self.focus
        )

    def wiring(self, store: Store) -> Wiring:
        return self.derived(_wiring, store)

    def is_silenced(self, rule: str, path: str, line: int | None) -> bool:
        """Whether the settings or the file itself turn a rule off there."""
        if self.settings.rules.get(rule) == "off":
            return True
        suppressions = self.derived(_suppressions, path)
        return suppressions is not None and suppressions.silences(rule, line)

    def derived(self, compute: Callable[..., Result], *args: Any) -> Result:
        """`compute(facts, *args)`, worked out once for all the rules and fixes that need it."""
        key = (compute, *args)
        if key not in self._derived:
            self._derived[key] = compute(self, *args)
        result: Result = self._derived[key]
        return result

    def of_parent(self, parent: Snapshot, store_paths: Sequence[str]) -> "Facts":
        """The facts of a base, under the same settings and clock."""
        scope = Scope(parent, None, self.scope.folders)
        facts = Facts(scope, self.settings, store_paths, self.now, self._cache)
        facts.focus = self.focus
        return facts

    def overlaid(self, contents: Mapping[str, bytes]) -> "Facts":
        """The facts as they would be with these files written."""
        read = {document.path: document.raw for _, document in self.documents()}
        scope = self.scope._replace(snapshot=self.snapshot.overlaid(read | dict(contents)))
        facts = Facts(scope, self.settings, self.store_paths, self.now, self._cache)
        facts.history = self.history
        return facts


def _wiring(facts: Facts, store: Store) -> Wiring:
    return find_wiring(facts.snapshot, store.path)


def _suppressions(facts: Facts, path: str) -> Suppressions | None:
    holders = (store.documents[path] for store in facts.stores if path in store.documents)
    return next(map(Suppressions, holders), None)
