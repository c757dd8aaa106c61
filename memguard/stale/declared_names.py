"""Finds the names that a file declared when a document mentioned them, and that were removed since.

Symbols, commands and values are such names. A `Language` says which files declare them, and how.
Every question here is about a name that the snapshot lacks, so only changed files are read.
"""

from collections.abc import Callable, Collection, Mapping
from functools import cache
from itertools import chain, pairwise
from typing import Any, NamedTuple

from memguard import limits
from memguard.errors import AbsentError
from memguard.git.blobs import blob_sizes, read_contents
from memguard.git.diffs import differences
from memguard.git.history import LACKS_OBJECTS, Commit, FileChange, History
from memguard.memory.repository import Repository
from memguard.model import NotChecked
from memguard.stale.model import Candidate, Mentions, Search, names_in
from memguard.stale.vocabulary import Absence

Question = tuple[Commit, str]  # Which files of this commit declare this name?
Version = tuple[str, str]  # A path and a blob.
Trail = tuple[str, tuple[str, ...]]  # A name, and files that declared it.

_MOST_MOVES = 12


class Language(NamedTuple):
    """Which files declare the names of one kind, and how."""

    name: str
    is_source: Callable[[str], bool]
    # Given a path, its content and some names, this gives the names that the file declares.
    declared: Callable[[str, bytes, frozenset[str]], set[str]]


def find_removed_names(
    repo: Repository, mentions: Mentions, language: Language, absent: Callable[[set[str]], Absence]
) -> Search:
    """Returns the mentions of removed names. `absent` says which names the snapshot lacks."""
    names, gap = absent(names_in(mentions))
    uses = [
        Candidate.of_name(document, mention)
        for document, own in mentions.items()
        for mention in own
        if mention.name in names and not repo.ignores_reference(mention.text)
    ]
    candidates: list[Candidate] = []
    if uses and not gap:
        candidates, gap = _trace(repo, uses, language)
    decided = {candidate.subject for candidate in candidates}
    undecided = [use for use in uses if gap and use.subject not in decided]
    return Search(
        [candidate for candidate in candidates if not repo.ignores_reference(candidate.path)],
        [NotChecked(gap, use.document.path, use.subject) for use in undecided],
    )


def _trace(
    repo: Repository, uses: list[Candidate], language: Language
) -> tuple[list[Candidate], str]:
    """Returns the uses whose name was declared when written, and why there may be more."""
    declarers, authorship = _Declarers(repo.history, language), repo.authorship
    in_base = declarers.in_base({use.subject for use in uses})
    origins = [
        (authorship.origin(use.document, use.line, use.mention.text).first, use.subject)
        for use in uses
    ]
    at_origin = declarers.at_commits(set(origins))
    gaps = {authorship.revisions_around(use.document.path).gap for use in uses}
    if not declarers.is_complete:
        gaps.add(LACKS_OBJECTS)

    trails: list[Trail] = []
    for use, origin in zip(uses, origins, strict=True):
        files = at_origin.get(origin, [])
        if use.subject in in_base and (files or authorship.was_in_base(use.document, use.line)):
            files = in_base[use.subject]
        trails.append((use.subject, tuple(files)))
    removals = declarers.removals(set(trails))
    return [
        use._replace(path=removal.path, removals=(removal,), is_in_base=use.subject in in_base)
        for use, trail in zip(uses, trails, strict=True)
        if (removal := removals.get(trail))
    ], max(gaps)


class _Declarers:
    """Tells which files declared a name at some time, and which commit removed the declaration."""

    def __init__(self, history: History, language: Language) -> None:
        assert history.snapshot.git is not None
        self._git = history.snapshot.git
        self._history = history
        self._language = language
        self.is_complete = True  # Until an answer needs a file that this clone lacks.

    def in_base(self, names: set[str]) -> dict[str, list[str]]:
        """Returns the files that declare each name in the base, if any do."""
        base = self._history.base
        changed = sorted(self._history.changed_since(base).touched & base.files.keys())
        versions = [(path, base.files[path]) for path in changed if self._language.is_source(path)]
        declared, absent = self._read(dict.fromkeys(versions, names))
        files: dict[str, list[str]] = {}
        for version in versions:
            for name in declared.get(version, ()):
                files.setdefault(name, []).append(version[0])
        self.is_complete &= not absent
        return files

    def removals(self, trails: set[Trail]) -> dict[Trail, FileChange]:
        """Returns the change that removed each name's last declaration, after any moves."""
        waiting = {trail: set(trail[1]) for trail in trails}
        seen = {trail: set(trail[1]) for trail in trails}
        found: dict[Trail, list[FileChange]] = {trail: [] for trail in trails}
        for _ in range(_MOST_MOVES):
            places = {(trail[0], path) for trail, paths in waiting.items() for path in paths}
            if not places:
                break
            removals = self._removals_from_files(places)
            questions = {(removal.commit, name) for (name, _), removal in removals.items()}
            heirs = self.at_commits(questions)
            for trail, paths in list(waiting.items()):
                name = trail[0]
                waiting[trail] = set()
                for removal in (removals[name, path] for path in paths if (name, path) in removals):
                    found[trail].append(removal)
                    waiting[trail].update(heirs.get((removal.commit, name), []))
                waiting[trail] -= seen[trail]
                seen[trail] |= waiting[trail]
        return {trail: _last(removals) for trail, removals in found.items() if removals}

    def _removals_from_files(
        self, places: set[tuple[str, str]]
    ) -> dict[tuple[str, str], FileChange]:
        """Returns for each name and file, the newest change whose parents all declare the name."""
        pending = {change.path: [change] for change in self._history.pending_changes}
        changes = {
            path: pending.get(path, []) + self._history.changes_of(path) for _, path in places
        }
        declared = self._declared_in_versions(places, changes)
        removals = {}
        for name, path in places:
            declaring = declared[name, path]
            # A merge of one side that has the name with one that has dropped it is not to blame.
            found = (
                change
                for change in changes[path]
                if change.old and declaring.issuperset(change.old) and change.new not in declaring
            )
            removal = next(found, None) or self._history.deletions([path]).get(path)
            if removal:
                removals[name, path] = removal
        return removals

    def _declared_in_versions(
        self, places: set[tuple[str, str]], changes: dict[str, list[FileChange]]
    ) -> dict[tuple[str, str], set[str]]:
        """Returns for each name and file, the blobs of that file that declare the name."""
        questions = {
            f"{blob} {path} {name}": (name, path, blob)
            for name, path in places
            for change in changes[path]
            for blob in change.old
        }

        def compute(keys: list[str]) -> dict[str, bool]:
            asked = [questions[key] for key in keys]
            names_by_version: dict[Version, set[str]] = {}
            for name, path, blob in asked:
                names_by_version.setdefault((path, blob), set()).add(name)
            declared, absent = self._read(names_by_version)
            return {
                key: name in declared.get((path, blob), ())
                for key, (name, path, blob) in zip(keys, asked, strict=True)
                if blob not in absent
            }

        topic = f"{self._language.name} declared in"
        declaring: dict[tuple[str, str], set[str]] = {place: set() for place in places}
        for key, is_declared in self._git.cache.get_or_compute(topic, questions, compute).items():
            name, path, blob = questions[key]
            if is_declared:
                declaring[name, path].add(blob)
        return declaring

    def at_commits(self, questions: set[Question]) -> dict[Question, list[str]]:
        """Returns which files declare a name in a commit."""
        topic = f"{self._language.name} declared at"
        by_key = {f"{commit.id} {name}": (commit, name) for commit, name in questions if commit.id}
        answers: dict[str, Any] = self._git.cache.get(topic, by_key)
        # An answer names the blobs that the clone lacked, and holds only while it lacks them.
        arrived = blob_sizes(self._git, (blob for _, absent in answers.values() for blob in absent))
        unknown = {
            key: question
            for key, question in by_key.items()
            if key not in answers or arrived.keys() & answers[key][1]
        }
        if unknown:
            found = self._search_commits(unknown.values())
            fresh = {key: found[question] for key, question in unknown.items()}
            self._git.cache.put(topic, fresh)
            answers |= fresh
        self.is_complete &= not any(absent for _, absent in answers.values())
        return {by_key[key]: paths for key, (paths, _) in answers.items()}

    def _search_commits(
        self, questions: Collection[Question]
    ) -> dict[Question, tuple[list[str], list[str]]]:
        """Returns the files that declare each name in its commit, and the blobs that are absent."""
        asked: dict[Commit, set[str]] = {}
        for commit, name in sorted(questions, reverse=True):
            asked.setdefault(commit, set()).add(name)
        commits = list(asked)
        lifetimes = self._lifetimes(commits)

        @cache  # Very many versions have the same lifetime, so they share one set.
        def names_asked(lifetime: tuple[range, ...]) -> frozenset[str]:
            return frozenset().union(*(asked[commits[place]] for place in chain(*lifetime)))

        declared, absent = self._read(
            {version: names_asked(lifetime) for version, lifetime in lifetimes.items()}
        )
        files: dict[Question, list[str]] = {question: [] for question in questions}
        lacking: dict[Commit, list[str]] = {commit: [] for commit in commits}
        for (path, blob), lifetime in sorted(lifetimes.items()):
            if (path, blob) not in declared and blob not in absent:
                continue
            for commit in (commits[place] for place in chain(*lifetime)):
                if blob in absent:
                    lacking[commit].append(blob)
                for name in asked[commit].intersection(declared.get((path, blob), ())):
                    files[commit, name].append(path)
        return {question: (paths, lacking[question[0]]) for question, paths in files.items()}

    def _lifetimes(self, commits: list[Commit]) -> dict[Version, tuple[range, ...]]:
        """Returns the source files that the snapshot lacks, each with the commits that have it.

        A range holds places in the list. Each commit is compared with its neighbour there, which
        differs far less from it than the snapshot does.
        """
        history = self._history
        events = {
            change.path: [(0, change.old[0])] for change in history.pending_changes if change.old
        }
        places = {commit.id: place for place, commit in enumerate(commits)}
        neighbours = pairwise([history.before_pending.commit, *places])
        for change in differences(self._git, [f"{older} {newer}" for newer, older in neighbours]):
            blob = "" if change.is_submodule else change.new
            events.setdefault(change.path, []).append((places[change.commit], blob))
        lifetimes: dict[Version, tuple[range, ...]] = {}
        for path in filter(self._language.is_source, events):
            present = history.snapshot.blob_of(path) if path in history.snapshot.files else ""
            for (start, blob), (stop, _) in pairwise([*events[path], (len(commits), "")]):
                if blob and blob != present and start < stop:
                    lifetimes[path, blob] = (*lifetimes.get((path, blob), ()), range(start, stop))
        return lifetimes

    def _read(
        self, questions: Mapping[Version, Collection[str]]
    ) -> tuple[dict[Version, set[str]], set[str]]:
        """Returns the names that each version declares, and the blobs that this clone lacks."""
        paths_by_blob: dict[str, list[str]] = {}
        # Git stores a file's versions as differences, and reads them faster one after another.
        for path, blob in sorted(questions):
            paths_by_blob.setdefault(blob, []).append(path)
        declared, absent = {}, set()
        for blob, content in read_contents(self._git, paths_by_blob, limits.SOURCE_BYTES):
            if isinstance(content, AbsentError):
                absent.add(blob)
            elif isinstance(content, bytes):
                for path in paths_by_blob[blob]:
                    names = frozenset(questions[path, blob])
                    if found := self._language.declared(path, content, names):
                        declared[path, blob] = found
        return declared, absent


def _last(removals: list[FileChange]) -> FileChange:
    """Returns the newest removal. Of several in one commit, that from a test comes last."""
    newest = max(removal.commit for removal in removals)
    last = [removal for removal in removals if removal.commit == newest]
    return min(last, key=lambda removal: ("test" in removal.path.lower(), removal.path))
