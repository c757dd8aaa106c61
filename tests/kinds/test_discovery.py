"""Which files are memory, of which kind, and what is never done to them."""

import pytest

from tests.support import INDEX, STORE, Repo, guarded_store, note, run, store

KINDS = {
    ".claude/skills/memory-bank/SKILL.md": "skills",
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
]
CONFLICT = "<<<<<<< ours\nTabs.\n=======\nSpaces.\n>>>>>>> theirs\n"


def kinds(repo, *args):
    return {file["path"]: file["kind"] for file in repo.report(*args)["files"]}


def places(repo, *args):
    return [(found["path"], found["severity"]) for found in repo.report(*args)["findings"]]


def test_every_kind_is_found_and_nothing_else(repo):
    repo.commit(dict.fromkeys([*KINDS, *NOT_MEMORY], "Be brief.\n"))
    assert kinds(repo) == KINDS
    read = "11 instruction files, 1 memory-bank file, 1 serena file and 1 skill file"
    assert repo.run("check") == (0, f"No findings in {read}; no document verified.\n", "")


def test_imports_are_followed_unless_they_are_in_code(repo):
    files = dict.fromkeys(["docs/b.md", "docs/c.md"], "Be brief.\n")
    repo.commit(files | {"CLAUDE.md": "@docs/a.md and `@docs/c.md`\n", "docs/a.md": "@b.md\n"})
    assert list(kinds(repo)) == ["CLAUDE.md", "docs/a.md", "docs/b.md"]


def test_the_settings_choose_kinds_and_files(repo):
    settings = 'kinds = ["serena", "instructions"]\nexclude = [".*", "!.serena", "tests/"]\n'
    repo.commit(dict.fromkeys(KINDS, "Be brief.\n") | {".memguard.toml": settings})
    assert list(kinds(repo)) == [".serena/memories/api/auth.md", "AGENTS.md", "web/CLAUDE.md"]
    repo.write({".memguard.toml": 'kinds = ["bank"]\n'})
    assert "`instructions`, `memory-bank`, `serena` and `skills`" in repo.run("check").err


def test_arguments_narrow_to_files_and_folders(wired):
    files = dict.fromkeys(["a/AGENTS.md", "vendor/x/AGENTS.md", "guide.md"], CONFLICT)
    wired.commit(files | store(oven=CONFLICT, tray=CONFLICT) | {"a.py": ""})
    assert places(wired, "a", "guide.md") == [("a/AGENTS.md", "error"), ("guide.md", "error")]
    assert places(wired, "vendor/x") == [("vendor/x/AGENTS.md", "error")]
    assert places(wired, f"{STORE}/tray.md") == [(f"{STORE}/tray.md", "error")]
    assert wired.run("check", "a.py").status == 2
    assert "is a file" in wired.run("index", f"{STORE}/tray.md").err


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


def test_most_findings_are_warnings_unless_the_settings_raise_them(repo):
    repo.commit({"AGENTS.md": CONFLICT, "GEMINI.md": b"\xff\xfeB\0"})
    assert places(repo) == [("AGENTS.md", "error"), ("GEMINI.md", "warning")]
    repo.write({".memguard.toml": '[rules]\nunreadable = "error"\n'})
    assert places(repo) == [("AGENTS.md", "error"), ("GEMINI.md", "error")]


def test_a_symlink_and_its_target_are_reported_once(repo):
    repo.write({"AGENTS.md": CONFLICT, "shared/tone.md": CONFLICT, ".claude/settings.json": "{}"})
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    (repo.root / ".claude/rules").symlink_to("../shared")
    repo.commit()
    assert places(repo) == [("AGENTS.md", "error"), ("shared/tone.md", "error")]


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
        assert "AGENTS.md:1:1: error[conflict-marker]" in run(tmp_path, "check", *args).out
    at_the_top = [path for path in KINDS if path.startswith(".")]
    Repo(tmp_path).write(dict.fromkeys(at_the_top, "Be brief.\n"))
    assert set(kinds(Repo(tmp_path))) == {"AGENTS.md", *at_the_top}


def test_no_fix_converts_a_folder_behind_a_symlink_or_a_partly_imported_one(repo):
    files = dict.fromkeys(["shared/tone.md", "guides/a.md", "guides/b.md"], "# Tone  \n")
    repo.write(files | {".claude/CLAUDE.md": "@../guides/a.md\n"})
    (repo.root / ".claude/rules").symlink_to("../shared")
    repo.commit()
    for folder in (".claude/rules", "shared", "guides"):
        assert repo.run("fix", folder).status == 0
    assert repo.git("status", "--porcelain") == ""


def test_an_instruction_file_inside_a_store_is_no_note(wired):
    guests = [f"{STORE}/AGENTS.md", f"{STORE}/.serena/memories/a.md"]
    wired.commit(store("oven", "GEMINI") | dict.fromkeys(guests, "# Tone  \n"))
    assert set(kinds(wired)) == {"CLAUDE.md", *guests}
    assert wired.report()["stores"][0]["notes"] == 2
    assert (places(wired), wired.run("fix", "--diff").out) == ([], "")
    wired.write({guests[0]: CONFLICT})
    assert places(wired) == [(guests[0], "error")]


def test_an_index_beside_rules_does_not_make_them_notes(repo):
    index = store("oven", folder=".claude")[".claude/MEMORY.md"] + "- [Tone](rules/a.md) — calm\n"
    rule = "---\npaths: [a]\n---\nBe brief.  \n"
    files = {".claude/MEMORY.md": index, ".claude/rules/a.md": rule}
    repo.commit(store("oven", folder=".claude") | files)
    assert kinds(repo) == {".claude/rules/a.md": "instructions"}
    assert repo.run("fix", "--diff").out == ""


def test_in_ci_the_hooks_leave_a_guessed_store_alone(repo):
    notes = {f"wiki/fire/{name}.md": note(name) for name in ("ash", "soot")}
    repo.commit(notes | {"wiki/MEMORY.md": "- [Ash](fire/ash.md) — hot\n"})
    assert repo.run("index", "--auto") == (0, "", "")
    assert repo.run("index", "--auto", "wiki").status == 1


def test_a_guard_has_the_level_of_its_note(wired):
    files = guarded_store("{when: commit, forbid: yolo}")
    wired.commit(files)
    wired.stage({"AGENTS.md": "Just yolo it.\n"})
    assert wired.findings("guard-violated", "--staged")[0]["severity"] == "error"

    guessed = {
        "wiki/MEMORY.md": "- [Rule](a/rule.md)\n",
        "wiki/a/rule.md": files[f"{STORE}/rule.md"],
    }
    wired.commit(dict.fromkeys(files) | guessed)
    wired.stage({"run.sh": "yolo\n"})
    assert wired.findings("guard-violated", "--staged")[0]["severity"] == "warning"


def test_init_passes_over_a_file_that_leads_outside(repo):
    outside = repo.root.parent / "mine.md"
    outside.write_text("Mine.\n")
    (repo.root / "GEMINI.md").symlink_to(outside)
    result = repo.run("init")
    assert (result.status, outside.read_text()) == (0, "Mine.\n")
    assert "GEMINI.md leads out of the repository" in result.out
