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
    is_committed: bool = False  # It holds in every clone.
    source: str = ""  # The file or setting that makes the store load.


class Agent(NamedTuple):
    """The definition of a subagent."""

    path: str
    memory: str  # The value of `memory:` in its front matter.


def find_wiring(snapshot: Snapshot, store: str) -> Wiring:
    committed_importer = importer(snapshot, store, reader(snapshot, local=False))
    if committed_importer:
        return Wiring("import", True, committed_importer)
    settings = client_settings.effective(snapshot)
    is_enabled = settings.get("autoMemoryEnabled") is not False
    if subagent_scope(store):
        agent = agent_file(snapshot, store)
        if is_enabled and agent and agent.memory == subagent_scope(store):
            return Wiring("auto", True, agent.path)
        return Wiring("none" if snapshot.git else "unknown")
    local_importer = importer(snapshot, store, reader(snapshot, local=True))
    if local_importer:
        return Wiring("import", False, local_importer)
    source = _what_makes_it_save_here(snapshot, store, settings.get("autoMemoryDirectory"))
    if is_enabled and source:
        return Wiring("auto", False, source)
    is_another_agents = f"/{store}".endswith(("/.agents/memory", "/.gemini/memory"))
    return Wiring("unknown" if snapshot.git is None or is_another_agents else "none")


def agent_file(snapshot: Snapshot, store: str) -> Agent | None:
    """The definition of the subagent whose memory this is."""
    name = posixpath.basename(store)
    folder = posixpath.dirname(posixpath.dirname(store)) + "/agents/"
    others = [path for path in snapshot.markdown_files if path.startswith(folder)]
    read = reader(snapshot, local=True)
    for path in (f"{folder}{name}.md", *others):
        document = read(path)
        if document is None:
            continue
        matter = document.front_matter
        declared_name = matter.text("name") if matter else ""
        if (declared_name or posixpath.basename(path).removesuffix(".md")) == name:
            return Agent(path, matter.text("memory") if matter else "")
    return None


def _what_makes_it_save_here(snapshot: Snapshot, store: str, setting: object) -> str:
    """It is "" if the client saves its notes somewhere else."""
    here = os.path.realpath(os.path.join(snapshot.root, store))
    if isinstance(setting, str) and client_settings.is_usable(setting):
        is_here = "\0" not in setting and os.path.realpath(os.path.expanduser(setting)) == here
        return "autoMemoryDirectory" if is_here else ""
    if snapshot.is_local and os.path.realpath(client_settings.home_memory(snapshot)) == here:
        return "a symlink from the home folder"
    return ""
