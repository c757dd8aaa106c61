"""Tells quickly which citations a change may break, from the changed files alone."""

import contextlib
import posixpath
from collections import Counter
from collections.abc import Collection, Iterable

from memguard.git.change import Change
from memguard.git.snapshot import Snapshot
from memguard.places import RECORDS
from memguard.system import for_git
from memguard.verify.citations import NO_HASH, Citation, Source, source_of
from memguard.verify.records import Record, citation_from, parse, raw_records, skim


def suspects(change: Change, touched: Collection[str]) -> dict[Record, set[Citation]]:
    """Returns all citations of the records that the change writes, and those that it may break.

    Text may have moved since it was cited, so a changed file can matter under any name.
    """
    contents = raw_records(change.snapshot)
    skimmed = {path: skim(raw) for path, raw in contents.items()}
    shapes: dict[str, set[tuple[str, str]]] = {}
    cited, texts = set(), set()
    for rows in skimmed.values():
        for size, anchor, offset, text, *_, path in rows:
            shapes.setdefault(anchor, set()).add((size, offset))
            texts.add(text)
            cited.add(path)
    names = {part for path in cited for part in _parts(path[1:-1])}
    paths = [path for path in touched if not names.isdisjoint(_parts(path))]
    before, after = _sources(change.base, paths), _sources(change.snapshot, paths)

    disturbed: dict[str, list[str]] = {}  # The files in which each text is not quite as it was.
    for path, old in before.items():
        now = after[path].settings_of(shapes, texts) if path in after else Counter()
        for text in {text for text, *_ in old.settings_of(shapes, texts) - now}:
            disturbed.setdefault(text, []).append(path)

    def may_be_broken(citation: Citation) -> bool:
        files, own = disturbed.get(citation.text, []), citation.path
        if own in files:
            return own not in after or after[own].find(citation) is None
        if own not in change.snapshot.files:
            return bool(files)
        return _may_have_moved(citation, change.snapshot, map(before.__getitem__, files))

    found = {}
    for path, rows in skimmed.items():
        with contextlib.suppress(ValueError):  # A damaged record has no citations.
            cites = (citation_from(*row) for row in rows if path in touched or row[3] in disturbed)
            if own := {one for one in cites if path in touched or may_be_broken(one)}:
                found[parse(path, contents[path])] = own
    return found


def _may_have_moved(citation: Citation, snapshot: Snapshot, others: Iterable[Source]) -> bool:
    """Whether other files have the cited text itself, and not just a twin of what stayed."""
    for other in others:
        for span in other.copies(citation):
            if citation.parent != NO_HASH:
                return True
            own = dict(snapshot.read_many([citation.path]))[citation.path]
            lines = (for_git(other.lines[line].strip()) for line in other.lines_of(span))
            return not (isinstance(own, bytes) and all(line in own for line in lines))
    return False


def are_alike(path: str, other: str) -> bool:
    """Whether code may have moved between two files: they share their ending or their stem."""
    return not set(_parts(path)).isdisjoint(_parts(other))


def _parts(path: str) -> tuple[str, str]:
    return posixpath.splitext(path.rpartition("/")[2])


def _sources(snapshot: Snapshot, paths: list[str]) -> dict[str, Source]:
    present = (path for path in paths if path in snapshot.files and not path.startswith(RECORDS))
    contents = snapshot.read_many(present)
    return {path: source_of(raw) for path, raw in contents if isinstance(raw, bytes)}
