"""Adds the workflow that comments on pull requests."""

import posixpath
import re
import textwrap

from memguard.display.quoting import memguard_command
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
    if not (source and source.action):
        offer_workflow(changes, source)
    elif changes.snapshot.is_taken_on_disk(_FILE):
        text = textwrap.indent(_TEXT.format(action=source.action), "    ")
        changes.remarks.append(
            f"{_FILE} does not use the Action, and stays as it is. For comments on pull requests, "
            f"save this beside it:\n\n{text}"
        )
    else:
        text = _TEXT.format(action=source.action)
        changes.write(_FILE, text.encode(), "comments on pull requests")


def offer_workflow(changes: Changes, source: Source | None) -> None:
    if source and source.action:
        command = memguard_command("init", "--source", f"{source.url}@{source.ref}")
        changes.remarks.append(f"For comments on pull requests, {command} adds a workflow.")
        return
    changes.remarks.append(
        "For comments on pull requests, add a workflow with memguard's address on GitHub and a "
        "tag or commit:\n`memguard init --source https://github.com/OWNER/memguard@REF`."
    )


def _values(changes: Changes, key: str) -> list[str]:
    texts = map(changes.look_into, workflow_files(changes))
    return [value for text in texts for value in workflow_values(text, key)]
