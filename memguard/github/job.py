"""What the runner tells the Action, and how the Action answers it."""

import json
import os
import re
import uuid
from collections.abc import Mapping
from typing import Any, NamedTuple

from memguard.display.quoting import quoted
from memguard.errors import MemguardError
from memguard.github.checkout import find_checkout
from memguard.report.github import command

_LONGEST_COMMAND = 500  # The end of a comment, where it stands, is never cut.


class Job(NamedTuple):
    event_name: str
    event: dict[str, Any]
    workspace: str
    checkout: str  # The workspace, or a folder in it.
    server_url: str
    api_url: str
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
    commit: str  # The commit that it runs on.

    @property
    def pull_request(self) -> dict[str, Any]:
        """Empty on any other event. A `workflow_run` has one only through `about`."""
        if self.event_name not in ("pull_request", "pull_request_target", "workflow_run"):
            return {}
        return dict(self.event.get("pull_request") or {})

    def about(self, pull_request: dict[str, Any]) -> "Job":
        """The job for a pull request that the event does not name. It never commits fixes."""
        return self._replace(event=self.event | {"pull_request": pull_request}, fix=False)

    @property
    def is_second_run(self) -> bool:
        """Whether it is about a pull request for which another workflow has run."""
        return self.event_name == "workflow_run" and bool(self.pull_request)

    @property
    def number(self) -> int:
        return int(self.event.get("number") or self.pull_request.get("number") or 0)

    @property
    def default_branch(self) -> str:
        """Empty if the event does not tell."""
        base = (self.pull_request.get("base") or {}).get("repo")
        repository = self.event.get("repository") or base or {}
        return str(repository.get("default_branch") or "")

    def side(self, name: str, key: str) -> str:
        """A value of the pull request's `base` or `head`."""
        return str((self.pull_request.get(name) or {}).get(key) or "")

    @property
    def is_fork(self) -> bool:
        head = (self.pull_request.get("head") or {}).get("repo") or {}
        return bool(head.get("full_name") != self.repository)


def read_job() -> Job:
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
    return Job(
        event_name=env["GITHUB_EVENT_NAME"],
        event=event if isinstance(event, dict) else {},
        workspace=workspace,
        checkout=checkout,
        server_url=env.get("GITHUB_SERVER_URL", "https://github.com").rstrip("/"),
        api_url=env.get("GITHUB_API_URL", "https://api.github.com").rstrip("/"),
        repository=repository,
        token=env.pop("MEMGUARD_TOKEN", "").strip(),  # No child process is to inherit it.
        stores=_stores(env.get("MEMGUARD_STORES", ""), checkout),
        fail_on=_choice("fail-on", ("error", "warning", "never")),
        comment=_choice("comment", ("auto", "always", "never")),
        comment_id=env.get("MEMGUARD_COMMENT_ID", "").strip(),
        command=_command(env.get("MEMGUARD_COMMAND", "").strip()),
        sarif_file=env.get("MEMGUARD_SARIF_FILE", "").strip(),
        fix=_choice("fix", ("false", "true")) == "true",
        ref=env.get("GITHUB_REF", ""),
        commit=env.get("GITHUB_SHA", ""),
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
    """One on each line, or with commas or spaces between them."""
    folders = []
    for part in re.split(r"[\n,]", typed):
        name = part.strip()
        if name and os.path.isdir(os.path.join(checkout, name)):
            folders.append(name)  # It may have spaces in it.
        else:
            folders += name.split()
    return folders
