"""Gemini CLI, by its documentation and its source."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from memguard.clients.client import Client, LoadProblem
from memguard.clients.imports import Reader, find_imports, imported_from
from memguard.display.quoting import quoted
from memguard.text import regex

if TYPE_CHECKING:
    from memguard.git.change import Change
    from memguard.git.snapshot import Snapshot
    from memguard.markdown.document import Document

_FILE = "GEMINI.md"
_UNREAD_FILE = ".gemini/GEMINI.md"  # It is read only in the home folder.
_SETTINGS_FILE = ".gemini/settings.json"
# `context.fileName`, formerly `contextFileName`. The settings may have comments, unlike JSON.
_NAMES_SETTING = regex(r'(?m)^[^/\n]*?"(?:fileName|contextFileName)"\s*:\s*("[^"]*"|\[[^\]]*\])')
_MARKDOWN_NAME = regex(r'"(?:\./)?([^"\n]+\.md)"')
_REST_OF_WORD = regex(r"\S*")


class GeminiCli(Client):
    name = "Gemini CLI"
    instruction_files = (_FILE,)
    skill_folders = (".gemini/skills",)
    command_folders = (".gemini/commands",)
    subagent_folders = (".gemini/agents",)
    store_parent = ".gemini"
    import_hops = 5
    has_strict_imports = True

    def starting_files(self, reader: Reader) -> list[str]:
        return [_FILE, *self.configured_names(reader.snapshot)]

    def configured_names(self, snapshot: Snapshot) -> list[str]:
        raw = dict(snapshot.read_many([_SETTINGS_FILE]))[_SETTINGS_FILE]
        text = raw.decode(errors="replace") if isinstance(raw, bytes) else ""
        setting = _NAMES_SETTING.search(text) if text else None
        return _MARKDOWN_NAME.findall(setting[1]) if setting else []

    def import_line(self, path: str, source: str) -> str:
        # Its own examples start every relative import with a dot.
        return super().import_line(path, source).replace("@", "@./", 1)

    def load_problems(
        self, snapshot: Snapshot, documents: Sequence[Document], change: Change | None
    ) -> Iterator[LoadProblem]:
        for document in documents:
            if document.path == _UNREAD_FILE:
                if _UNREAD_FILE not in imported_from(
                    snapshot, self.starting_files(Reader(snapshot))
                ):
                    message = "Gemini CLI reads this file only in the home folder"
                    remedy = f"move what it says to `{_FILE}`"
                    yield LoadProblem(document.path, "place", message, remedy, unless_named=True)
            elif posixpath.basename(document.path) == _FILE:
                yield from _imports_with_punctuation(snapshot, document)

    def affected_by(
        self,
        snapshot: Snapshot,
        touched: set[str],
        stores: Sequence[str],
        documents: Collection[str],
    ) -> set[str]:
        if _SETTINGS_FILE in touched:
            return set(documents)
        is_about_markdown = any(path.endswith(".md") for path in touched)
        return {_UNREAD_FILE} if is_about_markdown and _UNREAD_FILE in documents else set()


def _imports_with_punctuation(snapshot: Snapshot, document: Document) -> Iterator[LoadProblem]:
    """Yields the imports that fail, as to Gemini CLI a path ends only at white space."""
    for offset, written, path in find_imports(document):
        rest = next(_REST_OF_WORD.finditer(document.text, offset + len("@") + len(written)))[0]
        if rest and snapshot.resolve(path) in snapshot.files:
            message = f"Gemini CLI takes {quoted(rest)} for part of the path, and imports nothing"
            remedy = f"put {quoted('@' + written)} on a line of its own"
            yield LoadProblem(document.path, written, message, remedy, document.position(offset)[0])
