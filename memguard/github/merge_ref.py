"""Fetches GitHub's test merge of a pull request, where the checkout is not that merge."""

import time

from memguard.git.objects import is_ancestor
from memguard.git.remote import Remote
from memguard.github.api import Api, ApiError
from memguard.github.job import Job

_WAITS = (1, 2, 4, 8)  # in seconds


def fetch_test_merge(job: Job, remote: Remote, base_tip: str) -> str | None:
    """The merge of the event's head into its base, or None if there is none, as in a conflict."""
    if merge := _current_merge(job, remote, base_tip):
        return merge
    _have_it_made(job)
    return _current_merge(job, remote, base_tip)


def _current_merge(job: Job, remote: Remote, base_tip: str) -> str | None:
    """The ref outlasts a push to the head, and a change of the base to another branch."""
    merge = remote.tip(f"refs/pull/{job.number}/merge")
    if merge is None:
        return None
    parents = remote.parents(merge)
    if parents[1:] != [job.side("head", "sha")]:
        return None
    remote.get_history([merge, base_tip])
    is_of_this_base = remote.has(parents[0]) and is_ancestor(remote.git, parents[0], base_tip)
    return merge if is_of_this_base else None


def _have_it_made(job: Job) -> None:
    """Asking for the pull request starts the merge. `mergeable` is null until that is done."""
    api = Api(job.api_url, job.token, job.repository)
    for seconds in _WAITS:
        try:
            if api.pull_request(job.number).get("mergeable", False) is not None:
                return
        except ApiError:
            return  # The head can still be checked by itself.
        time.sleep(seconds)
