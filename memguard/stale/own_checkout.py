"""Tells a path in someone's checkout of this repository from any other path on their machine."""

import os
import re
from functools import lru_cache

from memguard.git.runner import Git
from memguard.memory.repository import Repository

# Hosted workplaces check every repository out under this name.
_NAME_OF_ANY_CHECKOUT = "workspace"


def runs_through_a_checkout(repo: Repository, absolute_path: str) -> bool:
    *folders, name = absolute_path.split("/")
    if any(is_the_repositorys_name(repo, folder) for folder in folders):
        return True
    if _NAME_OF_ANY_CHECKOUT not in folders:
        return False
    # People also keep many projects in a folder of that name, so one of our top names must follow.
    top = [*folders, name][folders.index(_NAME_OF_ANY_CHECKOUT) + 1]
    return _is_at_the_top(repo, top)


def is_the_repositorys_name(repo: Repository, folder: str) -> bool:
    git = repo.snapshot.git
    return git is not None and folder.lower() in _names_of(git)


def _is_at_the_top(repo: Repository, path: str) -> bool:
    """Whether this is, or once was, the whole path of a file or folder."""
    present = repo.present_paths
    if path in present.files or path in present.folders:
        return True
    return path in repo.gone_paths.files or path in repo.gone_paths.folders


@lru_cache(maxsize=1)  # The MCP server has a new `Git` for each call.
def _names_of(git: Git) -> frozenset[str]:
    """The name of its folder, and that of the repository that it was cloned from."""
    address = git.setting("remote.origin.url").rstrip("/").removesuffix(".git")
    places = (git.root, os.path.dirname(git.common_dir), address)
    # Tools that clone many repositories put the owner before the name, as in `acme+shop`.
    names = {re.split(r"[/\\:+]", place)[-1].lower() for place in places}
    return frozenset(names - {""})
