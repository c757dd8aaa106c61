"""Adds the workflow that comments on pull requests, or gives another forge's CI its line."""

import re
import shlex
import textwrap
from pathlib import Path
from typing import Literal

from memguard.git.clone import default_branch_of_origin
from memguard.git.origin import GITHUB, Address, origin_urls, parse_address
from memguard.setup.installed import (
    WORKFLOWS,
    Checkout,
    Hook,
    ci_runs_the_command,
    has_action,
    other_ci_files,
    workflow_files,
)
from memguard.setup.plan import SetupPlan
from memguard.setup.source import Source

_FILE = f"{WORKFLOWS}/memguard.yml"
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
    "No workflow is written. For comments on pull requests, name a memguard on github.com or on "
    "your origin's host, with a tag or all 40 characters of a commit:\n"
    "`memguard init --source https://github.com/OWNER/memguard@REF`."
)
_OTHER_FORGE = re.compile(
    r"gitlab|bitbucket|codeberg|gitea|forgejo|gitee|gerrit|codecommit"
    r"|(?:dev\.azure\.com|visualstudio\.com|googlesource\.com|\bsr\.ht)$"
)


def workflow_state(checkout: Checkout) -> Hook:
    """Whether pull requests are checked, and if not, the step that adds that."""
    if has_action(checkout):
        return Hook("installed", "the Action")
    if ci_runs_the_command(checkout):
        return Hook("installed", "the command")
    remedy = "`memguard init --source GITHUB_URL@REF`"
    if _forge(checkout) == "other":
        remedy = "`memguard check --since BASE` in your CI"
    return Hook("not set up", remedy=remedy)


def add_workflow(plan: SetupPlan, source: Source | None) -> None:
    """Plans the workflow, or says why there is none and what to run instead."""
    if _forge(plan) == "other":
        if not ci_runs_the_command(plan):
            plan.remarks.append(
                "No workflow is written, as this repository is not on GitHub. In its own CI, on a "
                f"clone with full history, run:\n\n    {_line_for_ci(plan, source)}"
            )
    elif source and _can_name(plan, source):
        _write_workflow(plan, source)
    else:
        plan.remarks.append(_HOW_TO_NAME_A_SOURCE)


def _write_workflow(plan: SetupPlan, source: Source) -> None:
    is_own_server = _forge(plan) == "own server"
    runner = "self-hosted" if is_own_server else "ubuntu-latest"
    text = _TEXT.format(action=source.action, runner=runner)
    if plan.snapshot.is_taken_on_disk(_FILE):
        plan.remarks.append(
            f"{_FILE} does not use the Action, and stays as it is. For comments on pull requests, "
            f"save this beside it:\n\n{textwrap.indent(text, '    ')}"
        )
    else:
        plan.write(_FILE, text.encode(), "comments on pull requests")
    plan.remarks.append(
        f"If {source.action.partition('@')[0]} is private, the workflow starts only once you share "
        "it, in its Settings > Actions > General > Access."
    )
    if is_own_server:
        plan.remarks.append(
            "The workflow is for GitHub Enterprise Server: it needs a self-hosted runner, and both "
            "of its actions on the server or through GitHub Connect. On another forge, delete it "
            f"and have CI run:\n\n    {_line_for_ci(plan, source)}"
        )


def _line_for_ci(checkout: Checkout, source: Source | None) -> str:
    launcher = (
        ["pipx", "run", "--spec", source.requirement] if source and source.requirement else []
    )
    names = [*other_ci_files(checkout), *(origin.host for origin in _origins(checkout))]
    base = shlex.quote(default_branch_of_origin(checkout.git) or "origin/main")
    if any("gitlab" in name for name in names):
        # GitLab sets the variable only in a merge request's pipeline.
        base = f"${{CI_MERGE_REQUEST_DIFF_BASE_SHA:-{base}}}"
    return f"{shlex.join([*launcher, 'memguard', 'check', '--since'])} {base}"


def _can_name(checkout: Checkout, source: Source) -> bool:
    """Whether `uses:` would find the source, and not a stranger's repository of that name.

    It takes no host and no short commit. The server that runs the workflow looks the name up among
    its own repositories, and an Enterprise Server may then ask github.com.
    """
    address = parse_address(source.url)
    sites = {GITHUB, *(origin.site for origin in _origins(checkout))}
    return bool(address and address.site in sites and source.action and not source.has_short_commit)


def _forge(checkout: Checkout) -> Literal["github", "own server", "other"]:
    """Where the repository is hosted, as far as its origin and its files show."""
    origins = _origins(checkout)
    # Enterprise Cloud's `ghe.com` has GitHub's own runners.
    if any(origin.site == GITHUB or origin.host.endswith(".ghe.com") for origin in origins):
        return "github"
    if any(_OTHER_FORGE.search(origin.host) for origin in origins):
        return "other"
    if other_ci_files(checkout) and not workflow_files(checkout):
        return "other"
    return "github" if all(origin.is_ssh_alias for origin in origins) else "own server"


def _origins(checkout: Checkout) -> list[Address]:
    return list(filter(None, map(parse_address, origin_urls(Path(checkout.git.root)))))
