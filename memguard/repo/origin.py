"""Where other people can fetch the very code that a clone of memguard holds.

The build runs this file by itself (see hatch_build.py), so it imports nothing of memguard.
"""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

# The build leaves what it found in this file, inside the package.
RECORD = "origin.json"
# These serve each repository over https, under the same path as over ssh.
PUBLIC_HOSTS = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org")

_WEB_ADDRESS = re.compile(r"(?P<scheme>https?|git)://(?:[^/]*@)?(?P<rest>[^?#\s@]+)(?:[?#].*)?")
_SSH_ADDRESSES = (
    re.compile(r"ssh://(?:(?P<user>[^/]*)@)?(?P<host>[\w.-]+)(?::\d+)?/(?P<path>[\w./~+-]+)"),
    re.compile(r"(?:(?P<user>[^/:]*)@)?(?P<host>[\w.-]{2,}):(?!//)(?P<path>[\w./~+-]+)"),
)
# A name such as `work` or `github.com-work` is an alias in one person's ssh settings.
_DOMAIN = re.compile(r".+\.[a-z]+")


class Origin(NamedTuple):
    url: str = ""
    commit: str = ""
    obstacle: str = ""  # Why there is no address. It completes "memguard came from ...".


def shared_address(url: str) -> str | None:
    """The address as a teammate can use it, without a login; None if it works only here."""
    if web := _WEB_ADDRESS.fullmatch(url):
        return f"{web['scheme']}://{web['rest']}"
    for form in _SSH_ADDRESSES:
        ssh = form.fullmatch(url)
        if ssh is None:
            continue
        host = ssh["host"].lower()
        for public_host in PUBLIC_HOSTS:
            if host == public_host or host.endswith(f".{public_host}"):
                return f"https://{public_host}/{ssh['path'].lstrip('/')}"
        # Everybody logs in to a git server as `git`. Any other name is one person's.
        if ssh["user"] == "git" and _DOMAIN.fullmatch(host):
            return url
    return None


def origin_of(root: Path) -> Origin:
    """What the clone at `root` knows of its origin. The network is not asked."""
    # Without this test, git would answer for a repository that merely lies around the folder.
    if not (root / ".git").exists():
        return Origin(obstacle="a folder that is not a git clone")
    try:
        return _ask_git(root)
    except (OSError, subprocess.CalledProcessError):
        return Origin(obstacle="a clone that git could not read")


def _ask_git(root: Path) -> Origin:
    remotes = _git(root, "remote").splitlines()
    remote = remotes[0] if len(remotes) == 1 else "origin"
    if remote not in remotes:
        return Origin(obstacle="a clone that has no origin")
    # The second form has `url.*.insteadOf` applied, which may spell out a short name.
    as_typed = _git(root, "config", "--get", f"remote.{remote}.url")
    url = shared_address(as_typed) or shared_address(_git(root, "remote", "get-url", remote))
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
