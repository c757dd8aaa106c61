"""Calls `memguard hook` as the client does, with JSON on standard input."""

import io
import json
from unittest import mock

RELEASED_HOOK = (
    'm=$(command -v memguard || git config memguard.path) && [ -x "$m" ] || exit 0; exec "$m" hook'
)


def released_settings():
    """The client's settings as version 0.1.0 wrote them."""
    hooks = [{"type": "command", "command": RELEASED_HOOK, "timeout": 30}]
    events = {
        "SessionStart": [{"hooks": hooks}],
        "PreToolUse": [{"matcher": "Bash", "hooks": hooks}],
        "PostToolUse": [{"matcher": "Write|Edit|MultiEdit|Read", "hooks": hooks}],
        "Stop": [{"hooks": hooks}],
    }
    return json.dumps({"hooks": events}, indent=2)


def hook(repo, event, session_id="first", **fields):
    call = {"hook_event_name": event, "cwd": str(repo.root), "session_id": session_id, **fields}
    with mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(call).encode()))):
        result = repo.run("hook")
    assert (result.status, result.err) == (0, "")
    answer = json.loads(result.out or "{}")
    return answer.get("hookSpecificOutput", answer)


def after(repo, tool, path, **fields):
    """What the agent is told after it has used a tool on a file."""
    arguments = {"file_path": str(repo.root / path)}
    answer = hook(repo, "PostToolUse", tool_name=tool, tool_input=arguments, **fields)
    return answer.get("additionalContext", "")


def stop(repo, **fields):
    """Why the agent is sent back, or ""."""
    answer = hook(repo, "Stop", **{"last_assistant_message": "Done.", **fields})
    assert answer == {} or answer["decision"] == "block"
    return answer.get("reason", "")


def damage_the_state(repo):
    for file in (repo.root / ".git/memguard").rglob("*"):
        if file.is_file():
            file.write_bytes(file.read_bytes()[:-2] + b"\xff{")
