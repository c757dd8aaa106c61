"""The files that say what was verified: one for each document, with hashes and paths only."""

import json
from collections.abc import Collection, Iterable
from typing import NamedTuple

from memguard.display.quoting import counted
from memguard.git.cache import digest
from memguard.git.snapshot import Snapshot
from memguard.places import RECORDS
from memguard.text import regex
from memguard.verify.citations import Citation

VERSION = 1
_HEADER = f"memguard record {VERSION}"
_ENTRY = regex(r"(true|carried|unchecked|unread) (\w{12})")
_CONFLICT_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
_CITATION = regex(
    r"  cites (\w{4}-\d{1,4}-[1-9]\d{0,3}-\w{12}) (\w{12}|-) (\w{12}) (\w{12}) ([1-9]\d{0,8}) "
    r'(unique|copied) (".+")'
)


class Entry(NamedTuple):
    """A line of the document.

    It is "true", "carried" if it was true before a fix rewrote it, "unchecked" if its reader could
    not check it, or "unread" if it only keeps citations until it is read.
    """

    text: str  # The hash of its words.
    state: str = "true"
    citations: tuple[Citation, ...] = ()

    @property
    def is_checked(self) -> bool:
        return self.state in ("true", "carried")


class Record(NamedTuple):
    """One that is damaged or of another version has no document and no entries."""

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
    """Returns the fields of each citation in a record. That is faster than `parse`."""
    return _CITATION.findall(raw.decode(errors="replace"))


def parse(path: str, raw: bytes) -> Record:
    try:
        header, named, *rows = filter(None, map(str.rstrip, raw.decode("utf-8-sig").splitlines()))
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
            entries.append(Entry(found[2], found[1]))
        elif entries and (found := _CITATION.fullmatch(row)):
            text, context, parent, parents, twins, copies, path = found.groups()
            setting = context, parent, parents, int(twins), copies == "copied"
            citations = (*entries[-1].citations, Citation(text, *setting, _unquote(path)))
            entries[-1] = entries[-1]._replace(citations=citations)
        elif not row.startswith(_CONFLICT_MARKS):
            raise ValueError(row)
    if any(row.startswith(_CONFLICT_MARKS) for row in rows):
        return tuple(entry._replace(state="unread") for entry in entries)
    return tuple(entries)


def _unquote(text: str) -> str:
    if not text.startswith('"'):
        raise ValueError(text)
    return str(json.loads(text)) if "\\" in text else text[1:-1]


def tally(entries: Collection[Entry]) -> str:
    """Says how much of a document a record vouches for."""
    checked = [entry for entry in entries if entry.is_checked]
    watched, left = sum(bool(entry.citations) for entry in checked), len(entries) - len(checked)
    summary = f"{counted(len(checked), 'line')} true, {watched:,} with evidence to watch"
    return f"{summary}; {left:,} unchecked" if left else summary


def serialize(document: str, entries: Iterable[Entry]) -> bytes:
    """Returns a record. It has no line numbers, so that an edit changes only its own rows."""
    rows = [_HEADER, f"document {json.dumps(document)}"]
    for entry in entries:
        rows.append(f"{entry.state} {entry.text}")
        rows += (
            f"  cites {one.text} {one.context} {one.parent} {one.parents} {one.twins} "
            f"{'copied' if one.has_copies else 'unique'} {json.dumps(one.path)}"
            for one in entry.citations
        )
    return "\n".join([*rows, ""]).encode()
