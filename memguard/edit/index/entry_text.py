"""Words an index line for a note, in the style of the lines around it."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeVar

from memguard.clients.claude.budget import units
from memguard.display.quoting import quoted
from memguard.markdown.links import destination
from memguard.memory.index import LIST_ITEM, Entry, Index
from memguard.memory.note import Note, headline, new_words, slug, telling_headline
from memguard.memory.store import Store
from memguard.secrets.scan import find_secrets, mask_excerpt

_LONGEST_TITLE = 70
NOT_IN_A_TITLE = frozenset(("a", "an", "the", "is", "are"))
_SHOUTED = frozenset("all and any do hard must new no not now only or rule stop use".split())
Choice = TypeVar("Choice")


class Style:
    """How most of some entries are written."""

    def __init__(self, store: Store, index: Index, entries: Sequence[Entry]) -> None:
        self._store = store
        # A new line is no step of a procedure, so numbered items set no example.
        neighbours = [entry for entry in entries if not index.block_of(entry).is_numbered]
        items = [entry for entry in neighbours if entry.is_plain and not entry.is_row]
        self._marker = _usual(map(_marker, items), "- ")
        self._bold = _usual(map(_bold, items), "")
        self._is_code = _usual((entry.links[0].kind == "code" for entry in items), False)
        has_dot = _usual((entry.links[0].written.startswith("./") for entry in items), False)
        self._start = "./" if has_dot else ""
        listed = [entry for entry in neighbours if entry.path in store.notes]
        title_kinds = (_title_kind(entry, store.notes[entry.path]) for entry in listed)
        self._title_kind = _usual(title_kinds, "words")

    def head(self, link: str) -> str:
        return f"{self._marker}{self._bold}{link}{self._bold}"

    def line(self, note: Note, index_path: str, title: str = "") -> str:
        title, about = self._wording(note, index_path, title)
        head = self.head(self.link(note, index_path, title))
        separator = self._store.usual_separator
        summary = summary_text(about, self._store.settings.budget.entry - units(head + separator))
        return head + separator + summary if summary else head

    def link(self, note: Note, index_path: str, title: str = "") -> str:
        target = self._start + destination(note.path, index_path)
        if self._is_code and "%" not in target:
            return f"`{target}`"
        return f"[{escaped_title(title or self._title(note))}]({target})"

    def row(self, note: Note, index: Index, above: Entry) -> str:
        """Returns a table row with the columns of another. The summary takes the last free one."""
        table = index.block_of(above).parent
        assert table
        headers = re.split(r"(?<!\\)\|", index.document.lines[table.start].strip().strip("|"))
        cells = [note.type if slug(header) in ("type", "kind") else "" for header in headers]
        title, about = self._wording(note, index.path)
        link_column = min(above.lead.count("|"), len(cells)) - 1
        cells[link_column] = self.link(note, index.path, title)
        free_columns = [column for column, cell in enumerate(cells) if not cell]
        if free_columns:
            room = self._store.settings.budget.entry - units(_table_row(cells))
            cells[free_columns[-1]] = summary_text(about, room)
        return _table_row([cell.replace("|", "\\|") for cell in cells])

    def _title(self, note: Note) -> str:
        if self._title_kind == "file":
            return posixpath.basename(note.path)
        if self._title_kind == "stem":
            return note.stem
        if self._title_kind == "name" and not shows_a_secret(note.name, note):
            return note.name or note.stem
        return title_of(note, self._store.settings.types)

    def _wording(self, note: Note, index_path: str, given_title: str = "") -> tuple[str, str]:
        """Returns the title, and what is left for the summary to say."""
        title, about = given_title or self._title(note), _what_it_says(note)
        if self._is_code:
            return title, about
        says_the_same = _telling_words(about) == _telling_words(title)
        if given_title:
            return _cut(title, _LONGEST_TITLE), "" if says_the_same else about
        # A name is often the first words of the description. Alone they may say the opposite, as
        # "Deploy on Fridays" does of "… is forbidden", so the description makes the better title.
        is_made_of_it = self._title_kind == "words" and _starts_like(about, title)
        is_a_title = " " in about and units(about) <= _LONGEST_TITLE
        if is_made_of_it or (is_a_title and says_the_same):
            frame = self.head(f"[]({self._start}{destination(note.path, index_path)})")
            room = max(self._store.settings.budget.entry - units(frame), _LONGEST_TITLE)
            return summary_text(about, room), ""
        return _cut(title, _LONGEST_TITLE), "" if says_the_same else about


def listing_report(store: Store, note: Note) -> str:
    """Returns what a fix says when it has listed a note."""
    report = f"listed {quoted(store.relative(note.path))}"
    if _what_it_says(note):
        return report
    cause = "its description holds a secret" if note.description else "it has no description"
    return f"{report} without a summary, as {cause}"


def title_of(note: Note, types: Sequence[str]) -> str:
    """Returns the note's name if that is a title, else its headline, else its name as words."""
    name_as_title = note.name if " " in note.name else ""
    heading = headline(note)
    for title in (name_as_title, heading if new_words(heading, note) else ""):
        if title and units(title) <= _LONGEST_TITLE and not shows_a_secret(title, note):
            return title
    name = note.name
    if not name or name_as_title or shows_a_secret(name, note):
        name = note.stem
    words = re.findall(r"\d{4}-\d\d-\d\d|[^-_]+", name) or [name]
    if words[0] in types and len(words) > 1:
        del words[0]
    words = _spelt_as_in(note.description or note.document.body, words)
    if words[0].islower():
        words[0] = words[0].capitalize()
    return " ".join(words)


def escaped_title(title: str) -> str:
    """Returns a title as a link's text. One that holds a secret is not copied."""
    if find_secrets(title):
        return "Note"
    title = " ".join(title.split())
    if title.count("`") % 2:
        return re.sub(r"[\\\[\]<`]", r"\\\g<0>", title)
    return re.sub(r"(`[^`]*`)|[\\\[\]<]", lambda found: found[1] or "\\" + found[0], title)


def summary_text(description: str, room: int) -> str:
    """Returns a description as one line that names no file that the index would then list.

    It is empty if the description holds a secret, which must not spread to another file.
    """
    text = " ".join(description.split())
    if find_secrets(text):
        return ""
    text = re.sub(r"\[\[([^\[\]]+)\]\]", r"\1", text)
    text = re.sub(r"\[([^\[\]]*)\]\([^()]*\.md(?:#[^()]*)?\)", r"\1", text)
    text = re.sub(r"`([^`/]+\.md)`", r"\1", text)
    # In an imported index, the client would import this file too.
    text = re.sub(r"(?<!\S)@(?:[.~]{0,2}/[^\s`]+|[^\s`]+\.md\b)", r"`\g<0>`", text)
    return _cut(text, room)


def _cut(text: str, room: int) -> str:
    """Returns at most `room` UTF-16 units, cut after a word and outside code."""
    if units(text) <= max(room, 0):
        return text
    cut = text.encode("utf-16-le")[: max(room - 1, 0) * 2].decode("utf-16-le", "ignore")
    if text[len(cut)] != " " and cut.rfind(" ") > len(cut) * 0.7:
        cut = cut[: cut.rfind(" ")]
    if cut.count("`") % 2:
        cut = cut[: cut.rfind("`")]
    cut = cut.rstrip(" ,;:(—–-\\")
    return cut + "…" if cut else ""


def _what_it_says(note: Note) -> str:
    text = " ".join((note.description or telling_headline(note)).split())
    return "" if shows_a_secret(text, note) else text


def shows_a_secret(text: str, note: Note) -> bool:
    """Whether words from a note hold a secret, even one that only the rest of the note shows."""
    return bool(find_secrets(text)) or mask_excerpt(text, note.document.text) != text


def _telling_words(text: str) -> list[str]:
    words = slug(re.sub("['’]", "", text)).split("-")
    return [word for word in words if word not in NOT_IN_A_TITLE]


def _starts_like(text: str, title: str) -> bool:
    """Whether a title of several words is just the start of the text."""
    start = _telling_words(title)
    if start and start[-1].isdigit():  # It only tells two files of one name apart.
        start.pop()
    return len(start) > 2 and _telling_words(text)[: len(start)] == start


def _spelt_as_in(text: str, words: list[str]) -> list[str]:
    """Returns the words with the capitals that the text gives to names: `API`, `GitHub`."""
    spellings = dict.fromkeys(re.findall(r"\w+", text))
    special: dict[str, str] = {}
    for spelling in spellings:
        plain = spelling.lower()
        if spelling[1:] == plain[1:] or plain in spellings or plain in _SHOUTED:
            continue
        if len(spelling) <= 4 or not spelling.isupper():
            special.setdefault(plain, spelling)
    return [special.get(word, word) for word in words]


def _table_row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _marker(entry: Entry) -> str:
    found = LIST_ITEM.match(entry.lead)
    marker = found[0].lstrip() if found else "- "
    return re.sub(r"\d+", "1", marker)


def _bold(entry: Entry) -> str:
    return entry.lead[-2:] if entry.lead.endswith(("**", "__")) else ""


def _title_kind(entry: Entry, note: Note) -> str:
    if entry.title == note.name:
        return "words" if " " in note.name else "name"
    if entry.title == posixpath.basename(note.path):
        return "file"
    return "stem" if entry.title == note.stem else "words"


def _usual(choices: Iterable[Choice], default: Choice) -> Choice:
    counts = Counter(choices)
    return max([default, *counts], key=counts.__getitem__)
