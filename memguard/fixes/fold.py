"""Makes room in an index by moving its lines, verbatim, to files that it links."""

from collections.abc import Iterator

from memguard.fixes import fold_entries, fold_text
from memguard.fixes.add import entries_for, waiting_notes
from memguard.fixes.edit import Edit, Notice, Selection
from memguard.fixes.folding import Folding
from memguard.memory.facts import Facts
from memguard.memory.store import Store

TARGET = 0.7
_ROOM_FOR_TEXT = 0.2  # of the budget; beyond it, text goes before any entry does


def fold(facts: Facts, selection: Selection) -> Iterator[Edit | Notice]:
    """Takes one step in each store; the plan comes back until there is room."""
    for store in facts.stores:
        if all(selection.may_write(index.document) for index in store.indexes.values()):
            yield from _step(facts, store, selection)


def _step(facts: Facts, store: Store, selection: Selection) -> list[Edit | Notice]:
    waiting = {note.path: note for note in waiting_notes(facts, store, selection)}
    # A link in text that became a note indexes nothing any more.
    waiting |= {note.path: note for note in store.unindexed if selection.was_indexed(note.path)}
    if waiting:
        return list(entries_for(store, list(waiting.values()), within_budget=False))
    for index in store.indexes.values():
        share = store.measure(index.document).share
        if share <= (TARGET if index is store.index else 1):
            continue
        folding = Folding(facts, store, index, TARGET)
        has_moved = (
            fold_text.to_notes(folding, room=_ROOM_FOR_TEXT)
            or fold_entries.by_section(folding, must_suffice=True)
            or fold_text.to_notes(folding, room=0)
            or fold_entries.whole_sections(folding)
            or fold_entries.by_section(folding, must_suffice=False)
            or fold_entries.nested(folding)
        )
        if has_moved:
            return list(folding.edits())
        if share > 1:
            return [Notice(index.path, "stays over budget: the rest is pinned, or cannot be moved")]
    return []
