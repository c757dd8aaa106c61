"""A team can have the hooks and the workflow without a store, and keeps that choice."""

import json
import re

import pytest

from memguard.clients.claude.stores import introduction_of
from tests.setup.test_init import CONFIG, LOCAL, SOURCE, init
from tests.setup.test_parts import WORKFLOW, step
from tests.support import INDEX, PROJECT, STORE, store

BY_HAND = (
    "repos:\n- repo: https://github.com/example/memguard\n  rev: v1\n"
    "  hooks:\n  - id: memguard-validate\n"
)


def clone_status(repo):
    return json.loads(repo.run("status", "--format", "json").out)["clone"]


def test_it_writes_the_readmes_two_files_and_no_other(repo):
    repo.commit({"CLAUDE.md": "Use tabs.\n", "AGENTS.md": "Use tabs.\n"})
    before = repo.contents()
    init(repo, "--checks-only", *SOURCE)
    readme = (PROJECT / "README.md").read_text(encoding="utf-8")
    readme = readme.replace("OWNER", "example").replace("REVISION", "v0.1.0")
    config, workflow = re.findall(r"(?ms)^```yaml\n(.*?)^```", readme)
    written = repo.contents()
    written[CONFIG] = written[CONFIG].replace(b"memguard.git", b"memguard")
    assert written == before | {CONFIG: config.encode(), WORKFLOW: workflow.encode()}
    assert (repo.root / ".git/hooks/pre-commit").exists()


@pytest.mark.parametrize(
    "files",
    [
        {CONFIG: BY_HAND},
        {CONFIG: BY_HAND} | store("oven"),
        {CONFIG: BY_HAND} | store("a", folder="one") | store("a", folder="two"),
        {CONFIG: BY_HAND.replace("-validate", ""), "CLAUDE.md": f"@{INDEX}\n"} | store("oven"),
        {WORKFLOW: step("uses: example/memguard@v1")},
        {".husky/pre-commit": "memguard check --staged\n"},
    ],
    ids=[
        "one hook",
        "a store that is not loaded",
        "two stores",
        "an import",
        "the Action",
        "husky",
    ],
)
def test_a_teammates_init_and_status_keep_the_choice(repo, files, monkeypatch):
    monkeypatch.setenv("MEMGUARD_SOURCE", SOURCE[1])
    repo.commit({"CLAUDE.md": "Use tabs.\n"} | files)
    before = repo.contents()
    assert "only the checks" in init(repo)
    assert repo.contents() == before
    assert (repo.root / ".git/hooks/pre-commit").exists() == (CONFIG in files)
    clone = clone_status(repo)
    assert clone["checks_only"]
    assert [fault for fault in clone["faults"] if "memguard" in fault["remedy"]] == []


def test_naming_a_folder_adds_a_store_and_no_hook_id(repo):
    repo.commit({CONFIG: BY_HAND, "CLAUDE.md": "Use tabs.\n"})
    assert f"`memguard init {STORE}`" in repo.run("status").out
    assert repo.run("init", "--merge-driver").status == 2
    init(repo, STORE)
    assert (f"@{INDEX}" in repo.read("CLAUDE.md"), repo.read(CONFIG)) == (True, BY_HAND)
    assert not clone_status(repo)["checks_only"]


def test_the_agents_hook_needs_no_store(repo):
    repo.commit({CONFIG: BY_HAND})
    init(repo, "--agent-hooks")
    assert repo.git("status", "--short", "-uall") == "?? .claude/settings.json"
    assert "memguard hook" in repo.read(LOCAL)


@pytest.mark.parametrize("has_lost_its_import", [True, False])
def test_a_broken_set_up_is_no_choice(repo, has_lost_its_import):
    repo.commit({CONFIG: BY_HAND} | store("oven"))
    if has_lost_its_import:
        repo.commit({"CLAUDE.md": introduction_of(STORE)})
    else:
        repo.commit({".claude/settings.json": json.dumps({"autoMemoryDirectory": STORE})})
    assert not clone_status(repo)["checks_only"]
    init(repo)
    assert f"@{INDEX}" in repo.read("CLAUDE.md")
