"""Symlinks, exclusions, hidden files and plugins, as `check` sees them in every clone."""

import json

import pytest

from tests.agent.calls import hook
from tests.support import INDEX, guarded_store, report_on, store

IMPORT = f"@{INDEX}\n"
SHARED, LOCAL = ".claude/settings.json", ".claude/settings.local.json"


def excluding(*patterns, path=SHARED):
    return {path: json.dumps({"claudeMdExcludes": patterns})}


def wiring(repo):
    return repo.report()["stores"][0]["wiring"]


def link_index(repo):
    (repo.root / ".claude/CLAUDE.md").symlink_to("memory/MEMORY.md")


def test_a_symlink_to_the_index_loads_it_in_every_clone(repo, tmp_path):
    repo.write(store("oven"))
    link_index(repo)
    repo.commit()
    without_symlinks = repo.clone(tmp_path / "clone", "-c", "core.symlinks=false")
    for clone in (repo, without_symlinks):
        assert (wiring(clone), clone.findings("not-loaded", "--advice")) == ("import", [])


@pytest.mark.parametrize(
    ("pattern", "expected"), [("**/CLAUDE.md", "none"), ("**/MEMORY.md", "import")]
)
def test_a_symlink_is_excluded_by_its_own_name(repo, pattern, expected):
    repo.write(store("oven") | excluding(pattern))
    link_index(repo)
    repo.commit()
    assert wiring(repo) == expected


@pytest.mark.parametrize(
    "pattern", ["**/CLAUDE.md", "**/{CLAUDE,GEMINI}.md", "**/docs/*.md", "**/.claude/**", "**"]
)
def test_an_exclusion_anywhere_on_the_way(repo, pattern):
    repo.commit(store("oven") | {"CLAUDE.md": "@docs/a.md\n", "docs/a.md": f"@../{INDEX}\n"})
    repo.stage(excluding(pattern))
    assert "`claudeMdExcludes` in `.claude/settings.json`" in repo.run("check", "--staged").out
    assert wiring(repo) == "none"


@pytest.mark.parametrize(
    "files",
    [
        excluding("CLAUDE.md", "**/web/CLAUDE.md", "**/.claude", "[", 3),
        excluding("**/repo/CLAUDE.md"),  # It depends on the name of this clone's folder.
        excluding("**/CLAUDE.md", path=LOCAL),
        excluding("**/CLAUDE.md") | {"AGENTS.md": IMPORT},
        {SHARED: '{"claudeMdExcludes": ["**"], "autoMemoryEnabled": "no"}'},
        {SHARED: '{"claudeMdExcludes": "**"}'},
    ],
)
def test_an_exclusion_that_leaves_the_index_to_other_clones(wired, files):
    wired.commit(store("oven") | files)
    assert (wiring(wired), wired.findings("not-loaded")) == ("import", [])


@pytest.mark.parametrize("folder", [".claude/memory", ".agents/memory"])
@pytest.mark.parametrize("hider", ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"])
def test_the_help_brings_back_a_hidden_agents_file(repo, folder, hider):
    imported = {"AGENTS.md": f"@{folder}/MEMORY.md\n"}
    repo.commit(store("oven", folder=folder) | imported | {hider: "Hello.\n"})
    [finding] = repo.findings("not-loaded")
    assert f"{hider} hides AGENTS.md" in finding["message"]
    repo.commit({hider: finding["help"].split("`")[1]})
    assert not repo.findings("not-loaded")


def test_a_private_file_changes_no_finding(repo):
    repo.commit(store("oven") | {"AGENTS.md": IMPORT})
    repo.write({"CLAUDE.local.md": "Hello.\n"})
    assert (wiring(repo), repo.findings("not-loaded")) == ("import", [])


def test_the_agents_folder_is_reported_once_it_has_lost_its_import(repo):
    repo.commit(store("oven", folder=".agents/memory") | {"CLAUDE.md": "@.agents/memory/MEMORY.md"})
    repo.stage({"CLAUDE.md": "Hello.\n"})
    assert "the import of the index was removed" in repo.run("check", "--staged").out


def agent(name, memory="memory: project\n"):
    return f"---\nname: {name}\n{memory}---\nWork.\n"


def memory_of(folder):
    return store("oven", folder=f".claude/agent-memory/{folder}")


def plugins(**switches):
    enabled = {f"{name}@bakery": is_on for name, is_on in switches.items()}
    return {SHARED: json.dumps({"enabledPlugins": enabled})}


@pytest.mark.parametrize(
    ("folder", "files"),
    [
        ("night-cook-2", {".claude/agents/any.md": agent("night cook.2")}),
        ("cook--", {".claude/agents/any.md": agent("cook🍞")}),
        ("a-b", {".claude/agents/a-b.md": agent("a-b", ""), ".claude/agents/c.md": agent("a.b")}),
    ],
)
def test_a_subagents_folder_has_the_name_that_the_client_makes(folder, files):
    report = report_on(memory_of(folder) | files | plugins(mill=True), "not-loaded")
    assert (report["stores"][0]["wiring"], report["findings"]) == ("auto", [])


def test_a_folder_with_a_name_that_the_client_never_makes(repo):
    repo.commit(memory_of("night.cook") | {".claude/agents/any.md": agent("night.cook")})
    [finding] = repo.findings("not-loaded")
    assert "--store .claude/agent-memory/night-cook`" in finding["help"]


def test_a_plugin_that_only_this_clone_enables(repo):
    repo.commit(memory_of("mill-grinder"))
    repo.write({LOCAL: plugins(mill=True)[SHARED]})
    assert len(repo.findings("not-loaded", "--advice")) == 1


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (plugins(mill=True), "unknown"),
        (plugins(mill=False), "none"),
        (plugins(mil=True), "none"),
    ],
)
def test_the_store_of_a_plugins_subagent(repo, files, expected):
    repo.commit(memory_of("mill-grinder") | files)
    is_reported = bool(repo.findings("not-loaded", "--advice"))
    assert (wiring(repo), is_reported) == (expected, expected == "none")


@pytest.mark.parametrize(
    ("agent_type", "is_denied"),
    [("mill:grinder", True), ("mill.grinder", True), ("grinder", False)],
)
def test_a_guard_binds_the_subagent_that_loads_its_folder(repo, agent_type, is_denied):
    files = guarded_store("{when: command, forbid: ls}")
    folder = "agent-memory/mill-grinder/"
    repo.commit({path.replace("memory/", folder): text for path, text in files.items()})
    answer = hook(repo, "PreToolUse", tool_input={"command": "ls"}, agent_type=agent_type)
    assert (answer.get("permissionDecision") == "deny") == is_denied
