"""Runs a workflow with act, in a network namespace that has only loopback."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import Repo, tool

WORKFLOW = """\
on: [pull_request, schedule, workflow_dispatch]
jobs:
  memory:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - id: memguard
        uses: example/memguard@v0.1.0
        with: INPUTS
      - if: always()
        run: echo "outputs=$ERRORS,$WARNINGS,$STALE,$PERCENT dirty=$(git status --short)"
        env:
          ERRORS: ${{ steps.memguard.outputs.errors }}
          WARNINGS: ${{ steps.memguard.outputs.warnings }}
          STALE: ${{ steps.memguard.outputs.stale }}
          PERCENT: ${{ steps.memguard.outputs.budget-percent }}
      - run: echo "commit=$COMMIT pull-request=$NUMBER."
        env:
          COMMIT: ${{ steps.memguard.outputs.commit }}
          NUMBER: ${{ steps.memguard.outputs.pull-request }}
"""
OUTER_ACTION = """\
name: checks
description: A team's own action, which wraps memguard.
runs:
  using: composite
  steps:
    - uses: example/memguard@v0.1.0
      with: {fix: true}
"""


@pytest.fixture
def act(offline, release, wheels, tmp_path):
    program = tool("bin/act")
    action = tmp_path / "action"
    commit = Repo(release).git("rev-parse", "HEAD")
    subprocess.run(
        ["git", "checkout-index", "--all", f"--prefix={action}/"], cwd=release, check=True
    )
    (tmp_path / "outer").mkdir()
    (tmp_path / "outer/action.yml").write_text(OUTER_ACTION)

    def run(
        workspace,
        event,
        api_url,
        token="dummy-token",
        search_path=None,
        name="pull_request",
        workflow=WORKFLOW,
        **inputs,
    ):
        (tmp_path / "event.json").write_text(json.dumps(event))
        (tmp_path / "workflow.yml").write_text(workflow.replace("INPUTS", json.dumps(inputs)))
        variables = {"GITHUB_API_URL": api_url, "GITHUB_SERVER_URL": api_url.rpartition("/api")[0]}
        variables |= {"GITHUB_REPOSITORY": "o/r", **wheels}
        command = [
            *(program, name, "--json", "-C", workspace.root),
            *("-W", tmp_path / "workflow.yml", "-e", tmp_path / "event.json"),
            *("-P", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-"),
            *("--action-offline-mode", "--no-cache-server", "--cache-server-addr", "127.0.0.1"),
            *("--artifact-server-addr", "127.0.0.1", "-s", f"GITHUB_TOKEN={token}"),
            *("--local-repository", f"example/memguard@v0.1.0={action}"),
            *("--local-repository", f"example/memguard@{commit}={action}"),
            *("--local-repository", f"team/checks@v3={tmp_path}/outer"),
            *(f"--env={name}={value}" for name, value in variables.items()),
        ]
        clean = {"HOME": os.environ["HOME"], "ACT_DISABLE_VERSION_CHECK": "1"}
        clean["PATH"] = search_path or f"{os.path.dirname(sys.executable)}:/usr/bin:/bin"
        done = subprocess.run(
            command, env=clean, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        lines = map(json.loads, done.stdout.splitlines())
        return done.returncode, "".join(line["msg"] for line in lines)

    return run
