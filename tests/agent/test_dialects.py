"""The hook, called with the events that Cursor and Copilot document."""

import io
import json
from unittest import mock

import pytest

from memguard.agent.dialects import translate_call
from tests.support import STORE, guarded_store, store
from tests.tokens import TOKEN

GUARDED = guarded_store(r"{when: command, forbid: '\bnpm +install'}")


def send(repo, call):
    raw = json.dumps(call).encode("utf-8-sig")  # Cursor starts with a BOM on Windows.
    with mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(raw))):
        result = repo.run("hook")
    assert (result.status, result.err) == (0, "")
    return json.loads(result.out or "{}")


def cursor(repo, event, **fields):
    common = {"conversation_id": "first", "workspace_roots": [str(repo.root)], "cwd": ""}
    return send(repo, {"hook_event_name": event, **common, **fields})


def copilot(repo, event, **fields):
    """The answer as the CLI reads it, which must be what VS Code reads."""
    common = {"session_id": "first", "cwd": str(repo.root), "timestamp": "2026-02-09T10:30:00Z"}
    answer = send(repo, {"hook_event_name": event, **common, **fields})
    if answer:
        assert answer.pop("hookSpecificOutput") == {"hookEventName": event, **answer}
    return answer


@pytest.fixture
def bakery(wired):
    wired.commit(store(oven="See `src/bake.py`.\n") | {"src/bake.py": "x"})
    return wired


def test_a_guard_denies_a_command(wired):
    wired.commit(GUARDED)
    command = {"command": "npm install"}
    answer = cursor(wired, "preToolUse", tool_name="Shell", tool_input=command)
    assert answer["permission"] == "deny"
    assert "npm install" in answer["agent_message"]
    for tool in ("Bash", "run_in_terminal"):
        answer = copilot(wired, "PreToolUse", tool_name=tool, tool_input=command)
        assert answer["permissionDecision"] == "deny"
        assert "npm install" in answer["permissionDecisionReason"]


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("Bash", {"command": "ls"}), ("memory", {"command": "npm install"}), ("Edit", "*** Patch")],
)
def test_other_calls_pass(wired, tool, arguments):
    wired.commit(GUARDED)
    assert cursor(wired, "preToolUse", tool_name=tool, tool_input=arguments) == {}
    assert copilot(wired, "PreToolUse", tool_name=tool, tool_input=arguments) == {}


@pytest.mark.parametrize(
    ("client", "event", "tool", "argument", "field"),
    [
        (cursor, "postToolUse", "Read", "file_path", "additional_context"),
        (copilot, "PostToolUse", "view", "path", "additionalContext"),
        (copilot, "PostToolUse", "read_file", "filePath", "additionalContext"),
    ],
)
def test_reading_a_stale_note(bakery, client, event, tool, argument, field):
    bakery.commit({"src/bake.py": None, "src/roast.py": "x"})
    arguments = {argument: str(bakery.root / STORE / "oven.md")}
    assert "`src/roast.py`" in client(bakery, event, tool_name=tool, tool_input=arguments)[field]


def test_cursor_is_sent_back_only_after_a_turn_that_it_finished(bakery):
    assert cursor(bakery, "sessionStart") == cursor(bakery, "beforeSubmitPrompt") == {}
    bakery.write({"src/bake.py": None})
    assert cursor(bakery, "stop", status="aborted", loop_count=0) == {}
    assert cursor(bakery, "stop", status="completed", loop_count=1) == {}
    answer = cursor(bakery, "stop", status="completed", loop_count=0)
    assert "`src/bake.py`" in answer["followup_message"]


def test_copilot_is_sent_back_without_a_last_message(bakery):
    assert copilot(bakery, "SessionStart") == {}
    bakery.write({"src/bake.py": None})
    answer = copilot(bakery, "Stop", stop_hook_active=False)
    assert (answer["decision"], "`src/bake.py`" in answer["reason"]) == ("block", True)


def test_a_windows_root_as_cursor_spells_it():
    call = {"hook_event_name": "stop", "workspace_roots": ["/c:/shop"]}
    assert translate_call(call)["cwd"] == "c:/shop"


@pytest.mark.parametrize("path", [".cursor/skills/bake/SKILL.md", ".clinerules/bake.txt"])
def test_an_edit_is_checked_in_the_root_that_holds_it(bakery, tmp_path_factory, monkeypatch, path):
    roots = [str(tmp_path_factory.mktemp("other")), bakery.root.as_posix()]
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", roots[0])
    bakery.write({path: TOKEN})
    edit = {"tool_name": "Write", "tool_input": {"file_path": str(bakery.root / path)}}
    answer = cursor(bakery, "postToolUse", workspace_roots=roots, **edit)
    assert "secret" in answer["additional_context"]
