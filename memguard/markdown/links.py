"""Finds the links of a Markdown file, and points a link of any syntax at another file."""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import NamedTuple

from memguard.markdown.document import Document
from memguard.markdown.spans import Span, Spans
from memguard.places import is_markdown
from memguard.text import regex

# CommonMark allows no space in a destination, but a reader of the raw text follows it anyway.
_LOOSE_LINK = regex(r"\[[^\[\]\n]*\]\(((?:[^()\n]|\([^()\n]*\)){1,300}?\.md)\)", re.IGNORECASE)
_ELSEWHERE = regex(r"[A-Za-z][\w+.-]*:|[/~$]")

_HTML_LINK = regex(r"""\b(?:href|src)=["']([^"'\n]+)""")
_MEM_NAME = regex(r"[\w-]+(?:[./][\w-]+)*")


class Link(NamedTuple):
    """A place where a document names a file.

    Its `kind` is the syntax: "link" for `[title](a.md)` and `[title][label]`, "mdc" for
    `[title](mdc:a.md)`, "wiki" for `[[a]]`, "import" for `@a.md`, "mem" for `mem:a`, "html" for the
    value of `href` or `src`, "code" for a code span in an index, and "text" for a bare path.
    """

    start: int
    end: int
    written: str  # the destination without its fragment
    path: str  # the file that it leads to or, if there is none, would lead to
    exists: bool
    kind: str = "link"
    base: str | None = None  # the folder from which it starts, if not that of its document

    def retarget(self, document: Document, target: str) -> list[Span]:
        """Returns the replacements that make it lead to `target`, or none if its syntax cannot.

        `document` has the path that it will have. A title that only repeats the path follows it.
        """
        new, place = self._spelling(document, target), self.destination_in(document)
        if not (new and place):
            return []
        spans = [place._replace(text=new)]
        title_end = document.text.rfind("](", self.start, self.end)
        if self.kind in ("link", "mdc") and title_end >= 0:
            title = document.text[self.start + 1 : title_end]
            titles = {self.path: destination(target, ""), self.written: new}
            if not re.search(r"[\[\]\\`|]", posixpath.basename(target)):
                titles[posixpath.basename(self.path)] = posixpath.basename(target)
            if (old := title.strip("`")) in titles:
                spans.append(Span(self.start + 1, title_end, title.replace(old, titles[old])))
        return spans

    def destination_in(self, document: Document) -> Span | None:
        """Returns where `written` stands. For `[title][label]`, that is in the definition."""
        text, start = document.text, self.end - len(self.written)
        if self.kind in ("wiki", "code"):
            start = text.find(self.written, self.start, self.end)
        elif self.kind in ("link", "mdc"):
            opening = text.rfind("](", self.start, self.end)
            start = text.find(self.written, opening, self.end) if opening >= 0 else -1
            if start < 0:
                label = r"(?m)^ {0,3}\[[^\]\n]+\]: *<?"
                definition = re.search(f"{label}({re.escape(self.written)})", text)
                start = definition.start(1) if definition else -1
        return Span(start, start + len(self.written)) if start >= 0 else None

    def _spelling(self, document: Document, target: str) -> str:
        if self.kind == "wiki":
            return posixpath.basename(target)[: -len(".md")]
        base = posixpath.dirname(document.path) if self.base is None else self.base
        if self.kind in ("link", "code") and self.written == self.path and "/" in self.path:
            base = ""
        path = posixpath.relpath(f"/{target}", f"/{base}")
        if self.kind == "mem":
            return path.removesuffix(".md") if _MEM_NAME.fullmatch(path) else ""
        if path.startswith("../"):
            if self.kind == "mdc":
                return ""
        elif self.written.startswith("./"):
            path = f"./{path}"  # Some programs follow only imports that start so.
        if self.kind == "import":
            return path.replace(" ", "\\ ")
        return path if self.kind == "text" else _escaped(path)


class Files:
    """Finds a file however a link spells its name."""

    def __init__(self, paths: Collection[str]) -> None:
        self._paths = paths

    def find(self, path: str) -> str | None:
        if path in self._paths:
            return path
        return None if path.isascii() else self._composed.get(_compose(path))

    def in_other_case(self, path: str) -> str | None:
        """Returns the file that this path would find on macOS and Windows only."""
        return self._folded.get(_compose(path).casefold())

    @cached_property
    def _composed(self) -> dict[str, str]:
        return {_compose(path): path for path in self._paths if not path.isascii()}

    @cached_property
    def _folded(self) -> dict[str, str]:
        return {_compose(path).casefold(): path for path in self._paths if is_markdown(path)}


def markdown_links(document: Document, files: Files) -> list[Link]:
    """Returns the document's relative links to Markdown files, in order."""
    if "](" not in document.text and "]:" not in document.text:
        return []
    links = (resolve(span, document.path, files) for span in _destinations(document))
    return sorted(link for link in links if link)


def relative_links(document: Document, files: Files, exists: Callable[[str], bool]) -> list[Link]:
    """Returns the relative links and images, in Markdown or HTML, to any file or folder."""
    from urllib.parse import unquote

    links = markdown_links(document, files)
    seen = {link.start for link in links}
    others = [(span, "link") for span in document.markdown.links if span.start not in seen]
    for html in document.markdown.html:
        values = _HTML_LINK.finditer(document.text, html.start, html.end)
        others += ((Span(*value.span(1), value[1]), "html") for value in values)
    for span, kind in others:
        written = re.split("[#?]", span.text)[0]
        if not written or _ELSEWHERE.match(written):
            continue
        folder = posixpath.dirname(document.path)
        path = posixpath.normpath(posixpath.join(folder, unquote(written)))
        # Without a file there, it may start at the repository root, and then holds from anywhere.
        if exists(path) or written.startswith(("./", "../")):
            end = span.start + len(written) if kind == "html" else span.end
            links.append(Link(span.start, end, written, path, exists(path), kind))
    return links


def resolve(span: Span, source: str, files: Files, kind: str = "link") -> Link | None:
    """Returns where a destination leads: from its own file, else from the repository root."""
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
    is_from_the_root = written.startswith(posixpath.dirname(source) + "/")
    meant = candidates[-1] if is_from_the_root else candidates[0]
    return Link(span.start, span.end, written, meant, False, kind)


def meanings(written: str, source: str) -> list[str]:
    """Returns the paths that a destination may mean, the likeliest first."""
    spellings = [written.replace("\\", "/")]
    if "%" in written:
        from urllib.parse import unquote

        spellings.insert(0, unquote(spellings[0]))
    folder = posixpath.dirname(source)
    from_the_file = [posixpath.join(folder, spelling) for spelling in spellings]
    # A bare file name means a neighbour, never a file in the root.
    from_the_root = [spelling for spelling in spellings if "/" in spelling or not folder]
    return [posixpath.normpath(path) for path in from_the_file + from_the_root]


def destination(target: str, source: str) -> str:
    """Returns how a link in `source` spells the way to `target`."""
    return _escaped(posixpath.relpath(f"/{target}", f"/{posixpath.dirname(source)}"))


def _escaped(path: str) -> str:
    return re.sub(r"[ %#?()<>\[\]\\&:|`\t\n\r]", lambda bad: f"%{ord(bad[0]):02X}", path)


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
