"""Keeps a summary that was a copy of its note's description in step with it."""

from collections.abc import Iterator

from memguard.clients.claude.budget import units
from memguard.display.quoting import quoted
from memguard.fixes.edit import Edit, Notice, Selection
from memguard.fixes.entry_text import summary_text
from memguard.markdown.document import Splice
from memguard.memory.facts import Facts
from memguard.memory.index import Index
from memguard.memory.store import Store


def refresh(facts: Facts, selection: Selection) -> Iterator[Edit | Notice]:
    if not selection.tidies():
        return
    for store in facts.stores:
        for index in store.indexes.values():
            if selection.may_write(index.document):
                yield from _refresh(facts, store, index, selection)


def _refresh(
    facts: Facts, store: Store, index: Index, selection: Selection
) -> Iterator[Edit | Notice]:
    suspects = []
    for entry in index.entries:
        note = store.notes.get(entry.path)
        if not (entry.has_separator and note and note.description):
            continue
        if selection.takes_note(note.path) and not _is_copy(entry.summary, note.description):
            suspects.append((entry, note))
    if not suspects:
        return
    paths = [note.path for _, note in suspects]
    earlier = facts.lineage.old_descriptions(paths, not selection.change)
    splices, said = [], []
    for entry, note in suspects:
        if any(_is_copy(entry.summary, old) for old in earlier[note.path]):
            line = index.document.lines[entry.start]
            head = line[: entry.separator_column + len(entry.separator)]
            if summary := summary_text(note.description, store.settings.budget.entry - units(head)):
                splices.append(Splice(entry.start, entry.stop, [head + summary]))
                name, old = quoted(store.relative(note.path)), quoted(entry.summary, width=10_000)
                said.append(f"gave {name} its new description as summary, in place of {old}")
    if not splices:
        return
    edit = Edit.splicing(index.document, splices, said)
    if store.overflows(index.document, edit.after):
        yield Notice(index.path, "has no room for new summaries; `memguard fix --fold` makes room")
    else:
        yield edit


def _is_copy(summary: str, description: str) -> bool:
    whole = summary_text(description, room=units(description) * 2)
    is_start = summary.endswith("…") and len(summary) > 1 and whole.startswith(summary[:-1])
    return is_start or summary in (whole, description)
