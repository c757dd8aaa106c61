"""What the move of a store to `.agents/memory` leaves in other clones."""

import os

from memguard.clients.claude.stores import find_loading
from memguard.display.quoting import memguard_command
from memguard.git.snapshot import Snapshot
from memguard.places import DEFAULT_STORE, EVERYWHERE_STORE


def leftovers(snapshot: Snapshot, folder: str) -> list[str]:
    """Returns the names of the files that remain in the old folder, such as uncommitted notes."""
    full_path = os.path.normpath(os.path.join(snapshot.root, folder))
    if not has_moved(snapshot, folder) or os.path.realpath(full_path) != full_path:
        return []
    return [name for _, _, names in os.walk(full_path) for name in names]


def is_left_by_the_move(snapshot: Snapshot, store: str) -> bool:
    """Whether a folder holds only leftovers. An unloaded `.agents/memory` is another agent's."""
    if store != DEFAULT_STORE or not leftovers(snapshot, store):
        return False
    return find_loading(snapshot, EVERYWHERE_STORE).is_committed


def how_to_move_leftovers(folder: str) -> str:
    command = memguard_command("init", folder, "--everywhere", "--move")
    return f"{command} moves what is left, and `memguard index` lists it"


def has_moved(checkout: Snapshot, store: str) -> bool:
    """Whether this checkout has its index in `.agents/memory`, and none in the old folder."""
    return _has_index(checkout, EVERYWHERE_STORE) and not _has_index(checkout, store)


def _has_index(snapshot: Snapshot, store: str) -> bool:
    return snapshot.is_taken_on_disk(os.path.join(store, "MEMORY.md"))
