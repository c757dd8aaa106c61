"""What each document mentions, cached by its content.

A commit that concerns no document is told so by the cache alone, without reading a note.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from memguard.errors import UnreadableError
from memguard.git.blobs import blob_id
from memguard.git.cache import Cache
from memguard.git.snapshot import Snapshot
from memguard.memory.discovery import may_declare_a_guard, stored_blob

if TYPE_CHECKING:
    from memguard.markdown.document import Document

    Parse = Callable[[str, bytes], Document]


class Dependencies(NamedTuple):
    """What a change to other files must do to matter to a document."""

    of_mentions: list[str]  # The triggers of the paths, names, commands and values in it.
    of_links: list[str]  # Those of its links, imports and globs.
    has_guard: bool = False
    may_ignore: bool = False  # It may have a comment or key that silences a rule.

    @property
    def triggers(self) -> list[str]:
        return self.of_mentions + self.of_links


def dependencies_of(
    snapshot: Snapshot, paths: Iterable[str], parse: Parse | None = None
) -> dict[str, Dependencies]:
    """Returns the dependencies of each readable file. `parse` lets a caller share documents."""
    blobs = {path: stored_blob(snapshot, path) for path in paths}
    known = snapshot.cache.get("dependencies", filter(None, blobs.values()))
    unread = [path for path, blob in blobs.items() if blob not in known]
    contents = {path: raw for path, raw in snapshot.read_many(unread) if isinstance(raw, bytes)}
    found = {path: Dependencies(*known[blob]) for path, blob in blobs.items() if blob in known}
    return found | cached_mentions(snapshot.cache, contents, parse)


def cached_mentions(
    cache: Cache, contents: Mapping[str, bytes], parse: Parse | None = None
) -> dict[str, Dependencies]:
    """Returns the dependencies of files that have been read already."""
    keys = {path: blob_id(raw) for path, raw in contents.items()}
    paths = {key: path for path, key in keys.items()}

    def compute(unknown: list[str]) -> dict[str, Any]:
        from memguard.markdown.document import Document

        documents, unreadable = {}, {}
        for key in unknown:
            try:
                documents[key] = (parse or Document)(paths[key], contents[paths[key]])
            except UnreadableError:
                unreadable[key] = Dependencies([], [])
        return unreadable | _scan(cache, documents)

    stored = cache.get_or_compute("dependencies", paths, compute)
    return {path: Dependencies(*stored[key]) for path, key in keys.items()}


def cached_mentions_of(
    cache: Cache, documents: Iterable[Document], kind: str
) -> dict[Document, list[Any]]:
    """Returns the fields of each document's mentions of one kind."""
    keys = {document: blob_id(document.raw) for document in documents}
    known = cache.get("mentions", keys.values())
    unknown = {key: document for document, key in keys.items() if key not in known}
    if unknown:
        cache.put("dependencies", _scan(cache, unknown))
        known |= cache.get("mentions", unknown)
    return {document: known[key][kind] for document, key in keys.items()}


def _scan(cache: Cache, documents: Mapping[str, Document]) -> dict[str, Dependencies]:
    """Caches the mentions of these documents, and returns their dependencies."""
    from memguard.stale.catalog import KINDS, triggers_of_links_and_globs

    mentions, dependencies = {}, {}
    for key, document in documents.items():
        found = mentions[key] = {kind.name: list(kind.mentions_in(document)) for kind in KINDS}
        of_mentions = (kind.triggers_of(one) for kind in KINDS for one in found[kind.name])
        dependencies[key] = Dependencies(
            sorted(set[str]().union(*of_mentions)),
            sorted(set(triggers_of_links_and_globs(document))),
            has_guard=may_declare_a_guard(document.raw),
            may_ignore=b"memguard" in document.raw,
        )
    cache.put("mentions", mentions)
    return dependencies
