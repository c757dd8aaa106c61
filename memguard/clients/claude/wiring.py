"""Whether the client loads a store, and how. docs/budget.md has the table."""

import os
import posixpath
from typing import Literal, NamedTuple

from memguard.clients.claude import settings as client_settings
from memguard.clients.claude.instructions import importer, reader
from memguard.clients.claude.subagents import subagent_scope
from memguard.repo.snapshot import Snapshot


class Wiring(NamedTuple):
    kind: Literal["none", "import", "auto", "unknown"]
    is_committed: bool = False  # it holds in every clone
    source: str = ""  # what does it


class Agent(NamedTuple):
    path: str
    memory: str


def find_wiring(snapshot: Snapshot, store: str) -> Wiring:
    if source := importer(snapshot, store, reader(snapshot, local=False)):
        return Wiring("import", True, source)
    settings = client_settings.effective(snapshot)
    is_enabled = settings.get("autoMemoryEnabled") is not False
    if scope := subagent_scope(store):
        agent = agent_file(snapshot, store)
        if agent and agent.memory == scope and is_enabled:
            return Wiring("auto", True, agent.path)
        return Wiring("none" if snapshot.git else "unknown")
    if source := importer(snapshot, store, reader(snapshot, local=True)):
        return Wiring("import", False, source)
    if is_enabled and (source := _saves_here(snapshot, store, settings.get("autoMemoryDirectory"))):
        return Wiring("auto", False, source)
    is_another_agents = f"/{store}".endswith(("/.agents/memory", "/.gemini/memory"))
    return Wiring("unknown" if snapshot.git is None or is_another_agents else "none")


def agent_file(snapshot: Snapshot, store: str) -> Agent | None:
    """The definition of the subagent whose memory this is."""
    folder, name = posixpath.dirname(posixpath.dirname(store)), posixpath.basename(store)
    usual, read = f"{folder}/agents/{name}.md", reader(snapshot, local=True)
    others = (path for path in snapshot.files if path.startswith(f"{folder}/agents/"))
    for path in (usual, *others):
        document = read(path) if path.endswith(".md") else None
        matter = document.front_matter if document else None
        if document and ((matter and matter.text("name")) or posixpath.basename(path)[:-3]) == name:
            return Agent(path, matter.text("memory") if matter else "")
    return None


def _saves_here(snapshot: Snapshot, store: str, folder: object) -> str:
    here = os.path.realpath(os.path.join(snapshot.root, store))
    if isinstance(folder, str) and client_settings.is_usable(folder):
        is_here = "\0" not in folder and os.path.realpath(os.path.expanduser(folder)) == here
        return "autoMemoryDirectory" if is_here else ""
    is_linked = (
        snapshot.is_local and os.path.realpath(client_settings.home_memory(snapshot)) == here
    )
    return "a symlink from the home folder" if is_linked else ""
