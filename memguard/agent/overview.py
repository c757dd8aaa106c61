"""Where the memory is and which notes name each file, saved so that most calls need not ask git.

`survey` works these out, and is imported only when what is saved is out of date.
"""

from memguard.agent.state import Checkout, Signature, last_change, signature

TYPE_CHECKING = False  # Importing `typing` would slow down every call of the hook.
if TYPE_CHECKING:
    from typing import Any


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
    from memguard.agent.survey import build_overview

    overview, is_settled = build_overview(checkout, key)
    if is_settled:
        checkout.save("overview", key, vars(overview))
    return overview


def recall_table(checkout: Checkout, overview: Overview) -> "dict[str, Any]":
    """Returns the notes that name each file, as `survey.build_recall_table` describes."""
    table: dict[str, Any] | None = checkout.load("recall", overview.recall_key)
    if table is None:
        from memguard.agent.survey import build_recall_table

        table = build_recall_table(checkout.root)
        checkout.save("recall", overview.recall_key, table)
    return table
