"""Tells a path in someone's checkout of this repository from any other path in their home."""

import os
import re
from functools import cache

from memguard.repo.git import Git

_HOME = re.compile(r"(?:~|(?:[A-Za-z]:/|mnt/[a-z]/|[a-z]/)?(?:Users|home)/[^/]+|root)/")
# Hosted workplaces check every repository out under this name.
_NAME_OF_ANY_CHECKOUT = "workspace"


def is_outside_the_checkout(git: Git, absolute_path: str) -> bool:
    """True for a path under a home folder that does not run through the repository's name."""
    home = _HOME.match(absolute_path)
    if home is None:
        return False
    folders = absolute_path[home.end() :].lower().split("/")[:-1]
    return _names_of(git).isdisjoint(folders)


@cache
def _names_of(git: Git) -> frozenset[str]:
    """The name of its folder, and that of the repository that it was cloned from."""
    address = git.setting("remote.origin.url").rstrip("/").removesuffix(".git")
    places = (git.root, os.path.dirname(git.common_dir), address)
    # Tools that clone many repositories put the owner before the name, as in `acme+shop`.
    names = {re.split(r"[/\\:+]", place)[-1].lower() for place in places}
    return frozenset(names - {""} | {_NAME_OF_ANY_CHECKOUT})
