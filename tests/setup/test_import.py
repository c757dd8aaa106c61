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
        "1 line of text, from line 5",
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


def imported(repo, folder, index):
    Repo(folder).write(store("tray", "pan", folder="home") | {"home/MEMORY.md": index})
    result = repo.run("import", folder / "home")
    assert result.status == 0
    return result.out


def test_what_the_index_says_of_a_note_is_not_lost_in_silence(repo, tmp_path):
    repo.commit(store("oven"))
    index = f"{entry('pan')}  - Never in production\n\n## Obsolete\n{entry('tray')}"
    out = imported(repo, tmp_path, index)
    assert "tray.md: held back: its index lists it as retired" in out
    assert "not copied: 1 line of text, from line 2" in out
    assert repo.read(INDEX) == entry("oven") + entry("pan")
    assert f"{STORE}/tray.md" not in repo.contents()


@pytest.mark.parametrize("index", [b"<<<<<<< a\n- [O](oven.md)\n=======\n>>>>>>> b\n", b"\xff\xfe"])
def test_an_index_in_conflict_or_unreadable_is_left_alone(repo, tmp_path, index):
    repo.commit(store("oven") | {INDEX: index})
    assert "cannot be edited now" in imported(repo, tmp_path, entry("pan"))
    assert repo.contents()[INDEX] == index
    assert repo.read(f"{STORE}/pan.md") == note("pan")


def test_a_personal_note_is_held_back_however_odd_its_front_matter(wired, tmp_path):
    odd = {
        "wrapped.md": "---\nname: me\ndescription: one\ntwo lines\ntype: user\n\nx\n",
        "comment.md": "---\n# comment\nname: me\ntype: user\n\nx\n",
        "title.md": "# Me\n\n---\ntitle: me\ntype: user\n---\nx\n",
        "gap.md": "<!-- c -->\n---\n\nname: me\ntype: user\n---\nx\n",
        "capitals.md": "\n---\nName: me\nType: user\n---\nx\n",
    }
    home = Repo(tmp_path / "notes")
    home.write(odd | {"example.md": "Write:\n\n```\ntype: user\n```\n"})
    wired.commit(store("tray"))
    wired.run("import", str(home.root))
    assert wired.git("ls-files", "--others") == f"{STORE}/example.md"
