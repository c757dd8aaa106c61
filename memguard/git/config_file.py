"""Reads and writes one file of git's settings, whoever owns the repository around it."""

import subprocess
from pathlib import Path

from memguard.git.runner import GitError, split_paths


def settings_in(file: Path, key_pattern: str) -> list[tuple[str, str]]:
    """The keys that match, with their values. A file that is missing or broken has none."""
    done = _git_config(file, "--null", "--get-regexp", key_pattern)
    settings = []
    for item in split_paths(done.stdout):
        key, has_value, value = item.partition("\n")
        settings.append((key, value if has_value else "true"))
    return settings


def add_to_file(file: Path, key: str, value: str) -> None:
    done = _git_config(file, "--add", key, value)
    if done.returncode:
        raise GitError("config", done.stderr)


def _git_config(file: Path, *args: str) -> subprocess.CompletedProcess[bytes]:
    command = ["git", "config", "--file", str(file), *args]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
