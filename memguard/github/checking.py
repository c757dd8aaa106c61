"""From an event to its report: which pull requests and which two commits it is about.

Commits that the checkout lacks are fetched, and no more history than the check takes.
"""

import os
import posixpath
import re
import shlex
import time
from typing import NamedTuple

from memguard.display.quoting import quoted
from memguard.engine import checking
from memguard.engine.opening import open_repository
from memguard.engine.reach import find_reach
from memguard.engine.report import Report
from memguard.errors import MemguardError, NoStoreError
from memguard.git.blobs import blob_sizes
from memguard.git.change import Change
from memguard.git.objects import is_ancestor, merge_base
from memguard.git.remote import Remote
from memguard.git.runner import Git
from memguard.git.scope import Scope
from memguard.git.snapshot import Snapshot, at_commit
from memguard.github.api import ApiError, Branch, PullRequest, text_at
from memguard.github.job import Job, annotate, launch_command
from memguard.memory.repository import Repository
from memguard.memory.settings import load_settings
from memguard.report.impact import Impact
from memguard.report.render_context import RenderContext
from memguard.rules.catalog import RULES
from memguard.system import path_from

# These check out the base, and may write even for a fork, which must not set its own rules.
_EVENTS_OF_THE_BASE = ("pull_request_target", "workflow_run")
_WAITS_FOR_A_TEST_MERGE = (1, 2, 4, 8)  # In seconds.


class Commits(NamedTuple):
    """The commit to check, and the one to compare it with."""

    base: str | None
    head: str
    settings_from: str | None = None  # Without it, the head has the settings.

    @property
    def ids(self) -> list[str]:
        return [self.base, self.head] if self.base else [self.head]


class NoCommentDue(Exception):
    """This run has no pull request to comment on. The message says why."""


def _is_commit_id(text: str) -> bool:
    """Whether an event's text is the id of a commit, and so is safe to hand to git."""
    return re.fullmatch(r"(?!0+$)[0-9a-f]{40,64}", text) is not None


def find_commits(job: Job, remote: Remote) -> Commits:
    """The commits that the job's event is about."""
    checkout = remote.git.head
    if checkout is None:
        raise MemguardError("the checkout has no commit; run actions/checkout before memguard")
    if job.pull_request:
        return _commits_of(job.pull_request, job, remote, checkout)
    if job.event_name == "merge_group":
        base = _fetched(remote, text_at(job.event, "merge_group", "base_sha"))
        head = _fetched(remote, text_at(job.event, "merge_group", "head_sha"))
        return Commits(base, head or checkout)
    if job.event_name == "push":
        # After a force push, the server may no longer have the old tip.
        return Commits(_fetched(remote, text_at(job.event, "before")), checkout)
    return Commits(None, checkout)


def _fetched(remote: Remote, commit: str) -> str | None:
    """The commit that an event names, if the checkout has it or can get it."""
    return commit if _is_commit_id(commit) and remote.get(commit) else None


def _commits_of(pull: PullRequest, job: Job, remote: Remote, checkout: str) -> Commits:
    head = pull.head.commit
    if not (_is_commit_id(head) and _is_commit_id(pull.base.commit)):
        raise MemguardError("the event does not name the pull request's commits")
    parents = remote.parents(checkout)
    # The event's base may be older than the test merge's, and would blame us for others' work.
    is_test_merge = job.event_name == "pull_request" and parents[1:] == [head]
    if is_test_merge and remote.get_parents(checkout):
        return Commits(parents[0], checkout)
    if not (remote.get(head) or (remote.tip(f"refs/pull/{pull.number}/head") and remote.has(head))):
        raise MemguardError(f"could not fetch the pull request's commits: {remote.failure}")

    tip = remote.tip(f"refs/heads/{pull.base.name}")
    settings_from = None
    if job.event_name in _EVENTS_OF_THE_BASE:
        # Where the branch left its base would not do, as its author chooses that.
        settings_from = tip or _fetched(remote, pull.base.commit)
        if settings_from is None:
            raise MemguardError(f"could not fetch the pull request's base: {remote.failure}")
        if merge := _test_merge(pull, job, remote, settings_from):
            return Commits(remote.parents(merge)[0], merge, settings_from)

    bases = [commit for commit in (tip, pull.base.commit) if commit and remote.get(commit)]
    remote.get_history([head, *bases])
    fork_point = merge_base(remote.git, head, *bases) if bases else None
    if fork_point is None:
        cause = remote.failure or "the two share no history"
        raise MemguardError(f"could not find where the pull request left its base: {cause}")
    return Commits(fork_point, head, settings_from)


def _test_merge(pull: PullRequest, job: Job, remote: Remote, base_tip: str) -> str | None:
    """Fetches GitHub's merge of the head into the base. In a conflict there is none."""

    def if_current() -> str | None:
        # The ref outlasts a push to the head, and a change of the base to another branch.
        merge = remote.tip(f"refs/pull/{pull.number}/merge")
        if merge is None or (parents := remote.parents(merge))[1:] != [pull.head.commit]:
            return None
        remote.get_history([merge, base_tip])
        is_of_this_base = remote.has(parents[0]) and is_ancestor(remote.git, parents[0], base_tip)
        return merge if is_of_this_base else None

    if merge := if_current():
        return merge
    for seconds in _WAITS_FOR_A_TEST_MERGE:
        try:
            # Asking for the pull request starts the merge.
            if not job.api.pull_request(pull.number).is_merge_pending:
                break
        except ApiError:
            break  # The head can still be checked by itself.
        time.sleep(seconds)
    return if_current()


def follows_a_pull_request(job: Job) -> bool:
    """Whether the event is the end of another workflow's run for a pull request."""
    first_event = text_at(job.event, "workflow_run", "event")
    return job.event_name == "workflow_run" and first_event == "pull_request"


def pull_requests_of_fork(job: Job) -> list[PullRequest]:
    """The open pull requests with the first run's head, oldest first. Raises NoCommentDue.

    A fork can rewrite the first workflow, so nothing that it made is read. The head is the one that
    GitHub puts in the event. The event's own `pull_requests` leaves out those from forks.
    """
    head = _head_of_first_run(job)
    if job.comment == "never":
        raise NoCommentDue("the input `comment` is `never`")
    if head.repository == job.repository:
        raise NoCommentDue("the branch is not in a fork, so the first run comments by itself")
    if text_at(job.event, "workflow_run", "conclusion") == "action_required":
        raise NoCommentDue("the first run is waiting for approval")
    if not (head.repository and head.name):
        raise NoCommentDue("the event names no fork, as happens when it has been deleted")

    def of_branch(**filters: str) -> list[PullRequest]:
        # The commit alone would not do, as anyone can push another person's commit to a fork.
        return [
            pull
            for pull in job.api.pull_requests(**filters)
            if (pull.head.repository, pull.head.name) == (head.repository, head.name)
        ]

    owner = head.repository.partition("/")[0]
    try:
        # The filter names no repository, and an organization can own both a fork and its parent.
        found = of_branch(head=f"{owner}:{head.name}") or of_branch(state="open")
    except ApiError as error:
        advice = "; give the job `permissions: pull-requests: write`" if error.is_refusal else ""
        raise MemguardError(f"could not look up the pull request ({error}){advice}") from error
    if not any(pull.is_open for pull in found):
        raise NoCommentDue(f"{quoted(f'{head.repository}:{head.name}')} has no open pull request")
    current = [pull for pull in found if is_current(job, pull)]
    if not current:
        raise NoCommentDue("the pull request has a newer commit, which has its own run")
    return sorted(current, key=lambda pull: pull.number)


def is_current(job: Job, pull: PullRequest) -> bool:
    """Whether a pull request is open, with the head of the first run."""
    return pull.is_open and pull.head == _head_of_first_run(job)


def _head_of_first_run(job: Job) -> Branch:
    run = job.event.get("workflow_run")
    repository = text_at(run, "head_repository", "full_name")
    return Branch(repository, text_at(run, "head_branch"), text_at(run, "head_sha"))


def check_with_history(job: Job, remote: Remote, commits: Commits) -> Report:
    """Checks the commits, and fetches their history if it can matter. Raises NoStoreError.

    Only the checkout's `.gitignore` files count, as `git check-ignore` reads no commit's.
    """
    report = check_commits(job, remote, commits)
    if not (remote.git.is_shallow or remote.is_partial):
        return report
    # A SARIF file that lacked the older findings would close their alerts.
    if not (job.sarif_file or is_memory_at_stake(report)):
        return report
    remote.get_history(commits.ids)
    if remote.git.is_shallow:
        cause = remote.failure or "the server has only a part of it"
        annotate("warning", f"Stale references may be missed, for lack of history: {cause}")
    if job.fix:  # Without the old files, fewer fixes would be sure.
        remote.get_all_objects(commits.ids)
    return check_commits(job, remote, commits)


def is_memory_at_stake(report: Report) -> bool:
    """Whether the change can break a mention, or gets a comment for another reason.

    The findings alone cannot tell, as most stale references show only in history.
    """
    repo = report.repo
    if repo.change is None or Impact(report).has_news:
        return True
    reach = find_reach(repo, repo.change)
    return bool(reach.all_paths or reach.cited)


def check_commits(job: Job, remote: Remote, commits: Commits) -> Report:
    return checking.check(open_commits(job, remote, commits))


def open_commits(job: Job, remote: Remote, commits: Commits) -> Repository:
    """Opens the repository at the head, compared with the base. Raises NoStoreError."""
    git = remote.git
    remote.get_trees(commits.ids)
    head = at_commit(git, commits.head)
    base = at_commit(git, commits.base) if commits.base else None
    _fetch_absent_blobs(remote, head, base)
    if commits.settings_from:
        remote.get_trees([commits.settings_from])
        tip = at_commit(git, commits.settings_from)
        _fetch_absent_blobs(remote, head, tip)
        settings = load_settings(tip, RULES)
    else:
        settings = load_settings(head, RULES)
    folders = tuple(_folder(job, git, folder) for folder in job.stores)
    scope = Scope(head, Change(head, (base,)) if base else None, folders)
    try:
        return open_repository(scope, settings)
    except NoStoreError:
        # A change that leaves no memory is one that a reviewer must hear of.
        if not (base and _has_memory(base, folders)):
            raise
        return Repository(scope, settings, [])


def _has_memory(snapshot: Snapshot, folders: tuple[str, ...]) -> bool:
    """Whether a commit has memory by its own settings. A named folder that it lacks is no error."""
    try:
        open_repository(Scope(snapshot, Change(snapshot, (snapshot,)), folders))
    except MemguardError:
        return False
    return True


def _fetch_absent_blobs(remote: Remote, head: Snapshot, other: Snapshot | None) -> None:
    """Fetches what a partial clone lacks of two commits. Git would fetch one at a time."""
    if not remote.is_partial:
        return
    wanted = set(head.files.values())
    if other:
        wanted |= {blob for _, blob in other.files.items() - head.files.items()}
    absent = wanted - blob_sizes(remote.git, wanted).keys()
    if absent:
        remote.get_objects(sorted(absent))


def _folder(job: Job, git: Git, typed: str) -> str:
    path = path_from(git.root, os.path.join(os.path.realpath(job.checkout), typed))
    path = posixpath.normpath(path.replace("\\", "/"))
    if path.split("/")[0] == "..":
        raise MemguardError("the input `stores` takes folders inside the repository")
    return "" if path == "." else path


def render_context(job: Job, report: Report, linked_commit: str = "") -> RenderContext:
    """Where the links lead, and the commands that fix, for an author who has no memguard.

    `linked_commit` stands in for a report's commit that the server does not have.
    """
    since = (report.base and report.base.snapshot.commit) or ""
    fetch = ""
    if job.pull_request and (branch := job.pull_request.base.name):
        remote, since = (job.url, "FETCH_HEAD") if job.is_fork else ("origin", f"origin/{branch}")
        fetch = shlex.join(["git", "fetch", remote, branch])
    files_url = f"{job.url}/blob/{linked_commit or report.repo.snapshot.commit}/"
    return RenderContext(files_url, launch_command(job), since, fetch)
