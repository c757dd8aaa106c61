"""The files that say what was verified: one for each document, with hashes and paths only."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from memguard.git.cache import digest
from memguard.git.snapshot import Snapshot
from memguard.places import RECORDS
from memguard.text import regex
from memguard.verify.citations import Citation

VERSION = 1
_HEADER = f"memguard record {VERSION}"
_ENTRY = regex(r"(true|unchecked) ([1-9]\d{0,8}) (\w{12})")
_CITATION = regex(
    r"  cites ([1-9]\d{0,8}) (\w{4})@(\d{1,9}) (\w{12})\*([1-9]\d{0,8}) ([\w-]+)\*(\d{1,9}) "
    r'([\w-]+)\*(\d{1,9}) (unique|copied) (".+")'
)


class Entry(NamedTuple):
    """A line of the document, as it was read."""

    size: int  # In words.
    text: str  # Their hash.
    citations: tuple[Citation, ...] = ()
    is_checked: bool = True


class Record(NamedTuple):
    """One that is damaged, in conflict or of another version has no document and no entries."""

    path: str
    raw: bytes
    document: str = ""
    entries: tuple[Entry, ...] = ()

    @property
    def citations(self) -> list[Citation]:
        return [citation for entry in self.entries for citation in entry.citations]

    @property
    def is_newer(self) -> bool:
        """Whether a later memguard wrote it."""
        found = regex(r"memguard record (\d{1,9})\s").match(self.raw[:40].decode(errors="replace"))
        return found is not None and int(found[1]) > VERSION


def record_path(document: str) -> str:
    """Returns where a document's record is. No client, ignore rule or file system minds a hash."""
    return RECORDS + digest(document)[:16]


def raw_records(snapshot: Snapshot) -> dict[str, bytes]:
    """Returns the content of every record, by its own path."""
    paths = {path for path in snapshot.files if path.startswith(RECORDS)} - snapshot.symlinks
    return {path: raw for path, raw in snapshot.read_many(paths) if isinstance(raw, bytes)}


def read_records(snapshot: Snapshot) -> list[Record]:
    return [parse(path, raw) for path, raw in sorted(raw_records(snapshot).items())]


def skim(raw: bytes) -> list[tuple[str, ...]]:
    """Returns the fields of each citation, for `citation_from`. That is faster than `parse`."""
    return _CITATION.findall(raw.decode(errors="replace"))


def parse(path: str, raw: bytes) -> Record:
    try:
        header, named, *rows = filter(None, raw.decode("utf-8-sig").splitlines())
        document = _unquote(named.removeprefix("document "))
        if header == _HEADER and record_path(document) == path:
            return Record(path, raw, document, _entries(rows))
    except ValueError:
        pass
    return Record(path, raw)


def _entries(rows: list[str]) -> tuple[Entry, ...]:
    entries: list[Entry] = []
    for row in rows:
        if found := _ENTRY.fullmatch(row):
            entries.append(Entry(int(found[2]), found[3], (), found[1] == "true"))
        elif entries and (found := _CITATION.fullmatch(row)):
            last = entries[-1]
            entries[-1] = last._replace(citations=(*last.citations, citation_from(*found.groups())))
        else:
            raise ValueError(row)
    return tuple(entries)


def citation_from(*fields: str) -> Citation:
    """Raises ValueError."""
    size, anchor, offset, text, texts, context, contexts, parent, parents, copies, path = fields
    place = _unquote(path), int(size), anchor, int(offset)
    hashes = text, int(texts), context, int(contexts), parent, int(parents)
    return Citation(*place, *hashes, copies == "copied")


def _unquote(text: str) -> str:
    if not text.startswith('"'):
        raise ValueError(text)
    return str(json.loads(text)) if "\\" in text else text[1:-1]


def serialize(document: str, entries: Iterable[Entry]) -> bytes:
    """Returns a record. It has no line numbers, so that an edit changes only its own rows."""
    rows = [_HEADER, f"document {json.dumps(document)}"]
    for entry in entries:
        rows.append(f"{'true' if entry.is_checked else 'unchecked'} {entry.size} {entry.text}")
        rows += (
            f"  cites {one.size} {one.anchor}@{one.offset} {one.text}*{one.text_count} "
            f"{one.context}*{one.context_count} {one.parent}*{one.parent_count} "
            f"{'copied' if one.has_copies else 'unique'} {json.dumps(one.path)}"
            for one in entry.citations
        )
    return "\n".join([*rows, ""]).encode()
