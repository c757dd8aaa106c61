"""Adds the workflow that comments on pull requests, or gives another forge's CI its line."""

import posixpath
import re
import shlex
import textwrap
from pathlib import Path
from typing import Literal

from memguard.display.quoting import memguard_command, quoted
from memguard.git.address import GITHUB, PUBLIC_HOSTS, Address, parse_address
from memguard.git.origin import origin_urls
from memguard.setup.changes import Changes
from memguard.setup.configured import runs_memguard, workflow_values
from memguard.setup.source import Source
from memguard.system import from_git

_FOLDER = ".github/workflows"
_FILE = f"{_FOLDER}/memguard.yml"
_ORIGINS_HEAD = "refs/remotes/origin/HEAD"
_TEXT = """\
name: memguard
on: [pull_request, merge_group]
permissions: {{}}
jobs:
  memory:
    runs-on: {runner}
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: {action}
"""
_HOW_TO_NAME_A_SOURCE = (
    "For comments on pull requests, add a workflow with memguard's address on GitHub and a "
    "tag or full commit:\n`memguard init --source https://github.com/OWNER/memguard@REF`."
)
# The Action of any owner, a copy of it in a folder, or a shared workflow of that name.
_OUR_ACTION = re.compile(r"/memguard(?:\.ya?ml)?/?(?:@|$)", re.IGNORECASE)
_OTHER_FORGE = re.compile(
    r"gitlab|bitbucket|codeberg|gitea|forgejo|gitee|gerrit|codecommit"
    r"|(?:dev\.azure\.com|visualstudio\.com|googlesource\.com|\bsr\.ht)$"
)
_CI_OF_OTHER_FORGES = re.compile(
    r"\.gitlab-ci\.yml|bitbucket-pipelines\.yml|\.(?:gitea|forgejo)/workflows/.+"
)


def workflow_files(changes: Changes) -> list[str]:
    """GitHub reads no other ending, and no subfolder."""
    return [
        path
        for path in changes.snapshot.files
        if posixpath.dirname(path) == _FOLDER and path.endswith((".yml", ".yaml"))
    ]


def has_action(changes: Changes, source: Source | None) -> bool:
    """A fork may have another name, which only its source tells."""
    fork = source.action.partition("@")[0] if source else ""
    return any(
        _OUR_ACTION.search(action) or (fork and action.startswith(f"{fork}@"))
        for action in _values(changes, "uses")
    )


def runs_the_command(changes: Changes) -> bool:
    """Whether a workflow, or another forge's CI, runs memguard as a command."""
    scripts = [*_values(changes, "run"), *map(changes.look_into, _other_ci_files(changes))]
    return any(map(runs_memguard, scripts))


def is_on_another_forge(changes: Changes) -> bool:
    return _forge(changes) == "other"


def add_workflow(changes: Changes, source: Source | None) -> None:
    if is_on_another_forge(changes):
        if not runs_the_command(changes):
            changes.remarks.append(
                "No workflow is written, as this repository is not on GitHub. In its own CI, on a "
                f"clone with full history, run:\n\n    {_line_for_ci(changes, source)}"
            )
    elif source is None:
        changes.remarks.append(_HOW_TO_NAME_A_SOURCE)
    elif obstacle := obstacle_to(changes, source):
        changes.remarks.append(f"No workflow is written: {obstacle}. {_HOW_TO_NAME_A_SOURCE}")
    else:
        _write_workflow(changes, source)


def _write_workflow(changes: Changes, source: Source) -> None:
    is_own_server = _forge(changes) == "own server"
    runner = "self-hosted" if is_own_server else "ubuntu-latest"
    text = _TEXT.format(action=source.action, runner=runner)
    if changes.snapshot.is_taken_on_disk(_FILE):
        changes.remarks.append(
            f"{_FILE} does not use the Action, and stays as it is. For comments on pull requests, "
            f"save this beside it:\n\n{textwrap.indent(text, '    ')}"
        )
    else:
        changes.write(_FILE, text.encode(), "comments on pull requests")
    changes.remarks.append(
        f"If {source.action.partition('@')[0]} is private, the workflow starts only once you share "
        "it, in its Settings > Actions > General > Access."
    )
    if is_own_server:
        changes.remarks.append(
            "The workflow is for GitHub Enterprise Server: it needs a self-hosted runner, and both "
            "of its actions on the server or through GitHub Connect. On another forge, delete it "
            f"and have CI run:\n\n    {_line_for_ci(changes, source)}"
        )


def _line_for_ci(changes: Changes, source: Source | None) -> str:
    launcher = (
        ["pipx", "run", "--spec", source.requirement] if source and source.requirement else []
    )
    names = [*_other_ci_files(changes), *(origin.host for origin in _origins(changes))]
    if any("gitlab" in name for name in names):
        base = '"$CI_MERGE_REQUEST_DIFF_BASE_SHA"'
    else:
        head = changes.git.run("symbolic-ref", "-q", "--short", _ORIGINS_HEAD, allow=(0, 1))
        base = shlex.quote(from_git(head).strip() or "origin/main")
    return f"{shlex.join([*launcher, 'memguard', 'check', '--since'])} {base}"


def offer_workflow(changes: Changes, source: Source) -> None:
    if not obstacle_to(changes, source):
        command = memguard_command("init", "--source", f"{source.url}@{source.ref}")
        changes.remarks.append(f"For comments on pull requests, {command} adds a workflow.")


def obstacle_to(changes: Changes, source: Source) -> str:
    """Why a workflow cannot name the source, or empty if it can.

    `uses:` takes no host. The server that runs the workflow looks the name up among its own
    repositories, and an Enterprise Server may then ask github.com.
    """
    if is_on_another_forge(changes):
        return "this repository is not on GitHub"
    address = parse_address(source.url)
    if address is None or not source.action:
        return "`uses:` takes an owner and a name on GitHub, and the source's address is not that"
    if source.has_short_commit:
        return f"`uses:` takes all 40 characters of a commit, and {quoted(source.ref)} is shorter"
    if address.site == GITHUB:
        return ""
    if address.site in PUBLIC_HOSTS:
        place = "which is not GitHub"
    elif any(origin.site == address.site for origin in _origins(changes)):
        return ""
    else:
        place = "which is neither github.com nor the host of this repository's origin"
    return (
        f"the source is on {quoted(address.site)}, {place}, so {quoted(address.repository)} "
        "in a workflow could be a stranger's repository"
    )


def _forge(changes: Changes) -> Literal["github", "own server", "other"]:
    """Where the repository is hosted, as far as its origin and its files show."""
    origins = _origins(changes)
    # Enterprise Cloud's `ghe.com` has GitHub's own runners.
    if any(origin.site == GITHUB or origin.host.endswith(".ghe.com") for origin in origins):
        return "github"
    if any(_OTHER_FORGE.search(origin.host) for origin in origins):
        return "other"
    if _other_ci_files(changes) and not workflow_files(changes):
        return "other"
    return "github" if all(origin.is_ssh_alias for origin in origins) else "own server"


def _other_ci_files(changes: Changes) -> list[str]:
    return list(filter(_CI_OF_OTHER_FORGES.fullmatch, changes.snapshot.files))


def _origins(changes: Changes) -> list[Address]:
    return list(filter(None, map(parse_address, origin_urls(Path(changes.git.root)))))


def _values(changes: Changes, key: str) -> list[str]:
    texts = map(changes.look_into, workflow_files(changes))
    return [value for text in texts for value in workflow_values(text, key)]
