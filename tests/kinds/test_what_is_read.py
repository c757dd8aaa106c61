"""Which instruction files each client reads. Claude Code's part is compared with the real one."""

import pytest

from tests.client import Call, converse
from tests.support import INDEX, findings_in, not_on_windows, store
from tests.tokens import TOKEN

RULE = "rule-not-loaded"
LOADING = [f"See @{{}}{end} now" for end in [*".,:;)]!?", "...", ").", "#top"]] + ["**@{}**"]
NOT_LOADING = ['@{}"', "@{}'s", "@{}>", "@{}。", "@{}—x", "(@{})", '"@{}"']
SPELLINGS = [*LOADING, *NOT_LOADING]
IMPORTS = {f"docs/d{n}.md": f"Text {n} here.\n" for n in range(len(SPELLINGS))}
IMPORTER = "\n\n".join(map(str.format, SPELLINGS, IMPORTS))
IMPORTED = set(list(IMPORTS)[: len(LOADING)])

PACKAGE = {"apps/till/AGENTS.md": "Amounts are whole cents.\n", "apps/till/main.py": "x = 1\n"}
# The other files, and whether Claude Code then reads the package's AGENTS.md.
LAYOUTS = {
    "no CLAUDE.md": ({"AGENTS.md": "Be brief.\n"}, True),
    "CLAUDE.md": ({"CLAUDE.md": "Be brief.\n"}, False),
    "in .claude": ({".claude/CLAUDE.md": "Be brief.\n"}, False),
    "an import of the root's": ({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Be brief.\n"}, False),
    "an import beside it": ({"CLAUDE.md": "Hi.\n", "apps/till/CLAUDE.md": "@AGENTS.md\n"}, True),
    "an import from the root": ({"CLAUDE.md": "@apps/till/AGENTS.md\n"}, True),
    "only a rule": ({".claude/rules/style.md": "Be brief.\n"}, True),
    "CLAUDE.md on the way": ({"apps/CLAUDE.md": "Be brief.\n"}, True),
}


def places(repo, *scope):
    return {finding["path"] for finding in repo.findings(RULE, "--advice", *scope)}


def heard_after_reading(repo, path):
    return converse(repo.root, Call("Read", {"file_path": str(repo.root / path)})).heard()


def test_punctuation_around_an_import(repo):
    repo.commit(dict.fromkeys(IMPORTS, TOKEN) | {"CLAUDE.md": IMPORTER})
    assert {finding["path"] for finding in repo.findings("secret")} == IMPORTED


def test_the_client_agrees_about_punctuation(repo, offline):
    repo.commit(IMPORTS | {"CLAUDE.md": IMPORTER})
    heard = converse(repo.root).heard()
    assert {path for path, text in IMPORTS.items() if text.strip() in heard} == IMPORTED


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_agents_file_of_a_package(repo, layout):
    files, is_read = LAYOUTS[layout]
    repo.commit(PACKAGE)
    repo.stage(files)
    assert places(repo, "--staged") == (set() if is_read else {"apps/till/AGENTS.md"})


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_client_agrees_about_a_package(repo, offline, layout):
    files, is_read = LAYOUTS[layout]
    repo.commit(PACKAGE | files)
    assert ("whole cents" in heard_after_reading(repo, "apps/till/main.py")) == is_read


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": "In the till, read `apps/till/AGENTS.md` first.\n"},
        {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Read the nearest `AGENTS.md` first.\n"},
        {"CLAUDE.md": "Be brief.\n", "apps/till/CLAUDE.md": "Round half up.\n"},
    ],
)
def test_a_package_that_is_provided_for_is_left_alone(repo, files):
    repo.commit(PACKAGE | files)
    assert places(repo) == set()


def test_a_word_about_the_roots_agents_file_provides_for_no_package(repo):
    repo.commit(PACKAGE | {"CLAUDE.md": "We keep our own notes in AGENTS.md.\n"})
    assert places(repo) == {"apps/till/AGENTS.md"}


def test_init_hides_no_agents_file(repo):
    repo.commit(PACKAGE)
    assert repo.run("init", "--source", "local").status == 0
    assert "MEMORY.md" in repo.read(".claude/rules/memory.md")
    assert places(repo) == set()


@pytest.mark.parametrize("name", ["claude.md", "Agents.md", ".github/Copilot-Instructions.md"])
def test_a_name_in_the_wrong_case(repo, name):
    repo.commit()
    repo.stage({name: "Be brief.\n"})
    assert places(repo, "--staged") == {name}


def test_the_client_reads_neither_a_lower_case_name_nor_a_bare_path(repo, offline):
    repo.commit({"claude.md": "Lower case.\n", "CLAUDE.md": "AGENTS.md", "AGENTS.md": "Target.\n"})
    heard = converse(repo.root).heard()
    assert "CLAUDE.md" in heard
    assert [text for text in ("Lower case.", "Target.") if text in heard] == []


@pytest.mark.parametrize(
    ("path", "text"),
    [("CLAUDE.md", "AGENTS.md"), (".github/copilot-instructions.md", "../AGENTS.md\r\n")],
)
def test_a_symlink_committed_as_a_plain_file(repo, path, text):
    repo.commit({"AGENTS.md": "Be brief.\n", "GEMINI.md": "@AGENTS.md"})
    repo.stage({path: text})
    assert places(repo, "--staged") == {path}
    assert repo.run("init", "--source", "local").status == 0
    assert repo.read(path) == text


def test_an_index_that_was_a_symlink_gets_no_entries(repo):
    repo.commit(store("oven") | {INDEX: "../../docs/index.md", "docs/index.md": "Hi.\n"})
    repo.run("fix")
    assert repo.read(INDEX) == "../../docs/index.md"


@not_on_windows("it makes a symlink")
@pytest.mark.parametrize(
    ("link", "target"), [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")]
)
def test_a_symlink_checked_out_as_a_plain_file(repo, tmp_path, link, target):
    repo.commit({target: "See `src/bake.py`.\n", "src/bake.py": "x = 1\n"})
    (repo.root / link).symlink_to(target)
    repo.commit({"src/bake.py": None, "src/roast.py": "x = 1\n"})
    assert places(repo) == set()
    clone = repo.clone(tmp_path / "windows", "--config", "core.symlinks=false")
    assert "core.symlinks" in clone.run("status").out
    assert places(clone) == {target}
    clone.run("fix")
    assert clone.run("init", "--source", "local").status == 0
    assert (clone.read(link), "src/roast.py" in clone.read(target)) == (target, True)
    clone.stage()
    assert places(clone, "--staged") == set()


@pytest.mark.parametrize(
    "settings",
    [
        '{"context": {"fileName": ["GEMINI.md", "CONTEXT.md"]}}',
        '{\n  // "fileName": "OTHER.md"\n  "context": {\n    "fileName": "CONTEXT.md"\n  }\n}',
        '{"contextFileName": "CONTEXT.md"}',
    ],
)
def test_the_names_that_the_settings_of_gemini_give(repo, settings):
    repo.commit(dict.fromkeys(["CONTEXT.md", "web/CONTEXT.md", "OTHER.md"], TOKEN) | store())
    repo.stage({".gemini/settings.json": settings})
    found = repo.findings("secret", "--staged")
    assert {finding["path"] for finding in found} == {"CONTEXT.md", "web/CONTEXT.md"}


def test_the_rules_of_windsurf_and_cline_are_read():
    rules = [".devin/rules/a.md", ".cline/rules/a.md", ".clinerules/a.txt"]
    files = dict.fromkeys([*rules, ".cline/rules/a.txt", "notes.txt"], TOKEN)
    assert {finding["path"] for finding in findings_in(files, "secret")} == set(rules)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({".gemini/GEMINI.md": "Be brief.\n"}, [(".gemini/GEMINI.md", None)]),
        ({".gemini/GEMINI.md": "Be brief.\n", "GEMINI.md": "@./.gemini/GEMINI.md\n"}, []),
        ({"GEMINI.md": "Hi.\n\nSee @./a.md. Ask @ann.\n", "a.md": "Hi.\n"}, [("GEMINI.md", 3)]),
        ({"CLAUDE.md": "See @./a.md.\n", "a.md": "Hi.\n"}, []),
    ],
)
def test_what_gemini_misses(files, expected):
    assert [(found["path"], found["line"]) for found in findings_in(files, RULE)] == expected


SAYING = "Start Redis before the API tests, as the fixture waits for it without any timeout.\n"


@pytest.mark.parametrize(
    ("files", "always_loads"),
    [
        ({".clinerules/a.txt": SAYING}, True),
        ({".clinerules/a.md": f"---\npaths: []\n---\n{SAYING}"}, False),
        ({".claude/rules/a.md": f"---\npaths: []\n---\n{SAYING}"}, True),
        ({".clinerules/workflows/a.md": SAYING}, False),
        ({".github/copilot-instructions.md": "@../docs/a.md\n", "docs/a.md": SAYING}, True),
    ],
)
def test_what_always_loads(repo, files, always_loads):
    repo.commit(store())
    repo.stage(files)
    comment = repo.run("check", "--staged", "--format", "markdown").out
    assert ("Start Redis" in comment) == always_loads
