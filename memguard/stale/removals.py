"""Names that the source declared when a note used them, and the commit that took them away."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

from memguard.markdown.document import Document
from memguard.memory.facts import Facts
from memguard.repo.history import Commit
from memguard.repo.versions import Version, Versions
from memguard.stale import cues
from memguard.stale.authorship import Authorship, Written
from memguard.stale.stance import presents_as_current
from memguard.stale.wording import Wording

_PROBES = 6  # versions of one file that are read in each round of the search
_MOST_ROUNDS = 12


class Use(NamedTuple):
    document: Document
    start: int
    text: str  # as written
    name: str  # what the source would declare

    @property
    def line(self) -> int:
        return self.document.position(self.start)[0]


class Language(NamedTuple):
    is_source: Callable[[str], bool]
    declared: Callable[[str, bytes, frozenset[str]], set[str]]  # of these names, in this file


class Removal(NamedTuple):
    use: Use
    path: str  # where it was last declared
    commit: Commit


def find_removals(
    facts: Facts, absent: Sequence[Use], language: Language
) -> tuple[list[Removal], str]:
    """The uses that are stale, and why there may be more."""
    history = facts.history
    versions = Versions(history, language.is_source)
    if not (versions.by_path or versions.in_base):
        return [], history.gap
    authorship = Authorship(history, {use.document for use in absent})
    origins = {use: authorship.origin(use.document, use.line, use.text) for use in absent}
    places = sorted({history.place(origin.first) for origin in origins.values()})
    then = [one for group in versions.by_path.values() for one in group if _spans(one, places)]
    names, in_base = frozenset(use.name for use in absent), set(versions.in_base)
    declarers: dict[str, list[Version]] = {}
    for version, content in versions.read({*then, *in_base}):
        for name in language.declared(version.path, content, names):
            declarers.setdefault(name, []).append(version)
    written = {}
    for use in absent:
        found = declarers.get(use.name, [])
        if in_base.intersection(found) and authorship.was_in_base(use.document, use.line):
            written[use] = Written.IN_BASE if facts.change else Written.BEFORE
        elif any(_spans(one, [history.place(origins[use].first)]) for one in found):
            written[use] = Written.BEFORE
    latest = {
        use.name: min(declarers[use.name], key=lambda one: (one.ended.rank, one.path))
        for use in written
    }
    last = _last_declarers(versions, latest, language)
    removals, known = [], set()
    for use, when in written.items():
        version, wording = (
            last[use.name],
            Wording(use.document, use.start, use.start + len(use.text)),
        )
        is_reworded = when is Written.BEFORE and not history.precedes(
            origins[use].last, version.ended
        )
        if presents_as_current(wording, when, is_reworded):
            removals.append(Removal(use, version.path, version.ended))
        elif is_reworded:
            known.add((use.document, use.name))
    known |= set(_told_later(absent, written, last))
    current = [one for one in removals if (one.use.document, one.use.name) not in known]
    return current, versions.gap or history.gap


def _spans(version: Version, places: list[int]) -> bool:
    """Whether the file had this content at one of these places, which are sorted."""
    after_end = bisect_right(places, version.ended.rank)
    return after_end < len(places) and places[after_end] <= version.born


def _told_later(
    uses: Sequence[Use], written: Collection[Use], removed: Collection[str]
) -> Iterator[tuple[Document, str]]:
    """A note that says anywhere that a name is gone need not repeat it at each mention."""
    for use in uses:
        if use.name in removed:
            wording = Wording(use.document, use.start, use.start + len(use.text))
            if wording.calls_it_gone or (
                use not in written and cues.has(cues.GONE, wording.sentence)
            ):
                yield use.document, use.name


def _last_declarers(
    versions: Versions, known: dict[str, Version], language: Language
) -> dict[str, Version]:
    """Searches for all names at once, so that a round costs one git process, not each name."""
    last, names = dict(known), frozenset(known)
    doubts = {name: _later(versions, version) for name, version in known.items()}
    for _ in range(_MOST_ROUNDS):
        probes = {
            name: doubt[:: -(-len(doubt) // _PROBES)] if doubt else _heirs(versions, last[name])
            for name, doubt in doubts.items()
        }
        declared = {
            version: language.declared(version.path, content, names)
            for version, content in versions.read({one for each in probes.values() for one in each})
        }
        for name, asked in probes.items():
            hit = next((one for one in asked if name in declared.get(one, ())), None)
            if doubts[name]:
                newer = asked[: asked.index(hit)] if hit else asked
                doubt = doubts[name]
                start = doubt.index(newer[-1]) + 1 if newer else 0
                doubts[name] = doubt[start : doubt.index(hit) if hit else None]
            elif hit:  # it only moved to another file
                doubts[name] = _later(versions, hit)
            else:
                del doubts[name]
            last[name] = hit or last[name]
    return last


def _later(versions: Versions, version: Version) -> list[Version]:
    known = versions.by_path.get(version.path, ())
    return [one for one in known if one.ended.rank < version.ended.rank]


def _heirs(versions: Versions, version: Version) -> list[Version]:
    """What the commit that ended a version wrote to other files."""
    written = versions.by_birth.get(version.ended.rank, ())
    return [one for one in written if one.path != version.path]
