"""The state of this clone, as the data under `clone` in `status --format json`."""

from pathlib import Path

from memguard.basics.errors import MemguardError
from memguard.basics.places import DEFAULT_STORE
from memguard.clients.claude.outlook import Outlook, outlook
from memguard.clone import faults, hooks
from memguard.clone.home import piles
from memguard.clone.places import Situation, situations
from memguard.memory.discovery import guessed_stores, main_store
from memguard.memory.facts import Facts
from memguard.memory.store import Store
from memguard.report.status import Data
from memguard.setup.changes import Changes


def summarise_clone(facts: Facts) -> Data | None:
    """None outside git."""
    snapshot, git = facts.snapshot, facts.snapshot.git
    if git is None:
        return None
    store = _store_for_new_notes(facts)
    store_path = store.path if store else DEFAULT_STORE
    places = situations(snapshot, git, store_path, _working_folder(git.root))
    found = list(faults.of_settings(places, git.root))
    described = []
    if store:
        for place in places:
            seen = outlook(place.start, store.path)
            described.append(_situation(place, seen))
            found += faults.of_situation(place, seen, store.path, snapshot)

    files = Changes(git, snapshot)
    installed = {
        "pre-commit": hooks.git_hook(files, "pre-commit"),
        "pre-merge-commit": hooks.git_hook(files, "pre-merge-commit"),
        "agent": _agent_hook(places),
        "merge driver": hooks.merge_driver(files, f"{store_path or '.'}/MEMORY.md"),
        "workflow": hooks.pull_request_workflow(files),
    }
    found += faults.of_hooks(installed)
    found += faults.of_agent_hooks(places)
    # With a path that names no store, nobody can tell which notes the repository has.
    is_comparable = store is not None or not (facts.scope.named or _has_shared_store(facts))
    waiting = piles(facts, git, store) if is_comparable else []
    found += faults.of_piles(waiting, snapshot, has_store=store is not None)
    return {
        "store": (store.path or ".") if store else None,
        "situations": described,
        "hooks": [
            {"hook": name, "state": hook.state, "through": hook.through or None}
            for name, hook in installed.items()
        ],
        "home_notes": [pile._asdict() for pile in waiting] if is_comparable else None,
        "faults": [fault._asdict() for fault in found],
    }


def _store_for_new_notes(facts: Facts) -> Store | None:
    """None if there is none, or if there are several and the command line names none."""
    guessed = guessed_stores(facts.snapshot, facts.settings, facts.scope.named)
    try:
        path = main_store(facts.snapshot, facts.store_paths, "as PATH", guessed)
    except MemguardError:
        return None
    return next((store for store in facts.stores if store.path == path), None)


def _has_shared_store(facts: Facts) -> bool:
    return any(not store.is_subagent for store in facts.stores)


def _working_folder(root: str) -> str:
    """From the top of the checkout. The top stands in if the command runs outside it."""
    folder = Path.cwd().resolve()
    return "/".join(folder.relative_to(root).parts) if folder.is_relative_to(root) else ""


def _situation(place: Situation, seen: Outlook) -> Data:
    return {
        "situation": place.name,
        "is_here": place.is_here,
        "times_loaded": len(seen.loaded_by),
        "loaded_by": seen.loaded_by,
        "saves_to": seen.saves_to,
        "write_to_store": seen.permission,
        "agent_hooks": hooks.agent_hooks(place.start) or None,
    }


def _agent_hook(places: list[Situation]) -> hooks.Hook:
    for place in places:
        if through := hooks.agent_hooks(place.start):
            return hooks.Hook(
                "not installed" if place.name == "fresh clone" else "installed", through
            )
    return hooks.Hook("not set up")
