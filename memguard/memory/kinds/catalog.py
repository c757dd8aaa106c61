"""The one list of the kinds of memory that are not a store."""

import re

from memguard.git.snapshot import Snapshot
from memguard.memory.kinds.instructions import INSTRUCTIONS
from memguard.memory.kinds.memory_bank import MEMORY_BANK
from memguard.memory.kinds.model import Kind
from memguard.memory.kinds.serena import SERENA
from memguard.places import ENDINGS

# The first that fits a path is its kind, so a bank inside a folder of rules is a bank.
KINDS = (SERENA, MEMORY_BANK, INSTRUCTIONS)
KIND_NAMES = tuple(sorted(kind.name for kind in KINDS))

_ANY_KIND = "/(?:" + "|".join(kind.pattern for kind in KINDS) + ")$"


def kinds_by_name(paths: list[str]) -> dict[str, Kind]:
    """The kind of each of these paths that has one by its name alone."""
    # Nearly every path has none, and one search tells that.
    is_of_a_kind = re.compile(_ANY_KIND).search
    return {
        path: next(kind for kind in KINDS if kind.folder_above(path) is not None)
        for path in paths
        if is_of_a_kind("/" + path)
    }


def kinds_in(snapshot: Snapshot) -> dict[str, Kind]:
    """The files that have a kind by their names, be it a name that runs through a symlink."""
    paths = [path for path in snapshot.files if path.endswith(ENDINGS)]
    # A folder of rules is often a symlink, so that two clients share it.
    for link in sorted(snapshot.symlinks):
        is_telling = kinds_by_name([f"{link}/a.md", f"{link}/rules/a.md"])
        target = snapshot.resolve(link) if is_telling else None
        if target is not None and target in snapshot.folders:
            inside = [path for path in paths if path.startswith(f"{target}/")]
            paths += [link + path.removeprefix(target) for path in inside]
    return kinds_by_name(paths)
