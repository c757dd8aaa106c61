"""Asks git which files differ between commits."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memguard.git.listing import SUBMODULE_MODE
from memguard.git.runner import Git

_MOST_RENAME_CANDIDATES = 2000
_COMMITS_ASKED_AT_ONCE = 50


class Difference(NamedTuple):
    commit: str
    path: str
    old: list[str]  # The blob in each parent that has the file.
    new: str  # The blob in the commit, or "" if the commit lacks the file.
    is_submodule: bool


class Rename(NamedTuple):
    commit: str
    old_path: str
    new_path: str
    similarity: int  # In per cent.


def differences(git: Git, commits: Iterable[str]) -> Iterator[Difference]:
    """What each commit changes. For a merge, that is what differs from all of its parents.

    Two ids with a space between them compare the first commit with the second instead.
    """
    return parse_differences(list_differences(git, commits))


def list_differences(git: Git, commits: Iterable[str], pathspecs: Iterable[str] = ()) -> str:
    flags = ("--root", "-c", "-r", "--raw", "-z", "--no-renames", "--ignore-submodules=none")
    return git.query("diff-tree", "--stdin", *flags, "--", *pathspecs, lines=commits)


def parse_differences(listing: str) -> Iterator[Difference]:
    fields = iter(listing.split("\0")[:-1])
    commit = ""
    for field in fields:
        if not field.startswith(":"):
            commit = field
            continue
        # The field has a mode for each side, then a blob for each side, then a status.
        details = field.lstrip(":").split(" ")
        sides = len(details) // 2
        # A side that lacks the file has an id of zeros.
        *old, new = (blob if blob.strip("0") else "" for blob in details[sides:-1])
        is_submodule = SUBMODULE_MODE in details[:sides]
        yield Difference(commit, next(fields), [blob for blob in old if blob], new, is_submodule)


def renames(git: Git, command: list[str], commits: list[str], globs: list[str]) -> Iterator[Rename]:
    """The renames that git infers from similar content, among the files that match the globs."""
    flags = ("-z", "-M", f"-l{_MOST_RENAME_CANDIDATES}", "--name-status", "--diff-filter=R")
    fields = iter(git.query(*command, *flags, "--", *globs, lines=commits).split("\0")[:-1])
    commit = ""
    for field in fields:
        if field.startswith("R"):
            yield Rename(commit, next(fields), next(fields), int(field.removeprefix("R")))
        else:
            commit = field


def first_without_file(git: Git, commits: list[str], path: str, holder: str) -> int | None:
    """The place in the list of the first commit that lacks a file, which the commit `holder` has.

    Comparing the two needs only their trees, so it works in a clone that lacks the file's content.
    """

    def look_up(questions: list[str]) -> dict[str, bool]:
        asked = {question: question.partition(":")[0] for question in questions}
        pairs = [f"{commit} {holder}" for commit in asked.values()]
        changes = parse_differences(list_differences(git, pairs, [f":(literal){path}"]))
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
    commits = git.query("rev-list", *known, *tips, f"^{base}", "--").split()
    return {difference.path for difference in differences(git, commits)}
