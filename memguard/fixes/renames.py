"""Points links at the new name of a renamed note."""

import posixpath
import re
from collections.abc import Iterator

from memguard.display.quoting import quoted
from memguard.fixes.edit import Edit, Selection
from memguard.markdown.document import Document
from memguard.markdown.links import Link, destination, markdown_links
from memguard.markdown.spans import Span
from memguard.memory.facts import Facts
from memguard.memory.index import is_inside, wiki_key
from memguard.memory.store import Store


def follow(facts: Facts, selection: Selection) -> Iterator[Edit]:
    for store in facts.stores:
        if selection.change and not any(
            is_inside(at, store.path) for at in selection.change.deleted
        ):
            continue
        dead = {
            document: [
                link
                for link in _dead_links(store, document)
                if is_inside(link.path, store.path) and selection.takes_absent(link.path)
            ]
            for document in store.documents.values()
            if selection.may_write(document)
        }
        fates = facts.lineage.fates({link.path for links in dead.values() for link in links})
        moves = {old: fate.new_path for old, fate in fates.items() if fate.new_path}
        for document, links in dead.items():
            is_index = document.path in store.indexes
            rule = "index-dead-link" if is_index else "dead-link"
            followed = [
                (link, new)
                for link in links
                if (new := moves.get(link.path, "")) in facts.snapshot.files
                and (link.kind != "code" or is_inside(new, store.path))
                and selection.mends(rule, document.path, document.position(link.start)[0])
                and not (is_index and is_superseded(store, link.path, new))
            ]
            spans = [span for link, new in followed for span in _respelling(document, link, new)]
            if spans:
                said = [
                    f"followed {quoted(link.written)} to {quoted(store.relative(new))}"
                    for link, new in followed
                ]
                after = document.spliced(document.replacing(spans))
                yield Edit(document.path, document.raw, after, said)


def is_superseded(store: Store, old: str, new: str) -> bool:
    """Whether both names have an entry, so that the old one should go and not be repointed."""
    return old in store.entries and new in store.entries


def _dead_links(store: Store, document: Document) -> Iterator[Link]:
    links = markdown_links(document, store.files)
    if document.path in store.indexes:
        links += (entry.links[0] for entry in store.indexes[document.path].unresolved_entries)
    for span in document.markdown.wiki_links if "[[" in document.text else ():
        if wiki_key(span.text) not in store.names:
            name = span.text.partition("#")[0].removesuffix(".md")
            path = posixpath.join(store.path, name + ".md")
            links.append(Link(span.start, span.end, name, path, False, "wiki"))
    return (link for link in links if not link.exists)


def _respelling(document: Document, link: Link, new_path: str) -> Iterator[Span]:
    text, new_name = document.text, posixpath.basename(new_path)
    if link.kind == "wiki":
        new = new_name[:-3]
    elif link.written == link.path != posixpath.basename(link.path):  # spelt from the top
        new = destination(new_path, "")
    else:
        new = "./" * link.written.startswith("./") + destination(new_path, document.path)
    opening = text.rfind("](", link.start, link.end) if link.kind == "link" else link.start
    start = text.find(link.written, opening, link.end) if opening >= 0 else -1
    if start < 0:  # `[title][label]`, whose destination stands in a definition
        definition = re.search(rf"(?m)^ {{0,3}}\[[^\]\n]+\]: *<?({re.escape(link.written)})", text)
        start = definition.start(1) if definition else -1
    if start < 0:
        return
    yield Span(start, start + len(link.written), new)
    title, old_name = text[link.start + 1 : max(opening, 0)], posixpath.basename(link.path)
    if title.strip("`") == old_name and not re.search(r"[\[\]\\`]", new_name):
        yield Span(link.start + 1, opening, title.replace(old_name, new_name))
