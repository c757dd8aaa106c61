import pytest
import yaml

from tests.support import INDEX, STORE, entry, note, store

NOTE = f"{STORE}/oven.md"
CLIENT_NOTE = (
    '---\nname: oven\ndescription: "Preheat first #42"\nmetadata: \n  node_type: memory\n'
    "  type: feedback\n  originSessionId: 0b0e\n  modified: 2026-12-25T16:26:02.286Z\n---\n\n"
    "Preheat.\n\n**Why:** cold ovens.\n**How to apply:** always.\n"
)


def formatted(repo, text, path=NOTE):
    repo.write(store("oven", "tray") | {path: text})
    assert repo.run("format").status == 0
    once = repo.contents()
    repo.run("format")
    assert repo.contents() == once
    return repo.read(path)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Release order: tag first", None),
        ("workaround from PR #12 for retries", None),
        ('"Oven cold" means the fuse', None),
        ('"Cold" means "off"', None),
        ('"Use "make bake" here"', 'Use "make bake" here'),
        (r'"Match \d digits"', r"Match \d digits"),
        ("@shop/cart owns totals", None),
        ("`bake` comes first", None),
        ("[draft] don't: merge", None),
        ("*never* bake twice", None),
        ("&& is not a pipe", None),
        ("予熱: 先に 🙂", None),
        ("ends with a colon:", None),
    ],
)
def test_only_the_faulty_line_is_quoted(repo, typed, meant):
    before = (
        f"---\n# kept\nname: oven\ndescription: {typed}\ntype: reference\nx: [a,b]\n---\nBody\n"
    )
    after = formatted(repo, before)
    assert yaml.safe_load(after.split("---\n")[1])["description"] == (meant or typed)
    assert (
        after.split("\n")[:3] + after.split("\n")[4:]
        == before.split("\n")[:3] + before.split("\n")[4:]
    )
    assert not repo.rules() & {"front-matter-invalid", "front-matter-cut"}


@pytest.mark.parametrize(
    "text",
    [
        CLIENT_NOTE,
        CLIENT_NOTE.replace("\n", "\r\n"),
        note("oven", "A hard  \nbreak, and a backslash\\ \nline\n"),
        note("oven", "```\ncode  \n\n\n**Why**: quoted\n```\n\n    indented  \n"),
        note("oven", "**Why** this happens is unknown.\n\n\n\nMore.\n"),
        note("oven", "<pre>\nkept  \n</pre>\n"),
        note("oven", description="Use C# # a real comment"),
        note("oven", ""),
        "---\nname: oven\nname: twice\ndescription: a: b\n---\nBroken beyond one line.\n",
        "---\nname: oven\ndescription: never closed\n\nBody\n",
        "<<<<<<< HEAD\nOne \n=======\nTwo\n>>>>>>> other\n",
    ],
)
def test_left_alone(repo, text):
    assert formatted(repo, text) == text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("**Why**: cold.\n", "**Why:** cold.\n"),
        ("**Why.** cold.\n", "**Why:** cold.\n"),
        ("**Why** — cold.\n", "**Why:** cold.\n"),
        ("- **How to apply**:now\n", "- **How to apply:** now\n"),
        ("**Why: **cold\n", "**Why:** cold\n"),
        ("Text \t\n\n  \nEnd  \n", "Text\n\n\nEnd\n"),
        ("No newline", "No newline\n"),
        ("Many\n\n\n", "Many\n"),
    ],
)
def test_tidied(repo, before, after):
    assert formatted(repo, note("oven", before)) == note("oven", after)


def test_a_bom_and_crlf_stay(repo):
    saved = "\ufeff" + note("oven", "Text ", description="Rule: bake").replace("\n", "\r\n")
    clean = note("oven", "Text\n", description='"Rule: bake"')
    assert formatted(repo, saved) == "\ufeff" + clean.replace("\n", "\r\n")


def test_a_wiped_front_matter_is_restored_from_file_name_and_index(repo):
    path = f"{STORE}/feedback_oven.md"
    repo.write(store("tray"))
    repo.write(
        {
            path: '---\nname: ""\nmetadata:\n    node_type: memory\n---\n\nPreheat.\n',
            INDEX: entry("tray") + "- [Oven](feedback_oven.md) — no: never cold\n",
        }
    )
    assert [finding["fixable"] for finding in repo.findings("field-missing")] == [True]
    repo.run("format")
    assert repo.read(path) == (
        '---\nname: feedback_oven\ndescription: "no: never cold"\nmetadata:\n'
        "    type: feedback\n    node_type: memory\n---\n\nPreheat.\n"
    )


@pytest.mark.parametrize("value", ["no", "12:30", "1.10", "null", "2025-13-45", "Hot: 🔥"])
def test_a_written_value_is_text_to_every_yaml_reader(repo, value):
    repo.write(store("tray"))
    repo.run("new", "reference", value)
    [text] = [text for path, text in repo.contents().items() if b"tray" not in text]
    assert yaml.safe_load(text.split(b"---\n")[1])["description"] == value
    assert value.encode() in text.split(b"---\n")[1]


def test_nothing_is_invented(repo):
    repo.write(store("tray") | {NOTE: "Preheat the oven.\n"})
    repo.run("format")
    assert repo.read(NOTE) == "Preheat the oven.\n"
    assert [finding["fixable"] for finding in repo.findings("field-missing")] == [False]


def test_blank_lines_above_the_front_matter_go(repo):
    assert formatted(repo, "\n\n" + note("oven")) == note("oven")


def test_the_index_takes_its_usual_separator(repo):
    repo.write(store("a", "b", "c", "d"))
    index = (
        "# Memory\n\n\n\n- [A](a.md): one\n- [B](b.md): two \n- [C](c.md) — three — more\n- "
        "[D](d.md) is four"
    )
    repo.write({INDEX: index})
    repo.run("format")
    assert repo.read(INDEX) == (
        "# Memory\n\n- [A](a.md): one\n- [B](b.md): two\n- [C](c.md): three — more\n- [D](d.md) is "
        "four\n"
    )


def test_diff_writes_nothing_and_git_can_apply_it(repo):
    repo.commit(store("oven") | {NOTE: note("oven", "Text ", description="a: b")})
    result = repo.run("format", "--diff")
    assert (result.status, repo.git("status", "--short")) == (1, "")
    repo.write({"fix.patch": result.out})
    repo.git("apply", "fix.patch")
    assert repo.run("format", "--diff") == (0, "", "")


def test_a_scope_takes_only_what_changed(repo):
    untidy = note("oven", "Text ")
    repo.commit(store("oven", "tray") | {NOTE: untidy, INDEX: entry("oven", "x ") + entry("tray")})
    repo.stage(
        {f"{STORE}/tray.md": note("tray", "New "), INDEX: entry("oven", "x ") + entry("tray", "y ")}
    )
    assert repo.run("format", "--staged").status == 1
    assert repo.read(NOTE) == untidy
    assert repo.read(f"{STORE}/tray.md") == note("tray", "New\n")
    assert repo.read(INDEX) == entry("oven", "x ") + entry("tray", "y")


def test_the_comment_of_an_empty_block_value_stays(repo):
    repo.write(store("tray") | {f"{STORE}/tray.md": note("| #12", description="Trays go in flat")})
    repo.run("format")
    assert "#12" in repo.read(f"{STORE}/tray.md")


PLAIN = {f"{STORE}/{name}.md": f"# The {name} needs daily care\n\nText.\n" for name in ("a", "b")}


def test_the_hook_adds_no_field_where_that_is_only_advice(wired):
    plain = PLAIN | {f"{STORE}/c.md": "# Rye needs more water\n"}
    wired.commit(store("a", "b", "c") | plain)
    wired.stage({f"{STORE}/c.md": "# Rye needs much more water \n"})
    wired.run("format", "--staged")
    assert wired.read(f"{STORE}/c.md") == "# Rye needs much more water\n"
    wired.run("format")
    assert "\ndescription: " in wired.read(f"{STORE}/c.md")


@pytest.mark.parametrize("is_committed", [True, False])
def test_the_hook_makes_only_a_new_note_personal_and_prints_one_line(wired, is_committed):
    path = f"{STORE}/user_role.md"
    text = "---\ndescription: Jo bakes at night\n---\n\nText.\n"
    wired.commit(store("oven", "tray", "pan") | ({path: text} if is_committed else {}))
    wired.stage({path: f"{text}More. \n\n"})
    out = wired.run("format", "--staged").out
    assert "name: user_role" in wired.read(path)
    assert wired.read(path).endswith("More.\n")
    assert ("type: user" in wired.read(path)) != is_committed
    assert out.count(f"{path}: ") == 1
