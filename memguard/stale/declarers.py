"""Which files declared a name at some time, and which commit took the declaration away.

Every question here is about names that the snapshot lacks. So a file that declared one has changed
since, and the files that have not changed need not be read.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

from memguard import limits
from memguard.git.blobs import blob_sizes, read_blobs
from memguard.git.diffs import differences
from memguard.git.history import Commit, FileChange, History

Question = TypeVar("Question")
Version = tuple[str, str]  # A path and a blob.
Trail = tuple[str, tuple[str, ...]]  # A name, and files that declared it.

_MOST_MOVES = 12


class Language(NamedTuple):
    name: str
    is_source: Callable[[str], bool]
    # Given a path, its content and some names, this gives the names that the file declares.
    declared: Callable[[str, bytes, frozenset[str]], set[str]]


class Answers(NamedTuple, Generic[Question]):
    files: dict[Question, list[str]]  # A question that no file answers is left out.
    is_complete: bool  # False if this clone lacks some of the files.


class Declarers:
    def __init__(self, history: History, language: Language) -> None:
        assert history.snapshot.git is not None
        self._git = history.snapshot.git
        self._history = history
        self._language = language

    def in_base(self, names: set[str]) -> Answers[str]:
        base = self._history.base
        changed = sorted(self._history.changed_since(base).touched & base.files.keys())
        versions = [(path, base.files[path]) for path in changed if self._language.is_source(path)]
        declared, absent = self._read(dict.fromkeys(versions, names))
        files: dict[str, list[str]] = {}
        for version in versions:
            for name in declared.get(version, ()):
                files.setdefault(name, []).append(version[0])
        return Answers(files, not absent)

    def removals(self, trails: set[Trail]) -> dict[Trail, FileChange]:
        """The change that took each name's last declaration away, after any moves between files."""
        waiting = {trail: set(trail[1]) for trail in trails}
        seen = {trail: set(trail[1]) for trail in trails}
        found: dict[Trail, list[FileChange]] = {trail: [] for trail in trails}
        for _ in range(_MOST_MOVES):
            places = {(trail[0], path) for trail, paths in waiting.items() for path in paths}
            if not places:
                break
            removals = self._removals_from_files(places)
            questions = {(removal.commit, name) for (name, _), removal in removals.items()}
            heirs = self.at_commits(questions).files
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
        """For each name and file, the newest change whose parents all declare the name."""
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
        """For each name and file, the blobs of that file that declare the name."""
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

    def at_commits(self, questions: set[tuple[Commit, str]]) -> Answers[tuple[Commit, str]]:
        """Which files declare a name in a commit."""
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
            versions = self._changed_since({commit for commit, _ in unknown.values()})
            declared, absent = self._read(_names_by_version(unknown.values(), versions))
            declaring: dict[Commit, dict[str, list[str]]] = {commit: {} for commit in versions}
            for commit, group in versions.items():
                for version in sorted(declared.keys() & group):
                    for name in declared[version]:
                        declaring[commit].setdefault(name, []).append(version[0])
            lacking = {
                commit: [blob for _, blob in group if blob in absent]
                for commit, group in versions.items()
            }
            fresh = {
                key: (declaring[commit].get(name, []), lacking[commit])
                for key, (commit, name) in unknown.items()
            }
            self._git.cache.put(topic, fresh)
            answers |= fresh
        files = {by_key[key]: paths for key, (paths, _) in answers.items() if paths}
        return Answers(files, not any(absent for _, absent in answers.values()))

    def _changed_since(self, commits: set[Commit]) -> dict[Commit, list[Version]]:
        """The source files of each commit that the snapshot no longer has in that form."""
        last = self._history.before_pending
        pending = {
            change.path: change.old[0] for change in self._history.pending_changes if change.old
        }
        blobs = {commit.id: dict(pending) for commit in commits}
        for difference in differences(self._git, (f"{commit} {last.commit}" for commit in blobs)):
            blobs[difference.commit][difference.path] = (
                "" if difference.is_submodule else difference.new
            )
        return {commit: self._of_source(blobs[commit.id].items()) for commit in commits}

    def _of_source(self, versions: Iterable[Version]) -> list[Version]:
        return [(path, blob) for path, blob in versions if blob and self._language.is_source(path)]

    def _read(
        self, questions: Mapping[Version, Collection[str]]
    ) -> tuple[dict[Version, set[str]], set[str]]:
        """Which of the names asked each version declares, and the blobs that this clone lacks."""
        paths_by_blob: dict[str, list[str]] = {}
        # Git stores a file's versions as differences, and reads them faster one after another.
        for path, blob in sorted(questions):
            paths_by_blob.setdefault(blob, []).append(path)
        sizes = blob_sizes(self._git, paths_by_blob)
        declared = {}
        for blob, content in read_blobs(self._git, sizes, limits.SOURCE_BYTES):
            for path in paths_by_blob[blob]:
                names = frozenset(questions[path, blob])
                if found := self._language.declared(path, content, names):
                    declared[path, blob] = found
        return declared, paths_by_blob.keys() - sizes.keys()


def _names_by_version(
    questions: Iterable[tuple[Commit, str]], versions: Mapping[Commit, list[Version]]
) -> dict[Version, frozenset[str]]:
    """A version is searched only for the names that are asked of the commits that have it."""
    names_by_commit: dict[Commit, set[str]] = {}
    for commit, name in questions:
        names_by_commit.setdefault(commit, set()).add(name)
    # Very many versions have the same names, so they share one set.
    union = cache(frozenset[str].union)
    names_by_version: dict[Version, frozenset[str]] = {}
    for commit, group in versions.items():
        names = frozenset(names_by_commit[commit])
        for version in group:
            names_by_version[version] = union(names_by_version.get(version, names), names)
    return names_by_version


def _last(removals: list[FileChange]) -> FileChange:
    """Of several files that one commit took the name from, a test is the least telling."""
    newest = max(removal.commit for removal in removals)
    last = [removal for removal in removals if removal.commit == newest]
    return min(last, key=lambda removal: ("test" in removal.path.lower(), removal.path))
