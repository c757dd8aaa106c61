"""In stores of broken Markdown and YAML, no word is lost, and what is fixable gets fixed."""

import re
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import INDEX, STORE, Repo, sample_size

NAMES = ["oven", "tray", "feedback_pan", "a b", "größe", "sub/deep", "project_rye"]
WORDS = [
    "bake",
    "rye:",
    "#12",
    "`x`",
    '"a"',
    "it's",
    "字",
    "🙂",
    "[[tray]]",
    "**b**",
    "|",
    "\\",
    "-",
    "<i>",
]
phrases = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join)
tails = st.sampled_from(["", "", " ", "  ", "\t"])
body_lines = st.one_of(
    st.tuples(phrases, tails).map("".join),
    st.sampled_from(["", "", "```", "**Why**: cold", "# Title", "    code ", "---", "<!--", "-->"]),
)
links = st.sampled_from([*NAMES, "gone"]).map(
    lambda name: f"[{name}]({name.replace(' ', '%20')}.md)"
)
index_lines = st.one_of(
    st.tuples(
        st.sampled_from(["- ", "- ", "* ", "  - ", "1. ", "See ", "| "]),
        links,
        st.sampled_from([" — ", ": ", " - ", " "]),
        phrases,
        tails,
    ).map("".join),
    body_lines,
    st.sampled_from(["## Feedback", "## Kitchen", "- A fact", "  wrapped on"]),
)


@st.composite
def saved(draw, lines):
    ending = draw(st.sampled_from(["\n", "\n", "\r\n"]))
    return (
        draw(st.sampled_from(["", "", "\ufeff"]))
        + ending.join(lines)
        + draw(st.sampled_from([ending, ""]))
    )


@st.composite
def notes(draw):
    fields = [
        f"name: {draw(st.one_of(st.just(''), phrases))}",
        f"description: {draw(phrases)}",
        draw(st.sampled_from(["type: project", "metadata:\n  type: feedback", "x: [a,b]"])),
    ]
    kept = []
    for field in fields:
        if draw(st.booleans()):
            kept += field.split("\n")
    head = ["---", *kept, "---"] if draw(st.integers(0, 4)) else []
    return draw(saved([*head, *draw(st.lists(body_lines, max_size=6))]))


@st.composite
def stores(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=1, unique=True))
    files = {f"{STORE}/{name}.md": draw(notes()) for name in names}
    files[INDEX] = draw(saved(draw(st.lists(index_lines, max_size=16))))
    order = draw(st.sampled_from(["keep", "sorted"]))
    budget = draw(st.sampled_from([12, 200]))
    return files | {".memguard.toml": f'order = "{order}"\n[budget]\nlines = {budget}\n'}


def words(files):
    return Counter(re.findall(r"[^\W_]+", b"\n".join(files.values()).decode()))


@pytest.mark.parametrize("command", [["fix"], ["index", "--rebuild"], ["fix", "--fold"]])
@settings(max_examples=sample_size(50))
@given(files=stores())
def test_no_word_is_lost_and_a_second_run_changes_nothing(command, files):
    with tempfile.TemporaryDirectory() as scratch:
        repo = Repo.create(Path(scratch, "repo"))
        repo.write(files)
        before, result = repo.contents(), repo.run(*command)
        assert result.status in (0, 1), result
        after = repo.contents()
        dropped = "".join(line for line in result.out.splitlines() if ": dropped " in line)
        assert (words(before) - words(after)).keys() <= words({"": dropped.encode()}).keys()
        if command[0] == "fix":
            assert not any(finding["fixable"] for finding in repo.report()["findings"])
        repo.run(*command)
        assert repo.contents() == after
