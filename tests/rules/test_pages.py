"""Each rule's page has the same headings, and its example does what the page says."""

import re
from importlib import import_module

import pytest

from memguard.rules.catalog import RULES
from memguard.rules.rule import Rule
from tests.support import PROJECT

FILE = re.compile(
    r"^`([^`\n]+)`(?: is deleted\.$|( \(not added to git\))?:\n\n(`{3,})\w*\n(.*?)^\3$)",
    re.MULTILINE | re.DOTALL,
)


def steps(page):
    parts = re.split(r"^### (.*)\n", page.partition("\n## Example\n")[2], flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def apply(repo, step):
    """Stages the files of one step. A page spells an invisible character as <U+200B>."""
    files = FILE.findall(step)
    assert files
    for path, untracked, fence, content in files:
        text = re.sub(r"<U\+([0-9A-F]{4,6})>", lambda code: chr(int(code[1], 16)), content)
        repo.write({path: text if fence else None})
        if not untracked:
            repo.git("add", "--force", "--", path)


@pytest.mark.parametrize("name", RULES)
def test_example(repo, name):
    example = steps(RULES[name].page)
    if "Committed earlier" in example:
        apply(repo, example["Committed earlier"])
        repo.git("commit", "-m", "Earlier")
    scope = ["--staged"] if "Flagged when staged" in example else []
    apply(repo, example["Flagged when staged" if scope else "Flagged"])
    assert repo.findings(name, "--advice", *scope)
    apply(repo, example["Fine"])
    assert not repo.findings(name, "--advice", *scope)


@pytest.mark.parametrize("name", RULES)
def test_explain_prints_the_page(repo, name):
    result = repo.run("explain", name)
    assert result.out.startswith(f"# {name} ({RULES[name].severity})\n")
    assert re.findall("^## (.*)", result.out, re.MULTILINE)[:3] == [
        "Why it matters",
        "What to do",
        "Example",
    ]


def test_every_declared_rule_and_page_is_in_the_catalog():
    folder = PROJECT / "memguard/rules"
    modules = [import_module(f"memguard.rules.{file.stem}") for file in folder.glob("[!_]*.py")]
    values = [value for module in modules for value in vars(module).values()]
    assert {value.name for value in values if isinstance(value, Rule)} <= set(RULES)
    assert [rule.name for rule in RULES.values()] == list(RULES)
    assert {page.stem for page in folder.glob("pages/*.md")} == set(RULES)


def test_every_fix_that_a_rule_names_exists():
    from memguard.edit.catalog import FIX, SUGGESTED

    named = {name for rule in RULES.values() for name in rule.fixed_by}
    assert named <= {fix.__name__ for fix in (*FIX, *SUGGESTED)}
