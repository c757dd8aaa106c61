"""Keeps links and mentions leading somewhere when notes move to the archive."""

import posixpath
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from memguard.clients.claude.imports import find_imports, import_line
from memguard.fixes.renames import respelling
from memguard.markdown.document import Document
from memguard.markdown.links import Files, Link, destination, markdown_links
from memguard.markdown.spans import Span, Spans
from memguard.memory.facts import Facts
from memguard.memory.index import is_inside, wiki_key
from memguard.repo.snapshot import folders_above

_FOLDERS_BEFORE_A_NAME = re.compile(r"(?:[\w.~%+-]*/)*$")
_START_OF_A_PATH = re.compile(r"(?:\$\{?CLAUDE_PROJECT_DIR\}?/|^|[^\w./~$}-])$")
_LONGEST_PATH = 300  # characters
_NOT_RELATIVE = re.compile(r"[A-Za-z][\w+.-]*:|[/~$]|$")
_HTML_LINK = re.compile(r"""\b(?:href|src)=["']([^"'\n]+)""")


class Reference(NamedTuple):
    """A place where a document names a note."""

    link: Link  # Its kind is "link", "wiki", "import" or, for a path in running text, "text".
    base: str = ""  # The folder from which a path in running text starts.


def references(facts: Facts, document: Document, notes: Collection[str]) -> list[Reference]:
    """The links, wiki links, imports and bare paths that lead to any of these notes."""
    links = markdown_links(document, Files(facts.snapshot.files))
    links += _wiki_links(facts, document)
    links += _imports(document)
    found = [Reference(link) for link in links if link.path in notes]
    # The destination of `[title][label]` stands elsewhere, and is a part of that link.
    covered: set[int] = set()
    for link in links:
        covered.update(range(link.start, link.end))
        for span in respelling(document, link, link.path):
            covered.update(range(span.start, span.end))
    for note in notes:
        mentions = _mentions(facts, document, note)
        found += (mention for mention in mentions if mention.link.start not in covered)
    return sorted(found)


def repointed(document: Document, reference: Reference, target: str) -> list[Span]:
    """What makes a reference lead to `target`. `document` has the path that it will have."""
    link = reference.link
    if link.kind == "import":
        spelling = import_line(target, document.path)
    elif link.kind == "text":
        spelling = posixpath.relpath(f"/{target}", f"/{reference.base}")
        if link.written.startswith("./") and not spelling.startswith("../"):
            spelling = "./" + spelling
    else:
        return list(respelling(document, link, target))
    return [Span(link.start, link.end, spelling)]


def rebased(facts: Facts, note: Document, moved: Document, skipped: Collection[str]) -> list[Span]:
    """What keeps a note's relative links, images and imports as they are after its move.

    Links to the `skipped` files are left to `repointed`.
    """
    spans: list[Span] = []
    for link in relative_links(facts, note):
        if link.path not in skipped:
            spans += respelling(moved, link, link.path)
    for link in _imports(note):
        if link.path in facts.snapshot.files and link.path not in skipped:
            spans += repointed(moved, Reference(link), link.path)
    for link in html_links(facts, note):
        if link.path not in skipped:
            spans.append(Span(link.start, link.end, destination(link.path, moved.path)))
    return spans


def html_links(facts: Facts, note: Document) -> Iterator[Link]:
    """The relative `href` and `src` values. Each link spans its path alone."""
    for html in note.markdown.html:
        for found in _HTML_LINK.finditer(note.text, html.start, html.end):
            if link := _relative_link(facts, note, Span(found.start(1), found.end(1), found[1])):
                yield link._replace(end=link.start + len(link.written))


def relative_links(facts: Facts, note: Document) -> Iterator[Link]:
    """The Markdown links and images that lead to a file or folder of the repository."""
    to_markdown = markdown_links(note, Files(facts.snapshot.files))
    yield from to_markdown
    seen = {link.start for link in to_markdown}
    for span in note.markdown.links:
        link = _relative_link(facts, note, span)
        if link and span.start not in seen:
            yield link


def _relative_link(facts: Facts, note: Document, span: Span) -> Link | None:
    """A link that starts at the note's folder. One from the top holds wherever the note is."""
    written = re.split("[#?]", span.text)[0]
    if _NOT_RELATIVE.match(written):
        return None
    path = posixpath.normpath(posixpath.join(posixpath.dirname(note.path), unquote(written)))
    snapshot = facts.snapshot
    exists = snapshot.exists(path) or snapshot.is_taken_on_disk(path)
    if not (exists or written.startswith(("./", "../"))):
        return None
    return Link(span.start, span.end, written, path, exists)


def _wiki_links(facts: Facts, document: Document) -> Iterator[Link]:
    store = facts.store_holding(document.path)
    if store is None or "[[" not in document.text:
        return
    for span in document.markdown.wiki_links:
        if path := store.names.get(wiki_key(span.text)):
            name = span.text.partition("#")[0].strip().removesuffix(".md")
            yield Link(span.start, span.end, name, path, True, "wiki")


def _imports(document: Document) -> Iterator[Link]:
    for offset, written, path in find_imports(document):
        yield Link(offset, offset + len(written) + 1, written, path, True, "import")


def _mentions(facts: Facts, document: Document, note: str) -> Iterator[Reference]:
    """The note's path in running text or code, as in "see `memory/plan.md`"."""
    text = document.text
    name = re.compile(re.escape(posixpath.basename(note)) + r"(?![\w/-]|\.\w)")
    for found in name.finditer(text):
        before = text[max(found.start() - _LONGEST_PATH, 0) : found.start()]
        folders = _FOLDERS_BEFORE_A_NAME.search(before)
        assert folders is not None  # It also matches nothing.
        written = re.sub(r"^(?:CLAUDE_PROJECT_DIR)?/", "", folders[0]) + found[0]
        start = found.end() - len(written)
        if not _START_OF_A_PATH.search(text[max(start - _LONGEST_PATH, 0) : start]):
            continue
        if "/" not in written and _is_no_place_for_a_bare_name(document, start):
            continue
        base = _base_of(facts, document, written, note)
        if base is not None:
            yield Reference(Link(start, found.end(), written, note, True, "text"), base)


def _is_no_place_for_a_bare_name(document: Document, offset: int) -> bool:
    """In a fence it may be any file, and in front matter it may be a name that others go by."""
    return offset < document.body_offset or offset in Spans(document.markdown.fences)


def _base_of(facts: Facts, document: Document, written: str, note: str) -> str | None:
    """The folder from which a path leads to the note, unless it leads to another file first."""
    store = facts.store_holding(note)
    assert store is not None
    bases = ["", posixpath.dirname(document.path)]
    if is_inside(document.path, store.path):
        bases.append(store.path)
    if "/" in written:
        bases += folders_above(note)
    for base in bases:
        path = posixpath.normpath(posixpath.join(base, written))
        if path in facts.snapshot.files:
            return base if path == note else None
    return None
