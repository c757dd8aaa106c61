"""The SDK's own client drives every tool."""

import asyncio
import os
import sys
from unittest import mock

from mcp import Client, StdioServerParameters

from memguard.agent.server import MCPServer
from memguard.secrets.scan import MASK
from tests.support import INDEX, STORE, entry, note, store
from tests.tokens import TOKEN


def session(repo, *calls, flags=()):
    """Talks to the server that `memguard mcp` builds, in this process, as a new one is slow."""
    with mock.patch.object(MCPServer, "run", autospec=True) as run:
        assert repo.run("mcp", *flags).status == 0
    return conversation(run.call_args.args[0], calls)


def session_over_stdio(repo, *calls):
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "memguard", "mcp"], cwd=repo.root, env=dict(os.environ)
    )
    return conversation(server, calls)


def conversation(server, calls):
    """The tools' annotations by name, and for each call whether it failed and its text."""

    async def talk():
        async with Client(server) as client:
            tools = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
            results = [await client.call_tool(name, arguments) for name, arguments in calls]
        return tools, [(result.is_error, result.content[0].text) for result in results]

    return asyncio.run(talk())


def test_every_tool(repo):
    repo.commit(
        store(oven=f"See `bake.py` and {TOKEN}.\n")
        | {"bake.py": "x", ".memguard.toml": "[budget]\nlines = 2"}
    )
    repo.commit({"bake.py": None})
    tools, (saved, index, found, read, full) = session_over_stdio(
        repo,
        ("save", {"type": "project", "description": "Trays rust", "why": "water"}),
        ("start_session", {}),
        ("search", {"query": "rust"}),
        ("read", {"path": "oven.md"}),
        ("save", {"type": "project", "description": "Pans warp"}),
    )
    assert " ".join(tools) == "start_session search read check verify save update retire confirm"
    assert saved[1].startswith(f"Saved {STORE}/trays-rust.md\nFindings:\n")
    assert "[budget-near]" in saved[1]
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
    tools, [(_, index)] = session(repo, ("start_session", {}), flags=["--read-only"])
    assert list(tools) == ["start_session", "search", "read", "check", "verify"]
    assert ("tray.md" in index, "1 more line" in index) == (False, True)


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


def test_check_update_and_retire(wired):
    files = store("pan", oven="See `src/bake.py`.\n", tray="See [[pan]].\n", app="See `app.ini`.\n")
    wired.commit(files | {"src/bake.py": "x", "conf/app.ini": "[app]\n"})
    wired.commit({"src/bake.py": None, "conf/app.ini": None}, message="Drop baking")
    tools, answers = session(
        wired,
        ("check", {}),
        ("check", {"path": "tray"}),
        ("check", {"since": "HEAD"}),
        ("read", {"path": "app"}),
        ("update", {"path": "oven", "description": "Ovens need an hour to heat up"}),
        ("update", {"path": "oven", "body": "Wait for the light."}),
        ("save", {"type": "feedback", "description": "Never wash a hot tray"}),
        ("retire", {"path": "pan", "newer": "oven"}),
        ("read", {"path": "pan"}),
    )
    assert not any(is_error for is_error, _ in answers)
    whole, of_tray, since, likely, still_stale, fixed, saved, retired, read = (
        text for _, text in answers
    )
    assert ("Drop baking" in whole, "bake.py" in of_tray, "bake.py" in since) == (
        True,
        False,
        False,
    )
    assert "Parts of this are likely stale" in likely
    assert ("[stale-path]" in still_stale, "Findings" in fixed) == (True, False)
    assert "[reason-missing]" in saved
    assert ("retired" in retired, "This is retired" in read) == (True, True)
    assert "pan.md" not in wired.read(INDEX)
    assert "[[oven]]" in wired.read(f"{STORE}/tray.md")
    assert [name for name in tools if not tools[name].read_only_hint] == [
        "save",
        "update",
        "retire",
        "confirm",
    ]
    destructive = [name for name in tools if tools[name].destructive_hint]
    assert destructive == ["update", "retire", "confirm"]


def test_update_keeps_every_other_byte(wired):
    head = "\ufeff---\r\nname: oven  # short\r\n{}\r\nmetadata: {{type: reference}}\r\n---\r\n\r\n"
    old = "description: >\r\n  Ovens heat\r\n\r\n  slowly"
    others = "| Note | Says |\n|---|---|\n| [Tray](tray.md) | rusts |\n"
    wired.commit(
        store("tray", "pan")
        | {
            f"{STORE}/oven.md": head.format(old) + "# Heat\r\n\r\n1. Wait.\r\n2. Look.\r\n\r\nEnd.",
            f"{STORE}/bare.md": "Just text.\n",
            INDEX: entry("oven") + entry("pan") + f"- [Bare](bare.md)\n\n{others}",
        }
    )
    change = {"description": "Heat: 220", "body": "# Warmth\n\n1. Look.\n2. Wait.\n\nEnd.\n"}
    _, (oven, again, tray, _, _) = session(
        wired,
        ("update", {"path": "oven", **change}),
        ("update", {"path": "oven", **change}),
        ("update", {"path": "tray", "description": "Trays are steel"}),
        ("update", {"path": "pan", "summary": "cast iron"}),
        ("update", {"path": "bare", "description": "Text is enough"}),
    )
    assert wired.read(f"{STORE}/oven.md") == (
        head.format('description: "Heat: 220"') + "# Warmth\r\n\r\n1. Look.\r\n2. Wait.\r\n\r\nEnd."
    )
    assert wired.read(INDEX) == (
        entry("oven", "Heat: 220")
        + entry("pan", "cast iron")
        + f"- [Bare](bare.md) — Text is enough\n\n{others}"
    )
    assert wired.read(f"{STORE}/pan.md") == note("pan")
    assert wired.read(f"{STORE}/bare.md") == "---\ndescription: Text is enough\n---\n\nJust text.\n"
    assert "in place of `about oven`" in oven[1]
    assert "is unchanged" in again[1]
    assert "line 7 was left alone" in tray[1]


def test_what_update_retire_and_check_refuse(wired, tmp_path):
    wired.commit(store("oven") | {"README.md": "Private"})
    (wired.root / STORE / "alias.md").symlink_to("../../README.md")
    wired.commit()
    stranger = wired.clone(tmp_path / "stranger")
    elsewhere = str(stranger.root / STORE / "oven.md")
    refusals = [
        ("update", {"path": "oven", "body": f"Use {TOKEN}"}, "a GitHub token"),
        ("update", {"path": "oven", "summary": TOKEN}, "a GitHub token"),
        ("update", {"path": "oven", "body": f"Use {MASK}"}, "the mask of a secret"),
        ("update", {"path": "oven", "body": "a\u202eb"}, "nothing was saved"),
        ("update", {"path": "oven", "body": note("oven")}, "below the front matter"),
        ("update", {"path": "oven", "body": " "}, "give a new"),
        ("update", {"path": "alias.md", "body": "x"}, "it is a symlink"),
        ("update", {"path": "../../README.md", "body": "x"}, "no store has"),
        ("update", {"path": "CLAUDE.md", "body": "x"}, "not a note"),
        ("update", {"path": INDEX, "body": "x"}, "not a note"),
        ("retire", {"path": elsewhere}, "no store has"),
        ("retire", {"path": INDEX}, "is an index"),
        ("check", {"path": elsewhere}, "no store has"),
        ("check", {"since": "--all"}, "knows no commit"),
    ]
    _, answers = session(wired, *((tool, arguments) for tool, arguments, _ in refusals))
    for (is_error, text), (_, _, cause) in zip(answers, refusals, strict=True):
        assert (is_error, cause in text, TOKEN in text) == (True, True, False), text
    assert wired.git("status", "--short") == stranger.git("status", "--short") == ""


def test_a_name_that_two_stores_have_changes_neither(repo):
    repo.commit(store("oven") | store("oven", folder="web/.claude/memory"))
    before = repo.contents()
    _, results = session(
        repo, ("retire", {"path": "oven"}), ("update", {"path": "oven.md", "body": "Hot."})
    )
    assert [(failed, "may mean" in text) for failed, text in results] == [(True, True)] * 2
    assert repo.contents() == before


def test_a_path_on_several_lines_is_reported_once(repo):
    repo.commit(store("oven") | {"src/bake.py": "x", "src/mix.py": "y", "src/keep.py": "z"})
    repo.commit({"src/bake.py": None, "src/mix.py": None})
    fields = {"description": "The heat is set in `src/bake.py`", "how": "edit `src/mix.py`"}
    _, [(_, text)] = session(repo, ("save", {"type": "project"} | fields))
    assert text.count("[stale-path]") == 2
