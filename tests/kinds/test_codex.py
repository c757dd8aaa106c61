"""Codex's budget: `instructions-cut`, `codex_bytes`, and where `init` puts its pointer."""

import re

import pytest

from tests.codex import heard_by_codex
from tests.support import INDEX


def rules(name, size):
    """So many bytes of numbered lines of 32 bytes each."""
    lines = (f"{name} rule {number} ".ljust(31, ".") + "\n" for number in range(size // 32 + 1))
    return "".join(lines)[:size]


def codex_bytes(repo):
    return {file["path"]: file["codex_bytes"] for file in repo.report()["files"]}


def cuts(repo, *scope):
    return [(found["path"], found["line"]) for found in repo.findings("instructions-cut", *scope)]


CHAIN = {
    "AGENTS.md": rules("top", 16_000),
    "shop/AGENTS.md": rules("shop", 19_200),
    "shop/till/AGENTS.md": rules("till", 64),
    "yard/AGENTS.md": rules("yard", 16_000),
}


def test_a_chain_shares_the_budget_and_siblings_do_not(repo):
    repo.commit(CHAIN | {"CLAUDE.md": "Hello.\n"})
    assert codex_bytes(repo) == {
        "AGENTS.md": 16_000,
        "CLAUDE.md": None,
        "shop/AGENTS.md": 16_768,
        "shop/till/AGENTS.md": 0,
        "yard/AGENTS.md": 16_000,
    }
    assert cuts(repo, "--advice") == [("shop/AGENTS.md", 525), ("shop/till/AGENTS.md", 1)]


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": rules("top", 32_768)},
        {"AGENTS.md": rules("top", 32_768) + "\n \n"},
        {"AGENTS.md": rules("top", 40_000), "AGENTS.override.md": ""},
        {"AGENTS.md": " \n" * 9000, "a/AGENTS.md": rules("a", 32_000)},
        {"AGENTS.md": rules("top", 40_000), ".codex/config.toml": "project_doc_max_bytes = 50_000"},
        {"CLAUDE.md": rules("top", 40_000)},
    ],
    ids=["full", "blank tail", "hidden", "blank file", "raised", "not for Codex"],
)
def test_nothing_is_lost(repo, files):
    repo.commit(files)
    assert cuts(repo) == []


def test_the_first_lost_heading_is_named_once_for_a_symlink(repo):
    text = rules("top", 32_800) + "```sh\n# a comment\n```\n\n## Releases\n\nNever on Friday.\n"
    repo.write({"CLAUDE.md": text})
    (repo.root / "AGENTS.md").symlink_to("CLAUDE.md")
    repo.commit()
    [finding] = repo.findings("instructions-cut", "--advice")
    assert (finding["path"], finding["line"]) == ("CLAUDE.md", 1025)
    assert finding["message"].endswith("the first lost heading is `Releases`")
    assert codex_bytes(repo) == {"AGENTS.md": 32_768, "CLAUDE.md": None}


@pytest.mark.parametrize(
    ("size", "change", "is_told"),
    [
        (13_568, {"AGENTS.md": rules("top", 13_600)}, True),
        (13_568, {".codex/config.toml": "project_doc_max_bytes = 30000\n"}, True),
        (16_000, {"AGENTS.md": rules("top", 16_032)}, False),
        (16_000, {"yard/AGENTS.md": rules("yard", 16_032)}, False),
    ],
)
def test_a_commit_is_told_only_when_the_limit_is_first_passed(repo, size, change, is_told):
    repo.commit({"AGENTS.md": rules("top", size), "shop/AGENTS.md": rules("shop", 19_200)})
    repo.stage(change)
    assert ("shop/AGENTS.md" in repo.run("check", "--staged").out) == is_told
    assert bool(cuts(repo, "--staged")) == is_told


@pytest.mark.parametrize("limit", [None, 34_016])
def test_the_real_codex_stops_where_memguard_says(repo, offline, limit):
    settings = {".codex/config.toml": f"project_doc_max_bytes = {limit}\n"} if limit else {}
    repo.commit(CHAIN | settings)
    heard = heard_by_codex(repo, "shop/till")
    lines = dict(cuts(repo, "--advice"))
    assert len(re.findall(r"top rule \d+", heard)) == 500
    assert len(re.findall(r"shop rule \d+", heard)) == lines["shop/AGENTS.md"] - 1
    assert ("till rule" in heard, lines["shop/till/AGENTS.md"]) == (False, 1)


def test_the_real_codex_gets_the_pointer_of_init(repo, offline):
    repo.commit({"AGENTS.md": "# Shop\n\n" + rules("top", 40_000)})
    assert repo.run("init").status == 0
    assert repo.read("AGENTS.md").startswith(f"# Shop\n\nRead `{INDEX}` first")
    assert INDEX in heard_by_codex(repo)


@pytest.mark.parametrize(
    ("text", "gets_an_import"), [("Be brief.\n", True), ("@./CLAUDE.md\n", False)]
)
def test_init_serves_gemini(repo, text, gets_an_import):
    repo.commit({"GEMINI.md": text})
    repo.run("init")
    assert repo.read("GEMINI.md").endswith(f"\n@./{INDEX}\n") == gets_an_import
    before = repo.contents()
    repo.run("init")
    assert repo.contents() == before


def test_an_underlined_heading_is_named_too(repo):
    repo.commit({"AGENTS.md": "word\n" * 7000 + "\nReleases\n--------\n\n## Later\n"})
    assert repo.findings("instructions-cut")[0]["message"].endswith("heading is `Releases`")


@pytest.mark.parametrize(
    ("files", "severity"),
    [
        ({}, "warning"),
        ({"CLAUDE.md": "Be brief.\n"}, "warning"),
        ({"CLAUDE.md": "@AGENTS.md\n"}, "advice"),
        ({"CLAUDE.md": "@AGENTS.md\n", "README.md": "We use Codex.\n"}, "warning"),
        ({"CLAUDE.md": "@AGENTS.md\n", ".codex/config.toml": ""}, "warning"),
        ({"CLAUDE.md": "Codex reads the same rules: @AGENTS.md\n"}, "warning"),
    ],
)
def test_the_limit_is_advice_without_a_sign_of_codex(repo, files, severity):
    repo.stage({"AGENTS.md": rules("top", 40_000)} | files)
    assert [found["severity"] for found in repo.findings("instructions-cut", "--advice")] == [
        severity
    ]
    assert ("instructions-cut" in repo.run("check", "--staged").out) == (severity == "warning")
