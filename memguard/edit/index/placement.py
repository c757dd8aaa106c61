"""Chooses the part of an index in which a note belongs."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from memguard.edit.index.entry_text import Style
from memguard.markdown.blocks import Block, Kind
from memguard.markdown.spans import plain_words
from memguard.memory.index import Entry, Index, says_nothing, type_named
from memguard.memory.note import Note, slug
from memguard.memory.store import Store
from memguard.memory.topics import topic_words

# How much each likeness between a note and a place counts.
_NAMED_TYPE = 4
_SAME_FOLDER = 3
_NAMED_TOPIC = 2.5
_SAME_TYPE = 2
_MOST_FOR_SHARED_WORDS = 2
_LEAST_FIT = 1  # With less, a heading would say of a note what nothing shows to be so.
_LEAST_TOPIC_FIT = 0.3  # A third of the notes that have one of its words stand there.
# A heading with such words passes a judgement on its entries, whatever their topic.
_JUDGEMENT = re.compile(r"(?i)~~|\b(?:only|wrong|false|incorrect|unverified|frozen)\b")


class Place:
    """A section, lead-in or `<details>`, with the entries that stand directly in it."""

    def __init__(self, store: Store, index: Index, holder: Block, entries: list[Entry]) -> None:
        self.index = index
        self.holder = holder
        self._store = store
        self.entries = [entry for entry in entries if entry.path not in store.indexes]
        self.sub_index_entries = [entry for entry in entries if entry.path in store.indexes]
        outline = index.outline
        labels = [
            block
            for block in (*outline.context(holder), holder)
            if block not in (outline.root, outline.introduction)
        ]
        title = plain_words(outline.head(labels[-1])[0]) if labels else ""
        self.type = type_named(title, store.settings.types)
        # Words such as "Only on staging:" would come to be said of a new entry too.
        self.is_qualified = not self.type and any(
            label.kind is not Kind.SECTION for label in labels
        )
        notes = list(self._members(entries, index.path))
        self.size = len(notes)
        self._types = Counter(note.type for note in notes)
        self._folders = Counter(posixpath.dirname(note.path) for note in notes)
        self._words = Counter(word for note in notes for word in topic_words(note, store))
        if not title and index.path != store.index_path:
            title = store.relative(index.path).removesuffix(".md")
        is_under_main_title = labels == [outline.title] and index.path == store.index_path
        self.is_neutral = is_under_main_title or says_nothing(title)
        self._title_words = set(slug(title).split("-")) - {"memory", "index", "notes"}

    @cached_property
    def style(self) -> Style:
        return style_of(self._store, self.index, self.entries or self.index.entries)

    def names_topic_of(self, note: Note) -> bool:
        return not self._title_words.isdisjoint(topic_words(note, self._store))

    def has_type_of(self, note: Note) -> bool:
        return note.type in self._types

    def fit(self, note: Note, everywhere: Counter[str]) -> float:
        """`everywhere` counts the notes of the store that have each topic word."""
        size = max(self.size, 1)
        score = _SAME_TYPE * self._types[note.type] / size
        named_types = self._title_words.intersection(self._store.settings.types)
        if self.type:
            named_types.add(self.type)
        if named_types and note.type:
            score += _NAMED_TYPE if note.type in named_types else -_NAMED_TYPE
        return score + self._topic_fit(note, everywhere)

    def suits(self, note: Note, everywhere: Counter[str]) -> bool:
        """Whether something shows that the heading holds for the note."""
        if self.is_neutral or (self.type and note.type in (self.type, "")):
            return True
        # Rules of conduct stand together under any heading. Facts of one type need not.
        if note.type in ("feedback", "user") or note.type in self._title_words:
            return self.fit(note, everywhere) >= _LEAST_FIT
        return self._topic_fit(note, everywhere) >= _LEAST_TOPIC_FIT

    def _topic_fit(self, note: Note, everywhere: Counter[str]) -> float:
        score = 0.0
        folder = posixpath.dirname(note.path)
        if folder != self._store.path:
            score += _SAME_FOLDER * self._folders[folder] / max(self.size, 1)
        if self.names_topic_of(note):
            score += _NAMED_TOPIC
        shared = [word for word in topic_words(note, self._store) if everywhere[word] > 1]
        shares = sum(self._words[word] / everywhere[word] for word in shared)
        return score + min(shares, _MOST_FOR_SHARED_WORDS)

    def _members(self, entries: list[Entry], lister: str) -> Iterator[Note]:
        """Its notes, with those that a fold moved out of it."""
        for path in (link.path for entry in entries for link in entry.links):
            below = self._store.indexes.get(path)
            if path in self._store.notes:
                yield self._store.notes[path]
            elif below and below.is_folded and self._store.listers.get(path) == lister:
                yield from self._members(below.entries, path)


def style_of(store: Store, index: Index, entries: list[Entry]) -> Style:
    """A new line is no step of a procedure, so numbered items set no example."""
    return Style(store, [entry for entry in entries if not index.block_of(entry).is_numbered])


def outermost_item(block: Block) -> Block:
    """The item of a top-level list that holds a block, or the block itself."""
    items = (outer for outer in block.ancestors() if outer.kind is Kind.ITEM)
    return next(items, block)


def _is_summed_up(index: Index, item: Block) -> bool:
    """Whether a remark such as "All of the above are obsolete." follows the item's list."""
    around = item.ancestors()
    return any(remark.subject in around for remark in index.remarks)


class Places:
    """The places of a store that take new entries. A retired part and numbered steps take none."""

    def __init__(self, store: Store, top: Index) -> None:
        self._store = store
        self._top = top
        self._open = list(self._places_in(top))
        for index in store.indexes.values():
            if index is not top and not (index.is_folded or index.document.conflict_lines):
                self._open += self._places_in(index)
        self._everywhere = Counter[str]()
        if len(self._open) > 1:
            for note in store.notes.values():
                self._everywhere.update(topic_words(note, store))

    def best(self, note: Note) -> Place | str:
        """A place, or the heading of a section to add to the top index."""
        places = [
            place for place in self._open if not place.is_qualified or place.names_topic_of(note)
        ]
        if not places and len(self._open) > 1:
            places = self._open  # lead-ins are how this index is divided
        if not places:
            return self._first_place
        types = self._store.settings.types
        typed = [place for place in places if place.type]
        has_type = note.type in types or slug(note.stem).partition("-")[0] in types
        if len(typed) == len(places):
            level = typed[-1].holder.level or 2
            if note.type in types and all(place.type != note.type for place in typed):
                return self._new_heading(note.type.capitalize(), level)
            if self._store.uses_types and not has_type:
                return self._new_heading("Other", level)
        elif self._store.uses_types and not has_type:
            # Under "Feedback" it would pass for a rule, and `format` would give it that type.
            places = [place for place in places if not place.type]
        if len(places) == 1 and places[0].has_type_of(note):
            return places[0]
        suitable = [place for place in places if place.suits(note, self._everywhere)]
        if suitable:
            return max(suitable, key=lambda place: place.fit(note, self._everywhere))
        if note.type in types:
            return self._new_heading(note.type.capitalize(), 2)
        return self._new_heading("Other", 2)

    def _places_in(self, index: Index) -> Iterator[Place]:
        outline = index.outline
        holders: dict[Block, list[Entry]] = {
            block: [] for block in outline.blocks if block.kind is Kind.SECTION
        }
        for entry in index.entries:
            item = outermost_item(index.block_of(entry))
            around = [outline.root, *item.ancestors()]  # the last is its list or table
            if not item.is_numbered:
                holders.setdefault(around[-2], []).append(entry)
        for holder in sorted(holders, key=lambda block: block.start):
            if self._takes_entries(index, holder, holders[holder]):
                place = Place(self._store, index, holder, holders[holder])
                if place.size or place.type:
                    yield place

    def _takes_entries(self, index: Index, holder: Block, entries: list[Entry]) -> bool:
        if self._store.is_in_retired_part(index, holder):
            return False
        if entries and _is_summed_up(index, index.block_of(entries[-1])):
            return False
        headings = [block for block in (*holder.ancestors(), holder) if block.level > 1]
        return not any(_JUDGEMENT.search(index.outline.head(block)[0]) for block in headings)

    @cached_property
    def _first_place(self) -> Place | str:
        """Where no part can take an entry: at the end, under a new heading if that says more.

        All notes get the same place, so that their entries form one list.
        """
        outline = self._top.outline
        last = outline.blocks[-1] if outline.blocks else outline.root
        around = [*outline.context(last), last]
        sections = [block for block in around if block.kind is Kind.SECTION]
        section = sections[-1] if sections else outline.root
        is_labelled = any(
            block.is_numbered
            or (block.kind in (Kind.LEAD_IN, Kind.DETAILS) and block is not outline.introduction)
            for block in around
        )
        is_labelled = is_labelled or any(remark.block is last for remark in self._top.remarks)
        if is_labelled or self._top.is_retired(last) or (section.level > 1 and section.children):
            return self._new_heading("Notes", 2)
        return Place(self._store, self._top, section, [])

    def _new_heading(self, title: str, level: int) -> str:
        """It goes at the end, and must not come to stand under a retired heading there."""
        outline = self._top.outline
        block = outline.root
        while block.children and block.children[-1].kind is Kind.SECTION:
            block = block.children[-1]
            if self._top.is_retired(block):
                level = min(level, block.level)
        return f"{'#' * level} {title}"
