"""Where other clones get memguard."""

import json
import os
import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from memguard.basics.errors import MemguardError
from memguard.display.quoting import quoted
from memguard.repo.origin import PUBLIC_HOSTS, RECORD, Origin, origin_of, shared_address

SOURCE_VARIABLE = "MEMGUARD_SOURCE"
_LOCAL_HOOKS = "The hooks run the memguard that each person has installed"


class Source(NamedTuple):
    url: str
    ref: str

    @property
    def action(self) -> str:
        """As `uses:` takes it; empty if a workflow cannot name this address."""
        found = re.fullmatch(
            r"(?:(?:https?|ssh)://([^/]+)/|[\w.-]+@[^/:]+:)([\w.-]+/[\w.-]+?)(?:\.git)?/?",
            self.url,
        )
        if found is None:
            return ""
        host, repository = found.groups()
        # GitHub would look that name up among its own repositories, and might run a stranger's.
        if host in PUBLIC_HOSTS and host != "github.com":
            return ""
        return f"{repository}@{self.ref}"


class SourceChoice(NamedTuple):
    source: Source | None
    explanation: str


def _parse_source(typed: str, asker: str) -> Source:
    url, _, ref = typed.removeprefix("git+").rpartition("@")
    is_ref = re.fullmatch(r"\w[\w./+-]*", ref)
    is_url = "/" in url.removeprefix("https://") and url.isprintable()
    if not (is_ref and is_url):
        raise MemguardError(
            f"{asker} takes URL@REF, such as https://host/owner/memguard@v0.1.0, or `local`, "
            f"not {quoted(typed)}"
        )
    return Source(_without_login(url), ref)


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


def _without_login(url: str) -> str:
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)
