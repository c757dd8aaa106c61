"""Plans `memguard import`: which notes may come from a home folder, with their index lines."""

import os
import posixpath
from collections.abc import Iterator

from memguard.clients.claude.settings import home_memory, is_usable, merged, settings_for
from memguard.display.quoting import counted, quoted
from memguard.edit.edits import Edit, Notice
from memguard.edit.index.add import KEPT_OUT, entries_for
from memguard.git.scope import Scope
from memguard.git.snapshot import Snapshot, outside_git
from memguard.markdown.document import Document
from memguard.markdown.hidden import hidden_in
from memguard.markdown.outline import Kind
from memguard.memory.note import Note
from memguard.memory.repository import Repository
from memguard.memory.retired import is_in_dot_folder
from memguard.memory.settings import Settings
from memguard.memory.store import Store
from memguard.secrets.scan import find_secrets, mask_excerpt

_TEXT = (Kind.ITEM, Kind.ROW, Kind.PARAGRAPH, Kind.LEAD_IN, Kind.CODE, Kind.HTML)


def waiting_at_home(snapshot: Snapshot, store: str) -> int:
    """How many notes the home folder has that the store lacks."""
    files = outside_git(home_memory(snapshot), [""]).files.keys() - {"MEMORY.md"}
    folder = os.path.join(snapshot.root, store)
    notes = [path for path in files if not is_in_dot_folder(path)]
    return len([path for path in notes if not os.path.exists(os.path.join(folder, path))])


def plan_import(
    repo: Repository, store: Store, folder: str, personal: bool
) -> Iterator[Edit | Notice]:
    """Copies the notes of `folder`, with their entries. A notice has its file's path in there."""
    source = as_store(folder, repo.settings)
    for path, reason in source.unreadable.items():
        yield Notice(source.relative(path), f"not copied: {reason}")

    retired = _listed_only_as_retired(source)
    own_lines = _own_lines(source)
    to_list, entry_lines = [], {}
    for note in source.notes.values():
        relative = source.relative(note.path)
        if is_in_dot_folder(relative) and note.path not in source.indexed:
            continue
        path = posixpath.join(store.path, relative)
        present = repo.snapshot.read_uncommitted(store.files.in_other_case(path) or path)
        if present is not None:
            if differs(present, note):
                yield Notice(relative, "not copied: the store has a different note of this name")
            continue
        if reason := _reason_to_hold_back(note, personal):
            yield Notice(relative, f"held back: {reason}")
            continue
        if note.path in retired and not store.may_stay_out(path):
            yield Notice(relative, "held back: its index lists it as retired")
            continue
        yield Edit(path, None, note.document.raw, ["copied"])
        was_current = note.path in source.indexed and note.path not in retired
        needs_entry = was_current or not store.may_stay_out(path)
        if store.is_left_out_of_git(path):
            yield Notice(relative, KEPT_OUT)
        elif needs_entry and path not in store.indexed:
            to_list.append(Note(Document(path, note.document.raw)))
            entry_lines[path] = own_lines.get(note.path, "")
    if to_list:
        yield from entries_for(store, to_list, lines=entry_lines)
        yield from _text_left_behind(source)
        if source.index and _goes_on_loading(repo.snapshot, folder):
            yield Notice(
                "MEMORY.md",
                "the client still loads this index in the home folder, so the agent gets the "
                "copied entries twice; delete them there, with their notes",
            )


def _goes_on_loading(snapshot: Snapshot, folder: str) -> bool:
    """Whether the client still loads this folder, as it does after `init --everywhere`."""
    main = snapshot.git.main_checkout() if snapshot.git else None
    files = settings_for(snapshot, "", main.root if main else "")
    settings = merged(file.values for file in files)
    if settings.get("autoMemoryEnabled") is False:
        return False
    is_replaced = is_usable(settings.get("autoMemoryDirectory", ""))
    return not is_replaced and folder == os.path.realpath(home_memory(snapshot))


def differs(copy: bytes, note: Note) -> bool:
    return copy.decode("utf-8-sig", "replace").split() != note.document.text.split()


def as_store(folder: str, settings: Settings) -> Store:
    parent, name = os.path.split(folder)
    settings = Settings(types=settings.types, unindexed=settings.unindexed)
    return Repository(Scope(outside_git(parent, [name])), settings, [name]).stores[0]


def _listed_only_as_retired(source: Store) -> set[str]:
    """The notes under a retired heading, which would pass for current ones without it."""
    current = set()
    for index, link in source.links():
        block = index.outline.owners[index.document.position(link.start)[0] - 1]
        if not source.is_in_retired_part(index, block):
            current.add(link.path)
    return {link.path for _, link in source.links()} - current


def _text_left_behind(source: Store) -> Iterator[Notice]:
    """Counts the lines of each index that are no entries, and so are not copied."""
    for index in source.indexes.values():
        lines = index.document.lines
        in_entries = {line for entry in index.entries for line in range(entry.start, entry.stop)}
        left = [
            lines[number]
            for number, block in enumerate(index.outline.owners)
            if block.kind in _TEXT and lines[number].strip() and number not in in_entries
        ]
        if left:
            first_line = mask_excerpt(quoted(left[0], 60), index.document.text)
            what = f"{counted(len(left), 'line')} of text, from {first_line}"
            remedy = "make notes of what the team needs"
            yield Notice(source.relative(index.path), f"not copied: {what}; {remedy}")


def _reason_to_hold_back(note: Note, personal: bool) -> str:
    if secrets := find_secrets(note.document.text):
        line = note.document.position(secrets[0].start)[0]
        return f"line {line} holds a secret ({secrets[0].kind})"
    if any(map(hidden_in, note.document.lines)):
        return "it holds hidden text"
    if note.may_be_personal and not personal:
        return "it is about you (`type: user`); --personal takes it"
    return ""


def _own_lines(source: Store) -> dict[str, str]:
    """The entries that can come as they are, by the path of their notes."""
    lines = {}
    for index in source.indexes.values():
        for entry in index.entries:
            if source.entries.get(entry.path) is not entry or entry.is_row:
                continue
            link = entry.links[0]
            if link.kind == "wiki" or link.written.removeprefix("./") != source.relative(link.path):
                continue
            line = " ".join(index.text_of(entry).split())
            if not (find_secrets(line) or hidden_in(line)):
                lines[entry.path] = line
    return lines
