"""The SDK's own client drives every tool."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

from tests.support import INDEX, STORE, store
from tests.tokens import TOKEN


def session(repo, *calls, flags=()):
    """The tools' names, and for each call whether it failed and its text."""

    async def talk():
        args = ["-m", "memguard", "mcp", *flags]
        server = StdioServerParameters(
            command=sys.executable, args=args, cwd=repo.root, env=dict(os.environ)
        )
        async with Client(server) as client:
            names = [tool.name for tool in (await client.list_tools()).tools]
            results = [await client.call_tool(name, arguments) for name, arguments in calls]
        return names, [(result.is_error, result.content[0].text) for result in results]

    return asyncio.run(talk())


def test_every_tool(repo):
    repo.commit(
        store(oven=f"See `bake.py` and {TOKEN}.\n")
        | {"bake.py": "x", ".memguard.toml": "[budget]\nlines = 2"}
    )
    repo.commit({"bake.py": None})
    names, (saved, index, found, read, full) = session(
        repo,
        ("save", {"type": "project", "description": "Trays rust", "why": "water"}),
        ("start_session", {}),
        ("search", {"query": "rust"}),
        ("read", {"path": "oven.md"}),
        ("save", {"type": "project", "description": "Pans warp"}),
    )
    assert names == ["start_session", "search", "read", "save"]
    assert saved == (False, f"Saved {STORE}/trays-rust.md")
    assert index[1].endswith(repo.read(INDEX).strip())
    assert found[1].startswith(f"{STORE}/trays-rust.md")
    assert ("`bake.py` was deleted" in read[1], TOKEN in read[1]) == (True, False)
    assert "did not fit" in full[1]


def test_refusals(repo):
    repo.commit(store("oven") | {"README.md": "Private", "docs/a.md": "x"})
    _, results = session(
        repo,
        ("save", {"type": "project", "description": f"The key is {TOKEN}"}),
        ("save", {"type": "project", "description": "A fact", "store": "docs"}),
        ("read", {"path": "../../README.md"}),
        ("read", {"path": "README.md"}),
    )
    assert [is_error for is_error, _ in results] == [True] * 4
    assert ("a GitHub token" in results[0][1], repo.git("status", "--short")) == (True, "")


def test_read_only_and_the_index_as_it_loads(repo):
    repo.commit(store("oven", "tray") | {".memguard.toml": "[budget]\nlines = 1"})
    names, [(_, index)] = session(repo, ("start_session", {}), flags=["--read-only"])
    assert ("save" in names, "tray.md" in index, "1 more line" in index) == (False, False, True)


def test_memory_without_a_store(repo):
    repo.commit({"memory-bank/ovens.md": "# Ovens\n\nThey rust.\n"})
    _, (start, found, read, saved) = session(
        repo,
        ("start_session", {}),
        ("search", {"query": "rust"}),
        ("read", {"path": "memory-bank/ovens.md"}),
        ("save", {"type": "project", "description": "Trays rust"}),
    )
    assert start[1].endswith("- `memory-bank/ovens.md`")
    assert found[1].startswith("memory-bank/ovens.md:3: Ovens")
    assert read == (False, "# Ovens\n\nThey rust.\n")
    assert (saved[0], "memguard init" in saved[1]) == (True, True)
