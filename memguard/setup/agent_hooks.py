"""Registers `memguard hook` with the client, and completes a registration that lacks something."""

import json
import re
from typing import Any

from memguard.clients.claude.settings import SHARED
from memguard.setup.changes import Changes
from memguard.setup.loading import set_in_json
from memguard.setup.source import guarded

# Each event of the client that the hook answers, with the tools around which it is asked.
EVENTS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "PreToolUse": "Bash",
    "PostToolUse": "Write|Edit|MultiEdit|NotebookEdit|Read",
    "Stop": "",
}
# What version 0.1.0 wrote. Any other matcher is the user's own choice.
_EARLIER_MATCHERS = {"PostToolUse": "Write|Edit|MultiEdit|Read"}
_OUR_COMMAND = re.compile(r"memguard.* hook\b", re.DOTALL)
_DONE = "registers `memguard hook`"


def register_agent_hooks(changes: Changes) -> None:
    registered = _registered(changes.text(SHARED))
    ours = [hook for groups in registered.values() for group in groups for hook in _ours_in(group)]
    # Someone who runs memguard in a way of their own needs that for every event.
    hook = {"type": "command", "command": ours[0]["command"] if ours else guarded("hook")}
    hooks = {"hooks": [hook | {"timeout": 30}]}
    for event, tools in EVENTS.items():
        groups = registered.get(event, [])
        if not any(map(_ours_in, groups)):
            group = {"matcher": tools, **hooks} if tools else hooks
            set_in_json(changes, SHARED, ["hooks", event], group, _DONE, appends=True)
        for place, group in enumerate(groups):
            if _has_an_earlier_matcher(event, group):
                set_in_json(changes, SHARED, ["hooks", event, place, "matcher"], tools, _DONE)


def _has_an_earlier_matcher(event: str, group: Any) -> bool:
    """A group that also runs someone else's hook keeps its matcher."""
    if event not in _EARLIER_MATCHERS or not _ours_in(group):
        return False
    is_ours_alone = len(_ours_in(group)) == len(group["hooks"])
    return is_ours_alone and str(group.get("matcher")) == _EARLIER_MATCHERS[event]


def _registered(text: str) -> dict[str, list[Any]]:
    """The groups of hooks, by event. Settings of another shape are refused when they are edited."""
    try:
        events = json.loads(text.removeprefix("\ufeff"))["hooks"]
        return {event: groups for event, groups in events.items() if isinstance(groups, list)}
    except (ValueError, RecursionError, LookupError, TypeError, AttributeError):
        return {}


def _ours_in(group: Any) -> list[dict[str, Any]]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    if not isinstance(hooks, list):
        return []
    return [
        hook
        for hook in hooks
        if isinstance(hook, dict) and _OUR_COMMAND.search(str(hook.get("command")))
    ]
