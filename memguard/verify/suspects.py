"""Tells quickly which citations a change may break, without reading history."""

import posixpath
from collections import Counter
from collections.abc import Collection, Mapping, Set

from memguard.git.cache import digest
from memguard.git.change import Change
from memguard.git.snapshot import Snapshot
from memguard.verify.citations import Citation, anchor_of, source_of
from memguard.verify.records import Record, parse, raw_records, skim


def suspects(change: Change, touched: Collection[str]) -> dict[Record, set[Citation]]:
    """Returns all citations of the records that the change writes, and those that it may break.

    Text that is no longer where it was cited may have moved to any file that now loses it.
    """
    contents = raw_records(change.snapshot)
    rows = {path: skim(raw) for path, raw in contents.items()}
    texts: dict[str, set[str]] = {}
    cited = set()
    for own in rows.values():
        for text, *_, path in own:
            texts.setdefault(anchor_of(text), set()).add(text)
            cited.add(path)
    names = {part for path in cited for part in name_parts(path[1:-1])}
    paths = [path for path in touched if not names.isdisjoint(name_parts(path))]
    after = dict(change.snapshot.read_many(paths))
    lost = {
        text
        for path, raw in change.base.read_many(paths)
        for text, _ in _settings(raw, texts) - _settings(after[path], texts)
    }
    records = [parse(path, raw) for path, raw in contents.items() if lost or path in touched]
    citations = {one for record in records for one in record.citations}
    homes = {one.path for one in citations if one.text in lost}.difference(touched)
    settled = settled_among(change.snapshot, homes, citations)
    found = {
        record: {
            one
            for one in record.citations
            if record.path in touched or (one.text in lost and one.path not in settled)
        }
        for record in records
    }
    return {record: own for record, own in found.items() if own}


def settled_among(snapshot: Snapshot, paths: Set[str], citations: Set[Citation]) -> set[str]:
    """Returns the files that have all their citations in place. A full check caches the answer."""
    by_path: dict[str, list[Citation]] = {path: [] for path in paths if path in snapshot.files}
    for citation in sorted(one for one in citations if one.path in by_path):
        by_path[citation.path].append(citation)
    blobs = {path: snapshot.blob_of(path) for path in by_path}
    keys = {digest(f"{blob} {by_path[path]}"): path for path, blob in blobs.items() if blob}

    def are_in_place(unknown: list[str]) -> dict[str, bool]:
        contents = dict(snapshot.read_many(keys[key] for key in unknown))
        return {
            key: all(map(source_of(raw).find, by_path[keys[key]]))
            for key in unknown
            if isinstance(raw := contents[keys[key]], bytes)
        }

    in_place = snapshot.cache.get_or_compute("citations in place", keys, are_in_place)
    return {keys[key] for key in in_place if in_place[key]}


def _settings(raw: object, texts: Mapping[str, set[str]]) -> Counter[tuple[str, tuple[str, ...]]]:
    """Counts the cited texts that a file has, by their settings. `texts` has them by anchor."""
    source = source_of(raw if isinstance(raw, bytes) else b"")
    present = (text for anchor in source.anchors for text in texts.get(anchor, ()))
    return Counter((text, setting) for text in present for _, setting in source.occurrences(text))


def name_parts(path: str) -> set[str]:
    """Returns a file's stem and ending. Code moves only between files that share one."""
    return set(posixpath.splitext(path.rpartition("/")[2]))
