"""The one list of the kinds of memory that are not a store."""

import re

from memguard.memory.kinds.instructions import INSTRUCTIONS
from memguard.memory.kinds.memory_bank import MEMORY_BANK
from memguard.memory.kinds.model import Kind
from memguard.memory.kinds.serena import SERENA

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
