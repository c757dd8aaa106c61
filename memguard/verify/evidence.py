"""Follows cited text through renames and moves, to where it is now or to the edit that ended it."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from difflib import SequenceMatcher
from functools import cache, lru_cache, partial
from itertools import islice
from textwrap import dedent
from typing import NamedTuple

from memguard import limits
from memguard.display.quoting import printable
from memguard.git.blobs import blob_contents
from memguard.git.history import PENDING, FileChange
from memguard.git.renames import similar_files
from memguard.memory.repository import Repository
from memguard.model import Comparison, Passage
from memguard.places import RECORDS
from memguard.secrets.scan import MASK, mask_part, may_hold_credentials
from memguard.system import for_git
from memguard.text import shortened
from memguard.verify.citations import Citation, Source, anchor_of, anchors_in, source_of
from memguard.verify.suspects import name_parts, settled_among

_LINES_SHOWN = 12
_WIDTH_SHOWN = 200
_LONGEST_CHAIN = 12
_SIMILAR = 0.5  # Of the tokens, for lines to be an edit of others.


class Place(NamedTuple):
    path: str
    source: Source
    span: range

    @property
    def lines(self) -> range:
        return self.source.lines_of(self.span)

    @property
    def label(self) -> str:
        """The place as `--cite` takes it."""
        return f"{self.path}:{self.lines.start + 1}-{self.lines.stop}"


class Trail(NamedTuple):
    """What became of cited text."""

    is_intact: bool
    now: Place | None = None  # The text, or what is in its place.
    before: Place | None = None  # The last version that had it, if the clone has that.

    @property
    def is_an_edit(self) -> bool:
        """Whether the lines in the text's place are clearly a new version of it."""
        if not (self.before and self.now):
            return False
        places = self.before, self.now
        old, new = (place.source.words(place.span) for place in places)
        parents = {place.source.parents_of(place.span)[-1:] for place in places}
        starts_alike = len(parents) == 1 and old[0] == new[0]
        return starts_alike and SequenceMatcher(a=old, b=new).ratio() >= _SIMILAR


def changed_among(repo: Repository, citations: Iterable[Citation]) -> set[Citation]:
    """Returns the citations whose text is no longer there."""
    cited = set(citations)
    paths = {one.path for one in cited}.difference(repo.change.touched if repo.change else ())
    settled = settled_among(repo.snapshot, paths, cited)
    doubtful = sorted((one.path, one) for one in cited if one.path not in settled)
    return {one for _, one in doubtful if not trace(repo, one).is_intact}


def trace(repo: Repository, citation: Citation) -> Trail:
    return _tracer(repo).trace(citation)


def cite(repo: Repository, place: Place) -> Citation:
    """Returns the citation of some text, by which no secret next to it can be guessed."""
    source, span = place.source, place.span
    citation = source.cite(place.path, span)
    if holds_a_secret(source, source.lines_of(source.widened(span))):
        citation = citation._replace(context="-")
    words = set(map(for_git, re.findall(r"\b[^\W\d]\w*", " ".join(source.words(span)))))
    return citation._replace(has_copies=any(_tracer(repo).copies(citation, words)))


def holds_a_secret(source: Source, lines: range) -> bool:
    return _masked(source, lines) != "\n".join(source.lines[lines.start : lines.stop])


def compare(repo: Repository, citation: Citation) -> Comparison:
    """Returns the cited lines and those in their place, safe to print."""
    _, now, before = trace(repo, citation)
    return Comparison(citation.path, before and _passage(before), now and _passage(now))


def _passage(place: Place) -> Passage:
    shown = place.lines[:_LINES_SHOWN]
    if may_hold_credentials(place.path):
        return Passage(place.path, shown.start + 1, (MASK,), len(place.lines) - 1)
    lines = dedent(_masked(place.source, shown).expandtabs(4)).split("\n")
    texts = tuple(shortened(printable(line), _WIDTH_SHOWN) for line in lines)
    return Passage(place.path, shown.start + 1, texts, len(place.lines) - len(shown))


def _masked(source: Source, lines: range) -> str:
    """Returns some lines, less what the whole file shows to be secret."""
    start = sum(len(line) + 1 for line in source.lines[: lines.start])
    end = start + len("\n".join(source.lines[lines.start : lines.stop]))
    return mask_part("\n".join(source.lines), start, end)


class _Tracer:
    """Text has moved only if the commit that took it from one file gave it to another."""

    def __init__(self, repo: Repository) -> None:
        self._snapshot, self._history, self._change = repo.snapshot, repo.history, repo.change
        self._blobs: dict[str, bytes] = {"": b""}
        self._files: dict[str, bytes] = {}
        self._anchors_in = cache(anchors_in)
        self._renames_in = cache(lambda id: similar_files(repo.history, [id], []).get(id, {}))
        self.trace = cache(partial(self._follow, moves_left=_LONGEST_CHAIN))

    def _follow(self, citation: Citation, moves_left: int) -> Trail:
        path, source = citation.path, self._current(citation.path)
        span = source.find(citation)
        if span and self._change and source.context_of(span) != citation.context:
            # This may be a later twin, so the change must leave as many as it found.
            earlier = self._before(self._read([self._pending(path)])[0]).matches(citation)
            citation = citation._replace(twins=max(len(earlier), 1))
        if span := source.find(citation):
            return Trail(True, Place(path, source, span))
        if not moves_left:
            return Trail(False)
        loss, before = next(self._losses(citation), (None, None))
        moved = self._moved(citation, loss, before) if loss and before else self._search(citation)
        if moved:
            followed = moved.source.cite(moved.path, moved.span)._replace(has_copies=True)
            return self._follow(followed, moves_left - 1)
        path = self._current_name(path)
        source = self._current(path)
        if span := source.find(citation):
            return Trail(True, Place(path, source, span))
        return Trail(False, before and _in_place_of(before, path, source), before)

    def _losses(self, citation: Citation) -> Iterator[tuple[FileChange, Place]]:
        """Yields the changes that took the text out of its file, the newest first."""
        for change in self._changes_of(citation.path):
            for source in (source_of(self._blobs[blob]) for blob in change.old):
                if (span := source.find(citation)) and not self._after(change).find(citation):
                    yield change, Place(citation.path, source, span)

    def _changes_of(self, path: str) -> Iterator[FileChange]:
        """Yields a file's changes, with their blobs read. The scope's own needs no history."""
        yield from self._read([self._pending(path)])
        changes = self._history.changes_of(path)[: limits.VERSIONS_SEARCHED]
        for start in range(0, len(changes), 20):
            yield from self._read(changes[start : start + 20])

    def _pending(self, path: str) -> FileChange:
        old = self._history.base.files.get(path)
        return FileChange(PENDING, path, (old,) if old else (), "", False)

    def _moved(self, citation: Citation, loss: FileChange, before: Place) -> Place | None:
        """Returns the text under its parent's new name, or in the file that gained it."""
        source = self._after(loss)
        if before.source.parents_of(before.span) not in source.parents:
            for span, setting in source.occurrences(citation.text):
                if setting[1:] and source.parents_of(span) not in before.source.parents:
                    return Place(loss.path, source, span)
        if Trail(False, _in_place_of(before, loss.path, source), before).is_an_edit:
            return None
        if loss.commit == PENDING:
            written = self._history.changed_since(self._history.base).written
            others = list(map(self._pending, written))
        else:
            others = self._history.changes_in([loss.commit])[loss.commit]
        by_path = {change.path: change for change in others}
        for change in self._read([by_path[path] for path in _homes(citation, by_path)]):
            if anchor_of(citation.text) in self._anchors_in(self._content(change)):
                spans = self._after(change).copies(citation)
                if len(spans) > len(self._before(change).copies(citation)):
                    return Place(change.path, self._after(change), spans[0])
        return None

    def _search(self, citation: Citation) -> Place | None:
        """Returns the one other file's text, as the clone has no version of its own with it."""
        if citation.has_copies:
            return None
        # The scope's change may have edited it in a file that it had moved to before.
        touched = self._history.changed_since(self._history.base).touched
        for change in self._read(list(map(self._pending, _homes(citation, touched)))):
            if spans := self._before(change).copies(citation):
                return Place(change.path, self._before(change), spans[0])
        places = list(islice(self.copies(citation), 2))
        return places[0] if len(places) == 1 else None

    def copies(self, citation: Citation, words: Collection[bytes] = ()) -> Iterator[Place]:
        """Yields the text in each other file that it could move to. Its `words` save time."""
        paths, anchor = _homes(citation, self._snapshot.files), anchor_of(citation.text)
        self._load(paths)
        for path in paths:
            raw = self._files[path]
            if all(word in raw for word in words) and anchor in self._anchors_in(raw):
                source = source_of(raw)
                yield from (Place(path, source, span) for span in source.copies(citation)[:1])

    def _current_name(self, path: str) -> str:
        """Follows the renames that git infers, which may come with edits."""
        for _ in range(_LONGEST_CHAIN):
            if path in self._snapshot.files or not (gone := self._history.deletions([path])):
                break
            renames = self._renames_in(gone[path].commit.id)
            if path not in renames:
                break
            path = renames[path][0]
        return path

    # Contents. What is absent or too large counts as empty.

    def _read(self, changes: list[FileChange]) -> list[FileChange]:
        blobs = {blob for change in changes for blob in (*change.old, change.new)}
        git, unread = self._snapshot.git, blobs.difference(self._blobs)
        self._blobs |= dict.fromkeys(unread, b"") | (blob_contents(git, unread) if git else {})
        self._load(change.path for change in changes if change.commit == PENDING)
        return changes

    def _load(self, paths: Iterable[str]) -> None:
        unread = set(paths).difference(self._files)
        self._files |= dict.fromkeys(unread, b"")
        for path, raw in self._snapshot.read_many(unread - self._snapshot.symlinks):
            self._files[path] = raw if isinstance(raw, bytes) else b""

    def _content(self, change: FileChange) -> bytes:
        return self._files[change.path] if change.commit == PENDING else self._blobs[change.new]

    def _before(self, change: FileChange) -> Source:
        return source_of(self._blobs[change.old[0] if change.old else ""])

    def _after(self, change: FileChange) -> Source:
        return source_of(self._content(change))

    def _current(self, path: str) -> Source:
        self._load([path])
        return source_of(self._files[path])


_tracer = lru_cache(maxsize=2)(_Tracer)


def _homes(citation: Citation, paths: Iterable[str]) -> list[str]:
    """Returns the files that cited text could move to, the nearest first."""
    origin, parts = citation.path, name_parts(citation.path)

    def distance(path: str) -> tuple[bool, int, str]:
        return name_parts(path) != parts, -len(posixpath.commonprefix([path, origin])), path

    alike = (path for path in paths if parts & name_parts(path) and not path.startswith(RECORDS))
    return sorted(set(alike) - {origin}, key=distance)[: limits.FILES_SEARCHED]


def _in_place_of(before: Place, path: str, source: Source) -> Place | None:
    """Returns the lines that a diff puts in the place of some older ones, unless they are many."""
    cited, found = before.lines, list[int]()
    for old, new in _diff(before.source, source):
        shared = range(max(old.start, cited.start), min(old.stop, cited.stop))
        if len(old) == len(new):
            found += [line - old.start + new.start for line in shared]
        elif shared and len(new) <= len(shared) + _LINES_SHOWN:
            found += new
    span = source.span_of(range(min(found), max(found) + 1)) if found else None
    return Place(path, source, span) if span else None


@lru_cache(maxsize=16)
def _diff(old: Source, new: Source) -> list[tuple[range, range]]:
    a, b = (["".join(line.split()) for line in source.lines] for source in (old, new))
    steps = SequenceMatcher(a=a, b=b).get_opcodes()
    return [(range(i, j), range(k, m)) for _, i, j, k, m in steps]
