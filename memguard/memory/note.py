"""One fact that the agent saved."""

import posixpath
import re
from functools import cached_property
from typing import Any

from memguard.errors import UnreadableError
from memguard.markdown.document import Document
from memguard.markdown.spans import plain_words
from memguard.memory.retired import is_retired_note

# Where the YAML is broken, the line itself has to tell.
_TYPE_USER = re.compile(
    r"""(?:^|^metadata\W.*[{,])\s*["']?type["']?\s*[:：]\s*["'\[]*user(?![\w-])""", re.IGNORECASE
)


class Note:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.path = document.path
        self.stem = posixpath.basename(document.path)[:-3]
        matter = document.fields
        self.name = self.description = self.type = ""
        if matter:
            self.name = matter.text("name")
            self.description = matter.text("description")
            self.type = matter.text("metadata", "type") or matter.text("type")

    @cached_property
    def options(self) -> dict[str, Any]:
        """Our keys, under `metadata.memguard`. Scalars are the strings that were typed."""
        matter = self.document.fields
        options = matter.get("metadata", "memguard") if matter else None
        return options if isinstance(options, dict) else {}

    @cached_property
    def is_personal(self) -> bool:
        """Whether it says `type: user`, in any case, even in front matter that is broken."""
        matter = self.document.fields
        if matter is None:
            return False
        if "user" in (matter.text("metadata", "type").lower(), matter.text("type").lower()):
            return True
        is_unsure = bool(matter.problem) or not self.type
        return is_unsure and any(map(_TYPE_USER.search, matter.block))

    @property
    def may_be_personal(self) -> bool:
        """Whether it is personal, or has no type and is named as the client names such notes."""
        return self.is_personal or (not self.type and slug(self.stem).startswith("user-"))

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
        matter = self.document.fields
        return matter.lines.get(key) if matter else None

    @cached_property
    def heading(self) -> str:
        """The heading that opens the body, if one does."""
        first = self.document.body.lstrip().partition("\n")[0]
        return plain_words(first) if re.match(r"#{1,2} ", first) else ""


def is_personal(raw: bytes, path: str = "") -> bool:
    """`Note.is_personal` for bytes that need not be UTF-8; with a path, `may_be_personal`."""
    # Only ASCII matters here, and without its NUL bytes UTF-16 spells that as UTF-8 does.
    lines = raw.replace(b"\0", b"").decode(errors="ignore").splitlines()
    try:
        return Note(Document(path, "\n".join(lines).encode())).may_be_personal
    except UnreadableError:
        return any(map(_TYPE_USER.search, lines))


def slug(text: str) -> str:
    """Lower-case words joined by hyphens, in any script."""
    return re.sub(r"[\W_]+", "-", text.casefold()).strip("-")
