"""Tells what a change caused from what was there before it."""

import posixpath
from collections import Counter
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import NamedTuple

from memguard.errors import AbsentError
from memguard.markdown.document import Document
from memguard.memory.discovery import find_stores, store_of
from memguard.memory.note import Note
from memguard.memory.renamed_notes import Marks, marks_of, pair_renamed
from memguard.memory.repository import Repository
from memguard.memory.suppression import how_to_silence
from memguard.model import Finding, Identity, NotChecked
from memguard.rules.catalog import RULES
from memguard.rules.running import run_rules


def parents_of(repo: Repository) -> list[Repository]:
    """The facts of each commit that the change starts from. Without a scope there are none."""
    if repo.change is None:
        return []
    parents = []
    for snapshot in repo.change.parents:
        own = find_stores(snapshot, repo.settings, repo.scope.named)
        shared = [store for store in repo.store_paths if store in snapshot.folders]
        parents.append(repo.of_parent(snapshot, sorted({*own, *shared})))
    return parents


def with_changed_roles(
    paths: Collection[str], repo: Repository, parents: list[Repository]
) -> set[str]:
    """Adds the files that became memory, an index or current, although they are unchanged.

    A new link in an index, or a new import, is enough for that.
    """
    if not (paths and parents):
        return set(paths)
    changed = _roles(repo).items() - _roles(parents[0]).items()
    return {*paths, *(path for path, _ in changed)}


def mark_new(findings: list[Finding], repo: Repository, parents: list[Repository]) -> list[Finding]:
    """A finding is new unless a parent has it or cannot tell, or its own rule calls it old."""
    is_old = [finding.new is False for finding in findings]
    for parent in parents:
        in_parent = _found_in_parent(findings, repo, parent)
        is_old = [first or second for first, second in zip(is_old, in_parent, strict=True)]
    return [
        finding._replace(new=False) if old else _as_new(finding, repo)
        for finding, old in zip(findings, is_old, strict=True)
    ]


def _as_new(finding: Finding, repo: Repository) -> Finding:
    """Marks a finding as new, and makes it an error if its rule fails the change that adds it."""
    rule, finding = finding.rule, finding._replace(new=True)
    if not RULES[rule].fails_when_added or rule in repo.settings.rules:
        return finding
    if not _is_being_shared(finding.path, repo):
        return finding
    document = repo.documents_by_path.get(finding.path) or repo.garbled[finding.path]
    silence = how_to_silence(rule, document, finding.line or 0)
    allow = f'to allow it, {silence}, or set `{rule} = "advice"` under `[rules]` in the settings'
    return finding._replace(severity="error", help=f"{finding.help}; {allow}")


def _is_being_shared(path: str, repo: Repository) -> bool:
    """Whether a file is part of a commit or a branch, and not only saved on this machine."""
    if repo.change is None or not repo.change.snapshot.files.get(path):
        return False
    return bool(repo.scope.is_commit or repo.scope.since or repo.change.snapshot.commit)


def renamed_files(before: Repository, after: Repository) -> dict[str, str]:
    """The new path of each note, index and store that a change moved."""
    old, new = _files_of(before), _files_of(after)
    gone = {path: _traits(before, path, old[path]) for path in sorted(old.keys() - new.keys())}
    arrived = {path: _traits(after, path, new[path]) for path in new if gone and path not in old}
    moved = pair_renamed(
        {path: traits.marks for path, traits in gone.items()},
        {path: traits.marks for path, traits in arrived.items()},
    )
    # What is left was edited on the way, or has twins. The nearest path tells those apart.
    free = sorted(arrived.keys() - moved.values())
    for path in (path for path in gone if path not in moved):
        alike = [other for other in free if gone[path].lives_on_in(arrived[other])]
        for nearest in get_close_matches(path, alike, n=1, cutoff=0):
            moved[path] = nearest
            free.remove(nearest)
    for store in before.stores:
        renamed = [moved[path] for path in store.documents if path in moved]
        homes = {store_of(path, after.store_paths) for path in renamed}
        if store.path not in after.store_paths and len(homes) == 1:
            home = homes.pop() or ""
            for path in (store.path, *store.documents, *store.unreadable):
                new_path = posixpath.normpath(posixpath.join(home, store.relative(path)))
                moved.setdefault(path, new_path)
    return moved


def _files_of(repo: Repository) -> dict[str, Document | None]:
    """Every file of the memory, with its text if any of that can be read."""
    in_stores = [path for store in repo.stores for path in store.unreadable]
    unread = dict.fromkeys([*in_stores, *repo.others.unreadable])
    return {**unread, **repo.garbled, **repo.documents_by_path}


class _Traits(NamedTuple):
    """What a file is recognised by under another name."""

    marks: Marks
    description: str = ""
    lines: frozenset[str] = frozenset()

    def lives_on_in(self, other: "_Traits") -> bool:
        return (
            not set(self.marks).isdisjoint(other.marks)
            or "" != self.description == other.description
            or len(self.lines & other.lines) * 2 > max(len(self.lines), len(other.lines))
        )


def _traits(repo: Repository, path: str, document: Document | None) -> _Traits:
    if document is None:
        blob = repo.snapshot.files.get(path)
        return _Traits([blob] if blob else [])
    lines = frozenset(filter(None, document.lines[document.body_line :]))
    return _Traits(marks_of(document), Note(document).description, lines)


def _roles(repo: Repository) -> dict[str, str]:
    roles = {path: kind.name for path, kind in repo.other_kinds.items()}
    for store, document in repo.documents():
        if document.path in store.indexes:
            roles[document.path] = "index"
        elif repo.is_only_a_record(document.path):
            roles[document.path] = f"record of {store.path}"
        else:
            roles[document.path] = f"note of {store.path}"
    return roles


def _found_in_parent(findings: list[Finding], repo: Repository, parent: Repository) -> list[bool]:
    """Runs on the parent only the rules that found something, and only where they did."""
    moved = renamed_files(parent, repo)
    sources = _sources_of_moved_lines(findings, repo, parent, moved)
    earlier: list[Finding] = []
    gaps: list[NotChecked] = []
    for rule in dict.fromkeys(finding.rule for finding in findings):
        own = [finding for finding in findings if finding.rule == rule]
        places = {finding.path for finding in own}
        places |= {old for old, new in moved.items() if new in places}
        places |= {sources[finding] for finding in own if finding in sources}
        outcome = run_rules(parent, [RULES[rule]], parent.focus_on(places))
        earlier += outcome.findings
        gaps += outcome.not_checked

    known = Counter(
        Identity(old.rule, moved.get(old.path, old.path), old.subject) for old in earlier
    )
    rules_by_file = {(old.rule, old.path) for old in earlier}
    doubted = {Identity(gap.rule, moved.get(gap.path, gap.path), gap.subject) for gap in gaps}
    unread = _absent_from_the_clone(parent)
    answers = []
    for finding in findings:
        # Each finding of the parent accounts for one of ours, so a second of its kind is new.
        was_there = known[finding.identity] > 0
        known[finding.identity] -= 1
        came_with_its_line = (finding.rule, sources.get(finding)) in rules_by_file
        is_unread = finding.path in unread or finding.store in unread
        answers.append(was_there or came_with_its_line or finding.identity in doubted or is_unread)
    return answers


def _absent_from_the_clone(repo: Repository) -> set[str]:
    """The documents whose content this clone lacks, and the stores of which it lacks the index."""
    absent = set()
    for path, error in repo.others.unreadable.items():
        if isinstance(error, AbsentError):
            absent.add(path)
    for store in repo.stores:
        absent.update(store.absent)
        if store.index_path in store.absent:
            absent.add(store.path)
    return absent


def _sources_of_moved_lines(
    findings: list[Finding], repo: Repository, parent: Repository, moved: Mapping[str, str]
) -> dict[Finding, str]:
    """The index that a finding's line came from, as it does in a fold. Its faults come with it."""
    departed = {}
    for store in parent.stores:
        for path, index in store.indexes.items():
            now = repo.documents_by_path.get(moved.get(path, path))
            lost = Counter(index.document.lines) - Counter(now.lines if now else [])
            departed.update(dict.fromkeys(lost, path))
    sources = {}
    for finding in findings:
        document = repo.documents_by_path.get(finding.path)
        if document and finding.line and finding.line <= len(document.lines):
            source = departed.get(document.lines[finding.line - 1], finding.path)
            if moved.get(source, source) != finding.path:
                sources[finding] = source
    return sources
