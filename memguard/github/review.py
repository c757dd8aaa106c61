"""From an event to its report, fetching no more history than that takes."""

import os
import posixpath
import shlex

from memguard.basics.errors import MemguardError
from memguard.engine import checking
from memguard.engine.checking import Report
from memguard.engine.project import open_project
from memguard.github.commits import Commits, find_commits
from memguard.github.job import Job
from memguard.memory.settings import Settings, load_settings
from memguard.repo.blobs import blob_sizes
from memguard.repo.change import Change
from memguard.repo.git import Git
from memguard.repo.remote import Remote, add_setting
from memguard.repo.scope import Scope
from memguard.repo.snapshot import at_commit
from memguard.report.markdown import Venue
from memguard.rules.catalog import RULES


def review(job: Job) -> Report:
    """Reads git's objects only, never the work tree. Raises NoStoreError."""
    # In a container job, the checkout belongs to another user.
    add_setting(os.environ, "safe.directory", os.path.realpath(job.workspace).replace(os.sep, "/"))
    git = Git.containing(job.workspace)
    if git is None:
        raise MemguardError("the workspace is not a git repository; run actions/checkout first")
    remote = Remote(git, job.server_url, job.token)
    commits = find_commits(job, remote)
    report = _check(job, remote, commits)
    change = report.facts.change
    is_at_stake = change is None or report.current or report.touches_a_store
    if git.is_shallow and is_at_stake:
        remote.get_history([commit for commit in commits if commit])
        report = _check(job, remote, commits)
    return report


def _check(job: Job, remote: Remote, commits: Commits) -> Report:
    git = remote.git
    head = at_commit(git, commits.head)
    base = at_commit(git, commits.base) if commits.base else None
    if git.setting("remote.origin.promisor"):
        edited = base.files.items() - head.files.items() if base else ()
        wanted = {*head.files.values(), *(blob for _, blob in edited)}
        if absent := wanted - blob_sizes(git, wanted).keys():
            remote.get_blobs(sorted(absent))
    settings: Settings | None = None
    if base and job.event_name == "pull_request_target":  # a fork must not set its own rules
        settings = load_settings(base, RULES)
    folders = tuple(_folder(job, git, folder) for folder in job.stores)
    scope = Scope(head, Change(head, (base,)) if base else None, folders)
    return checking.check(checking.gather(open_project(scope, settings)))


def _folder(job: Job, git: Git, typed: str) -> str:
    path = os.path.relpath(os.path.join(os.path.realpath(job.workspace), typed), git.root)
    path = posixpath.normpath(path.replace("\\", "/"))
    if path.split("/")[0] == "..":
        raise MemguardError("the input `stores` takes folders inside the repository")
    return "" if path == "." else path


def venue_of(job: Job, report: Report) -> Venue:
    """Where the links lead, and the commands that mend, for an author who has no memguard."""
    repository = f"{job.server_url}/{job.repository}"
    source, ref = (os.environ.get(f"MEMGUARD_ACTION_{part}") for part in ("REPOSITORY", "REF"))
    memguard = "memguard"
    if source and ref:
        memguard = shlex.join(
            ["pipx", "run", "--spec", f"git+{job.server_url}/{source}@{ref}", memguard]
        )
    fetch, since = "", report.base and report.base.snapshot.commit
    if branch := job.side("base", "ref"):
        remote, since = (
            (repository, "FETCH_HEAD") if job.is_fork else ("origin", f"origin/{branch}")
        )
        fetch = shlex.join(["git", "fetch", remote, branch])
    return Venue(f"{repository}/blob/{report.facts.snapshot.commit}/", memguard, since or "", fetch)
