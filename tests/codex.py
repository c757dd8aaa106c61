"""The real Codex, talking to a stand-in for the model on loopback."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.namespace import assert_offline
from tests.support import tool

SETTINGS = """\
model = "stand-in"
model_provider = "stand-in"

[model_providers.stand-in]
name = "stand-in"
base_url = "http://127.0.0.1:{port}/v1"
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
    program = tool("bin/codex")
    assert_offline()
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            stream = "".join(f"data: {json.dumps(event)}\n\n" for event in EVENTS).encode()
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Content-Length", str(len(stream)))
            self.end_headers()
            self.wfile.write(stream)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        settings = Path(os.environ["HOME"], ".codex/config.toml")
        settings.parent.mkdir(exist_ok=True)
        settings.write_text(SETTINGS.format(port=server.server_port, trusted=repo.root))
        try:
            done = subprocess.run(
                [program, "exec", "hello"],
                cwd=repo.root / folder,
                env={"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], "MADE_UP_KEY": "key"},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                timeout=120,
            )
        finally:
            server.shutdown()
    assert requests, done
    parts = (part for item in requests[0]["input"] for part in item.get("content", []))
    return "\n".join(part.get("text", "") for part in parts)
