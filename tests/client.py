"""The agent's real client, talking to a scripted stand-in for the model on loopback."""

import contextlib
import json
import os
import subprocess
from typing import NamedTuple

from tests.namespace import assert_offline
from tests.stand_in import streaming
from tests.support import tool

LAST_REPLY = "Nothing more to do."
# Without these, the first turn may begin before an MCP server has connected on a busy machine.
WAIT_FOR_SERVERS = {"MCP_CONNECTION_NONBLOCKING": "0", "MCP_CONNECT_TIMEOUT_MS": "30000"}


class Call(NamedTuple):
    """A turn in which the model uses a tool. A turn that is a string is a reply."""

    tool: str
    input: dict


class Conversation(NamedTuple):
    requests: list  # what the client sent to the model, one body for each turn
    status: int
    out: str
    err: str

    def heard(self, turn=-1):
        """All the text that the model had been given by a turn, counted from 0."""
        request = self.requests[turn]
        return "\n".join(_strings([request.get("system"), request["messages"]]))


def converse(folder, *script, prompt="hello", tools=(), flags=(), env=None):
    """Runs the client in a folder until it stops. The test needs the `offline` fixture.

    The model plays the script's turns in order, then says LAST_REPLY. `tools` may run without
    asking. The client sees only PATH, the test's scratch HOME, and `env`.
    """
    assert_offline()
    allowed = [f"--allowedTools={','.join(tools)}"] if tools else []
    with _model(script) as (url, requests):
        done = subprocess.run(
            [tool("bin/claude"), "-p", prompt, *allowed, *flags],
            cwd=folder,
            env={
                "PATH": os.environ["PATH"],
                "HOME": os.environ["HOME"],
                "ANTHROPIC_BASE_URL": url,
                "ANTHROPIC_API_KEY": "made-up-key",
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
                **(env or {}),
            },
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=180,
        )
    assert requests, done
    return Conversation(requests, done.returncode, done.stdout, done.stderr)


def manage_plugins(folder, *args):
    """Runs `claude plugin`, and returns what it prints. The test needs the `offline` fixture."""
    assert_offline()
    done = subprocess.run(
        [tool("bin/claude"), "plugin", *args],
        cwd=folder,
        env={"PATH": os.environ["PATH"], "HOME": os.environ["HOME"]},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=180,
    )
    assert done.returncode == 0, done
    return done.stdout


@contextlib.contextmanager
def _model(script):
    turns, requests = iter(script), []

    def events_for(request):
        turn = LAST_REPLY
        if request.get("tools"):  # The others are the client's own errands, such as a title.
            requests.append(request)
            turn = next(turns, LAST_REPLY)
        return _events(turn, len(requests), request.get("model"))

    with streaming(events_for) as url:
        yield url, requests


def _events(turn, number, model):
    """One turn as the event stream of the Messages API."""
    if isinstance(turn, Call):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": turn.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(turn.input)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": model}
    stop = {"stop_reason": "tool_use" if isinstance(turn, Call) else "end_turn"}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
