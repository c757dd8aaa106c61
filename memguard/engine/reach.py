"""What a change can affect. The rules run on that alone, and for most commits it is nothing."""

from typing import NamedTuple

from memguard.clients import codex
from memguard.clients.claude.imports import imported_files, is_read_at_the_start, past_the_last_hop
from memguard.clients.claude.plugins import may_change_an_agent
from memguard.clients.rule_files import EDITOR_SETTINGS, is_passed_over
from memguard.engine.project import Project
from memguard.git.change import Change
from memguard.git.diffs import paths_touched_between
from memguard.git.runner import GitError
from memguard.memory.discovery import is_subagent, may_declare_a_guard, read_markdown_in, store_of
from memguard.places import ENDINGS
from memguard.stale.mention_cache import cached_mentions
from memguard.stale.triggers import ChangeSet


class Reach(NamedTuple):
    # Each document here is checked, and so is each store that is here or holds one of these paths.
    paths: frozenset[str]
    meets_a_guard: bool

    @property
    def is_empty(self) -> bool:
        return not (self.paths or self.meets_a_guard)


def reach_of(project: Project, change: Change) -> Reach:
    snapshot = change.snapshot
    reaches_everything = _changes_the_shape_of_the_tree(change)
    try:
        passing = _paths_touched_on_the_way(change)
    except GitError:
        # A partial clone may lack the commits' trees, and then any path may have been touched.
        passing, reaches_everything = set(), True
    touched = change.touched | passing
    if not (touched or reaches_everything):
        return Reach(frozenset(), meets_a_guard=False)
    contents = read_markdown_in(snapshot, project.stores)
    meets_a_guard = bool(change.written) and any(map(may_declare_a_guard, contents.values()))
    others = snapshot.read_many(project.documents)
    contents |= {path: raw for path, raw in others if isinstance(raw, bytes)}
    if reaches_everything:
        everything = [*project.stores, *project.documents, *contents, *touched]
        return Reach(frozenset(everything), meets_a_guard)

    # A touched path may be where a document came from, so all count once one is memory.
    paths = set(touched) if project.touches_memory else set()
    paths.update(touched.intersection(contents))
    paths.update(_symlinks_to(project, touched))
    if project.stores and _may_change_what_loads(change, touched):
        paths.update(project.stores)
    subagents_stores = list(filter(is_subagent, project.stores))
    if subagents_stores and may_change_an_agent(snapshot, touched):
        paths.update(subagents_stores)
    paths.update(_sharing_codex_budget(project, touched))
    paths.update(_depending_on_a_pointer(project, touched))
    untouched = {path: raw for path, raw in contents.items() if path not in paths}
    change_set = ChangeSet(change, passing)
    for path, mentions in cached_mentions(snapshot.cache, untouched).items():
        if any(map(change_set.matches, mentions.triggers)):
            paths.add(path)
    return Reach(frozenset(paths), meets_a_guard)


def _paths_touched_on_the_way(change: Change) -> set[str]:
    """A file that came and went between the base and the snapshot has become part of history."""
    snapshot, base = change.snapshot, change.base.commit
    if snapshot.git is None or base is None or snapshot.tips == (base,):
        return set()
    return paths_touched_between(snapshot.git, base, snapshot.tips)


def _changes_the_shape_of_the_tree(change: Change) -> bool:
    """A symlink or a submodule decides what any path that runs through it means."""
    before, after = change.base, change.snapshot
    if before.submodules != after.submodules or before.symlinks != after.symlinks:
        return True
    return not after.symlinks.isdisjoint(change.touched)


def _symlinks_to(project: Project, touched: set[str]) -> set[str]:
    """The memory that is a symlink to a touched file. That file may be gone."""
    snapshot = project.scope.snapshot
    in_stores = [link for link in snapshot.symlinks if store_of(link, project.stores) is not None]
    return {path for path in (*project.documents, *in_stores) if snapshot.resolve(path) in touched}


def _sharing_codex_budget(project: Project, touched: set[str]) -> set[str]:
    """What one AGENTS.md takes of the budget, those below it lack."""
    snapshot = project.scope.snapshot
    files = {snapshot.resolve(path) or path for path in project.documents if codex.looks_for(path)}
    is_affected = any(map(codex.decides_what_is_read, touched)) or not touched.isdisjoint(files)
    return files if is_affected else set()


def _depending_on_a_pointer(project: Project, touched: set[str]) -> set[str]:
    """The change may take out the line that led the agent to a file which its client misses."""
    if not any(path.endswith(ENDINGS) or path == EDITOR_SETTINGS for path in touched):
        return set()
    snapshot = project.scope.snapshot
    rules = {snapshot.resolve(path) or path for path in project.documents if is_passed_over(path)}
    return rules | (past_the_last_hop(snapshot) & project.documents.keys())


def _may_change_what_loads(change: Change, touched: set[str]) -> bool:
    if any(is_read_at_the_start(path) or ".claude" in path.split("/") for path in touched):
        return True
    return not touched.isdisjoint(imported_files(change.snapshot))
