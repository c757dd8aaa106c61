"""The notes that the agent has saved in the home folder, where no teammate gets them."""

import glob
import os
from typing import NamedTuple

from memguard.clients.claude.settings import home_memory, home_memory_of
from memguard.fixes.edit import Edit
from memguard.memory.facts import Facts
from memguard.memory.store import Store
from memguard.repo.git import Git
from memguard.repo.listing import outside_git
from memguard.setup.home_notes import plan_import


class Pile(NamedTuple):
    folder: str
    notes: int  # `import` would copy these.
    held_back: int  # It would leave these, such as personal ones.


def piles(facts: Facts, git: Git, store: Store | None) -> list[Pile]:
    checkouts = git.worktrees()
    # A folder may be a symlink to the store of a checkout.
    own = {os.path.realpath(os.path.join(root, store.path)) for root in checkouts if store}
    found = []
    for folder in _folders(facts, checkouts):
        if os.path.isdir(folder) and os.path.realpath(folder) not in own:
            found.append(_pile(facts, store, folder))
    return [pile for pile in found if pile.notes or pile.held_back]


def _folders(facts: Facts, checkouts: list[str]) -> list[str]:
    """The repository's folder, and any that is named after a worktree, even a removed one."""
    shared = home_memory(facts.snapshot)
    of_the_clients_worktrees = glob.escape(os.path.dirname(shared)) + "--claude-worktrees-*"
    removed = sorted(glob.glob(os.path.join(of_the_clients_worktrees, "memory")))
    return list(dict.fromkeys([shared, *map(home_memory_of, checkouts), *removed]))


def _pile(facts: Facts, store: Store | None, folder: str) -> Pile:
    names = outside_git(folder, [""]).files.keys() - {"MEMORY.md"}
    if store is None:
        return Pile(folder, len(names), 0)
    paths = {f"{store.path}/{name}".removeprefix("/") for name in names}
    lacking = {path for path in paths if not facts.snapshot.is_taken_on_disk(path)}
    if lacking:
        # A note that came in once, and was then retired or deleted, is not waiting.
        lacking -= facts.history.gone_paths
    if not lacking:
        return Pile(folder, 0, 0)
    planned = plan_import(facts, store, os.path.realpath(folder), personal=False)
    copied = lacking.intersection(item.path for item in planned if isinstance(item, Edit))
    return Pile(folder, len(copied), len(lacking - copied))
