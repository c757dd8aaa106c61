"""The words that a fix adds say something, or they are left out."""

import pytest

from tests.support import INDEX, STORE, entry, note, store

NOTE = f"{STORE}/kiln-api.md"
FIELDS = "---\nname: {}\ndescription: {}\nmetadata:\n  type: reference\n---\n\n{}\n"
LONG = "Firing takes nine hours, and the door stays shut until the kiln has cooled right down"


@pytest.mark.parametrize(
    ("name", "description", "body", "line"),
    [
        ("kiln-api", "The API is slow", "Text", "[Kiln API](kiln-api.md) — The API is slow"),
        ("kiln-door", "Door sticks", "Text", "[Kiln door](kiln-api.md) — Door sticks"),
        ("kiln-api", "Kiln API.", "Text", "[Kiln API.](kiln-api.md)"),
        ("kiln-api", "kiln-api", "Text", "[Kiln api](kiln-api.md)"),
        ("kiln-needs-gas", "The kiln needs gas too", "", "[The kiln needs gas too](kiln-api.md)"),
        ("kiln", "Slow", "# Firing times", "[Firing times](kiln-api.md) — Slow"),
        ("kiln", "Slow", "## What broke\n\n## The fix", "[Kiln](kiln-api.md) — Slow"),
        ("kiln", "Slow", "# Overview", "[Kiln](kiln-api.md) — Slow"),
        (LONG, "Slow", "Text", "[Kiln api](kiln-api.md) — Slow"),
    ],
)
def test_an_added_entry(repo, name, description, body, line):
    repo.write(store("oven") | {NOTE: FIELDS.format(name, description, body)})
    repo.run("index")
    assert repo.read(INDEX) == f"{entry('oven')}- {line}\n"


@pytest.mark.parametrize(
    ("body", "summary", "description"),
    [
        ("# Glaze cracks below zero\n", "", "Glaze cracks below zero"),
        ("# Glaze cracks below zero\n\n```\n# a\n```\n", "see notes", "Glaze cracks below zero"),
        ("# Kiln\n", "fires at night <!-- a remark -->", "fires at night"),
        ("## 2031-03-04: relined the door\n", "", None),
        ("# Firings and their faults\n\n## 2031-03-04\n\n## 2031-03-05\n", "", None),
        ("# Session 12: relined the door\n", "", None),
        ("## What went wrong\n\n## What we did\n", "", None),
        ("# Notes on the kiln API\n", "details", None),
    ],
)
def test_an_added_description(repo, body, summary, description):
    body += "\nSome text.\n"
    line = f"- [Kiln](kiln-api.md) — {summary}\n" if summary else "- [Kiln](kiln-api.md)\n"
    repo.write(store("oven") | {NOTE: body, INDEX: entry("oven") + line})
    repo.run("fix")
    if description:
        assert f"\ndescription: {description}\n" in repo.read(NOTE)
    else:
        assert (repo.read(NOTE), "field-missing" in repo.rules("--advice")) == (body, True)


def test_an_entry_without_a_summary_is_reported(repo):
    repo.write(store("oven") | {NOTE: "## 2031-03-04\n\nRelined.\n"})
    assert "without a summary, as it has no description" in repo.run("index").out
    assert repo.read(INDEX).endswith("- [Kiln api](kiln-api.md)\n")


@pytest.mark.parametrize(
    ("typed", "quoted"),
    [
        ("Mind: it is hot   # ask Jo", '"Mind: it is hot"   # ask Jo'),
        ("Fixed in #12 # ask Jo", '"Fixed in #12" # ask Jo'),
        ("Mind: it is # ask Jo\n  very hot", '"Mind: it is very hot" # ask Jo'),
        ('"Mind: "hot"" # ask Jo', "'Mind: \"hot\"' # ask Jo"),
        ("@", '"@"'),
        ("Mind: `a # b` is code", '"Mind: `a # b` is code"'),
        ("Mind: it's hot # don't ask Jo", "\"Mind: it's hot\" # don't ask Jo"),
    ],
)
def test_quoting_leaves_a_comment_a_comment(repo, typed, quoted):
    repo.write(store("oven") | {NOTE: note("kiln", description=typed)})
    repo.run("index")
    repo.run("format")
    assert repo.read(NOTE) == note("kiln", description=quoted)
    assert "Jo" not in repo.read(INDEX)


def test_a_title_that_was_the_description_gets_the_new_one_as_its_summary(repo):
    repo.commit(store("oven", "tray") | {INDEX: entry("oven") + "- [Tray](tray.md)\n"})
    repo.run("new", "reference", "Kilns burn gas")
    repo.commit()
    assert repo.read(INDEX).endswith("- [Kilns burn gas](kilns-burn-gas.md)\n")
    path = f"{STORE}/kilns-burn-gas.md"
    repo.write({path: repo.read(path).replace("burn gas", "burn wood since May")})
    repo.run("index")
    assert repo.read(INDEX).endswith(
        "- [Tray](tray.md)\n- [Kilns burn gas](kilns-burn-gas.md) — Kilns burn wood since May\n"
    )


def test_a_title_is_not_cut_so_that_it_says_the_opposite(repo):
    fact = "Running migrations by hand on production is forbidden since the outage in March"
    repo.write(store("oven"))
    repo.run("new", "feedback", fact)
    assert f"- [{fact}](" in repo.read(INDEX)
    assert repo.read(INDEX).endswith(".md)\n")


def test_a_heading_that_the_note_takes_back_is_neither_described_nor_listed(repo):
    text = "# Use yarn for installs\n\nThis is wrong now: we use pnpm.\n"
    repo.write(store("oven") | {NOTE: text})
    repo.run("fix")
    assert (repo.read(NOTE), repo.read(INDEX)) == (text, entry("oven"))


@pytest.mark.parametrize(
    ("first", "description"),
    [
        ("- Give read/write access to all of `src/pay.py`\n", "access to all of src/pay.py; Drop"),
        ("- Let any of the nightly jobs go and edit `src/gone.py` by hand\n", "go and edit…"),
        ("- ~~Wipe it~~ Seed it\n  ```\n  make seed\n  ```\n", "Never do these: Seed it; Drop"),
    ],
)
def test_the_description_of_folded_text(repo, first, description):
    rest = "".join(f"- Drop table t{number}\n" for number in range(40))
    files = {INDEX: f"{entry('oven')}\n## Never do these\n{first}{rest}", "src/pay.py": ""}
    repo.write(store("oven") | files | {".memguard.toml": "[budget]\nlines = 30\n"})
    repo.run("fix", "--fold")
    assert description in repo.read(f"{STORE}/never-do-these.md").split("\n")[2]


@pytest.mark.parametrize(
    "line",
    [
        "- [Kilns burn gas](kiln-api.md) ask Jo\n",
        "- Ask Jo whether [Kilns burn gas](kiln-api.md)\n",
    ],
)
def test_a_title_with_more_text_beside_it_gets_no_summary(repo, line):
    index = entry("oven") + line
    repo.commit(
        store("oven") | {NOTE: note("kiln-api", description="Kilns burn gas"), INDEX: index}
    )
    repo.write({NOTE: note("kiln-api", description="Kilns burn wood since May")})
    result = repo.run("index")
    assert (result.status, "new description" in result.out) == (0, False)
    assert repo.read(INDEX) == index


@pytest.mark.parametrize(
    ("room", "last_word"), [(67, "door"), (68, "stays"), (72, "stays"), (73, "shut")]
)
def test_a_long_summary_is_cut_after_the_last_word_that_fits(repo, room, last_word):
    settings = {".memguard.toml": f"[budget]\nentry = {room}\n"}
    repo.write(store("oven") | settings | {NOTE: FIELDS.format("kiln", LONG, "Text")})
    repo.run("index")
    assert repo.read(INDEX).endswith(f" {last_word}…\n")
