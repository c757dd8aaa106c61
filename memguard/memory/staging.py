"""Keeps untracked personal notes out of the `git add` commands that memguard prints."""

import os
from collections.abc import Iterable
from pathlib import Path

from memguard.git.clone import tracked_files, unstaged_files
from memguard.git.runner import Git
from memguard.memory.note import is_personal
from memguard.places import is_markdown


def without_personal_notes(git: Git, paths: Iterable[str]) -> list[str]:
    """These paths, less the untracked personal notes. A folder with one gives way to its files."""
    tracked = set(tracked_files(git))
    kept = []
    for path in paths:
        is_folder = os.path.isdir(os.path.join(git.root, path))
        files = unstaged_files(git, [path]) if is_folder else [path]
        shared = [
            file for file in files if file in tracked or not _is_personal_note(git.root, file)
        ]
        kept += [path] if shared == files else shared
    return list(dict.fromkeys(kept))


def _is_personal_note(root: str, path: str) -> bool:
    file = Path(root, path)
    try:
        # git stores only a symlink's target, not the text behind it.
        is_note = is_markdown(path) and file.is_file() and not file.is_symlink()
        return is_note and is_personal(file.read_bytes(), path)
    except OSError:
        return False
