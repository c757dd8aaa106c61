"""Reads the address of a git repository, in the forms that `git help clone` lists."""

import re
from typing import NamedTuple

GITHUB = "github.com"
# These serve each repository over https, under the same path as over ssh.
PUBLIC_HOSTS = (GITHUB, "gitlab.com", "bitbucket.org", "codeberg.org")

_HOST = r"(?P<host>[\w.-]+|\[[0-9A-Fa-f:.]+\])"
# A path takes no `@`, as what stands before one may be the end of a password.
_PATH = r"(?P<path>[^?#@\t\r\n]+)(?:[?#].*)?"
_URL = re.compile(
    rf"(?P<scheme>[a-z][a-z0-9+.-]*)://(?:(?P<login>[^/]*)@)?{_HOST}(?P<port>:\d+)?/{_PATH}",
    re.IGNORECASE,
)
_LIKE_SCP = re.compile(rf"(?:(?P<login>[^/:]*)@)?{_HOST}:(?!//){_PATH}")
_DRIVE = re.compile(r"[A-Za-z]:")
# A name such as `work` or `github.com-work` is an alias in one person's ssh settings.
_DOMAIN = re.compile(r".+\.[a-z]+")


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
        """Such as `owner/name`."""
        return self.path.strip("/").removesuffix(".git")


def is_local(text: str) -> bool:
    """Git takes an address for a path unless a colon comes before its first slash."""
    if text.startswith("file://") or _DRIVE.match(text):
        return True
    return ":" not in text.partition("/")[0]


def parse_address(text: str) -> Address | None:
    """None for a local path, and for anything that cannot safely be freed of its secrets."""
    if is_local(text):
        return None
    if url := _URL.fullmatch(text):
        is_ssh = "ssh" in url["scheme"].lower().split("+")
        # ssh needs the name of its user. Elsewhere, the name alone may be a token.
        user = (url["login"] or "").partition(":")[0] if is_ssh else ""
        server = _with_user(user, url["host"]) + (url["port"] or "")
        clean = f"{url['scheme']}://{server}/{url['path']}"
        return Address(clean, url["host"].lower(), url["path"], is_ssh, user)
    if scp := _LIKE_SCP.fullmatch(text):
        user = scp["login"] or ""
        clean = f"{_with_user(user, scp['host'])}:{scp['path']}"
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


def _with_user(user: str, host: str) -> str:
    return f"{user}@{host}" if user else host
