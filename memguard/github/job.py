"""The Action's job: its event, inputs and checkout, and how it answers the runner."""

import json
import os
import re
import shlex
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import quote

from memguard.display.quoting import listed, quoted
from memguard.errors import MemguardError
from memguard.git.clone import add_to_file, settings_in
from memguard.git.origin import parse_address
from memguard.git.remote import add_setting
from memguard.git.runner import Git
from memguard.github.api import Api, PullRequest
from memguard.report.github import command

_LONGEST_COMMAND = 500  # The end of a comment, where it stands, is never cut.
# GitHub's runner unpacks an action to `_actions/OWNER/NAME/REF`, with `REF.completed` beside it.
_DOWNLOAD = r".*/_actions/([^/]+/[^/]+)/(.+)"
_DEEPEST_CHECKOUT = 5  # In folders, as in `go/src/github.com/owner/name`.
# What git needs beside the objects, to read history and to fetch more of it.
_STATE = ("HEAD", "shallow", "packed-refs", "refs", "reftable", "info")
# Git reads these from a repository's own file of settings, and not from one that it includes.
_FORMAT_SETTINGS = r"^(core\.repositoryformatversion|extensions\..*)$"


class Job(NamedTuple):
    """The event and the inputs of one run of the Action."""

    event_name: str
    event: dict[str, Any]
    pull_request: PullRequest | None  # On `workflow_run`, the event names none; the API does.
    workspace: str
    checkout: str  # The workspace, or a folder in it.
    server_url: str
    api: Api
    repository: str
    token: str
    stores: list[str]
    fail_on: str
    comment: str
    comment_id: str
    command: str  # What starts memguard in the comment, if the workflow says so.
    sarif_file: str
    fix: bool
    ref: str  # The branch or tag that the workflow runs on, such as `refs/heads/main`.

    @property
    def is_second_run(self) -> bool:
        """Whether it is about a pull request for which another workflow has run."""
        return self.event_name == "workflow_run" and self.pull_request is not None

    @property
    def is_fork(self) -> bool:
        """Whether it is about a pull request from another repository."""
        return bool(self.pull_request and self.pull_request.head.repository != self.repository)

    @property
    def url(self) -> str:
        """The address of the repository's page."""
        return f"{self.server_url}/{self.repository}"


def read_job() -> Job:
    """Reads the job from the runner's variables. Raises MemguardError for a bad input."""
    env = os.environ
    if not env.get("GITHUB_EVENT_NAME"):
        raise MemguardError(
            "`memguard action` is for GitHub Actions; in another CI, run "
            "`memguard check --since BASE --format markdown`"
        )
    try:
        with open(env.get("GITHUB_EVENT_PATH", ""), "rb") as file:
            event = json.load(file)
    except ValueError as error:
        raise MemguardError(f"the event's file is not JSON: {error}") from error
    workspace = env.get("GITHUB_WORKSPACE") or os.getcwd()
    repository = env.get("GITHUB_REPOSITORY", "")
    checkout = _find_checkout(workspace, env.get("MEMGUARD_PATH", "").strip(), repository)
    token = env.pop("MEMGUARD_TOKEN", "").strip()  # No child process is to inherit it.
    event = event if isinstance(event, dict) else {}
    return Job(
        event_name=env["GITHUB_EVENT_NAME"],
        event=event,
        pull_request=_pull_request(env["GITHUB_EVENT_NAME"], event),
        workspace=workspace,
        checkout=checkout,
        server_url=env.get("GITHUB_SERVER_URL", "https://github.com").rstrip("/"),
        api=Api(env.get("GITHUB_API_URL", "https://api.github.com").rstrip("/"), token, repository),
        repository=repository,
        token=token,
        stores=_stores(env.get("MEMGUARD_STORES", ""), checkout),
        fail_on=_choice("fail-on", ("error", "warning", "never")),
        comment=_choice("comment", ("auto", "always", "never")),
        comment_id=env.get("MEMGUARD_COMMENT_ID", "").strip(),
        command=_command(env.get("MEMGUARD_COMMAND", "").strip()),
        sarif_file=env.get("MEMGUARD_SARIF_FILE", "").strip(),
        fix=_choice("fix", ("false", "true")) == "true",
        ref=env.get("GITHUB_REF", ""),
    )


def annotate(level: str, message: str) -> None:
    print(command(level, message, title="memguard"), flush=True)


def log(text: str) -> None:
    """Prints users' text, in which the runner must not find a command."""
    token = uuid.uuid4().hex
    print(f"::stop-commands::{token}\n{text}::{token}::", flush=True)


def set_outputs(outputs: Mapping[str, object]) -> None:
    _append("GITHUB_OUTPUT", "".join(f"{name}={value}\n" for name, value in outputs.items()))


def add_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown)


def _append(variable: str, text: str) -> None:
    path = os.environ.get(variable)
    if not path:
        return
    try:
        with open(path, "a", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            file.write(text)
    except PermissionError:
        annotate(
            "warning",
            f"could not write to {variable}, which is closed to this user; "
            "run the container as the runner's user or as root",
        )


def _pull_request(event_name: str, event: dict[str, Any]) -> PullRequest | None:
    data = event.get("pull_request")
    if not data or event_name not in ("pull_request", "pull_request_target"):
        return None
    return PullRequest.parse(data | {"number": event.get("number") or data.get("number")})


def _choice(name: str, choices: tuple[str, ...]) -> str:
    """The value of an input. The first choice is its default."""
    typed = os.environ.get(f"MEMGUARD_{name.upper().replace('-', '_')}", "").strip()
    if typed and typed.lower() not in choices:
        raise MemguardError(
            f"the input `{name}` is {quoted(typed)}; use one of {', '.join(choices)}"
        )
    return typed.lower() or choices[0]


def _command(typed: str) -> str:
    if not typed.isprintable() or len(typed) > _LONGEST_COMMAND:
        raise MemguardError(
            f"the input `command` takes one line of at most {_LONGEST_COMMAND} characters, "
            "such as `uv run memguard`"
        )
    return typed


def _stores(typed: str, checkout: str) -> list[str]:
    """The folders of the input: one on each line, or with commas or spaces between them."""
    folders = []
    for part in re.split(r"[\n,]", typed):
        name = part.strip()
        if name and os.path.isdir(os.path.join(checkout, name)):
            folders.append(name)  # It may have spaces in it.
        else:
            folders += name.split()
    return folders


def launch_command(job: Job) -> str:
    """Returns the command with which a comment's reader runs the Action's version of memguard."""
    if job.command:
        return job.command
    repository, ref = _own_source(job)
    if not (repository and ref):
        return "memguard"
    # An Enterprise Server's name is never tried on github.com, where a stranger may hold it.
    address = f"git+{job.server_url}/{repository}@{quote(ref, safe='/+')}"
    return shlex.join(["pipx", "run", "--spec", address, "memguard"])


def _own_source(job: Job) -> tuple[str, str]:
    """Returns the repository whose root is this Action, and its ref. They are empty if unknown.

    The Action's folder is asked first. Inside another composite action, GitHub's
    `action_repository` and `action_ref` are those of the outer one.
    """
    env = os.environ
    # On Windows, the runner mixes both kinds of slashes in one path.
    folder = PurePosixPath(env.get("GITHUB_ACTION_PATH", "").replace("\\", "/"))
    is_subfolder = any(os.path.isfile(f"{parent}.completed") for parent in folder.parents)
    if is_subfolder or folder.is_relative_to(job.workspace.replace("\\", "/")):
        return "", ""
    if download := re.fullmatch(_DOWNLOAD, str(folder)):
        return download[1], download[2]
    # Other runners, such as act, name their folders differently, and get these two right.
    return env.get("MEMGUARD_ACTION_REPOSITORY", ""), env.get("MEMGUARD_ACTION_REF", "")


def _find_checkout(workspace: str, typed: str, repository: str) -> str:
    """The folder that the input `path` names, or else the one to which the job has checked out."""
    if typed:
        folder = os.path.join(workspace, typed)
        if not os.path.exists(os.path.join(folder, ".git")):
            raise MemguardError(
                f"the input `path` is {quoted(typed)}, which is no checkout; "
                "give it the same `path` as actions/checkout"
            )
        return folder
    root = Path(workspace)
    ours = _outermost(root, lambda folder: _is_clone_of(folder, repository))
    # A job may have checked out only a fork, or a mirror.
    candidates = ours or _outermost(root, _is_checkout)
    if len(candidates) > 1 and _is_checkout(root):
        return workspace
    if len(candidates) > 1:
        names = listed([quoted(os.path.relpath(folder, workspace)) for folder in candidates])
        raise MemguardError(
            f"the workspace has the checkouts {names}; name one in the input `path`"
        )
    return str(candidates[0]) if candidates else workspace


@contextmanager
def open_checkout(folder: str) -> Iterator[Git]:
    """Opens a checkout for git, even if another user owns it."""
    root = os.path.realpath(folder)
    if _has_another_owner(root):
        with tempfile.TemporaryDirectory(
            prefix="memguard-git-", dir=os.environ.get("RUNNER_TEMP"), ignore_cleanup_errors=True
        ) as scratch:
            yield _with_own_git_folder(root, Path(scratch))
        return
    # This is for Windows, and for a `.git` that is a file.
    add_setting(os.environ, "safe.directory", root.replace(os.sep, "/"))
    git = Git.containing(root)
    if git is None:
        raise MemguardError("the workspace is not a git repository; run actions/checkout first")
    yield git


def _outermost(
    folder: Path, is_wanted: Callable[[Path], bool], depth: int = _DEEPEST_CHECKOUT
) -> list[Path]:
    """The wanted folders. It looks neither inside one of them nor behind a symlink."""
    if is_wanted(folder):
        return [folder]
    if depth == 0 or not os.access(folder, os.R_OK | os.X_OK):
        return []
    found = []
    for child in sorted(folder.iterdir()):
        if child.name != ".git" and not child.is_symlink() and child.is_dir():
            found += _outermost(child, is_wanted, depth - 1)
    return found


def _is_checkout(folder: Path) -> bool:
    return os.path.exists(folder / ".git")


def _is_clone_of(folder: Path, repository: str) -> bool:
    """Whether a remote is this repository. Git would refuse to open another user's clone."""
    config = folder / ".git" / "config"
    if not os.path.isfile(config):
        return False
    for _, url in settings_in(config, r"^remote\..*\.url$"):
        address = parse_address(url)
        # A server may have a path of its own in front.
        if address and f"/{address.repository}".lower().endswith(f"/{repository}".lower()):
            return True
    return False


def _has_another_owner(root: str) -> bool:
    """Whether another user owns the checkout, as in a container job."""
    git_folder = os.path.join(root, ".git")
    if os.name == "nt" or not os.path.isdir(git_folder):
        return False
    return any(os.stat(path).st_uid != os.geteuid() for path in (root, git_folder))


def _with_own_git_folder(root: str, ours: Path) -> Git:
    """Works in a git folder of our own, which borrows the checkout's objects.

    The checkout's may be closed to our writing, and root would leave files in it that the runner
    cannot remove. Older versions of git also take `safe.directory` only from the user's settings.
    """
    theirs = Path(root, ".git")
    for name in _STATE:
        if (theirs / name).is_dir():
            shutil.copytree(theirs / name, ours / name)
        elif (theirs / name).is_file():
            shutil.copyfile(theirs / name, ours / name)
    for key, value in settings_in(theirs / "config", _FORMAT_SETTINGS):
        add_to_file(ours / "config", key, value)
    # The other settings may hold the job's token, so they are included and not copied.
    for name in ("config", "config.worktree"):
        add_to_file(ours / name, "include.path", str(theirs / name))
    (ours / "lfs").symlink_to(theirs / "lfs")
    (ours / "objects/info").mkdir(parents=True)
    (ours / "objects/info/alternates").write_bytes(os.fsencode(theirs / "objects") + b"\n")
    return Git.apart(root, str(ours.resolve()))
