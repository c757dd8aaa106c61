"""Asks git which files differ between commits."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from memguard.git.runner import Git, as_input, split_paths
from memguard.git.snapshot import SUBMODULE_MODE, Snapshot

_COMMITS_ASKED_AT_ONCE = 50
_RAW = ("--root", "-c", "-r", "--raw", "-z", "--no-renames", "--ignore-submodules=none")


class Difference(NamedTuple):
    """A file that a commit changes."""

    commit: str
    path: str
    old: list[str]  # The blob in each parent that has the file.
    new: str  # The blob in the commit, or "" if the commit lacks the file.
    is_submodule: bool


def differences(
    git: Git, commits: Iterable[str], pathspecs: Iterable[str] = ()
) -> Iterator[Difference]:
    """What each commit changes. For a merge, that is what differs from all of its parents.

    Two ids with a space between them compare the first commit with the second instead.
    """
    return start_differences(git, commits, pathspecs)()


def start_differences(
    git: Git, commits: Iterable[str], pathspecs: Iterable[str] = ()
) -> Callable[[], Iterator[Difference]]:
    """Starts `differences` in the background, and returns a function that waits for them."""
    wait = git.start("diff-tree", "--stdin", *_RAW, "--", *pathspecs, stdin=as_input(commits))
    return lambda: _parse(wait())


def _parse(listing: bytes) -> Iterator[Difference]:
    fields = iter(split_paths(listing))
    commit = ""
    for field in fields:
        if field[0] != ":":
            commit = field
            continue
        # The field has a mode for each side, then a blob for each side, then a status for each
        # parent. A side that lacks the file has an id of zeros.
        details = field.lstrip(":").split(" ")
        status, sides = details[-1], len(details) // 2
        old = details[sides:-2]
        if "A" in status:
            old = [blob for blob in old if blob.strip("0")]
        new = "" if "D" in status else details[-2]
        yield Difference(commit, next(fields), old, new, SUBMODULE_MODE in details)


def diff_command(base: str, snapshot: Snapshot) -> list[str]:
    """The start of the command that compares a commit with a snapshot."""
    if snapshot.commit:
        return ["diff-tree", "-r", base, snapshot.commit]
    return ["diff-index", *([] if snapshot.from_disk else ["--cached"]), base]


def first_without_file(git: Git, commits: list[str], path: str, holder: str) -> int | None:
    """The place in the list of the first commit that lacks a file, which the commit `holder` has.

    Comparing the two needs only their trees, so it works in a clone that lacks the file's content.
    """

    def look_up(questions: list[str]) -> dict[str, bool]:
        asked = {question: question.partition(":")[0] for question in questions}
        pairs = [f"{commit} {holder}" for commit in asked.values()]
        changes = differences(git, pairs, [f":(literal){path}"])
        lacking = {change.commit for change in changes if change.path == path and not change.new}
        return {question: commit in lacking for question, commit in asked.items()}

    for start in range(0, len(commits), _COMMITS_ASKED_AT_ONCE):
        batch = commits[start : start + _COMMITS_ASKED_AT_ONCE]
        questions = [f"{commit}:{path}" for commit in batch]
        is_missing = git.cache.get_or_compute("file is missing", questions, look_up)
        for place, question in enumerate(questions, start):
            if is_missing[question]:
                return place
    return None


def paths_touched_between(git: Git, base: str, tips: Iterable[str]) -> set[str]:
    """The paths that any commit changes that leads to the tips and not to the base."""
    # Where a shallow clone ends, a commit has no parent, and seems to add every file.
    known = ["--min-parents=1"] if git.is_shallow else []
    commits = git.run("rev-list", *known, *tips, f"^{base}", "--").decode().split()
    return {difference.path for difference in differences(git, commits)}
