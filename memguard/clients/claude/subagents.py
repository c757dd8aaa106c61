"""Where the client keeps the memory of subagents."""

import re

_FOLDER = re.compile(r"(?:^|/)\.claude/agent-memory(-local)?/[^/]+$")


def subagent_scope(store: str) -> str:
    """The `memory:` value with which a subagent loads this folder, or "" if it is no subagent's."""
    found = _FOLDER.search(store)
    if found is None:
        return ""
    return "local" if found[1] else "project"


def folder_of_agent(agent_type: str) -> str:
    """The client turns an agent's name into a folder's name in this way."""
    name = re.sub("[\U00010000-\U0010ffff]", "--", agent_type)  # It counts UTF-16 units.
    return re.sub(r"[^A-Za-z0-9_-]", "-", name)
