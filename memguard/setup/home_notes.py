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
from memguard.repo.listing import outside_git
from memguard.repo.snapshot import Snapshot
from memguard.secrets.scan import find_secrets


def waiting_at_home(snapshot: Snapshot, store: str) -> int:
    """How many notes the home folder has that the store lacks."""
    files = outside_git(home_memory(snapshot), [""]).files.keys() - {"MEMORY.md"}
    folder = os.path.join(snapshot.root, store)
    return len([path for path in files if not os.path.exists(os.path.join(folder, path))])


def plan_import(facts: Facts, store: Store, folder: str, personal: bool) -> Iterator[Edit | Notice]:
    """A notice names its file by the path that it has in `folder`."""
    source = _as_store(folder, facts.settings)
    for path, reason in source.unreadable.items():
        yield Notice(source.relative(path), f"not copied: {reason}")

    to_list, entry_lines = [], {}
    for note in source.notes.values():
        relative = source.relative(note.path)
        path = posixpath.join(store.path, relative)
        present = facts.snapshot.read_uncommitted(store.files.in_other_case(path) or path)
        if present is not None:
            if present.decode("utf-8-sig", "replace").split() != note.document.text.split():
                yield Notice(relative, "not copied: the store has a different note of this name")
            continue
        if reason := _reason_to_hold_back(note, personal):
            yield Notice(relative, f"held back: {reason}")
            continue
        yield Edit(path, None, note.document.raw, ["copied"])
        needs_entry = note.path in source.indexed or not store.may_stay_out(path)
        if needs_entry and path not in store.indexed:
            to_list.append(Note(Document(path, note.document.raw)))
            entry_lines[path] = _own_line(source, note)
    if to_list:
        yield from entries_for(store, to_list, lines=entry_lines)
        yield from _passages_left_behind(source)


def _as_store(folder: str, settings: Settings) -> Store:
    parent, name = os.path.split(folder)
    settings = Settings(types=settings.types, unindexed=settings.unindexed)
    return load_stores(outside_git(parent, [name]), [name], settings, {})[0]


def _passages_left_behind(source: Store) -> Iterator[Notice]:
    """Only entries are copied from an index."""
    passages = []
    for index in source.indexes.values():
        for section in index.sections:
            passages += [block for block in index.blocks(section) if not block.entries]
    if passages:
        first_line = quoted(passages[0].lines[0], 60)
        what = f"{counted(len(passages), 'passage')} without a link, from {first_line}"
        yield Notice("MEMORY.md", f"not copied: {what}; make notes of what the team needs")


def _reason_to_hold_back(note: Note, personal: bool) -> str:
    if secrets := find_secrets(note.document.text):
        line = note.document.position(secrets[0].start)[0]
        return f"line {line} holds a secret ({secrets[0].kind})"
    if any(map(hidden_in, note.document.lines)):
        return "it holds hidden text"
    is_personal = note.type == "user" if note.type else note.stem.startswith(("user_", "user-"))
    if is_personal and not personal:
        return "it is about you (`type: user`); --personal takes it"
    return ""


def _own_line(source: Store, note: Note) -> str:
    """The note's entry if it can come as it is, or else ""."""
    entry = source.entries.get(note.path)
    if entry is None or entry.is_row:
        return ""
    link = entry.links[0]
    if link.kind == "wiki" or link.written.removeprefix("./") != source.relative(note.path):
        return ""
    index = next(index for index in source.indexes.values() if entry in index.entries)
    line = " ".join(index.text_of(entry).split())
    return "" if find_secrets(line) or hidden_in(line) else line
