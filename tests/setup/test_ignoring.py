"""`init` hides nothing more from the team, and shows git nothing that it ignored."""

import re

import pytest

from tests.edit.test_exposure import in_view, refusal
from tests.setup.test_init import init
from tests.support import INDEX, STORE, entry, note, store

MOVE = ("--everywhere", "--move")
SALARY = f"{STORE}/salary.md"


def git_adds(out):
    return [command.split() for command in re.findall(r"`git (add [^`]*)`", out)]


@pytest.mark.parametrize(
    "rules",
    [
        {".gitignore": ".claude/\n"},
        {".gitignore": ".claude"},
        {".gitignore": "\ufeff.claude/*\r\n"},
        {".claude/.gitignore": "memory/\nsettings.json\n"},
    ],
)
def test_a_new_store_comes_out_of_an_ignored_folder_and_nothing_else_does(repo, rules):
    repo.commit(rules | {".git/info/exclude": "*.local.md\n", ".claude/settings.json": "{}"})
    assert "before pulling" in init(repo)
    repo.write({f"{STORE}/oven.md": note("oven"), f"{STORE}/me.local.md": note("me")})
    assert in_view(repo, ".claude") - rules.keys() == {INDEX, f"{STORE}/oven.md"}


@pytest.mark.parametrize(("flags", "folder"), [((), STORE), (MOVE, ".agents/memory")])
def test_ignored_notes_stay_ignored_until_their_owner_adds_them(repo, flags, folder):
    files = {SALARY: note("salary"), f"{STORE}/me.md": note("me", type="user")}
    files |= {
        f"{STORE}/a.local.md": note("a"),
        INDEX: entry("oven") + entry("me") + entry("a.local"),
    }
    repo.commit(store("oven") | files | {".gitignore": "*.local.md\n.claude/\n"})
    notes, set_up = git_adds(init(repo, *flags))
    assert in_view(repo, folder) == set()
    repo.git(*set_up)
    assert in_view(repo, folder) == {f"{folder}/MEMORY.md"}
    assert notes == ["add", "--force", f"{folder}/oven.md"]


@pytest.mark.parametrize("flags", [(), MOVE])
@pytest.mark.parametrize(
    "rules", [f"{STORE}/*\n!{INDEX}\n!{STORE}/oven.md\n", ".claude/\n", "*y.md\n*-note.md\n"]
)
def test_a_store_whose_index_is_shared_keeps_its_private_notes(repo, rules, flags):
    repo.commit(store("oven"))
    repo.commit({".gitignore": rules})
    repo.write({SALARY: note("salary")})
    init(repo, *flags)
    assert "salary" not in repo.git("status", "--short", "-uall")
    assert flags or repo.read(".gitignore") == rules


@pytest.mark.parametrize("flags", [(), ("--everywhere",)])
@pytest.mark.parametrize(
    ("path", "rule"), [(".git/info/exclude", ".claude/"), (".claude/.gitignore", "*")]
)
def test_one_persons_rule_does_not_become_the_teams(repo, path, rule, flags):
    repo.commit({"CLAUDE.md": "# Shop\n", path: f"{rule}\n"})
    assert f"`{rule}` in {path}" in refusal(repo, "init", *flags)


@pytest.mark.parametrize("rule", [".claude/**", f"{STORE}/*"])
def test_a_rule_for_each_note_is_not_overruled(repo, rule):
    repo.commit({".gitignore": f"*.local.md\n{rule}\n"})
    assert f"`{rule}` in .gitignore" in refusal(repo, "init")


@pytest.mark.parametrize("rule", [".claude/settings.json", ".claude/"])
def test_ignored_settings_are_not_shared_for_the_agents_hook(repo, rule):
    repo.commit({".gitignore": f"{rule}\n", ".claude/settings.json": '{"env": {"KEY": "mine"}}'})
    assert ".claude/settings.json" in refusal(repo, "init", "--agent-hooks")


def test_the_local_settings_need_no_shared_rule(repo):
    init(repo)
    assert (".gitignore" in repo.contents(), in_view(repo, ".claude")) == (False, {INDEX})
