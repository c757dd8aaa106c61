"""Where the memory is and which notes name each file, saved so that most calls need not ask git.

What it takes to work them out is imported only when the saved ones are out of date.
"""

import os
import time

from memguard.agent.state import Checkout, Signature, last_change, signature
from memguard.errors import NoStoreError

TYPE_CHECKING = False  # Importing `typing` would slow down every call of the hook.
if TYPE_CHECKING:
    from typing import Any

    from memguard.git.scope import Scope
    from memguard.memory.repository import Repository

_CLOCK_TICK = 20_000_000  # In nanoseconds. The times of files lag behind the clock by up to this.


class Overview:
    """A work tree's memory. It holds until a file or folder that it watches changes."""

    def __init__(
        self,
        stores: list[str],
        documents: list[str],
        has_guards: bool,
        recall_key: str,
        built_at: int,
        watched: dict[str, Signature],
    ) -> None:
        self.stores = stores
        self.documents = documents  # This is the memory that is in no store.
        self.has_guards = has_guards
        self.recall_key = recall_key  # It changes with all that the recall table is made from.
        self.built_at = built_at  # In nanoseconds since 1970.
        self.watched = watched

    @property
    def has_memory(self) -> bool:
        return bool(self.stores or self.documents)

    def may_be_memory(self, path: str) -> bool:
        prefixes = tuple(f"{store}/" if store else "" for store in self.stores)
        return path in self.documents or path.startswith(prefixes)

    def is_older_than(self, full_path: str) -> bool:
        return last_change(signature(full_path)) >= self.built_at


def overview_of(checkout: Checkout, rebuild: bool = False) -> Overview:
    """Returns the saved overview if it still holds, or else a new one."""
    key = [checkout.root, __file__, signature(__file__)]  # Another installation may differ.
    saved = None if rebuild else checkout.load("overview", key)
    if saved and all(signature(path) == signed for path, signed in saved["watched"].items()):
        return Overview(**saved)
    overview, is_settled = _build_overview(checkout, key)
    if is_settled:
        checkout.save("overview", key, vars(overview))
    return overview


def recall_table(checkout: Checkout, overview: Overview) -> "dict[str, Any]":
    """Returns the notes that name each file, as `recall.build_recall_table` describes."""
    table: dict[str, Any] | None = checkout.load("recall", overview.recall_key)
    if table is None:
        from memguard.agent.recall import build_recall_table

        table = build_recall_table(checkout.root)
        checkout.save("recall", overview.recall_key, table)
    return table


def repository_in(scope: "Scope") -> "Repository | None":
    """Returns the repository, or None if there is no memory."""
    from memguard.engine.opening import open_repository

    try:
        return open_repository(scope)
    except NoStoreError:
        return None


def _build_overview(checkout: Checkout, installation: object) -> tuple[Overview, bool]:
    """Returns a new overview, and whether it may be saved: no watched file changed meanwhile."""
    from memguard.clients.catalog import USUAL_PLACES
    from memguard.git.cache import digest
    from memguard.git.scope import open_scope
    from memguard.memory.discovery import may_declare_a_guard, read_markdown_in, store_of
    from memguard.memory.settings import SETTINGS_FILES

    started = time.time_ns() - _CLOCK_TICK
    scope = open_scope(start=checkout.root)
    snapshot = scope.snapshot
    repo = repository_in(scope)
    stores = list(repo.store_paths) if repo else []
    documents = list(repo.other_paths) if repo else []
    has_guards = any(map(may_declare_a_guard, read_markdown_in(snapshot, stores).values()))

    notes = [path for path in snapshot.markdown_files if store_of(path, stores) is not None]
    sources = _signatures(checkout, [*notes, *SETTINGS_FILES])
    recall_key = digest(repr([installation, stores, sources, sorted(snapshot.files)]))

    folders = [folder for folder in snapshot.folders if store_of(folder, stores) is not None]
    folders += [*stores, *USUAL_PLACES]
    # A store in an unusual place comes with a commit, a pull or `git add`, and each writes this.
    git_index = os.path.join(checkout.git_dir, "index")
    others = [*documents, ".gitignore", git_index, *folders, *_subfolders(checkout, folders)]
    watched = sources | _signatures(checkout, others)

    finished = time.time_ns()
    is_settled = not any(started <= last_change(signed) <= finished for signed in watched.values())
    return Overview(stores, documents, has_guards, recall_key, started, watched), is_settled


def _signatures(checkout: Checkout, paths: list[str]) -> dict[str, Signature]:
    full_paths = [os.path.join(checkout.root, path) for path in paths]
    return {full_path: signature(full_path) for full_path in full_paths}


def _subfolders(checkout: Checkout, folders: list[str]) -> list[str]:
    """Returns the subfolders on disk. Git lists no empty one, yet the next note may go there."""
    import contextlib

    found: list[str] = []
    for folder in folders:
        full_path = os.path.join(checkout.root, folder)
        with contextlib.suppress(OSError), os.scandir(full_path) as children:
            found += [child.path for child in children if child.is_dir() and child.name != ".git"]
    return found
