"""Keeps one pull request of fixes for a whole branch up to date."""

from collections import Counter
from urllib.parse import quote

from memguard.display.quoting import quoted
from memguard.engine.report import Report
from memguard.git import objects
from memguard.git.remote import Remote
from memguard.github.api import Api, ApiError
from memguard.github.checking import check_commits
from memguard.github.comment import says_the_same
from memguard.github.commits import Commits, is_commit_id
from memguard.github.fixing import own_commits, proposal
from memguard.github.fixing.edits import plan_fixes
from memguard.github.fixing.fixes_branch import Branch, Update, plan_update
from memguard.github.fixing.outcome import Declined, Outcome, paragraphs
from memguard.github.fixing.proposal import Proposal
from memguard.github.job import Job
from memguard.model import Identity

_BRANCH = "memguard/fixes"
_NOTHING_TO_FIX = "🔧 memguard has nothing to fix by itself."


class ScheduledFixer:
    def __init__(self, job: Job, remote: Remote, api: Api) -> None:
        self._job = job
        self._remote = remote
        self._api = api
        self._base = _base_branch(job, remote)
        self._branch = _fixes_branch(job, self._base)

    def run(self) -> Outcome:
        """Raises Declined, ApiError and MemguardError, but never once it has pushed."""
        for _ in range(own_commits.ATTEMPTS):
            try:
                return self._attempt()
            except own_commits.BranchMoved:
                continue
        raise Declined(f"{quoted(self._branch)} keeps moving")

    def _attempt(self) -> Outcome:
        proposals = self._proposals()
        current = next((found for found in proposals if found.is_open), None)
        branch = self._fetch(proposals)
        if current:
            self._require_nothing_dropped(branch, current)
        on_base = plan_fixes(self._job, self._remote, Commits(None, branch.base))
        if current is None:
            if not on_base.edits:
                return Outcome(paragraphs(_NOTHING_TO_FIX, on_base.held_back_text))
            if proposals and _turned_down(proposals[0], proposal.fingerprint_of(on_base.edits)):
                link = self._link(proposals[0].number)
                return Outcome(f"🔧 The fixes are those of {link}, which someone has closed.")
            self._require_nothing_dropped(branch, None)

        update = plan_update(self._job, self._remote, branch, on_base)
        git = self._remote.git
        if objects.tree_of(git, update.commit) == objects.tree_of(git, branch.base):
            return self._close(current)
        head, report = self._choose_head(branch, update)
        preface = current.preface if current else ""
        text = proposal.open_text(self._job, self._branch, preface, on_base.edits, update, report)
        pushed = ""
        if head != branch.tip:
            own_commits.push(self._remote, head, self._branch, expected=branch.tip)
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

    def _require_nothing_dropped(self, branch: Branch, current: Proposal | None) -> None:
        """Only a forced push could take such commits off the branch, so a person has to act."""
        if branch.tip is None or not own_commits.has_commits_from_elsewhere(
            self._remote.git, branch.tip, branch.base, branch.merged_head
        ):
            return
        reason = (
            f"{quoted(self._branch)} has commits that were not made on it and that "
            f"{quoted(self._base)} lacks, as after a forced push; delete the branch, and the next "
            "run starts anew"
        )
        if current:
            try:
                self._publish(current, proposal.warning_text(current.preface, reason))
            except ApiError as error:
                raise Declined(f"{reason}. Its pull request does not say so yet") from error
        raise Declined(reason)

    def _proposals(self) -> list[Proposal]:
        try:
            return proposal.find_proposals(self._job, self._api, self._branch)
        except ApiError as error:
            if not error.is_refusal:
                raise
            raise Declined("the job needs `permissions: pull-requests: write`") from error

    def _fetch(self, proposals: list[Proposal]) -> Branch:
        """The base is read from the server, as it may have moved since the checkout."""
        remote = self._remote
        base, tip = remote.branch(self._base), remote.branch(self._branch)
        if base is None:
            raise Declined(f"the repository has no branch {quoted(self._base)}")
        remote.require_history([base, tip] if tip else [base])
        merged = next((found for found in proposals if found.is_merged), None)
        if not (tip and merged):
            return Branch(base, tip, None)
        # For a merged pull request, Gitea's API names the branch's present tip. The ref stays put.
        merged_head = remote.tip(f"refs/pull/{merged.number}/head") or merged.head
        if not (is_commit_id(merged_head) and remote.has(merged_head)):
            return Branch(base, tip, None)
        return Branch(base, tip, merged_head)

    def _choose_head(self, branch: Branch, update: Update) -> tuple[str, Report]:
        """A base that has moved is merged in only if that changes the fixes or what remains."""
        report = self._check(update.commit)
        if branch.tip and update.may_wait:
            report_as_it_is = self._check(branch.tip)
            if _findings(report_as_it_is) == _findings(report):
                return branch.tip, report_as_it_is
        return update.commit, report

    def _check(self, commit: str) -> Report:
        return check_commits(self._job, self._remote, Commits(None, commit))

    def _publish(self, current: Proposal | None, text: str) -> int:
        """Returns the pull request's number."""
        attempt = 0
        while current is None:
            fields = {"title": proposal.TITLE, "head": self._branch, "base": self._base}
            try:
                return int(self._api.create_pull_request(body=text, **fields)["number"])
            except ApiError as error:
                # It may have gone through after all, or another run may have been quicker.
                found = proposal.find_proposals(self._job, self._api, self._branch)
                current = next((other for other in found if other.is_open), None)
                if current is None:
                    attempt += 1
                    error.wait_or_raise(attempt)
        if not says_the_same(current.body, text):
            self._api.update_pull_request(current.number, body=text)
        return current.number

    def _close(self, current: Proposal | None) -> Outcome:
        if current is None:
            return Outcome(_NOTHING_TO_FIX)
        text = proposal.closed_text(current.preface)
        try:
            self._api.update_pull_request(current.number, state="closed", body=text)
        except ApiError as error:
            obstacle = f"Nothing is left to fix, but {self._link(current.number)} stays open"
            return Outcome(obstacle=f"{obstacle}: {_cause(error)}", pull_request=current.number)
        return Outcome(f"{_NOTHING_TO_FIX} It closed {self._link(current.number)}.")

    def _why_not_published(self, error: ApiError, current: Proposal | None) -> str:
        where = f"The fixes are on the branch {quoted(self._branch)}"
        if current:
            return f"{where}, but the text of {self._link(current.number)} is old: {_cause(error)}"
        ends = f"{quote(self._base)}...{quote(self._branch)}"
        by_hand = f"{self._job.server_url}/{self._job.repository}/compare/{ends}"
        return f"{where}, but have no pull request: {_cause(error)} You can open it at {by_hand}"

    def _link(self, number: int) -> str:
        return f"[#{number}]({self._job.server_url}/{self._job.repository}/pull/{number})"


def _base_branch(job: Job, remote: Remote) -> str:
    """The branch that is checked out, which `actions/checkout` can be told to choose."""
    checked_out = remote.git.run("symbolic-ref", "--quiet", "HEAD", allow=(0, 1))
    ref = checked_out.decode(errors="replace").strip() or job.ref
    if not ref.startswith("refs/heads/"):
        raise Declined("the workflow runs on no branch, and a pull request needs one as its base")
    branch = ref.removeprefix("refs/heads/")
    if branch.startswith(_BRANCH):
        raise Declined(f"{quoted(branch)} is memguard's own branch; run the workflow on its base")
    return branch


def _fixes_branch(job: Job, base: str) -> str:
    """Each base, and each job of a matrix, has its own."""
    name = f"{_BRANCH}-{_as_part_of_a_name(base)}"
    if job.comment_id:
        # Neither part can have a plus sign.
        return f"{name}+{_as_part_of_a_name(job.comment_id)}"
    return name


def _as_part_of_a_name(text: str) -> str:
    """Any other character becomes its code, so that two texts do not end up the same."""
    return "".join(
        character if character.isalnum() or character == "-" else f"_{ord(character):x}"
        for character in text
    )


def _turned_down(latest: Proposal, fingerprint: str) -> bool:
    return not latest.is_merged and latest.fingerprint == fingerprint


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
