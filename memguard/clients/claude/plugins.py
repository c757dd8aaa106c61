"""The plugins whose files are in the repository, and where they define their subagents."""

import posixpath
from collections.abc import Iterator
from typing import Any, NamedTuple

from memguard.clients.claude.settings import json_object
from memguard.git.snapshot import Snapshot

_MARKETPLACE = ".claude-plugin/marketplace.json"
_MANIFEST = ".claude-plugin/plugin.json"


class Plugin(NamedTuple):
    key: str  # `NAME@MARKETPLACE`, as `enabledPlugins` has it.
    name: str  # The names of its subagents start with this.
    agent_places: list[str]  # The files and folders that define them.

    def name_prefix(self, path: str) -> str:
        """What the client puts before the name of the subagent in this file, or "" if it is none.

        In the plugin `shop`, it is `shop:web:` for `agents/web/tester.md`.
        """
        for place in self.agent_places:
            if path == place:
                return f"{self.name}:"
            if path.startswith(f"{place}/") and path.endswith(".md"):
                subfolders = path.removeprefix(f"{place}/").split("/")[:-1]
                return ":".join([self.name, *subfolders, ""])
        return ""


def local_plugins(snapshot: Snapshot) -> Iterator[Plugin]:
    """The plugins that the repository's marketplaces list with a folder as their source."""
    for path in snapshot.files:
        if not (path == _MARKETPLACE or path.endswith(f"/{_MARKETPLACE}")):
            continue
        marketplace = json_object(snapshot, path)
        entries = marketplace.get("plugins")
        if not isinstance(entries, list):
            continue
        for entry in entries:
            if isinstance(entry, dict) and isinstance(entry.get("source"), str):
                yield _plugin(snapshot, path.removesuffix(_MARKETPLACE), marketplace, entry)


def may_change_an_agent(snapshot: Snapshot, paths: set[str]) -> bool:
    """Whether one of these files says which subagents the repository's plugins have."""
    if any(path.endswith((_MARKETPLACE, _MANIFEST)) for path in paths):
        return True
    documents = [path for path in paths if path.endswith(".md")]
    if not documents:
        return False
    return any(plugin.name_prefix(path) for plugin in local_plugins(snapshot) for path in documents)


def _plugin(
    snapshot: Snapshot, top: str, marketplace: dict[str, Any], entry: dict[str, Any]
) -> Plugin:
    source = entry["source"]
    metadata = marketplace.get("metadata")
    if isinstance(metadata, dict) and not source.startswith("."):
        source = posixpath.join(str(metadata.get("pluginRoot", "")), source)
    folder = posixpath.join(top, source)
    manifest = json_object(snapshot, posixpath.normpath(posixpath.join(folder, _MANIFEST)))
    places = ["agents", *_listed_agents(manifest), *_listed_agents(entry)]
    return Plugin(
        key=f"{entry.get('name')}@{marketplace.get('name')}",
        name=str(manifest.get("name") or entry.get("name")),
        agent_places=[posixpath.normpath(posixpath.join(folder, place)) for place in places],
    )


def _listed_agents(description: dict[str, Any]) -> list[str]:
    listed = description.get("agents")
    paths = listed if isinstance(listed, list) else [listed]
    return [path for path in paths if isinstance(path, str)]
