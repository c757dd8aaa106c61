"""Where the client keeps the memory of subagents."""

import re

_FOLDER = re.compile(r"(?:^|/)\.claude/agent-memory(-local)?/[^/]+$")


def subagent_scope(store: str) -> str:
    """The `memory:` value with which a subagent loads this folder, or "" if it is no subagent's."""
    found = _FOLDER.search(store)
    if found is None:
        return ""
    return "local" if found[1] else "project"
