"""A linked worktree is removed when its task is done, and uncommitted notes go with it."""

import os

from memguard.display.quoting import git_add, listed, quoted
from memguard.display.terminal import paint
from memguard.engine.project import Project
from memguard.git.runner import Git, split_paths
from memguard.git.set_aside import paths_set_aside, runner_sets_edits_aside
from memguard.memory.discovery import is_for_memory, store_of
from memguard.places import SUBAGENT_STORES, USUAL_STORES, is_markdown

# The agent may have started a store in one of these, which no commit has yet.
_USUAL_FOLDERS = (*USUAL_STORES, SUBAGENT_STORES)
_MOST_NAMES = 5


def reminder(project: Project) -> str:
    """What to tell whoever commits, or "". Outside a linked worktree it runs no git."""
    git = project.scope.snapshot.git
    if not (project.scope.is_commit and git and git.git_dir != git.common_dir):
        return ""
    places = [store if is_for_memory(store) else _index_of(store) for store in project.stores]
    if not project.scope.named:
        places += _USUAL_FOLDERS
    paths = _left_out(git, places) if places else []
    if not paths:
        return ""
    # This is imported late, as most commits have nothing to be reminded of.
    from memguard.memory.staging import without_personal_notes

    shared = without_personal_notes(git, paths)
    if len(shared) > _MOST_NAMES:
        stores = sorted({store_of(path, places) or path for path in shared})
        to_add = without_personal_notes(git, stores)
    else:
        to_add = shared
    steps = [f"to keep it, run {git_add(*to_add)} and commit again"] if shared else []
    if shared != paths:
        steps.append("copy personal notes (`type: user`) out of the worktree to keep them")
    names = list(map(quoted, paths[:_MOST_NAMES]))
    if len(paths) > _MOST_NAMES:
        names.append(f"{len(paths) - _MOST_NAMES:,} more")
    return (
        f"{paint('note', 'advice')}: memory that is not committed will go with this worktree, and "
        f"this commit leaves out what is new in {listed(names)}\n"
        f"  help: {'; '.join(steps)}\n"
    )


def _index_of(store: str) -> str:
    """In a folder such as `docs`, a new file need not be a note."""
    return f"{store}/MEMORY.md".removeprefix("/")


def _left_out(git: Git, places: list[str]) -> list[str]:
    """The Markdown files there that are untracked, or have edits which the commit lacks."""
    flags = ["-z", "--others", "--exclude-standard"]
    # Under such a runner, the only edits in the work tree are those of earlier hooks.
    if not runner_sets_edits_aside():
        flags.append("--modified")
    pathspecs = [f":(literal){place}" for place in places]
    paths = set(split_paths(git.run("ls-files", *flags, "--", *pathspecs)))
    paths.update(path for path in paths_set_aside() if store_of(path, places) is not None)
    # Git also calls a deleted file modified, and nothing is lost with that.
    return sorted(
        path for path in paths if is_markdown(path) and os.path.isfile(f"{git.root}/{path}")
    )
