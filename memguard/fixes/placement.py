"""Chooses the section of an index in which a note belongs."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from memguard.fixes.entry_text import Style
from memguard.memory.index import Entry, Index, Section
from memguard.memory.note import Note, slug
from memguard.memory.store import Store
from memguard.memory.topics import topic_words

_RETIRED = re.compile(
    r"archiv|deprecat|obsolet|supersed|retired|legacy|histor|\b(?:old|done|completed|resolved|closed)\b"
    r"|归档|歸檔|已完成|아카이브|архив",
    re.IGNORECASE,
)


class Place:
    """A section that can take entries."""

    def __init__(self, store: Store, index: Index, section: Section) -> None:
        self.index = index
        self.section = section
        self._store = store
        self.entries = [entry for entry in section.entries if entry.path not in store.indexes]
        self.type = section.type_named(store.settings.types)
        notes = list(self._members(section.entries, index.path))
        self.size = len(notes)
        self._types = Counter(note.type for note in notes)
        self._folders = Counter(posixpath.dirname(note.path) for note in notes)
        self._words = Counter(word for note in notes for word in topic_words(note, store))
        title = section.title or ("" if index is store.index else store.relative(index.path)[:-3])
        self._title_words = set(slug(title).split("-")) - {"memory", "index", "notes"}
        self._is_retired = bool(_RETIRED.search(f"{title} {store.relative(index.path)}"))

    @cached_property
    def style(self) -> Style:
        return Style(self._store, self.entries or self.index.entries)

    def fit(self, note: Note, everywhere: Counter[str]) -> float:
        """`everywhere` counts the notes of the store that have each topic word."""
        size, words = max(self.size, 1), topic_words(note, self._store)
        shares = (self._words[word] / everywhere[word] for word in words if everywhere[word] > 1)
        is_nested = posixpath.dirname(note.path) != self._store.path
        named_types = self._title_words.intersection(self._store.settings.types) or {self.type}
        return (
            (0 if named_types == {""} or not note.type else 4 if note.type in named_types else -4)
            + 2 * self._types[note.type] / size
            + 3 * is_nested * self._folders[posixpath.dirname(note.path)] / size
            + 2.5 * bool(words & self._title_words)
            + min(sum(shares), 2)
            - 10 * self._is_retired
        )

    def _members(self, entries: list[Entry], holder: str) -> Iterator[Note]:
        """Its notes, with those that a fold moved out of it."""
        for path in (link.path for entry in entries for link in entry.links):
            below = self._store.indexes.get(path)
            if path in self._store.notes:
                yield self._store.notes[path]
            elif below and below.is_folded and self._store.listers.get(path) == holder:
                yield from self._members(below.entries, path)


class Places:
    def __init__(self, store: Store, top: Index) -> None:
        self._store = store
        indexes = [top, *(one for one in store.indexes.values() if one is not top)]
        self._all = [
            Place(store, index, section)
            for index in indexes
            if index is top or not (index.is_folded or index.document.conflict_lines)
            for section in index.sections
        ]
        self._open = [place for place in self._all if place.size or place.type]
        self.last = [place for place in self._all if place.index is top][-1]
        notes = store.notes.values() if self._open[1:] else ()
        self._everywhere = Counter(word for note in notes for word in topic_words(note, store))

    def best(self, note: Note) -> Place | str:
        """A place, or the heading of a section to add to the top index."""
        typed = [place for place in self._open if place.type]
        is_by_type = typed and len(typed) == len(self._open)
        is_known = note.type in self._store.settings.types
        if is_by_type and is_known and all(place.type != note.type for place in typed):
            return f"{'#' * typed[-1].section.level} {note.type.capitalize()}"
        if len(self._open) == 1:
            return self._open[0]
        if self._open:
            return max(self._open, key=lambda place: place.fit(note, self._everywhere))
        section = self.last.section
        has_text = any(map(str.strip, self.last.index.document.lines[section.start + 1 :]))
        return "## Notes" if section.level > 1 and has_text else self.last
