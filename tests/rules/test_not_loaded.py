import json
import re
from pathlib import Path

import pytest

from tests.support import INDEX, STORE, not_on_windows, store

IMPORT = f"@{INDEX}"
HELPER = store("oven", folder=".claude/agent-memory/helper")


def settings(**values):
    return {".claude/settings.json": json.dumps(values)}


def chain(hops):
    files = ["CLAUDE.md", *(f"h{number}.md" for number in range(1, hops))]
    return {path: f"@{target}\n" for path, target in zip(files, [*files[1:], INDEX], strict=True)}


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": f"See **{IMPORT}**.\r\n"},
        {".claude/CLAUDE.md": "@memory/MEMORY.md"},
        {".claude/rules/a.md": "@../memory/MEMORY.md"},
        {"AGENTS.md": IMPORT},
        {"AGENTS.md": IMPORT, "CLAUDE.md": "@AGENTS.md"},
        {"CLAUDE.md": IMPORT} | settings(autoMemoryEnabled=False),
        chain(4),
    ],
)
def test_imported(repo, files):
    repo.commit(store("oven") | files)
    assert (repo.report()["stores"][0]["wiring"], repo.rules("--advice")) == ("import", set())


@pytest.mark.parametrize(
    ("files", "why", "severity"),
    [
        ({}, "nothing imports", "warning"),
        ({"CLAUDE.md": f"Read {INDEX} first."}, "only mentions", "advice"),
        ({"CLAUDE.md": f"`{IMPORT}`"}, "has no effect", "warning"),
        ({"CLAUDE.md": f"Memory ({IMPORT})"}, "has no effect", "warning"),
        ({".claude/CLAUDE.md": IMPORT}, "has no effect", "warning"),
        ({"AGENTS.md": IMPORT, "CLAUDE.md": "Hello."}, "hides AGENTS.md", "warning"),
        (chain(5), "more than 4 files deep", "warning"),
        (settings(autoMemoryDirectory=STORE), "not the absolute path", "warning"),
        (settings(autoMemoryDirectory="$PROJECT/" + STORE), "not the absolute path", "warning"),
        (settings(autoMemoryDirectory=f"~/code/shop/{STORE}"), "one person's clone", "advice"),
        pytest.param(
            settings(autoMemoryDirectory=f"E:/shop/{STORE}"),
            "one person's clone",
            "advice",
            marks=not_on_windows("this is a full path"),
        ),
        (settings(autoMemoryDirectory="~/elsewhere"), "not the absolute path", "warning"),
    ],
)
def test_not_loaded(repo, files, why, severity):
    repo.commit(store("oven") | files)
    [finding] = repo.findings("not-loaded", "--advice")
    assert (why in finding["message"], finding["severity"]) == (True, severity)
    repo.write({"CLAUDE.md": re.search("`(@.*?)`", finding["help"])[1]})
    assert not repo.findings("not-loaded", "--advice")


@pytest.mark.parametrize(("is_enabled", "wiring"), [(True, "auto"), (False, "none")])
def test_the_absolute_setting(repo, is_enabled, wiring):
    repo.write(
        store("oven")
        | settings(autoMemoryDirectory=str(repo.root / STORE), autoMemoryEnabled=is_enabled)
    )
    assert repo.report()["stores"][0]["wiring"] == wiring


def test_a_symlink_from_the_home_folder(repo):
    repo.commit(store("oven"))
    home = Path.home() / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(repo.root.resolve()))
    home.mkdir(parents=True)
    (home / "memory").symlink_to(repo.root / STORE)
    assert (repo.report()["stores"][0]["wiring"], repo.rules()) == ("auto", set())


@pytest.mark.parametrize(
    ("agent", "why"),
    [
        ("memory: project", None),
        ("memory: user", "has no"),
        ("model: a", "has no"),
        (None, None),
    ],
)
def test_a_subagents_store(repo, agent, why):
    repo.commit(
        HELPER | ({".claude/agents/any.md": f"---\nname: helper\n{agent}\n---\n"} if agent else {})
    )
    says_why = [why in finding["message"] for finding in repo.findings("not-loaded")]
    assert says_why == ([True] if why else [])


def test_a_store_that_another_agent_loads(repo):
    repo.commit(store("oven", folder=".agents/memory"))
    assert repo.rules("--advice") == set()


def severities(repo, *flags):
    return [finding["severity"] for finding in repo.findings("not-loaded", *flags)]


@pytest.mark.parametrize("space", [" ", "\r\n"])
def test_the_sentence_of_init_is_no_mention(repo, space):
    repo.write(store("oven"))
    repo.run("init")
    text = repo.read("CLAUDE.md").replace(IMPORT, "").replace("memory is", f"memory{space}is")
    repo.commit({"CLAUDE.md": text, ".claude/settings.local.json": None})
    assert severities(repo) == ["warning"]


@pytest.mark.parametrize(
    ("before", "change"),
    [
        ({"CLAUDE.md": f"See {STORE}.\n{IMPORT}\n"}, {"CLAUDE.md": f"See {STORE}.\n"}),
        ({".claude/rules/a.md": "@../memory/MEMORY.md"}, {".claude/rules/a.md": None}),
        ({"CLAUDE.md": f"See {STORE}.\n@a.md\n", "a.md": IMPORT}, {"a.md": "Hello.\n"}),
        ({"CLAUDE.md": f"See {STORE}.\n@a.md\n", "a.md": IMPORT}, {"a.md": None}),
    ],
)
def test_a_lost_import_is_a_warning_despite_a_mention(repo, before, change):
    base = repo.commit(store("oven") | {"CLAUDE.md": f"See {STORE}.\n"} | before)
    repo.stage(change)
    assert "warning[not-loaded]" in repo.run("check", "--staged").out
    assert severities(repo) == ["warning"]
    repo.commit()
    assert severities(repo, "--since", base) == ["warning"]
    repo.stage(store("oven", "tray"))
    assert severities(repo, "--staged") == []


def helper(fields="", body=""):
    return {".claude/agents/helper.md": f"---\nname: helper\n{fields}---\n{body}"}


def severities_with_advice(repo, *scope):
    return [finding["severity"] for finding in repo.findings("not-loaded", "--advice", *scope)]


@pytest.mark.parametrize(
    ("body", "severity"),
    [
        ("First read `.claude/agent-memory/helper/MEMORY.md`.\n", "advice"),
        ("First read `.claude/agent-memory/other/MEMORY.md`.\n", "warning"),
        ("You have `.claude/agent-memory/helper/`. MEMORY.md is always loaded.\n", "warning"),
    ],
)
def test_a_subagent_that_is_told_to_read_its_index(repo, body, severity):
    repo.commit(HELPER | helper(body=body))
    assert severities_with_advice(repo) == [severity]


def test_only_the_change_that_deletes_the_definition_is_warned(repo):
    repo.commit(HELPER | helper("memory: project\n"))
    repo.stage({".claude/agents/helper.md": None})
    assert severities_with_advice(repo) == severities_with_advice(repo, "--staged") == ["warning"]
    repo.commit({"README.md": "Bread.\n"})
    assert severities_with_advice(repo) == ["advice"]
    assert severities_with_advice(repo, "--since", "HEAD~1") == ["warning"]
    repo.commit({".memguard.toml": '[rules]\nnot-loaded = "error"\n'})
    assert severities(repo) == ["error"]


@pytest.mark.parametrize(
    ("text", "severity"),
    [("# Memory\n\n<!-- Add\nlessons. -->\n", "advice"), ("# Memory\n\nUse rye.\n", "warning")],
)
def test_an_empty_store_is_advice(repo, text, severity):
    repo.commit({INDEX: text})
    assert severities_with_advice(repo) == [severity]


def test_a_lost_import_is_a_warning_in_the_clone_that_init_wired_up(repo):
    repo.write(store("oven"))
    repo.run("init")
    repo.commit()
    repo.stage({"CLAUDE.md": repo.read("CLAUDE.md").replace(IMPORT, "")})
    assert "warning[not-loaded]" in repo.run("check", "--staged").out
    assert severities(repo) == ["warning"]
    assert repo.run_apart("hook", stdin='{"hook_event_name": "SessionStart"}') == (0, "", "")


@pytest.mark.parametrize("has_store_at_the_top", [True, False])
def test_the_help_joins_a_subagents_stores(repo, has_store_at_the_top):
    top = ".claude/agent-memory/cook"
    files = {
        ".claude/agents/cook.md": "---\nname: cook\ndescription: Cooks.\nmemory: project\n---\n"
    }
    if has_store_at_the_top:
        files |= store("tray", folder=top)
    repo.commit(files | store("pan", folder=f"web/{top}"))
    [finding] = repo.findings("not-loaded")
    command = finding["help"].split("`")[3]
    assert repo.run(*command.split()[1:]).status == 0
    repo.git("rm", "-r", "web")
    repo.stage()
    assert "(pan.md) — about pan" in repo.read(f"{top}/MEMORY.md")
    assert not repo.rules()
