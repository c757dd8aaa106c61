"""Skills, commands and subagents: what is read, what is stale in them, and what `fix` does."""

import json

import pytest

from memguard.markdown.document import Document
from tests.agent.calls import after
from tests.support import store
from tests.tokens import TOKEN

FILES = [
    ".agents/skills/group/bake/SKILL.md",
    ".claude/agents/team/taster.md",
    ".claude/commands/ops/deploy.md",
    ".claude/skills/bake/references/AGENTS.md",
    ".cline/workflows/ship.md",
    ".clinerules/workflows/ship.md",
    ".codex/skills/bake/SKILL.md",
    ".cursor/commands/ship.md",
    ".devin/skills/bake/SKILL.md",
    ".gemini/commands/ship.toml",
    ".github/agents/taster.agent.md",
    ".github/prompts/ship.prompt.md",
    ".windsurf/workflows/ship.md",
    "web/.claude/skills/bake/SKILL.md",
]
BAKE = ".claude/skills/bake"
SKILL = f"{BAKE}/SKILL.md"
OVEN = "def heat():\n    return 240\n"


def skill(body="Be brief.", name="bake", more=""):
    return f"---\nname: {name}\ndescription: Bakes a loaf\n{more}---\n\n{body}\n"


def places(repo, rule, *args):
    return [found["path"] for found in repo.findings(rule, *args)]


def link(repo, path, target):
    (repo.root / path).parent.mkdir(parents=True, exist_ok=True)
    (repo.root / path).symlink_to(target)


def test_every_clients_files_are_read_and_follow_a_move(repo):
    text = skill("The heat is in `src/oven.py`.")
    others = [".github/workflows/a.md", "vendor/x/.claude/commands/a.md", "docs/skills/a.md"]
    repo.commit(dict.fromkeys(FILES + others, text) | {"src/oven.py": OVEN})
    assert {file["path"]: file["kind"] for file in repo.report()["files"]} == dict.fromkeys(
        FILES, "skills"
    )
    assert repo.run("check").out.startswith("No findings in 14 skill files")
    repo.stage({"src/oven.py": None, "lib/oven.py": OVEN})
    assert places(repo, "stale-path", "--staged") == FILES
    before = repo.contents()
    repo.run("fix")
    assert repo.contents() == before | dict.fromkeys(FILES, text.replace("src/", "lib/").encode())


def test_the_setting_kinds_turns_them_off(repo):
    files = {SKILL: skill(TOKEN), "AGENTS.md": "Be brief.\n"}
    repo.commit(files)
    assert places(repo, "secret") == [SKILL]
    repo.commit({".memguard.toml": 'kinds = ["instructions"]\n'})
    assert repo.run("check").out.startswith("No findings in 1 instruction file")


@pytest.mark.parametrize("folder", [".claude", ".claude/commands", ".claude/skills", BAKE])
@pytest.mark.parametrize("has_an_index", [False, True])
def test_their_folder_is_never_a_store(repo, folder, has_an_index):
    repo.commit({SKILL: skill("Untidy.  \n\n\n"), ".claude/commands/ship.md": "Tag it."})
    if has_an_index:
        repo.commit({".claude/commands/MEMORY.md": "- [Ship](ship.md)\n"})
        repo.commit({f"{BAKE}/MEMORY.md": "- [Bake](SKILL.md)\n"})
        for inner in (f"{BAKE}/templates", ".claude/commands/ops"):
            repo.commit({f"{inner}/MEMORY.md": "- [A](a.md)\n", f"{inner}/a.md": "Knead.\n"})
    before = repo.contents()
    assert repo.run("fix", folder).status == repo.run("fix").status == 0
    assert repo.contents() == before
    assert repo.report(folder)["stores"] == repo.report()["stores"] == []


def test_a_path_starts_at_the_skills_folder(repo):
    text = skill("Run `scripts/knead.py`.\n\nThe heat is in `src/oven.py`.")
    own = {f"{BAKE}/scripts/knead.py": "FOLDS = 3\n", SKILL: text}
    repo.commit(own | {"scripts/knead.py": "OTHER = 1\n", "src/oven.py": OVEN})
    repo.stage({"scripts/knead.py": None})
    assert places(repo, "stale-path", "--staged") == []
    repo.commit()
    repo.stage({f"{BAKE}/scripts/knead.py": None, f"{BAKE}/bin/knead.py": "FOLDS = 3\n"})
    repo.run("fix")
    assert repo.read(SKILL) == text.replace("scripts/", "bin/")


def test_another_skills_file_neither_stands_in_nor_is_missed(repo):
    other = {".claude/skills/fry/SKILL.md": skill("Run `scripts/run.py`. Write `notes/plan.md`.")}
    scripts = {f"{BAKE}/scripts/run.py": "A = 1\n", ".claude/skills/fry/scripts/run.py": "B = 2\n"}
    own = {SKILL: skill("Run `scripts/run.py`."), f"{BAKE}/notes/plan.md": "Knead.\n"}
    repo.commit(own | other | scripts)
    repo.stage({f"{BAKE}/scripts/run.py": None, f"{BAKE}/notes/plan.md": None})
    assert places(repo, "stale-path", "--staged") == [SKILL]


def test_a_symlinked_skill_is_one_file(repo):
    real = "skills/bake/SKILL.md"
    link(repo, BAKE, "../../skills/bake")
    link(repo, ".agents/skills", "../skills")
    repo.commit({real: skill("The heat is in `src/oven.py`."), "src/oven.py": OVEN})
    assert repo.run("check").out.startswith("No findings in 1 skill file")
    repo.stage({"src/oven.py": None})
    assert places(repo, "stale-path", "--staged") == [real]


def lock(source_type):
    return {"skills-lock.json": json.dumps({"skills": {"bake": {"sourceType": source_type}}})}


@pytest.mark.parametrize(
    ("files", "fields", "is_a_copy"),
    [
        (lock("github"), "", True),
        ({f"{BAKE}/LICENSE.txt": "MIT\n"}, "", True),
        ({}, "license: MIT\n", False),
        ({}, "metadata:\n  github-repo: https://github.com/acme/skills\n", True),
        (lock("local"), "", False),
        ({"skills-lock.json": "[1"}, "", False),
    ],
)
def test_a_copied_skill_answers_only_for_its_own_files(repo, files, fields, is_a_copy):
    body = f"See `src/oven.py`.\n\nRun `npm run seed`.\n\nRun `scripts/knead.py`.\n\n{TOKEN}"
    project = {"src/oven.py": OVEN, "package.json": '{"scripts": {"seed": "x"}}'}
    repo.commit(
        files | project | {SKILL: skill(body, more=fields), f"{BAKE}/scripts/knead.py": "1"}
    )
    repo.commit({"src/oven.py": None, "package.json": "{}", f"{BAKE}/scripts/knead.py": None})
    found = {(one["rule"], one.get("reference")) for one in repo.report()["findings"]}
    ours = (
        set() if is_a_copy else {("stale-path", "src/oven.py"), ("stale-command", "npm run seed")}
    )
    assert found == {("stale-path", "scripts/knead.py"), ("secret", None), *ours}


def test_the_listing_counts_in_what_always_loads(repo):
    hidden = skill(name="fry", more="disable-model-invocation: true\n")
    repo.commit({".claude/skills/fry/SKILL.md": hidden, ".claude/commands/ship.md": "# Tag it\n"})
    repo.commit({SKILL: skill(), ".agents/skills/bake/SKILL.md": skill()})
    assert (
        "  Claude Code 36 bytes\n"
        "           21 .claude/skills (the listing of 1 file)\n"
        "           15 .claude/commands (the listing of 1 file)\n"
        "  Codex       21 bytes\n"
    ) in repo.run("status").out
    comment = repo.run("check", "--since", "HEAD~", "--format", "markdown").out
    assert "Claude Code 15 → **36** bytes" in comment
    assert "Checked 4 skill files" in comment


def test_the_agent_is_told_when_it_reads_a_stale_skill(repo):
    repo.commit({SKILL: skill("The heat is in `src/oven.py`."), "src/oven.py": OVEN})
    repo.commit({"src/oven.py": None})
    assert "src/oven.py" in after(repo, "Read", SKILL)


@pytest.mark.parametrize(
    "change",
    [{"src/oven.py": None}, {SKILL: skill(TOKEN)}, store("kiln"), {"CLAUDE.md": "Be kind.\n"}],
    ids=["deletion", "skill", "note", "instructions"],
)
def test_a_commit_parses_no_skill_that_it_leaves_alone(wired, monkeypatch, change):
    idle = {".claude/skills/fry/SKILL.md": skill("Run `/bake`, and read `README.md`.", "fry")}
    wired.commit(idle | {SKILL: skill("The heat is in `src/oven.py`."), "src/oven.py": OVEN})
    wired.run("check")
    wired.stage(change)
    parsed, parse = [], Document.__init__

    def recording(document, path, raw):
        parsed.append(path)
        parse(document, path, raw)

    monkeypatch.setattr(Document, "__init__", recording)
    wired.run("pre-commit", "--staged")
    assert parsed
    assert idle.keys().isdisjoint(parsed)


@pytest.mark.parametrize(
    ("body", "is_stale"),
    [
        ("Write the plan to `work/plan.md`.\n\nThen follow `work/plan.md`.", False),
        ("Run `git log > work/plan.md`.\n\nThen follow `work/plan.md`.", False),
        ("Write tests as `work/plan.md` says.\n\n> `work/plan.md` has the steps.", True),
        ("Merge `origin/main`.", False),
    ],
)
def test_a_working_file_or_a_fixture_is_not_missed(repo, body, is_stale):
    files = dict.fromkeys(["work/plan.md", "tests/fixtures/refs/origin/main"], "Knead.\n")
    repo.commit(files | {SKILL: skill(body)})
    repo.stage(dict.fromkeys(files))
    assert bool(places(repo, "stale-path", "--staged")) == is_stale


def test_a_path_that_moved_before_the_skill_came_is_not_sure(repo):
    repo.commit({"src/oven.py": OVEN})
    repo.commit({"src/oven.py": None, "lib/oven.py": OVEN})
    repo.commit({SKILL: skill("Edit `src/oven.py`.", more="license: MIT\n")})
    found = [(one["confidence"], one["fixable"]) for one in repo.findings("stale-path")]
    assert found == [("likely", False)]


def test_fix_writes_no_path_that_would_mean_the_skills_own_file(repo):
    text = skill("Run `tools/knead.py`.")
    repo.commit({SKILL: text, "tools/knead.py": OVEN, f"{BAKE}/scripts/knead.py": "OTHER = 1\n"})
    repo.commit({"tools/knead.py": None, "scripts/knead.py": OVEN})
    repo.run("fix")
    assert (repo.read(SKILL), places(repo, "stale-path")) == (text, [SKILL])


def test_a_name_in_a_skills_example_is_only_likely(repo):
    text = skill("```python\nheat()\n```")
    repo.commit({SKILL: text, "AGENTS.md": text, "src/oven.py": OVEN})
    repo.commit({"src/oven.py": None})
    found = {one["path"]: one["confidence"] for one in repo.findings("stale-symbol")}
    assert found == {SKILL: "likely", "AGENTS.md": "sure"}


def test_front_matter_with_a_long_run_of_spaces_is_read(repo):
    repo.commit({SKILL: skill(more=f"hint: a: b\nother:{' ' * 200_000}\n")})
    assert places(repo, "skill-not-loaded") == []


@pytest.mark.parametrize("start", ["${CLAUDE_SKILL_DIR}/", "{baseDir}/", "./"])
def test_a_variable_for_the_skills_folder_stays(repo, start):
    repo.commit({SKILL: skill(f"Run `{start}scripts/knead.py`."), f"{BAKE}/scripts/knead.py": OVEN})
    repo.commit({f"{BAKE}/scripts/knead.py": None, f"{BAKE}/scripts/fold.py": OVEN})
    repo.run("fix")
    assert repo.read(SKILL) == skill(f"Run `{start}scripts/fold.py`.")


def test_what_skills_often_show_is_no_finding(repo):
    body = (
        "Run `git push --force-with-lease`.\n\n"
        'Search with `grep -rE \'password\\s*=\\s*"[^"]{8,}"\'`.\n\n'
        'Never write `AWS_SECRET_KEY = "wJalrXUtnFEMI/K7MDENG"`.\n\n'
        "Open `src/$ARGUMENTS.py`, `src/<name>.py` or [the page](references/TOPIC.md)."
    )
    options = 'parser.add_argument("--force-with-lease")\n'
    repo.commit({SKILL: skill(body), "src/cli.py": options, "src/name.py": OVEN})
    repo.commit({"src/cli.py": "\n", "src/name.py": None})
    assert repo.rules() == set()


@pytest.mark.parametrize("command", ["bake --dry-run", "npm run bake -- --dry-run"])
def test_a_flag_of_our_own_program_is_missed(repo, command):
    repo.commit({SKILL: skill(f"Run `{command}`."), "cli.py": 'parser.add_argument("--dry-run")\n'})
    repo.stage({"cli.py": "\n"})
    assert places(repo, "stale-symbol", "--staged") == [SKILL]


def test_a_skill_is_no_log_whatever_it_is_called(repo):
    current = [".claude/commands/changelog.md", ".claude/skills/plan/SKILL.md"]
    logs = [".claude/skills/plan/CHANGELOG.md", ".claude/skills/plan/evals/oven.md"]
    text = skill("Hand the draft to `src/oven.py`.", name="plan")
    repo.commit(dict.fromkeys(current + logs, text) | {"src/oven.py": OVEN})
    repo.commit({"src/oven.py": None})
    found = [(one["path"], one["confidence"]) for one in repo.findings("stale-path")]
    assert found == [(path, "sure") for path in current]
