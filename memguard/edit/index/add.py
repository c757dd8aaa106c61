"""Gives each unindexed note a line, in the part of an index where it belongs."""

import posixpath
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from memguard.display.quoting import counted, quoted
from memguard.edit.edits import Edit, Notice
from memguard.edit.index.entry_text import Style, listing_report
from memguard.edit.selection import Selection
from memguard.markdown.document import Document, Splice
from memguard.markdown.outline import Block, Kind
from memguard.markdown.spans import plain_words
from memguard.memory.after_move import how_to_move_leftovers, is_left_by_the_move
from memguard.memory.index import Entry, Index
from memguard.memory.index_wording import passes_judgement, says_nothing, type_named
from memguard.memory.listing import unstaged_entries
from memguard.memory.note import Note, slug
from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.text import FILLER_WORDS

_NO_TOPIC = FILLER_WORDS | frozenset(
    "after all always before index memory never new note notes only use uses".split()
)
_LEAST_SHARED = 0.3  # A third of the notes that have one of a note's words stand in the place.
_CONDUCT = ("feedback", "user")
NEW_INDEX = b"# Memory\n"
KEPT_OUT = "got no entry, as the index is shared and this note is personal or ignored by git"


class Place:
    """A section, lead-in or `<details>`, with the entries that stand directly in it."""

    def __init__(self, store: Store, index: Index, holder: Block, entries: list[Entry]) -> None:
        self.index, self.holder = index, holder
        self.entries = [entry for entry in entries if entry.path not in store.indexes]
        self.sub_index_entries = [entry for entry in entries if entry.path in store.indexes]
        self.notes = list(_listed_notes(store, index, entries))
        outline = index.outline
        around = (*outline.context(holder), holder)
        labels = [block for block in around if block not in (outline.root, outline.introduction)]
        title = plain_words(outline.head(labels[-1])[0]) if labels else ""
        self.type = type_named(title, store.settings.types)
        # Words such as "Only on staging:" would come to be said of a new entry too.
        self.is_qualified = not self.type and any(not label.level for label in labels)
        is_top = index.path == store.index_path
        if not (title or is_top):
            title = store.relative(index.path).removesuffix(".md")
        self.is_neutral = (is_top and labels == [outline.title]) or says_nothing(title)
        self.title_words = set(slug(title).split("-"))
        self.named_types = self.title_words.intersection(store.settings.types) | {self.type} - {""}
        self.types = Counter(note.type for note in self.notes)
        self.folders = Counter(posixpath.dirname(note.path) for note in self.notes)


class Places:
    """The places of a store that take new entries. A retired part and numbered steps take none."""

    def __init__(self, store: Store, top: Index) -> None:
        self._store, self._top = store, top
        self._open = list(self._places_in(top))
        for index in store.indexes.values():
            if index is not top and not (index.is_folded or index.document.conflict_lines):
                self._open += self._places_in(index)

    def best(self, note: Note) -> Place | str:
        """Returns the place for a note, or the heading of a section to add to the top index."""
        store, types, topic = self._store, self._store.settings.types, self._topic(note)
        places = [at for at in self._open if not at.is_qualified or at.title_words & topic]
        if not places:
            return self._first_place
        level = (places[-1].holder.level or 2) if all(place.type for place in places) else 2
        if store.uses_types and not {note.type, slug(note.stem).partition("-")[0]} & {*types}:
            # Under "Feedback" it would pass for a rule, and `format` would give it that type.
            places = [place for place in places if not place.type]
        if len(places) == 1 and places[0].types[note.type] and places[0].type in ("", note.type):
            return places[0]
        fits = {place: fit for place in places if (fit := self._fit(place, note))}
        if fits:
            return max(fits, key=fits.__getitem__)
        return self._new_heading(note.type.capitalize() if note.type in types else "Other", level)

    def _fit(self, place: Place, note: Note) -> tuple[float, ...] | None:
        """Returns what a note and a place share, the surest sign first, or None for nothing."""
        if note.type and place.named_types and note.type not in place.named_types:
            return None
        size, folder = max(len(place.notes), 1), posixpath.dirname(note.path)
        same_folder = place.folders[folder] / size if folder != self._store.path else 0
        same_type = place.types[note.type] / size
        topic = self._topic(note)
        homes = (self._homes[word] for word in topic if word in self._homes)
        shared = sum(home[place] / (home.total() + 1) for home in homes)
        # A title such as "Project Memory" is about the whole index, and outranks no section.
        names_type = note.type in place.named_types and not place.is_neutral
        names_topic = bool(place.title_words & topic)
        # Rules of conduct stand together under any heading. Facts of one type need not.
        is_among_its_like = note.type in _CONDUCT and same_type >= 1 / 2
        is_open_to_it = place.is_neutral or (place.type and not note.type) or is_among_its_like
        if not (
            is_open_to_it or names_type or names_topic or same_folder or shared >= _LEAST_SHARED
        ):
            return None
        return names_type, same_folder, names_topic + same_type + min(shared, 1)

    def _topic(self, note: Note) -> set[str]:
        """Returns the words of a note's file name and name, less numbers, filler and types."""
        words = re.findall(r"[^\W\d_][^\W_]*", f"{note.stem} {note.name}".casefold())
        telling = {word for word in words if len(word) > 2 or not word.isascii()}
        return telling.difference(_NO_TOPIC, self._store.settings.types)

    @cached_property
    def _homes(self) -> dict[str, Counter[Place]]:
        """For each word, how many notes about it each place has."""
        homes: dict[str, Counter[Place]] = {}
        for place in self._open:
            for word in (word for note in place.notes for word in self._topic(note)):
                homes.setdefault(word, Counter())[place] += 1
        return homes

    def _places_in(self, index: Index) -> Iterator[Place]:
        outline = index.outline
        holders: dict[Block, list[Entry]] = {block: [] for block in outline.blocks if block.level}
        for entry in index.entries:
            item = index.block_of(entry).outermost_item
            around = [outline.root, *item.ancestors()]  # the last is its list or table
            if not item.is_numbered:
                holders.setdefault(around[-2], []).append(entry)
        for holder in sorted(holders, key=lambda block: block.start):
            if self._takes_entries(index, holder, holders[holder]):
                place = Place(self._store, index, holder, holders[holder])
                if place.notes or place.type:
                    yield place

    def _takes_entries(self, index: Index, holder: Block, entries: list[Entry]) -> bool:
        if self._store.is_in_retired_part(index, holder):
            return False
        around = index.block_of(entries[-1]).ancestors() if entries else []
        if any(remark.subject in around for remark in index.remarks):
            return False  # "All of the above are obsolete." follows its list.
        headings = [block for block in (*holder.ancestors(), holder) if block.level > 1]
        return not any(passes_judgement(index.outline.head(block)[0]) for block in headings)

    @cached_property
    def _first_place(self) -> Place | str:
        """Where no part can take an entry: at the end, under a new heading if that says more.

        All notes get the same place, so that their entries form one list.
        """
        top, outline = self._top, self._top.outline
        last = outline.blocks[-1] if outline.blocks else outline.root
        around = [*outline.context(last), last]
        section = next((block for block in reversed(around) if block.level), outline.root)
        is_labelled = any(
            block.is_numbered or (block.is_label and not block.level)
            for block in around
            if block is not outline.introduction
        )
        is_labelled = is_labelled or any(remark.block is last for remark in top.remarks)
        if is_labelled or top.is_retired(last) or (section.level > 1 and section.children):
            return self._new_heading("Notes", 2)
        return Place(self._store, top, section, [])

    def _new_heading(self, title: str, level: int) -> str:
        """Returns a heading for the end of the index, where it stands under no retired one."""
        block = self._top.outline.root
        while block.children and block.children[-1].kind is Kind.SECTION:
            block = block.children[-1]
            if self._top.is_retired(block):
                level = min(level, block.level)
        return f"{'#' * level} {title}"


def _listed_notes(store: Store, index: Index, entries: list[Entry]) -> Iterator[Note]:
    """Yields the notes of some entries, with those that a fold moved away from among them."""
    for path in (link.path for entry in entries for link in entry.links):
        below = store.indexes.get(path)
        if path in store.notes:
            yield store.notes[path]
        elif below and below.is_folded and store.listers.get(path) == index.path:
            yield from _listed_notes(store, below, below.entries)


def add(repo: Repository, selection: Selection) -> Iterator[Edit | Notice]:
    """Lists the unindexed notes that the selection takes, or says why it cannot."""
    for store in repo.stores:
        notes = waiting_notes(repo, store, selection)
        if not notes:
            continue
        obstacle = selection.obstacle(store.index.document) if store.index else ""
        if obstacle:
            yield Notice(store.index_path, f"got no entries, as {obstacle}")
        elif store.index is None and is_left_by_the_move(repo.snapshot, store.path):
            yield Notice(store.path, f"got no index; {how_to_move_leftovers(store.path)}")
        elif store.index and store.index.has_retired_title:
            yield Notice(store.index_path, "got no entries, as its title says that it is retired")
        elif store.index and store.index.is_prose and not selection.rebuilds:
            yield Notice(
                store.index_path,
                f"left alone, as it is prose that lists no note; `memguard index --rebuild` "
                f"adds {counted(len(notes), 'entry', 'entries')} below its text",
            )
        else:
            yield from entries_for(store, notes)


def waiting_notes(repo: Repository, store: Store, selection: Selection) -> list[Note]:
    """Returns the unindexed notes that this fix should list."""
    if not any(map(selection.takes_new_note, store.documents)):
        return []
    notes = [note for note in store.unindexed if selection.takes_new_note(note.path)]
    if not notes:
        return []
    unstaged = unstaged_entries(repo.snapshot, store) if repo.scope.is_commit else {}
    delisted = repo.lineage.delistings(store)
    waiting = []
    for note in notes:
        is_delisted = note.path in delisted
        rule = "note-delisted" if is_delisted else "note-unindexed"
        if note.path in unstaged or not selection.fixes(rule, note.path):
            continue
        if selection.relists or not (is_delisted or repo.lineage.predates_history(note.path)):
            waiting.append(note)
    return waiting


def entries_for(
    store: Store,
    notes: Sequence[Note],
    within_budget: bool = True,
    lines: Mapping[str, str] | None = None,
) -> Iterator[Edit | Notice]:
    """Lists some notes. `lines` gives a note's entry by its path, where it has one already."""
    if store.has_unreadable_index or (store.index and store.index.document.conflict_lines):
        yield Notice(store.index_path, "cannot be edited now; `memguard check` says why")
        return
    top = store.index or store.as_index(Document(store.index_path, NEW_INDEX))
    places = Places(store, top)
    wanted: dict[Index, list[tuple[Note, Place | str]]] = {}
    for note in sorted(notes, key=lambda note: note.rank):
        place = places.best(note)
        wanted.setdefault(top if isinstance(place, str) else place.index, []).append((note, place))
    for index, group in wanted.items():
        additions = _entry_lines(store, index, group, lines or {})
        count = _how_many_fit(store, index, additions) if within_budget else len(additions)
        if added := sorted(additions[:count], key=lambda addition: addition.note.path):
            messages = [listing_report(store, addition.note) for addition in added]
            edit = Edit.splicing(index.document, _splices(index, added), messages)
            edit = edit._replace(sources=[addition.note.path for addition in added])
            yield edit if store.index else edit._replace(before=None)
        left = [addition.note for addition in additions[count:]]
        if left:
            names = ", ".join(quoted(store.relative(note.path)) for note in left[:10])
            more = f" and {len(left) - 10:,} more" if left[10:] else ""
            full = f"is full, so these did not fit: {names}{more}; `memguard fix --fold` makes room"
            yield Notice(index.path, full, advises_folding=True)


class _Addition(NamedTuple):
    note: Note
    place: Place | str
    line: str


def _entry_lines(
    store: Store, index: Index, notes: list[tuple[Note, Place | str]], given: Mapping[str, str]
) -> list[_Addition]:
    """Words each note's line like those at its place."""
    neighbours = {place: [] if isinstance(place, str) else place.entries for _, place in notes}
    styles = {
        place: Style(store, index, near or index.entries) for place, near in neighbours.items()
    }
    given = given if posixpath.dirname(index.path) == store.path else {}
    additions = []
    for note, place in notes:
        if neighbours[place] and neighbours[place][-1].is_row:
            line = styles[place].row(note, index, neighbours[place][-1])
        else:
            line = given.get(note.path) or styles[place].line(note, index.path)
        additions.append(_Addition(note, place, line))
    return additions


def _how_many_fit(store: Store, index: Index, additions: list[_Addition]) -> int:
    def overflows(last: int) -> bool:
        after = index.document.spliced(_splices(index, additions[: last + 1]))
        return store.overflows(index.document, after)

    return bisect_left(range(len(additions)), True, key=overflows)


def _splices(index: Index, additions: list[_Addition]) -> list[Splice]:
    by_place: dict[Place | str, list[str]] = {}
    for _, place, line in sorted(additions, key=lambda addition: isinstance(addition.place, str)):
        by_place.setdefault(place, []).append(line)
    return [
        section_at_end(index.document, place, lines)
        if isinstance(place, str)
        else _insertion(place, lines)
        for place, lines in by_place.items()
    ]


def section_at_end(document: Document, heading: str, lines: list[str]) -> Splice:
    end = len(document.lines)
    return Splice(end, end, ["", heading, "", *lines])


def _insertion(place: Place, new: list[str]) -> Splice:
    index, lines = place.index, place.index.document.lines
    if place.entries:
        last = index.block_of(place.entries[-1]).outermost_item
        for remark in index.remarks:  # These stay right below their entry.
            if remark.subject is last and not remark.points_down:
                last = remark.block
        is_loose = len(place.entries) > 1 and not lines[last.start - 1].strip()
        if is_loose and last.kind is Kind.ITEM:
            new = [part for line in new for part in ("", line)]
        return Splice(last.stop, last.stop, new)
    if place.sub_index_entries:  # these stay last
        first = index.block_of(place.sub_index_entries[0]).outermost_item
        if first.kind is Kind.ITEM:
            return Splice(first.start, first.start, new)
    end = index.own_stop(place.holder)
    above = index.outline.owners[end - 1] if end else None
    if above and (above.kind is not Kind.ITEM or above.outermost_item.is_numbered):
        new = ["", *new]
    if end < len(lines) and lines[end].strip():
        new = [*new, ""]
    return Splice(end, end, new)
