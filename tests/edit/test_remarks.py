"""Words that speak of their neighbours stay with them, whatever the fix."""

import pytest

from tests.support import INDEX, STORE, entry, note, store

OVEN, PAN, TRAY = entry("oven"), entry("pan"), entry("tray")
NEVER = "- NEVER run this in production\n"
ABOVE = "\nAll of the above are obsolete.\n"
NAMES = [f"n{number}" for number in range(40)]
ENTRIES = "".join(map(entry, NAMES))
SMALL_BUDGET = {".memguard.toml": "[budget]\nlines = 30\n"}


def after(repo, index, *command, names=("oven", "pan", "tray")):
    repo.write(store(*names) | {INDEX: index})
    assert "left alone" not in repo.run(*command).out
    once = repo.contents()
    repo.run(*command)
    assert repo.contents() == once
    return repo.read(INDEX)


def folded(repo, index, *names):
    repo.write(SMALL_BUDGET)
    return after(repo, index, "fix", "--fold", names=[*NAMES, *names])


def sub_indexes(repo):
    return "".join(text.decode() for path, text in repo.contents().items() if "MEMORY-" in path)


@pytest.mark.parametrize(
    "kept",
    [
        TRAY + NEVER,
        TRAY + "- ^ only on staging\n",
        TRAY + entry("pan", "supersedes the entry above"),
        TRAY + PAN + ABOVE,
        entry("tray", "superseded by the rules below. Kept as history") + PAN,
        entry("tray", f"{'a long story, ' * 20}and its list is retired by ↓") + PAN,
        TRAY + entry("pan", f"{'a long story, ' * 20}see the entry above for more"),
        f"## Read in this order\n{TRAY}{PAN}",
        f"These notes describe the old system and are obsolete.\n\nAsk Dana.\n{PAN}{TRAY}",
        f"These notes describe the old system and are obsolete.\nAsk Dana.\n{PAN}{TRAY}",
    ],
)
def test_a_rebuild_parts_no_words_from_their_entries(repo, kept):
    index = f"# Memory\n\n{kept}\n## Notes\n{OVEN}"
    text = after(repo, index, "index", "--rebuild")
    assert text.startswith(f"# Memory\n\n{kept}")


def test_a_rebuild_leaves_the_entries_below_a_comment_that_retires_them(repo):
    text = after(repo, f"{TRAY}\n<!-- obsolete below -->\n{OVEN}{PAN}", "index", "--rebuild")
    assert text.endswith(f"-->\n{OVEN}{PAN}\n## Reference\n\n{TRAY}")


@pytest.mark.parametrize(
    "other", ["- This project uses pnpm\n", "- Loads above 80% page us\n", "\nRead those above.\n"]
)
def test_other_words_tie_nothing(repo, other):
    text = after(repo, OVEN + PAN + TRAY + other, "index", "--rebuild")
    assert text.endswith(f"## Reference\n\n{OVEN}{PAN}{TRAY}")


@pytest.mark.parametrize(
    ("bullet", "stays"),
    [
        ("- See [pan](pan.md) for the schema\n", True),
        ("- Grease each one well before the dough goes in, as in [pan](pan.md)\n", True),
        ("- Frying: [pan](pan.md)\n", False),
    ],
)
def test_a_bullet_that_only_cites_a_note_is_not_sorted(repo, bullet, stays):
    index = f"## Kitchen\n{OVEN}{TRAY}{bullet}"
    assert (after(repo, index, "index", "--rebuild") == index) == stays


def test_a_rebuild_keeps_every_entry_on_its_side_of_a_pointer(repo):
    index = entry("tray", "see the oven entry below") + PAN + OVEN
    repo.write({f"{STORE}/oven.md": note("oven", type="user")})
    assert after(repo, index, "index", "--rebuild", names=("pan", "tray")) == index


@pytest.mark.parametrize("summary", ["see that it stays below 80 degrees", "cost ↓", "ranks below"])
def test_a_measure_points_at_no_entry(repo, summary):
    tray = entry("tray", summary)
    assert after(repo, tray + PAN + OVEN, "index", "--rebuild").endswith(OVEN + PAN + tray)


def test_a_new_entry_does_not_part_a_pointer_from_the_next_entry(repo):
    index = entry("tray", "replaced by ↓") + OVEN
    assert after(repo, index, "index").startswith(f"{index}- [Pan]")


def test_the_entry_of_a_deleted_note_stays_below_its_pointer(repo):
    index = entry("oven", "replaced by ↓") + TRAY + PAN
    repo.commit(store("oven", "tray", "pan") | {INDEX: index})
    repo.commit({f"{STORE}/tray.md": None})
    assert "the line above it speaks of it" in repo.run("index").out
    assert repo.read(INDEX) == index


def test_a_new_entry_goes_below_a_remark(repo):
    assert after(repo, OVEN + TRAY + NEVER, "index").startswith(f"{OVEN}{TRAY}{NEVER}- [Pan]")


@pytest.mark.parametrize(
    "index",
    [
        OVEN + TRAY + ABOVE,
        f"## Wrong assumptions\n{OVEN}{TRAY}",
        f"## Production only\n{OVEN}{TRAY}",
        f"## Payments\n\n> Obsolete since v2.\n\nSee the wiki.\n\n### Cards\n{OVEN}{TRAY}",
    ],
)
def test_a_new_entry_comes_under_no_verdict(repo, index):
    assert after(repo, index, "index").startswith(f"{index}\n## Notes\n\n- [Pan]")


def test_a_note_that_fits_no_section_gets_that_of_its_type(repo):
    index = f"## About the team\n{OVEN}{PAN}\n## Kitchen\n{TRAY}"
    repo.write({f"{STORE}/audit.md": note("audit", description="Due in May")})
    assert after(repo, index, "index").startswith(f"{index}\n## Reference\n\n- [Audit]")


def test_a_list_under_the_title_takes_any_note(repo):
    index = f"# The bakery's agent\n\n{OVEN}{PAN}{TRAY}"
    repo.write({f"{STORE}/audit.md": note("audit", description="Due in May", type="project")})
    assert after(repo, index, "index").startswith(f"{index}- [Audit]")


def test_the_entry_of_a_deleted_note_stays_with_its_remark(repo):
    repo.commit(store("oven", "tray") | {INDEX: OVEN + TRAY + NEVER})
    repo.commit({f"{STORE}/tray.md": None})
    assert "the line below it speaks of it" in repo.run("index").out
    assert repo.read(INDEX) == OVEN + TRAY + NEVER


def test_a_fold_leaves_an_entry_with_its_remark(repo):
    assert TRAY + NEVER in folded(repo, f"## Ops\n{OVEN}{TRAY}{NEVER}{ENTRIES}", "oven", "tray")
    assert OVEN in sub_indexes(repo)


def test_a_fold_takes_what_a_banner_retires_first_and_copies_the_banner(repo):
    top = "## Payments\n\n> Obsolete since v2.\n\nSee the wiki.\n\n### Cards\n"
    assert OVEN in folded(repo, f"## Live\n{OVEN}\n{top}{ENTRIES}", "oven")
    assert "## Payments\n\n> Obsolete since v2.\n\n### Cards\n" in sub_indexes(repo)


def test_the_link_to_a_sub_index_names_no_retired_entry(repo):
    retired = "- ~~[Oven](oven.md)~~ — gone\n" + entry("tray", "SUPERSEDED, do not use")
    text = folded(repo, f"## Tools\n{retired}{ENTRIES}", "oven", "tray")
    assert "Includes “N" in text
    assert "Oven" not in text
    assert "Tray" not in text


@pytest.mark.parametrize(
    ("ours", "added"),
    [
        (f"# Memory\n\n{OVEN}", "- (the one above: NEVER in production)\n"),
        (f"# Obsolete memory (do not use)\n\n{OVEN}{PAN}", TRAY),
        (f"# Memory\n\nEverything below is obsolete.\n\n{OVEN}{PAN}", TRAY),
        (f"# Memory\n\n{OVEN}{PAN}{ABOVE}", TRAY),
        (f"# Memory\n\n{OVEN}{PAN}\nNEVER run the last one in production.\n", TRAY),
    ],
)
def test_a_merge_puts_no_line_under_the_other_sides_words(repo, ours, added):
    base = f"# Memory\n\n{OVEN}{PAN}"
    repo.write({"base": base, "ours": ours, "theirs": base + added})
    assert repo.run("merge", "base", "ours", "theirs").status == 1
    assert "<<<<<<<" in repo.read("ours")
