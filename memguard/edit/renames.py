"""Points links at the new name of a renamed note."""

from collections.abc import Iterator

from memguard.display.quoting import quoted
from memguard.edit.model import Edit, Selection
from memguard.markdown.document import Document
from memguard.markdown.links import Link, markdown_links
from memguard.markdown.spans import Span
from memguard.memory.document_links import wiki_links
from memguard.memory.index import Index, is_inside
from memguard.memory.repository import Repository
from memguard.memory.store import Store


def follow(repo: Repository, selection: Selection) -> Iterator[Edit]:
    for store in repo.stores:
        change = selection.change
        if change and not any(is_inside(path, store.path) for path in change.deleted):
            continue
        dead: dict[Document, list[Link]] = {}
        for document in filter(selection.may_write, store.documents.values()):
            links = _dead_links(store, document)
            dead[document] = [link for link in links if selection.takes_absent(link.path)]
        fates = repo.lineage.fates({link.path for links in dead.values() for link in links})
        moves = {
            old_path: fate.new_path
            for old_path, fate in fates.items()
            if fate.new_path and fate.new_path in repo.snapshot.files
        }
        for document, links in dead.items():
            spans: list[Span] = []
            messages = []
            for link in links:
                new_path = moves.get(link.path)
                if new_path and _is_to_follow(store, document, link, new_path, selection):
                    spans += link.retarget(document, new_path)
                    name = quoted(store.relative(new_path))
                    messages.append(f"followed {quoted(link.written)} to {name}")
            if spans:
                yield Edit.splicing(document, document.replacing(spans), messages)


def _is_to_follow(
    store: Store, document: Document, link: Link, new_path: str, selection: Selection
) -> bool:
    line = document.position(link.start)[0]
    if link.kind == "code" and not is_inside(new_path, store.path):
        return False
    index = store.indexes.get(document.path)
    if index is None:
        return selection.fixes("dead-link", document.path, line)
    if is_listed_anew(store, link.path, new_path):
        return False
    if is_retirement(store, index, line - 1, new_path):
        return False
    return selection.fixes("index-dead-link", document.path, line)


def is_listed_anew(store: Store, old_path: str, new_path: str) -> bool:
    """Whether both names have an entry, so that the old one should go and not be repointed."""
    return old_path in store.entries and new_path in store.entries


def is_retirement(store: Store, index: Index, number: int, new_path: str) -> bool:
    """Whether a note was moved out of use, while line `number` of an index lists it as current."""
    is_retired = new_path in store.notes and store.is_retired(new_path)
    if not (is_retired and store.may_stay_out(new_path)):
        return False
    return not store.is_in_retired_part(index, index.outline.owners[number])


def _dead_links(store: Store, document: Document) -> list[Link]:
    """The links to notes of this store that are not there."""
    links = markdown_links(document, store.files)
    if document.path in store.indexes:
        links += (entry.links[0] for entry in store.indexes[document.path].unresolved_entries)
    links += wiki_links(store, document)
    return [link for link in links if not link.exists and is_inside(link.path, store.path)]
