"""Tells quickly which records a change may concern, from the changed files alone."""

import posixpath
from collections.abc import Collection

from memguard.git.change import Change
from memguard.git.snapshot import Snapshot
from memguard.places import RECORDS
from memguard.verify.citations import Citation, Source, source_of
from memguard.verify.records import Record, read_records


def suspect_records(change: Change, touched: Collection[str]) -> list[Record]:
    """Returns the records that the change writes, or from whose evidence it may take text."""
    records = read_records(change.snapshot).values()
    citations = {citation for record in records for citation in record.citations}
    cited = {citation.path for citation in citations}
    # Text may have moved since it was cited, so a changed file can matter under any name.
    names = {part for path in cited for part in _parts(path)}
    paths = [path for path in touched if not names.isdisjoint(_parts(path))]
    paths = [path for path in paths if not path.startswith(RECORDS)]
    before, after = _sources(change.base, paths), _sources(change.snapshot, paths)

    def is_in_place(citation: Citation, path: str) -> bool:
        return path in after and after[path].find(citation) is not None

    lost = {one for one in citations if one.path in touched and not is_in_place(one, one.path)}
    for path, old in before.items():
        held = (one for one in citations if one.anchor in old.places and one.path != path)
        lost.update(
            one for one in held if old.occurrences(one) and _left(one, old, after.get(path))
        )
    return [one for one in records if one.path in touched or not lost.isdisjoint(one.citations)]


def _left(citation: Citation, old: Source, new: Source | None) -> bool:
    def counts(source: Source) -> tuple[int, int]:
        return len(source.occurrences(citation)), len(source.copies(citation))

    return new is None or counts(new) != counts(old)


def are_alike(path: str, other: str) -> bool:
    """Whether code may have moved between two files: they share their ending or their stem."""
    return not set(_parts(path)).isdisjoint(_parts(other))


def _parts(path: str) -> tuple[str, str]:
    return posixpath.splitext(path.rpartition("/")[2])


def _sources(snapshot: Snapshot, paths: list[str]) -> dict[str, Source]:
    contents = snapshot.read_many(path for path in paths if path in snapshot.files)
    return {path: source_of(raw) for path, raw in contents if isinstance(raw, bytes)}
