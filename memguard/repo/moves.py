"""Where deleted files went. Git only infers renames, so each comes with how sure it is."""

import posixpath
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from memguard.repo.blobs import blob_sizes, read_blobs
from memguard.repo.git import GitError, split_paths
from memguard.repo.history import Event, History

_SURE_SIMILARITY = 90
_LONGEST_CHAIN = 8
_MOST_PATHS = 400  # on one command line
_MOST_CANDIDATES = "-l2000"
_EMPTY = ("e69de29bb2d1", "473a0f4c3be8")  # in SHA-1 and SHA-256


class Move(NamedTuple):
    path: str
    is_sure: bool


def follow_moves(history: History, deletions: Iterable[Event]) -> dict[str, Move]:
    """Today's path of each deleted file that lives on. One git process for each link of a chain."""
    moves: dict[str, Move] = {}
    trails = {deletion.path: (deletion, True) for deletion in deletions}
    for _ in range(_LONGEST_CHAIN):
        steps = _steps(history, {deletion for deletion, _ in trails.values()})
        onward = {}
        for path, (deletion, is_sure) in trails.items():
            step = steps.get(deletion)
            if step and step.path in history.snapshot.files:
                moves[path] = Move(step.path, is_sure and step.is_sure)
            elif step and (later := history.deletion(step.path)):
                onward[path] = later, is_sure and step.is_sure
        trails = onward
    return moves


def _steps(history: History, deletions: set[Event]) -> dict[Event, Move]:
    steps, edited = {}, []
    by_blob: dict[str, dict[str, list[str]]] = {}
    for deletion in deletions:
        commit = deletion.commit.id
        if commit not in by_blob:
            by_blob[commit] = _arrivals_by_blob(history, commit, deletions)
        copies = by_blob[commit].get(deletion.blob, [])
        if copies and not deletion.blob.startswith(_EMPTY):
            closest = sorted(copies, key=lambda path: -_likeness(path, deletion.path))
            likeness = [_likeness(path, deletion.path) for path in closest[:2]]
            steps[deletion] = Move(closest[0], is_sure=likeness[:1] != likeness[1:])
        elif by_blob[commit] and not copies:
            edited.append(deletion)
    inferred = dict(_inferred(history, edited)) if edited else {}
    found = ((deletion, inferred.get((deletion.commit.id, deletion.path))) for deletion in edited)
    return steps | {deletion: move for deletion, move in found if move}


def _arrivals_by_blob(history: History, commit: str, deletions: set[Event]) -> dict[str, list[str]]:
    arrivals: dict[str, list[str]] = {}
    for event in history.additions.get(commit, ()):
        arrivals.setdefault(event.blob, []).append(event.path)
    git = history.snapshot.git
    if git and "" in arrivals:  # moved with `mv`, and not added yet
        blobs = (deletion.blob for deletion in deletions if not deletion.commit.id)
        old = {content: blob for blob, content in read_blobs(git, blob_sizes(git, blobs))}
        kinds = tuple({_kind(deletion.path) for deletion in deletions})
        untracked = [path for path in arrivals[""] if path.endswith(kinds)][:_MOST_PATHS]
        for path, content in history.snapshot.read_many(untracked):
            if isinstance(content, bytes) and content in old:
                arrivals.setdefault(old[content], []).append(path)
    return arrivals


def _inferred(history: History, deletions: list[Event]) -> Iterator[tuple[tuple[str, str], Move]]:
    snapshot, base = history.snapshot, history.base.commit
    commits = {deletion.commit.id for deletion in deletions}
    # Files of other kinds are left out: they are the large ones that a clone may lack.
    kinds = sorted({_kind(deletion.path)[:3] for deletion in deletions})
    is_narrow = all(kind[1:].isalnum() for kind in kinds)
    paths = [f"*{kind}*" for kind in {*kinds, *_siblings(kinds)}] if is_narrow else []
    flags = ("-z", "-M", _MOST_CANDIDATES, "--name-status", "--diff-filter=R")
    questions: list[tuple[tuple[str, ...], bytes]] = []
    if listed := "".join(f"{commit}\n" for commit in commits if commit):
        questions.append((("diff-tree", "--stdin", "-r", *flags), listed.encode()))
    if "" in commits and base:
        ours = [snapshot.commit] if snapshot.commit else [] if snapshot.from_disk else ["--cached"]
        questions.append((("diff", *flags, base, *ours), b""))
    for question, stdin in questions if snapshot.git else ():
        assert snapshot.git
        try:
            fields = iter(
                split_paths(snapshot.git.query(*question, "--", *paths, stdin=stdin, globs=True))
            )
        except GitError:  # a blob is missing; the files are reported as deleted
            continue
        commit = ""
        for field in fields:
            if not field.startswith("R"):
                commit = field
                continue
            old, new = next(fields), next(fields)
            keeps_name = posixpath.basename(old) == posixpath.basename(new)
            yield (commit, old), Move(new, keeps_name or int(field[1:]) >= _SURE_SIMILARITY)


def _kind(path: str) -> str:
    return posixpath.splitext(path)[1]


def _siblings(kinds: list[str]) -> list[str]:
    """JavaScript often becomes TypeScript, and `.yml` `.yaml`."""
    families = ((".js", ".ts", ".mj", ".cj", ".mt"), (".ym", ".ya"), (".cs", ".sc"))
    return [kind for family in families if set(family) & set(kinds) for kind in family]


def _likeness(one: str, other: str) -> int:
    """How many names two paths share at their ends."""
    pairs = zip(one.split("/")[::-1], other.split("/")[::-1], strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
