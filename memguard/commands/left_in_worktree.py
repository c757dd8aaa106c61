"""A linked worktree is removed when its task is done, and uncommitted notes go with it."""

import os

from memguard.display.quoting import git_add, listed, quoted
from memguard.display.terminal import paint
from memguard.git.runner import Git
from memguard.git.set_aside import edits_set_aside, runner_sets_edits_aside
from memguard.memory.discovery import is_for_memory, store_of
from memguard.memory.repository import Repository
from memguard.places import SUBAGENT_STORES, USUAL_STORES, is_markdown

# The agent may have started a store in one of these, which no commit has yet.
_USUAL_FOLDERS = (*USUAL_STORES, SUBAGENT_STORES)
_MOST_NAMES = 5


def reminder(repo: Repository, git: Git) -> str:
    """Returns what to tell whoever commits in a linked worktree, or ""."""
    places = [store if is_for_memory(store) else _index_of(store) for store in repo.store_paths]
    if not repo.scope.named:
        places += _USUAL_FOLDERS
    paths = _left_out(git, places) if places else []
    if not paths:
        return ""
    # This is imported late, as most commits have nothing to be reminded of.
    from memguard.memory.staging import without_personal_notes

    shared = without_personal_notes(git, paths)
    if shared == paths:
        stores = sorted({store_of(path, places) or path for path in paths})
        command = git_add(*(stores if len(paths) > _MOST_NAMES else paths))
        remedy = f"to keep it, run {command} and commit again"
    else:
        remedy = "copy personal notes (`type: user`) and their entries out, and commit the rest"
        # An index may quote such a note, so it is not offered either.
        if notes := [path for path in shared if not os.path.basename(path).startswith("MEMORY")]:
            remedy += f"; {git_add(*notes)} stages the other notes"
    names = list(map(quoted, paths[:_MOST_NAMES]))
    if len(paths) > _MOST_NAMES:
        names.append(f"{len(paths) - _MOST_NAMES:,} more")
    return (
        f"{paint('note', 'advice')}: memory that is not committed will go with this worktree, and "
        f"this commit leaves out what is new in {listed(names)}\n"
        f"  help: {remedy}\n"
    )


def _index_of(store: str) -> str:
    """Returns a store's index. In a folder such as `docs`, another file need not be a note."""
    return f"{store}/MEMORY.md".removeprefix("/")


def _left_out(git: Git, places: list[str]) -> list[str]:
    """Returns the Markdown files there that are untracked, or have edits which the commit lacks."""
    from memguard.git.clone import unstaged_files

    # Under such a runner, the only edits in the work tree are those of earlier hooks.
    paths = set(unstaged_files(git, places, with_modified=not runner_sets_edits_aside()))
    paths.update(path for path in edits_set_aside() if store_of(path, places) is not None)
    # Git also calls a deleted file modified, and nothing is lost with that.
    return sorted(
        path for path in paths if is_markdown(path) and os.path.isfile(f"{git.root}/{path}")
    )
