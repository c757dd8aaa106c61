"""Paths that git once held."""

import re
from collections.abc import Iterator

from memguard.basics.findings import Finding, NotChecked
from memguard.basics.patterns import Patterns
from memguard.display.quoting import quoted
from memguard.markdown.document import Document
from memguard.memory.facts import Facts
from memguard.memory.suppression import choices
from memguard.repo.history import FileChange
from memguard.stale import cues, triggers
from memguard.stale.model import Candidate, Mention, Mentions, ReferenceKind, Search
from memguard.stale.path_lookup import (
    Reference,
    find_gone,
    is_in_submodule,
    look_up,
    without_exempt,
)
from memguard.stale.path_syntax import EXTENSION, find_mentions, queries_of
from memguard.stale.rewriting import plan_rewrites
from memguard.stale.source import holds_old_copies

_NEVER_SOURCE = re.compile(r"(?:^|/)(?:node_modules|__pycache__|\.venv|venv|site-packages)(?:/|$)")
_ASSET = re.compile(
    r"(?i)\.(?:png|jpe?g|gif|mp[34]|wav|zip|gz|bin|exe|db|sqlite3?|log|dat|onnx|pt|pkl)$"
)


def mentions_in(document: Document) -> Iterator[Mention]:
    return (mention for mention in find_mentions(document.text) if queries_of(mention.text))


def triggers_of(mention: Mention) -> Iterator[str]:
    for query in queries_of(mention.text):
        # A new top folder can make a path look like one of ours, which `unknown-path` reports.
        yield triggers.path_goes(query.tail.partition("/")[0])
        yield triggers.path_goes(query.tail.rpartition("/")[2])


def find_candidates(facts: Facts, mentions: Mentions) -> Search:
    references = look_up(facts, mentions)
    suspects = [
        reference
        for reference in references
        if not reference.found or _is_shadowed(facts, reference)
    ]
    suspects = without_exempt(facts, suspects)
    meanings = [_meanings(facts, reference) for reference in suspects]
    removals = _removals(facts, {path for paths in meanings for path in paths})
    candidates = []
    gaps = []
    for reference, paths in zip(suspects, meanings, strict=True):
        place = (reference.document.path, reference.query.tail)
        if is_in_submodule(facts, reference.query):
            gaps.append(NotChecked("paths inside a submodule", *place))
        elif candidate := _candidate(facts, reference, paths, removals):
            candidates.append(candidate)
        elif facts.history.gap and not reference.found:
            gaps.append(NotChecked(facts.history.gap, *place))
    return Search(_marked_if_living_on(facts, _without_local_files(facts, candidates)), gaps)


def describe(facts: Facts, stale: list[Candidate]) -> Iterator[Finding]:
    """One finding for each line and path, although a link may spell the path twice."""
    reported = set()
    for candidate, successor, replacement in plan_rewrites(facts, stale):
        mention, commit = candidate.mention, candidate.commit.label
        meant = mention.text if "{" in mention.text else candidate.path
        if (candidate.document, candidate.line, meant) in reported:
            continue
        reported.add((candidate.document, candidate.line, meant))
        name = quoted(mention.text)
        if candidate.path != mention.text.removeprefix("./").rstrip("/"):
            name += f" ({quoted(candidate.path)})"
        if successor is None:
            happened = f"was deleted in {commit}"
            remedy = choices("stale-path")
        elif successor.is_sure:
            happened = f"was renamed to {quoted(successor.path)} in {commit}"
            remedy = "name the new path"
        else:
            happened = f"was deleted in {commit}, and may live on as {quoted(successor.path)}"
            remedy = "see whether the note holds for that file; " + choices("stale-path")
        yield Finding(
            candidate.document.path,
            candidate.line,
            f"{name} {happened}; the agent will look for it in vain",
            remedy,
            column=candidate.document.position(mention.start)[1],
            subject=candidate.subject,
            reference=mention.text,
            happened=happened,
            fixable=bool(replacement),
        )


def _is_shadowed(facts: Facts, reference: Reference) -> bool:
    """Whether the path as written is gone, although another path ends as it does."""
    tail = reference.query.tail
    if "/" not in tail or not reference.mention.text.startswith(tail):
        return False
    as_written = f"{reference.package}/{tail}" if reference.package else tail
    if reference.found == [as_written] or not f"/{reference.found[0]}".endswith(f"/{tail}"):
        return False
    return find_gone(facts, reference.query, reference.package) in ([as_written], [tail])


def _meanings(facts: Facts, reference: Reference) -> list[str]:
    """The paths that are gone and that a reference may mean."""
    tail = reference.query.tail
    meanings = []
    for path in find_gone(facts, reference.query, reference.package):
        is_an_old_copy = path != tail and holds_old_copies(path.rpartition("/")[0])
        if not (is_an_old_copy or _NEVER_SOURCE.search(path)):
            meanings.append(path)
    submodules = facts.history.gone_submodules
    return meanings or [folder for folder in submodules if tail.startswith(f"{folder}/")]


def _removals(facts: Facts, paths: set[str]) -> dict[str, tuple[FileChange, ...]]:
    """How each file went, or the last files of each folder."""
    if not paths:
        return {}
    gone = facts.gone_paths
    files = {path: [path] if path in gone.files else gone.files_under(path) for path in paths}
    deletions = facts.history.deletions(file for group in files.values() for file in group)
    removals = {}
    for path, group in files.items():
        changes = [deletions[file] for file in group if file in deletions]
        if changes:
            newest = max(change.commit for change in changes)
            removals[path] = tuple(change for change in changes if change.commit == newest)
    return removals


def _candidate(
    facts: Facts,
    reference: Reference,
    meanings: list[str],
    removals: dict[str, tuple[FileChange, ...]],
) -> Candidate | None:
    """Of several meanings, the one that went last is taken."""
    known = [path for path in meanings if path in removals]
    if not known:
        return None
    newest = max(removals[path][0].commit for path in known)
    path, *rivals = [path for path in known if removals[path][0].commit == newest]
    tail = reference.query.tail
    if "/" not in tail and len(rivals) >= 2:  # It names a kind of file, such as `config.json`.
        return None
    base, first_file = facts.history.base, removals[path][0].path
    return Candidate(
        reference.document,
        reference.mention,
        subject=path if path in facts.history.gone_submodules else tail,
        path=path,
        removals=removals[path],
        is_in_base=first_file in base.files or first_file in base.submodules,
        is_shadowed=bool(reference.found),
        is_ambiguous=bool(rivals),
        may_be_chance=_may_be_chance(reference, path),
        is_bare_name="/" not in tail,
    )


def _may_be_chance(reference: Reference, path: str) -> bool:
    """`planning/sprints` may be a route, and `shot.png` any screenshot."""
    query = reference.query
    if _ASSET.search(path):
        return query.is_absolute or "/" not in query.tail
    is_spelt_out = path == query.tail or reference.mention.text.startswith(("@/", "./"))
    return not (is_spelt_out or query.is_folder or EXTENSION.search(query.tail))


def _without_local_files(facts: Facts, candidates: list[Candidate]) -> list[Candidate]:
    """What git or the settings ignore, and what a commit only untracked, usually still exists."""
    git = facts.snapshot.git
    if not (candidates and git):
        return []
    spelt = {
        candidate.path: candidate.path
        if candidate.path in facts.gone_paths.files
        else f"{candidate.path}/"
        for candidate in candidates
    }
    ignored_by_git = git.ignored(spelt.values())
    ignored_by_settings = Patterns(facts.settings.ignore_references)
    return [
        candidate
        for candidate in candidates
        if spelt[candidate.path] not in ignored_by_git
        and not ignored_by_settings.match(spelt[candidate.path])
        and not cues.has(cues.UNTRACKED, cues.spaced(candidate.commit.subject))
    ]


def _marked_if_living_on(facts: Facts, candidates: list[Candidate]) -> list[Candidate]:
    arrivals = {}
    for commit, changes in facts.history.changes_in({c.commit for c in candidates}).items():
        added = [change for change in changes if change.is_addition]
        names = {change.path.rpartition("/")[2] for change in added}
        arrivals[commit] = names | {change.new for change in added if change.new}
    marked = []
    for candidate in candidates:
        arrived = arrivals[candidate.commit]
        lives_on = any(
            removal.old[0] in arrived or removal.path.rpartition("/")[2] in arrived
            for removal in candidate.removals
        )
        marked.append(candidate._replace(lives_on=lives_on))
    return marked


PATHS = ReferenceKind("stale-path", mentions_in, triggers_of, find_candidates, describe)
