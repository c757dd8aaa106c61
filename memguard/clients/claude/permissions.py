"""Whether the client lets the agent write a file, in the mode that accepts edits."""

import os
import re
from pathlib import PurePath
from typing import Literal

from memguard.clients.claude import approval
from memguard.clients.claude import settings as client_settings
from memguard.clients.claude.our_plugin import plugin_state
from memguard.clients.claude.settings import users_settings_path
from memguard.clients.claude.start import Start
from memguard.patterns import Patterns

Permission = Literal["allowed", "asked", "refused", "unknown"]

_RULE = re.compile(r"Edit\((.+)\)", re.DOTALL)


def permission(start: Start, path: str, is_memory_folder: bool) -> Permission:
    """`path` is from the top of the checkout. The client's memory folder needs no approval."""
    full_path = start.full_path(path)
    if _has_rule(start, "deny", full_path) or "Write" in start.strings("permissions", "deny"):
        return "refused"
    if is_memory_folder or _is_accepted(start, path, full_path):
        return "allowed"
    if _is_approved_by_our_plugin(start, path):
        return "allowed"
    # Such a hook answers in the person's place, and only running it would tell how.
    return "unknown" if start.hook_commands("PermissionRequest") else "asked"


def _is_accepted(start: Start, path: str, full_path: str) -> bool:
    # The client calls files under `.claude` sensitive, and no rule lifts that.
    if ".claude" in path.split("/") or has_ask_rule(start, path):
        return False
    here = start.full_path(start.folder)
    added = map(os.path.expanduser, start.strings("permissions", "additionalDirectories"))
    folders = [here, *(os.path.normpath(os.path.join(here, folder)) for folder in added)]
    if any(PurePath(full_path).is_relative_to(folder) for folder in folders):
        return True
    return _has_rule(start, "allow", full_path)


def has_ask_rule(start: Start, path: str) -> bool:
    return _has_rule(start, "ask", start.full_path(path))


def _is_approved_by_our_plugin(start: Start, path: str) -> bool:
    if plugin_state(start) != "runs" or not approval.store_of_note(path):
        return False
    paths = approval.settings_paths(start.full_path(start.folder), start.root, start.main_root)
    return not approval.wants_to_be_asked(map(start.settings_at, paths))


def _has_rule(start: Start, kind: str, full_path: str) -> bool:
    here = start.full_path(start.folder)
    for file in start.settings:
        own_folder = os.path.dirname(file.path) if file.path == users_settings_path() else here
        for rule in client_settings.strings(file.values, "permissions", kind):
            # A bare `Edit` allows nothing outside the folders in which the client works.
            if rule == "Edit" and kind != "allow":
                return True
            found = _RULE.fullmatch(rule)
            if found and _matches(found[1], PurePath(full_path), here, own_folder):
                return True
    return False


def _matches(written: str, path: PurePath, here: str, own_folder: str) -> bool:
    """A gitignore pattern, whose first characters say from which folder it counts."""
    pattern = written.replace("\\\\", "\\")
    if pattern.startswith("//"):
        drive = path.drive.removesuffix(":").lower()  # The client writes `C:\` as `/c/`.
        return Patterns([pattern[1:]]).match("/".join([drive, *path.parts[1:]]).lstrip("/"))
    base = here
    if pattern.startswith("~/"):
        base, pattern = os.path.expanduser("~"), pattern[1:]
    elif pattern.startswith("/"):
        base = own_folder
    elif pattern.startswith("./"):
        pattern = pattern[1:]
    return path.is_relative_to(base) and Patterns([pattern]).match(
        path.relative_to(base).as_posix()
    )
