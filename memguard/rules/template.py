"""Whether a store's notes are held to the client's template."""

from collections.abc import Sequence

from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.model import Severity

_ENOUGH_TO_TELL = 3  # A store with fewer notes has no habits of its own yet.


def level_in(repo: Repository, store: Store, follows: Sequence[bool]) -> Severity:
    """The default level of a departure from one part of the template.

    `follows` says of each note that the part applies to whether it keeps to it.
    """
    is_added = repo.change is not None and repo.change.added >= store.notes.keys()
    is_new = is_added or len(store.notes) < _ENOUGH_TO_TELL
    return "warning" if is_new or sum(follows) * 3 >= len(follows) * 2 else "advice"
