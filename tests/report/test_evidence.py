"""A finding shows its sentence and its commit, and its help works where it is given."""

import json
import re
import shlex
import subprocess

import pytest

from tests.support import STORE, note, run, store
from tests.tokens import TOKEN

OVEN = f"{STORE}/oven.md"
CODE = {"src/oven.py": "OVEN_HEAT_LIMIT = 250\n", "src/app.py": ""}
COMMENT = "<!-- memguard: ignore stale-path -->"


def neglect(repo, subject="Sell the oven", **bodies):
    """Commits these notes, and then deletes the code that they are about."""
    repo.commit(store(**bodies) | CODE)
    return repo.commit({"src/oven.py": None}, subject, date="2026-03-01T12:00:00Z")


def test_the_text_shows_the_commit_and_the_sentence(wired):
    commit = neglect(
        wired, oven="It is old. The heat is set\nin `src/oven.py`, by hand. Ask Ida.\n"
    )
    assert wired.run("check").out == (
        f"commit {commit[:7]} (2026-03-01): Sell the oven\n"
        f"{OVEN}:9:5: warning[stale-path]: `src/oven.py` was deleted in {commit[:7]}\n"
        "    9 | The heat is set in `src/oven.py`, by hand.\n"
        "      |                     ^^^^^^^^^^^\n"
        f"  help: rewrite the sentence; if it is right as it is, mark line 9 with `{COMMENT}`\n"
        "\n"
        "1 warning in 1 note and 1 instruction file; no document verified.\n"
    )


def test_json_and_sarif_carry_the_same_evidence(wired):
    wired.commit(store(oven="Heat is in `src/oven.py`.\n\nSo read `src/oven.py` first.\n") | CODE)
    wired.git("mv", "src/oven.py", "src/stove.py")
    commit = wired.commit(message="Call it a stove", date="2026-03-01T12:00:00Z")
    evidence = {
        "form": None,
        "confidence": "sure",
        "commit": {"id": commit, "subject": "Call it a stove", "date": "2026-03-01"},
        "successor": "src/stove.py",
        "likely_successor": None,
        "suggestion": "src/stove.py",
        "declined": None,
        "other_lines": [10],
    }
    finding = wired.findings("stale-path")[0]
    assert {key: finding[key] for key in evidence} == evidence
    result = json.loads(wired.run("check", "--format", "sarif").out)["runs"][0]["results"][0]
    assert result["properties"] == evidence
    snippet = result["locations"][0]["physicalLocation"]["contextRegion"]["snippet"]["text"]
    assert snippet == finding["excerpt"] == "Heat is in `src/oven.py`."
    assert result["relatedLocations"][0]["physicalLocation"]["region"] == {"startLine": 10}


def test_an_uncommitted_change_has_no_commit(wired):
    wired.commit(store(oven="Heat is in `src/oven.py`.\n") | CODE)
    wired.stage({"src/oven.py": None})
    [finding] = wired.findings("stale-path", "--staged")
    assert finding["commit"] is None
    assert wired.run("check", "--staged").out.startswith(OVEN)


def test_a_finding_about_a_whole_file_has_no_excerpt(wired):
    wired.commit(store("oat") | {OVEN: note("oven")})
    [finding] = wired.findings("note-unindexed")
    assert (finding["excerpt"], finding["commit"], finding["successor"]) == (None, None, None)


def test_a_long_line_is_cut_around_the_mention(wired):
    neglect(wired, oven=f"{'knead and ' * 300}use `src/oven.py` {'and wait ' * 300}\n")
    sentence, carets = wired.run("check").out.splitlines()[2:4]
    assert len(sentence) <= 160
    assert sentence[carets.index("^") : len(carets)] == "src/oven.py"
    assert len(wired.findings("stale-path")[0]["excerpt"]) < 300


def test_the_carets_allow_for_wide_characters(wired):
    neglect(wired, oven="温度は `src/oven.py` にある。次の文。\n")
    sentence, carets = wired.run("check").out.splitlines()[2:4]
    assert sentence.endswith("| 温度は `src/oven.py` にある。")
    assert carets.index("^") == sentence.index("src") + len("温度は")


@pytest.mark.parametrize("name", ["src/oven.py", "OVEN_HEAT_LIMIT"])
def test_all_lines_of_a_mention_are_named_at_once(wired, name):
    silenced = f"Mind `{name}`. <!-- memguard: ignore -->"
    neglect(wired, oven=f"Set `{name}`.\n\n{silenced}\n\nRead `{name}`.\n\nTest `{name}`.\n")
    output = wired.run("check").out
    assert (output.count("warning[stale-"), "also on lines 12 and 14\n" in output) == (1, True)


def test_commits_beyond_the_first_few_are_counted(wired):
    names = [f"part{number}" for number in range(22)]
    bodies = {name: f"It is in `src/{name}.py`.\n" for name in names}
    wired.commit(store(**bodies) | {f"src/{name}.py": f"{name} = 1\n" for name in names} | CODE)
    for name in names:
        wired.commit({f"src/{name}.py": None}, f"Drop {name}")
    output = wired.run("check").out
    assert (output.count("warning[stale-path]"), output.count("): Drop part")) == (12, 12)
    assert "and 10 more from 10 other commits" in output
    assert "memguard review" in output
    assert wired.run("check", "--verbose").out.count("warning[stale-path]") == 22


@pytest.mark.parametrize("format", ["text", "json", "sarif", "github", "markdown", "prompt"])
@pytest.mark.parametrize(
    "body",
    [
        f"Log in to `src/oven.py` with {TOKEN}.\n",
        # The sentence's beginning is out of reach, and the cut falls inside the token.
        f"{TOKEN} {'x ' * 190}use `src/oven.py`.\n",
        f"Use `src/oven.py` {'x ' * 48}{TOKEN}\n",
        f"| Where | Password |\n|---|---|\n| `src/oven.py` | {TOKEN[4:]} |\n",
    ],
    ids=["beside", "cut before", "cut after", "known by its column"],
)
def test_no_excerpt_or_subject_shows_a_secret(wired, format, body):
    neglect(wired, f"Revoke {TOKEN}", oven=body)
    output = wired.run("check", "--verbose", "--format", format).out
    assert "src/oven.py" in output
    pieces = [TOKEN[start : start + 6] for start in range(4, len(TOKEN) - 6)]
    assert [piece for piece in pieces if piece in output] == []


def test_a_subject_or_a_sentence_cannot_steer_the_terminal(wired):
    neglect(wired, "Sell \x1b[2J it", oven="Heat \x1b]0;x\x07 is in `src/oven.py`.\n")
    output = wired.run("check").out
    assert "\x1b" not in output
    assert "Sell <U+001B>[2J it" in output


@pytest.mark.parametrize(
    ("stale", "words", "silenced"),
    [
        ("Use `src/oven.py`.\n", "mark the line", f"Use `src/oven.py`. {COMMENT}\n"),
        (
            "```sh\ncd .\npython src/oven.py\n```\n",
            "above the code block",
            f"{COMMENT}\n```sh\ncd .\npython src/oven.py\n```\n",
        ),
        (
            "Run:\n\n    ls\n    python src/oven.py\n",
            "above the code block",
            f"Run:\n\n{COMMENT}\n    ls\n    python src/oven.py\n",
        ),
        (
            "| A | B |\n|---|---|\n| heat | `src/oven.py` |\n",
            "in a cell of its row",
            f"| A | B |\n|---|---|\n| heat | `src/oven.py` {COMMENT} |\n",
        ),
    ],
)
def test_the_help_works_where_it_is_given(wired, stale, words, silenced):
    neglect(wired, oven=stale)
    [finding] = wired.findings("stale-path")
    assert words in finding["help"]
    assert "ignore-references" not in finding["help"]
    wired.write(store(oven=silenced))
    assert wired.findings("stale-path") == []


def test_a_comment_above_a_code_block_ends_with_it(wired):
    neglect(wired, oven=f"{COMMENT}\n```\nsrc/oven.py\n```\nUse `src/oven.py`.\n")
    assert [finding["line"] for finding in wired.findings("stale-path")] == [12]


def test_in_front_matter_the_help_names_the_key(wired):
    text = note("oven", description="The heat is set in src/oven.py")
    wired.commit(store("oven") | {OVEN: text} | CODE)
    wired.commit({"src/oven.py": None})
    [finding] = wired.findings("stale-path")
    assert "`metadata.memguard.ignore`" in finding["help"]
    assert "<!--" not in finding["help"]
    wired.write({OVEN: text.replace("  type:", "  memguard: {ignore: [stale-path]}\n  type:")})
    assert wired.findings("stale-path") == []


@pytest.mark.parametrize("name", ["src/oven.py", "OVEN_HEAT_LIMIT"])
def test_for_a_name_in_several_notes_the_help_names_the_setting(wired, name):
    neglect(wired, oven=f"Use `{name}`.\n", tray=f"Trays need `{name}`.\n")
    helps = [finding["help"] for finding in wired.report()["findings"]]
    assert ["`ignore-references`" in help for help in helps] == [True, True]
    wired.write({".memguard.toml": f'ignore-references = ["{name}"]\n'})
    assert wired.rules() == set()


def test_one_rule_or_one_file_is_checked_alone(wired):
    neglect(
        wired,
        oven="Use `src/oven.py`.\n",
        tray="Trays need `OVEN_HEAT_LIMIT`.\n\nIt broke yesterday.\n",
    )
    wired.commit({f"{STORE}/ash.md": note("ash")})
    assert wired.rules() == {"stale-path", "stale-symbol", "note-unindexed"}
    assert wired.rules(OVEN) == wired.rules("--rule", "stale-path") == {"stale-path"}
    assert wired.rules(OVEN, "--rule", "stale-symbol") == set()
    assert wired.run("check", "--rule", "stale-path", "--rule", "stale-symbol").status == 0
    assert wired.run("check", "--rule", "note-unindexed").status == 1
    assert wired.rules("--rule", "relative-date") == {"relative-date"}
    misspelt = wired.run("check", "--rule", "stale-pth")
    assert (misspelt.status, "stale-path" in misspelt.err) == (2, True)


def test_a_dead_link_is_marked_at_its_target(wired):
    wired.commit(store(oven="See [`old/tray.md`](tray.md) for sizes.\n"))
    sentence, carets = wired.run("check").out.splitlines()[1:3]
    assert sentence[carets.index("^") :] == "tray.md) for sizes."


@pytest.mark.parametrize(
    ("body", "excerpt"),
    [
        ("File | Role\n--- | ---\n`src/oven.py` | heat\nash | none\n", "`src/oven.py` | heat"),
        ("> Heat is\n> in `src/oven.py`\\\n> for good.\n", "> Heat is in `src/oven.py` for good."),
    ],
)
def test_an_excerpt_reads_as_its_row_or_quotation_does(wired, body, excerpt):
    neglect(wired, oven=body)
    assert [finding["excerpt"] for finding in wired.findings("stale-path")] == [excerpt]


def test_a_misspelt_ignore_is_marked_in_its_line(wired):
    wired.commit(store(oven="It is hot. <!-- memguard: ignore stale-pth -->\n"))
    sentence, carets = wired.run("check", "--advice").out.splitlines()[1:3]
    assert "It is hot." in sentence
    assert sentence[carets.index("^") : len(carets)] == "stale-pth"


def test_the_command_that_stages_works_from_a_subfolder(wired):
    names = [f"a_note_with_quite_a_long_name_{number}" for number in range(30)]
    wired.commit(store("oat", *names) | CODE)
    printed = run(wired.root / "src", "retire", *names).out
    command = re.search(r"`(git add [^`]*)`", printed)[1]
    subprocess.run(shlex.split(command), cwd=wired.root / "src", check=True)
    assert {line[:2] for line in wired.git("status", "--short").splitlines()} == {"M ", "R "}


@pytest.mark.parametrize("format", ["text", "json", "sarif", "markdown", "prompt"])
@pytest.mark.parametrize(
    "line",
    [
        "DB password: Kp9$wX2vQm7z (the old one was tango-bravo)",
        "DB password: Kp9$wX2vQm7z tango-bravo, for `src/oven.py` (or tango-bravo)",
    ],
)
def test_an_excerpt_ends_at_a_secret(wired, format, line):
    neglect(wired, oven=f"{line}\n")
    output = wired.run("check", "--format", format).out
    assert ("secret" in output, "Kp9$wX" in output, "tango" in output) == (True, False, False)


def test_a_comment_without_a_rule_does_not_cover_a_block(wired):
    wired.commit(store(oven=f"<!-- memguard: ignore -->\n```\nexport KEY={TOKEN}\n```\n"))
    assert wired.rules() == {"secret"}


def test_the_mark_of_a_record_is_announced_and_does_nothing_in_instructions(wired):
    mention, mark = "Heat is in `src/oven.py`.\n", "\n<!-- memguard: record -->\n"
    wired.commit(store(oven=mention) | CODE | {"AGENTS.md": mention})
    wired.commit(store(oven=mention + mark) | {"src/oven.py": None, "AGENTS.md": mention + mark})
    assert [finding["path"] for finding in wired.findings("stale-path")] == ["AGENTS.md"]
    comment = wired.run("check", "--since", "HEAD~", "--format", "markdown").out
    assert f"Every stale reference is ignored in `{OVEN}`" in comment
