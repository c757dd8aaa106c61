"""Keeps a hook that was a copy of its note's description in step with it."""

from collections.abc import Iterator

from memguard.display import quoted
from memguard.facts import Facts
from memguard.fixes.edit import Edit, Notice, Selection
from memguard.fixes.entry_text import hook_text
from memguard.store.budget import units
from memguard.store.document import Splice
from memguard.store.index import Index
from memguard.store.store import Store


def refresh(facts: Facts, selection: Selection) -> Iterator[Edit | Notice]:
    for store in facts.stores if selection.tidies() else ():
        for index in store.indexes.values():
            if selection.may_write(index.document):
                yield from _refresh(facts, store, index, selection)


def _refresh(
    facts: Facts, store: Store, index: Index, selection: Selection
) -> Iterator[Edit | Notice]:
    suspects = [
        (entry, note)
        for entry in index.entries
        if entry.has_separator
        and (note := store.notes.get(entry.path))
        and note.description
        and selection.takes_note(note.path)
        and not _is_copy(entry.hook, note.description)
    ]
    paths = [note.path for _, note in suspects]
    earlier = facts.lineage.old_descriptions(paths, not selection.change) if paths else {}
    splices, said = [], []
    for entry, note in suspects:
        if any(_is_copy(entry.hook, old) for old in earlier[note.path]):
            line = index.document.lines[entry.start]
            head = line[: entry.separator_column + len(entry.separator)]
            if hook := hook_text(note.description, store.settings.budget.entry - units(head)):
                splices.append(Splice(entry.start, entry.stop, [head + hook]))
                name, old = quoted(store.relative(note.path)), quoted(entry.hook, width=10_000)
                said.append(f"gave {name} its new description as hook, in place of {old}")
    if not splices:
        return
    after = index.document.spliced(splices)
    if store.overflows(index.document, after):
        yield Notice(index.path, "has no room for new hooks; `memguard fix --fold` makes room")
    else:
        yield Edit(index.path, index.document.raw, after, said)


def _is_copy(hook: str, description: str) -> bool:
    whole = hook_text(description, room=units(description) * 2)
    is_start = hook.endswith("…") and len(hook) > 1 and whole.startswith(hook[:-1])
    return is_start or hook in (whole, description)
