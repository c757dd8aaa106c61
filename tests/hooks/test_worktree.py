"""A commit in a linked worktree tells of the memory that it leaves behind."""

import json
import os
import shlex
import subprocess

import pytest

from tests.support import INDEX, STORE, Repo, entry, note, store

NOTE = f"{STORE}/oven.md"
REMINDER = "will go with this worktree"


@pytest.fixture
def worktree(wired, tmp_path):
    wired.commit(store("oven") | {".gitignore": "private.md\n"})
    wired.git("worktree", "add", "--quiet", str(tmp_path / "task"))
    linked = Repo(tmp_path / "task")
    linked.stage({"a.py": "x = 1\n"})
    return linked


@pytest.mark.parametrize(
    "left",
    [
        {f"{STORE}/rye bread.md": note("rye")},
        {NOTE: note("oven", "It is hot.\n")},
        {INDEX: entry("oven") + "- Bake at dawn\n"},
        {".claude/agent-memory/cook/MEMORY.md": "- Salt first\n"},
        {f"{STORE}/note{number}.md": "Text.\n" for number in range(7)},
    ],
    ids=["untracked", "edited", "index line", "new store", "many"],
)
def test_the_reminder_fails_nothing_and_its_command_ends_it(worktree, left):
    worktree.write(left)
    status, output, _ = worktree.run("check", "--staged", "--strict")
    assert (status, REMINDER in output, min(left) in output) == (0, True, True)
    worktree.git(*shlex.split(output.split("`")[-2])[1:])
    assert REMINDER not in worktree.run("check", "--staged").out


@pytest.mark.parametrize(
    "left",
    [{}, {NOTE: None}, {f"{STORE}/private.md": "Mine.\n"}, {f"{STORE}/.a.swp": "", "b.md": "Hi"}],
    ids=["nothing", "deleted", "ignored", "no memory"],
)
def test_nothing_is_said_if_no_note_is_lost(worktree, left):
    os.utime(worktree.root / INDEX, (1, 1))
    worktree.write(left)
    assert worktree.run("check", "--staged") == (0, "", "")


def test_only_a_commit_in_a_linked_worktree_is_told(wired, worktree):
    for checkout in (wired, worktree):
        checkout.write({f"{STORE}/rye.md": note("rye")})
    assert wired.run("check", "--staged") == (0, "", "")
    assert REMINDER not in worktree.run("check").out
    assert json.loads(worktree.run("check", "--staged", "--format", "json").out)["findings"] == []


@pytest.mark.parametrize("runner", ["pre-commit", "prek"])
def test_under_a_runner_that_sets_edits_aside(wired, worktree, runner):
    wired.run("init")
    worktree.git("reset", "--hard", wired.commit())
    subprocess.run([runner, "install", "-f"], cwd=wired.root, check=True)
    worktree.stage({"a.py": "x = 2\n"})
    worktree.write({NOTE: note("oven", "It is hot.\n"), f"{STORE}/rye.md": note("rye")})
    status, _, output = worktree.try_git("commit", "-m", "Change")
    assert (status, f"git add {NOTE} {STORE}/rye.md" in output) == (0, True), output


def test_an_index_that_lists_a_personal_note_is_not_to_be_staged(worktree):
    worktree.write({f"{STORE}/me.md": note("me", type="user"), INDEX: entry("oven") + entry("me")})
    output = worktree.run("pre-commit", "--staged").out
    assert (REMINDER in output, "git add" in output) == (True, False)
