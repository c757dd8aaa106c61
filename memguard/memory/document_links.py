"""The links of a document that is in no store: Markdown links, `@` imports and `mem:` links."""

import posixpath
import re
from collections.abc import Iterator

from memguard.clients.claude.imports import find_imports
from memguard.markdown.document import Document
from memguard.markdown.links import Files, Link, is_markdown, markdown_links
from memguard.markdown.spans import Spans
from memguard.memory.discovery import is_for_memory, store_of
from memguard.memory.facts import Facts
from memguard.memory.kinds import serena
from memguard.memory.kinds.catalog import kinds_by_name
from memguard.memory.packages import package_of

# The clients of these files look for an import beside the file alone. To any other client, `@path`
# is a hint for the model, which looks from the top of the project too.
_HAS_STRICT_IMPORTS = re.compile(r"(?:^|/)(?:CLAUDE\.md|GEMINI\.md|\.claude/rules/.+)$")


def broken_links(facts: Facts, document: Document) -> list[Link]:
    """The links to Markdown files that are not there. `Link.kind` is "link", "import" or "mem"."""
    kind = facts.kind_of(document.path)
    links = list(_markdown_links(facts, document))
    if kind.has_imports:
        links += _imports(facts, document)
    if kind.has_memory_links:
        links += _memory_links(document)
    submodules = list(facts.snapshot.submodules)
    return [
        link
        for link in sorted(links)
        if not _may_exist(facts, link.path) and store_of(link.path, submodules) is None
    ]


def leads_to_memory(facts: Facts, link: Link) -> bool:
    """Whether the file that a link means would be memory, and not just a file of the project."""
    store = store_of(link.path, facts.store_paths)
    is_a_note = store is not None and is_for_memory(store)
    return link.kind != "link" or is_a_note or bool(kinds_by_name([link.path]))


def _markdown_links(facts: Facts, document: Document) -> Iterator[Link]:
    for link in markdown_links(document, Files(facts.snapshot.files)):
        if not (link.exists or _exists_from_the_project(facts, document, link.written)):
            yield link


def _imports(facts: Facts, document: Document) -> Iterator[Link]:
    """Only Markdown files count, as `@scope/package` and `@someone` look like imports too."""
    is_strict = _HAS_STRICT_IMPORTS.search(document.path) is not None
    for offset, written, path in find_imports(document):
        if not is_markdown(path):
            continue
        if not is_strict:
            if _exists_from_the_project(facts, document, written):
                continue
            if not written.startswith(("./", "../")):
                package = package_of(facts.snapshot, document.path)
                path = posixpath.normpath(posixpath.join(package, written))
        yield Link(offset, offset + len(written) + 1, written, path, False, "import")


def _memory_links(document: Document) -> Iterator[Link]:
    if "mem:" not in document.text:
        return
    fences = Spans(document.markdown.fences)
    for found in serena.LINK.finditer(document.text):
        name = found["name"]
        if found.start() not in fences and not name.startswith(serena.SHARED_TOPIC):
            path = f"{serena.folder_of(document.path)}/{name.removesuffix('.md')}.md"
            yield Link(found.start(), found.end(), name, path, False, "mem")


def _exists_from_the_project(facts: Facts, document: Document, written: str) -> bool:
    for folder in (package_of(facts.snapshot, document.path), ""):
        if facts.snapshot.exists(posixpath.normpath(posixpath.join(folder, written))):
            return True
    return False


def _may_exist(facts: Facts, path: str) -> bool:
    """Nothing can be said of a path that leaves the repository."""
    snapshot = facts.snapshot
    return path.startswith("../") or snapshot.resolve(path) is None or snapshot.exists(path)
