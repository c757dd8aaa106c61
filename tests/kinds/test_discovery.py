"""Which files are memory, of which kind, and what is never done to them."""

import pytest

from tests.support import INDEX, STORE, note, run, store

KINDS = {
    "AGENTS.md": "instructions",
    "web/CLAUDE.md": "instructions",
    "tests/GEMINI.md": "instructions",
    ".claude/rules/db/sql.md": "instructions",
    ".cursor/rules/style.mdc": "instructions",
    ".cursorrules": "instructions",
    ".clinerules/tone.md": "instructions",
    ".github/copilot-instructions.md": "instructions",
    ".github/instructions/go.instructions.md": "instructions",
    ".kiro/steering/tech.md": "instructions",
    ".windsurf/rules/tone.md": "instructions",
    ".serena/memories/api/auth.md": "serena",
    "app/memory-bank/progress.md": "memory-bank",
}
NOT_MEMORY = [
    "README.md",
    "MY_AGENTS.md",
    "vendor/lib/AGENTS.md",
    "web/node_modules/x/.cursor/rules/a.mdc",
    "tests/fixtures/shop/CLAUDE.md",
    "templates/app/memory-bank/progress.md",
    "{{cookiecutter.name}}/AGENTS.md",
    ".claude/skills/memory-bank/SKILL.md",
]
CONFLICT = "<<<<<<< ours\nTabs.\n=======\nSpaces.\n>>>>>>> theirs\n"


def kinds(repo, *args):
    return {file["path"]: file["kind"] for file in repo.report(*args)["files"]}


def places(repo, *args):
    return [(found["path"], found["severity"]) for found in repo.report(*args)["findings"]]


def test_every_kind_is_found_and_nothing_else(repo):
    repo.commit(dict.fromkeys([*KINDS, *NOT_MEMORY], "Be brief.\n"))
    assert kinds(repo) == KINDS
    assert repo.run("check") == (0, "No findings in 13 files.\n", "")


def test_imports_are_followed_unless_they_are_in_code(repo):
    files = dict.fromkeys(["docs/b.md", "docs/c.md"], "Be brief.\n")
    repo.commit(files | {"CLAUDE.md": "@docs/a.md and `@docs/c.md`\n", "docs/a.md": "@b.md\n"})
    assert list(kinds(repo)) == ["CLAUDE.md", "docs/a.md", "docs/b.md"]


def test_the_settings_choose_kinds_and_files(repo):
    settings = 'kinds = ["serena", "instructions"]\nexclude = [".*", "!.serena", "tests/"]\n'
    repo.commit(dict.fromkeys(KINDS, "Be brief.\n") | {".memguard.toml": settings})
    assert list(kinds(repo)) == [".serena/memories/api/auth.md", "AGENTS.md", "web/CLAUDE.md"]
    repo.write({".memguard.toml": 'kinds = ["bank"]\n'})
    assert "the nearest known one is `memory-bank`" in repo.run("check").err


def test_arguments_narrow_to_files_and_folders(wired):
    files = dict.fromkeys(["a/AGENTS.md", "vendor/x/AGENTS.md", "guide.md"], CONFLICT)
    wired.commit(files | store(oven=CONFLICT, tray=CONFLICT) | {"a.py": ""})
    assert places(wired, "a", "guide.md") == [("a/AGENTS.md", "warning"), ("guide.md", "warning")]
    assert places(wired, "vendor/x") == [("vendor/x/AGENTS.md", "warning")]
    assert places(wired, f"{STORE}/tray.md") == [(f"{STORE}/tray.md", "error")]
    assert wired.run("check", "a.py").status == 2
    assert "is a file" in wired.run("fix", f"{STORE}/tray.md").err


@pytest.mark.parametrize(
    "folder", ["app/memory-bank", ".claude/rules", ".serena", ".github", "web", "guides"]
)
def test_no_fix_converts_or_tidies_them(repo, folder):
    files = dict.fromkeys([*KINDS, "guides/tone.md"], "\n# Tone  \n\n**Why**: be brief. ")
    files |= {"CLAUDE.md": "@guides/tone.md\n", ".github/bug.md": "---\ntitle: Bug\n---\n"}
    repo.commit(files | {".memguard.toml": f'stores = ["{folder}"]\n'})
    before = repo.contents()
    for command in (["fix"], ["fix", folder], ["index", "--rebuild", folder], ["format", folder]):
        assert repo.run(*command).status == 0
    assert repo.contents() == before
    assert repo.report()["stores"] == repo.report(folder)["stores"] == []


def test_findings_are_warnings_unless_the_settings_raise_them(repo):
    repo.commit({"AGENTS.md": CONFLICT, "GEMINI.md": b"\xff\xfeB\0"})
    assert places(repo) == [("AGENTS.md", "warning"), ("GEMINI.md", "warning")]
    repo.write({".memguard.toml": '[rules]\nconflict-marker = "error"\n'})
    assert repo.run("check").status == 1


def test_a_symlink_and_its_target_are_reported_once(repo):
    repo.write({"AGENTS.md": CONFLICT, "shared/tone.md": CONFLICT, ".claude/settings.json": "{}"})
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    (repo.root / ".claude/rules").symlink_to("../shared")
    repo.commit()
    assert places(repo) == [("AGENTS.md", "warning"), ("shared/tone.md", "warning")]


def test_a_store_of_subfolders_is_found_and_fails_nobody(wired):
    index = "- [Ash](fire/ash.md) — hot\n- [Soot](fire/soot.md) — black\n"
    files = {"wiki/MEMORY.md": index, "wiki/fire/ash.md": note("ash")}
    overview = {"lib/MEMORY.md": "- [Use](docs/use.md)\n", "lib/docs/use.md": "# Use\n"}
    wired.commit(files | overview | store("oven"))
    assert [found["path"] for found in wired.report()["stores"]] == [STORE, "wiki"]
    assert wired.findings("index-dead-link")[0]["severity"] == "warning"
    assert wired.run("check", "wiki").status == 1


def test_a_store_of_subfolders_does_not_compete_for_new_notes(repo):
    files = {"wiki/MEMORY.md": "- [Ash](fire/ash.md)\n", "wiki/fire/ash.md": note("ash")}
    repo.commit(files | store("oven", folder="team"))
    assert "team/" in repo.run("new", "reference", "The kiln needs an hour to warm").out


def test_without_a_store(repo):
    repo.commit({"AGENTS.md": "Be brief.\n"})
    assert "memguard init" in repo.run("new", "reference", "The kiln needs an hour").err
    assert repo.run("init").status == 0
    assert (repo.root / INDEX).exists()


def test_outside_git(tmp_path):
    (tmp_path / "AGENTS.md").write_text(CONFLICT)
    for args in ([], ["AGENTS.md"]):
        assert "AGENTS.md:1:1: warning[conflict-marker]" in run(tmp_path, "check", *args).out
