"""Keeps one pull request of fixes for a whole branch up to date.

Its branch holds the base and the fixes for it. Our own earlier edits are not merged but made anew,
so they can never conflict or go stale. A branch that anyone else has added to is left alone.
"""

import re
import shlex
from urllib.parse import quote

from memguard.display.quoting import quoted
from memguard.git import objects
from memguard.git.cache import digest
from memguard.git.clone import current_branch
from memguard.git.remote import Remote
from memguard.github.api import ApiError, PullRequest, says_the_same
from memguard.github.checking import Commits, check_commits, render_context
from memguard.github.fix_commits import (
    TITLE,
    Declined,
    Fixes,
    Outcome,
    fixed_tree,
    paragraphs,
    plan_fixes,
    push,
    split_commits,
    until_pushed,
    write_commit,
)
from memguard.github.job import Job
from memguard.report import markdown
from memguard.report.impact import Impact

_BRANCH = "memguard/fixes"
_NOTHING_TO_FIX = "🔧 memguard has nothing to fix by itself."
# It starts our part of the pull request's text, and holds a digest of the fixes on offer.
_MARKER = re.compile(r"<!-- memguard-fixes:(\w*) -->")
_NO_OFFER = "<!-- memguard-fixes: -->"  # To close a pull request with this turns no fixes down.
_LEAST_REPORT_BYTES = 2000
_OPENING = (
    "memguard keeps this pull request up to date with its sure fixes, until someone else pushes to "
    "its branch. If you close it, no other is opened until the fixes differ."
)


class ScheduledFixer:
    """Opens, updates or closes the pull request of fixes for the branch that is checked out."""

    def __init__(self, job: Job, remote: Remote) -> None:
        self._job = job
        self._remote = remote
        self._git = remote.git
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
        # The base may have moved since the checkout.
        base, tip = self._remote.branch(self._base), self._remote.branch(self._branch)
        if base is None:
            raise Declined(f"the repository has no branch {quoted(self._base)}")
        self._remote.require_history([base, tip] if tip else [base])
        fixes = plan_fixes(self._job, self._remote, Commits(None, base))
        if current is None:
            if not fixes.edits:
                return Outcome(paragraphs(_NOTHING_TO_FIX, fixes.held_back_text))
            if proposals and not proposals[0].is_merged and _marker(fixes) in proposals[0].body:
                link = self._link(proposals[0].number)
                return Outcome(f"🔧 The fixes are those of {link}, which someone has closed.")
        # A merge that git made by itself, as the update button does, adds nothing.
        if tip:
            for commit in split_commits(self._git, tip, [base])[1]:
                if not objects.is_automatic_merge(self._git, commit):
                    return self._leave_alone(current, tip, commit)
        if current and not fixes.edits:
            return self._close(current)
        return self._propose(current, tip, fixes)

    def _propose(self, current: PullRequest | None, tip: str | None, fixes: Fixes) -> Outcome:
        head = self._next_head(tip, fixes)
        fixed = fixes.listed_under("🔧 **Fixed here:**")
        state = paragraphs(_marker(fixes), _OPENING, fixed, fixes.held_back_text)
        text = self._text(current, state, head)
        pushed = "" if head == tip else head
        if pushed:
            push(self._remote, head, self._branch, expected=tip)
        try:
            number = self._publish(current, text)
        except ApiError as error:
            return Outcome(obstacle=self._why_not_published(error, current), commit=pushed)
        text = f"🔧 The sure fixes are in {self._link(number)}."
        return Outcome(text, commit=pushed, pull_request=number)

    def _next_head(self, tip: str | None, fixes: Fixes) -> str:
        """Returns the tip if merging it gives the fixed files, or else writes a commit on it."""
        git, base = self._git, fixes.commit
        tree = fixed_tree(git, fixes)
        if tip is None or (fork_point := objects.merge_base(git, tip, base)) == tip:
            return write_commit(git, tree, [base])
        if fork_point is None:
            raise Declined("the branch of fixes shares no history with its base; delete it")
        merged = objects.merge(git, fork_point, base, tip)
        if not merged.conflicts and objects.write_tree(git, base, merged.changes) == tree:
            return tip
        return write_commit(git, tree, [tip] if fork_point == base else [tip, base])

    def _leave_alone(self, current: PullRequest | None, tip: str, commit: str) -> Outcome:
        reason = (
            f"{quoted(self._branch)} has commits that memguard did not make and that "
            f"{quoted(self._base)} lacks, such as {commit[:7]}, so it is left alone. Merge it "
            "only if you know them: a forced push may have taken them off the base. Then, or "
            "instead, delete the branch, and the next run starts anew"
        )
        if current is None:
            raise Declined(reason)
        self._publish(current, self._text(current, f"{_NO_OFFER}\n\n⚠️ {reason}.", tip))
        return Outcome(obstacle=f"{reason}.", pull_request=current.number)

    def _proposals(self) -> list[PullRequest]:
        """Returns the pull requests from our branch, the newest first."""
        repository = self._job.repository
        head = f"{repository.partition('/')[0]}:{self._branch}"
        ours = [
            pull
            for pull in self._api.pull_requests(head=head)
            if pull.head.repository == repository
            and self._branch in (pull.head.name, pull.head_label)
        ]
        return sorted(ours, key=lambda pull: pull.number, reverse=True)

    def _text(self, current: PullRequest | None, state: str, head: str) -> str:
        """Returns the pull request's text, which ends in the report on its head."""
        report = check_commits(self._job, self._remote, Commits(None, head))
        opening = paragraphs(_preface(current), state, "**What remains:**")
        room = markdown.COMMENT_BYTES - len(opening.encode(errors="backslashreplace"))
        # What remains is to be fixed on this branch, where our fixes are made already.
        switch = f"git fetch origin && git switch {shlex.quote(self._branch)} && git pull --ff-only"
        context = render_context(self._job, report)._replace(fetch=switch)
        remains = markdown.compose(Impact(report), context, max(room, _LEAST_REPORT_BYTES))
        return paragraphs(opening, remains)

    def _publish(self, current: PullRequest | None, text: str) -> int:
        """Opens or updates the pull request, and returns its number."""
        if current is None:
            fields = {"title": TITLE, "head": self._branch, "base": self._base}
            try:
                return self._api.create_pull_request(body=text, **fields).number
            except ApiError:
                # It may have gone through after all, or another run may have been quicker.
                current = next((pull for pull in self._proposals() if pull.is_open), None)
                if current is None:
                    raise
        if not says_the_same(current.body, text):
            self._api.update_pull_request(current.number, body=text)
        return current.number

    def _close(self, current: PullRequest) -> Outcome:
        why = "memguard closed this pull request, as nothing is left for it to fix."
        text = paragraphs(_preface(current), _NO_OFFER, why)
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
    fingerprint = digest("\n".join(sorted(fixes.rows)))
    return f"<!-- memguard-fixes:{fingerprint} -->"


def _preface(pull: PullRequest | None) -> str:
    """What people have written above our text."""
    return _MARKER.split(pull.body)[0].rstrip() if pull else ""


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
