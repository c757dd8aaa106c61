"""Tells an index of notes from any other `MEMORY.md`, without a Markdown parser."""

import posixpath
import re
from collections.abc import Iterable

from memguard.git.snapshot import Snapshot
from memguard.text import regex

_FIRST_IN_ITEM = regex(
    r"^[ \t]*(?:[-*+]|\d+[.)]) +[^\w\[`\n]{0,8}"
    r"(?:\[(?:[^\[\]\n]|\[[^\[\]\n]*\])*\]\(<?([^()<>\n]+)>?\)|`([^`\n]+)`)",
    re.MULTILINE,
)
_ANY_LINK = regex(r"\]\(<?([^()<>\n]+)>?\)")
_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?\s*---\s")
_TYPE_OF_A_NOTE = re.compile(rb"""(?m)^ *type: *["']?(?:user|feedback|project|reference)\b""")


class IndexProbe:
    """What a `MEMORY.md` links in and below its own folder."""

    def __init__(self, snapshot: Snapshot, path: str, content: bytes) -> None:
        self._snapshot = snapshot
        self._path = path
        self.folder = posixpath.dirname(path)
        text = content.decode("utf-8-sig", errors="replace")
        self._listed = self._files(link or code for link, code in _FIRST_IN_ITEM.findall(text))
        self._linked = self._files(_ANY_LINK.findall(text))

    def lists_siblings(self) -> bool:
        """Whether it lists a file beside it, or links one that has front matter."""
        if any(map(self._is_sibling, self._listed)):
            return True
        siblings = filter(self._is_sibling, self._linked)
        return bool(_with_front_matter(self._snapshot, siblings))

    def lists_notes_in_subfolders(self) -> bool:
        """Whether it links notes below it. The folder or a page must show that they are notes."""
        if self._listed and "memor" in posixpath.basename(self.folder).lower():
            return True
        return has_a_typed_note(self._snapshot, self._listed | self._linked)

    def _is_sibling(self, path: str) -> bool:
        return posixpath.dirname(path) == self.folder

    def _files(self, destinations: Iterable[str]) -> set[str]:
        from urllib.parse import unquote

        files = set()
        for destination in destinations:
            name = unquote(destination.partition("#")[0].strip().removeprefix("./"))
            path = posixpath.join(self.folder, name)
            if name.endswith(".md") and path != self._path and path in self._snapshot.files:
                files.add(path)
        return files


def has_a_typed_note(snapshot: Snapshot, paths: Iterable[str]) -> bool:
    """Whether a file has a note's type, which pages of a site and issue templates lack."""
    return any(map(_TYPE_OF_A_NOTE.search, _with_front_matter(snapshot, paths)))


def _with_front_matter(snapshot: Snapshot, paths: Iterable[str]) -> list[bytes]:
    """Returns the contents of those of the files that begin with front matter."""
    contents = (content for _, content in snapshot.read_many(paths))
    return [raw for raw in contents if isinstance(raw, bytes) and _FRONT_MATTER.match(raw)]
