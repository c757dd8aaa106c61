"""Recognises instruction files that a tool generates, and finds their sources."""

import posixpath
from collections.abc import Collection
from typing import NamedTuple

from memguard.display.quoting import quoted
from memguard.git.snapshot import Snapshot
from memguard.markdown.document import Document
from memguard.places import RULESYNC_FOLDER
from memguard.text import regex

# Ruler puts this before each part. Only in AGENTS.md does it also write a notice at the top.
_RULER_SOURCE = regex(r"<(?<!.<)!-- Source: ((?:\S*/)?\.?ruler/[^>\n]+) -->")
_NOTICE = regex(
    r"""(?isx) <!--\ Generated\ by\ Ruler
    | (?=.*\bdo(?:\ not|n't)\ (?:\w+-)?edit)
      (?!.*\b(?:begin|start|section|block|between)\b)  # That is about a part of the file.
      (?: .*\bthis\ file\ (?:is|was|has\ been)\ (?:\w+\W?)?generated
        | (?!.*\bedit\ (?:\w+\ )?generated\ (?!file\b|output\b))  # That is about other files.
          <!--.* generated\b (?!\ files\b)
        | \W* (?:do\ not\ edit\W+)? (?:auto\W?)?
          generated (?:\ (?:from|by|file)\b|\ ?[^\w\s]) )
    """
)
_PATH = regex(r"[\w./-]*[./][\w./-]*\w")
_NOTICE_CHARACTERS = 600


class Generated(NamedTuple):
    sources: list[str]  # It is empty if the file names none that the repository has.

    def is_made_of(self, paths: Collection[str]) -> bool:
        """Whether its sources are known, and all among these paths."""
        return bool(self.sources) and all(source in paths for source in self.sources)

    @property
    def origin(self) -> str:
        """Its sources, for a message."""
        more = " and others" if self.sources[3:] else ""
        return ", ".join(map(quoted, self.sources[:3])) + more or "another file"


def find_generated(snapshot: Snapshot, document: Document, line: int = 0) -> Generated | None:
    """Returns how a file is generated, or None if it is not. `line` narrows the sources."""
    if marks := list(_RULER_SOURCE.finditer(document.text)):
        above = [mark for mark in marks if document.position(mark.start())[0] <= line]
        return Generated(_existing(snapshot, document, [mark[1] for mark in above[-1:] or marks]))
    if sources := _rulesync_sources(snapshot, document):
        text = "".join(document.lines[line - 1 : line]) if line else None
        with_the_line = [source.path for source in sources if text in source.lines]
        return Generated(with_the_line or [source.path for source in sources])
    top = document.text[document.body_offset :][:_NOTICE_CHARACTERS].replace("\r", "")
    for paragraph in top.strip().split("\n\n")[:2]:  # The first may be the title.
        if _NOTICE.match(paragraph):
            return Generated(_existing(snapshot, document, _PATH.findall(paragraph)))
    return None


def _existing(snapshot: Snapshot, document: Document, written: list[str]) -> list[str]:
    """Returns the files and folders that these paths mean, from the document or from the root."""
    found = []
    for name in written:
        beside = posixpath.join(posixpath.dirname(document.path), name)
        paths = [path for path in map(posixpath.normpath, (beside, name)) if path != document.path]
        found += list(filter(snapshot.exists, paths))[:1]
    return list(dict.fromkeys(found))


def _rulesync_sources(snapshot: Snapshot, document: Document) -> list[Document]:
    """Returns the rules whose whole text the document has, as rulesync writes no notice."""
    if RULESYNC_FOLDER not in snapshot.folders or document.path.startswith(RULESYNC_FOLDER):
        return []
    from memguard.clients.imports import Reader

    paths = [path for path in snapshot.markdown_files if path.startswith(f"{RULESYNC_FOLDER}/")]
    text = " ".join(document.text.split())
    bodies = {rule: " ".join(rule.body.split()) for rule in Reader(snapshot).documents(paths)}
    return [rule for rule, body in bodies.items() if body and body in text]
