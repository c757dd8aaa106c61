"""A printed `git add` takes what the commit needs, and no personal note that git lacks."""

import re
import shlex

import pytest

from tests.support import INDEX, STORE, Repo, entry, note, store

ME = f"{STORE}/me.md"
PERSONAL = note("me", type="user")


def follow(repo, result):
    """Runs each `git add` in the output, and returns the files that git then has."""
    for command in re.findall(r"`git (add [^`]*)`", result.out + result.err):
        repo.git(*shlex.split(command))
    return set(repo.git("ls-files").splitlines())


@pytest.mark.parametrize("ignored", ["", ".claude/\n"])
@pytest.mark.parametrize("personal", [{}, {ME: PERSONAL, f"{STORE}/user_role.md": "A baker.\n"}])
def test_init_stages_the_store_that_it_imports(repo, ignored, personal):
    repo.commit({".gitignore": ignored})
    repo.write(store("oven") | personal | {"CLAUDE.md": f"@{INDEX}\n\nHow to apply: always.\n"})
    shared = {".gitignore", ".pre-commit-config.yaml", "CLAUDE.md", *store("oven")}
    assert follow(repo, repo.run("init")) == shared


def test_a_move_of_an_untracked_store(repo):
    repo.write(store("oven") | {ME: PERSONAL})
    tracked = follow(repo, repo.run("init", "--everywhere", "--move"))
    assert {path for path in tracked if "memory/" in path} == set(
        store("oven", folder=".agents/memory")
    )


@pytest.mark.parametrize("is_listed", [False, True])
def test_the_rules_and_the_fixers(wired, is_listed):
    wired.commit(store("oven"))
    wired.stage({INDEX: entry("oven", "hot") + entry("me") * is_listed})
    wired.write({ME: PERSONAL + "Trailing.  \n\n\n", f"{STORE}/pan.md": note("pan")})
    for command in ("check --staged", "check --advice", "format --auto", "fix --staged"):
        tracked = follow(wired, wired.run(*command.split()))
    assert (ME in tracked, f"{STORE}/pan.md" in tracked) == (False, True)


@pytest.mark.parametrize("is_tracked", [False, True])
def test_retire(wired, is_tracked):
    wired.commit(store("oven") | ({ME: PERSONAL} if is_tracked else {}))
    wired.write({ME: PERSONAL, INDEX: entry("oven") + entry("me")})
    assert (f"{STORE}/archive/me.md" in follow(wired, wired.run("retire", ME))) == is_tracked


@pytest.mark.parametrize("count", [0, 1, 7])
def test_the_reminder_in_a_worktree(wired, tmp_path, count):
    wired.commit(store("oven"))
    task = Repo(tmp_path / "task")
    wired.git("worktree", "add", "--quiet", "--detach", str(task.root))
    task.stage({"app.py": "x = 1\n"})
    notes = {f"{STORE}/n{number}.md": note(f"n{number}") for number in range(count)}
    task.write(notes | {ME: PERSONAL})
    result = task.run("check", "--staged")
    assert "me.md" in result.out + result.err
    assert follow(task, result) & {ME, *notes} == set(notes)


@pytest.mark.parametrize("command", ["init --everywhere --move", f"retire {STORE}/oven.md"])
def test_an_untracked_file_that_gets_edited_is_left_out(wired, command):
    wired.commit(store("oven", "pan"))
    link = f"[Oven]({STORE}/oven.md)\n"
    draft = note("draft", "[Oven](oven.md) \n\n\n")
    mine = {"scratch.md": link, "sub/CLAUDE.md": link, f"{STORE}/draft.md": draft}
    wired.write(mine)
    tracked = follow(wired, wired.run(*command.split()))
    assert any(wired.contents().get(path) != text.encode() for path, text in mine.items())
    assert not tracked & {*mine, ".agents/memory/draft.md"}
