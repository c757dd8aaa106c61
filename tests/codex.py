"""The real Codex, talking to a stand-in for the model on loopback."""

import os
import subprocess
from pathlib import Path

from tests.namespace import assert_offline
from tests.stand_in import streaming
from tests.support import tool

SETTINGS = """\
model = "stand-in"
model_provider = "stand-in"

[model_providers.stand-in]
name = "stand-in"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "MADE_UP_KEY"

[projects."{trusted}"]
trust_level = "trusted"
"""
USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
EVENTS = [
    {"type": "response.created", "response": {"id": "first"}},
    {"type": "response.completed", "response": {"id": "first", "usage": USAGE}},
]


def heard_by_codex(repo, folder="."):
    """The text that Codex gives the model when it starts in a folder. It needs `offline`."""
    request = first_request(repo, folder)
    parts = (part for item in request["input"] for part in item.get("content", []))
    return "\n".join(part.get("text", "") for part in parts)


def first_request(repo, folder="."):
    program = tool("bin/codex")
    assert_offline()
    requests = []

    def events_for(request):
        requests.append(request)
        return EVENTS

    with streaming(events_for) as url:
        settings = Path(os.environ["HOME"], ".codex/config.toml")
        settings.parent.mkdir(exist_ok=True)
        settings.write_text(SETTINGS.format(url=url, trusted=repo.root))
        done = subprocess.run(
            [program, "exec", "hello"],
            cwd=repo.root / folder,
            env={"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], "MADE_UP_KEY": "key"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
    assert requests, done
    return requests[0]
