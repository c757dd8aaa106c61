"""The state of this clone, as the data under `clone` in `status --format json`."""

from pathlib import Path
from typing import NamedTuple

from memguard.clients.claude.outlook import LoadPrediction, outlook
from memguard.errors import MemguardError
from memguard.memory.after_move import predates_move
from memguard.memory.discovery import find_stores, guessed_stores, main_store
from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.places import DEFAULT_STORE, EVERYWHERE_STORE
from memguard.setup.changes import Changes
from memguard.setup.store_choice import is_checks_only
from memguard.status import faults, hooks, remedies
from memguard.status.agent_hook import AgentHook, agent_hook
from memguard.status.faults import Fault
from memguard.status.home import dead_links, piles
from memguard.status.memory import Data
from memguard.status.places import Situation, situations


class _Verdict(NamedTuple):
    place: Situation
    seen: LoadPrediction
    faults: list[Fault]


def summarise_clone(repo: Repository) -> Data | None:
    """None outside git."""
    snapshot, git = repo.snapshot, repo.snapshot.git
    if git is None:
        return None
    store = _store_for_new_notes(repo)
    store_path = store.path if store else DEFAULT_STORE
    places = situations(snapshot, git, store_path, _working_folder(git.root))
    files = Changes(git, snapshot)
    agent_hooks = [(place, agent_hook(place.start, files)) for place in places]
    judged = _judge(places, store.path, files) if store else []
    installed = {
        "pre-commit": hooks.git_hook(files, "pre-commit"),
        "pre-merge-commit": hooks.git_hook(files, "pre-merge-commit"),
        "agent": _agent_hook(agent_hooks),
        "merge driver": hooks.merge_driver(files, f"{store_path or '.'}/MEMORY.md"),
        "workflow": hooks.pull_request_workflow(files),
    }
    # With a path that names no store, nobody can tell which notes the repository has.
    is_comparable = store is not None or not (repo.scope.named or _has_shared_store(repo))
    waiting = piles(repo, git, store, _loaded_folders(judged)) if is_comparable else []
    checks_only = is_checks_only(files, find_stores(snapshot, repo.settings))
    # A team that wants no store has no use for steps that lead to one.
    found = [
        *faults.of_settings(places, git.root),
        *(fault for verdict in judged for fault in verdict.faults if not checks_only),
        *faults.of_hooks(installed),
        *faults.of_agent_hooks(agent_hooks, files),
        *faults.of_dead_links(dead_links(repo, git)),
        *faults.of_piles([] if checks_only else waiting, snapshot, has_store=store is not None),
    ]
    if checks_only and store is None:
        installed["merge driver"] = installed["merge driver"]._replace(remedy="")
    through = {place.name: hook.through for place, hook in agent_hooks}
    return {
        "store": (store.path or ".") if store else None,
        "checks_only": checks_only,
        "situations": [_situation(verdict, through[verdict.place.name]) for verdict in judged],
        "hooks": [_hook(name, hook) for name, hook in installed.items()],
        "home_notes": [pile._asdict() for pile in waiting] if is_comparable else None,
        "faults": [fault._asdict() for fault in found],
    }


def _store_for_new_notes(repo: Repository) -> Store | None:
    """None if there is none, or if there are several and the command line names none."""
    guessed = guessed_stores(repo.snapshot, repo.settings, repo.scope.named)
    try:
        path = main_store(repo.snapshot, repo.store_paths, "as PATH", guessed)
    except MemguardError:
        return None
    return next((store for store in repo.stores if store.path == path), None)


def _has_shared_store(repo: Repository) -> bool:
    return any(not store.is_subagent for store in repo.stores)


def _working_folder(root: str) -> str:
    """From the top of the checkout. The top stands in if the command runs outside it."""
    folder = Path.cwd().resolve()
    return "/".join(folder.relative_to(root).parts) if folder.is_relative_to(root) else ""


def _judge(places: list[Situation], store: str, files: Changes) -> list[_Verdict]:
    main, first = files.git.main_checkout(), places[0]
    if main and predates_move(files.snapshot, first.start.snapshot, store):
        # The main checkout is judged by its own store, and all else waits for the merge.
        verdicts = [_Verdict(first, outlook(first.start, EVERYWHERE_STORE), [])]
        for place in places[1:]:
            fault = faults.of_an_older_branch(place, main)
            verdicts.append(_Verdict(place, outlook(place.start, store), [fault]))
        return verdicts
    verdicts = []
    for place in places:
        seen = outlook(place.start, store)
        verdicts.append(_Verdict(place, seen, list(faults.of_situation(place, seen, store, files))))
    return verdicts


def _loaded_folders(judged: list[_Verdict]) -> set[str]:
    """The memory folders whose index the client loads beside the store's."""
    return {
        seen.memory_folder.path
        for place, seen, _ in judged
        if seen.loaded_by and place.start.values.get("autoMemoryEnabled") is not False
    }


def _situation(verdict: _Verdict, agent_hook_through: str) -> Data:
    place, seen, _ = verdict
    return {
        "situation": place.name,
        "is_here": place.is_here,
        "times_loaded": len(seen.loaded_by),
        "loaded_by": seen.loaded_by,
        "saves_to": seen.saves_to,
        "write_to_store": seen.permission,
        "agent_hooks": agent_hook_through or None,
    }


def _hook(name: str, hook: hooks.Hook) -> Data:
    return {
        "hook": name,
        "state": hook.state,
        "through": hook.through or None,
        "missing_events": list(hook.missing_events),
        "remedy": hook.remedy or None,
    }


def _agent_hook(found: list[tuple[Situation, AgentHook]]) -> hooks.Hook:
    """The first place of this clone in which it runs speaks for all. Faults name the others."""
    remedy = remedies.INIT_AGENT_HOOKS
    for place, hook in found:
        if hook.through and place.name != "fresh clone":
            if hook.missing_events:
                return hooks.Hook("partly installed", hook.through, remedy, hook.missing_events)
            return hooks.Hook("installed", hook.through)
    for _, hook in found:
        if hook.problem or hook.through:
            return hooks.Hook("not installed", hook.through, hook.remedy or remedy)
    return hooks.Hook("not set up", remedy=remedy)
