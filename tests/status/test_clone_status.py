"""What `status` says of one clone, and whether the real client agrees."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.situations import observe, situation
from tests.support import (
    INDEX,
    STORE,
    Repo,
    built_once,
    needs_file_modes,
    needs_shared_settings,
    note,
    run,
    store,
)

SHARED, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
FINE = (1, "store", "allowed")


def clone_of(folder):
    result = run(folder, "status", "--format", "json")
    assert result.status == 0, result
    return json.loads(result.out)["clone"]


def table(folder):
    return {
        row["situation"]: (row["times_loaded"], row["saves_to"], row["write_to_store"])
        for row in clone_of(folder)["situations"]
    }


def remedies(folder):
    assert run(folder, "status").status == 0  # The text must cope with the same faults.
    return {fault["place"]: fault["remedy"] for fault in clone_of(folder)["faults"]}


def hook(repo, name):
    [found] = [row for row in clone_of(repo.root)["hooks"] if row["hook"] == name]
    return found["state"], found["through"]


def carry_out(folder, remedy):
    for command in re.findall("`((?:memguard|git) .*?)`", remedy):
        program, *arguments = shlex.split(command)
        if program == "memguard":
            assert run(folder, *arguments).status == 0
        else:
            subprocess.run([program, *arguments], cwd=folder, check=True)


@pytest.fixture
@built_once
def plain(repo):
    repo.write(store("zebra"))
    repo.run("init")
    repo.commit()
    return repo


@pytest.fixture
@built_once
def everywhere(repo):
    repo.write(store("zebra", folder=".agents/memory"))
    repo.run("init", "--everywhere")
    repo.commit()
    return repo


@needs_shared_settings
def test_the_plain_wiring_from_anywhere_and_its_remedy(plain):
    expected = {
        "main checkout": FINE,
        "worktree": (2, "main checkout", "asked"),
        "fresh clone": (1, "home", "asked"),
    }
    worktree = situation("git worktree", plain).folder
    subfolder = situation("subfolder", plain).folder
    places = {"main checkout": plain.root, "worktree": worktree, "subfolder": subfolder}
    for name, folder in places.items():
        # From a worktree, the subfolder is one of that worktree.
        in_subfolder = (1, "main checkout", "asked") if name == "worktree" else FINE
        assert table(folder) == expected | {"subfolder": in_subfolder}
        rows = clone_of(folder)["situations"]
        assert [row["situation"] for row in rows if row["is_here"]] == [name]
    carry_out(plain.root, remedies(plain.root)["worktree"])
    assert remedies(plain.root)["fresh clone"].startswith("commit the set-up")
    plain.commit()
    assert (set(table(plain.root).values()), remedies(plain.root)) == ({FINE}, {})


def assert_the_client_agrees(repo, name, folder):
    where = situation(name, repo)
    [row] = [row for row in clone_of(where.folder)["situations"] if row["is_here"]]
    predicted = (row["times_loaded"], row["write_to_store"] == "allowed")
    assert observe(where, folder, "about zebra") == predicted
    return predicted


@pytest.mark.parametrize(
    ("name", "expected"),
    [("git worktree", (2, False)), ("subfolder", (1, True)), ("fresh clone", (1, False))],
)
def test_the_client_agrees_on_the_plain_wiring(plain, offline, name, expected):
    assert assert_the_client_agrees(plain, name, STORE) == expected


@pytest.mark.parametrize(("symlinks", "expected"), [("true", (1, False)), ("false", (0, False))])
def test_the_client_agrees_in_a_subfolder_of_a_clone_without_init(
    everywhere, offline, tmp_path, symlinks, expected
):
    clone = everywhere.clone(tmp_path / "clone", "-c", f"core.symlinks={symlinks}")
    assert assert_the_client_agrees(clone, "subfolder", ".agents/memory") == expected
    if symlinks == "false":
        assert "`core.symlinks`" in remedies(clone.root)["subfolder"]
        clone.git("config", "core.symlinks", "true")
        clone.git("checkout", "--", ".claude/CLAUDE.md")
    carry_out(clone.root, remedies(clone.root)["subfolder"])
    assert set(table(clone.root).values()) == {FINE}


@pytest.mark.parametrize(
    ("private", "words"),
    [
        ({"CLAUDE.local.md": "Hello.\n"}, "@AGENTS.md"),
        ({LOCAL: '\ufeff{"claudeMdExcludes": ["**/repo/AGENTS.md"]}'}, "claudeMdExcludes"),
    ],
)
def test_what_only_this_clone_keeps_from_loading(repo, private, words):
    repo.commit(store("zebra") | {"AGENTS.md": f"@{INDEX}\n"})
    repo.write(private)
    times = {name: row[0] for name, row in table(repo.root).items()}
    assert (times["main checkout"], times["worktree"], times["fresh clone"]) == (0, 1, 1)
    assert words in remedies(repo.root)["main checkout"]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"permissions": {"deny": ["Edit(/.agents/**)"]}}, "refused"),
        ({"permissions": {"ask": ["Edit"]}}, "asked"),
        ({"permissions": {"deny": ["Edit(src/**)", 3], "ask": None}, "hooks": []}, "allowed"),
        (
            {
                "permissions": {"ask": ["Edit"]},
                "hooks": {"PermissionRequest": [{"hooks": [{"command": "./decide"}]}]},
            },
            "unknown",
        ),
    ],
)
def test_permission_rules(everywhere, settings, expected):
    everywhere.write({SHARED: json.dumps(settings)})
    assert table(everywhere.root)["main checkout"][2] == expected


@pytest.mark.parametrize(
    "text", ["{,}", "[]", '{"autoMemoryEnabled": 0}', "[" * 2000, b"\xff{", "// a"], ids=range(6)
)
def test_a_broken_settings_file_is_named(plain, text):
    plain.write({LOCAL: text})
    assert f"{LOCAL}: the client ignores it, as it" in plain.run("status").out
    assert table(plain.root)["main checkout"] == (1, "home", "asked")


def test_the_hooks_of_a_teammates_clone(plain, tmp_path):
    plain.run("init", "--merge-driver", "--agent-hooks")
    plain.commit()
    clone = plain.clone(tmp_path / "clone")
    assert hook(clone, "pre-commit") == ("not installed", "pre-commit")
    assert hook(clone, "merge driver") == ("not installed", None)
    carry_out(clone.root, remedies(clone.root)["pre-commit"])
    assert hook(clone, "pre-commit") == ("installed", "pre-commit")
    assert hook(clone, "merge driver") == ("installed", None)
    assert hook(clone, "agent") == ("installed", "settings")
    subprocess.run(["prek", "install", "-t", "pre-merge-commit"], cwd=clone.root, check=True)
    assert hook(clone, "pre-merge-commit") == ("installed", "prek")


@pytest.mark.parametrize(
    ("tool", "files", "script", "text"),
    [
        ("husky", {".husky/pre-commit": "memguard check"}, ".husky/_/pre-commit", '. "${0%/*}/h"'),
        (
            "lefthook",
            {"lefthook.yml": "pre-commit: {jobs: [{run: memguard check}]}"},
            ".git/hooks/pre-commit",
            "lefthook run pre-commit",
        ),
        ("core.hooksPath", {}, "tools/pre-commit", "memguard check --staged"),
    ],
)
@needs_file_modes
def test_the_hooks_of_other_tools(wired, tool, files, script, text):
    wired.commit(store("zebra") | files)
    assert hook(wired, "pre-commit")[0] != "installed"
    wired.write({script: text})
    wired.git("config", "core.hooksPath", script.removesuffix("/pre-commit"))
    assert hook(wired, "pre-commit")[0] == "not installed"
    (wired.root / script).chmod(0o755)
    assert hook(wired, "pre-commit") == ("installed", tool)
    assert hook(wired, "pre-merge-commit") == ("not set up", None)


def test_the_workflow(plain):
    assert hook(plain, "workflow") == ("not set up", None)
    remedy = clone_of(plain.root)["hooks"][-1]["remedy"]
    carry_out(plain.root, remedy.replace("GITHUB_URL", "https://github.com/example/memguard"))
    assert hook(plain, "workflow") == ("installed", "the Action")


def test_notes_in_the_home_folder_until_they_are_imported(plain):
    key = re.sub("[^A-Za-z0-9]", "-", str(plain.root.resolve()))
    home = Repo(Path.home() / ".claude/projects" / key / "memory")
    home.write({"rye.md": note("rye"), "me.md": note("me", type="user"), "zebra.md": note("zebra")})
    [pile] = clone_of(plain.root)["home_notes"]
    assert (pile["notes"], pile["held_back"]) == (1, 1)
    carry_out(plain.root, remedies(plain.root)["home folder"])
    plain.commit()
    assert "home folder" not in remedies(plain.root)
    plain.commit({f"{STORE}/rye.md": None})
    assert "home folder" not in remedies(plain.root)


def test_without_a_store_a_commit_or_git(repo, tmp_path):
    repo.write({"AGENTS.md": "Hello.\n"})
    assert clone_of(repo.root)["situations"] == []
    repo.write(store("zebra"))
    assert table(repo.root)["fresh clone"][0] == 0
    Repo(tmp_path / "folder").write(store("zebra"))
    assert clone_of(tmp_path / "folder") is None
