"""Where the memory is and whether it has guards, kept so that most calls need not ask git.

It holds for as long as none of the files and folders that it watches has changed.
"""

import os

from memguard.agent import state
from memguard.agent.checkout import Checkout

FILE_NAME = "overview"

Signature = list[int]


class Overview:
    def __init__(
        self,
        stores: list[str],
        documents: list[str],
        has_guards: bool,
        recall_key: str,
        built_at: int,
    ) -> None:
        self.stores = stores
        self.documents = documents  # This is the memory that is in no store.
        self.has_guards = has_guards
        self.recall_key = recall_key  # It changes with all that the recall table is made from.
        self.built_at = built_at  # In nanoseconds since 1970.

    @property
    def has_memory(self) -> bool:
        return bool(self.stores or self.documents)

    def may_be_memory(self, path: str) -> bool:
        prefixes = tuple(f"{store}/" if store else "" for store in self.stores)
        return path in self.documents or path.startswith(prefixes)

    def is_older_than(self, full_path: str) -> bool:
        return last_change(signature(full_path)) >= self.built_at


def current_overview(checkout: Checkout) -> Overview:
    saved = state.load(checkout.state_path(FILE_NAME))
    if saved and saved["maker"] == maker(checkout) and _is_unchanged(saved["watched"]):
        return Overview(**saved["overview"])
    from memguard.agent.overview_building import build_overview

    return build_overview(checkout)


def maker(checkout: Checkout) -> list[object]:
    """An overview holds only for the installation that made it, and in the same work tree."""
    return [checkout.root, __file__, signature(__file__)]


def signature(full_path: str) -> Signature:
    """It changes when a file is written, or a folder gains or loses a name. It is [] if absent."""
    try:
        status = os.stat(full_path)
    except OSError:
        return []
    return [status.st_mtime_ns, status.st_ctime_ns, status.st_size]


def last_change(signed: Signature) -> int:
    return max(signed[:2], default=0)


def _is_unchanged(watched: dict[str, Signature]) -> bool:
    return all(signature(full_path) == signed for full_path, signed in watched.items())
