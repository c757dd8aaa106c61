"""What Codex reads: one file in each folder from the top down to where it starts, up to a limit."""

import posixpath
from typing import NamedTuple

from memguard.errors import UnreadableError
from memguard.git.snapshot import Snapshot, folders_above

OVERRIDE_FILE = "AGENTS.override.md"
FILE_NAMES = (OVERRIDE_FILE, "AGENTS.md")  # The first that a folder has hides the other.
SETTINGS_FILE = ".codex/config.toml"
DEFAULT_LIMIT = 32_768  # In bytes, for all the files together.


class Reading(NamedTuple):
    """One file, as Codex reads it."""

    path: str  # A symlink is paid for under its own path.
    content: bytes
    loaded_bytes: int
    bytes_before: int  # What the files above it have used.
    limit: int

    @property
    def lost(self) -> bytes:
        """What lies past the cut. White space alone is no loss."""
        rest = self.content[self.loaded_bytes :]
        return b"" if _is_blank(rest) else rest


def looks_for(path: str) -> bool:
    return posixpath.basename(path) in FILE_NAMES


def decides_what_is_read(path: str) -> bool:
    return looks_for(path) or f"/{path}".endswith(f"/{SETTINGS_FILE}")


def file_of(snapshot: Snapshot, folder: str) -> str | None:
    """The one file that Codex takes from a folder."""
    paths = (posixpath.join(folder, name) for name in FILE_NAMES)
    return next((path for path in paths if snapshot.resolve(path) in snapshot.files), None)


def readings(snapshot: Snapshot, folder: str = "") -> list[Reading]:
    """The files that Codex finds when it starts in a folder, the top one first."""
    limit = limit_in(snapshot, folder)
    found = []
    used = 0
    for step in _from_the_top(folder):
        path = file_of(snapshot, step)
        if path is None:
            continue
        content = _read(snapshot, path)
        taken = content[: limit - used]
        loaded_bytes = 0 if _is_blank(taken) else len(taken)
        found.append(Reading(path, content, loaded_bytes, used, limit))
        used += loaded_bytes
    return found


def reading_of(snapshot: Snapshot, path: str) -> Reading | None:
    """How Codex reads a file when it starts in that file's folder, or None if it does not."""
    chain = readings(snapshot, posixpath.dirname(path)) if looks_for(path) else []
    return chain[-1] if chain and chain[-1].path == path else None


def limit_in(snapshot: Snapshot, folder: str) -> int:
    """The nearest setting wins. Codex obeys it once someone has trusted the project."""
    for step in reversed(_from_the_top(folder)):
        content = _read(snapshot, posixpath.join(step, SETTINGS_FILE))
        if b"project_doc_max_bytes" not in content:
            continue
        import tomllib

        try:
            limit = tomllib.loads(content.decode("utf-8-sig")).get("project_doc_max_bytes")
        except (ValueError, RecursionError):
            continue
        if type(limit) is int and limit >= 0:
            return limit
    return DEFAULT_LIMIT


def _from_the_top(folder: str) -> list[str]:
    return ["", *reversed(list(folders_above(f"{folder}/")))]


def _read(snapshot: Snapshot, path: str) -> bytes:
    """A file that cannot be read counts as empty here. The rule `unreadable` reports it."""
    try:
        return snapshot.read(snapshot.resolve(path) or path) or b""
    except UnreadableError:
        return b""


def _is_blank(content: bytes) -> bool:
    return not content.decode(errors="replace").strip()
