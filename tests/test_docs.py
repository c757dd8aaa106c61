"""The manual shows what the product does."""

import re
import subprocess
import sys

import pytest
import yaml

from scripts import demo
from tests.support import PROJECT, STORE, needs_terminal, note, store, tool
from tests.terminal import Terminal

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]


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
    assert block("README.md", "console") in output_of("demo.py")


@needs_terminal
@pytest.mark.slow
def test_the_readmes_screen_is_that_of_review(tmp_path):
    demo.build(tmp_path)
    terminal = Terminal(tmp_path, "review", rows=13, columns=90).wait_for("Sure fixes")
    terminal.press("f", "2 findings fixed")
    screen = terminal.lines
    terminal.finish()
    assert screen == block("README.md", "text").splitlines()


def test_the_example_settings_and_guard_are_valid(repo):
    files = {
        ".memguard.toml": block("docs/settings.md", "toml"),
        "CLAUDE.md": "@docs/memory/MEMORY.md",
    }
    files |= store("pnpm", folder="docs/memory") | {
        "docs/memory/pnpm.md": block("docs/guards.md", "markdown")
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
