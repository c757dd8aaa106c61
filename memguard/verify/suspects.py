"""Tells quickly which citations a change may break, from the changed files alone."""

import posixpath
from collections import Counter
from collections.abc import Collection, Mapping

from memguard.git.change import Change
from memguard.verify.citations import Citation, anchor_of, source_of
from memguard.verify.records import Record, parse, raw_records, skim


def suspects(change: Change, touched: Collection[str]) -> dict[Record, set[Citation]]:
    """Returns all citations of the records that the change writes, and those that it may break.

    Text may have moved since it was cited, so a changed file can matter under any name.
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
    lost: dict[str, set[str]] = {}  # For each text, the files and settings that lose it.
    for path, raw in change.base.read_many(paths):
        for text, setting in _settings(raw, texts) - _settings(after[path], texts):
            lost.setdefault(text, set()).update(setting, [path])

    found = {}
    for path, raw in contents.items():
        if path in touched or any(row[0] in lost for row in rows[path]):
            record = parse(path, raw)
            found[record] = {
                one
                for one in record.citations
                if path in touched
                or lost.get(one.text, set()) & {one.path, one.parent, one.context}
            }
    return {record: citations for record, citations in found.items() if citations}


def _settings(raw: object, texts: Mapping[str, set[str]]) -> Counter[tuple[str, tuple[str, ...]]]:
    """Counts the cited texts that a file has, by their settings. `texts` has them by anchor."""
    source = source_of(raw if isinstance(raw, bytes) else b"")
    present = (text for anchor in source.anchors for text in texts.get(anchor, ()))
    return Counter((text, setting) for text in present for _, setting in source.occurrences(text))


def name_parts(path: str) -> set[str]:
    """Returns a file's stem and ending. Code moves only between files that share one."""
    return set(posixpath.splitext(path.rpartition("/")[2]))
