"""Which findings the agent itself has caused since a baseline."""

import os
import posixpath
from typing import NamedTuple

from memguard.agent.overview import signature
from memguard.agent.overview_building import project_in
from memguard.engine.reach import reach_of
from memguard.git import reflog
from memguard.git.cache import digest
from memguard.git.change import Change, uncommitted_change
from memguard.git.diffs import differences
from memguard.git.listing import at_commit, work_tree
from memguard.git.runner import Git
from memguard.git.scope import Scope
from memguard.git.snapshot import folders_of
from memguard.model import Finding

UNLISTED = "note-unindexed"


class Baseline(NamedTuple):
    """The repository as the agent found it."""

    head: str  # It is "" before the first commit.
    last_move: str
    deleted: list[str]  # The files that were deleted, and not yet committed.
    inherited: list[str]  # What the uncommitted work had made stale, or left unlisted.


class WorkTree:
    """The repository at this call of the hook."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._snapshot = work_tree(git)
        self._uncommitted = uncommitted_change(git, self._snapshot)

    def fingerprint(self) -> str:
        """It changes with the last commit, and with any file that differs from that."""
        paths = sorted(self._uncommitted.touched)
        signatures = [signature(os.path.join(self._git.root, path)) for path in paths]
        return digest(repr([self._git.heads, paths, signatures]))

    def as_baseline(self) -> Baseline:
        git = self._git
        return Baseline(
            head=git.heads[0] if git.heads else "",
            last_move=reflog.last_move(git),
            deleted=sorted(self._uncommitted.deleted),
            inherited=sorted(map(_fault, _new_findings(self._uncommitted))),
        )

    def caused_since(self, baseline: Baseline) -> list[Finding]:
        """The stale references and unlisted notes that the agent's edits and commits caused."""
        commits = self._own_commits(baseline)
        paths = self._uncommitted.written | self._uncommitted.deleted
        if commits:
            paths.update(difference.path for difference in differences(self._git, commits))
        paths.difference_update(baseline.deleted)
        if not paths:
            return []
        paths |= folders_of(paths)
        return [
            finding
            for finding in _new_findings(self._change_since(baseline, commits))
            if _fault(finding) not in baseline.inherited and _is_caused_by(finding, commits, paths)
        ]

    def _own_commits(self, baseline: Baseline) -> list[str]:
        """Those that the current branch has, the oldest first."""
        made = reflog.commits_made_since(self._git, baseline.last_move)
        if not made:
            return []
        earlier = [f"^{baseline.head}"] if baseline.head else []
        flags = ("--topo-order", "--reverse", "--ignore-missing")
        listing = self._git.run("rev-list", *flags, "HEAD", *earlier, "--")
        return [commit for commit in listing.decode().split() if commit in made]

    def _change_since(self, baseline: Baseline, commits: list[str]) -> Change:
        """From before the agent's first commit to the work tree.

        The baseline's commit is a parent too, so that what was stale there stays old news even if
        the agent has amended or undone that commit.
        """
        git = self._git
        parents = list(self._uncommitted.parents)
        if commits:
            parents[0] = at_commit(git, git.commit_id(f"{commits[0]}^"))
        is_another = baseline.head not in ("", *(parent.commit for parent in parents))
        if is_another and git.commit_id(baseline.head):
            parents.append(at_commit(git, baseline.head))
        return Change(self._snapshot, tuple(parents))


def _new_findings(change: Change) -> list[Finding]:
    project = project_in(Scope(change.snapshot, change)) if change.touched else None
    paths = reach_of(project, change).paths if project else None
    if not (project and paths):
        return []
    from memguard.agent.faults import out_of_date
    from memguard.engine import checking

    repo = checking.gather(project)
    return [
        *out_of_date(repo, paths),
        *checking.check(repo, only=[UNLISTED], paths=paths).findings,
    ]


def _fault(finding: Finding) -> str:
    """The thing that is gone, whichever note names it, or else the note that is unlisted."""
    return f"{finding.rule} {finding.subject or finding.path}"


def _is_caused_by(finding: Finding, commits: list[str], paths: set[str]) -> bool:
    if finding.commit:
        return finding.commit.id in commits
    if finding.is_stale:
        return finding.source in paths
    if finding.rule == UNLISTED:
        return finding.path in paths
    # What is left is a dead link, which is relative to its own document.
    return posixpath.basename(finding.subject) in set(map(posixpath.basename, paths))
