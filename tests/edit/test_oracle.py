"""The property tests are worth what their oracle is, so it is shown results that are wrong."""

import pytest

from tests.edit.oracle import Allowed, fix_faults, merge_faults
from tests.support import INDEX, STORE, entry, note

A, B, C = entry("a"), entry("b"), entry("c")
PART = f"{STORE}/MEMORY-more.md"
MORE = "- [More](MEMORY-more.md)\n"
HEADER = "| Safe | Why |\n|---|---|\n"
ROW = "| [A](a.md) | tested |\n"
NOTES = {f"{STORE}/{name}.md": note(name) for name in "abc"}


def details(text):
    return f"<details>\n<summary>Unproven</summary>\n\n{text}\n</details>\n\n"


def faults(before, after, allowed=None):
    if isinstance(after, str):
        after = {INDEX: after}
    return fix_faults(NOTES | {INDEX: before}, NOTES | after, allowed)


WRONG_FIXES = {
    "entry lost": (A + B, A),
    "qualified twin lost": (f"{A}\nNever:\n{A}{B}", f"{A}\nNever:\n{B}"),
    "current twin lost": (f"## Obsolete\n{A}## Live\n{A}", f"## Obsolete\n{A}## Live\n"),
    "entry repeated": (A + B, A + B + A),
    "word lost": ("Do not deploy.\n", "Do deploy.\n"),
    "one of two equal lines lost": ("- VPN\n- VPN\n", "- VPN\n"),
    "wrapped line lost": (A + "  unless it rains\n", A),
    "comment lost": (f"<!-- ask first -->\n{A}", A),
    "strike lost": ("- ~~Use rye~~\n", "- Use rye\n"),
    "other heading": (f"## Test\n{A}## Live\n{B}", f"## Test\n## Live\n{A}{B}"),
    "other outer heading": (f"## X\n### Z\n{A}## Y\n", f"## X\n## Y\n### Z\n{A}"),
    "under a heading": (f"{A}## Live\n{B}", f"## Live\n{A}{B}"),
    "out of a lead-in": (f"Never:\n{A}{B}", f"{A}\nNever:\n{B}"),
    "into a lead-in": (f"{A}\n**Never**\n{B}", f"**Never**\n{A}{B}"),
    "out of details": (details(A + B), details(A) + B),
    "other parent": (f"{A}  - never\n{B}", f"{A}{B}  - never\n"),
    "child set free": (f"{A}  - never\n", f"{A}- never\n"),
    "steps sorted": ("1. Stop\n2. Erase\n", "1. Erase\n2. Stop\n"),
    "first step folded": ("1. Stop\n2. Erase\n", {INDEX: f"2. Erase\n{MORE}", PART: "1. Stop\n"}),
    "steps unnumbered": ("1. Stop\n2. Erase\n", "- Stop\n- Erase\n"),
    "fence lost": ("```\nmake\n```\n", "make\n"),
    "code indented": ("```\na\nb\n```\n", "```\na\n  b\n```\n"),
    "link redirected": (A, A.replace("a.md", "b.md")),
    "new entry retired": (f"## Obsolete\n{A}", f"## Obsolete\n{A}{B}"),
    "part not linked": (A + B, {INDEX: A, PART: B}),
    "part without heading": (f"## Obsolete\n{A}", {INDEX: f"{MORE}## Obsolete\n", PART: A}),
    "part without header": (HEADER + ROW, {INDEX: f"{HEADER}\n{MORE}", PART: ROW}),
    "part without definition": (
        "- [A][x]\n\n[x]: a.md\n",
        {INDEX: f"{MORE}\n[x]: a.md\n", PART: "- [A][x]\n"},
    ),
    "note changed": (A, {INDEX: A, f"{STORE}/a.md": note("a", "Other facts.\n")}),
}
RIGHT_FIXES = {
    "sorted with children": (f"{B}  - never\n{A}", f"{A}{B}  - never\n"),
    "entry added": (A, A + B),
    "twin dropped": (A + B + A, A + B),
    "separator and line ends": ("- [A](a.md): about a \r\n", A),
    "grouped by type": (A + B, f"## User\n{B}\n## Project\n{A}"),
    "link under the heading": (f"## Live\n{A}", {INDEX: f"## Live\n{MORE}", PART: A}),
    "lead-in taken along": (
        f"Never:\n{A}{B}",
        {INDEX: f"{MORE}\nNever:\n{A}", PART: f"Never:\n{B}"},
    ),
}


@pytest.mark.parametrize("name", WRONG_FIXES)
def test_a_wrong_fix_is_rejected(name):
    assert faults(*WRONG_FIXES[name])


@pytest.mark.parametrize("name", RIGHT_FIXES)
def test_a_right_fix_is_accepted(name):
    assert faults(*RIGHT_FIXES[name]) == []


def test_only_what_happened_excuses_a_change():
    allowed = Allowed({f"{STORE}/b.md"}, {"src/old.py": "src/new.py"})
    assert faults(f"{A}{B}- See `src/old.py`\n", f"{A}- See `src/new.py`\n", allowed) == []
    assert faults(A + B, B, allowed)
    assert faults(f"{B}  - never\n", "", allowed)
    assert faults("- See `src/old.py`\n", "- See `src/other.py`\n", allowed)


WRONG_MERGES = {
    "addition lost": (A, A + B, A + C, A + B),
    "removal undone": (A + B, A, A + B + C, A + B + C),
    "both versions of an edit": (A, entry("a", "new"), A + B, A + entry("a", "new") + B),
    "other parent": (A, f"{A}{B}  - never\n", A + C, f"{A}{B}{C}  - never\n"),
    "other heading": (A, f"{A}## Old\n{B}", A + C, f"{A}## Old\n{B}{C}"),
    "shared line once": ("", "## X\n- VPN\n", "## Y\n- VPN\n", "## X\n- VPN\n## Y\n"),
    "swap undone": ("1. a\n2. b\n", "1. b\n2. a\n", "1. a\n2. b\n", "1. a\n2. b\n"),
    "definition taken": (
        "",
        "- [A][1]\n\n[1]: a.md\n",
        "- [B][1]\n\n[1]: b.md\n",
        "- [A][1]\n- [B][1]\n\n[1]: a.md\n[1]: b.md\n",
    ),
}


@pytest.mark.parametrize("name", WRONG_MERGES)
def test_a_wrong_merge_is_rejected(name):
    assert merge_faults(*WRONG_MERGES[name])


def test_a_right_merge_is_accepted():
    assert merge_faults(A + B, A + C, A + B + C + entry("d"), A + C + entry("d")) == []
