"""Points the links and imports of instruction files and the like at a file's new name."""

from collections.abc import Iterator

from memguard.display.quoting import quoted
from memguard.edit.model import Edit, Selection
from memguard.markdown.document import Document
from memguard.markdown.links import Link
from memguard.markdown.spans import Span
from memguard.memory.repository import Repository
from memguard.places import MARKDOWN_ENDINGS
from memguard.stale.dead_links import find_dead_links


def follow(repo: Repository, selection: Selection) -> Iterator[Edit]:
    documents = filter(selection.may_write, repo.others.readable.values())
    spans: dict[Document, list[Span]] = {}
    messages: dict[Document, list[str]] = {}
    for document, link, fate in find_dead_links(repo, documents):
        new_path = fate.new_path if fate and fate.is_sure else None
        if new_path not in repo.snapshot.files or not _is_selected(document, link, selection):
            continue
        if not new_path.lower().endswith(MARKDOWN_ENDINGS) or new_path == document.path:
            continue
        if new_spans := link.retarget(document, new_path):
            spans.setdefault(document, []).extend(new_spans)
            remark = f"followed {quoted(link.written)} to {quoted(new_path)}"
            messages.setdefault(document, []).append(remark)
    for document, own_spans in spans.items():
        yield Edit.splicing(document, document.replacing(own_spans), messages[document])


def _is_selected(document: Document, link: Link, selection: Selection) -> bool:
    line = document.position(link.start)[0]
    return selection.fixes("dead-link", document.path, line) and selection.takes_absent(link.path)
