"""The two commits that an event asks us to compare, fetched if the checkout lacks them."""

import re
from typing import NamedTuple

from memguard.basics.errors import MemguardError
from memguard.github.job import Job
from memguard.repo.remote import Remote

_COMMIT_ID = re.compile(r"(?!0+$)[0-9a-f]{40,64}")


class Commits(NamedTuple):
    base: str | None
    head: str


def find_commits(job: Job, remote: Remote) -> Commits:
    checkout = remote.git.commit_id("HEAD")
    if checkout is None:
        raise MemguardError("the checkout has no commit; run actions/checkout before memguard")
    if job.pull_request:
        return _of_pull_request(job, remote, checkout)
    base = head = None
    if job.event_name == "merge_group":
        group = job.event.get("merge_group") or {}
        base, head = group.get("base_sha"), group.get("head_sha")
    elif job.event_name == "push":
        base = job.event.get("before")
    # After a force push, the old tip may be gone for good.
    base, head = (one if _is_id(one) and remote.get(str(one)) else None for one in (base, head))
    return Commits(base, head or checkout)


def _of_pull_request(job: Job, remote: Remote, checkout: str) -> Commits:
    head, base = job.side("head", "sha"), job.side("base", "sha")
    if not (_is_id(head) and _is_id(base)):
        raise MemguardError("the event does not name the pull request's commits")
    parents = remote.parents(checkout)
    # The event's base may be older than the test merge's, and would blame us for others' work.
    is_test_merge = job.event_name == "pull_request" and parents[1:] == [head]
    if is_test_merge and remote.get_parents(checkout):
        return Commits(parents[0], checkout)
    if not (remote.get(head) or (remote.tip(f"refs/pull/{job.number}/head") and remote.has(head))):
        raise MemguardError(f"could not fetch the pull request's commits: {remote.failure}")
    tip = remote.tip(f"refs/heads/{job.side('base', 'ref')}")
    bases = [one for one in (tip, base) if one and remote.get(one)]
    remote.get_history([head, *bases])
    merge_base = remote.git.run("merge-base", head, *bases, allow=(0, 1)) if bases else b""
    if not merge_base:
        cause = remote.failure or "the two share no history"
        raise MemguardError(f"could not find where the pull request left its base: {cause}")
    return Commits(merge_base.decode().strip(), head)


def _is_id(value: object) -> bool:
    return isinstance(value, str) and _COMMIT_ID.fullmatch(value) is not None
