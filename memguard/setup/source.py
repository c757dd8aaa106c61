"""Where other clones get memguard, and how a committed command finds it, or does without."""

import json
import os
import re
import shutil
import sys
from importlib import metadata
from typing import NamedTuple

from memguard.basics.errors import MemguardError
from memguard.display.quoting import quoted

PATH_SETTING = "memguard.path"  # in git's settings, for a memguard that is not on PATH
_FIND = f'm=$(command -v memguard || git config {PATH_SETTING}) && [ -x "$m" ]'


class Source(NamedTuple):
    url: str
    ref: str

    @property
    def action(self) -> str:
        """As `uses:` takes it; empty if the address has no owner and name."""
        found = re.fullmatch(
            r"(?:(?:https?|ssh)://[^/]+/|[\w.-]+@[^/:]+:)([\w.-]+/[\w.-]+?)(?:\.git)?/?", self.url
        )
        return f"{found[1]}@{self.ref}" if found else ""


def parse_source(typed: str) -> Source:
    url, _, ref = typed.removeprefix("git+").rpartition("@")
    is_ref = re.fullmatch(r"\w[\w./+-]*", ref)
    is_url = "/" in url.removeprefix("https://") and url.isprintable()
    if not (is_ref and is_url):
        raise MemguardError(
            "--source takes URL@REF, such as https://host/owner/memguard@v0.1.0, not "
            f"{quoted(typed)}"
        )
    return Source(_without_login(url), ref)


def installed_source() -> Source | None:
    """pip records the address of what it installs from git (PEP 610)."""
    try:
        distribution = metadata.distribution("memguard-hooks")
    except metadata.PackageNotFoundError:
        return None
    record = json.loads(distribution.read_text("direct_url.json") or "{}")
    vcs = record.get("vcs_info")
    if not vcs:
        return None
    asked = vcs.get("requested_revision", "")
    is_release = re.fullmatch(r"v?\d+\.\d+\.\d+\S*", asked)  # a branch would move
    return Source(_without_login(record["url"]), asked if is_release else vcs["commit_id"])


def guarded(arguments: str, otherwise: str = "") -> str:
    """A shell command that runs memguard, and passes in a clone that lacks it."""
    instead = f"{{ echo {otherwise}; exit 0; }}" if otherwise else "exit 0"
    return f'{_FIND} || {instead}; exec "$m" {arguments}'


def merge_driver() -> str:
    """Unless memguard merges or leaves markers, git's own text merge takes over."""
    fallback = "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B"
    return (
        f'{{ {_FIND} && "$m" merge %O %A %B %L %P; }} || '
        f"{{ ! grep -q '^<<<<<<*< ours' %A && {fallback}; }} || exit 1"
    )


def script_outside_path() -> str:
    """This memguard's own script, if a shell would not find one."""
    script = shutil.which("memguard", path=os.path.dirname(sys.executable))
    if script is None or shutil.which("memguard"):
        return ""
    return script.replace(os.sep, "/")


def _without_login(url: str) -> str:
    return re.sub(r"^(https?://)[^/]*@", r"\1", url)
