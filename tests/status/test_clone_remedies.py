"""Each fault that `status` finds in a clone goes when its remedy is carried out."""

import json
import os
import re
import shutil
import sys
import time
from pathlib import Path

import pytest

from tests.client import converse, manage_plugins
from tests.setup.test_agent_hooks import take_memguard_off_path
from tests.situations import observe, situation
from tests.status.test_clone_status import (
    FINE,
    LOCAL,
    SHARED,
    assert_the_client_agrees,
    carry_out,
    clone_of,
    hook,
    remedies,
    table,
)
from tests.support import INDEX, PROJECT, STORE, Repo, entry, needs_shared_settings, note, store

pytestmark = needs_shared_settings

NEW = ".agents/memory"
LINK = ".claude/CLAUDE.md"
ENABLED = {"enabledPlugins": {"memguard@memguard": True}}


def set_up(repo, *flags):
    repo.write(store("zebra", folder=NEW if "--everywhere" in flags else STORE))
    assert repo.run("init", *flags).status == 0
    repo.commit()


def problems(repo):
    return {fault["place"]: fault["problem"] for fault in clone_of(repo.root)["faults"]}


def fix(repo, place):
    carry_out(repo.root, remedies(repo.root)[place])


def assert_all_is_well(repo):
    assert (set(table(repo.root).values()), problems(repo)) == ({FINE}, {})


def home_memory(repo):
    return Path.home() / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(repo.root)) / "memory"


def users_settings(values):
    Repo(Path.home()).write({SHARED: json.dumps(values)})


def install_plugin(tmp_path):
    for folder in ("plugin", ".claude-plugin"):
        shutil.copytree(PROJECT / folder, tmp_path / "memguard" / folder)
    manage_plugins(tmp_path / "memguard", "marketplace", "add", "./")
    manage_plugins(tmp_path / "memguard", "install", "memguard@memguard")


def test_a_teammate_who_pulled_the_move_still_names_the_old_folder(repo, tmp_path, offline):
    set_up(repo)
    mate = repo.clone(tmp_path / "mate")
    mate.run("init")
    repo.run("init", "--everywhere", "--move")
    repo.commit()
    mate.git("pull", "--quiet")
    assert str(mate.root / STORE) in converse(mate.root).heard(0)
    expected = f"`autoMemoryDirectory` in {LOCAL} sends notes to {STORE}"
    assert problems(mate) == dict.fromkeys(["main checkout", "worktree", "subfolder"], expected)
    fix(mate, "main checkout")
    assert_all_is_well(mate)


def test_a_committed_memory_folder(repo):
    set_up(repo, "--everywhere")
    repo.commit({SHARED: '{"autoMemoryDirectory": "/srv/notes"}'})
    fix(repo, "fresh clone")
    repo.commit()
    assert_all_is_well(repo)


def test_a_persons_own_memory_folder_is_a_fault_only_in_the_project(repo):
    set_up(repo, "--everywhere")
    users_settings({"autoMemoryDirectory": "~/notes"})
    assert_all_is_well(repo)
    users_settings({"autoMemoryDirectory": str(repo.root / STORE)})
    assert set(remedies(repo.root).values()) == {f"take that setting out of ~/{SHARED}"}


@pytest.mark.parametrize("words", ["Never write to `{}` yourself.", "Do not save notes in {}."])
def test_a_sentence_of_the_teams_is_no_instruction_to_save(repo, words):
    repo.commit(store("zebra") | {"CLAUDE.md": f"@{INDEX}\n\n{words.format(STORE)}\n"})
    assert table(repo.root)["main checkout"] == (1, "home", "asked")


def test_our_sentence_counts_when_it_is_wrapped_and_is_put_back_when_it_is_gone(repo):
    set_up(repo, "--everywhere")
    repo.commit(
        {"CLAUDE.md": repo.read("CLAUDE.md").replace(" this checkout", "\n  this checkout")}
    )
    assert_all_is_well(repo)
    repo.commit({"CLAUDE.md": f"@{NEW}/MEMORY.md\n"})
    fix(repo, "main checkout")
    repo.commit()
    assert_all_is_well(repo)


def test_the_teams_own_file_in_the_place_of_the_symlink(repo):
    repo.write({LINK: "Tabs, never spaces.\n"})
    set_up(repo, "--everywhere")
    remedy = remedies(repo.root)["subfolder"]
    assert "move its text into CLAUDE.md" in repo.run("init", "--everywhere").out
    repo.write({"CLAUDE.md": repo.read(LINK) + repo.read("CLAUDE.md"), LINK: None})
    carry_out(repo.root, remedy)
    assert_all_is_well(repo)


def test_a_worktree_of_a_bare_repository(repo, tmp_path, offline):
    set_up(repo, "--everywhere")
    bare, worktree = repo.clone(tmp_path / "bare.git", "--bare"), Repo(tmp_path / "worktree")
    bare.git("worktree", "add", "--quiet", "--detach", str(worktree.root))
    worktree.run("init")
    assert assert_the_client_agrees(worktree, "subfolder", NEW) == (1, False)
    [rule] = re.findall("`(Edit.*?)`", remedies(worktree.root)["subfolder"])
    users_settings({"permissions": {"allow": [rule]}})
    assert assert_the_client_agrees(worktree, "subfolder", NEW) == (1, True)
    assert_all_is_well(worktree)
    Repo(home_memory(bare)).write({"rye.md": note("rye")})
    assert str(home_memory(bare)) in converse(worktree.root).heard(0)
    fix(worktree, "home folder")
    assert f"{NEW}/rye.md" in worktree.contents()


def test_tracked_local_settings(repo):
    set_up(repo)
    repo.git("add", "--force", LOCAL)
    repo.commit()
    repo.run("init", "--everywhere", "--move")
    repo.commit()
    assert f"`git rm --cached {LOCAL}`" in repo.run("init", "--everywhere").out
    repo.git("rm", "--cached", LOCAL)
    fix(repo, "subfolder")
    repo.commit()
    assert_all_is_well(repo)


def test_a_store_that_cannot_be_moved(repo):
    repo.write(store("zebra", folder="docs") | {".memguard.toml": 'stores = ["docs"]\n'})
    assert "--move" not in repo.run("init").out + repo.run("init", "--everywhere").err
    repo.commit()
    remedy = remedies(repo.root)["worktree"]
    assert remedy.startswith(f"move the notes and their index to {NEW} yourself")
    repo.write(dict.fromkeys(store("zebra", folder="docs")) | store("zebra", folder=NEW))
    repo.write(
        {name: repo.read(name).replace("docs", NEW) for name in ("CLAUDE.md", ".memguard.toml")}
    )
    carry_out(repo.root, remedy.rpartition("then")[2])
    repo.commit()
    assert_all_is_well(repo)


def test_husky_without_our_lines(repo):
    repo.write({".husky/pre-commit": "npm test\n", ".husky/_/pre-commit": '. "${0%/*}/h"'})
    (repo.root / ".husky/_/pre-commit").chmod(0o755)
    repo.git("config", "core.hooksPath", ".husky/_")
    set_up(repo, "--everywhere")
    remedy = "add what `memguard init` prints to your own hook, which must be executable"
    assert remedies(repo.root) == {"pre-commit": remedy}
    repo.write({".husky/pre-commit": repo.run("init").out.partition(".husky/pre-commit:")[2]})
    assert_all_is_well(repo)


def test_a_worktree_on_a_branch_from_before_the_move(repo):
    set_up(repo)
    worktree = Repo(situation("git worktree", repo).folder)
    repo.run("init", "--everywhere", "--move")
    moved = repo.commit()
    assert "merge until" in remedies(worktree.root)["main checkout"]
    assert "Merge until" in worktree.run("init").out
    worktree.git("merge", "--quiet", moved)
    fix(worktree, "subfolder")
    assert_all_is_well(worktree)


def test_a_move_in_a_worktree_waits_for_the_merge(repo):
    set_up(repo)
    worktree = Repo(situation("git worktree", repo).folder)
    worktree.run("init", "--everywhere", "--move")
    moved = worktree.commit()
    remedy = remedies(worktree.root)["worktree"]
    assert "merge until" in remedies(worktree.root)["main checkout"]
    repo.git("merge", "--quiet", moved)
    carry_out(worktree.root, remedy)
    assert_all_is_well(worktree)


@pytest.mark.parametrize("kind", ["ask", "deny"])
def test_a_rule_is_named_where_init_cannot_help(repo, kind):
    set_up(repo, "--everywhere")
    repo.commit({SHARED: json.dumps({"permissions": {kind: [f"Edit(./{NEW}/**)"]}})})
    assert f"`{kind}` rule" in problems(repo)["main checkout"]


@pytest.mark.parametrize(("folder", "expected"), [(STORE, (2, False)), (NEW, (2, True))])
def test_a_symlink_from_the_home_folder_beside_the_import(repo, offline, folder, expected):
    set_up(repo, *(["--everywhere"] if folder == NEW else []))
    repo.write({LOCAL: None})
    home_memory(repo).parent.mkdir(parents=True)
    home_memory(repo).symlink_to(repo.root / folder)
    assert assert_the_client_agrees(repo, "main checkout", folder) == expected
    if folder == NEW:
        assert remedies(repo.root)["main checkout"] == f"remove the symlink {home_memory(repo)}"
        home_memory(repo).unlink()
    else:
        fix(repo, "main checkout")
    assert assert_the_client_agrees(repo, "main checkout", folder) == (1, True)


@pytest.mark.parametrize("flags", [(), ("--everywhere",)])
def test_imported_notes_load_twice_only_while_the_home_index_loads(repo, offline, flags):
    set_up(repo, *flags)
    home = Repo(home_memory(repo))
    home.write({"rye.md": note("rye"), "MEMORY.md": entry("rye")})
    is_told = "entries twice" in "".join(repo.run("import")[1:])
    is_a_fault = "twice" in problems(repo).get("home folder", "")
    is_heard_twice = converse(repo.root).heard(0).count("about rye") == 2
    assert is_told == is_a_fault == is_heard_twice == bool(flags)
    home.write({"rye.md": None, "MEMORY.md": ""})
    assert "home folder" not in problems(repo)


@pytest.mark.parametrize("is_edited_at_home", [True, False])
def test_a_note_that_was_edited_after_the_import(repo, is_edited_at_home):
    set_up(repo)
    home = Repo(home_memory(repo))
    home.write({"rye.md": note("rye")})
    repo.run("import")
    repo.commit()
    edited = note("rye", "It needs a longer rest.\n")
    if is_edited_at_home:
        home.write({"rye.md": edited})
        os.utime(home.root / "rye.md", (time.time() + 60,) * 2)
        os.utime(repo.root / STORE / "rye.md", (time.time() + 120,) * 2)  # As a checkout would.
    else:
        repo.commit({f"{STORE}/rye.md": edited})
    assert ("\n  home folder:" in repo.run("status").out) == is_edited_at_home
    assert ("`rye.md` differs" in problems(repo).get("home folder", "")) == is_edited_at_home


@pytest.mark.parametrize("has_a_dead_path", [False, True])
def test_an_agents_hook_that_does_not_find_memguard(repo, monkeypatch, has_a_dead_path):
    set_up(repo, "--everywhere", "--agent-hooks")
    if has_a_dead_path:
        repo.write({LOCAL: repo.read(LOCAL).replace('"memguard hook', '"/gone/memguard hook')})
    take_memguard_off_path(monkeypatch)
    assert hook(repo, "agent") == ("not installed", None)
    assert "does not run" in problems(repo)["main checkout"]
    fix(repo, "main checkout")
    assert (hook(repo, "agent"), problems(repo)) == (("installed", "settings"), {})
    assert f"{os.path.dirname(sys.executable)}/memguard hook" in repo.read(LOCAL)


def test_remedies_are_quoted_for_the_shells_of_windows(repo, monkeypatch):
    folder = "our notes/memory"
    repo.commit(store("zebra", folder=folder))
    monkeypatch.setattr("memguard.system.IS_WINDOWS", True)
    assert remedies(repo.root)["main checkout"] == f'`memguard init "{folder}"`'


@pytest.mark.parametrize(
    ("own", "state"),
    [
        ({"command": "memguard", "args": ["hook"]}, "partly installed"),
        ({"command": '"$CLAUDE_PROJECT_DIR"/.venv/bin/memguard hook'}, "partly installed"),
        ({"command": "memguard check || echo 'memory hook failed'"}, "not set up"),
    ],
)
def test_an_agents_hook_at_one_event(repo, own, state):
    set_up(repo, "--everywhere")
    repo.commit({SHARED: json.dumps({"hooks": {"Stop": [{"hooks": [own]}]}})})
    [row] = [row for row in clone_of(repo.root)["hooks"] if row["hook"] == "agent"]
    assert row["state"] == state
    carry_out(repo.root, row["remedy"])
    assert (hook(repo, "agent"), problems(repo)) == (("installed", "settings"), {})


def test_hooks_that_a_setting_turns_off(repo):
    set_up(repo, "--everywhere", "--agent-hooks")
    users_settings({"disableAllHooks": True})
    assert hook(repo, "agent") == ("not installed", None)
    assert "`disableAllHooks`" in remedies(repo.root)["main checkout"]


def test_the_plugin_counts_once_the_client_has_it(repo, tmp_path, offline, monkeypatch):
    set_up(repo)
    users_settings(ENABLED)
    assert hook(repo, "agent") == ("not installed", None)
    assert "plugin is installed" in remedies(repo.root)["main checkout"]
    assert table(repo.root)["fresh clone"][2] == "asked"
    install_plugin(tmp_path)
    assert hook(repo, "agent") == ("installed", "plugin")
    assert table(repo.root)["fresh clone"][2] == "unknown"
    assert observe(situation("fresh clone", repo), STORE, "about zebra").is_saved
    take_memguard_off_path(monkeypatch)
    assert hook(repo, "agent") == ("not installed", None)
    assert table(repo.root)["fresh clone"][2] == "asked"
