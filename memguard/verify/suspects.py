"""Tells quickly which citations a change may break, from the changed files alone."""

import posixpath
from collections import Counter
from collections.abc import Collection, Mapping

from memguard.git.change import Change
from memguard.verify.citations import Citation, Source, anchor_of, source_of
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
    lost: dict[str, set[str]] = {}  # For each text, the files that lose it.
    for path, raw in change.base.read_many(paths):
        for text, _ in _settings(raw, texts) - _settings(after[path], texts):
            lost.setdefault(text, set()).add(path)

    records = [
        parse(path, raw)
        for path, raw in contents.items()
        if path in touched or any(row[0] in lost for row in rows[path])
    ]
    doubtful = {one for record in records for one in record.citations if one.text in lost}
    homes = dict(change.snapshot.read_many({one.path for one in doubtful}))
    broken = {
        one
        for one in sorted(doubtful, key=lambda one: one.path)
        if one.path in lost[one.text] or not _source(homes[one.path]).find(one)
    }
    found = {
        record: {one for one in record.citations if record.path in touched or one in broken}
        for record in records
    }
    return {record: citations for record, citations in found.items() if citations}


def _settings(raw: object, texts: Mapping[str, set[str]]) -> Counter[tuple[str, tuple[str, ...]]]:
    """Counts the cited texts that a file has, by their settings. `texts` has them by anchor."""
    source = _source(raw)
    present = (text for anchor in source.anchors for text in texts.get(anchor, ()))
    return Counter((text, setting) for text in present for _, setting in source.occurrences(text))


def _source(raw: object) -> Source:
    return source_of(raw if isinstance(raw, bytes) else b"")


def name_parts(path: str) -> set[str]:
    """Returns a file's stem and ending. Code moves only between files that share one."""
    return set(posixpath.splitext(path.rpartition("/")[2]))
