"""The client's own settings, and its memory folder in someone's home."""

import json
import os
import re
from typing import Any

from memguard.basics.errors import UnreadableError
from memguard.repo.snapshot import Snapshot

SHARED = ".claude/settings.json"
LOCAL = ".claude/settings.local.json"
_LONGEST_KEY = 200


def effective(snapshot: Snapshot) -> dict[str, Any]:
    """The project's settings, with this clone's on top."""
    values: dict[str, Any] = {}
    for path in (SHARED, LOCAL):
        try:
            found = json.loads(snapshot.read(path) or snapshot.read_uncommitted(path) or b"{}")
        except (ValueError, RecursionError, UnreadableError):
            continue
        values |= found if isinstance(found, dict) else {}
    return values


def is_usable(folder: str) -> bool:
    """The client ignores an `autoMemoryDirectory` that is relative or holds a variable."""
    return os.path.isabs(folder) or folder.startswith(("~/", "~\\"))


def home_memory(snapshot: Snapshot) -> str:
    """Where the client keeps this repository's notes by default. Worktrees share the folder."""
    root, git = snapshot.root, snapshot.git
    if git and git.common_dir != git.git_dir and os.path.basename(git.common_dir) == ".git":
        root = os.path.dirname(git.common_dir)
    home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    projects = os.path.join(home, "projects")
    # The client counts in UTF-16, where an emoji is two characters.
    key = re.sub("[^A-Za-z0-9]", lambda other: "-" * (1 + (other[0] > "\uffff")), root)
    if len(key) > _LONGEST_KEY and os.path.isdir(projects):
        cut = [name for name in os.listdir(projects) if name.startswith(key[:_LONGEST_KEY] + "-")]
        key = cut[0] if len(cut) == 1 else key
    return os.path.join(projects, key, "memory")
