"""What runs on every commit and every tool call must not import what only real work needs."""

import json
import subprocess
import sys

import pytest

from tests.support import STORE, guarded_store, note, store

HISTORY = "memguard.git.ledger"
HEAVY = {
    HISTORY,
    "git",
    "yaml",
    "frontmatter",
    "ruamel",
    "pyromark",
    "psutil",
    "pydantic_core",
    "pathspec",
    "filelock",
    "mcp",
}
PROBE = """
import json, sys
from memguard.cli import main
status = main()
print(json.dumps(list(sys.modules)))
sys.exit(status)
"""
MEMORY = store(oven="`bake_rye()` is in `a.py`.\n") | {"a.py": "def bake_rye():\n    return 1\n"}


def probe(repo, *args, stdin=""):
    """What a command prints, and the heavy modules that it imports. It must succeed."""
    command = [sys.executable, "-c", PROBE, *args]
    done = subprocess.run(command, cwd=repo.root, input=stdin, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    *output, modules = done.stdout.splitlines()
    assert "memguard.cli" in json.loads(modules)
    return "\n".join(output), HEAVY.intersection(json.loads(modules))


def probe_hook(repo, event, **fields):
    return probe(repo, "hook", stdin=json.dumps({"hook_event_name": event, **fields}))


@pytest.mark.parametrize("command", ["pre-commit", "format", "index", "check"])
@pytest.mark.parametrize(
    "change",
    [{"a.py": "def bake_rye(hot):\n    return 2\n"}, {"README.md": "Hello\n"}, {"b.py": None}],
    ids=["source", "readme", "deletion"],
)
def test_a_commit_that_concerns_no_note(wired, command, change):
    wired.commit(MEMORY | {"b.py": "x = 1\n"})
    wired.stage(change)
    probe(wired, command, "--staged")
    assert probe(wired, command, "--staged") == ("", set())


def test_a_commit_that_concerns_a_note_is_checked(wired):
    wired.commit(MEMORY)
    wired.stage({"a.py": "def bake_wheat():\n    return 1\n"})
    output, modules = probe(wired, "check", "--staged")
    assert "stale-symbol" in output
    assert (HISTORY in modules, "git" in modules) == (True, False)


@pytest.mark.parametrize(
    ("event", "fields"),
    [
        ("PreToolUse", {"tool_name": "Bash", "tool_input": {"command": "ls"}}),
        ("PostToolUse", {"tool_name": "Read", "tool_input": {"file_path": "README.md"}}),
        ("Stop", {"last_assistant_message": "Done."}),
    ],
)
def test_a_call_of_the_agent_that_is_no_concern(wired, event, fields):
    wired.commit(MEMORY | {"README.md": "Hello\n"})
    assert probe_hook(wired, event, **fields) == ("", set())


def test_recall_and_an_idle_stop_parse_nothing(wired):
    wired.commit(MEMORY)
    assert {"git", HISTORY}.isdisjoint(probe_hook(wired, "SessionStart", session_id="a")[1])
    output, modules = probe_hook(
        wired, "PostToolUse", session_id="a", tool_input={"file_path": "a.py"}
    )
    assert ("oven.md" in output, modules) == (True, set())
    assert probe_hook(wired, "UserPromptSubmit", session_id="a") == ("", set())
    assert probe_hook(wired, "Stop", session_id="a") == ("", set())
    wired.write({"b.py": "x = 1\n"})
    probe_hook(wired, "Stop", session_id="a")
    wired.write({"b.py": "x = 2\n"})
    assert probe_hook(wired, "Stop", session_id="a") == ("", set())


def test_a_call_of_the_agent_that_meets_a_guard_is_answered(wired):
    wired.commit(guarded_store("{when: command, forbid: ls}"))
    output, _ = probe_hook(wired, "PreToolUse", tool_input={"command": "ls"})
    assert '"deny"' in output


@pytest.mark.parametrize("command", ["pre-commit", "format", "index", "check"])
def test_an_edit_of_a_sound_note_needs_no_history(wired, command):
    wired.commit(MEMORY)
    wired.stage({f"{STORE}/oven.md": note("oven", "`bake_rye()` is in `a.py`, and is slow.\n")})
    output, modules = probe(wired, command, "--staged")
    assert (output, modules & {"git", HISTORY}) == ("", set())


def test_a_clean_store_needs_no_history(wired):
    wired.commit(MEMORY)
    assert probe(wired, "check")[1] <= {"yaml", "frontmatter", "pyromark"}


@pytest.mark.parametrize("command", ["pre-commit", "format", "index", "check"])
def test_a_commit_that_concerns_no_instruction_file(repo, command):
    rule = "---\npaths: [web/**]\n---\nSee `a.py` and @../../docs/tone.md\n"
    files = {
        "AGENTS.md": "Read `a.py`.\n",
        ".claude/rules/web.md": rule,
        "docs/tone.md": "Hi.\n",
    }
    repo.commit(files | {"a.py": "x = 1\n", "b.py": "y = 1\n"})
    repo.stage({"b.py": None})
    probe(repo, command, "--staged")
    assert probe(repo, command, "--staged") == ("", set())
