"""Points the links and imports of instruction files and the like at a file's new name."""

import posixpath
from collections.abc import Iterator

from memguard.basics.places import MARKDOWN_ENDINGS
from memguard.clients.claude.imports import import_line
from memguard.display.quoting import quoted
from memguard.fixes.edit import Edit, Selection
from memguard.fixes.renames import respelling
from memguard.markdown.document import Document
from memguard.markdown.links import Link
from memguard.markdown.spans import Span
from memguard.memory.facts import Facts
from memguard.memory.kinds import serena
from memguard.memory.packages import package_of
from memguard.stale.dead_links import find_dead_links


def follow(facts: Facts, selection: Selection) -> Iterator[Edit]:
    documents = filter(selection.may_write, facts.others.readable.values())
    spans: dict[Document, list[Span]] = {}
    said: dict[Document, list[str]] = {}
    for document, link, fate in find_dead_links(facts, documents):
        new_path = fate.new_path if fate and fate.is_sure else None
        if new_path not in facts.snapshot.files or not _is_selected(document, link, selection):
            continue
        new_spans = list(_repointed(facts, document, link, new_path))
        if new_spans:
            spans.setdefault(document, []).extend(new_spans)
            remark = f"followed {quoted(link.written)} to {quoted(new_path)}"
            said.setdefault(document, []).append(remark)
    for document, own_spans in spans.items():
        yield Edit.splicing(document, document.replacing(own_spans), said[document])


def _is_selected(document: Document, link: Link, selection: Selection) -> bool:
    line = document.position(link.start)[0]
    return selection.mends("dead-link", document.path, line) and selection.takes_absent(link.path)


def _repointed(facts: Facts, document: Document, link: Link, new_path: str) -> Iterator[Span]:
    """Gives nothing where this form of link cannot reach the new place."""
    if not new_path.lower().endswith(MARKDOWN_ENDINGS) or new_path == document.path:
        return
    if link.kind == "link":
        yield from respelling(document, link, new_path)
    elif link.kind == "mdc":
        project = link.path.removesuffix(posixpath.normpath(link.written))
        if new_path.startswith(project):
            yield from respelling(document, link, new_path.removeprefix(project))
    elif link.kind == "import":
        yield Span(link.start, link.end, _import_of(facts, document, link, new_path))
    else:
        folder = serena.folder_of(document.path) + "/"
        new_link = "mem:" + new_path.removeprefix(folder).removesuffix(".md")
        if new_path.startswith(folder) and serena.LINK.fullmatch(new_link):
            yield Span(link.start, link.end, new_link)


def _import_of(facts: Facts, document: Document, link: Link, new_path: str) -> str:
    """It starts from the same folder as the old import did, and keeps a leading `./`."""
    folder = posixpath.dirname(document.path)
    if posixpath.normpath(posixpath.join(folder, link.written.replace("\\ ", " "))) != link.path:
        folder = package_of(facts.snapshot, document.path)
    line = import_line(new_path, posixpath.join(folder, "CLAUDE.md"))
    if link.written.startswith("./") and not line.startswith("@../"):
        return "@./" + line.removeprefix("@")
    return line
