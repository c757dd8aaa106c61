"""The two commits that an event asks us to compare, fetched if the checkout lacks them."""

import re
from typing import NamedTuple

from memguard.errors import MemguardError
from memguard.git.remote import Remote
from memguard.github.job import Job
from memguard.github.merge_ref import fetch_test_merge

_COMMIT_ID = re.compile(r"(?!0+$)[0-9a-f]{40,64}")
# These check out the base, and may write even for a fork, which must not set its own rules.
_EVENTS_OF_THE_BASE = ("pull_request_target", "workflow_run")


class Commits(NamedTuple):
    base: str | None
    head: str
    settings_from: str | None = None  # Without it, the head has the settings.

    @property
    def ids(self) -> list[str]:
        return [self.base, self.head] if self.base else [self.head]


def find_commits(job: Job, remote: Remote) -> Commits:
    checkout = remote.git.commit_id("HEAD")
    if checkout is None:
        raise MemguardError("the checkout has no commit; run actions/checkout before memguard")
    if job.pull_request:
        return _of_pull_request(job, remote, checkout)
    if job.event_name == "merge_group":
        group = job.event.get("merge_group") or {}
        base = _fetched(remote, group.get("base_sha"))
        return Commits(base, _fetched(remote, group.get("head_sha")) or checkout)
    if job.event_name == "push":
        # After a force push, the old tip may be gone for good.
        return Commits(_fetched(remote, job.event.get("before")), checkout)
    return Commits(None, checkout)


def _commit_with_settings(job: Job, remote: Remote) -> str | None:
    """The base's tip, on the events where a pull request's own settings do not count.

    Where the branch left its base would not do, as its author chooses that.
    """
    if job.event_name not in _EVENTS_OF_THE_BASE:
        return None
    tip = _tip_of_base(job, remote) or _fetched(remote, job.side("base", "sha"))
    if tip is None:
        raise MemguardError(f"could not fetch the pull request's base: {remote.failure}")
    return tip


def _tip_of_base(job: Job, remote: Remote) -> str | None:
    return remote.tip(f"refs/heads/{job.side('base', 'ref')}")


def _fetched(remote: Remote, commit: object) -> str | None:
    """The commit that an event names, if the checkout has it or can get it."""
    if is_commit_id(commit) and remote.get(str(commit)):
        return str(commit)
    return None


def _of_pull_request(job: Job, remote: Remote, checkout: str) -> Commits:
    head, base = job.side("head", "sha"), job.side("base", "sha")
    if not (is_commit_id(head) and is_commit_id(base)):
        raise MemguardError("the event does not name the pull request's commits")
    parents = remote.parents(checkout)
    # The event's base may be older than the test merge's, and would blame us for others' work.
    is_test_merge = job.event_name == "pull_request" and parents[1:] == [head]
    if is_test_merge and remote.get_parents(checkout):
        return Commits(parents[0], checkout)
    if not _fetch_head(job, remote, head):
        raise MemguardError(f"could not fetch the pull request's commits: {remote.failure}")
    tip = _commit_with_settings(job, remote)
    if tip and (merge := fetch_test_merge(job, remote, tip)):
        return Commits(remote.parents(merge)[0], merge, settings_from=tip)
    merge_base = _merge_base(remote, head, [tip or _tip_of_base(job, remote), base])
    return Commits(merge_base, head, settings_from=tip)


def _merge_base(remote: Remote, head: str, candidates: list[str | None]) -> str:
    bases = [commit for commit in candidates if commit and remote.get(commit)]
    remote.get_history([head, *bases])
    merge_base = remote.git.run("merge-base", head, *bases, allow=(0, 1)) if bases else b""
    if not merge_base:
        cause = remote.failure or "the two share no history"
        raise MemguardError(f"could not find where the pull request left its base: {cause}")
    return merge_base.decode().strip()


def _fetch_head(job: Job, remote: Remote, head: str) -> bool:
    """Ask for the commit by its id and, failing that, by the pull request's ref."""
    if remote.get(head):
        return True
    return bool(remote.tip(f"refs/pull/{job.number}/head")) and remote.has(head)


def is_commit_id(value: object) -> bool:
    return isinstance(value, str) and _COMMIT_ID.fullmatch(value) is not None
