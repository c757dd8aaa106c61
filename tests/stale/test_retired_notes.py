"""A stale note is never both listed as current and unchecked."""

import pytest

from tests.support import INDEX, STORE, entry, note, store

BODY = "The heat is set in `src/oven.py`.\n"
RETIRED = {
    "archive/pan.md": note("pan", BODY),
    "_archive/pan.md": note("pan", BODY),
    "pan-archived.md": note("pan", BODY),
    "status.md": note("pan", BODY).replace("metadata:", "status: superseded\nmetadata:"),
    "banner.md": note("pan", f"This note is obsolete.\n\n{BODY}"),
}


def with_stale_note(repo, name, listing):
    files = {f"{STORE}/{name}": RETIRED[name], INDEX: entry("tray") + listing}
    repo.commit(store("tray") | files | {"src/oven.py": "HEAT = 200\n"})
    repo.commit({"src/oven.py": None})


@pytest.mark.parametrize("name", RETIRED)
def test_a_retired_note_is_checked_until_its_entry_goes(wired, name):
    with_stale_note(wired, name, f"- [Old plan]({name}) — how we heat\n")
    [finding] = wired.findings("stale-path")
    assert f"memguard retire {STORE}/{name}" in finding["help"]
    wired.run("retire", f"{STORE}/{name}")
    assert not wired.rules()


@pytest.mark.parametrize(
    ("listing", "is_checked"),
    [
        ("", False),
        ("\n## Archive\n\n- [Pan](archive/pan.md) — heat\n", False),
        ("- [Pan](archive/pan.md) — heat, superseded by the wok\n", False),
        ("- ~~[Pan](archive/pan.md)~~\n", False),
        ("- Deprecated: [Pan](archive/pan.md)\n", False),
        ("- [Legacy pans](archive/pan.md)\n", True),
        ("- [archive/pan.md](archive/pan.md)\n", True),
        ("- [Pan](archive/pan.md), [Tray](tray.md) (obsolete)\n", True),
        ("- [Pan](archive/pan.md)\n\n## Archive\n\n- [Pan](archive/pan.md)\n", True),
    ],
)
def test_an_entry_that_says_so_is_right_as_it_is(wired, listing, is_checked):
    with_stale_note(wired, "archive/pan.md", listing)
    assert bool(wired.findings("stale-path")) == is_checked


@pytest.mark.parametrize(
    "change",
    [
        {INDEX: entry("tray") + "- [Pan](archive/pan.md)\n"},
        {"CLAUDE.md": f"@{INDEX}\n@{STORE}/archive/pan.md\n"},
    ],
)
def test_the_change_that_brings_it_back_is_told(wired, change):
    with_stale_note(wired, "archive/pan.md", "")
    wired.stage(change)
    assert wired.findings("stale-path", "--staged")
    assert "stale-path" in wired.run("check", "--staged").out


def test_fix_does_not_rewrite_a_retired_note(wired):
    path = f"{STORE}/archive/pan.md"
    files = {path: note("pan", BODY), INDEX: "- [Pan](archive/pan.md)\n"}
    wired.commit(files | {"src/oven.py": "HEAT = 200\n"})
    wired.commit({"src/oven.py": None, "src/stove.py": "HEAT = 200\n"})
    wired.run("fix", "--suggested")
    assert wired.findings("stale-path")
    assert wired.read(path) == note("pan", BODY)
