"""The manual shows what the product does."""

import re
import subprocess
import sys

import pytest
import yaml

from memguard import __version__
from memguard.commands.catalog import COMMANDS
from memguard.memory.settings import Settings
from tests.support import PROJECT, STORE, note, store, tool

PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")])
FLAG = r"(?<![\w-])--?[a-z][a-z-]*"


def text_of(page):
    return (PROJECT / page).read_text(encoding="utf-8")


def block(page, language):
    return re.search(rf"(?ms)^```{language}\n(.*?)^```", text_of(page))[1]


def output_of(script):
    done = subprocess.run(
        [sys.executable, PROJECT / "scripts" / script],
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    return done.stdout


def test_the_rules_page_is_current():
    assert output_of("rules_page.py") == text_of("docs/rules.md"), "run `make docs`"


def test_the_readmes_output_is_the_demos():
    output = output_of("demo.py")
    assert block("README.md", "console") in output
    assert "advice[evidence-changed]" in output


def test_the_example_record_is_what_verify_writes(repo):
    repo.commit(
        {"AGENTS.md": "A charge gives up after 15 seconds.\n", "src/pay.py": "TIMEOUT = 15\n"}
    )
    repo.run("verify", "--confirm", "AGENTS.md", "--cite", "1=src/pay.py:1")
    [record] = (repo.root / ".memguard/verified").iterdir()
    assert record.read_text(encoding="utf-8") == block("docs/formats.md", "text")


def test_the_example_settings_and_guard_are_valid(repo):
    files = {
        ".memguard.toml": block("docs/settings.md", "toml"),
        "CLAUDE.md": "@docs/memory/MEMORY.md",
    }
    files |= store("pnpm", folder="docs/memory") | {
        "docs/memory/pnpm.md": block("docs/agents.md", "markdown")
    }
    repo.commit(files)
    assert (repo.rules(), repo.run("status").out.count("  guard  ")) == (set(), 2)


def test_every_input_and_output_of_the_action_is_described():
    action = yaml.safe_load(text_of("action.yml"))
    assert [
        name
        for name in action["inputs"] | action["outputs"]
        if f"`{name}`" not in text_of("docs/action.md")
    ] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_a_commands_flags_are_those_of_its_help(repo, command):
    rows = re.findall(rf"(?m)(?:^\| |; )`({command}(?: [^`]*)?)`", text_of("docs/commands.md"))
    assert rows
    synopsis = " ".join(rows).replace("SCOPE", "--staged --since --auto").replace("--verbose", "-v")
    usage = repo.run(command, "--help").out.partition("\n\n")[0].replace("[-h]", "")
    assert set(re.findall(FLAG, synopsis)) == set(re.findall(FLAG, usage))


def test_every_setting_and_hook_is_described():
    keys = re.findall(r"(?m)^\| `([\w-]+)", text_of("docs/settings.md"))
    assert set(keys) == {field.replace("_", "-") for field in Settings._fields}
    hooks = [hook["id"] for hook in yaml.safe_load(text_of(".pre-commit-hooks.yaml"))]
    assert [hook for hook in hooks if f"`{hook}`" not in text_of("docs/hooks.md")] == []


@pytest.mark.parametrize("command", ["check", "status", "search oven", "verify"])
def test_every_key_of_a_report_is_described(wired, command):
    wired.commit(store(oven="Baking is in `bake.py`.\n") | {"bake.py": "heat = 220\n"})
    wired.commit({"bake.py": None})
    report = wired.run(*command.split(), "--format", "json").out
    keys = set(re.findall(r'(?m)^ *"(\w+)":', report))
    assert "version" in keys
    assert keys - set(re.findall(r'[`."](\w+)[`"]', text_of("docs/formats.md"))) == set()


def test_the_changelog_starts_with_this_version():
    assert re.search(r"(?m)^## (.*)", text_of("CHANGELOG.md"))[1] == __version__


def test_the_pages_that_the_source_names_exist():
    sources = [*PROJECT.glob("memguard/**/*.py"), PROJECT / "action.yml"]
    named = {
        page for file in sources for page in re.findall(r"(?<!`)docs/[\w-]+\.md", text_of(file))
    }
    assert named
    assert [page for page in named if not (PROJECT / page).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", text_of(page))
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        headings = re.findall(r"(?m)^#+ (.*)", text_of(page.parent / path if path else page))
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
        ]


def test_prettier_and_format_do_not_fight(repo):
    prettier = tool("npm/node_modules/.bin/prettier")
    messy = note("oven", "**Why**: a \n* b  \nc", description='"Cold" is not off: see #1')
    repo.write(
        store("oven", "tray") | {f"{STORE}/oven.md": messy, f"{STORE}/ash.md": "# Ash is hot\nText"}
    )
    repo.run("fix")
    subprocess.run([prettier, "--write", STORE], cwd=repo.root, check=True, capture_output=True)
    assert repo.run("fix", "--diff") == (0, "", "")
