"""`skill-not-loaded`, and the real clients' word on each of its rows."""

import json
import re

import pytest

from tests.client import converse
from tests.codex import heard_by_codex

CLAUDE, CODEX, SUBAGENT = ".claude/skills", ".agents/skills", ".claude/agents"


def matter(description, more=""):
    return f"---\nname: NAME\ndescription: {description}\n{more}---\n\nKeep it short.\n"


# A text, and where some of it is lost. The word END closes each description.
TEXTS = {
    "plain": (matter("Drafts notes END"), []),
    "colon": (matter("Drafts notes: one line END"), []),
    "crlf": (matter("Drafts notes: one line END").replace("\n", "\r\n"), []),
    "hint": (matter("Drafts notes END", "argument-hint: [a] [b]\n"), []),
    "backtick": (matter("`git` helps END"), []),
    "hash": (matter("Works around PR #12 END"), [CLAUDE, SUBAGENT]),
    "repaired": (matter("Note: works around PR #12 END"), []),
    "quotes": (matter('"the "fast" lane END"'), [CLAUDE, CODEX, SUBAGENT]),
    "wrapped": (matter("Drafts notes\n  user: asks END"), [CLAUDE, CODEX, SUBAGENT]),
    "bare": ("Drafts notes END\n", [CODEX, SUBAGENT]),
    "blank": ("\n" + matter("Drafts notes END"), [CLAUDE, CODEX, SUBAGENT]),
    "bom": ("\ufeff" + matter("Drafts notes END"), [CODEX]),
    "long": (matter("x" * 1533 + " END"), [CLAUDE]),
    "full": (matter("x" * 1532 + " END"), []),
    "nameless": ("---\ndescription: Drafts notes END\n---\nKeep it short.\n", [SUBAGENT]),
    "silent": ("---\nname: NAME\n---\nDrafts notes END\n", [CODEX, SUBAGENT]),
    "w" * 61: (matter("Drafts notes END"), []),
    "v" * 62: (matter("Drafts notes END"), [CODEX]),
}
PLACES = {
    "NAME.md": [CLAUDE, CODEX],
    "NAME/skill.md": [CLAUDE, CODEX],
    "group/NAME/SKILL.md": [CLAUDE],
}


def rows():
    """Yields the folder, name, path and text of each file, and whether some of it is lost."""
    for prefix, folder in (("sk", CLAUDE), ("cx", CODEX), ("ag", SUBAGENT)):
        for label, (text, losers) in TEXTS.items():
            name = f"{prefix}-{label}"
            path = f"{folder}/{name}.md" if folder == SUBAGENT else f"{folder}/{name}/SKILL.md"
            yield folder, name, path, text.replace("NAME", name), folder in losers
        for number, (place, losers) in enumerate(PLACES.items() if folder != SUBAGENT else ()):
            name = f"{prefix}-place{number}"
            text = matter("Drafts notes END").replace("NAME", name)
            yield folder, name, f"{folder}/{place.replace('NAME', name)}", text, folder in losers


@pytest.fixture
def table(repo):
    repo.commit({path: text for _, _, path, text, _ in rows()})
    return repo


def reported(repo, *args):
    return {found["path"]: found for found in repo.findings("skill-not-loaded", *args)}


@pytest.mark.parametrize("path", [f"{SUBAGENT}/a.md", f"{CLAUDE}/a/SKILL.md"])
def test_a_fence_around_the_front_matter_is_named(repo, path):
    repo.commit({path: f"````markdown\n{matter('Drafts notes')}````\n"})
    assert "inside a code fence" in reported(repo)[path]["message"]


def test_each_row_is_reported_only_for_the_client_that_loses_it(table):
    found = reported(table)
    assert set(found) == {path for _, _, path, _, is_lost in rows() if is_lost}
    for path, finding in found.items():
        assert finding["message"].startswith("Codex" if CODEX in path else "Claude Code")
    cut = found[f"{CLAUDE}/sk-hash/SKILL.md"]
    assert (cut["line"], cut["severity"]) == (3, "warning")
    assert "after `Works around PR`" in cut["message"]
    assert f"`{CLAUDE}/sk-place0/SKILL.md`" in json.dumps(found[f"{CLAUDE}/sk-place0.md"])


@pytest.mark.slow
def test_claude_code_loses_what_is_reported(table, offline):
    conversation = converse(table.root)
    tools = [tool.get("description", "") for tool in conversation.requests[0]["tools"]]
    heard, found = "\n".join([conversation.heard(), *tools]), reported(table)
    for folder, name, path, _, _ in rows():
        if folder != CODEX:
            assert bool(re.search(f"- {name}: .*END", heard)) == (path not in found), path
    assert "cx-plain" not in heard


@pytest.mark.slow
def test_codex_drops_what_is_reported(table, offline):
    heard, found = heard_by_codex(table), reported(table)
    for folder, name, path, _, _ in rows():
        if folder == CODEX:
            assert (f"- {name}:" in heard) == (path not in found), path
    assert "sk-plain" not in heard


def test_what_is_not_meant_to_be_listed_is_left_alone(repo):
    repo.commit(
        {
            f"{CLAUDE}/README.md": "Our skills.\n",
            f"{CLAUDE}/style.md": "Use cents.\n",
            f"{CLAUDE}/bake/SKILL.md": matter("Bakes #1", "disable-model-invocation: true\n"),
            f"{CLAUDE}/bake/forms/SKILL.md": matter("A form to fill in"),
            f"{CLAUDE}/bake/notes.md": "Knead.\n",
            f"{CLAUDE}/shared/notes.md": "Knead.\n",
            ".claude/commands/ship.md": "Tag it.\n",
            ".github/skills/fry/SKILL.md": matter('"the "fast" lane"'),
            "CLAUDE.md": f"Read `{CLAUDE}/style.md` first.\n",
        }
    )
    assert reported(repo) == {}


def test_a_symlink_brings_a_skill_to_another_client(repo):
    path = f"{CLAUDE}/group/bake/SKILL.md"
    repo.commit({path: "\ufeff" + matter("Bakes")})
    assert "one folder deep" in reported(repo)[path]["message"]
    (repo.root / CLAUDE / "bake").symlink_to("group/bake")
    assert reported(repo) == {}
    (repo.root / ".agents").symlink_to(".claude")
    repo.stage()
    assert "byte order mark" in reported(repo, "--staged")[path]["message"]
