"""The four situations in which people start the agent, as they are in this clone."""

import os
import posixpath
from typing import Literal, NamedTuple

from memguard.clients.claude.start import Start, settings_for
from memguard.git.listing import at_commit, work_tree
from memguard.git.runner import Git
from memguard.git.snapshot import Snapshot

Name = Literal["main checkout", "worktree", "subfolder", "fresh clone"]

# These stand for folders that do not exist. No setting is likely to name them.
_ANY_SUBFOLDER = "any subfolder"
_NEW_WORKTREE = "a new worktree"
_NEW_CLONE = "a new clone"


class Situation(NamedTuple):
    name: Name
    start: Start
    is_here: bool = False  # The command runs in this one.


def situations(snapshot: Snapshot, git: Git, store: str, here: str) -> list[Situation]:
    """`here` is the folder in which the command runs, from the top of the checkout."""
    project = _project_of(store)
    main = git.main_checkout()
    main_root = main.root if main else ""
    is_in_subfolder = here != project and f"{here}/".startswith(posixpath.join(project, ""))
    is_at_top = here == project
    this_checkout = _existing(snapshot, project, main_root)
    last_commit = at_commit(git, git.heads[0] if git.heads else None)

    if main is git:
        found = [
            Situation("main checkout", this_checkout, is_at_top),
            Situation("worktree", _new_worktree(last_commit, git, project)),
        ]
    else:
        found = [Situation("worktree", this_checkout, is_at_top)]
        if main:
            start = _existing(work_tree(main), project, main_root)
            found.insert(0, Situation("main checkout", start))
    subfolder = here if is_in_subfolder else posixpath.join(project, _ANY_SUBFOLDER)
    found.append(Situation("subfolder", _existing(snapshot, subfolder, main_root), is_in_subfolder))
    found.append(Situation("fresh clone", _new_clone(last_commit, project)))
    return found


def _project_of(store: str) -> str:
    """A package's own store, such as `web/.claude/memory`, is for an agent that starts there."""
    parent = posixpath.dirname(store)
    return posixpath.dirname(parent) if posixpath.basename(parent) in (".claude", ".agents") else ""


def _existing(snapshot: Snapshot, folder: str, main_root: str) -> Start:
    plain_links = frozenset(
        path for path in snapshot.symlinks if not os.path.islink(f"{snapshot.root}/{path}")
    )
    settings = settings_for(snapshot, folder, main_root)
    return Start(snapshot, snapshot.root, main_root, folder, settings, plain_links)


def _new_worktree(commit: Snapshot, git: Git, folder: str) -> Start:
    root = os.path.join(os.path.dirname(git.root), _NEW_WORKTREE)
    plain_links = frozenset(commit.symlinks if git.setting("core.symlinks") == "false" else ())
    return Start(
        commit, root, git.root, folder, settings_for(commit, folder, git.root), plain_links
    )


def _new_clone(commit: Snapshot, folder: str) -> Start:
    """It has this person's own settings, such as a plugin, but nobody has run `init` in it."""
    root = os.path.abspath(os.path.join(os.sep, _NEW_CLONE))
    return Start(commit, root, root, folder, settings_for(commit, folder, ""))
