"""Whether the client loads a store, and how. docs/budget.md has the table."""

import os
import posixpath
from collections.abc import Iterator
from typing import Literal, NamedTuple

from memguard.clients.claude import settings as client_settings
from memguard.clients.claude.instructions import importer, reader
from memguard.clients.claude.plugins import local_plugins
from memguard.clients.claude.subagents import folder_of_agent, subagent_scope
from memguard.git.snapshot import Snapshot
from memguard.places import EVERYWHERE_STORE


class Wiring(NamedTuple):
    kind: Literal["none", "import", "auto", "unknown"]
    is_committed: bool = False  # It holds in every clone.
    source: str = ""  # The file or setting that makes the store load, or the plugin that may.

    @property
    def loads_whole(self) -> bool:
        """Whether every clone imports the index, so that the load limit cuts nothing."""
        return self.kind == "import" and self.is_committed


class Agent(NamedTuple):
    """The definition of a subagent."""

    path: str
    memory: str  # The value of `memory:` in its front matter.
    plugin: str = ""  # The key of the plugin that defines it, if one does.


def find_wiring(snapshot: Snapshot, store: str) -> Wiring:
    committed_importer = importer(snapshot, store, reader(snapshot, local=False))
    if committed_importer:
        return Wiring("import", True, committed_importer)
    settings = client_settings.effective(snapshot)
    is_enabled = settings.get("autoMemoryEnabled") is not False
    if subagent_scope(store):
        return _subagents_wiring(snapshot, store, is_enabled)
    local_importer = importer(snapshot, store, reader(snapshot, local=True))
    if local_importer:
        return Wiring("import", False, local_importer)
    source = _what_makes_it_save_here(snapshot, store, settings.get("autoMemoryDirectory"))
    if is_enabled and source:
        return Wiring("auto", False, source)
    is_another_agents = f"/{store}".endswith((f"/{EVERYWHERE_STORE}", "/.gemini/memory"))
    return Wiring("unknown" if snapshot.git is None or is_another_agents else "none")


def _subagents_wiring(snapshot: Snapshot, store: str, is_enabled: bool) -> Wiring:
    agent = agent_file(snapshot, store)
    if is_enabled and agent and agent.memory == subagent_scope(store):
        if not agent.plugin or plugin_switches(snapshot, store).get(agent.plugin):
            return Wiring("auto", True, agent.path)
    elif is_enabled and agent is None and (plugin := _plugin_from_elsewhere(snapshot, store)):
        return Wiring("unknown", True, plugin)
    return Wiring("none" if snapshot.git else "unknown")


def plugin_switches(snapshot: Snapshot, store: str) -> dict[str, bool]:
    """The plugins that the committed settings turn on or off where this subagent's store is."""
    project = store.rpartition(".claude/")[0]
    return client_settings.plugin_switches([client_settings.shared(snapshot, project)])


def _plugin_from_elsewhere(snapshot: Snapshot, store: str) -> str:
    """An enabled plugin whose files are not here, and whose subagent this folder may be for."""
    local = {plugin.key for plugin in local_plugins(snapshot)}
    for key, is_on in plugin_switches(snapshot, store).items():
        prefix = folder_of_agent(key.partition("@")[0] + ":")
        if is_on and key not in local and posixpath.basename(store).startswith(prefix):
            return key
    return ""


def agent_file(snapshot: Snapshot, store: str) -> Agent | None:
    """The definition of the subagent whose memory this is. Several names can share a folder."""
    first = None
    for agent in _agents_of(snapshot, store):
        if agent.memory == subagent_scope(store):
            return agent
        first = first or agent
    return first


def _agents_of(snapshot: Snapshot, store: str) -> Iterator[Agent]:
    read = reader(snapshot, local=True)
    for path, prefix, plugin in _definitions(snapshot, store):
        document = read(path)
        if document is None:
            continue
        matter = document.front_matter
        declared_name = matter.text("name") if matter else ""
        name = declared_name or posixpath.basename(path).removesuffix(".md")
        if folder_of_agent(prefix + name) == posixpath.basename(store):
            yield Agent(path, matter.text("memory") if matter else "", plugin)


def _definitions(snapshot: Snapshot, store: str) -> Iterator[tuple[str, str, str]]:
    """The files that may define the subagent, each with its name's prefix and its plugin's key."""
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


def _what_makes_it_save_here(snapshot: Snapshot, store: str, setting: object) -> str:
    """It is "" if the client saves its notes somewhere else."""
    here = os.path.realpath(os.path.join(snapshot.root, store))
    if isinstance(setting, str) and client_settings.is_usable(setting):
        is_here = "\0" not in setting and os.path.realpath(os.path.expanduser(setting)) == here
        return "autoMemoryDirectory" if is_here else ""
    if snapshot.is_local and os.path.realpath(client_settings.home_memory(snapshot)) == here:
        return "a symlink from the home folder"
    return ""
