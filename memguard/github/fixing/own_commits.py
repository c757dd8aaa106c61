"""Writes the Action's commits, pushes them, and knows them again."""

from collections.abc import Sequence

from memguard.display.quoting import quoted
from memguard.git import objects
from memguard.git.remote import Remote, RemoteError
from memguard.git.runner import Git
from memguard.github.fixing.outcome import Declined

ATTEMPTS = 3  # How often the work is planned, if the branch keeps moving under it.
_AUTHOR = "github-actions[bot] <41898282+github-actions[bot]@users.noreply.github.com>"
_SUBJECT = "Mend the agents' memory"
_MERGE_SUBJECT = "Merge the base, and mend the agents' memory"
_TRAILER = "Fixed-by: memguard"


class BranchMoved(Exception):
    """The branch is no longer where it was when the commit was planned."""


def write_commit(git: Git, tree: str, parents: Sequence[str]) -> str:
    """The message quotes nobody, since GitHub acts on `[skip ci]` and `closes #1` even in code."""
    subject = _MERGE_SUBJECT if len(parents) > 1 else _SUBJECT
    body = "These are the edits of `memguard fix`."
    return objects.write_commit(git, tree, parents, _AUTHOR, f"{subject}\n\n{body}\n\n{_TRAILER}")


def is_own(git: Git, commit: str) -> bool:
    """A commit that a person has amended or rebased has another committer, and is theirs."""
    header, _, message = git.run("cat-file", "commit", commit).partition(b"\n\n")
    is_our_committer = f"\ncommitter {_AUTHOR} ".encode() in header
    return is_our_committer and message.endswith(f"\n{_TRAILER}\n".encode())


def split_commits(git: Git, tip: str, known: Sequence[str]) -> tuple[list[str], list[str]]:
    """Our commits and those of others, among all that lead to `tip` but not to any of `known`."""
    ours: list[str] = []
    others: list[str] = []
    for commit in git.run("rev-list", tip, "--not", *known, "--").decode().split():
        if is_own(git, commit):
            ours.append(commit)
        else:
            others.append(commit)
    return ours, others


def push(remote: Remote, commit: str, branch: str, expected: str | None) -> None:
    """Raises BranchMoved unless the branch is at `expected`, and Declined if the server refuses."""
    try:
        remote.push(commit, branch, expected)
    except RemoteError as error:
        tip = remote.branch(branch)
        if tip == commit:
            return  # Only the answer got lost.
        if tip != expected:
            raise BranchMoved from error
        raise Declined(
            f"the push to {quoted(branch)} failed with {quoted(str(error), 400)}. The job needs "
            "`permissions: contents: write`, which Dependabot's runs lack by default, and no rule "
            "may protect the branch"
        ) from error


def has_commits_from_elsewhere(git: Git, tip: str, base: str, merged_head: str | None) -> bool:
    """Whether the branch has commits that were not made on it, and that the base lacks.

    Work on the branch leads back to a commit of ours by first parents. What a rewritten base has
    dropped does not: it lies under our commits, or came in by a merge.
    """
    listing = git.run("rev-list", "--topo-order", "--reverse", "--parents", tip, f"^{base}", "--")
    made_here = {merged_head}
    for line in listing.decode().splitlines():
        commit, *parents = line.split()
        if not (made_here.intersection(parents[:1]) or _has_our_message(git, commit)):
            return True
        made_here.add(commit)
    return False


def _has_our_message(git: Git, commit: str) -> bool:
    """It stays when a person amends or rebases the commit."""
    message = git.run("cat-file", "commit", commit).partition(b"\n\n")[2]
    return message.decode(errors="replace").partition("\n")[0] in (_SUBJECT, _MERGE_SUBJECT)
