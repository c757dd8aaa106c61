"""Codex, as recorded: one file in each folder from the root down, up to a limit for them all."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from memguard.clients.client import Client, LoadedFile, LoadProblem, Reading, name_below
from memguard.errors import UnreadableError

if TYPE_CHECKING:
    from memguard.clients.imports import Reader
    from memguard.clients.listing import Entry
    from memguard.git.change import Change
    from memguard.git.snapshot import Snapshot
    from memguard.markdown.document import Document

OVERRIDE_FILE = "AGENTS.override.md"
_FILE_NAMES = (OVERRIDE_FILE, "AGENTS.md")  # The first that a folder has hides the other.
_SETTINGS_FILE = ".codex/config.toml"
_DEFAULT_LIMIT = 32_768  # In bytes, for all the files together.
_LONGEST_SKILL_NAME = 64


class Codex(Client):
    name = "Codex"
    instruction_files = _FILE_NAMES
    skill_folders = (".agents/skills", ".codex/skills")
    how_to_raise_limit = f"raise `project_doc_max_bytes` in `{_SETTINGS_FILE}`"
    is_recorded = True

    def loaded_files(self, reader: Reader) -> list[LoadedFile]:
        return [
            LoadedFile(reading.path, len(reading.content), reading.loaded_bytes)
            for reading in _readings(reader.snapshot, "")
        ]

    def entry_of(self, snapshot: Snapshot, path: str, document: Document) -> Entry | None:
        from memguard.clients.listing import Entry, Fault, misplaced_skill, read_fields

        name = name_below(self.skill_folders, path)
        if posixpath.basename(name) != "SKILL.md":
            return misplaced_skill(snapshot, path, name) if name else None
        fields, fault = read_fields(document, "description")
        title = fields.get("name") or posixpath.basename(posixpath.dirname(path))
        if document.raw.startswith(b"\xef\xbb\xbf"):
            fault = Fault("it starts with a byte order mark", "save it as UTF-8 without one")
        elif len(title) > _LONGEST_SKILL_NAME:
            fault = Fault(f"its name has more than {_LONGEST_SKILL_NAME} characters", "shorten it")
        if fault:
            return fault.entry("", "drops this skill")
        return Entry(f"- {title}: {fields['description']}\n")

    def reading_of(self, snapshot: Snapshot, path: str) -> Reading | None:
        return reading_of(snapshot, path)

    def load_problems(
        self, snapshot: Snapshot, documents: Sequence[Document], change: Change | None
    ) -> Iterator[LoadProblem]:
        for document in documents:
            folder, name = posixpath.split(document.path)
            is_blank_override = name == OVERRIDE_FILE and not document.text.strip()
            if is_blank_override and snapshot.exists(posixpath.join(folder, "AGENTS.md")):
                message = "Codex reads this empty file in place of the `AGENTS.md` beside it"
                yield LoadProblem(document.path, "override", message, "delete it")

    def affected_by(
        self,
        snapshot: Snapshot,
        touched: set[str],
        stores: Sequence[str],
        documents: Collection[str],
    ) -> set[str]:
        # What one file takes of the limit, those below it lack.
        files = {snapshot.resolve(path) or path for path in documents if looks_for(path)}
        return files if touched & files or any(map(_decides_what_is_read, touched)) else set()


def looks_for(path: str) -> bool:
    """Whether a file has one of the names that Codex reads."""
    return posixpath.basename(path) in _FILE_NAMES


def _decides_what_is_read(path: str) -> bool:
    return looks_for(path) or f"/{path}".endswith(f"/{_SETTINGS_FILE}")


def reading_of(snapshot: Snapshot, path: str) -> Reading | None:
    """Returns how Codex reads a file when it starts in its folder, or None if it does not."""
    chain = _readings(snapshot, posixpath.dirname(path)) if looks_for(path) else []
    return chain[-1] if chain and chain[-1].path == path else None


def limit_in(snapshot: Snapshot, folder: str) -> int:
    """Returns the load limit. The nearest setting wins, once someone has trusted the project."""
    for step in reversed(_folders_down_to(folder)):
        content = _read(snapshot, posixpath.join(step, _SETTINGS_FILE))
        if b"project_doc_max_bytes" not in content:
            continue
        import tomllib

        try:
            limit = tomllib.loads(content.decode("utf-8-sig")).get("project_doc_max_bytes")
        except (ValueError, RecursionError):
            continue
        if type(limit) is int and limit >= 0:
            return limit
    return _DEFAULT_LIMIT


def _readings(snapshot: Snapshot, folder: str) -> list[Reading]:
    """Returns the files that Codex finds when it starts in a folder, the root's first."""
    limit = limit_in(snapshot, folder)
    found = []
    used = 0
    for step in _folders_down_to(folder):
        paths = (posixpath.join(step, name) for name in _FILE_NAMES)
        path = next((path for path in paths if snapshot.resolve(path) in snapshot.files), None)
        if path is None:
            continue
        content = _read(snapshot, path)
        taken = content[: limit - used]
        loaded_bytes = len(taken) if taken.decode(errors="replace").strip() else 0
        found.append(Reading(path, content, loaded_bytes, used, limit))
        used += loaded_bytes
    return found


def _folders_down_to(folder: str) -> list[str]:
    return list(accumulate(filter(None, folder.split("/")), posixpath.join, initial=""))


def _read(snapshot: Snapshot, path: str) -> bytes:
    """Returns a file's bytes. An unreadable one counts as empty, as `unreadable` reports it."""
    try:
        return snapshot.read(snapshot.resolve(path) or path) or b""
    except UnreadableError:
        return b""
