"""The unstaged edits that pre-commit or prek has taken out of the work tree while hooks run."""

import os
import re
import time
from collections.abc import Iterator

from memguard import system
from memguard.system import from_git

_RECENT_SECONDS = 600
_PATCH_NAME = r"(?:patch)?[0-9]+-([0-9]+)(?:\.patch)?"


def set_aside_lines(path: str) -> list[str]:
    """The lines that those edits add to a file. Only the runner's patch file shows them."""
    hunks = (hunks for edited, hunks in _diffs() if edited == path)
    return [line[1:] for text in hunks for line in text.split("\n") if line.startswith("+")]


def has_edits_set_aside(path: str) -> bool:
    return any(hunks for edited, hunks in _diffs() if edited == path)


def paths_set_aside() -> set[str]:
    """The files to which those edits add or change something. A deleted file is not among them."""
    return {path for path, _ in _diffs()}


def runner_sets_edits_aside() -> bool:
    return bool(os.environ.get("PRE_COMMIT"))


def _diffs() -> Iterator[tuple[str, str]]:
    """The path and the hunks of each file in this run's patches."""
    for patch in _patches_of_this_run() if runner_sets_edits_aside() else []:
        with open(patch, encoding="utf-8", errors="replace") as file:
            text = file.read()
        for diff_of_a_file in text.split("\ndiff --git "):
            header, _, hunks = diff_of_a_file.partition("\n@@ ")
            name = _new_name(header)
            if name.startswith("b/"):
                yield name.removeprefix("b/"), hunks


def _patches_of_this_run() -> list[str]:
    """The patches named after a process above ours. Old ones stay, and their ids may recur."""
    recent = list(_recent_patches())
    if not recent:
        return []
    import psutil

    # The runner need not be our parent: on Windows, one or two launchers stand in between.
    ancestors = {process.pid for process in psutil.Process().parents()}
    return [patch for patch, runner_id in recent if runner_id in ancestors]


def _recent_patches() -> Iterator[tuple[str, int]]:
    """The recent patch files, each with the process id in its name."""
    for folder in _patch_folders():
        names = os.listdir(folder) if os.path.isdir(folder) else []
        for name in names:
            found = re.fullmatch(_PATCH_NAME, name)
            patch = os.path.join(folder, name)
            if found and time.time() - os.path.getmtime(patch) < _RECENT_SECONDS:
                yield patch, int(found[1])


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
