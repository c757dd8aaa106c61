"""A scoped fixer fixes what a scoped check calls new and fixable, and nothing older."""

import pytest

from tests.support import INDEX, STORE, entry, note, store

OLD_ORPHAN = {f"{STORE}/old.md": note("old")}


def start_merge(repo, ours, theirs):
    repo.git("switch", "--quiet", "--create", "side")
    repo.commit(theirs)
    repo.git("switch", "--quiet", "main")
    repo.commit(ours)
    repo.try_git("merge", "--no-commit", "side")


@pytest.mark.parametrize("command", ["index", "fix"])
def test_a_merge_that_keeps_one_sides_index(wired, command):
    wired.commit(store("tray") | OLD_ORPHAN)
    start_merge(wired, store("tray", "oven"), store("tray", "rack"))
    wired.git("checkout", "--ours", INDEX)
    wired.stage()
    assert wired.rules("--staged") == {"note-unindexed"}
    assert wired.run(command, "--staged").status == 1
    wired.stage()
    assert (wired.rules("--staged"), "old.md" in wired.read(INDEX)) == (set(), False)


@pytest.mark.parametrize("command", ["index", "fix"])
def test_a_merge_that_links_a_note_which_the_other_side_renamed(wired, command):
    wired.commit(store("tray", "oven"))
    renamed = {f"{STORE}/oven.md": None, f"{STORE}/stove.md": note("oven")}
    renamed[INDEX] = entry("tray") + entry("oven").replace("oven.md", "stove.md")
    start_merge(wired, renamed, {f"{STORE}/tray.md": note("tray", "See [it](oven.md).\n")})
    assert wired.rules("--staged") == {"dead-link"}
    wired.run(command, "--staged")
    assert "[it](stove.md)" in wired.read(f"{STORE}/tray.md")


def test_a_new_link_to_an_old_name_is_fixed_and_an_old_one_is_left(wired):
    old_link = "See [that](rack.md).\n"
    wired.commit(store("oven", "rack", tray=old_link))
    wired.git("mv", f"{STORE}/oven.md", f"{STORE}/stove.md")
    wired.git("mv", f"{STORE}/rack.md", f"{STORE}/shelf.md")
    wired.commit({INDEX: entry("stove") + entry("shelf") + entry("tray")})
    wired.stage({f"{STORE}/tray.md": note("tray", f"{old_link}See [it](oven.md).\n")})
    wired.run("index", "--staged")
    assert wired.read(f"{STORE}/tray.md") == note("tray", f"{old_link}See [it](stove.md).\n")


def test_a_merge_is_not_blamed_for_what_the_other_side_had(wired):
    wired.commit(store("tray"))
    start_merge(wired, {"main.py": "x = 1\n"}, OLD_ORPHAN)
    assert (wired.rules("--staged"), wired.rules()) == (set(), {"note-unindexed"})


@pytest.mark.parametrize(("command", "status"), [("format", 0), ("index", 1)])
def test_only_a_command_that_lists_notes_asks_for_an_untracked_index(wired, command, status):
    wired.commit()
    wired.write(store("tray"))
    wired.git("add", f"{STORE}/tray.md")
    result = wired.run(command, "--staged")
    assert (result.status, "git add" in result.out) == (status, bool(status))
