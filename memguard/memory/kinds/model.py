"""What a kind of memory is."""

import re
from typing import NamedTuple


class Kind(NamedTuple):
    """Every kind gets the rules about content, and the fixes that follow a move.

    Only a store has an index, and so the rules and fixes about an index and about fields.
    """

    name: str  # As the setting `kinds` and the JSON report spell it.
    # It matches the end of a document's path, from the file or folder that gives the kind away.
    pattern: str = ""
    has_imports: bool = False  # `@path` brings in another file.
    has_memory_links: bool = False  # `mem:NAME` links another document of the same kind.

    def folder_above(self, path: str) -> str | None:
        """The folder in which the telling file or folder stands, or None for another kind."""
        found = re.search(f"(?:^|/)(?:{self.pattern})$", path)
        return path[: found.start()] if found else None


STORE = Kind("store")
