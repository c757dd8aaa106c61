"""Which documents an agent must not be given as current.

These are more than the retired ones, as an unmarked note may be listed only as retired.
"""

from memguard.memory.repository import Repository
from memguard.memory.store import Store


def not_current(repo: Repository) -> set[str]:
    retired = set(filter(repo.is_only_a_record, repo.documents_by_path))
    for store in repo.stores:
        retired.update(_listed_only_as_retired(store))
    return retired


def _listed_only_as_retired(store: Store) -> set[str]:
    """The notes whose every entry stands under a heading such as "Archived"."""
    retired, current = set(), set()
    for index in store.indexes.values():
        for entry in index.entries:
            if store.is_in_retired_part(index, index.outline.owners[entry.start]):
                retired.add(entry.path)
            else:
                current.add(entry.path)
    return retired - current
