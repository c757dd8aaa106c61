"""What runs on every commit and every tool call must not import what only real work needs."""

import json
import subprocess
import sys

import pytest

from tests.support import store

HEAVY = {"git", "yaml", "frontmatter", "ruamel", "pyromark", "re2", "urllib3", "mcp", "pre_commit"}
PROBE = "import sys; from memguard.cli import main; main(); print(*sys.modules, file=sys.stderr)"


def imported(repo, *args, stdin=""):
    command = [sys.executable, "-c", PROBE, *args]
    done = subprocess.run(command, cwd=repo.root, input=stdin, capture_output=True, text=True)
    return HEAVY & set(done.stderr.split())


@pytest.mark.parametrize("command", ["format", "index", "check"])
def test_a_commit_of_source_alone(wired, command):
    wired.commit(
        store(oven="`bake_rye()` is in `a.py`.\n") | {"a.py": "def bake_rye():\n    return 1\n"}
    )
    wired.stage({"a.py": "def bake_rye(hot):\n    return 2\n"})
    assert imported(wired, command, "--staged") == set()


@pytest.mark.parametrize(
    "call",
    [
        {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}},
        {
            "hook_event_name": "PostToolUse",
            "tool_name": "Read",
            "tool_input": {"file_path": "README.md"},
        },
        {"hook_event_name": "Stop", "last_assistant_message": "Done."},
    ],
)
def test_a_call_of_the_agent_that_is_no_concern(wired, call):
    wired.commit(store("oven"))
    assert imported(wired, "hook", stdin=json.dumps(call)) == set()


def test_a_clean_store_needs_no_history(wired):
    wired.commit(store(oven="See `a.py`.\n") | {"a.py": ""})
    assert imported(wired, "check") == {"yaml", "frontmatter", "pyromark"}
