"""Plans `memguard import`: which notes may come from a home folder, with their index lines."""

import os
import posixpath
from collections.abc import Iterator

from memguard.clients.claude.settings import home_memory
from memguard.display.quoting import counted, quoted
from memguard.fixes.add import entries_for
from memguard.fixes.edit import Edit, Notice
from memguard.markdown.document import Document
from memguard.markdown.hidden import hidden_in
from memguard.memory.facts import Facts
from memguard.memory.note import Note
from memguard.memory.settings import Settings
from memguard.memory.store import Store, load_stores
from memguard.repo.snapshot import Snapshot, outside_git
from memguard.secrets.scan import find_secrets


def waiting_at_home(snapshot: Snapshot, store: str) -> int:
    """How many notes the home folder has that the store lacks."""
    files = outside_git(home_memory(snapshot), [""]).files.keys() - {"MEMORY.md"}
    return sum(not os.path.exists(os.path.join(snapshot.root, store, path)) for path in files)


def plan_import(facts: Facts, store: Store, folder: str, personal: bool) -> Iterator[Edit | Notice]:
    """Notices name their file as the source does."""
    parent, name = os.path.split(folder)
    settings = Settings(types=facts.settings.types, unindexed=facts.settings.unindexed)
    source = load_stores(outside_git(parent, [name]), [name], settings, {})[0]
    for path, reason in source.unreadable.items():
        yield Notice(source.relative(path), f"not copied: {reason}")
    copies, lines = [], {}
    for note in source.notes.values():
        relative = source.relative(note.path)
        path = posixpath.join(store.path, relative)
        there = facts.snapshot.read_uncommitted(store.files.in_other_case(path) or path)
        if there is not None:
            if there.decode("utf-8-sig", "replace").split() != note.document.text.split():
                yield Notice(relative, "not copied: the store has a different note of this name")
        elif reason := _reason_to_hold_back(note, personal):
            yield Notice(relative, f"held back: {reason}")
        else:
            yield Edit(path, None, note.document.raw, ["copied"])
            if path not in store.indexed and (
                note.path in source.indexed or not (store.may_stay_out(path) or note.is_retired)
            ):
                copies.append(Note(Document(path, note.document.raw)))
                lines[path] = _own_line(source, note)
    if copies:
        yield from entries_for(store, copies, lines=lines)
    parts = ((index, section) for index in source.indexes.values() for section in index.sections)
    texts = [
        block for index, section in parts for block in index.blocks(section) if not block.entries
    ]
    if texts and copies:
        what = (
            f"{counted(len(texts), 'passage')} without a link, from {quoted(texts[0].lines[0], 60)}"
        )
        yield Notice("MEMORY.md", f"not copied: {what}; make notes of what the team needs")


def _reason_to_hold_back(note: Note, personal: bool) -> str:
    if secrets := find_secrets(note.document.text):
        line = note.document.position(secrets[0].start)[0]
        return f"line {line} holds a secret ({secrets[0].kind})"
    if any(map(hidden_in, note.document.lines)):
        return "it holds hidden text"
    is_personal = note.type == "user" or (
        not note.type and note.stem.startswith(("user_", "user-"))
    )
    return (
        "it is about you (`type: user`); --personal takes it"
        if is_personal and not personal
        else ""
    )


def _own_line(source: Store, note: Note) -> str:
    """The note's entry, if it can come as it is."""
    entry = source.entries.get(note.path)
    if (
        entry is None
        or entry.is_row
        or entry.links[0].written.removeprefix("./") != source.relative(note.path)
    ):
        return ""
    index = next(index for index in source.indexes.values() if entry in index.entries)
    line = " ".join(index.text_of(entry).split())
    return "" if find_secrets(line) or hidden_in(line) or entry.links[0].kind == "wiki" else line
