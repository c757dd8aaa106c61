"""Tells whether Claude Code loads a store, and how. docs/checks.md has the table."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from memguard.clients.catalog import STORE_PARENTS
from memguard.clients.claude import settings
from memguard.clients.claude.subagents import (
    find_agent,
    folder_of_agent,
    subagent_scope,
)
from memguard.clients.claude_code import file_that_loads
from memguard.clients.imports import Reader

if TYPE_CHECKING:
    from memguard.git.snapshot import Snapshot


class Loading(NamedTuple):
    """How a store is loaded."""

    kind: Literal["none", "import", "auto", "unknown"]
    is_committed: bool = False  # It holds in every clone.
    source: str = ""  # The file or setting that makes the store load, or the plugin that may.

    @property
    def loads_whole(self) -> bool:
        """Whether every clone imports the index, so that the load limit does not apply."""
        return self.kind == "import" and self.is_committed


def find_loading(snapshot: Snapshot, store: str) -> Loading:
    return _Loader(snapshot).loading(store)


def find_loadings(snapshot: Snapshot, stores: Iterable[str]) -> dict[str, Loading]:
    """Returns how each store is loaded. The instruction files are read once for all."""
    loader = _Loader(snapshot)
    return {store: loader.loading(store) for store in stores}


def starting_folders(store: str) -> list[str]:
    """Returns the folders in which someone may start the agent and expect this store."""
    names = store.split("/")[:-1]
    folders = ["/".join(names[:count]) for count in range(len(names), -1, -1)]
    return [folder for folder in folders if posixpath.basename(folder) != ".claude"]


def introduction_of(store: str) -> str:
    """Returns the sentence that `init` writes above the import. It relies on that import."""
    return f"The team's memory is in `{store}/`."


def where_to_save(store: str) -> str:
    """Returns the sentence with which `init --everywhere` overrules the client's own prompt."""
    return f"Save every note in `{store}/` at the top of this checkout, not in your home folder."


class _Loader:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._committed = Reader(snapshot)
        self._local = Reader(snapshot, local=True)
        self._exclusions: dict[str, settings.Exclusion] = {}

    def loading(self, store: str) -> Loading:
        if importer := self._importer(self._committed, store):
            return Loading("import", True, importer)
        if subagent_scope(store):
            return self._by_subagent(store)
        if importer := self._importer(self._local, store):
            return Loading("import", False, importer)
        if self._has_auto_memory and (source := self._what_makes_it_save_in(store)):
            return Loading("auto", False, source)
        others = tuple(f"/{parent}/memory" for parent in STORE_PARENTS if parent != ".claude")
        is_unknown = self._snapshot.git is None or f"/{store}".endswith(others)
        return Loading("unknown" if is_unknown else "none")

    @cached_property
    def _settings(self) -> settings.Values:
        return settings.effective(self._snapshot)

    @property
    def _has_auto_memory(self) -> bool:
        return self._settings.get("autoMemoryEnabled") is not False

    def _importer(self, reader: Reader, store: str) -> str | None:
        index = posixpath.join(store, "MEMORY.md")
        for folder in starting_folders(store):
            if folder not in self._exclusions:
                self._exclusions[folder] = settings.project_exclusion(self._snapshot, folder)
            if found := file_that_loads(reader.skipping(self._exclusions[folder]), index, folder):
                return found
        return None

    def _by_subagent(self, store: str) -> Loading:
        if self._has_auto_memory:
            agent = find_agent(self._local, store)
            if agent and agent.memory == subagent_scope(store):
                return Loading("auto", True, agent.path)
            if agent is None and (plugin := self._plugin_of(store)):
                return Loading("unknown", True, plugin)
        return Loading("none" if self._snapshot.git else "unknown")

    def _plugin_of(self, store: str) -> str:
        """Returns an enabled plugin whose subagent's store this may be, going by its name."""
        shared = settings.shared(self._snapshot, store.rpartition(".claude/")[0])
        for key, is_on in settings.plugin_switches([shared]).items():
            prefix = folder_of_agent(key.partition("@")[0] + ":")
            if is_on and posixpath.basename(store).startswith(prefix):
                return key
        return ""

    def _what_makes_it_save_in(self, store: str) -> str:
        """Returns the setting or symlink that makes a store the client's memory folder, or ""."""
        snapshot = self._snapshot
        here = os.path.realpath(os.path.join(snapshot.root, store))
        folder = self._settings.get("autoMemoryDirectory", "")
        if settings.is_usable(folder):
            is_here = "\0" not in folder and os.path.realpath(os.path.expanduser(folder)) == here
            return "autoMemoryDirectory" if is_here else ""
        if snapshot.is_local and os.path.realpath(settings.home_memory(snapshot)) == here:
            return "a symlink from the home folder"
        return ""
