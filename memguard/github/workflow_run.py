"""Finds the pull requests from a fork that an earlier workflow ran for.

A fork can rewrite that workflow, so nothing that it made is read. The head's repository, branch and
commit are those that GitHub puts in the event, and the pull requests come from the API.
"""

from typing import Any, NamedTuple

from memguard.display.quoting import quoted
from memguard.errors import MemguardError
from memguard.git.remote import Remote
from memguard.github.api import Api, ApiError
from memguard.github.job import Job


class NoCommentDue(Exception):
    """This run has no pull request to comment on. The message says why."""


class _Head(NamedTuple):
    repository: str
    branch: str
    commit: str


def follows_a_pull_request(job: Job) -> bool:
    return job.event_name == "workflow_run" and _first_run(job).get("event") == "pull_request"


def jobs_for_forks(job: Job, api: Api) -> list[Job]:
    """The job once for each open pull request with the first run's head, oldest first.

    A branch can have one into each base. Raises NoCommentDue if there is none.
    """
    head = _head_of_first_run(job)
    if job.comment == "never":
        raise NoCommentDue("the input `comment` is `never`")
    if head.repository == job.repository:
        raise NoCommentDue("the branch is not in a fork, so the first run comments by itself")
    if _first_run(job).get("conclusion") == "action_required":
        raise NoCommentDue("the first run is waiting for approval")
    if not (head.repository and head.branch):
        raise NoCommentDue("the event names no fork, as happens when it has been deleted")
    try:
        of_branch = _pull_requests_of_branch(api, head)
    except ApiError as error:
        advice = "; give the job `permissions: pull-requests: write`" if error.is_refusal else ""
        raise MemguardError(f"could not look up the pull request ({error}){advice}") from error
    still_open = [found for found in of_branch if found.get("state") == "open"]
    if not still_open:
        branch = quoted(f"{head.repository}:{head.branch}")
        raise NoCommentDue(f"{branch} has no open pull request")
    current = [found for found in still_open if _head_of(found) == head]
    if not current:
        raise NoCommentDue("the pull request has a newer commit, which has its own run")
    current.sort(key=lambda found: int(found["number"]))
    return [job.about(found) for found in current]


def is_still_current(job: Job, api: Api) -> bool:
    """Whether the pull request is still open, with the head that was checked. Raises ApiError."""
    latest = api.pull_request(job.number)
    return latest.get("state") == "open" and _head_of(latest) == _head_of_first_run(job)


def has_checked_out_the_fork(job: Job, remote: Remote) -> bool:
    """Whether the checkout was given a fork's head or its test merge, against our advice."""
    head = _head_of_first_run(job)
    checkout = remote.git.commit_id("HEAD")
    # Once the pull request is merged, the run's own commit may look like either.
    if head.repository == job.repository or checkout is None or checkout == job.commit:
        return False
    return head.commit in (checkout, *remote.parents(checkout)[1:])


def _pull_requests_of_branch(api: Api, head: _Head) -> list[dict[str, Any]]:
    """The event's own `pull_requests` is of no use: it leaves out those from forks."""

    def matching(**filters: str) -> list[dict[str, Any]]:
        return [found for found in api.pull_requests(**filters) if _is_of_branch(found, head)]

    owner = head.repository.partition("/")[0]
    # The filter names no repository, and an organization can own both a fork and its parent.
    return matching(head=f"{owner}:{head.branch}") or matching(state="open")


def _is_of_branch(pull_request: dict[str, Any], head: _Head) -> bool:
    """The commit alone would not do, as anyone can push another person's commit to a fork."""
    theirs = _head_of(pull_request)
    return theirs.repository == head.repository and theirs.branch == head.branch


def _first_run(job: Job) -> dict[str, Any]:
    return job.event.get("workflow_run") or {}


def _head_of_first_run(job: Job) -> _Head:
    run = _first_run(job)
    repository = (run.get("head_repository") or {}).get("full_name")
    return _Head(repository or "", run.get("head_branch") or "", run.get("head_sha") or "")


def _head_of(pull_request: dict[str, Any]) -> _Head:
    head = pull_request.get("head") or {}
    repository = (head.get("repo") or {}).get("full_name")
    return _Head(repository or "", head.get("ref") or "", head.get("sha") or "")
