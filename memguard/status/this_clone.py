"""The state of this clone, as the data under `clone` in `status --format json`.

It has the four situations in which people start the agent, the hooks, and each fault with its
remedy. The general remedy is `init`, which says for itself if something keeps it from its work.
"""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from memguard.clients.catalog import STORE_PARENTS
from memguard.clients.claude import settings
from memguard.clients.claude.forecast import (
    LoadPrediction,
    Start,
    enabled_plugins,
    has_rule,
    plugin_runs,
    predict,
)
from memguard.clients.claude.settings import settings_for
from memguard.clients.claude.stores import find_loading
from memguard.display.quoting import counted, memguard_command, printable, quoted
from memguard.errors import MemguardError
from memguard.git.clone import supports_symlinks
from memguard.git.runner import Git
from memguard.git.snapshot import Snapshot, at_commit, work_tree
from memguard.memory.discovery import find_stores, guessed_stores, main_store
from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.places import DEFAULT_STORE, EVERYWHERE_STORE, USUAL_STORES
from memguard.setup.agent_hook import EVENTS, finds_its_program, runs_the_hook
from memguard.setup.client_settings import allow_rule
from memguard.setup.home_notes import UnimportedNotes, unimported_notes
from memguard.setup.init import how_to_go_everywhere
from memguard.setup.installed import INIT, Checkout, Hook, git_hook, is_checks_only, merge_driver
from memguard.setup.workflow import workflow_state
from memguard.status.summary import Data
from memguard.system import is_within

_HOW_TO_RUN_THE_HOOK = (
    "put its program on PATH, or run `memguard init`; also see that `disableAllHooks` is not set, "
    "and that an enabled plugin is installed"
)
_WRONG_DESTINATIONS = {"main checkout": "the main checkout", "home": "the home folder"}
_WHAT_HIDES_AN_IMPORT = (
    "look for what hides its import here: `claudeMdExcludes`, a CLAUDE.local.md that lacks "
    "`@AGENTS.md`, or a symlink that git wrote as a plain file (`core.symlinks`)"
)


class Situation(NamedTuple):
    name: Literal["main checkout", "worktree", "subfolder", "fresh clone"]
    start: Start
    is_here: bool  # The command runs in this one.
    agent_hook: Hook


class Fault(NamedTuple):
    place: str  # A situation, a hook or a folder.
    problem: str
    remedy: str


def summarise_clone(repo: Repository) -> Data | None:
    """Returns what loads where, which hooks run, and the faults. It is None outside git."""
    snapshot, git = repo.snapshot, repo.snapshot.git
    if git is None:
        return None
    checkout = Checkout(git, snapshot)
    checks_only = is_checks_only(checkout, find_stores(snapshot, repo.settings))
    store = _store_for_new_notes(repo)
    store_path = store.path if store else DEFAULT_STORE
    situations = _situations(snapshot, git, store_path)
    rows = [(situation, predict(situation.start, store_path)) for situation in situations if store]
    hooks = {
        "pre-commit": git_hook(checkout, "pre-commit"),
        "pre-merge-commit": git_hook(checkout, "pre-merge-commit"),
        "agent": _best_agent_hook(situations),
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

    found = list(_faults_of_settings(situations, git.root))
    # A team that wants only the checks has no use for steps that lead to a store.
    for row in () if checks_only else rows:
        found += _faults_of_situation(*row, store_path, snapshot)
    found += _faults_of_hooks(hooks, situations)
    for notes in waiting if waiting and not checks_only else ():
        found += _faults_of_home_notes(notes, has_store=store is not None)
    return {
        "store": (store.path or ".") if store else None,
        "checks_only": checks_only,
        "situations": [_describe_situation(*row) for row in rows],
        "hooks": [_describe_hook(name, hook) for name, hook in hooks.items()],
        "home_notes": None if waiting is None else [notes._asdict() for notes in waiting],
        "faults": [fault._asdict() for fault in found],
    }


def _situations(snapshot: Snapshot, git: Git, store: str) -> list[Situation]:
    """Returns the situations as they are in this clone. Those that do not exist are made up."""
    # A package's own store, such as `web/.claude/memory`, is for an agent that starts there.
    package, parent = posixpath.split(posixpath.dirname(store))
    package = package if parent in STORE_PARENTS else ""
    here = _working_folder(git.root)
    is_in_subfolder = here != package and is_within(here, package)
    subfolder = here if is_in_subfolder else posixpath.join(package, "any subfolder")
    main = git.main_checkout()
    main_root = main.root if main else ""
    commit = at_commit(git, git.heads[0] if git.heads else None)

    def existing(checkout: Snapshot, folder: str) -> Start:
        settings = settings_for(checkout, folder, main_root)
        return Start(checkout, checkout.root, main_root, folder, settings, checkout.plain_links)

    found = []
    if main:
        start = existing(snapshot if main is git else work_tree(main), package)
        is_here = main is git and here == package
        found.append(Situation("main checkout", start, is_here, _agent_hook(start)))
    if main is git:
        root = os.path.join(os.path.dirname(git.root), "a new worktree")
        plain = frozenset(() if supports_symlinks(git) else commit.symlinks)
        start = Start(
            commit, root, git.root, package, settings_for(commit, package, git.root), plain
        )
    else:
        start = existing(snapshot, package)
    is_here = main is not git and here == package
    found.append(Situation("worktree", start, is_here, _agent_hook(start)))
    start = existing(snapshot, subfolder)
    found.append(Situation("subfolder", start, is_in_subfolder, _agent_hook(start)))
    # It has this person's own settings, such as a plugin, but nobody has run `init` in it.
    root = os.path.abspath(os.path.join(os.sep, "a new clone"))
    start = Start(commit, root, root, package, settings_for(commit, package, ""))
    return [*found, Situation("fresh clone", start, False, _agent_hook(start))]


def _working_folder(root: str) -> str:
    """Returns the current folder from the checkout's root, or "" outside the checkout."""
    folder = Path.cwd().resolve()
    return "/".join(folder.relative_to(root).parts) if folder.is_relative_to(root) else ""


def _agent_hook(start: Start) -> Hook:
    """Returns whether the client really runs `memguard hook`."""
    commands = {event: list(filter(runs_the_hook, start.hook_commands(event))) for event in EVENTS}
    missing = tuple(event for event in EVENTS if not any(map(finds_its_program, commands[event])))
    remedy = "`memguard init --agent-hooks`"
    if not (any(commands.values()) or enabled_plugins(start)):
        is_out_of_reach = start.misses_local_settings
        return Hook("not set up", remedy="install memguard's plugin" if is_out_of_reach else remedy)
    if start.setting("disableAllHooks") is True:
        return Hook("not installed", remedy=_HOW_TO_RUN_THE_HOOK)
    if not missing or plugin_runs(start):
        return Hook("installed", "plugin" if missing else "settings")
    if len(missing) < len(EVENTS):
        return Hook("partly installed", "settings", remedy, missing)
    return Hook("not installed", remedy=_HOW_TO_RUN_THE_HOOK)


def _store_for_new_notes(repo: Repository) -> Store | None:
    """Returns the main store, or None if there are none, or several and no PATH names one."""
    guessed = guessed_stores(repo.snapshot, repo.settings, repo.scope.named)
    try:
        path = main_store(repo.snapshot, repo.store_paths, "as PATH", guessed)
    except MemguardError:
        return None
    return next((store for store in repo.stores if store.path == path), None)


def _best_agent_hook(situations: list[Situation]) -> Hook:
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


def _faults_of_situation(
    situation: Situation, prediction: LoadPrediction, store: str, here: Snapshot
) -> Iterator[Fault]:
    """Yields the first fault of a situation. `here` is the work tree of this run."""
    name, start = situation.name, situation.start
    is_asked = _needs_approval(prediction) and has_rule(start, "ask", posixpath.join(store, "a.md"))
    if is_asked or prediction.permission == "refused":
        rule = "an `ask` rule" if is_asked else "a `deny` rule"
        yield Fault(name, f"{rule} covers notes", "take that rule out of the settings")
    elif problem := _problem(prediction, here.root):
        remedy = _step_beyond_init(situation, prediction, store, here)
        yield Fault(name, problem, remedy or _init_for(start, store, here))


def _faults_of_settings(situations: list[Situation], root: str) -> Iterator[Fault]:
    """Yields each settings file that the client ignores, once for all checkouts."""
    files = [file for situation in situations for file in situation.start.settings]
    problems = {_short_path(file.path, root): file.problem for file in files if file.problem}
    for path, problem in problems.items():
        yield Fault(printable(path), f"the client ignores it, as {problem}", "correct the file")


def _faults_of_hooks(hooks: dict[str, Hook], situations: list[Situation]) -> Iterator[Fault]:
    """Yields the hooks that should run. A workflow in the place of a hook is a team's choice."""
    hook = hooks["pre-commit"]
    if hook.state == "not installed" or hook.state == hooks["workflow"].state == "not set up":
        yield Fault("pre-commit", "commits are not checked", hook.remedy)
    if hooks["merge driver"].state == "not installed":
        yield Fault("merge driver", "git merges the index as text", INIT)
    for name, _, _, hook in situations if hooks["agent"].state != "not set up" else ():
        if not hook.through and name != "fresh clone":
            yield Fault(name, "the agent's hook does not run", hook.remedy)


def _faults_of_home_notes(waiting: UnimportedNotes, has_store: bool) -> Iterator[Fault]:
    """Yields what is to be done about the notes in the home folder."""
    folder = printable(_short_path(waiting.folder))
    if waiting.notes:
        remedy = "`memguard import`" if has_store else f"{INIT}, then `memguard import`"
        yield Fault("home folder", f"the repository lacks {counted(waiting.notes, 'note')}", remedy)
    for name in waiting.edited:
        remedy = f"carry what is new into the store's copy, then delete the one in {folder}"
        yield Fault("home folder", f"{quoted(name)} differs from the store's, and is newer", remedy)
    if waiting.listed_twice:
        notes = counted(waiting.listed_twice, "note")
        problem = f"its index still loads, so the agent is told twice of {notes}"
        remedy = f"in {folder}, delete the notes that the store has, and their entries"
        yield Fault("home folder", problem, remedy)


def _short_path(path: str, root: str = "") -> str:
    """Returns a path from the checkout's root or from the home folder, if it is in one of them."""
    for folder, name in ((root, ""), (os.path.expanduser("~"), "~/")):
        if folder and path.startswith(os.path.join(folder, "")):
            return name + os.path.relpath(path, folder).replace(os.sep, "/")
    return path


def _problem(prediction: LoadPrediction, root: str) -> str:
    problems = []
    if len(prediction.loaded_by) != 1:
        problems.append(f"the index {'loads twice' if prediction.loaded_by else 'does not load'}")
    if prediction.saves_to == "elsewhere":
        folder = prediction.memory_folder
        path, file = (printable(_short_path(path, root)) for path in (folder.path, folder.set_in))
        problems.append(f"`autoMemoryDirectory` in {file} sends notes to {path}")
    elif prediction.saves_to in _WRONG_DESTINATIONS:
        problems.append(f"notes go to {_WRONG_DESTINATIONS[prediction.saves_to]}")
    elif _needs_approval(prediction):
        problems.append("each note needs approval")
    return ", and ".join(problems)


def _needs_approval(prediction: LoadPrediction) -> bool:
    return prediction.saves_to == "store" and prediction.permission == "asked"


def _step_beyond_init(
    situation: Situation, prediction: LoadPrediction, store: str, here: Snapshot
) -> str:
    """Returns the remedy for a cause that `init` cannot remove, or ""."""
    start, folder = situation.start, prediction.memory_folder
    if not prediction.loaded_by:
        if find_loading(start.snapshot, store).is_committed:
            is_hidden = situation.name != "subfolder" or start.plain_links
            return _WHAT_HIDES_AN_IMPORT if is_hidden else ""
        if find_loading(here, store).is_committed:
            return "commit the set-up, and merge until every checkout has it"
    elif store == EVERYWHERE_STORE:
        users_settings = settings.users_settings_path()
        shown = printable(_short_path(users_settings))
        if prediction.saves_to == "store" and len(prediction.loaded_by) == 1:
            rule = quoted(allow_rule(Path(start.root, store)), width=2000)
            remedy = f"add {rule} to `permissions.allow` in {shown}"
            return remedy if start.misses_local_settings else ""
        if folder.set_in == users_settings:
            return f"take that setting out of {shown}"
        if os.path.islink(folder.path):
            return f"remove the symlink {printable(folder.path)}"
    return ""


def _init_for(start: Start, store: str, here: Snapshot) -> str:
    """Returns plain `init` for the main checkout. Other places need `--everywhere`."""
    from_here = os.path.relpath(os.path.join(here.root, store)).replace(os.sep, "/")
    named = [] if store in USUAL_STORES else [from_here]
    if not start.snapshot.is_local:
        return f"{how_to_go_everywhere(store, *named)}, and commit the set-up"
    if start.root != start.main_root or start.misses_local_settings or store == EVERYWHERE_STORE:
        return how_to_go_everywhere(store, *named)
    return memguard_command("init", *named)
