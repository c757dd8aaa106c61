"""Whether a pull request's branch is one that the Action may commit to."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

from memguard.display.quoting import quoted
from memguard.github.api import Api, ApiError
from memguard.github.fixing.outcome import Declined
from memguard.github.job import Job

_CLOSED = "this pull request is closed"


def require_own_branch(job: Job, api: Api) -> None:
    """Raises Declined unless the head is an open pull request's own branch in this repository."""
    branch = job.side("head", "ref")
    if job.is_fork:
        raise Declined("the branch is in a fork, and memguard never pushes to one")
    if job.pull_request.get("state") == "closed":
        raise Declined(_CLOSED)
    if branch == job.default_branch:
        raise Declined(f"{quoted(branch)} is the default branch")
    with _asking("whether the pull request is open", "pull-requests: read"):
        if api.pull_request(job.number).get("state") == "closed":
            raise Declined(_CLOSED)
    # The server would not stop a token that may bypass the rules.
    with _asking("whether the branch is protected", "contents: write"):
        _require_no_protection(api, branch)
    with _asking("whether the branch is shared", "pull-requests: read"):
        for other in api.pull_requests(base=branch):
            if _shares_the_branch(job, other):
                raise Declined(f"{quoted(branch)} is shared: other pull requests go into it")


def _require_no_protection(api: Api, branch: str) -> None:
    try:
        if api.is_protected(branch):
            raise Declined(f"{quoted(branch)} is protected")
    except ApiError as error:
        if error.status != HTTPStatus.NOT_FOUND:
            raise
        raise Declined(f"{quoted(branch)} was deleted, or the token may not see it") from error


def _shares_the_branch(job: Job, other: dict[str, Any]) -> bool:
    """An author who stacks a second pull request on the first still has the branch alone."""
    if (other.get("base") or {}).get("ref") != job.side("head", "ref"):
        return False
    if other.get("merged_at"):
        return True
    return other.get("state") == "open" and _author(other) != _author(job.pull_request)


def _author(pull_request: dict[str, Any]) -> object:
    return (pull_request.get("user") or {}).get("login")


@contextmanager
def _asking(question: str, permission: str) -> Iterator[None]:
    """Without an answer, nothing is pushed."""
    try:
        yield
    except ApiError as error:
        if not error.is_refusal:
            raise
        raise Declined(
            f"the API refused to say {question}; the job needs `permissions: {permission}`"
        ) from error
