"""From an event to its report, fetching no more history than that takes."""

import os
import posixpath
import shlex

from memguard.engine import checking
from memguard.engine.opening import open_repository
from memguard.engine.reach import find_reach
from memguard.engine.report import Report
from memguard.errors import MemguardError, NoStoreError
from memguard.git.blobs import blob_sizes
from memguard.git.change import Change
from memguard.git.remote import Remote
from memguard.git.runner import Git
from memguard.git.scope import Scope
from memguard.git.snapshot import Snapshot, at_commit
from memguard.github.events import Commits
from memguard.github.job import Job, annotate, launch_command
from memguard.memory.repository import Repository
from memguard.memory.settings import load_settings
from memguard.report.impact import Impact
from memguard.report.render_context import RenderContext
from memguard.rules.catalog import RULES
from memguard.system import path_from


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
