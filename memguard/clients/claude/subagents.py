"""The subagents that have a store: where the client keeps it, and which file defines them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from memguard.clients.claude.settings import Values, items, json_object

if TYPE_CHECKING:
    from memguard.clients.imports import Reader
    from memguard.git.snapshot import Snapshot

_MARKETPLACE = ".claude-plugin/marketplace.json"
_MANIFEST = ".claude-plugin/plugin.json"


class Agent(NamedTuple):
    """The definition of a subagent."""

    path: str
    memory: str  # The value of `memory:` in its front matter.
    plugin: str = ""  # The key of the plugin that defines it, if one does.


class Plugin(NamedTuple):
    """A plugin whose files are in the repository."""

    key: str  # `NAME@MARKETPLACE`, as `enabledPlugins` has it.
    name: str  # The names of its subagents start with this.
    agent_places: list[str]  # The files and folders that define them.

    def name_prefix(self, path: str) -> str:
        """Returns what the client puts before the name of the subagent in a file, if it is one.

        In the plugin `shop`, it is `shop:web:` for `agents/web/tester.md`.
        """
        for place in self.agent_places:
            if path == place:
                return f"{self.name}:"
            if path.startswith(f"{place}/") and path.endswith(".md"):
                subfolders = path.removeprefix(f"{place}/").split("/")[:-1]
                return ":".join([self.name, *subfolders, ""])
        return ""


def subagent_scope(store: str) -> str:
    """Returns the `memory:` value with which a subagent loads a folder, or "" if none does."""
    parent = "/" + posixpath.dirname(store)
    if parent.endswith("/.claude/agent-memory"):
        return "project"
    return "local" if parent.endswith("/.claude/agent-memory-local") else ""


def folder_of_agent(agent_type: str) -> str:
    """Returns the name of the folder that the client gives to a subagent."""
    name = re.sub("[\U00010000-\U0010ffff]", "--", agent_type)  # It counts UTF-16 units.
    return re.sub(r"[^A-Za-z0-9_-]", "-", name)


def find_agent(reader: Reader, store: str) -> Agent | None:
    """Returns the subagent whose memory a store is. Several names can share a folder."""
    first = None
    for path, prefix, plugin in _definitions(reader.snapshot, store):
        document = reader.document(path)
        if document is None:
            continue
        matter = document.front_matter
        name = (matter and matter.text("name")) or posixpath.basename(path).removesuffix(".md")
        if folder_of_agent(prefix + name) == posixpath.basename(store):
            agent = Agent(path, matter.text("memory") if matter else "", plugin)
            if agent.memory == subagent_scope(store):
                return agent
            first = first or agent
    return first


def may_change_a_plugins_agent(snapshot: Snapshot, paths: set[str]) -> bool:
    """Whether one of these files says which subagents the repository's plugins have."""
    if any(path.endswith((_MARKETPLACE, _MANIFEST)) for path in paths):
        return True
    documents = [path for path in paths if path.endswith(".md")]
    plugins = local_plugins(snapshot) if documents else ()
    return any(plugin.name_prefix(path) for plugin in plugins for path in documents)


def local_plugins(snapshot: Snapshot) -> Iterator[Plugin]:
    """Yields the plugins that the repository's marketplaces list with a folder as their source."""
    for path in snapshot.files:
        if not f"/{path}".endswith(f"/{_MARKETPLACE}"):
            continue
        marketplace = json_object(snapshot, path)
        for entry in items(marketplace, "plugins"):
            if isinstance(entry, dict) and isinstance(entry.get("source"), str):
                yield _plugin(snapshot, path.removesuffix(_MARKETPLACE), marketplace, entry)


def _definitions(snapshot: Snapshot, store: str) -> Iterator[tuple[str, str, str]]:
    """Yields the files that may define a subagent, each with its name's prefix and its plugin."""
    name = posixpath.basename(store)
    folder = posixpath.dirname(posixpath.dirname(store)) + "/agents/"
    yield f"{folder}{name}.md", "", ""
    for path in snapshot.markdown_files:
        if path.startswith(folder):
            yield path, "", ""
    for plugin in local_plugins(snapshot):
        if not name.startswith(folder_of_agent(f"{plugin.name}:")):
            continue
        for path in snapshot.markdown_files:
            if prefix := plugin.name_prefix(path):
                yield path, prefix, plugin.key


def _plugin(snapshot: Snapshot, root: str, marketplace: Values, entry: Values) -> Plugin:
    source = entry["source"]
    metadata = marketplace.get("metadata")
    if isinstance(metadata, dict) and not source.startswith("."):
        source = posixpath.join(str(metadata.get("pluginRoot", "")), source)
    folder = posixpath.join(root, source)
    manifest = json_object(snapshot, posixpath.normpath(posixpath.join(folder, _MANIFEST)))
    places = ["agents", *_listed_agents(manifest), *_listed_agents(entry)]
    return Plugin(
        key=f"{entry.get('name')}@{marketplace.get('name')}",
        name=str(manifest.get("name") or entry.get("name")),
        agent_places=[posixpath.normpath(posixpath.join(folder, place)) for place in places],
    )


def _listed_agents(description: Values) -> list[str]:
    listed = description.get("agents")
    paths = listed if isinstance(listed, list) else [listed]
    return [path for path in paths if isinstance(path, str)]
