"""The client's own settings, and its memory folder in someone's home."""

import json
import os
import re
from typing import Any

from memguard.basics.errors import UnreadableError
from memguard.repo.snapshot import Snapshot

SHARED = ".claude/settings.json"
LOCAL = ".claude/settings.local.json"
_LONGEST_NAME = 200


def effective(snapshot: Snapshot) -> dict[str, Any]:
    """The project's settings, with this clone's on top. A malformed file counts for nothing."""
    values: dict[str, Any] = {}
    for path in (SHARED, LOCAL):
        try:
            found = json.loads(snapshot.read(path) or snapshot.read_uncommitted(path) or b"{}")
        except (ValueError, RecursionError, UnreadableError):
            continue
        if isinstance(found, dict):
            values |= found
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
    return os.path.join(projects, _folder_name(root, projects), "memory")


def _folder_name(root: str, projects: str) -> str:
    """The client puts a hyphen for each UTF-16 unit that is no letter or digit."""
    name = re.sub("[\U00010000-\U0010ffff]", "--", root)
    name = re.sub("[^A-Za-z0-9]", "-", name)
    if len(name) <= _LONGEST_NAME or not os.path.isdir(projects):
        return name
    # It cuts a long name and adds a hash of its own, so only an existing folder can tell that.
    start = name[:_LONGEST_NAME] + "-"
    existing = [folder for folder in os.listdir(projects) if folder.startswith(start)]
    return existing[0] if len(existing) == 1 else name
