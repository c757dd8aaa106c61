"""The notes in someone's home folder: which of them wait there, and how `import` copies them."""

import os
import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from memguard.clients.claude.settings import home_memory, is_usable, merged, settings_for
from memguard.display.quoting import counted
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
from memguard.secrets.scan import find_secrets

_TEXT = (Kind.ITEM, Kind.ROW, Kind.PARAGRAPH, Kind.LEAD_IN, Kind.CODE, Kind.HTML)


class UnimportedNotes(NamedTuple):
    folder: str
    notes: int  # `import` would copy these.
    held_back: int  # It would leave these, such as personal ones.
    edited: list[str]  # The store has these too, but they have changed here since they came in.
    listed_twice: int  # The agent gets these from the store's index, and from this folder's.


def unimported_notes(repo: Repository, store: Store | None) -> list[UnimportedNotes]:
    """Returns what waits in this repository's home folder, if anything does."""
    snapshot, folder = repo.snapshot, home_memory(repo.snapshot)
    names = outside_git(folder, [""]).files.keys() - {"MEMORY.md"}
    if store is None or not names:
        return [UnimportedNotes(folder, len(names), 0, [], 0)] if names else []
    real = os.path.realpath(folder)
    source = _as_store(real, repo.settings)
    notes = {posixpath.join(store.path, source.relative(p)): n for p, n in source.notes.items()}
    # A note that came in once, and was then retired or deleted, is not waiting.
    lacking = {path for path in notes if not snapshot.is_taken_on_disk(path)}
    lacking -= repo.history.gone_paths
    planned = plan_import(repo, store, real, personal=False) if lacking else ()
    copied = lacking.intersection(item.path for item in planned if isinstance(item, Edit))
    edited = [store.relative(p) for p, note in notes.items() if _is_newer(repo, source, note, p)]
    twice = [p for p, note in notes.items() if note.path in source.indexed and p in store.indexed]
    is_the_store = real == os.path.realpath(os.path.join(snapshot.root, store.path))
    if is_the_store or not (repo.loading(store).loads_whole and _goes_on_loading(snapshot, real)):
        twice = []
    found = UnimportedNotes(folder, len(copied), len(lacking - copied), edited, len(twice))
    return [found] if lacking or edited or twice else []


def _is_newer(repo: Repository, source: Store, note: Note, path: str) -> bool:
    """Whether a note in the home folder was edited after its copy came into the store."""
    copy = repo.snapshot.read_uncommitted(path)
    if copy is None or not _differs(copy, note):
        return False
    # A checkout renews the copy's time, so its commits count too. Git rounds their times down.
    times: list[float] = [change.commit.time + 1 for change in repo.history.changes_of(path)]
    times.append(os.path.getmtime(os.path.join(repo.snapshot.root, path)))
    at_home = os.path.join(home_memory(repo.snapshot), source.relative(note.path))
    return os.path.getmtime(at_home) > min(times)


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
    source = _as_store(folder, repo.settings)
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
            if _differs(present, note):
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


def _differs(copy: bytes, note: Note) -> bool:
    return copy.decode("utf-8-sig", "replace").split() != note.document.text.split()


def _as_store(folder: str, settings: Settings) -> Store:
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
        in_entries = {line for entry in index.entries for line in range(entry.start, entry.stop)}
        text = {line for line, block in enumerate(index.outline.owners) if block.kind in _TEXT}
        if left := [line for line in text - in_entries if index.document.lines[line].strip()]:
            what = f"{counted(len(left), 'line')} of text, from line {min(left) + 1}"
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
