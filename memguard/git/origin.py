"""The address of a repository, and where a clone came from.

The build imports this file (see hatch_build.py), so it must need none of our dependencies.
"""

import os
import re
from pathlib import Path
from typing import NamedTuple

from memguard.git.runner import GitError, Runner
from memguard.text import regex

RECORD = "origin.json"  # The build leaves memguard's own origin in this file, inside the package.
GITHUB = "github.com"
# These serve each repository over https, under the same path as over ssh.
PUBLIC_HOSTS = (GITHUB, "gitlab.com", "bitbucket.org", "codeberg.org")

_HOST = r"(?P<host>[\w.-]+|\[[0-9A-Fa-f:.]+\])"
# A path takes no `@`, as what stands before one may be the end of a password.
_PATH = r"(?P<path>[^?#@\t\r\n]+)(?:[?#].*)?"
_URL = regex(
    rf"(?P<scheme>[a-z][a-z0-9+.-]*)://(?:(?P<login>[^/]*)@)?{_HOST}(?P<port>:\d+)?/{_PATH}",
    re.IGNORECASE,
)
_LIKE_SCP = regex(rf"(?:(?P<login>[^/:]*)@)?{_HOST}:(?!//){_PATH}")
_DRIVE = regex(r"[A-Za-z]:")
# A name such as `work` or `github.com-work` is an alias in one person's ssh settings.
_DOMAIN = regex(r".+\.[a-z]+")


class Address(NamedTuple):
    """A repository on a server. No field holds a password, a token or a query."""

    url: str
    host: str
    path: str
    is_ssh: bool
    ssh_user: str = ""

    @property
    def site(self) -> str:
        """The host, with `ssh.github.com` and the like under their usual names."""
        for public_host in PUBLIC_HOSTS:
            if self.host.endswith(f".{public_host}"):
                return public_host
        return self.host

    @property
    def is_ssh_alias(self) -> bool:
        return self.is_ssh and not _DOMAIN.fullmatch(self.host)

    @property
    def repository(self) -> str:
        """The repository's name on the server, such as `owner/name`."""
        return self.path.strip("/").removesuffix(".git")


def is_local(text: str) -> bool:
    """Whether git takes an address for a path: no colon comes before its first slash."""
    if text.startswith("file://") or _DRIVE.match(text):
        return True
    return ":" not in text.partition("/")[0]


def parse_address(text: str) -> Address | None:
    """Parses a form that `git help clone` lists. None for a path, or if a secret might remain."""
    if is_local(text):
        return None
    if url := _URL.fullmatch(text):
        is_ssh = "ssh" in url["scheme"].lower().split("+")
        # ssh needs the name of its user. Elsewhere, the name alone may be a token.
        user = (url["login"] or "").partition(":")[0] if is_ssh else ""
        server = (user and f"{user}@") + url["host"] + (url["port"] or "")
        clean = f"{url['scheme']}://{server}/{url['path']}"
        return Address(clean, url["host"].lower(), url["path"], is_ssh, user)
    if scp := _LIKE_SCP.fullmatch(text):
        user = scp["login"] or ""
        clean = (user and f"{user}@") + f"{scp['host']}:{scp['path']}"
        return Address(clean, scp["host"].lower(), scp["path"], True, user)
    return None


def shared_address(text: str) -> str | None:
    """The address as a teammate can use it, without a login; None if it works only here."""
    address = parse_address(text)
    if address is None:
        return None
    if not address.is_ssh:
        # Any other scheme needs a helper program, which a teammate may lack.
        return address.url if address.url.startswith(("https:", "http:", "git:")) else None
    if address.site in PUBLIC_HOSTS:
        return f"https://{address.site}/{address.path.lstrip('/')}"
    # Everybody logs in to a git server as `git`. Any other name is one person's.
    if address.ssh_user == "git" and not address.is_ssh_alias:
        return address.url
    return None


class Origin(NamedTuple):
    """Where other people can fetch the very code that a clone of memguard holds."""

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
    except (OSError, GitError):
        return Origin(obstacle="a clone that git could not read")


def origin_urls(root: Path) -> list[str]:
    """The address of a clone's origin as it was typed, and as git uses it. It may have none."""
    try:
        remote = _origin_among(_git(root, "remote").splitlines())
        # The second form has `url.*.insteadOf` applied, which may spell out a short name.
        as_typed = _git(root, "config", "--get", f"remote.{remote}.url")
        return [as_typed, _git(root, "remote", "get-url", remote)]
    except GitError:
        return []  # There is no such remote, or it has settings and no address.


def _origin_among(remotes: list[str]) -> str:
    return remotes[0] if len(remotes) == 1 else "origin"


def _ask_git(root: Path) -> Origin:
    remotes = _git(root, "remote").splitlines()
    remote = _origin_among(remotes)
    if remote not in remotes:
        return Origin(obstacle="a clone that has no origin")
    url = next(filter(None, map(shared_address, origin_urls(root))), None)
    if url is None:
        return Origin(obstacle="a clone whose origin is a local path or a personal ssh address")
    # An untracked file counts only inside the package.
    added = _git(root, "ls-files", "--others", "--exclude-standard", "--", "memguard")
    if added or _git(root, "status", "--porcelain", "--untracked-files=no"):
        return Origin(obstacle="a clone with uncommitted changes")
    # A tag would read better, but a clone cannot tell whether the origin has its tags.
    commit = _git(root, "rev-parse", "HEAD")
    is_on_a_branch = _git(root, "for-each-ref", "--contains", commit, f"refs/remotes/{remote}/")
    if is_on_a_branch or (remotes == [remote] and _is_shallow_tip(root, commit)):
        return Origin(url, commit)
    return Origin(obstacle="a commit that is on no branch of its clone's origin")


def _is_shallow_tip(root: Path, commit: str) -> bool:
    """Whether the clone ends at a commit, as after fetching a tag, which brings no branch."""
    listing = root / _git(root, "rev-parse", "--git-path", "shallow")
    return listing.is_file() and commit in listing.read_text(encoding="ascii").split()


class _OtherClone(Runner):
    """Drops git's inherited variables, which in a hook describe the user's repository."""

    def _environment(self) -> dict[str, str]:
        return {
            name: value
            for name, value in super()._environment().items()
            if not name.startswith("GIT_") or name.startswith("GIT_CONFIG")
        }


def _git(root: Path, *args: str) -> str:
    return os.fsdecode(_OtherClone(str(root)).run("--no-optional-locks", *args)).strip()
