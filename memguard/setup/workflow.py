"""Adds the workflow that comments on pull requests."""

import posixpath
import re
import textwrap
from pathlib import Path

from memguard.display.quoting import memguard_command, quoted
from memguard.repo.address import GITHUB, PUBLIC_HOSTS, parse_address
from memguard.repo.origin import origin_urls
from memguard.setup.changes import Changes
from memguard.setup.configured import runs_memguard, workflow_values
from memguard.setup.source import Source

_FOLDER = ".github/workflows"
_FILE = f"{_FOLDER}/memguard.yml"
_TEXT = """\
name: memguard
on: pull_request
permissions: {{}}
jobs:
  memory:
    runs-on: ubuntu-latest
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
    "tag or commit:\n`memguard init --source https://github.com/OWNER/memguard@REF`."
)
# The Action of any owner, a copy of it in a folder, or a shared workflow of that name.
_OUR_ACTION = re.compile(r"/memguard(?:\.ya?ml)?/?(?:@|$)", re.IGNORECASE)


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
    return any(map(runs_memguard, _values(changes, "run")))


def add_workflow(changes: Changes, source: Source | None) -> None:
    if source is None:
        changes.remarks.append(_HOW_TO_NAME_A_SOURCE)
    elif obstacle := obstacle_to(changes, source):
        changes.remarks.append(f"No workflow is written: {obstacle}. {_HOW_TO_NAME_A_SOURCE}")
    elif changes.snapshot.is_taken_on_disk(_FILE):
        text = textwrap.indent(_TEXT.format(action=source.action), "    ")
        changes.remarks.append(
            f"{_FILE} does not use the Action, and stays as it is. For comments on pull requests, "
            f"save this beside it:\n\n{text}"
        )
    else:
        text = _TEXT.format(action=source.action)
        changes.write(_FILE, text.encode(), "comments on pull requests")


def offer_workflow(changes: Changes, source: Source) -> None:
    if not obstacle_to(changes, source):
        command = memguard_command("init", "--source", f"{source.url}@{source.ref}")
        changes.remarks.append(f"For comments on pull requests, {command} adds a workflow.")


def obstacle_to(changes: Changes, source: Source) -> str:
    """Why a workflow cannot name the source, or empty if it can.

    `uses:` takes no host. The server that runs the workflow looks the name up among its own
    repositories, and an Enterprise Server may then ask github.com.
    """
    address = parse_address(source.url)
    if address is None or not source.action:
        return "`uses:` takes an owner and a name on GitHub, and the source's address is not that"
    if address.site == GITHUB:
        return ""
    if address.site in PUBLIC_HOSTS:
        place = "which is not GitHub"
    elif address.site in _sites_of_origin(changes):
        return ""
    else:
        place = "which is neither github.com nor the host of this repository's origin"
    return (
        f"the source is on {quoted(address.site)}, {place}, so {quoted(address.repository)} "
        "in a workflow could be a stranger's repository"
    )


def _sites_of_origin(changes: Changes) -> list[str]:
    addresses = map(parse_address, origin_urls(Path(changes.git.root)))
    return [address.site for address in addresses if address]


def _values(changes: Changes, key: str) -> list[str]:
    texts = map(changes.look_into, workflow_files(changes))
    return [value for text in texts for value in workflow_values(text, key)]
