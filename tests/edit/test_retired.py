import pytest

from memguard.markdown.document import Document
from memguard.memory.retired import is_retired_label, is_retired_note
from tests.support import INDEX, STORE, entry, note, store


@pytest.mark.parametrize(
    "label",
    [
        "## Archive",
        "## 🗄️ Old notes",
        "## Done (2025)",
        "## Rejected approaches",
        "## Deploys (deprecated)",
        "## Superseded by the new pipeline",
        "**No longer valid**",
        "These are out of date, so do not follow them:",
        "<details><summary>Archived sprint plans</summary>",
        "## 已归档",
    ],
)
def test_a_label_that_retires(label):
    assert is_retired_label(label)


@pytest.mark.parametrize(
    "label",
    [
        "## Legacy API rules",
        "## Soft delete",
        "## Definition of done",
        "## Git history",
        "## Closed beta",
        "## Deprecated API replacements",
        "## How records are archived",
        "## Rejected payments",
        "## Archived orders table",
        "## Project notes",
        "Older entries are archived in `archive/`.",
        "Never use force push here:",
    ],
)
def test_a_label_that_only_has_such_a_word(label):
    assert not is_retired_label(label)


@pytest.mark.parametrize(
    ("text", "is_retired"),
    [
        (note("a", "> ⚠️ **Superseded** by [[b]].\n"), True),
        (note("a", "# Prices\n\nThis note is obsolete.\n"), True),
        (note("a", "**Status:** deprecated\n"), True),
        (note("a", description="Our prices (DEPRECATED)"), True),
        (note("a").replace("metadata:", "status: superseded by b\nmetadata:"), True),
        (note("a", "These steps are obsolete.\n"), True),
        (note("outdated-docs"), False),
        (note("a", description="Archived projects — never push to them"), False),
        (note("a", "Supersedes [[b]].\n"), False),
        (note("a", description="Never call a DEPRECATED method"), False),
        (note("a", "Deprecated: the v1 client. Use v2.\n"), False),
        (note("a", "Orders are NEW, PAID or ARCHIVED.\n"), False),
        (note("a", "Push freely.\n\n**Superseded:** the rule to ask first.\n"), False),
    ],
)
def test_a_note_says_at_its_top_that_it_is_retired(text, is_retired):
    assert is_retired_note(Document("a.md", text.encode())) == is_retired


def test_a_superseded_note_is_neither_listed_nor_reported(wired):
    wired.commit(store("tray") | {f"{STORE}/pan.md": note("pan", "Obsolete: see [[tray]].\n")})
    assert not wired.rules()
    wired.run("index", "--all")
    assert wired.read(INDEX) == entry("tray")


@pytest.mark.parametrize(
    ("heading", "expected"),
    [("## Kitchen\n", ""), ("## Archive\n", entry("pan").replace("(", "(archive/"))],
)
def test_a_note_moved_to_the_archive_keeps_only_a_retired_entry(repo, heading, expected):
    repo.commit(store("tray", "pan") | {INDEX: entry("tray") + heading + entry("pan")})
    repo.stage({f"{STORE}/pan.md": None, f"{STORE}/archive/pan.md": note("pan")})
    result = repo.run("index")
    assert repo.read(INDEX) == entry("tray") + heading + expected
    assert ("a note retired in" in result.out) == (not expected)
