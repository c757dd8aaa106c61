"""The paths that notes present as current, and that git shows to be gone."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memguard.basics.patterns import Patterns
from memguard.markdown.document import Document
from memguard.markdown.links import Link, markdown_links
from memguard.markdown.spans import Span, Spans
from memguard.memory.facts import Facts
from memguard.memory.index import Index, is_inside
from memguard.memory.listing import dead_entries
from memguard.memory.store import Store
from memguard.repo.history import Commit, Event
from memguard.stale import cues
from memguard.stale.authorship import Authorship, Written
from memguard.stale.mentions import EXTENSION
from memguard.stale.paths import Paths, Reference
from memguard.stale.source import holds_old_copies
from memguard.stale.spelling import Spelling
from memguard.stale.stance import presents_as_current
from memguard.stale.wording import Wording

_NEVER_SOURCE = re.compile(r"(?:^|/)(?:node_modules|__pycache__|\.venv|venv|site-packages)(?:/|$)")
_ASSET = re.compile(
    r"(?i)\.(?:png|jpe?g|gif|mp[34]|wav|zip|gz|bin|exe|db|sqlite3?|log|dat|onnx|pt|pkl)$"
)
_MONTH = 30 * 86_400


class Stale(NamedTuple):
    reference: Reference
    path: str  # the file or folder that it meant
    deletions: list[Event]  # of that file, or of that folder's last files
    is_ambiguous: bool  # other files that are gone had this name too
    wording: Wording

    @property
    def commit(self) -> Commit:
        return self.deletions[0].commit


def unresolved(facts: Facts) -> list[Reference]:
    """The mentions that lead nowhere, less those that are another rule's or that may."""
    paths = facts.derived(Paths)
    return _to_judge(facts, (one for one in paths.references if not paths.find(one.spelling)))


def _to_judge(facts: Facts, references: Iterable[Reference]) -> list[Reference]:
    ignored = Patterns(facts.settings.ignore_references)
    stores = {path: store for store in facts.stores for path in store.documents}
    return [
        reference
        for reference in references
        if not ignored.match(reference.spelling.tail + "/" * reference.spelling.is_folder)
        and not _is_left_alone(facts, stores[reference.document.path], reference)
    ]


def stale_paths(facts: Facts) -> list[Stale]:
    candidates = list(_once_here(facts))
    git = facts.snapshot.git
    if not (candidates and git):
        return []
    # What left git but is ignored now usually still exists.
    asked = {_as_asked(one): one.path for one in candidates}
    ignored = {asked[path] for path in git.ignored(asked)}
    candidates = [
        one
        for one in candidates
        if one.path not in ignored and not cues.has(cues.UNTRACKED, cues.spaced(one.commit.subject))
    ]
    authorship = Authorship(facts.history, {one.reference.document for one in candidates})
    timed = [(one, *_timing(facts, authorship, one)) for one in candidates]
    # A note that was updated to say that a path is gone need not repeat it at each mention.
    known = {
        (one.reference.document, one.path)
        for one, written, is_reworded in timed
        if (is_reworded and one.wording.calls_it_gone)
        or (
            written in (Written.UNKNOWN, Written.AFTER)
            and cues.has(cues.GONE, one.wording.sentence)
        )
    }
    return [
        one
        for one, written, is_reworded in timed
        if written is not None
        and (one.reference.document, one.path) not in known
        and presents_as_current(one.wording, written, is_reworded, _lives_on(facts, one))
    ]


def _once_here(facts: Facts) -> Iterator[Stale]:
    paths, ignored = facts.derived(Paths), Patterns(facts.settings.ignore_references)
    references = [*facts.derived(unresolved), *_to_judge(facts, _shadowed(facts))]
    meant = _meanings(facts, {reference.spelling for reference in references})
    for reference in references:
        spelling = reference.spelling
        if not meant[spelling] or paths.is_in_submodule(spelling):
            continue
        (path, deletions), *others = meant[spelling]
        rivals = sum(events[0].commit == deletions[0].commit for _, events in others)
        is_a_kind = "/" not in spelling.tail and rivals >= 2  # such as each job's `config.json`
        if not is_a_kind and not ignored.match(path + "/" * (path not in paths.gone.files)):
            wording = Wording(reference.document, reference.mention.start, reference.mention.end)
            yield Stale(reference, path, deletions, rivals > 0, wording)


def _meanings(facts: Facts, asked: set[Spelling]) -> dict[Spelling, list[tuple[str, list[Event]]]]:
    """The gone paths that each spelling may mean, and how they went, the latest first."""
    paths = facts.derived(Paths)
    gone = {one: paths.gone.find(one) or paths.gone.find_source(one) for one in asked}
    files = {path for found in gone.values() for path in found if path in paths.gone.files}
    if files:
        facts.history.look_in_merges(sorted(files))
    meanings = {}
    for spelling, found in gone.items():
        pairs = ((path, paths.deletions(path)) for path in found if _may_mean(spelling, path))
        deleted = (pair for pair in pairs if pair[1])
        meanings[spelling] = sorted(deleted, key=lambda pair: (pair[1][0].commit.rank, pair[0]))
    return meanings


def _may_mean(spelling: Spelling, path: str) -> bool:
    is_a_copy = holds_old_copies(path.rpartition("/")[0]) and path != spelling.tail
    return not (is_a_copy or _NEVER_SOURCE.search(path))


def _shadowed(facts: Facts) -> Iterator[Reference]:
    """Full paths that are gone, although a longer path ends as they do."""
    paths = facts.derived(Paths)
    for reference in paths.references:
        tail, found = reference.spelling.tail, paths.find(reference.spelling)
        is_shorthand = "/" in tail and found and found[0].endswith("/" + tail)
        is_rooted = is_shorthand and reference.mention.text.startswith(tail)
        if is_rooted and paths.gone.find(reference.spelling) == [tail]:
            yield reference


def _lives_on(facts: Facts, stale: Stale) -> bool:
    """Whether the commit that took it away brought its name or its content somewhere else."""
    marks = facts.derived(_arrival_marks, stale.commit.id)
    return any(one.blob in marks or one.path.rpartition("/")[2] in marks for one in stale.deletions)


def _arrival_marks(facts: Facts, commit: str) -> set[str]:
    added = facts.history.additions.get(commit, ())
    return {mark for event in added for mark in (event.blob, event.path.rpartition("/")[2])}


def may_be_chance(stale: Stale) -> bool:
    """`planning/sprints` may be a route, and `shot.png` any screenshot."""
    _, mention, spelling = stale.reference
    if _ASSET.search(stale.path):
        return spelling.is_absolute or "/" not in spelling.tail
    is_spelt_out = stale.path == spelling.tail or mention.text.startswith(("@/", "./"))
    return not (is_spelt_out or spelling.is_folder or EXTENSION.search(spelling.tail))


def _timing(facts: Facts, authorship: Authorship, stale: Stale) -> tuple[Written | None, bool]:
    """When the mention was written, and whether its line was edited since the path went."""
    (document, mention, spelling), line = stale.reference, stale.reference.line
    history = facts.history
    is_in_base = stale.deletions[0].path in history.base.files
    if is_in_base and authorship.was_in_base(document, line):
        return Written.IN_BASE if facts.change else Written.BEFORE, False
    origin = authorship.origin(document, line, mention.text)
    written = authorship.written(document, origin, stale.commit)
    is_shadowed = written is not Written.BEFORE and facts.derived(Paths).find(spelling)
    if is_shadowed or (may_be_chance(stale) and not _lives_on(facts, stale)):
        return None, True
    if written is not Written.BEFORE and "/" not in spelling.tail:
        # Long after, a bare name more likely means some other file.
        now = origin.first.time if origin.first.id else facts.now
        is_late = stale.commit.id and now - stale.commit.time > _MONTH
        if is_late or spelling.is_folder or mention.start not in document.markdown.code:
            return None, True
    return written, not history.precedes(origin.last, stale.commit)


def _as_asked(stale: Stale) -> str:
    return stale.path if stale.path == stale.deletions[0].path else stale.path + "/"


def _is_left_alone(facts: Facts, store: Store, reference: Reference) -> bool:
    document, mention, _ = reference
    if store.is_retired(document.path):
        return True
    is_note = mention.text.lower().endswith(".md")
    return is_note and mention.start in facts.derived(_links_to_notes, store, document)


def _dead_entries(facts: Facts, store: Store) -> list[tuple[Index, Link]]:
    return dead_entries(facts.snapshot, facts.lineage, store)


def _links_to_notes(facts: Facts, store: Store, document: Document) -> Spans:
    """These are for `dead-link` and `index-dead-link`."""
    links = markdown_links(document, store.files)
    if index := store.indexes.get(document.path):
        links += (
            link
            for one, link in facts.derived(_dead_entries, store)
            if one is index and link.kind == "code"
        )
    return Spans(
        Span(link.start, link.end)
        for link in links
        if is_inside(link.path, store.path)
        and (document.path in store.indexes or "/" not in link.written.removeprefix("./"))
    )
