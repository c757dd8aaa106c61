"""Gives each unindexed note a line."""

import posixpath
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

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
