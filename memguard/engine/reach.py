"""What a change can affect. The rules run on that alone, and for most commits it is nothing."""

from collections.abc import Collection, Iterable, Mapping, Set
from typing import NamedTuple

from memguard.clients.catalog import affected_by
from memguard.clients.claude_code import imported_files
from memguard.git.change import Change
from memguard.git.diffs import paths_touched_between
from memguard.git.runner import GitError
from memguard.memory.discovery import is_for_memory, store_of
from memguard.memory.kinds import kinds_by_name
from memguard.memory.repository import Repository
from memguard.stale.mention_cache import dependencies_of
from memguard.stale.triggers import ChangeSet


class Reach(NamedTuple):
    # Each document here is checked, and so is each store that is here or holds one of these paths.
    paths: frozenset[str]
    # The unchanged documents, with the triggers that fired in each. Of their text, only the
    # mentions with such a trigger are checked. One that is not in `paths` gets no other check.
    triggers: Mapping[str, Collection[str]] = {}
    meets_a_guard: bool = True
    cited: Mapping[str, Set[object]] = {}  # By document, the citations that may be broken.

    @property
    def all_paths(self) -> frozenset[str]:
        return self.paths.union(self.triggers)

    @property
    def is_empty(self) -> bool:
        return not (self.paths or self.triggers or self.meets_a_guard or self.cited)

    def including(self, paths: Iterable[str]) -> "Reach":
        """Returns the reach with these paths checked in full."""
        whole = set(paths)
        triggers = {path: fired for path, fired in self.triggers.items() if path not in whole}
        return self._replace(paths=self.paths | whole, triggers=triggers)


def find_reach(repo: Repository, change: Change) -> Reach:
    """Returns what must be checked to find all that the repository's change causes."""
    notes = [path for files in repo.files_by_store.values() for path in files]
    memory = {*notes, *repo.other_paths}
    passing = _paths_touched_on_the_way(change)
    if passing is None or _changes_the_shape_of_the_tree(change):
        return Reach(frozenset([*repo.store_paths, *memory, *change.touched]))
    touched = change.touched | passing
    if not touched:
        return Reach(frozenset(), meets_a_guard=False)

    # A touched path may be where a document came from, so all count once one is memory.
    touches_memory = touches_a_store(repo) or not change.touched.isdisjoint(memory)
    edited = (touched if touches_memory else touched & memory) | _symlinks_to(repo, touched)
    paths = edited | _loaded_differently(repo, change, touched)

    dependencies = dependencies_of(
        change.snapshot, memory, lambda path, raw: repo.parser.document(path, raw)
    )
    unchanged = {path: found for path, found in dependencies.items() if path not in edited}
    possible = set[str]().union(*(found.triggers for found in unchanged.values()))
    fired = set(filter(ChangeSet(change, passing).matches, possible))
    triggers = {}
    for path, found in unchanged.items():
        own = fired.intersection(found.of_mentions)
        # Whether an ignore comment is still in use depends on all that the document says.
        if not fired.isdisjoint(found.of_links) or (own and found.may_ignore):
            paths.add(path)
        if (own or path in paths) and not found.may_ignore:
            triggers[path] = own
    has_guard = any(dependencies[path].has_guard for path in notes if path in dependencies)
    meets_a_guard = has_guard and bool(change.written)
    return Reach(frozenset(paths), triggers, meets_a_guard, _cited(repo, change, touched))


def _cited(repo: Repository, change: Change, touched: set[str]) -> Mapping[str, Set[object]]:
    if not repo.has_records:
        return {}
    from memguard.verify.suspects import suspects

    if not (found := suspects(change, touched)):
        return {}
    from memguard.verify.due import records_of

    documents = map(records_of(repo).document_of, found)
    return {path: own for path, own in zip(documents, found.values(), strict=True) if path}


def touches_a_store(repo: Repository) -> bool:
    """Whether the change touches a file in a store. True without a scope."""
    if repo.change is None:
        return True
    return any(store_of(path, repo.store_paths) is not None for path in repo.change.touched)


def _paths_touched_on_the_way(change: Change) -> set[str] | None:
    """Returns the paths that the commits within a change touched, even if to no effect.

    None stands for any path, as a partial clone may lack the commits' trees.
    """
    snapshot, base = change.snapshot, change.base.commit
    if snapshot.git is None or base is None or snapshot.tips == (base,):
        return set()
    try:
        return paths_touched_between(snapshot.git, base, snapshot.tips)
    except GitError:
        return None


def _changes_the_shape_of_the_tree(change: Change) -> bool:
    """Whether a symlink or a submodule changes, and with it every path that runs through it."""
    before, after = change.base, change.snapshot
    if before.submodules != after.submodules or before.symlinks != after.symlinks:
        return True
    return not after.symlinks.isdisjoint(change.touched)


def _symlinks_to(repo: Repository, touched: set[str]) -> set[str]:
    """Returns the memory that is a symlink to a touched file, which may have been deleted."""
    snapshot = repo.snapshot
    in_stores = [link for link in snapshot.symlinks if store_of(link, repo.store_paths) is not None]
    return {path for path in (*repo.other_paths, *in_stores) if snapshot.resolve(path) in touched}


def _loaded_differently(repo: Repository, change: Change, touched: set[str]) -> set[str]:
    """Returns the stores and documents that a client may load otherwise after the change."""
    snapshot, stores = change.snapshot, repo.store_paths
    # A note or an index matters to the other stores only through what it imports.
    notes = {path for path in touched if _is_only_about_its_store(repo, change, path)}
    if notes and len(stores) > 1 and imported_files(snapshot) != imported_files(change.base):
        notes = set()
    documents = affected_by(snapshot, touched, [], repo.other_paths)
    return documents | affected_by(snapshot, touched - notes, stores, [])


def _is_only_about_its_store(repo: Repository, change: Change, path: str) -> bool:
    store = store_of(path, repo.store_paths)
    if store is None or not is_for_memory(store) or kinds_by_name([path]):
        return False
    comes_or_goes = path not in change.base.files or path not in change.snapshot.files
    return not (comes_or_goes and path.endswith("/MEMORY.md"))
