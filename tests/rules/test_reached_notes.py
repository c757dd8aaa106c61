"""Notes that need no entry: those that the agent is led to another way, and guides to the store."""

import pytest

from tests.engine.outputs import new_in, places_in_json, places_in_text
from tests.support import INDEX, STORE, WIRED, findings_in, note, store

YEAST = f"{STORE}/yeast.md"
IMPORT = f"@{INDEX}\n"


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": f"{IMPORT}Read [this]({YEAST}#heat).\n"},
        {"CLAUDE.md": f"{IMPORT}@{YEAST}\n"},
        {"CLAUDE.md": f"{IMPORT}@docs/more.md\n", "docs/more.md": f"See ../{YEAST}.\r\n"},
        {"AGENTS.md": f"Comments start with `<!--`. Read {YEAST}\n"},
        {"AGENTS.md": f"Read `./{YEAST}` first.\n"},
        {".claude/commands/bake.md": "Follow [it](../memory/yeast.md).\n"},
        {".claude/skills/bake/SKILL.md": f"cat $CLAUDE_PROJECT_DIR/{YEAST}\n"},
        {".claude/agents/baker.md": f"Read **{YEAST}**.\n"},
    ],
)
def test_a_note_that_is_reached_another_way_is_left_alone(wired, files):
    wired.commit(store("bread"))
    wired.stage(files | {YEAST: note("yeast")})
    assert not wired.findings("note-unindexed")
    wired.run("fix")
    assert "yeast" not in wired.read(INDEX)


@pytest.mark.parametrize(
    "files",
    [
        {"README.md": f"Read [this]({YEAST}).\n"},
        {"CLAUDE.md": f"{IMPORT}<!-- {YEAST} -->\n"},
        {"CLAUDE.md": f"{IMPORT}Read docs/yeast.md, yeast.md and old/{YEAST}.\n"},
        {"CLAUDE.local.md": f"Read {YEAST}\n"},
        {"vendor/oven/CLAUDE.md": f"Read {YEAST}\n"},
        store(bread="See [yeast](yeast.md).\n"),
    ],
)
def test_other_mentions_do_not_reach_a_note(files):
    found = findings_in(WIRED | store("bread") | files | {YEAST: note("yeast")}, "note-unindexed")
    assert [finding["path"] for finding in found] == [YEAST]


@pytest.mark.parametrize("signpost", ["AGENTS.md", ".claude/commands/bake.md", "docs/more.md"])
@pytest.mark.parametrize("after", ["Bake.\n", None])
def test_taking_the_last_link_away_is_seen_in_a_scope(wired, signpost, after):
    files = {"CLAUDE.md": f"{IMPORT}@docs/more.md\n", signpost: f"Read {YEAST}\n"}
    wired.commit(store("bread") | files | {YEAST: note("yeast")})
    wired.stage({signpost: after})
    new = new_in(wired.report("--staged"))
    assert "note-unindexed" in {finding["rule"] for finding in new}
    assert places_in_text(wired.run("check", "--verbose", "--staged").out) == places_in_json(new)


@pytest.mark.parametrize(
    ("name", "text", "is_a_guide"),
    [
        ("CONVENTIONS.md", "# Conventions\n\nEach note has one fact.\n", True),
        ("writing.md", "# How to add a note\n\nKeep it short.\n", True),
        ("_template.md", note("title"), True),
        ("CONVENTIONS.md", "# Conventions\n\nIndent with tabs.\n", False),
        ("schema.md", "# Schema notes\n\nThe orders table is kept in memory.\n", False),
        ("FORMAT.md", note("format", "# Memory format\n\nTensors are channels-last.\n"), False),
    ],
)
def test_a_guide_to_the_store_is_no_note(wired, name, text, is_a_guide):
    wired.commit(store("bread") | {f"{STORE}/{name}": text})
    assert (wired.rules() == set()) == is_a_guide
    wired.run("fix")
    assert (name not in wired.read(INDEX)) == is_a_guide


@pytest.mark.parametrize("written", ["`{}`", "[it](<{}>)"])
def test_a_name_with_spaces_is_reached_too(written):
    path = f"{STORE}/wild yeast.md"
    signpost = {"AGENTS.md": f"Read {written.format(path)}.\n"}
    files = WIRED | store("bread") | {path: note("yeast")}
    assert findings_in(files, "note-unindexed")
    assert not findings_in(files | signpost, "note-unindexed")


@pytest.mark.parametrize(
    ("line", "is_reached"),
    [
        ("- Details: see yeast.md", True),
        ("## Rising (see ./yeast.md)", True),
        (f"Read {YEAST}.", True),
        ("详见：yeast.md。", True),
        ("See wild-yeast.md, docs/yeast.md and https://mill.test/yeast.md", False),
        ("See [yeast.md](https://mill.test) and `wild yeast.md`", False),
        ("<!-- see yeast.md -->", False),
        ("```\ncat yeast.md\n```", False),
    ],
)
def test_a_note_that_the_index_names_in_plain_text_is_reached(wired, line, is_reached):
    wired.commit(store("bread"))
    wired.stage({INDEX: f"{wired.read(INDEX)}\n{line}\n", YEAST: note("yeast")})
    for scope in ([], ["--staged"]):
        assert bool(wired.findings("note-unindexed", *scope)) != is_reached
    wired.run("fix")
    assert ("](yeast.md)" in wired.read(INDEX)) != is_reached


def test_taking_the_plain_name_away_is_seen_in_a_scope(wired):
    files = store("bread")
    wired.commit(files | {INDEX: files[INDEX] + "\nSee yeast.md.\n", YEAST: note("yeast")})
    wired.stage(files)
    [new] = new_in(wired.report("--staged"))
    assert [(new["rule"], new["path"])] == [("note-unindexed", YEAST)]
    assert wired.rules() == {"note-unindexed"}


def test_a_fold_keeps_a_plainly_named_note_within_reach(wired):
    prose = "".join(f"- Batch {number} rose for {number} hours\n" for number in range(220))
    index = f"# Memory\n\n## Batches\n\n{prose}- For the rest, see yeast.md\n"
    wired.commit({INDEX: index, YEAST: note("yeast")})
    wired.run("fix", "--fold")
    assert not wired.rules() & {"budget-exceeded", "note-unindexed"}


def test_the_help_knows_that_there_is_no_index(repo):
    repo.commit({YEAST: note("yeast")})
    [finding] = repo.findings("note-unindexed")
    assert "has no MEMORY.md" in finding["help"]
    repo.run("index")
    assert "yeast.md" in repo.read(INDEX)
