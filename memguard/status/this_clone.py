"""The state of this clone, as the data under `clone` in `status --format json`."""

from memguard.clients.claude.forecast import LoadPrediction, predict
from memguard.errors import MemguardError
from memguard.memory.discovery import find_stores, guessed_stores, main_store
from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.places import DEFAULT_STORE
from memguard.setup.home_notes import unimported_notes
from memguard.setup.installed import Checkout, Hook, git_hook, is_checks_only, merge_driver
from memguard.setup.workflow import workflow_state
from memguard.status import faults
from memguard.status.situations import Situation, find_situations
from memguard.status.summary import Data


def summarise_clone(repo: Repository) -> Data | None:
    """Returns what loads where, which hooks run, and the faults. It is None outside git."""
    snapshot, git = repo.snapshot, repo.snapshot.git
    if git is None:
        return None
    checkout = Checkout(git, snapshot)
    checks_only = is_checks_only(checkout, find_stores(snapshot, repo.settings), repo.history)
    store = _store_for_new_notes(repo)
    store_path = store.path if store else DEFAULT_STORE
    situations = find_situations(snapshot, git, store_path)
    rows = [(situation, predict(situation.start, store_path)) for situation in situations if store]
    hooks = {
        "pre-commit": git_hook(checkout, "pre-commit"),
        "pre-merge-commit": git_hook(checkout, "pre-merge-commit"),
        "agent": _agent_hook(situations),
        "merge driver": merge_driver(checkout, f"{store_path or '.'}/MEMORY.md"),
        "workflow": workflow_state(checkout),
    }
    if checks_only and store is None:
        hooks["merge driver"] = hooks["merge driver"]._replace(remedy="")

    # With several stores, or a path that names none, nobody can tell which notes are missing.
    has_shared_store = any(not other.is_subagent for other in repo.stores)
    waiting = None
    if store or not (repo.scope.named or has_shared_store):
        waiting = unimported_notes(repo, store)

    found = list(faults.of_settings(situations, git.root))
    # A team that wants only the checks has no use for steps that lead to a store.
    for row in () if checks_only else rows:
        found += faults.of_situation(*row, store_path, snapshot)
    found += faults.of_hooks(hooks, situations)
    for notes in waiting if waiting and not checks_only else ():
        found += faults.of_home_notes(notes, has_store=store is not None)
    return {
        "store": (store.path or ".") if store else None,
        "checks_only": checks_only,
        "situations": [_describe_situation(*row) for row in rows],
        "hooks": [_describe_hook(name, hook) for name, hook in hooks.items()],
        "home_notes": None if waiting is None else [notes._asdict() for notes in waiting],
        "faults": [fault._asdict() for fault in found],
    }


def _store_for_new_notes(repo: Repository) -> Store | None:
    """Returns the main store, or None if there are none, or several and no PATH names one."""
    guessed = guessed_stores(repo.snapshot, repo.settings, repo.scope.named)
    try:
        path = main_store(repo.snapshot, repo.store_paths, "as PATH", guessed)
    except MemguardError:
        return None
    return next((store for store in repo.stores if store.path == path), None)


def _agent_hook(situations: list[Situation]) -> Hook:
    """Returns the hook of the place in this clone where it fares best. Faults name the others."""
    hooks = [situation.agent_hook for situation in situations if situation.name != "fresh clone"]
    return max(hooks, key=lambda hook: (bool(hook.through), hook.state != "not set up"))


def _describe_situation(situation: Situation, prediction: LoadPrediction) -> Data:
    return {
        "situation": situation.name,
        "is_here": situation.is_here,
        "times_loaded": len(prediction.loaded_by),
        "loaded_by": prediction.loaded_by,
        "saves_to": prediction.saves_to,
        "write_to_store": prediction.permission,
        "agent_hooks": situation.agent_hook.through or None,
    }


def _describe_hook(name: str, hook: Hook) -> Data:
    return {
        "hook": name,
        "state": hook.state,
        "through": hook.through or None,
        "missing_events": list(hook.missing_events),
        "remedy": hook.remedy or None,
    }
