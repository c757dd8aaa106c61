"""Words an index line for a note, in the style of the lines around it."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from memguard.clients.claude.budget import units
from memguard.markdown.links import destination
from memguard.memory.index import LIST_ITEM, Entry, Index
from memguard.memory.note import Note, slug
from memguard.memory.store import Store
from memguard.secrets.scan import mask

_LONGEST_TITLE = 70
Choice = TypeVar("Choice")


class Style:
    """How most of some entries are written."""

    def __init__(self, store: Store, neighbours: Sequence[Entry]) -> None:
        self._store = store
        items = [entry for entry in neighbours if entry.is_plain and not entry.is_row]
        self._marker = _usual(map(_marker, items), "- ")
        self._bold = _usual((one.lead[-2:] * (one.lead[-2:] in ("**", "__")) for one in items), "")
        self._is_code = _usual((entry.links[0].kind == "code" for entry in items), False)
        self._start = _usual(("./" * one.links[0].written.startswith("./") for one in items), "")
        listed = (entry for entry in neighbours if entry.path in store.notes)
        self._title = _usual((_title_kind(one, store.notes[one.path]) for one in listed), "words")

    def head(self, link: str) -> str:
        return f"{self._marker}{self._bold}{link}{self._bold}"

    def line(self, note: Note, index_path: str, title: str = "") -> str:
        head = self.head(self.link(note, index_path, title))
        separator = self._store.usual_separator
        summary = summary_text(
            note.description, self._store.settings.budget.entry - units(head + separator)
        )
        return head + separator + summary if summary else head

    def link(self, note: Note, index_path: str, title: str = "") -> str:
        target = self._start + destination(note.path, index_path)
        if self._is_code and "%" not in target:
            return f"`{target}`"
        titles = {"file": note.stem + ".md", "stem": note.stem, "name": note.name or note.stem}
        title = title or titles.get(self._title) or title_of(note, self._store.settings.types)
        return f"[{escaped_title(title)}]({target})"

    def row(self, note: Note, index: Index, above: Entry) -> str:
        """A table row with the columns of another."""
        lines, top = index.document.lines, above.start
        while top and lines[top - 1].lstrip().startswith("|"):
            top -= 1
        headers = re.split(r"(?<!\\)\|", lines[top].strip().strip("|"))
        cells = [note.type if slug(header) in ("type", "kind") else "" for header in headers]
        cells[min(above.lead.count("|"), len(cells)) - 1] = self.link(note, index.path)
        if "" in cells:
            room = self._store.settings.budget.entry - units(" | ".join(cells)) - 4
            cells[len(cells) - 1 - cells[::-1].index("")] = summary_text(note.description, room)
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def title_of(note: Note, types: Sequence[str]) -> str:
    """The note's name as words."""
    name = note.name or note.stem
    if " " in name:
        return name
    if note.heading and len(note.heading) <= _LONGEST_TITLE:
        return note.heading
    words = [word for word in re.split(r"[-_]+", name) if word] or [name]
    text = " ".join(words[1:] if words[0] in types and words[1:] else words)
    return text[:1].upper() + text[1:]


def escaped_title(title: str) -> str:
    title = shortened(mask(" ".join(title.split())), _LONGEST_TITLE)
    special = r"[\\\[\]<`]" if title.count("`") % 2 else r"`[^`]*`|[\\\[\]<]"
    return re.sub(special, lambda found: "\\" * (len(found[0]) == 1) + found[0], title)


def summary_text(description: str, room: int) -> str:
    """A description as a summary: one line that names no file that the index would then list."""
    text = mask(" ".join(description.split()))
    text = re.sub(r"\[\[([^\[\]]+)\]\]", r"\1", text)
    text = re.sub(r"\[([^\[\]]*)\]\([^()]*\.md(?:#[^()]*)?\)", r"\1", text)
    text = re.sub(r"`([^`/]+\.md)`", r"\1", text)
    # In an imported index, the client would import this file too.
    text = re.sub(r"(?<!\S)@(?:[.~]{0,2}/[^\s`]+|[^\s`]+\.md\b)", r"`\g<0>`", text)
    return shortened(text, room)


def shortened(text: str, room: int) -> str:
    """At most `room` UTF-16 units, cut after a word and outside code."""
    if units(text) <= max(room, 0):
        return text
    cut = text.encode("utf-16-le")[: max(room - 1, 0) * 2].decode("utf-16-le", "ignore")
    if text[len(cut)] != " " and cut.rfind(" ") > len(cut) * 0.7:
        cut = cut[: cut.rfind(" ")]
    if cut.count("`") % 2:
        cut = cut[: cut.rfind("`")]
    cut = cut.rstrip(" ,;:(—–-\\")
    return cut and cut + "…"


def _marker(entry: Entry) -> str:
    found = LIST_ITEM.match(entry.lead)
    marker = found[0].lstrip() if found else "- "
    return re.sub(r"\d+", "1", marker)


def _title_kind(entry: Entry, note: Note) -> str:
    kinds = {note.name: "name", note.stem: "stem", posixpath.basename(note.path): "file"}
    if entry.title == note.name and " " not in note.name:
        return "name"
    return "words" if entry.title == note.name else kinds.get(entry.title, "words")


def _usual(choices: Iterable[Choice], default: Choice) -> Choice:
    counts = Counter(choices)
    return max([default, *counts], key=counts.__getitem__)
