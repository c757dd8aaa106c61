"""Where other people can fetch the very code that a clone of memguard holds.

The build imports this file (see hatch_build.py), so it must need none of our dependencies.
"""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

from memguard.git.address import shared_address

# The build leaves what it found in this file, inside the package.
RECORD = "origin.json"


class Origin(NamedTuple):
    url: str = ""
    commit: str = ""
    obstacle: str = ""  # Why there is no address. It completes "memguard came from ...".


def origin_of(root: Path) -> Origin:
    """What the clone at `root` knows of its origin. The network is not asked."""
    # Without this test, git would answer for a repository that merely lies around the folder.
    if not (root / ".git").exists():
        return Origin(obstacle="a folder that is not a git clone")
    try:
        return _ask_git(root)
    except (OSError, subprocess.CalledProcessError):
        return Origin(obstacle="a clone that git could not read")


def origin_urls(root: Path) -> list[str]:
    """The address of a clone's origin as it was typed, and as git uses it. It may have none."""
    try:
        remote = _origin_among(_git(root, "remote").splitlines())
        if remote is None:
            return []
        # The second form has `url.*.insteadOf` applied, which may spell out a short name.
        as_typed = _git(root, "config", "--get", f"remote.{remote}.url")
        return [as_typed, _git(root, "remote", "get-url", remote)]
    except subprocess.CalledProcessError:
        return []  # A remote can have settings and no address.


def _origin_among(remotes: list[str]) -> str | None:
    if len(remotes) == 1:
        return remotes[0]
    return "origin" if "origin" in remotes else None


def _ask_git(root: Path) -> Origin:
    remotes = _git(root, "remote").splitlines()
    remote = _origin_among(remotes)
    if remote is None:
        return Origin(obstacle="a clone that has no origin")
    url = next(filter(None, map(shared_address, origin_urls(root))), None)
    if url is None:
        return Origin(obstacle="a clone whose origin is a local path or a personal ssh address")
    if _has_changes(root):
        return Origin(obstacle="a clone with uncommitted changes")
    # A tag would read better, but a clone cannot tell whether the origin has its tags.
    commit = _git(root, "rev-parse", "HEAD")
    is_on_a_branch = _git(root, "for-each-ref", "--contains", commit, f"refs/remotes/{remote}/")
    if is_on_a_branch or (remotes == [remote] and _is_shallow_tip(root, commit)):
        return Origin(url, commit)
    return Origin(obstacle="a commit that is on no branch of its clone's origin")


def _has_changes(root: Path) -> bool:
    """A stray file counts only inside the package, where it would be installed."""
    edited = _git(root, "status", "--porcelain", "--untracked-files=no")
    added = _git(root, "ls-files", "--others", "--exclude-standard", "--", "memguard")
    return bool(edited or added)


def _is_shallow_tip(root: Path, commit: str) -> bool:
    """A tag that is fetched with `--depth 1` brings no branch, but git lists its commit."""
    listing = root / _git(root, "rev-parse", "--git-path", "shallow")
    return listing.is_file() and commit in listing.read_text(encoding="ascii").split()


def _git(root: Path, *arguments: str) -> str:
    # In a hook, git's variables describe the user's repository, and not this one.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith("GIT_CONFIG")
    }
    done = subprocess.run(
        ["git", "--no-optional-locks", *arguments],
        cwd=root,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
    )
    return os.fsdecode(done.stdout).strip()
