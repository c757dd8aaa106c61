"""What `memguard merge` makes of three texts."""

import random
from pathlib import Path

import pytest

from tests.edit.indexes import ADDITIONS, ALL_EDITS, Author
from tests.edit.oracle import merge_faults
from tests.support import INDEX, entry, run, sample_size

A, B, C, D, X, Y = map(entry, "abcdxy")
BASE = A + B + C
NEVER = "  - NEVER in production\n"
TABLE = "| Note |\n|---|\n| [A](a.md) |\n"
FENCE = "\n```sh\nmake\n```\n"


def merge(folder, base, ours, theirs):
    for name, text in {"base": base, "ours": ours, "theirs": theirs}.items():
        Path(folder, name).write_bytes(text.encode())
    result = run(folder, "merge", "base", "ours", "theirs")
    assert "plain text" not in result.err  # That is how the driver survives a fault of its own.
    return result, Path(folder, "ours").read_bytes().decode()


def details(entries):
    return f"<details>\n<summary>Rare</summary>\n\n{entries}\n</details>\n"


def windows(text):
    return "\ufeff" + text.replace("\n", "\r\n")


# The base, ours, theirs, and the result.
CLEAN = {
    "children stay with their entry": (A, A + X + NEVER, A + Y, A + X + NEVER + Y),
    "a child and a sibling": (A, A + Y, A + NEVER, A + NEVER + Y),
    "an entry and a section": (A, f"{A}\n## New\n{X}", A + Y, f"{A}{Y}\n## New\n{X}"),
    "one new section": (A, f"{A}\n## New\n{X}", f"{A}\n## New\n{Y}", f"{A}\n## New\n{X}{Y}"),
    "sections with equal lines": (
        A,
        f"{A}\n## Test\n- VPN\n{FENCE}",
        f"{A}\n## Live\n- VPN\n{FENCE}",
        f"{A}\n## Test\n- VPN\n{FENCE}\n## Live\n- VPN\n{FENCE}",
    ),
    "a section and a subsection": (
        f"## Old\n{A}",
        f"## Old\n{A}\n## New\n{X}",
        f"## Old\n{A}\n### Sub\n{Y}",
        f"## Old\n{A}\n### Sub\n{Y}\n## New\n{X}",
    ),
    "a remark on each entry": (A, f"{A}{X}- Ask\n", f"{A}{Y}- Ask\n", f"{A}{X}- Ask\n{Y}- Ask\n"),
    "two facts": (A, f"{A}- Use rye\n", f"{A}- Rest it\n", f"{A}- Use rye\n- Rest it\n"),
    "a fact and an entry": (A, f"{A}- Stay below 90\n", A + Y, f"{A}- Stay below 90\n{Y}"),
    "a remark that keeps its entry": (A, f"{A}- See above\n", A + Y, f"{A}- See above\n{Y}"),
    "a paragraph and an entry": (A, f"{A}\nUse rye.\n", A + Y, f"{A}{Y}\nUse rye.\n"),
    "the same remark": (A, f"{A}- Ask\n", f"{A}- Ask\n{Y}", f"{A}- Ask\n{Y}"),
    "an entry and a lead-in": (A, f"{A}\nNever:\n{X}", A + Y, f"{A}{Y}\nNever:\n{X}"),
    "a lead-in and the deepest heading": (
        A,
        f"{A}\n###### New\n{X}",
        f"{A}\nNever:\n{Y}",
        f"{A}\nNever:\n{Y}\n###### New\n{X}",
    ),
    "in details": (details(A), details(A + X), details(A + Y), details(A + X + Y)),
    "a heading after details": (
        A,
        f"{A}\n{details(X)}",
        f"{A}## New\n{Y}",
        f"{A}\n{details(X)}\n## New\n{Y}",
    ),
    "rows": (TABLE, TABLE + "| x |\n", TABLE + "| y |\n", TABLE + "| x |\n| y |\n"),
    "definitions": (
        A,
        f"{A}- [X][x]\n\n[x]: x.md\n",
        f"{A}- [Y][y]\n\n[y]: y.md\n",
        f"{A}- [X][x]\n- [Y][y]\n\n[x]: x.md\n[y]: y.md\n",
    ),
    "numbered entries": (
        "1. [A](a.md)\n",
        "1. [A](a.md)\n2. [X](x.md)\n",
        "1. [A](a.md)\n2. [Y](y.md)\n",
        "1. [A](a.md)\n2. [X](x.md)\n2. [Y](y.md)\n",
    ),
    "a sorted list": (BASE + D, BASE + D + Y, BASE + D + X, BASE + D + X + Y),
    "a loose list": (f"{A}\n{B}", f"{A}\n{B}\n{X}", f"{A}\n{B}\n{Y}", f"{A}\n{B}\n{X}\n{Y}"),
    "at the top": (f"# M\n\n{A}", f"# M\n\n{X}{A}", f"# M\n\n{Y}{A}", f"# M\n\n{X}{Y}{A}"),
    "a placeholder goes": ("# M\n\nEmpty.\n", f"# M\n\n{X}", f"# M\n\n{Y}", f"# M\n\n{X}{Y}"),
    "a new title and introduction": (
        f"# M\n\nAs of May.\n\n{A}",
        f"# Memory\n\nAs of June.\n\n{A}{X}",
        f"# M\n\nAs of May.\n\n{A}{Y}",
        f"# Memory\n\nAs of June.\n\n{A}{X}{Y}",
    ),
    "one entry in two places": (BASE, X + BASE, BASE + X, X + BASE),
    "a move and an edit": (BASE, C + A + B, A + B + entry("c", "new"), entry("c", "new") + A + B),
    "a move and a new section": (BASE, C + A + B, f"{BASE}\n## N\n{Y}", f"{C}{A}{B}\n## N\n{Y}"),
    "a second heading of one name": (
        f"## S\n{A}{B}",
        f"## S\n{A}{B}{X}",
        f"## S\n{A}## S\n{B}",
        f"## S\n{A}## S\n{B}{X}",
    ),
    "a move and a removal": (BASE, C + A + B, A + B, A + B),
    "white space and a removal": (BASE, A + B.replace("\n", " \n") + C, A + C, A + C),
    "line ends and a BOM": (BASE, windows(BASE), BASE + Y, windows(BASE + Y)),
    "no last newline": (A[:-1], A + X[:-1], A + Y[:-1], A + X + Y),
    "two lines of one fence": (
        "```\na\nb\nc\n```\n",
        "```\nA\nb\nc\n```\n",
        "```\na\nb\nC\n```\n",
        "```\nA\nb\nC\n```\n",
    ),
}
SECTIONS = "## One\n{}\n## Two\n{}\n## Three\n{}".format
# The base, ours, theirs, and a part of the reason.
CONFLICTS = {
    "an edit and a removal": (BASE, A + entry("b", "new") + C, A + C, "the other removed"),
    "a child and a removal": (BASE, A + B + NEVER + C, A + C, "the other removed"),
    "a remark and an entry": (
        A + B,
        f"{A}- Never run the entry below in production\n{B}",
        A + Y + B,
        "stands beside",
    ),
    "an entry and a remark": (A, A + Y, f"{A}- Never run the above\n", "no longer stand"),
    "two children": (A, A + NEVER, A + "  - Ask\n", "both sides changed"),
    "a child and a new summary": (A, A + NEVER, entry("a", "new"), "both sides changed"),
    "two summaries of a new note": (A, X + A, A + entry("x", "other"), "both sides changed"),
    "two rewordings": ("- Use rye\n", "- Use oats\n", "- Use spelt\n", "both sides changed"),
    "a rewording and a removal": (f"{A}- Rye\n", f"{A}- Oats\n", A, "both sides changed"),
    "a new lead-in": (f"Do:\n{BASE}", f"Never:\n{BASE}", f"Do:\n{BASE}{Y}", "under `Do:`"),
    "a removed section": (f"{A}## Old\n{B}", A, f"{A}## Old\n{B}{Y}", "under `## Old`"),
    "two last steps": ("1. Stop\n", "1. Stop\n2. Erase\n", "1. Stop\n2. Save\n", "numbered steps"),
    "two orders": (BASE, B + A + C, A + C + B, "the order"),
    "two moves": (
        SECTIONS(A + X, B, C),
        SECTIONS(A, B + X, C),
        SECTIONS(A, B, C + X),
        "too often",
    ),
    "a move to another section and a removal": (
        SECTIONS(A + X, B, C),
        SECTIONS(A, B, C + X),
        SECTIONS(A, B, C),
        "too often",
    ),
    "a new note in two sections": (
        SECTIONS(A, B, C),
        SECTIONS(A + X, B, C),
        SECTIONS(A, B, C + entry("x", "other")),
        "where to list",
    ),
    "a definition goes and gets a user": (
        f"- [X][x]\n{BASE}\n[x]: x.md\n",
        BASE,
        f"- [X][x]\n{A}- See [this][x]\n{B}{C}\n[x]: x.md\n",
        "would lead elsewhere",
    ),
    "an open fence": (A, f"{A}\n```\nmake\n", f"{A}\n## New\n{Y}", "would hide"),
}


@pytest.mark.parametrize("name", CLEAN)
def test_clean_merges(tmp_path, name):
    *versions, expected = CLEAN[name]
    result, merged = merge(tmp_path, *versions)
    assert (result.status, merged) == (0, expected)


@pytest.mark.parametrize("name", CONFLICTS)
def test_a_conflict_has_markers_a_reason_and_all_that_the_sides_wrote(tmp_path, name):
    base, ours, theirs, reason = CONFLICTS[name]
    result, merged = merge(tmp_path, base, ours, theirs)
    assert result.status == 1
    assert reason in result.err
    assert "<<<<<<< ours\n" in merged
    assert written_lines(base, ours, theirs) <= set(merged.splitlines())


def written_lines(base, ours, theirs):
    return {*ours.splitlines(), *theirs.splitlines()} - {*base.splitlines(), ""}


def seeded_versions(seed, edits):
    chance = random.Random(seed)
    base = Author(chance, "b").outline()
    ours, theirs = (Author(chance, mark).branch(base, edits) for mark in "ot")
    return base.text(), ours.text(), theirs.text()


def test_branches_that_add_entries_always_merge(tmp_path):
    for seed in range(sample_size(1000)):
        versions = seeded_versions(seed, ADDITIONS)
        result, merged = merge(tmp_path, *versions)
        assert result.status == 0, (seed, result.err)
        assert merge_faults(*versions, merged) == [], seed


@pytest.mark.slow
@pytest.mark.parametrize("first_seed", [1000, 2000, 3000, 4000])
def test_branches_with_any_edits_merge_soundly_or_conflict(tmp_path, first_seed):
    clean = 0
    for seed in range(first_seed, first_seed + 1000):
        versions = seeded_versions(seed, ALL_EDITS)
        result, merged = merge(tmp_path, *versions)
        if result.status == 0:
            clean += 1
            assert merge_faults(*versions, merged) == [], seed
        else:
            assert "<<<<<<< ours" in merged, seed
            assert "left in conflict, as" in result.err, seed
            assert written_lines(*versions) <= set(merged.splitlines()), seed
    print(f"{clean} of 1,000 merged cleanly")
    assert clean > 650  # A merge that always refused would pass all else.


@pytest.mark.parametrize("has_driver", [True, False])
def test_seeded_branches_merge_under_git(repo, has_driver):
    if has_driver:
        assert repo.run("init", "--merge-driver").status == 0
        (repo.root / ".git/hooks/pre-commit").unlink()
    for seed in range(sample_size(5)):
        base, ours, theirs = seeded_versions(seed, ADDITIONS)
        repo.commit({INDEX: base})
        repo.git("switch", "--quiet", "--force-create", "other")
        repo.commit({INDEX: theirs})
        repo.git("switch", "--quiet", "main")
        repo.commit({INDEX: ours})
        if repo.try_git("merge", "other").status != 0:
            assert not has_driver, seed
            assert "merged entry by entry;" in repo.run("fix", "--rule", "conflict-marker").out
        assert merge_faults(base, ours, theirs, repo.read(INDEX)) == [], seed
