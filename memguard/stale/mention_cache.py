"""What each document mentions, cached by its content.

A commit that concerns no document is told so by these alone, without a parser being imported.
"""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from memguard.errors import UnreadableError
from memguard.git.blobs import blob_id
from memguard.git.cache import Cache

if TYPE_CHECKING:
    from memguard.markdown.document import Document


class CachedMentions(NamedTuple):
    triggers: list[str]
    # For each rule, the fields of its mentions. They are one text, as most runs do not need them.
    mentions: dict[str, str]


def cached_mentions(
    cache: Cache,
    contents: Mapping[str, bytes],
    parsed: "Callable[[str], Document] | None" = None,
) -> dict[str, CachedMentions]:
    """The mentions of each file. `parsed` gives its document, for a caller that has it already."""
    keys = {path: blob_id(raw) for path, raw in contents.items()}
    paths = {key: path for path, key in keys.items()}

    def compute(unknown: list[str]) -> dict[str, Any]:
        return {key: _find_in(paths[key], contents[paths[key]], parsed) for key in unknown}

    stored = cache.get_or_compute("mentions", paths, compute)
    return {path: CachedMentions(*stored[key]) for path, key in keys.items()}


def _find_in(path: str, raw: bytes, parsed: "Callable[[str], Document] | None") -> CachedMentions:
    import json

    from memguard.markdown.document import Document
    from memguard.stale.catalog import KINDS
    from memguard.stale.document_triggers import triggers_of_links_and_globs

    try:
        document = parsed(path) if parsed else Document(path, raw)
    except UnreadableError:
        return CachedMentions([], {})
    triggers = set(triggers_of_links_and_globs(document))
    mentions = {}
    for kind in KINDS:
        found = list(kind.mentions_in(document))
        mentions[kind.rule] = json.dumps(found)
        for mention in found:
            triggers.update(kind.triggers_of(mention))
    return CachedMentions(sorted(triggers), mentions)
