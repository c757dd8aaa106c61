"""One fact that the agent saved."""

import posixpath
import re
from functools import cached_property
from typing import Any

from memguard.markdown.document import Document
from memguard.markdown.spans import plain_words
from memguard.memory.retired import is_retired_note


class Note:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.path = document.path
        self.stem = posixpath.basename(document.path)[:-3]
        matter = document.front_matter
        self.name = self.description = self.type = ""
        if matter:
            self.name = matter.text("name")
            self.description = matter.text("description")
            self.type = matter.text("metadata", "type") or matter.text("type")

    @cached_property
    def options(self) -> dict[str, Any]:
        """Our keys, under `metadata.memguard`. Scalars are the strings that were typed."""
        matter = self.document.front_matter
        options = matter.get("metadata", "memguard") if matter else None
        return options if isinstance(options, dict) else {}

    @property
    def rank(self) -> int:
        """Who gets the room in an index: pinned notes (0), then rules of conduct, then the rest."""
        if str(self.options.get("pin")).lower() in ("true", "yes", "on"):
            return 0
        return 1 if self.type in ("feedback", "user") else 2

    @cached_property
    def is_retired(self) -> bool:
        """Whether it says so itself. `Store.is_retired` also goes by its folder."""
        return is_retired_note(self.document)

    def line_of(self, *key: str) -> int | None:
        """The line of a key in the front matter."""
        matter = self.document.front_matter
        return matter.lines.get(key) if matter else None

    @cached_property
    def heading(self) -> str:
        """The heading that opens the body, if one does."""
        first = self.document.body.lstrip().partition("\n")[0]
        return plain_words(first) if re.match(r"#{1,2} ", first) else ""


def slug(text: str) -> str:
    """Lower-case words joined by hyphens, in any script."""
    return re.sub(r"[\W_]+", "-", text.casefold()).strip("-")
