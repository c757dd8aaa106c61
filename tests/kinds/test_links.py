"""Dead links, imports and `mem:` links outside a store, and how `fix` follows them."""

import pytest

from tests.support import STORE, findings_in, store

GUIDE = "# Kilns\n\nWarm the kiln for an hour before the first loaf goes in.\n"
MEMORIES = ".serena/memories"
FOLLOWED = {
    "import": ("CLAUDE.md", "See @{}.", "docs/kiln.md", "guide/oven.md", None, None),
    "dotted import": (
        *("web/GEMINI.md", "@{}", "web/kiln.md", "web/a/oven.md"),
        *("./kiln.md", "./a/oven.md"),
    ),
    "hint from the top": (".cursor/rules/a.mdc", "See @{}", "docs/kiln.md", "a/b.md", None, None),
    "link in a bank": (
        *("memory-bank/a.md", "[{0}]({0}#top)", "memory-bank/t/kiln.md", "memory-bank/u/oven.md"),
        *("t/kiln.md", "u/oven.md"),
    ),
    "link with a namesake": ("AGENTS.md", "[Kilns]({})", "kiln.md", "docs/kiln.md", None, None),
    "cursor": (
        *("web/.cursor/rules/a.mdc", "[{0}](mdc:.cursor/rules/{0})"),
        *("web/.cursor/rules/kiln.mdc", "web/.cursor/rules/oven.mdc", "kiln.mdc", "oven.mdc"),
    ),
    "mem": (
        *(f"{MEMORIES}/core.md", "Read `mem:{}`.", f"{MEMORIES}/kiln.md", f"{MEMORIES}/a/oven.md"),
        *("kiln", "a/oven"),
    ),
}


def reported(repo, *scope):
    findings = repo.report(*scope)["findings"]
    return [(found["rule"], found["path"]) for found in findings if found["new"] is not False]


@pytest.mark.parametrize("case", FOLLOWED)
def test_a_renamed_target_is_reported_once_and_followed(repo, case):
    path, text, old, new, old_spelling, new_spelling = FOLLOWED[case]
    repo.commit({path: text.format(old_spelling or old) + "  \r\n", old: GUIDE})
    repo.stage({old: None, new: GUIDE})
    assert reported(repo, "--staged") == [("dead-link", path)]
    assert [found["fixable"] for found in repo.findings("dead-link", "--staged")] == [True]
    assert "`memguard fix`" in repo.run("check", "--staged").out
    repo.commit()
    repo.run("fix")
    assert repo.read(path) == text.format(new_spelling or new) + "  \r\n"
    assert (reported(repo), repo.run("fix", "--diff").out) == ([], "")


def test_a_link_to_a_renamed_note_is_followed(wired):
    link = f"@{STORE}/MEMORY.md\n\nRead [this]({STORE}/{{}}.md).\n"
    wired.commit(store("oven") | {"CLAUDE.md": link.format("oven")})
    wired.git("mv", f"{STORE}/oven.md", f"{STORE}/kiln.md")
    wired.run("fix", "--staged")
    assert wired.read("CLAUDE.md") == link.format("kiln")


@pytest.mark.parametrize(
    ("path", "text", "target"),
    [
        ("AGENTS.md", "Read [this](docs/kiln.md).", "docs/kiln.md"),
        (".github/copilot-instructions.md", "Read [this](docs/kiln.md).", "docs/kiln.md"),
        ("web/.cursor/rules/a.mdc", "Read [this](docs/kiln.md).", "web/docs/kiln.md"),
        ("CLAUDE.md", "Read @./docs/kiln.json first.", "docs/kiln.json"),
    ],
)
def test_a_deleted_file_of_the_project_is_a_stale_path_alone(repo, path, text, target):
    repo.commit({path: text + "\n", target: GUIDE})
    repo.stage({target: None})
    assert reported(repo, "--staged") == [("stale-path", path)]


def test_a_dead_import_of_another_format(repo):
    repo.commit({"CLAUDE.md": "@./kiln.json and @oven/kiln.js\n"})
    assert [found["reference"] for found in repo.findings("dead-link")] == ["./kiln.json"]


def test_naming_a_file_does_not_change_its_findings(repo):
    repo.commit(store("oven") | {"AGENTS.md": f"Read [this]({STORE}/oven.md).\n"})
    repo.commit({f"{STORE}/oven.md": None})
    assert reported(repo, "AGENTS.md") == [("dead-link", "AGENTS.md")]


def test_an_imported_file_imports_its_neighbour(repo):
    repo.commit({"CLAUDE.md": "@docs/a.md\n", "docs/a.md": "@b.md\n", "docs/b.md": GUIDE})
    assert reported(repo) == []
    repo.commit({"docs/b.md": None, "docs/c.md": GUIDE})
    repo.run("fix")
    assert repo.read("docs/a.md") == "@c.md\n"


def test_an_import_starts_from_its_own_file(repo):
    repo.commit({".claude/CLAUDE.md": "@docs/kiln.md\n", "docs/kiln.md": GUIDE})
    assert "`.claude/docs/kiln.md`" in repo.findings("dead-link")[0]["message"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("CLAUDE.md", "Ask @ana about @types/node, or mail a@b.md. Write `@docs/x.md` to import."),
        ("CLAUDE.md", "@~/.claude/mine.md @mine.local.md @../beside.md"),
        ("AGENTS.md", "Link as [title](path/to/page.md), e.g. [Kilns](kilns.md)."),
        ("AGENTS.md", "```\n[a](none.md)\n```\n[a](https://example.com/a.md) [b](../other/a.md)"),
        ("web/AGENTS.md", "[a](docs/kiln.md) and @docs/kiln.md"),
        (f"{MEMORIES}/a.md", "jdbc:h2:mem:test, `mem:global/style`, `mem:<name>`, mem:a."),
        (f"{MEMORIES}/a.md", "Name a memory in backticks, e.g. `mem:web/core`."),
        (f"{MEMORIES}/memory_maintenance.md", "Start with `mem:core`."),
    ],
)
def test_left_alone(repo, path, text):
    repo.commit({path: text + "\n", "docs/kiln.md": GUIDE, ".gitignore": "*.local.md\n"})
    assert reported(repo) == []


def test_a_nested_file_speaks_from_its_own_folder(repo):
    files = {"web/src/app.py": "web = 1\n", "api/src/app.py": "api = 2\n"}
    repo.commit(files | {"web/AGENTS.md": "Start in `src/app.py`.\n"})
    repo.stage({"web/src/app.py": None})
    assert reported(repo, "--staged") == [("stale-path", "web/AGENTS.md")]


def test_a_commit_is_told_when_it_breaks_a_symlink(repo):
    repo.write({"docs/kiln.md": GUIDE})
    (repo.root / "AGENTS.md").symlink_to("docs/kiln.md")
    repo.commit()
    repo.stage({"docs/kiln.md": None, "docs/oven.md": GUIDE})
    assert "symlink to `docs/kiln.md`, which is not there" in repo.run("check", "--staged").out


@pytest.mark.parametrize(
    ("destination", "is_dead"),
    [
        ("cake.md#about-claude.md", False),
        ("#claude.md", False),
        ("tart.md#about-claude.md", True),
        ("C#-tips.md", True),
    ],
)
def test_a_fragment_may_end_like_a_file(destination, is_dead):
    found = findings_in(store("cake", bread=f"See [this]({destination}).\n"), "dead-link")
    assert [finding["path"] for finding in found] == [f"{STORE}/bread.md"] * is_dead


def test_a_dead_link_after_an_example_is_reported(repo):
    repo.commit({"AGENTS.md": "Link as [title](path/to/page.md).\n\nRead [this](kiln.md).\n"})
    assert [found["reference"] for found in repo.findings("dead-link")] == ["kiln.md"]


def test_a_link_does_not_follow_a_note_to_one_that_is_only_alike(wired):
    body = "".join(f"Tray {number} takes {number} loaves of rye.\n" for number in range(20))
    text = f"Read [this]({STORE}/oven.md).\n"
    wired.commit(store(oven=f"{body}Always preheat.\n") | {"AGENTS.md": text})
    wired.commit(store(kiln=f"{body}Never preheat.\n") | {f"{STORE}/oven.md": None})
    wired.run("fix")
    assert wired.read("AGENTS.md") == text
