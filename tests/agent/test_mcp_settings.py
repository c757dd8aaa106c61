"""The settings that the manual gives for each MCP client."""

import asyncio
import json
import re
import sys
import tomllib

import pytest
from mcp import Client, StdioServerParameters

from tests.client import WAIT_FOR_SERVERS, Call, converse
from tests.codex import first_request
from tests.support import PROJECT, store


def settings_of(client):
    """The file that the manual names for a client, and its text."""
    page = (PROJECT / "docs/agents.md").read_text(encoding="utf-8")
    found = re.search(rf"(?m)^\| {client} \| `(.*?)` \| `(.*)` \|$", page)
    return found[1], found[2]


@pytest.fixture
def bakery(repo):
    repo.commit(store("oven") | {"src/oven.py": "heat = 220\n"})
    return repo


async def first_answer(server):
    async with Client(server) as client:
        return (await client.call_tool("start_session", {})).content[0].text


@pytest.mark.parametrize(("client", "folder"), [("Cursor", ".."), ("Gemini CLI", ".")])
def test_the_settings_start_a_server_for_this_repository(bakery, client, folder):
    _, text = settings_of(client)
    server = json.loads(text)["mcpServers"]["memory"]
    args = [arg.replace("${workspaceFolder}", str(bakery.root)) for arg in server["args"]]
    started = StdioServerParameters(command=server["command"], args=args, cwd=bakery.root / folder)
    assert "oven.md" in asyncio.run(first_answer(started))


def test_claude_code_from_a_subfolder(bakery, offline):
    bakery.write(dict([settings_of("Claude Code")]))
    name = "mcp__memory__start_session"
    talk = converse(bakery.root / "src", Call(name, {}), tools=[name], env=WAIT_FOR_SERVERS)
    assert "(oven.md)" in talk.heard(1)


def test_codex_from_a_subfolder(bakery, offline):
    path, text = settings_of("Codex")
    assert tomllib.loads(text)["mcp_servers"]["memory"]["args"] == ["mcp"]
    # Codex then waits for the server, which has tools only if it was started in the repository.
    bakery.write({path: text.replace('"mcp"]', '"mcp", "--if-memory"], required = true')})
    assert "start_session" in json.dumps(first_request(bakery, "src")["tools"])


def test_without_the_extra_the_error_names_it(bakery, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    result = bakery.run("mcp", "--if-memory")
    assert (result.status, result.out, "memguard-hooks[mcp]" in result.err) == (2, "", True)
