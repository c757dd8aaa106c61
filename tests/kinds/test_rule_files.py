"""`rule-not-loaded`"""

import pytest

from tests.support import findings_in

SCOPED = {
    ".claude/rules/api.md": 'paths:\n  - "api/**/*.{py,sql}"',
    ".cursor/rules/api.mdc": "globs: *.sql, api/*.py\nalwaysApply: false",
    ".github/instructions/api.instructions.md": "applyTo: 'api/**'",
    ".kiro/steering/api.md": "inclusion: fileMatch\nfileMatchPattern: 'api/*.py'",
}


def rule(front_matter):
    return f"---\n{front_matter}\n---\n\nPage every result.\n"


def unloaded(repo, *scope):
    return [found["path"] for found in repo.findings("rule-not-loaded", "--advice", *scope)]


def test_a_move_that_leaves_globs_without_a_file(repo):
    rules = {path: rule(text) for path, text in SCOPED.items()}
    never_matched = {".claude/rules/go.md": rule('paths: ["**/*.go"]')}
    always = {".cursor/rules/all.mdc": rule("globs: api/*.py\nalwaysApply: true")}
    repo.commit(rules | never_matched | always | {"api/a.py": "a = 1\n", "api/b.py": "b = 2\n"})
    repo.stage({"api/b.py": None})
    assert unloaded(repo, "--staged") == []
    repo.stage({"api/a.py": None, "server/api/a.py": "a = 1\n"})
    assert unloaded(repo, "--staged") == sorted(SCOPED)
    assert repo.run("check", "--staged").out.count("advice[rule-not-loaded]") == 4
    repo.commit()
    assert unloaded(repo) == []


@pytest.mark.parametrize(
    ("path", "is_passed_over"),
    [
        (".cursor/rules/tone.md", True),
        (".claude/rules/tone.mdc", True),
        (".github/instructions/tone.md", True),
        (".cursor/rules/README.md", False),
        (".github/instructions/Copilot - README.md", False),
        (".cursor/rules/imported.md", False),
        (".cursor/rules/linked.md", False),
        (".github/instructions/commits.md", False),
    ],
)
def test_a_name_that_the_client_passes_over(path, is_passed_over):
    pointers = "@.cursor/rules/imported.md [a](./.cursor/rules/linked.md) docs/tone.md\n"
    settings = '{"instructions": [{"file": ".github/instructions/commits.md"}]}'
    files = {path: "Be brief.\n", "CLAUDE.md": pointers, ".vscode/settings.json": settings}
    assert [found["path"] for found in findings_in(files, "rule-not-loaded")] == [
        path
    ] * is_passed_over


def test_taking_out_the_import_that_loaded_a_rule(repo):
    repo.commit({".cursor/rules/tone.md": "Be brief.\n", "CLAUDE.md": "@.cursor/rules/tone.md\n"})
    repo.stage({"CLAUDE.md": "Hello.\n"})
    assert "advice[rule-not-loaded]" in repo.run("check", "--staged").out


def test_the_new_name_that_is_offered(repo):
    repo.commit({".github/instructions/go-instructions.md": "Be brief.\n"})
    [finding] = repo.findings("rule-not-loaded", "--advice")
    assert "`go.instructions.md`" in finding["help"]


def test_a_rule_behind_a_symlink(repo):
    repo.write({"shared/api.md": rule("paths: ['*.sql']"), "a.sql": "", ".claude/a.json": "{}"})
    (repo.root / ".claude/rules").symlink_to("../shared")
    repo.commit()
    repo.stage({"a.sql": None})
    assert "shared/api.md:2: advice[rule-not-loaded]" in repo.run("check", "--staged").out


@pytest.mark.parametrize(
    ("change", "is_hidden"),
    [
        ({"AGENTS.override.md": "\n"}, True),
        ({"AGENTS.override.md": "Be kind.\n"}, False),
        ({"web/AGENTS.override.md": "\n"}, False),
        ({"CLAUDE.md": "Be kind.\n"}, True),
        ({"CLAUDE.md": "@AGENTS.md\n"}, False),
        ({".claude/CLAUDE.md": "@../AGENTS.md\n"}, False),
        ({"CLAUDE.md": "Be brief.\n", "AGENTS.md": None}, False),
    ],
)
def test_a_new_file_that_hides_agents_md(repo, change, is_hidden):
    repo.commit({"AGENTS.md": "Be brief.\n"})
    repo.stage(change)
    assert ("rule-not-loaded" in repo.run("check", "--staged").out) == is_hidden


def test_an_import_past_the_last_hop(repo):
    chain = {f"{number}.md": f"@{number + 1}.md\n" for number in range(1, 5)}
    repo.commit(chain | {"5.md": "Be brief.\n", "CLAUDE.md": "@1.md\n@2.md\n"})
    assert unloaded(repo) == []
    repo.stage({"CLAUDE.md": "@1.md\n"})
    assert repo.run("check", "--staged").out.startswith("5.md: advice[rule-not-loaded]")


def test_a_rule_with_the_wrong_ending_that_comes_to_lie_past_the_last_hop(repo):
    rule = ".cursor/rules/brief.md"
    chain = {f"{number}.md": f"@{number + 1}.md\n" for number in range(1, 4)}
    chain |= {"4.md": f"@{rule}\n", rule: "Be brief.\n"}
    repo.commit(chain | {"CLAUDE.md": "@1.md\n@2.md\n"})
    repo.stage({"CLAUDE.md": "@1.md\n"})
    assert repo.run("check", "--staged").out.startswith(f"{rule}: advice[rule-not-loaded]")
