"""Runs the editor that git would run for a commit message."""

import subprocess
from collections.abc import Sequence

from memguard.errors import MemguardError
from memguard.system import from_git


def editor_command(folder: str) -> str:
    """A shell command, from GIT_EDITOR, `core.editor`, VISUAL, EDITOR, or else git's default."""
    done = subprocess.run(["git", "var", "GIT_EDITOR"], cwd=folder, capture_output=True)
    command = from_git(done.stdout).strip()
    if done.returncode or not command:
        raise MemguardError("git knows no editor; set one with `git config core.editor`")
    return command


def run_editor(folder: str, command: str, arguments: Sequence[str]) -> int:
    """Waits for the editor, and returns its exit status.

    The setting is written for git's own shell, which on Windows only git can find. An alias that
    starts with `!` runs in that shell, and gets each argument as it is, with no expansion.
    """
    alias = f"alias.memguard-edit=!{command}"
    return subprocess.run(["git", "-c", alias, "memguard-edit", *arguments], cwd=folder).returncode
