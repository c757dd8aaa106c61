"""Commits the sure fixes for what a pull request caused, on top of its head."""

from memguard.display.quoting import quoted
from memguard.engine.report import Report
from memguard.git import objects
from memguard.git.objects import merge
from memguard.git.remote import Remote
from memguard.github.api import Api
from memguard.github.checking import check_commits
from memguard.github.commits import Commits
from memguard.github.fixing import own_commits
from memguard.github.fixing.edits import Fixes, fixed_tree, plan_fixes, without_repeats
from memguard.github.fixing.outcome import (
    Declined,
    Outcome,
    Overtaken,
    edit_rows,
    paragraph_with_list,
    paragraphs,
)
from memguard.github.fixing.permission import require_own_branch
from memguard.github.job import Job

_MOST_COMMITS = 20  # It ends an exchange with another bot that brings a new fault each time.
_COMMITTED = "🔧 **memguard committed the sure fixes**"


class PullRequestFixer:
    def __init__(self, job: Job, remote: Remote, api: Api, checked: Commits) -> None:
        self._job = job
        self._remote = remote
        self._git = remote.git
        self._api = api
        self._checked = checked
        self._branch = job.side("head", "ref")
        self._event_head = job.side("head", "sha")
        self._is_test_merge = checked.head != self._event_head
        self._base = self._tip_of_base()
        self._settings_from = checked.settings_from

    def run(self) -> Outcome:
        """Raises Declined, ApiError and MemguardError, but never once it has pushed."""
        head = self._event_head
        self._remote.require_history([head, self._base])
        fixes = self._plan(head)
        # With a personal token, our own push starts a run. That run must not start another.
        if own_commits.is_own(self._git, head):
            paths = [edit.path for edit in fixes.edits]
            fixes = fixes.without(paths, "a run that memguard's own commit started adds no other")
            return Outcome(paragraphs(self._earlier_commit_text(head), fixes.held_back_text))
        if not fixes.edits:
            return Outcome(fixes.held_back_text)
        require_own_branch(self._job, self._api)
        for _ in range(own_commits.ATTEMPTS):
            head = self._current_head()
            if head != fixes.commit:
                fixes = self._plan(head)
            if not fixes.edits:
                text = paragraphs(self._earlier_commit_text(head), fixes.held_back_text)
                return Outcome(text, head=head, report=self._report_on(head))
            try:
                return self._push(fixes)
            except own_commits.BranchMoved:
                continue
        raise Declined("the branch keeps moving")

    def _tip_of_base(self) -> str:
        """The tip that the check used, if it used one: the branch may have moved since."""
        if self._is_test_merge:
            return self._remote.parents(self._checked.head)[0]
        ref = f"refs/heads/{self._job.side('base', 'ref')}"
        return self._checked.settings_from or self._remote.tip(ref) or self._job.side("base", "sha")

    def _fork_point(self, head: str) -> str:
        if not self._is_test_merge and self._checked.base:
            return self._checked.base
        fork_point = objects.merge_base(self._git, head, self._base)
        if fork_point is None:
            raise Declined("the branch shares no history with its base")
        return fork_point

    def _plan(self, head: str) -> Fixes:
        fork_point = self._fork_point(head)
        fixes = plan_fixes(self._job, self._remote, Commits(fork_point, head, self._settings_from))
        if not fixes.edits:
            return fixes
        earlier, _ = own_commits.split_commits(self._git, head, [fork_point])
        if len(earlier) >= _MOST_COMMITS:
            raise Declined(f"this branch has {_MOST_COMMITS} commits by memguard already")
        fixes = without_repeats(self._git, fixes, earlier)
        return self._without_conflicts(fixes, fork_point)

    def _without_conflicts(self, fixes: Fixes, fork_point: str) -> Fixes:
        """A pull request with a conflict cannot be merged, and GitHub runs no checks on it."""
        paths = [edit.path for edit in fixes.edits]
        fixed = fixed_tree(self._git, fixes)
        conflicts = merge(self._git, fork_point, self._base, fixed, paths).conflicts
        base = quoted(self._job.side("base", "ref"))
        return fixes.without(conflicts, f"it would conflict with {base}, so merge that in first")

    def _current_head(self) -> str:
        """The event's head, or a commit that memguard has since put on top of it.

        Such a commit comes from another job or an earlier attempt, and starts no run of its own.
        """
        tip = self._remote.branch(self._branch)
        if tip is None:
            raise Declined(f"the branch {quoted(self._branch)} was deleted")
        self._remote.require_history([tip])
        _, by_others = own_commits.split_commits(self._git, tip, [self._event_head])
        if by_others or not objects.is_ancestor(self._git, self._event_head, tip):
            if own_commits.is_own(self._git, tip):
                raise Overtaken(f"a later run has committed them in {tip[:7]}")
            raise Declined(f"the branch has moved on to {tip[:7]}, and that gets its own run")
        return tip

    def _push(self, fixes: Fixes) -> Outcome:
        tree = fixed_tree(self._git, fixes)
        commit = own_commits.write_commit(self._git, tree, [fixes.commit])
        # The check comes first, so that no failure can leave a pushed commit untold.
        report = self._report_on(commit)
        own_commits.push(self._remote, commit, self._branch, expected=fixes.commit)
        opening = f"{_COMMITTED} in {commit}. Pull it before you push again."
        text = paragraph_with_list(opening, edit_rows(fixes.edits)) or opening
        text = paragraphs(text, fixes.held_back_text)
        return Outcome(text, commit=commit, head=commit, report=report)

    def _report_on(self, head: str) -> Report:
        """What a run on a new head would report. GitHub has yet to make its test merge."""
        commits = Commits(self._fork_point(head), head, self._settings_from)
        if self._is_test_merge:
            merged = merge(self._git, self._event_head, self._checked.head, head)
            if not merged.conflicts:
                tree = objects.write_tree(self._git, self._checked.head, merged.changes)
                test_merge = own_commits.write_commit(self._git, tree, [self._base, head])
                commits = Commits(self._base, test_merge, self._settings_from)
        return check_commits(self._job, self._remote, commits)

    def _earlier_commit_text(self, commit: str) -> str:
        if not own_commits.is_own(self._git, commit):
            return ""
        paths = objects.paths_changed_by(self._git, commit)
        opening = f"{_COMMITTED} in {commit}, to these files:"
        return paragraph_with_list(opening, [quoted(path) for path in paths])
