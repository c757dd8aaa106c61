"""What the runner tells the Action, and how the Action answers it."""

import json
import os
import re
import shlex
import uuid
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import quote

from memguard.display.quoting import quoted
from memguard.errors import MemguardError
from memguard.github.api import Api, PullRequest
from memguard.github.checkout import find_checkout
from memguard.report.github import command

_LONGEST_COMMAND = 500  # The end of a comment, where it stands, is never cut.
# GitHub's runner unpacks an action to `_actions/OWNER/NAME/REF`, with `REF.completed` beside it.
_DOWNLOAD = r".*/_actions/([^/]+/[^/]+)/(.+)"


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
    checkout = find_checkout(workspace, env.get("MEMGUARD_PATH", "").strip(), repository)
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
