"""The unstaged edits that pre-commit or prek has taken out of the work tree while hooks run."""

import os
import time

from memguard import system
from memguard.system import from_git
from memguard.text import regex

_RECENT_SECONDS = 600
_PATCH_NAME = regex(r"(?:patch)?[0-9]+-([0-9]+)(?:\.patch)?")  # The group is the process id.


def edits_set_aside() -> dict[str, list[str]]:
    """The lines that those edits add to each file. A file that they delete is left out.

    Only the runner's patch file shows them.
    """
    added: dict[str, list[str]] = {}
    for patch in _patches_of_this_run() if runner_sets_edits_aside() else []:
        with open(patch, encoding="utf-8", errors="replace") as file:
            text = file.read()
        for diff_of_a_file in text.split("\ndiff --git "):
            header, _, hunks = diff_of_a_file.partition("\n@@ ")
            name = _new_name(header)
            if name.startswith("b/"):
                lines = added.setdefault(name.removeprefix("b/"), [])
                lines += (line[1:] for line in hunks.split("\n") if line.startswith("+"))
    return added


def runner_sets_edits_aside() -> bool:
    return bool(os.environ.get("PRE_COMMIT"))


def _patches_of_this_run() -> list[str]:
    """The patches named after a process above ours. Old ones stay, and their ids may recur."""
    recent = []
    for folder in filter(os.path.isdir, _patch_folders()):
        for name in filter(None, map(_PATCH_NAME.fullmatch, os.listdir(folder))):
            patch = os.path.join(folder, name[0])
            if time.time() - os.path.getmtime(patch) < _RECENT_SECONDS:
                recent.append((patch, int(name[1])))
    if not recent:
        return []
    import psutil

    # The runner need not be our parent: on Windows, one or two launchers stand in between.
    ancestors = {process.pid for process in psutil.Process().parents()}
    return [patch for patch, runner_id in recent if runner_id in ancestors]


def _patch_folders() -> tuple[str, str]:
    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    pre_commit = os.environ.get("PRE_COMMIT_HOME") or os.path.join(cache, "pre-commit")
    if system.IS_WINDOWS:
        cache = os.environ.get("LOCALAPPDATA", cache)  # Only prek goes by this.
    prek = os.environ.get("PREK_HOME") or os.path.join(cache, "prek")
    return pre_commit, os.path.join(os.path.expanduser(prek), "patches")


def _new_name(header: str) -> str:
    """The new name in a diff's header. Git may put a tab after it, or quote it as C would."""
    name = header.rpartition("\n+++ ")[2].removesuffix("\t")
    if not name.startswith('"'):
        return name
    one_character_per_byte = name[1:-1].encode().decode("unicode_escape")
    return from_git(one_character_per_byte.encode("latin-1"))
