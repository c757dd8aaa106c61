"""The text report tells each cause once, and says what its words mean."""

import pytest

from tests.support import INDEX, STORE, entry, note, store


def test_an_index_over_budget_takes_one_line_and_counts_once(repo):
    files = {".memguard.toml": "[budget]\nlines = 1\n"}
    for name in "abcdefg":
        folder = f".claude/agent-memory/{name}"
        files |= store("oat", "rye", "spelt", folder=folder)
        files[f"{folder}/MEMORY.md"] += "\nKnead well.\n"
        files[f".claude/agents/{name}.md"] = (
            f"---\nname: {name}\ndescription: Bakes.\nmemory: project\n---\n"
        )
    repo.commit(files)
    result = repo.run("check")
    *lines, _, summary = result.out.splitlines()
    assert lines[0] == (
        ".claude/agent-memory/a/MEMORY.md:2: error[budget-exceeded]: 2 entries "
        "(the first is `Rye`) and 1 line of text are beyond the load limit (5 of 1 lines), "
        "so the agent never sees them; `memguard check --verbose` lists them"
    )
    assert (len(lines), summary[:8], result.status) == (6, "7 errors", 1)
    assert "and 2 more in 2 files" in result.out
    assert len(repo.findings("budget-exceeded")) == 21
    assert "21 errors" in repo.run("check", "--verbose").out


def test_each_help_stands_below_its_findings_and_the_rest_is_counted(wired):
    bare = {f"{STORE}/{name}.md": f"The facts of {name}.\n" for name in "acefgh"}
    nameless = {f"{STORE}/{name}.md": f"---\nname: {name}\n---\n{name}\n" for name in "bd"}
    base = wired.commit(store("oat") | {".memguard.toml": '[rules]\nfield-missing = "warning"\n'})
    wired.stage(store("oat", *"abcdefgh") | bare | nameless)
    *lines, rest, _ = wired.run("check", "--staged").out.splitlines()
    openings = [line.strip().removeprefix(f"{STORE}/").partition(":")[0] for line in lines]
    assert openings == ["a.md", "c.md", "e.md", "help", "b.md", "d.md", "help"]
    command = f"memguard check --verbose --since {base[:12]}"
    assert rest == f"  and 3 more in 3 files (`{command}` lists them)"


def test_likely_is_explained_once_and_only_where_it_stands(wired):
    bodies = {name: f"We added `src/{name}.py` last week.\n" for name in ("oven", "mill")}
    code = {"src/oven.py": "heat = 1\n", "src/mill.py": "stones = 2\n"}
    wired.commit(store(**bodies) | code | {"src/app.py": ""})
    assert "likely" not in wired.run("check").out
    wired.commit(dict.fromkeys(code))
    output = wired.run("check", "--verbose").out
    assert (output.count("] (likely)"), output.count("may be a record of the past")) == (2, 1)


def test_what_is_stale_in_a_superseded_note_takes_one_line(wired):
    old = store(oven="The oven is driven by `src/oven.py`.\n")
    wired.commit(old | {"src/oven.py": "heat = 1\n", "src/app.py": ""})
    successor = {f"{STORE}/stove.md": note("oven", "It burns wood.\n"), INDEX: entry("stove")}
    wired.commit(successor | {"src/oven.py": None})
    line, *_, stale, _ = wired.run("check").out.splitlines()
    assert "[note-delisted]" in line
    assert "[stale-path]" in stale
    assert wired.rules() == {"note-delisted", "stale-path"}
    assert "[stale-path]" in wired.run("check", "--since", "HEAD~1").out


def test_fix_fixes_exactly_what_check_calls_fixable(wired):
    body = "Heat is set in `src/oven.py`.\n"
    wired.write(store(oat=body, rye=body) | {"src/oven.py": "heat = 1\n"})
    wired.write({f"{STORE}/rye.md": None, "docs/rye.md": note("rye", "See `src/oven.py`.\n")})
    (wired.root / STORE / "rye.md").symlink_to("../../docs/rye.md")
    wired.commit({f"{STORE}/salt.md": note("salt")})
    wired.commit({"src/oven.py": None, "src/stove.py": "heat = 1\n"})
    before = wired.report()["findings"]
    unfixable = [finding for finding in before if not finding["fixable"]]
    assert (len(before), len(unfixable)) == (3, 1)
    assert "2 fixable" in wired.run("check").out
    assert "fixable" not in wired.run("fix").out
    assert wired.report()["findings"] == unfixable


def test_a_store_without_notes_is_counted_as_a_store(wired):
    wired.commit({INDEX: "- The oven runs hot\n"})
    summary = "No findings in 1 store and 1 instruction file; no document verified.\n"
    assert wired.run("check").out == summary


@pytest.mark.parametrize(
    ("second", "is_flagged"),
    [
        ("[Cleaning](oven.md) — scrape the stone while it is warm", False),
        ("[Heat](oven.md) — scrape the stone while it is warm", True),
        ("[Temperature](oven.md) — it runs ten degrees too hot", True),
        ("[Cleaning](oven.md)", True),
    ],
)
def test_two_lessons_of_one_note_are_no_duplicate(wired, second, is_flagged):
    wired.commit(store("oven") | {INDEX: f"- [Heat](oven.md) — runs ten degrees hot\n- {second}\n"})
    assert bool(wired.findings("index-duplicate")) == is_flagged


@pytest.mark.parametrize(
    ("file", "name", "type", "words"),
    [
        ("_template", "title", "<user | project>", None),
        ("blank", "<slug>", "<user | project>", None),
        ("rye", "rye", "<user | project>", "unknown type"),
        ("rye", "rye", "refrence", "the nearest known one is `reference`"),
        ("rye", "rye", "known-issue", "the known ones are `user`, `feedback`"),
    ],
)
def test_unknown_types(wired, file, name, type, words):
    wired.commit(store("oat") | {f"{STORE}/{file}.md": note(name, type=type)})
    says_so = [words in finding["message"] for finding in wired.findings("type-unknown")]
    assert says_so == ([True] if words else [])


@pytest.mark.parametrize(
    ("raw", "words"),
    [(b"Rye is slow.\nIt \0 rises.\n", "line 2"), ("Rye".encode("utf-16-le"), "UTF-8")],
)
def test_a_stray_nul_byte_is_located(wired, raw, words):
    wired.commit(store("rye") | {f"{STORE}/rye.md": raw})
    [finding] = wired.findings("unreadable")
    assert words in finding["message"]
