import re
from pathlib import Path

import pytest

from tests.support import INDEX, STORE, Repo, entry, note, store
from tests.tokens import TOKEN

AT_HOME = {
    "oven.md": note("oven"),
    "ash.md": note("ash"),
    "me.md": note("me", type="user"),
    "key.md": note("key", TOKEN),
    "tray.md": note("tray", "Other words.\n"),
    "MEMORY.md": entry("oven", "my own hook")
    + entry("ash", TOKEN)
    + entry("me")
    + entry("key")
    + "- A bare fact\n",
}


def home_of(repo, config=None):
    key = re.sub("[^A-Za-z0-9]", "-", str(repo.root.resolve()))
    home = Repo((config or Path.home() / ".claude") / "projects" / key / "memory")
    home.write(AT_HOME)
    return home


def test_import(wired):
    wired.commit(store("tray"))
    home = home_of(wired)
    before = home.contents()
    assert "has 4 notes" in wired.run("init", "--dry-run").out
    out = wired.run("import").out
    for said in (
        "me.md: held back",
        "key.md: held back: line 8",
        "tray.md: not copied",
        "A bare fact",
        "Copied 2 notes",
    ):
        assert said in out
    assert wired.read(INDEX) == entry("tray") + entry(
        "ash", "What we know about ash and its use"
    ) + entry("oven", "my own hook")
    assert wired.read(f"{STORE}/tray.md") == note("tray")
    once = wired.contents()
    assert "Copied 0 notes" in wired.run("import").out
    assert (wired.contents(), home.contents()) == (once, before)
    assert "Copied 1 note " in wired.run("import", "--personal").out
    assert TOKEN.encode() not in b"".join(wired.contents().values())


@pytest.mark.parametrize("way", ["worktree", "config", "named"])
def test_the_folder_is_found(wired, tmp_path, monkeypatch, way):
    wired.commit(store("pan"))
    home = home_of(wired, None if way == "worktree" else tmp_path / "config")
    if way == "worktree":
        wired.git("worktree", "add", "--quiet", str(tmp_path / "linked"))
        wired = Repo(tmp_path / "linked")
    if way == "config":
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    assert "Copied 3 notes" in wired.run("import", *[home.root] * (way == "named")).out


def test_nothing_to_import_from_or_into(repo):
    assert "memguard init" in repo.run("import").err
    repo.write(store("pan"))
    assert "has saved nothing" in repo.run("import").err
    assert "holds the store itself" in repo.run("import", ".").err
