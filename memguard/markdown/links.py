"""Links from one Markdown file to another."""

import posixpath
import re
import unicodedata
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from memguard.basics.places import is_markdown
from memguard.markdown.document import Document
from memguard.markdown.spans import Span, Spans

# CommonMark allows no space in a destination, but the agent reads such a link like any other.
_LOOSE_LINK = re.compile(r"\[[^\[\]\n]*\]\(((?:[^()\n]|\([^()\n]*\)){1,300}?\.md)\)", re.IGNORECASE)
_ELSEWHERE = re.compile(r"[A-Za-z][\w+.-]*:|[/~$]")


class Link(NamedTuple):
    start: int
    end: int
    written: str  # the destination without its fragment
    path: str  # the file that it leads to or, if there is none, would lead to
    exists: bool
    kind: str = "link"  # in an index also "code" or "wiki"


class Files:
    """Finds a file however a link spells its name."""

    def __init__(self, paths: Collection[str]) -> None:
        self._paths = paths

    def find(self, path: str) -> str | None:
        if path in self._paths:
            return path
        return None if path.isascii() else self._composed.get(_compose(path))

    def in_other_case(self, path: str) -> str | None:
        """The file that this path would find on macOS and Windows only."""
        return self._folded.get(_compose(path).casefold())

    @cached_property
    def _composed(self) -> dict[str, str]:
        return {_compose(path): path for path in self._paths if not path.isascii()}

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {_compose(path).casefold(): path for path in self._paths if is_markdown(path)}


def markdown_links(document: Document, files: Files) -> list[Link]:
    """The document's relative links to Markdown files, in order."""
    if "](" not in document.text and "]:" not in document.text:
        return []
    links = (resolve(span, document.path, files) for span in _destinations(document))
    return sorted(link for link in links if link)


def resolve(span: Span, source: str, files: Files, kind: str = "link") -> Link | None:
    """Where a destination leads: from its own file, else from the top of the repository."""
    whole = span.text.strip()
    without_fragment = re.split("[#?]", whole)[0]
    # In `C#-tips.md` the sign is part of the name.
    written = without_fragment if is_markdown(without_fragment) else whole
    if not is_markdown(written) or _ELSEWHERE.match(written):
        return None
    candidates = meanings(written, source)
    for candidate in candidates:
        if found := files.find(candidate):
            return Link(span.start, span.end, written, found, True, kind)
    if written.startswith("#"):
        return None  # It leads to a heading, such as one about `CLAUDE.md`.
    is_from_the_top = written.startswith(posixpath.dirname(source) + "/")
    meant = candidates[-1] if is_from_the_top else candidates[0]
    return Link(span.start, span.end, written, meant, False, kind)


def meanings(written: str, source: str) -> list[str]:
    """The paths that a destination may mean, the likeliest first."""
    spellings = [written.replace("\\", "/")]
    if "%" in written:
        from urllib.parse import unquote

        spellings.insert(0, unquote(spellings[0]))
    folder = posixpath.dirname(source)
    from_the_file = [posixpath.join(folder, spelling) for spelling in spellings]
    # A bare file name means a neighbour, never a file at the top.
    from_the_top = [spelling for spelling in spellings if "/" in spelling or not folder]
    return [posixpath.normpath(path) for path in from_the_file + from_the_top]


def destination(target: str, source: str) -> str:
    """How a link in `source` spells the way to `target`."""
    relative = posixpath.relpath(f"/{target}", f"/{posixpath.dirname(source)}")
    return re.sub(r"[ %#?()<>\[\]\\&:|`\t\n\r]", lambda bad: f"%{ord(bad[0]):02X}", relative)


def _destinations(document: Document) -> Iterator[Span]:
    markdown = document.markdown
    yield from markdown.links
    parsed_ends = {link.end for link in markdown.links}
    comments = Spans(document.comments)
    for loose in _LOOSE_LINK.finditer(document.text, document.body_offset):
        inside = loose.start(1)
        is_literal = inside in markdown.code or inside in comments
        if loose.end() not in parsed_ends and not is_literal:
            yield Span(loose.start(), loose.end(), loose[1])


def _compose(path: str) -> str:
    return unicodedata.normalize("NFC", path)
