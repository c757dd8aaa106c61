"""Where other clones get memguard."""

import json
import os
import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from memguard.errors import MemguardError
from memguard.git.origin import RECORD, Origin, is_local, origin_of, parse_address, shared_address

SOURCE_VARIABLE = "MEMGUARD_SOURCE"
_LOCAL_HOOKS = "The hooks run the memguard that each person has installed"
# Such as `codecommit://memguard@v1`, which only git's helper program can read. It has no login.
_OF_A_HELPER = re.compile(r"(?!https?:|ssh:|git:)[a-z][\w+.:-]*://[^@?#:]+@[^/]+")
_SHORT_COMMIT = re.compile(r"(?!20\d{6})[0-9a-f]{7,39}", re.IGNORECASE)  # A date is a tag.


class Source(NamedTuple):
    url: str
    ref: str

    @property
    def action(self) -> str:
        """As `uses:` takes it on the source's own site; empty without an owner and a name."""
        address = parse_address(self.url)
        if address is None or not re.fullmatch(r"[\w.-]+/[\w.-]+", address.repository):
            return ""
        return f"{address.repository}@{self.ref}"

    @property
    def has_short_commit(self) -> bool:
        return _SHORT_COMMIT.fullmatch(self.ref) is not None

    @property
    def requirement(self) -> str:
        """As pip takes it; empty for a local path, or an address that needs a helper program."""
        address = parse_address(self.url)
        if address is None:
            return ""
        url = self.url if "://" in self.url else f"ssh://{self.url.replace(':', '/', 1)}"
        return f"git+{url}@{self.ref}"


class SourceChoice(NamedTuple):
    source: Source | None
    explanation: str


def _parse_source(typed: str, asker: str) -> Source:
    url, _, ref = typed.removeprefix("git+").rpartition("@")
    if re.fullmatch(r"\w[\w./+-]*", ref) and url.isprintable():
        if address := parse_address(url):
            return Source(address.url, ref)
        if _OF_A_HELPER.fullmatch(f"{url}@{ref}") or (is_local(url) and "/" in url):
            return Source(url, ref)
    # The value is not repeated, as it may hold a password.
    raise MemguardError(
        f"{asker} takes URL@REF, such as https://host/owner/memguard@v0.1.0, or `local`; "
        "REF is a tag or a commit, and cannot be left out"
    )


def choose_source(typed: str | None) -> SourceChoice:
    """The source that `--source` or the environment names, or else this memguard's own."""
    asker = "--source" if typed else SOURCE_VARIABLE
    asked = typed or os.environ.get(SOURCE_VARIABLE)
    if asked == "local":
        return SourceChoice(None, f"{_LOCAL_HOOKS}, as {asker} asks.")
    if asked:
        return _chosen(_parse_source(asked, asker), f"as {asker} asks")
    return _installed_from_git() or _installed_from_a_clone()


def _installed_from_git() -> SourceChoice | None:
    """pip records the address of what it installs from git (PEP 610)."""
    try:
        distribution = metadata.distribution("memguard-hooks")
    except metadata.PackageNotFoundError:
        return None
    record = json.loads(distribution.read_text("direct_url.json") or "{}")
    vcs = record.get("vcs_info")
    if not vcs:
        return None
    url = shared_address(record["url"])
    if url is None:
        return _without_source("a git URL that is a local path or a personal ssh address")
    asked = vcs.get("requested_revision", "")
    is_release = re.fullmatch(r"v?\d+\.\d+\.\d+\S*", asked)  # A branch would move.
    source = Source(url, asked if is_release else vcs["commit_id"])
    return _chosen(source, "the git URL from which this memguard was installed")


def _installed_from_a_clone() -> SourceChoice:
    """The build has recorded its clone's origin, unless this memguard runs in the clone."""
    package = Path(__file__).parent.parent
    if (package / RECORD).exists():
        origin = Origin(**json.loads((package / RECORD).read_bytes()))
        reason = "the origin and commit of the clone in which this memguard was built"
    else:
        origin = origin_of(package.parent)
        reason = "the origin and commit of the clone in which this memguard runs"
    if origin.obstacle:
        return _without_source(origin.obstacle)
    return _chosen(Source(origin.url, origin.commit), reason)


def _chosen(source: Source, reason: str) -> SourceChoice:
    return SourceChoice(source, f"Teammates get memguard from {source.url}@{source.ref}, {reason}.")


def _without_source(obstacle: str) -> SourceChoice:
    return SourceChoice(
        None,
        f"{_LOCAL_HOOKS}, because this one came from {obstacle}, and teammates could not fetch "
        "it. `--source URL@REF` names one that they can.",
    )
