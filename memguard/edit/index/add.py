"""Gives each unindexed note a line."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence

from memguard.clients.claude.budget import units
from memguard.display.quoting import counted, quoted
from memguard.edit.edits import Edit, Notice
from memguard.edit.index.entry_text import Style, listing_report
from memguard.edit.index.placement import Place, Places
from memguard.edit.selection import Selection
from memguard.markdown.document import Document, Splice
from memguard.markdown.outline import Kind
from memguard.memory.after_move import how_to_move_leftovers, is_left_by_the_move
from memguard.memory.index import Index
from memguard.memory.listing import unstaged_entries
from memguard.memory.note import Note
from memguard.memory.repository import Repository
from memguard.memory.store import Store

NEW_INDEX = b"# Memory\n"
KEPT_OUT = "got no entry, as the index is shared and this note is personal or ignored by git"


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
        additions = _Additions(store, index, lines or {})
        left = [note for note, place in group if not additions.take(note, place, within_budget)]
        document = index.document
        while within_budget and additions.notes:
            if not store.overflows(document, document.spliced(additions.splices())):
                break
            left.append(additions.give_back())
        if additions.notes:
            messages = [listing_report(store, note) for note in additions.notes]
            edit = Edit.splicing(document, additions.splices(), messages)
            edit = edit._replace(sources=[note.path for note in additions.notes])
            yield edit if store.index else edit._replace(before=None)
        if left:
            names = ", ".join(quoted(store.relative(note.path)) for note in left[:10])
            more = f" and {len(left) - 10:,} more" if left[10:] else ""
            remedy = "`memguard fix --fold` makes room"
            yield Notice(index.path, f"is full, so these did not fit: {names}{more}; {remedy}")


class _Additions:
    """The lines to add to one index."""

    def __init__(self, store: Store, index: Index, given: Mapping[str, str]) -> None:
        self._store, self._index = store, index
        self._given = given if posixpath.dirname(index.path) == store.path else {}
        self._lines: dict[Note, tuple[Place | str, str]] = {}
        self._styles: dict[Place | str, Style] = {}
        usage = store.measure(index.document)
        self._free_lines = usage.budget.lines - usage.lines
        self._free_units = usage.budget.units - usage.units

    @property
    def notes(self) -> list[Note]:
        return sorted(self._lines, key=lambda note: note.path)

    def _style(self, place: Place | str) -> Style:
        if place not in self._styles:
            neighbours = [] if isinstance(place, str) else place.entries
            self._styles[place] = Style(self._store, self._index, neighbours or self._index.entries)
        return self._styles[place]

    def take(self, note: Note, place: Place | str, within_budget: bool) -> bool:
        style = self._style(place)
        if isinstance(place, Place) and place.entries and place.entries[-1].is_row:
            line = style.row(note, self._index, place.entries[-1])
        else:
            line = self._given.get(note.path) or style.line(note, self._index.path)
        if within_budget and (self._free_lines < 1 or self._free_units <= units(line)):
            return False
        self._free_lines -= 1
        self._free_units -= units(line) + 1
        self._lines[note] = place, line
        return True

    def give_back(self) -> Note:
        """Takes back the last note, whose room blank lines and headings may have used up."""
        return self._lines.popitem()[0]

    def splices(self) -> list[Splice]:
        by_place: dict[Place | str, list[str]] = {}
        for note in self.notes:
            place, line = self._lines[note]
            by_place.setdefault(place, []).append(line)
        document = self._index.document
        ordered = sorted(by_place.items(), key=lambda item: isinstance(item[0], str))
        return [
            section_at_end(document, place, lines)
            if isinstance(place, str)
            else _insertion(place, lines)
            for place, lines in ordered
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
    if end and not _is_bullet(index, end - 1):
        new = ["", *new]
    if end < len(lines) and lines[end].strip():
        new = [*new, ""]
    return Splice(end, end, new)


def _is_bullet(index: Index, number: int) -> bool:
    block = index.outline.owners[number]
    return block.kind is Kind.ITEM and not block.outermost_item.is_numbered
