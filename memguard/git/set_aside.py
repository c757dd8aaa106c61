"""The unstaged edits that pre-commit or prek has taken out of the work tree while hooks run."""

import os
import re
import time
from collections.abc import Iterator

from memguard import system
from memguard.system import from_git

_RECENT_SECONDS = 600
_PATCH_NAME = re.compile(r"(?:patch)?[0-9]+-([0-9]+)(?:\.patch)?")


def set_aside_lines(path: str) -> list[str]:
    """The lines that those edits add to a file. Only the runner's patch file shows them."""
    lines = (line for hunks in _set_aside_hunks(path) for line in hunks.split("\n"))
    return [line[1:] for line in lines if line.startswith("+")]


def has_edits_set_aside(path: str) -> bool:
    return any(_set_aside_hunks(path))


def paths_set_aside() -> set[str]:
    """The files to which those edits add or change something. A deleted file is not among them."""
    return {path for path, _ in _set_aside_diffs()}


def runner_sets_edits_aside() -> bool:
    return bool(os.environ.get("PRE_COMMIT"))


def _set_aside_hunks(path: str) -> Iterator[str]:
    return (hunks for edited, hunks in _set_aside_diffs() if edited == path)


def _set_aside_diffs() -> Iterator[tuple[str, str]]:
    if not runner_sets_edits_aside():
        return
    for patch in _patches_of_this_run():
        with open(patch, encoding="utf-8", errors="replace") as file:
            yield from _hunks_by_file(file.read())


def _patches_of_this_run() -> list[str]:
    """Both runners name a patch after their process id, and keep old ones, whose ids may recur."""
    recent = list(_recent_patches())
    if not recent:
        return []
    import psutil

    # The runner need not be our parent: on Windows, one or two launchers stand in between.
    ancestors = {process.pid for process in psutil.Process().parents()}
    return [patch for patch, runner_id in recent if runner_id in ancestors]


def _recent_patches() -> Iterator[tuple[str, int]]:
    """Each with the process id in its name."""
    for folder in _patch_folders():
        names = os.listdir(folder) if os.path.isdir(folder) else []
        for name in names:
            found = _PATCH_NAME.fullmatch(name)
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


def _hunks_by_file(patch: str) -> Iterator[tuple[str, str]]:
    for diff_of_a_file in patch.split("\ndiff --git "):
        header, _, hunks = diff_of_a_file.partition("\n@@ ")
        name = _new_name(header)
        if name.startswith("b/"):
            yield name.removeprefix("b/"), hunks


def _new_name(header: str) -> str:
    """Git puts a tab after a name with a space, and quotes one that is not ASCII as C would."""
    name = header.rpartition("\n+++ ")[2].removesuffix("\t")
    if not name.startswith('"'):
        return name
    one_character_per_byte = name[1:-1].encode().decode("unicode_escape")
    return from_git(one_character_per_byte.encode("latin-1"))
