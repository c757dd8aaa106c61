import json
import os
import subprocess
import sys

import pytest
import yaml
from pre_commit.clientlib import load_config

from tests.client import Call, converse
from tests.support import INDEX, STORE, note, store

CONFIG = ".pre-commit-config.yaml"
LOCAL = ".claude/settings.local.json"
SOURCE = ("--source", "https://github.com/example/memguard.git@v0.1.0")
UNCHANGED = ("This clone is set up; nothing to do.", "Nothing was changed; what is left is for you")


def init(repo, *flags):
    """Runs it twice, as the second run must change nothing."""
    result = repo.run("init", *flags)
    assert result.status == 0, result
    once = repo.contents()
    assert repo.run("init", *flags).out.startswith(UNCHANGED)
    assert repo.contents() == once
    return result.out


def test_the_client_loads_the_index_in_a_fresh_clone_and_saves_here(repo, tmp_path, offline):
    repo.write({"AGENTS.md": "Tabs, never spaces.\n", ".gitignore": ".claude/\n"})
    init(repo, "--agent-hooks")
    repo.run("new", "project", "Staging resets on Mondays")
    repo.commit()
    heard = converse(repo.clone(tmp_path / "teammate").root).heard(0)
    assert "(staging-resets-on-mondays.md)" in heard
    assert "Tabs, never spaces." in heard
    path = repo.root / STORE / "oven.md"
    converse(repo.root, Call("Write", {"file_path": str(path), "content": note("oven")}))
    assert "node_type: memory" in path.read_text()  # the client takes it for its own memory


def test_without_init_the_client_loads_nothing(repo, offline):
    repo.commit(store("oven"))
    assert "oven.md" not in converse(repo.root).heard(0)


def test_a_new_repository(repo):
    out = init(repo, *SOURCE)
    assert "personal ones too" in out
    assert out.splitlines()[-1].startswith("Next: `git add ")
    assert json.loads(repo.read(LOCAL)) == {
        "autoMemoryDirectory": str((repo.root / STORE).resolve())
    }
    assert yaml.safe_load(repo.read(CONFIG))["repos"][0]["rev"] == "v0.1.0"
    assert "uses: example/memguard@v0.1.0" in repo.read(".github/workflows/memguard.yml")
    assert (repo.root / ".git/hooks/pre-commit").exists()
    repo.commit()
    assert LOCAL not in repo.git("ls-files")
    assert (repo.report()["stores"][0]["wiring"], repo.rules("--advice")) == ("import", set())


def test_dry_run(repo):
    result = repo.run("init", "--dry-run", "--merge-driver")
    assert f"+@{INDEX}" in result.out
    assert (repo.contents(), (repo.root / ".git/hooks/pre-commit").exists()) == ({}, False)
    assert "memguard" not in repo.git("config", "--list", "--local")


def test_a_teammates_clone_gets_only_its_own_part(repo, tmp_path):
    init(repo, "--merge-driver")
    repo.commit()
    clone = repo.clone(tmp_path / "teammate")
    init(clone)
    assert clone.git("status", "--short") == ""
    assert "teammate" in clone.read(LOCAL)
    assert "merge %O" in clone.git("config", "merge.memguard.driver")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("CLAUDE.md", "\ufeff# Shop\r\n\r\nNo final newline"),
        ("CLAUDE.md", "# Shop\n\n```\nnever closed\n"),
        (".claude/CLAUDE.md", "# Shop\n"),
        ("AGENTS.md", "# Shop\n"),
        (LOCAL, '{\r\n\t"n": 1.10,\r\n\t"é": ["a",   "b"]\r\n}'),
        (".claude/settings.json", '{"hooks": {"Stop": [{"hooks": []}]}, "n": 1.10}\n'),
        (".claude/settings.json", "{ }"),
        (
            CONFIG,
            "# ours\nrepos:\n-   repo: meta\n    hooks:\n    -   id: identity  # why\n\n# "
            "next\nfail_fast: true\n",
        ),
        (CONFIG, "repos:\r\n  - {repo: meta, hooks: [{id: identity}]}"),
    ],
)
def test_every_byte_of_an_existing_file_stays(repo, path, text):
    repo.write({path: text})
    init(repo, "--agent-hooks")
    remaining = iter(repo.read(path))
    assert all(character in remaining for character in text)
    assert repo.read(path) != text
    assert repo.report()["stores"][0]["wiring"] == "import"
    assert "memguard" in [
        item["hooks"][0]["id"] for item in load_config(repo.root / CONFIG)["repos"]
    ]
    assert len(json.loads(repo.read(".claude/settings.json"))["hooks"]) == 5


def test_an_existing_store_is_adopted_and_a_new_place_is_named_in_the_settings(repo, tmp_path):
    repo.commit(store("oven", folder="docs/memory"))
    init(repo)
    assert "@docs/memory/MEMORY.md" in repo.read("CLAUDE.md")
    init(repo, "team notes")
    assert [(store["path"], store["wiring"]) for store in repo.report()["stores"]] == [
        ("docs/memory", "import"),
        ("team notes", "import"),
    ]


def test_a_claude_md_that_is_a_symlink_or_ignored(repo):
    repo.write({"AGENTS.md": "# Shop\n"})
    (repo.root / "CLAUDE.md").symlink_to("AGENTS.md")
    init(repo)
    assert repo.read("AGENTS.md").count("## Memory") == 1
    repo.write({"CLAUDE.md": None, "AGENTS.md": None, ".gitignore": "CLAUDE.md\n"})
    repo.write({"CLAUDE.md": "Mine.\n"})
    init(repo, STORE)
    assert (repo.read("CLAUDE.md"), repo.report()["stores"][0]["wiring"]) == ("Mine.\n", "import")


@pytest.mark.parametrize(
    "manager", [".husky/pre-commit", "lefthook.yml", "scripts/hooks/pre-commit"]
)
def test_another_hook_manager_is_left_in_charge(repo, manager):
    repo.write({manager: "# ours\n"})
    if manager.startswith("scripts"):
        repo.git("config", "core.hooksPath", "scripts/hooks")
    assert "memguard pre-commit --staged" in init(repo)
    assert "nothing to do" not in init(repo)
    assert (repo.read(manager), CONFIG in repo.contents()) == ("# ours\n", False)
    assert not (repo.root / ".git/hooks/pre-commit").exists()


@pytest.mark.skipif(os.name == "nt", reason="the test edits a POSIX PATH")
@pytest.mark.slow
def test_local_hooks_work_here_and_skip_in_a_clone_without_memguard(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.environ["PATH"].replace(os.path.dirname(sys.executable), "/none"))
    assert "OWNER/memguard@REF" in init(repo)
    repo.commit()
    clone = repo.clone(tmp_path / "teammate")
    subprocess.run([sys.executable, "-m", "pre_commit", "install"], cwd=clone.root, check=True)
    for checkout in (repo, clone):
        checkout.stage({f"{STORE}/oven.md": note("oven")})
    assert repo.try_git("commit", "-m", "Note").status == 1
    result = clone.try_git("commit", "-m", "Note")
    assert (result.status, result.err.count("not installed")) == (0, 1)


@pytest.mark.parametrize(
    ("files", "flags", "message"),
    [
        ({LOCAL: '{"a": 1,}'}, (), "settings.local.json is not as the client reads it"),
        ({LOCAL: '{\n// Mine.\n"a": 1}'}, (), "it has a comment at line 2"),
        ({}, ("--source", "git@example.com:a/memguard"), "takes URL@REF"),
        (store("a", folder="one") | store("a", folder="two"), (), "name one of one, two"),
        ({}, (".",), "a folder for the notes alone"),
        ({}, ("--checks-only", "notes", "--everywhere"), "with DIR and --everywhere"),
        ({}, ("--checks-only", "--move"), "with --move"),
        ({}, ("--checks-only", "--agent-hooks"), "with --agent-hooks"),
        ({}, ("--checks-only", "--merge-driver"), "with --merge-driver"),
        ({INDEX: "# Memory (retired)\n"}, (), "is retired"),
        ({INDEX: "# Memory (retired)\n", ".gitignore": ".claude/\n"}, (), "is retired"),
        ({INDEX: "# Memory (retired)\n"}, ("--everywhere", "--move"), "is retired"),
        ({INDEX: "# Memory\n\n> **DEPRECATED**: see the wiki.\n"}, (), "is retired"),
        ({INDEX: "# Memory\n\nThis folder is no longer\nused.\n"}, (), "is retired"),
    ],
)
def test_a_refusal_changes_nothing(repo, files, flags, message):
    repo.write(files)
    result = repo.run("init", *flags)
    assert (result.status, message in result.err, set(repo.contents())) == (2, True, set(files))


def test_a_tracked_local_settings_file_gets_no_path_and_a_login_is_never_committed(repo):
    repo.commit({LOCAL: "{}"})
    assert "git rm --cached" in init(
        repo, "--source", "https://me:pw@example.com/a/memguard@v1.0.0"
    )
    assert (repo.read(LOCAL), "repo: https://example.com/a/memguard\n" in repo.read(CONFIG)) == (
        "{}",
        True,
    )


@pytest.mark.parametrize("target", ["AGENTS.md", "../elsewhere.md"])
def test_a_symlink_that_git_wrote_as_a_plain_file_stays_whole(repo, tmp_path, target):
    (repo.root / "CLAUDE.md").symlink_to(target)
    repo.commit({"AGENTS.md": "Tabs, never spaces.\n"})
    clone = repo.clone(tmp_path / "clone", "-c", "core.symlinks=false")
    assert clone.run("init").status == 0
    assert clone.read("CLAUDE.md") == target
    assert "@../memory/MEMORY.md" in clone.read(".claude/rules/memory.md")
    assert ".claude/memory/MEMORY.md" in clone.read("AGENTS.md")
    assert "nothing to do" in clone.run("init").out


@pytest.mark.parametrize(
    ("above", "below", "hook_line"),
    [
        (
            "---\nrepos:\n-   repo: 'meta'  # ours\n    hooks:\n    -   id: identity\n",
            "\n# Stop early.\nfail_fast: true\n",
            "    -   id: memguard",
        ),
        ("repos:\n- repo: meta\n  hooks:\n  - id: identity\n", "", "  - id: memguard"),
        (
            "repos:\n- repo: meta\n  hooks:\n      - id:   identity\n",
            "fail_fast: True\n",
            "      - id: memguard",
        ),
    ],
)
def test_the_hooks_are_added_in_the_style_of_the_config(repo, above, below, hook_line):
    repo.write({CONFIG: above + below})
    init(repo)
    config = repo.read(CONFIG)
    assert (config.startswith(above), config.endswith(below)) == (True, True)
    assert f"\n{hook_line} # " in config


@pytest.mark.parametrize("last", ["stages: *s", "args: [*e]", "exclude: *e", "<<: *x"])
def test_a_config_that_ends_in_an_alias_and_a_comment_keeps_both(repo, last):
    hooks = f"  - &x {{id: x, stages: &s [manual], exclude: &e a}}\n  - id: y\n    {last}\n"
    text, comment = f"repos:\n- repo: local\n  hooks:\n{hooks}", "#  - id: memguard\n"
    repo.write({CONFIG: text + comment})
    init(repo)
    assert repo.read(CONFIG).startswith(f"{text}- repo: local\n  hooks:\n  - id: memguard #")
    assert repo.read(CONFIG).endswith(comment)


@pytest.mark.parametrize("text", ["- a\n", "repos: 3\n", "repos: [\n", "words\n"])
def test_a_config_that_is_not_one_is_left_alone(repo, text):
    repo.write({CONFIG: text})
    assert "cannot be edited safely" in repo.run("init").out
    assert repo.read(CONFIG) == text


@pytest.mark.parametrize("path", [".git/hooks/pre-commit", ".github/workflows/build.yml"])
def test_a_file_that_is_only_looked_into_need_not_be_utf8(repo, path):
    repo.write({path: b"# caf\xe9\n"})
    init(repo)
    assert "id: memguard #" in repo.read(CONFIG)


@pytest.mark.parametrize("path", [CONFIG, ".github/workflows/build.yml"])
def test_a_comment_about_memguard_is_no_set_up(wired, path):
    wired.commit(store("oven") | {path: "# We should try memguard.\n"})
    init(wired)
    assert "id: memguard #" in wired.read(CONFIG)


@pytest.mark.parametrize(
    ("command", "count"), [("memguard check", 5), ("git hook run", 5), ("uv run memguard hook", 4)]
)
def test_only_our_own_hook_counts_as_registered(repo, command, count):
    settings = {
        "permissions": {"allow": ["Bash(memguard check:*)", "Bash(git hook run:*)"]},
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]},
    }
    repo.write({".claude/settings.json": json.dumps(settings)})
    init(repo, "--agent-hooks")
    assert repo.read(".claude/settings.json").count("memguard hook; exit 0") == count


def test_a_registration_is_completed_and_not_doubled(repo):
    group = {"matcher": "Write", "hooks": [{"command": "uv run memguard hook"}]}
    repo.write({".claude/settings.json": json.dumps({"hooks": {"PostToolUse": [{}, group]}})})
    init(repo, "--agent-hooks")
    text = repo.read(".claude/settings.json")
    assert json.loads(text)["hooks"]["PostToolUse"] == [{}, group]
    assert text.count("uv run memguard hook") == 5
    init(repo, "--agent-hooks")
    assert repo.read(".claude/settings.json") == text


def test_a_retired_store_is_loaded_only_by_name(repo):
    repo.write({INDEX: "# Memory (retired)\n"})
    assert "is retired" in init(repo, STORE)
    assert f"@{INDEX}" in repo.read("CLAUDE.md")


@pytest.mark.parametrize(
    "opening",
    [
        "# Legacy API notes\n",
        "# Memory\n\nRetired notes are in archive/.\n",
        "# Memory\n\n## Retired\n",
    ],
)
def test_a_store_that_only_speaks_of_retirement_is_current(repo, opening):
    repo.write(store("oven") | {INDEX: f"{opening}\n- [Oven](oven.md) — this file is obsolete\n"})
    result = repo.run("init", "--dry-run")
    assert (result.status, "is retired" in result.out) == (0, False)


def test_a_second_store_gets_the_merge_driver_too(repo):
    init(repo, "--merge-driver")
    init(repo, "docs/team notes", "--merge-driver")
    for index in (INDEX, "docs/team notes/MEMORY.md"):
        assert repo.git("check-attr", "merge", index).endswith("merge: memguard")


def test_with_your_own_hook_init_names_only_what_it_installed(repo):
    repo.write({".git/hooks/pre-commit": "#!/bin/sh\n"})
    [installed] = [line for line in init(repo).splitlines() if line.startswith("installed")]
    assert ("pre-merge-commit" in installed, "pre-commit" in installed) == (True, False)
