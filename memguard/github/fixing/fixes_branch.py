"""Works out the next commit of the branch behind the pull request of fixes.

The branch should always hold the base, what people have added to the branch, and the fixes for
both. Our own earlier edits are not merged but made anew, so they can never conflict or go stale.
"""

from typing import NamedTuple

from memguard.git import objects
from memguard.git.objects import merge, paths_changed_by_hand
from memguard.git.remote import Remote
from memguard.git.runner import Git
from memguard.github.commits import Commits
from memguard.github.fixing import own_commits
from memguard.github.fixing.edits import Fixes, fixed_tree, plan_fixes, without_repeats
from memguard.github.fixing.outcome import Declined
from memguard.github.job import Job


class Branch(NamedTuple):
    base: str  # The tip of the base branch.
    tip: str | None  # None if the branch does not exist.
    merged_head: str | None  # The head of its last merged pull request, which a squash hides.


class Update(NamedTuple):
    commit: str  # What the branch is to point at.
    fixes: Fixes
    changed_by_people: list[str]
    conflicts: list[str]  # With these, the branch stays where it is.
    may_wait: bool = False  # Merging the branch as it is would give the same files.


def plan_update(job: Job, remote: Remote, branch: Branch, on_base: Fixes) -> Update:
    git = remote.git
    base, tip = branch.base, branch.tip
    if tip is None or objects.is_ancestor(git, tip, base):
        commit = own_commits.write_commit(git, fixed_tree(git, on_base), [base])
        return Update(commit, on_base, [], [])

    fork_point = objects.merge_base(git, tip, base)
    if fork_point is None:
        raise Declined("the branch of fixes shares no history with its base; delete it")
    ancestor = _last_state_in_base(git, branch, tip, fork_point)
    ours, others = own_commits.split_commits(git, tip, [base, *filter(None, [branch.merged_head])])
    touched = sorted({path for commit in others for path in paths_changed_by_hand(git, commit)})

    fixes = on_base
    if touched:
        merged = merge(git, ancestor, base, tip, touched)
        if merged.conflicts:
            return Update(tip, on_base, touched, merged.conflicts)
        tree = objects.write_tree(git, base, merged.changes)
        with_theirs = own_commits.write_commit(git, tree, [base, tip])
        fixes = plan_fixes(job, remote, Commits(None, with_theirs))
        fixes = _without_what_people_undid(git, fixes, ours, touched)

    tree = fixed_tree(git, fixes)
    if fork_point == base:
        if tree == objects.tree_of(git, tip):
            return Update(tip, fixes, touched, [])
        return Update(own_commits.write_commit(git, tree, [tip]), fixes, touched, [])
    commit = own_commits.write_commit(git, tree, [tip, base])
    return Update(commit, fixes, touched, [], _merges_to(git, fork_point, base, tip, tree))


def _last_state_in_base(git: Git, branch: Branch, tip: str, fork_point: str) -> str:
    """After a squash or a rebase, the base has more of the branch than its history tells."""
    head = branch.merged_head
    if head and objects.is_ancestor(git, fork_point, head) and objects.is_ancestor(git, head, tip):
        return head
    return fork_point


def _without_what_people_undid(
    git: Git, fixes: Fixes, ours: list[str], touched: list[str]
) -> Fixes:
    """In the files that nobody else has touched, every fix is a repeat, and is meant to be."""
    in_their_files = [edit for edit in fixes.edits if edit.path in touched]
    held_back = without_repeats(git, fixes._replace(edits=in_their_files), ours).held_back
    edits = [edit for edit in fixes.edits if edit.path not in held_back]
    return fixes._replace(edits=edits, held_back=held_back)


def _merges_to(git: Git, fork_point: str, base: str, tip: str, tree: str) -> bool:
    merged = merge(git, fork_point, base, tip)
    return not merged.conflicts and objects.write_tree(git, base, merged.changes) == tree
