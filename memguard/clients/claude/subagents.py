"""The subagents that have a store: where the client keeps it, and which file defines them."""

from __future__ import annotations

import posixpath
import re
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from memguard.clients.imports import Reader

LOCAL_MEMORY = ".claude/agent-memory-local/"  # It is meant to stay out of git.


class Agent(NamedTuple):
    """The definition of a subagent."""

    path: str
    memory: str  # The value of `memory:` in its front matter.


def subagent_scope(store: str) -> str:
    """Returns the `memory:` value with which a subagent loads a folder, or "" if none does."""
    parent = "/" + posixpath.dirname(store)
    if parent.endswith("/.claude/agent-memory"):
        return "project"
    return "local" if f"{parent}/".endswith(f"/{LOCAL_MEMORY}") else ""


def folder_of_agent(agent_type: str) -> str:
    """Returns the name of the folder that the client gives to a subagent."""
    name = re.sub("[\U00010000-\U0010ffff]", "--", agent_type)  # It counts UTF-16 units.
    return re.sub(r"[^A-Za-z0-9_-]", "-", name)


def find_agent(reader: Reader, store: str) -> Agent | None:
    """Returns the subagent whose memory a store is. Several names can share a folder."""
    folder = posixpath.dirname(posixpath.dirname(store)) + "/agents/"
    others = [path for path in reader.snapshot.markdown_files if path.startswith(folder)]
    first = None
    for path in (f"{folder}{posixpath.basename(store)}.md", *others):
        document = reader.document(path)
        if document is None:
            continue
        matter = document.front_matter
        name = (matter and matter.text("name")) or posixpath.basename(path).removesuffix(".md")
        if folder_of_agent(name) == posixpath.basename(store):
            agent = Agent(path, matter.text("memory") if matter else "")
            if agent.memory == subagent_scope(store):
                return agent
            first = first or agent
    return first
