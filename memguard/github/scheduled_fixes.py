"""Keeps one pull request of fixes for a whole branch up to date.

Its branch should always hold the base, what people have added to the branch, and the fixes for
both. Our own earlier edits are not merged but made anew, so they can never conflict or go stale.
"""

import re
import shlex
from collections import Counter
from typing import NamedTuple
from urllib.parse import quote

from memguard.display.quoting import quoted
from memguard.engine.report import Report
from memguard.git import objects
from memguard.git.cache import digest
from memguard.git.clone import current_branch
from memguard.git.remote import Remote
from memguard.git.runner import Git
from memguard.github.api import ApiError, PullRequest, says_the_same
from memguard.github.checking import check_commits, render_context
from memguard.github.events import Commits, is_commit_id
from memguard.github.fix_commits import (
    TITLE,
    Declined,
    Fixes,
    Outcome,
    edit_rows,
    fixed_tree,
    has_own_subject,
    paragraph_with_list,
    paragraphs,
    plan_fixes,
    push,
    split_commits,
    until_pushed,
    without_repeats,
    write_commit,
)
from memguard.github.job import Job
from memguard.model import Identity
from memguard.report import markdown
from memguard.report.impact import Impact

_BRANCH = "memguard/fixes"
_NOTHING_TO_FIX = "🔧 memguard has nothing to fix by itself."
# It starts our part of the pull request's text, and holds a digest of the fixes on offer.
_MARKER = re.compile(r"<!-- memguard-fixes:(\w*) -->")
_LEAST_REPORT_BYTES = 2000
_OPENING = (
    "memguard keeps this pull request up to date with its sure fixes. You can push to its branch: "
    "your commits stay. If you close it, no other is opened until the fixes differ."
)


class _Tips(NamedTuple):
    """Where the base and the branch of fixes are on the server."""

    base: str  # The tip of the base branch.
    tip: str | None  # None if the branch does not exist.
    merged_head: str | None  # The head of its last merged pull request, which a squash hides.


class _Update(NamedTuple):
    """The next state of the branch of fixes."""

    commit: str  # What the branch is to point at.
    fixes: Fixes
    changed_by_people: list[str]
    conflicts: list[str]  # With these, the branch stays where it is.
    may_wait: bool = False  # Merging the branch as it is would give the same files.


class ScheduledFixer:
    """Opens, updates or closes the pull request of fixes for the branch that is checked out."""

    def __init__(self, job: Job, remote: Remote) -> None:
        self._job = job
        self._remote = remote
        self._api = job.api
        self._base = _base_branch(job, remote)
        self._branch = _fixes_branch(job, self._base)

    def run(self) -> Outcome:
        """Plans and pushes. Raises Declined, ApiError or MemguardError, but not after a push."""
        return until_pushed(self._branch, self._attempt)

    def _attempt(self) -> Outcome:
        try:
            proposals = self._proposals()
        except ApiError as error:
            if not error.is_refusal:
                raise
            raise Declined("the job needs `permissions: pull-requests: write`") from error
        current = next((found for found in proposals if found.is_open), None)
        tips = self._fetch(proposals)
        if current:
            self._require_nothing_dropped(tips, current)
        on_base = plan_fixes(self._job, self._remote, Commits(None, tips.base))
        if current is None:
            if not on_base.edits:
                return Outcome(paragraphs(_NOTHING_TO_FIX, on_base.held_back_text))
            if proposals and not proposals[0].is_merged and _marker(on_base) in proposals[0].body:
                link = self._link(proposals[0].number)
                return Outcome(f"🔧 The fixes are those of {link}, which someone has closed.")
            self._require_nothing_dropped(tips, None)

        update = _plan_update(self._job, self._remote, tips, on_base)
        git = self._remote.git
        if objects.tree_of(git, update.commit) == objects.tree_of(git, tips.base):
            return self._close(current)
        head, report = self._choose_head(tips, update)
        text = self._text(current, on_base, update, report)
        pushed = ""
        if head != tips.tip:
            push(self._remote, head, self._branch, expected=tips.tip)
            pushed = head
        try:
            number = self._publish(current, text)
        except ApiError as error:
            return Outcome(obstacle=self._why_not_published(error, current), commit=pushed)
        if update.conflicts:
            obstacle = f"{self._link(number)} has commits that conflict with its base."
            return Outcome(obstacle=obstacle, pull_request=number)
        text = f"🔧 The sure fixes are in {self._link(number)}."
        return Outcome(text, commit=pushed, pull_request=number)

    def _require_nothing_dropped(self, tips: _Tips, current: PullRequest | None) -> None:
        """Raises Declined if the branch has commits that only a forced push could take off it."""
        if tips.tip is None or not _has_commits_from_elsewhere(self._remote.git, tips, tips.tip):
            return
        reason = (
            f"{quoted(self._branch)} has commits that were not made on it and that "
            f"{quoted(self._base)} lacks, as after a forced push; delete the branch, and the next "
            "run starts anew"
        )
        if current:
            try:
                self._publish(
                    current, _without_offer(current, f"⚠️ **Do not merge this:** {reason}.")
                )
            except ApiError as error:
                raise Declined(f"{reason}. Its pull request does not say so yet") from error
        raise Declined(reason)

    def _proposals(self) -> list[PullRequest]:
        """The pull requests from our branch, the newest first."""
        repository = self._job.repository
        ours = [
            pull
            for pull in self._api.pull_requests(
                head=f"{repository.partition('/')[0]}:{self._branch}"
            )
            if pull.head.repository == repository
            and self._branch in (pull.head.name, pull.head_label)
        ]
        return sorted(ours, key=lambda pull: pull.number, reverse=True)

    def _fetch(self, proposals: list[PullRequest]) -> _Tips:
        """Fetches both branches. The base may have moved since the checkout."""
        remote = self._remote
        base, tip = remote.branch(self._base), remote.branch(self._branch)
        if base is None:
            raise Declined(f"the repository has no branch {quoted(self._base)}")
        remote.require_history([base, tip] if tip else [base])
        merged = next((found for found in proposals if found.is_merged), None)
        if not (tip and merged):
            return _Tips(base, tip, None)
        # For a merged pull request, Gitea's API names the branch's present tip. The ref stays put.
        merged_head = remote.tip(f"refs/pull/{merged.number}/head") or merged.head.commit
        if not (is_commit_id(merged_head) and remote.has(merged_head)):
            return _Tips(base, tip, None)
        return _Tips(base, tip, merged_head)

    def _choose_head(self, tips: _Tips, update: _Update) -> tuple[str, Report]:
        """The next tip and its report. A moved base is merged in only if that changes either."""
        report = self._check(update.commit)
        if tips.tip and update.may_wait:
            report_as_it_is = self._check(tips.tip)
            if _findings(report_as_it_is) == _findings(report):
                return tips.tip, report_as_it_is
        return update.commit, report

    def _check(self, commit: str) -> Report:
        return check_commits(self._job, self._remote, Commits(None, commit))

    def _text(
        self, current: PullRequest | None, on_base: Fixes, update: _Update, report: Report
    ) -> str:
        """The pull request's text: what the base needs, and the report on the branch."""
        if update.conflicts:
            state = paragraph_with_list(
                "⚠️ **The fixes are not up to date.** What people added to this branch conflicts "
                "with the base. Merge the base into the branch, and settle these files:",
                [quoted(path) for path in update.conflicts],
            )
        else:
            theirs = update.changed_by_people
            ours_alone = [edit for edit in on_base.edits if edit.path not in theirs]
            state = paragraphs(
                paragraph_with_list("🔧 **Fixed here:**", edit_rows(ours_alone)),
                paragraph_with_list(
                    "People have changed these files here:", list(map(quoted, theirs))
                ),
                update.fixes.held_back_text,
            )
        opening = paragraphs(
            _preface(current), _marker(on_base), _OPENING, state, "**What remains:**"
        )
        room = markdown.COMMENT_BYTES - len(opening.encode(errors="backslashreplace"))
        # What remains is to be fixed on this branch, where our fixes are made already.
        switch = f"git fetch origin && git switch {shlex.quote(self._branch)} && git pull --ff-only"
        context = render_context(self._job, report)._replace(fetch=switch)
        return paragraphs(
            opening, markdown.compose(Impact(report), context, max(room, _LEAST_REPORT_BYTES))
        )

    def _publish(self, current: PullRequest | None, text: str) -> int:
        """Opens or updates the pull request, and returns its number."""
        attempt = 0
        while current is None:
            fields = {"title": TITLE, "head": self._branch, "base": self._base}
            try:
                return self._api.create_pull_request(body=text, **fields).number
            except ApiError as error:
                # It may have gone through after all, or another run may have been quicker.
                current = next((pull for pull in self._proposals() if pull.is_open), None)
                if current is None:
                    attempt += 1
                    error.wait_or_raise(attempt)
        if not says_the_same(current.body, text):
            self._api.update_pull_request(current.number, body=text)
        return current.number

    def _close(self, current: PullRequest | None) -> Outcome:
        if current is None:
            return Outcome(_NOTHING_TO_FIX)
        text = _without_offer(
            current, "memguard closed this pull request, as nothing is left for it to fix."
        )
        try:
            self._api.update_pull_request(current.number, state="closed", body=text)
        except ApiError as error:
            obstacle = f"Nothing is left to fix, but {self._link(current.number)} stays open"
            return Outcome(obstacle=f"{obstacle}: {_cause(error)}", pull_request=current.number)
        return Outcome(f"{_NOTHING_TO_FIX} It closed {self._link(current.number)}.")

    def _why_not_published(self, error: ApiError, current: PullRequest | None) -> str:
        where = f"The fixes are on the branch {quoted(self._branch)}"
        if current:
            return f"{where}, but the text of {self._link(current.number)} is old: {_cause(error)}"
        ends = f"{quote(self._base)}...{quote(self._branch)}"
        by_hand = f"{self._job.url}/compare/{ends}"
        return f"{where}, but have no pull request: {_cause(error)} You can open it at {by_hand}"

    def _link(self, number: int) -> str:
        return f"[#{number}]({self._job.url}/pull/{number})"


def _plan_update(job: Job, remote: Remote, tips: _Tips, on_base: Fixes) -> _Update:
    """Writes the next commit of the branch, but does not push it."""
    git = remote.git
    base, tip = tips.base, tips.tip
    if tip is None or objects.is_ancestor(git, tip, base):
        commit = write_commit(git, fixed_tree(git, on_base), [base])
        return _Update(commit, on_base, [], [])

    fork_point = objects.merge_base(git, tip, base)
    if fork_point is None:
        raise Declined("the branch of fixes shares no history with its base; delete it")
    # After a squash or a rebase, the base has more of the branch than its history tells.
    ancestor, accepted = fork_point, tips.merged_head
    if (
        accepted
        and objects.is_ancestor(git, fork_point, accepted)
        and objects.is_ancestor(git, accepted, tip)
    ):
        ancestor = accepted
    ours, others = split_commits(git, tip, [base, *filter(None, [accepted])])
    touched = sorted(
        {path for commit in others for path in objects.paths_changed_by_hand(git, commit)}
    )

    fixes = on_base
    if touched:
        merged = objects.merge(git, ancestor, base, tip, touched)
        if merged.conflicts:
            return _Update(tip, on_base, touched, merged.conflicts)
        tree = objects.write_tree(git, base, merged.changes)
        with_theirs = write_commit(git, tree, [base, tip])
        fixes = plan_fixes(job, remote, Commits(None, with_theirs))
        # In the files that nobody else has touched, every fix is a repeat, and is meant to be.
        in_their_files = [edit for edit in fixes.edits if edit.path in touched]
        undone = without_repeats(git, fixes._replace(edits=in_their_files), ours).held_back
        edits = [edit for edit in fixes.edits if edit.path not in undone]
        fixes = fixes._replace(edits=edits, held_back=undone)

    tree = fixed_tree(git, fixes)
    if fork_point == base:
        if tree == objects.tree_of(git, tip):
            return _Update(tip, fixes, touched, [])
        return _Update(write_commit(git, tree, [tip]), fixes, touched, [])
    as_it_is = objects.merge(git, fork_point, base, tip)
    may_wait = not as_it_is.conflicts and objects.write_tree(git, base, as_it_is.changes) == tree
    return _Update(write_commit(git, tree, [tip, base]), fixes, touched, [], may_wait)


def _has_commits_from_elsewhere(git: Git, tips: _Tips, tip: str) -> bool:
    """Whether the branch has commits that were not made on it, and that the base lacks.

    Work on the branch leads back to a commit of ours by first parents. What a rewritten base has
    dropped does not: it lies under our commits, or came in by a merge.
    """
    made_here = {tips.merged_head}
    for commit in objects.commits_between(git, [tips.base], tip):
        stored = objects.read_commit(git, commit)
        if not (made_here.intersection(stored.parents[:1]) or has_own_subject(stored)):
            return True
        made_here.add(commit)
    return False


def _base_branch(job: Job, remote: Remote) -> str:
    """The branch that is checked out, which `actions/checkout` can be told to choose."""
    branch = current_branch(remote.git)
    if not (branch or job.ref.startswith("refs/heads/")):
        raise Declined("the workflow runs on no branch, and a pull request needs one as its base")
    branch = branch or job.ref.removeprefix("refs/heads/")
    if branch.startswith(_BRANCH):
        raise Declined(f"{quoted(branch)} is memguard's own branch; run the workflow on its base")
    return branch


def _fixes_branch(job: Job, base: str) -> str:
    """The name of the branch of fixes. Each base, and each job of a matrix, has its own."""
    # Any other character becomes its code, so that two texts do not end up the same.
    parts = (
        "".join(sign if sign.isalnum() or sign == "-" else f"_{ord(sign):x}" for sign in text)
        for text in (base, job.comment_id)
        if text
    )
    return f"{_BRANCH}-{'+'.join(parts)}"


def _marker(fixes: Fixes) -> str:
    """The marker for these fixes. It stays the same when other lines of the files change."""
    fingerprint = digest("\n".join(sorted(edit_rows(fixes.edits))))
    return f"<!-- memguard-fixes:{fingerprint} -->"


def _preface(pull: PullRequest | None) -> str:
    """What people have written above our text."""
    return _MARKER.split(pull.body)[0].rstrip() if pull else ""


def _without_offer(pull: PullRequest, text: str) -> str:
    """A pull request's text that offers no fixes, so that closing it turns none down."""
    return paragraphs(_preface(pull), "<!-- memguard-fixes: -->", text)


def _findings(report: Report) -> Counter[Identity]:
    return Counter(finding.identity for finding in report.findings)


def _cause(error: ApiError) -> str:
    if "not permitted to create" in error.answer:
        return (
            "this repository does not let Actions create pull requests. In its settings, and in "
            "its organization's, turn on Actions > General > "
            '"Allow GitHub Actions to create and approve pull requests".'
        )
    if error.is_refusal:
        return "the job needs `permissions: pull-requests: write`."
    return f"the API answered {quoted(f'{error} {error.answer}', 400)}."
