import pytest

from tests.support import INDEX, STORE, entry, note, store

PAN = f"{STORE}/pan.md"
ARCHIVED = f"{STORE}/archive/pan.md"


def retire(repo, *args):
    """Retires, and holds the result to what every retirement promises."""
    result = repo.run("retire", *args)
    assert result.status == 0, result
    written = repo.contents()
    assert repo.run("retire", *args).status == 0
    repo.stage()
    assert repo.rules("--staged") == set()
    for hook in ("format", "index", "check"):
        assert repo.run(hook, "--staged").status == 0
    assert repo.contents() == written
    return result.out


@pytest.mark.parametrize("named", [PAN, "pan", "pan.md", "Pan"])
def test_a_note_moves_to_the_archive_and_leaves_the_index(wired, named):
    wired.commit(store("tray", "pan"))
    out = retire(wired, named)
    assert wired.read(ARCHIVED) == note("pan")
    assert PAN not in wired.contents()
    assert wired.read(INDEX) == entry("tray")
    assert entry("pan").strip() in out


@pytest.mark.parametrize(
    ("before", "to_archive", "to_newer"),
    [
        ("[the pan](pan.md#use)", "[the pan](archive/pan.md#use)", "[the pan](wok.md#use)"),
        ("[[pan]] and [[pan|it]]", "[[pan]] and [[pan|it]]", "[[wok]] and [[wok|it]]"),
        ("[it][p]\n\n[p]: pan.md", "[it][p]\n\n[p]: archive/pan.md", "[it][p]\n\n[p]: wok.md"),
        (f"`{PAN}`", f"`{ARCHIVED}`", f"`{STORE}/wok.md`"),
        ("pan.md.", "archive/pan.md.", "wok.md."),
    ],
)
@pytest.mark.parametrize("has_newer", [False, True])
def test_links_follow(wired, before, to_archive, to_newer, has_newer):
    wired.commit(store("pan", "wok", tray=f"See {before}\n"))
    retire(wired, "pan", *(["--for", "wok"] if has_newer else []))
    after = to_newer if has_newer else to_archive
    assert wired.read(f"{STORE}/tray.md") == note("tray", f"See {after}\n")
