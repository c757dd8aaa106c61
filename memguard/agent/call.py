"""One call of the client's hook, read from its JSON."""

import json
import os

from memguard.agent.checkout import Checkout, checkout_around

TYPE_CHECKING = False  # Importing `typing` would slow down every call of the hook.
if TYPE_CHECKING:
    from typing import Any


class Call:
    def __init__(self, raw: bytes) -> None:
        """Raises ValueError."""
        self.fields = _parse(raw)
        self.event = self.text("hook_event_name")
        self.arguments = self.fields.get("tool_input") or {}
        self.session_id = self.text("session_id")
        self.folder = os.path.realpath(os.environ.get("CLAUDE_PROJECT_DIR") or self.text("cwd"))
        self.checkout = checkout_around(self.folder)

    def text(self, key: str) -> str:
        return str(self.fields.get(key) or "")

    @property
    def file(self) -> str:
        """The real path of the file that a tool has read or written, or ""."""
        path = self.arguments.get("file_path") or self.arguments.get("notebook_path")
        if not isinstance(path, str):
            return ""
        return os.path.realpath(os.path.join(self.folder, path))

    @property
    def worktrees(self) -> list[Checkout]:
        """The project's work tree, and then the one that the agent has moved to, if it has."""
        if self.checkout is None:
            return []
        current = self.checkout.worktree_of(os.path.realpath(self.text("cwd") or self.folder))
        return [self.checkout] if current is self.checkout else [self.checkout, current]


def _parse(raw: bytes) -> "dict[str, Any]":
    try:
        fields = json.loads(raw)
    except (ValueError, RecursionError):
        raise ValueError("the input is not JSON") from None
    if not isinstance(fields, dict) or "hook_event_name" not in fields:
        raise ValueError("the input is not a JSON object with a `hook_event_name`")
    if not isinstance(fields.get("cwd") or "", str):
        raise ValueError("`cwd` is not a string")
    if not isinstance(fields.get("tool_input") or {}, dict):
        raise ValueError("`tool_input` is not a JSON object")
    return fields
