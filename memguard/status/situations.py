"""The four situations in which people start the agent, and whether its hook runs in each."""

import os
import posixpath
from pathlib import Path
from typing import Literal, NamedTuple

from memguard.clients.catalog import STORE_PARENTS
from memguard.clients.claude.forecast import Start, enabled_plugins, plugin_runs
from memguard.clients.claude.settings import settings_for
from memguard.git.clone import supports_symlinks
from memguard.git.runner import Git
from memguard.git.snapshot import Snapshot, at_commit, work_tree
from memguard.setup.agent_hook import EVENTS, finds_its_program, runs_the_hook
from memguard.setup.installed import Hook
from memguard.system import is_within

_HOW_TO_RUN_THE_HOOK = (
    "put its program on PATH, or run `memguard init`; also see that `disableAllHooks` is not set, "
    "and that an enabled plugin is installed"
)


class Situation(NamedTuple):
    name: Literal["main checkout", "worktree", "subfolder", "fresh clone"]
    start: Start
    is_here: bool  # The command runs in this one.
    agent_hook: Hook


def find_situations(snapshot: Snapshot, git: Git, store: str) -> list[Situation]:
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
