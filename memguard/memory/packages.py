"""Finds the folder from which a document speaks of paths."""

import re

from memguard.clients.catalog import STORE_PARENTS
from memguard.git.snapshot import Snapshot, folders_above
from memguard.memory.kinds import INSTRUCTIONS
from memguard.text import regex

_AGENT_FOLDER = regex(f"(?:^|/)(?:{'|'.join(map(re.escape, (*STORE_PARENTS, '.serena')))})/")
_MANIFESTS = (
    "package.json",
    "pyproject.toml",
    "setup.py",
    "go.mod",
    "Cargo.toml",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "Gemfile",
    "composer.json",
    "pubspec.yaml",
    "CLAUDE.md",
)


def package_of(snapshot: Snapshot, path: str) -> str:
    """Returns the package whose memory a document is, or "" if it is the whole repository's."""
    agent_folder = _AGENT_FOLDER.search(path)
    if agent_folder:
        return path[: agent_folder.start()]
    own_folder = INSTRUCTIONS.folder_above(path)
    if own_folder is not None:
        return own_folder
    for folder in folders_above(path):
        if any(f"{folder}/{name}" in snapshot.files for name in _MANIFESTS):
            return folder
    return ""
