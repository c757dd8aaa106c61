"""Points links at the new place of a file that moved.

`Link.retarget` spells the new destination in each syntax. Here it is decided which links follow.
"""

import posixpath
from collections.abc import Callable, Iterable, Iterator

from memguard.display.quoting import quoted
from memguard.edit.edits import Edit
from memguard.edit.selection import Selection
from memguard.markdown.document import Document
from memguard.markdown.links import Link, markdown_links, meanings
from memguard.markdown.spans import Span
from memguard.memory.document_links import path_links, wiki_links
from memguard.memory.index import Index
from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.places import MARKDOWN_ENDINGS
from memguard.system import is_within


def follow_renamed_notes(repo: Repository, selection: Selection) -> Iterator[Edit]:
    """Points the links within each store at the new names of its renamed notes."""
    for store in repo.stores:
        change = selection.change
        if change and not any(is_within(path, store.path) for path in change.deleted):
            continue
        dead = [
            (document, link)
            for document in filter(selection.may_write, store.documents.values())
            for link in _dead_links(store, document)
            if selection.takes_absent(link.path)
        ]
        fates = repo.lineage.fates({link.path for _, link in dead})
        moves = []
        for document, link in dead:
            new_path = fates[link.path].new_path if link.path in fates else None
            if new_path is None or new_path not in repo.snapshot.files:
                continue
            if _is_to_follow(store, document, link, new_path, selection):
                moves.append((document, link, new_path))
        yield from _retargeted(moves, store.relative)


def follow_moved_documents(repo: Repository, selection: Selection) -> Iterator[Edit]:
    """Points the links and imports of instruction files and the like at a file's new name."""
    from memguard.stale.dead_links import find_dead_links  # The commit hook does not need it.

    moves = []
    documents = filter(selection.may_write, repo.others.readable.values())
    for document, link, fate in find_dead_links(repo, documents):
        new_path = fate.new_path if fate and fate.is_sure else None
        if new_path not in repo.snapshot.files or new_path == document.path:
            continue
        is_selected = selection.fixes("dead-link", document.path, document.position(link.start)[0])
        is_a_document = new_path.lower().endswith(MARKDOWN_ENDINGS)
        if is_a_document and is_selected and selection.takes_absent(link.path):
            moves.append((document, link, new_path))
    return _retargeted(moves, str)


def links_after_move(
    repo: Repository, document: Document, after: Callable[[str], str]
) -> list[Span]:
    """Returns the replacements that keep a document's links leading to their files through a move.

    `after` gives the path that each file will have, the document's own too.
    """
    moved = Document(after(document.path), document.raw)
    spans = []
    for link in path_links(repo, document):
        target, written = after(link.path), link.written.replace("\\ ", " ")
        if (moved.path, target) == (document.path, link.path):
            continue
        is_from_the_root = posixpath.normpath(written) == target
        if not (is_from_the_root or meanings(written, moved.path)[0] == target):
            spans += link.retarget(moved, target)
    return spans


def is_listed_anew(store: Store, old_path: str, new_path: str) -> bool:
    """Whether both names have an entry, so that the old one should go and not be repointed."""
    return old_path in store.entries and new_path in store.entries


def is_retirement(store: Store, index: Index, number: int, new_path: str) -> bool:
    """Whether a note was moved out of use, while line `number` of an index lists it as current."""
    is_retired = new_path in store.notes and store.is_retired(new_path)
    if not (is_retired and store.may_stay_out(new_path)):
        return False
    return not store.is_in_retired_part(index, index.outline.owners[number])


def _retargeted(
    moves: Iterable[tuple[Document, Link, str]], name_of: Callable[[str], str]
) -> Iterator[Edit]:
    """One edit for each document, which points each of these links at its new path."""
    spans: dict[Document, list[Span]] = {}
    messages: dict[Document, list[str]] = {}
    for document, link, new_path in moves:
        if new_spans := link.retarget(document, new_path):
            spans.setdefault(document, []).extend(new_spans)
            message = f"followed {quoted(link.written)} to {quoted(name_of(new_path))}"
            messages.setdefault(document, []).append(message)
    for document, own_spans in spans.items():
        yield Edit.splicing(document, document.replacing(own_spans), messages[document])


def _is_to_follow(
    store: Store, document: Document, link: Link, new_path: str, selection: Selection
) -> bool:
    line = document.position(link.start)[0]
    if link.kind == "code" and not is_within(new_path, store.path):
        return False
    index = store.indexes.get(document.path)
    if index is None:
        return selection.fixes("dead-link", document.path, line)
    if is_listed_anew(store, link.path, new_path):
        return False
    if is_retirement(store, index, line - 1, new_path):
        return False
    return selection.fixes("index-dead-link", document.path, line)


def _dead_links(store: Store, document: Document) -> list[Link]:
    """Returns the links to notes of this store that are not there."""
    links = markdown_links(document, store.files)
    if document.path in store.indexes:
        links += (entry.links[0] for entry in store.indexes[document.path].unresolved_entries)
    links += wiki_links(store, document)
    return [link for link in links if not link.exists and is_within(link.path, store.path)]
