"""Where a store keeps its retired notes."""

import posixpath
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import count

from memguard.display.quoting import quoted
from memguard.errors import MemguardError
from memguard.git.snapshot import Snapshot
from memguard.memory.index import is_inside
from memguard.memory.retired import is_in_archive, is_retired_path
from memguard.memory.store import Store

# The second is for a repository whose git ignores the first.
_NEW_FOLDERS = ("archive", "retired")


def archived_path(snapshot: Snapshot, store: Store, note: str, taken: Collection[str]) -> str:
    """The free path at which a note is archived. It keeps the folders that it has in the store."""
    paths = []
    for folder in _archives_for(snapshot, store, note):
        below_the_archive = posixpath.relpath(f"/{note}", f"/{posixpath.dirname(folder)}")
        path = _free_name(snapshot, store, posixpath.join(folder, below_the_archive), taken)
        if _can_hold_a_note(snapshot, path):
            paths.append(path)
    if not paths:
        folder = quoted(posixpath.join(store.path, _NEW_FOLDERS[0]))
        raise MemguardError(f"{quoted(note)} cannot be archived, as {folder} is not a plain folder")
    # Git ignores them all where a team adds each note of an ignored store by force.
    ignored = snapshot.git.ignored(paths) if snapshot.git else set()
    return next((path for path in paths if path not in ignored), paths[0])


def _archives_for(snapshot: Snapshot, store: Store, note: str) -> Iterator[str]:
    """The archives that the store has, the nearest and then the fullest first, and new ones."""
    sizes = Counter(
        _outermost_archive(store, path)
        for path in snapshot.files
        if is_inside(path, store.path) and is_in_archive(path[len(store.path) :])
    )
    above_the_note = [folder for folder in sizes if is_inside(note, posixpath.dirname(folder))]
    yield from sorted(above_the_note, key=lambda at: (-at.count("/"), -sizes[at], at))
    for name in _NEW_FOLDERS:
        yield posixpath.join(store.path, name)


def _outermost_archive(store: Store, path: str) -> str:
    folder = store.path
    for name in store.relative(path).split("/"):
        folder = posixpath.join(folder, name)
        if is_retired_path(f"{name}/"):
            break
    return folder


def _free_name(snapshot: Snapshot, store: Store, wanted: str, taken: Collection[str]) -> str:
    """A namesake in another case counts, since macOS and Windows cannot hold both."""
    stem, ending = posixpath.splitext(wanted)
    taken_in_any_case = {path.casefold() for path in taken}
    path = wanted
    for number in count(2):
        is_taken = store.files.in_other_case(path) or snapshot.is_taken_on_disk(path)
        if not (is_taken or path.casefold() in taken_in_any_case):
            break
        path = f"{stem}-{number}{ending}"
    return path


def _can_hold_a_note(snapshot: Snapshot, path: str) -> bool:
    folder = posixpath.dirname(path)
    is_taken = folder in snapshot.files or folder in snapshot.submodules
    return not is_taken and snapshot.resolve(path) == path
