"""Commits the sure fixes for what a pull request caused, on top of its head."""

from collections.abc import Iterable

from memguard.display.quoting import quoted
from memguard.engine.report import Report
from memguard.git import objects
from memguard.git.blobs import blob_contents
from memguard.git.diffs import differences
from memguard.git.remote import Remote
from memguard.git.runner import Git
from memguard.github.api import ApiError, PullRequest, text_at
from memguard.github.checking import Commits, check_commits
from memguard.github.fix_commits import (
    Declined,
    Fixes,
    Outcome,
    Overtaken,
    fixed_tree,
    is_own,
    paragraphs,
    plan_fixes,
    push,
    split_commits,
    until_pushed,
    write_commit,
)
from memguard.github.job import Job

_MOST_COMMITS = 20  # It ends an exchange with another bot that brings a new fault each time.
_COMMITTED = "🔧 **memguard committed the sure fixes**"


class PullRequestFixer:
    """Fixes one pull request, of which `checked` are the commits that the check used."""

    def __init__(self, job: Job, remote: Remote, pull: PullRequest, checked: Commits) -> None:
        self._job = job
        self._remote = remote
        self._git = remote.git
        self._pull = pull
        self._checked = checked
        self._branch = pull.head.name
        self._event_head = pull.head.commit
        self._is_test_merge = checked.head != self._event_head
        self._settings_from = checked.settings_from
        # The base's tip that the check used, if it used one: the branch may have moved since.
        if self._is_test_merge:
            self._base = remote.parents(checked.head)[0]
        else:
            tip = checked.settings_from or remote.tip(f"refs/heads/{pull.base.name}")
            self._base = tip or pull.base.commit

    def run(self) -> Outcome:
        """Plans and pushes. Raises Declined, ApiError or MemguardError, but not after a push."""
        head = self._event_head
        self._remote.require_history([head, self._base])
        fixes = self._plan(head)
        # With a personal token, our own push starts a run. That run must not start another.
        if is_own(self._git, head):
            paths = [edit.path for edit in fixes.edits]
            fixes = fixes.without(paths, "a run that memguard's own commit started adds no other")
            return Outcome(paragraphs(self._earlier_commit_text(head), fixes.held_back_text))
        if not fixes.edits:
            return Outcome(fixes.held_back_text)
        _require_own_branch(self._job, self._pull)
        return until_pushed(self._branch, lambda: self._attempt(fixes))

    def _attempt(self, fixes: Fixes) -> Outcome:
        head = self._current_head()
        if head != fixes.commit:
            fixes = self._plan(head)
        if not fixes.edits:
            text = paragraphs(self._earlier_commit_text(head), fixes.held_back_text)
            return Outcome(text, head=head, report=self._report_on(head))
        commit = write_commit(self._git, fixed_tree(self._git, fixes), [head])
        # The check comes first, so that no failure can leave a pushed commit untold.
        report = self._report_on(commit)
        push(self._remote, commit, self._branch, expected=head)
        opening = f"{_COMMITTED} in {commit}. Pull it before you push again."
        text = paragraphs(fixes.listed_under(opening) or opening, fixes.held_back_text)
        return Outcome(text, commit=commit, head=commit, report=report)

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
        earlier, _ = split_commits(self._git, head, [fork_point])
        if len(earlier) >= _MOST_COMMITS:
            raise Declined(f"this branch has {_MOST_COMMITS} commits by memguard already")
        fixes = _without_repeats(self._git, fixes, earlier)
        # After a conflict, GitHub would run no checks.
        paths = [edit.path for edit in fixes.edits]
        fixed = fixed_tree(self._git, fixes)
        conflicts = objects.merge(self._git, fork_point, self._base, fixed, paths).conflicts
        base = quoted(self._pull.base.name)
        return fixes.without(conflicts, f"it would conflict with {base}, so merge that in first")

    def _current_head(self) -> str:
        """The event's head, or a commit that memguard has since put on top of it.

        Such a commit comes from another job or an earlier attempt, and starts no run of its own.
        """
        tip = self._remote.branch(self._branch)
        if tip is None:
            raise Declined(f"the branch {quoted(self._branch)} was deleted")
        self._remote.require_history([tip])
        _, by_others = split_commits(self._git, tip, [self._event_head])
        if by_others or not objects.is_ancestor(self._git, self._event_head, tip):
            if is_own(self._git, tip):
                raise Overtaken(f"a later run has committed them in {tip[:7]}")
            raise Declined(f"the branch has moved on to {tip[:7]}, and that gets its own run")
        return tip

    def _report_on(self, head: str) -> Report:
        """What a run on a new head would report. GitHub has yet to make its test merge."""
        commits = Commits(self._fork_point(head), head, self._settings_from)
        if self._is_test_merge:
            merged = objects.merge(self._git, self._event_head, self._checked.head, head)
            if not merged.conflicts:
                tree = objects.write_tree(self._git, self._checked.head, merged.changes)
                test_merge = write_commit(self._git, tree, [self._base, head])
                commits = Commits(self._base, test_merge, self._settings_from)
        return check_commits(self._job, self._remote, commits)

    def _earlier_commit_text(self, commit: str) -> str:
        return f"{_COMMITTED} in {commit}." if is_own(self._git, commit) else ""


def _without_repeats(git: Git, fixes: Fixes, own_commits: Iterable[str]) -> Fixes:
    """Holds back the fixes that were made before: a person or another bot has undone them."""
    edits = {edit.path: edit for edit in fixes.edits}
    undone = set()
    made = [change for change in differences(git, own_commits) if change.path in edits]
    blobs = blob_contents(git, (blob for change in made for blob in (*change.old, change.new)))
    for change in made:
        old = b"".join(blobs.get(blob, b"") for blob in change.old)
        new, edit = blobs.get(change.new, b""), edits[change.path]
        if edit.after == new or _new_lines(old, new) & _new_lines(edit.before or b"", edit.after):
            undone.add(change.path)
    return fixes.without(undone, "memguard made this fix before, and a later commit undid it")


def _new_lines(before: bytes, after: bytes) -> set[bytes]:
    return set(after.splitlines()) - set(before.splitlines()) - {b""}


def _require_own_branch(job: Job, pull: PullRequest) -> None:
    """Raises Declined unless the head is an open pull request's own branch in this repository."""
    branch, api = pull.head.name, job.api
    repository = job.event.get("repository") or job.event["pull_request"]["base"].get("repo")
    if job.is_fork:
        raise Declined("the branch is in a fork, and memguard never pushes to one")
    if pull.state == "closed":
        raise Declined("this pull request is closed")
    if branch == text_at(repository, "default_branch"):
        raise Declined(f"{quoted(branch)} is the default branch")
    try:
        is_closed = api.pull_request(pull.number).state == "closed"
        # The server would not stop a token that may bypass the rules.
        is_protected = api.is_protected(branch)
        into_it = [other for other in api.pull_requests(base=branch) if other.base.name == branch]
    except ApiError as error:
        if not error.is_refusal:
            raise
        raise Declined(
            f"{quoted(branch)} was deleted, or the API refused to say whether it is protected or "
            "shared; the job needs `permissions: contents: write` and `pull-requests: read`"
        ) from error
    if is_closed:
        raise Declined("this pull request is closed")
    if is_protected:
        raise Declined(f"{quoted(branch)} is protected")
    # An author who stacks a second pull request on the first still has the branch alone.
    if any(other.is_merged or (other.is_open and other.author != pull.author) for other in into_it):
        raise Declined(f"{quoted(branch)} is shared: other pull requests go into it")
