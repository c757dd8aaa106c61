"""`init --everywhere --move`"""

import json
import os
import shutil
from pathlib import Path

import pytest

from memguard.clients.claude.settings import home_memory_of
from tests.setup.test_everywhere import LINK, allowing, linked_worktree, local_settings
from tests.setup.test_init import CONFIG, LOCAL, init
from tests.support import (
    built_once,
    entry,
    needs_shared_settings,
    needs_shell_scripts,
    not_on_windows,
    note,
    store,
)

OLD, NEW = ".claude/memory", ".agents/memory"
MOVE = ("--everywhere", "--move")


@pytest.fixture
@built_once
def team(repo):
    """A repository after plain `init`, with two notes and a file for each of the other agents."""
    repo.write(store("oven", "stove") | {"AGENTS.md": "# Shop\n", "GEMINI.md": "# Shop\n"})
    init(repo, "--merge-driver")
    repo.commit()
    return repo


def messages(repo):
    """These name the commits that caused each fault."""
    return [finding["message"].replace(OLD, NEW) for finding in repo.report()["findings"]]


def test_nothing_moves_unless_that_is_asked_for(team):
    before = team.contents()
    result = team.run("init", "--everywhere")
    assert (result.status, "`memguard init --everywhere --move`" in result.err) == (2, True)
    assert team.run("init", "--move").status == 2
    shown = team.run("init", *MOVE, "--dry-run").out
    assert f"rename from {OLD}/oven.md\nrename to {NEW}/oven.md\n" in shown
    assert f"+@{NEW}/MEMORY.md" in shown
    assert (team.contents(), team.git("status", "--short")) == (before, "")


def test_the_hooks_pass_the_move_and_git_sees_renames(team):
    team.commit({"src/old.py": "heat = 220\n"})
    faulty = note(
        "stove", "See [the plan](plan.md) and `src/old.py`.\n\n\n\nUntidy. ", type="feedback"
    )
    team.commit({f"{OLD}/stove.md": faulty, f"{OLD}/unlisted.md": note("unlisted")})
    team.commit({"src/old.py": None, f"{OLD}/MEMORY.md": entry("stove")})
    old_faults = team.rules()
    old_messages = messages(team)
    assert {"dead-link", "note-unindexed", "note-delisted", "stale-path"} <= old_faults

    out = init(team, *MOVE)
    team.git(*out.partition("`git ")[2].partition("`")[0].split())
    assert team.rules("--staged") == set()
    commit = team.try_git("commit", "-m", "Move")
    assert (commit.status, team.git("status", "--short")) == (0, ""), commit
    assert team.git("show", "--name-status", "--format=").count("R100") == 4
    assert messages(team) == old_messages
    for path in ("CLAUDE.md", "AGENTS.md", "GEMINI.md", ".gitattributes"):
        assert (OLD in team.read(path), NEW in team.read(path)) == (False, True)
    assert f"@./{NEW}/MEMORY.md" in team.read("GEMINI.md")
    assert team.read(".gitattributes").count("merge=memguard") == 1
    assert (local_settings(team), (team.root / OLD).exists()) == (allowing(team), False)


@pytest.mark.parametrize("has_run_init", [True, False])
def test_a_teammate_who_pulls_the_move(team, tmp_path, has_run_init):
    clone = team.clone(tmp_path / "teammate")
    if has_run_init:
        init(clone)
    clone.write({f"{OLD}/draft.md": note("draft")})
    init(team, *MOVE)
    history = f"Old branches have their notes in `{OLD}`.\n"
    team.commit({f"{NEW}/stove.md": note("stove", history)})
    clone.git("pull", "--quiet")
    assert f"{OLD} still has 1 note" in init(clone)
    assert local_settings(clone) == allowing(clone)
    assert clone.git("status", "--short") == f"?? {OLD}/"
    assert NEW in clone.run("new", "project", "Staging resets on Mondays").out
    clone.git("add", OLD)
    assert "got no index" in clone.run("index", "--staged").out
    assert not (clone.root / OLD / "MEMORY.md").exists()
    assert "To share the move" not in init(clone, OLD, *MOVE)
    assert clone.read(f"{NEW}/draft.md") == note("draft")
    assert clone.read(f"{NEW}/stove.md") == note("stove", history)


@needs_shared_settings
def test_a_move_in_a_linked_worktree_leaves_the_main_checkout_saving(team):
    assert "After the merge" in init(linked_worktree(team), *MOVE)
    assert local_settings(team)["autoMemoryDirectory"] == str(team.root / OLD)
    assert team.git("status", "--short") == ""


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("memory/oven.md", "[a](../src/a.py#L1) ![b](b.png)", "[a](../../src/a.py#L1) ![b](b.png)"),
        ("memory/oven.md", "[g][1]\n\n[1]: ../docs/g.md", "[g][1]\n\n[1]: ../../docs/g.md"),
        ("memory/oven.md", '<a href="../docs">d</a>', '<a href="../../docs">d</a>'),
        ("memory/oven.md", "@../docs/g.md `../src/a.py`", "@../../docs/g.md `../../src/a.py`"),
        ("memory/oven.md", "`../src`; `cd ../src && make`", "`../../src`; `cd ../src && make`"),
        ("memory/oven.md", "`../src/a.py:1`", "`../../src/a.py:1`"),
        ("memory/oven.md", "[s](memory/stove.md)", f"[s]({NEW}/stove.md)"),
        ("memory/oven.md", "[s](./stove.md) [[stove]] [g](docs/g.md) `src/a.py` @ann", None),
        ("memory/oven.md", "Low memory, memory/CPU, `src/memory/` and `~/memory/stove.md`", None),
        ("AGENTS.md", "\ufeffSee `memory/stove.md`.\r\nOK", f"\ufeffSee `{NEW}/stove.md`.\r\nOK"),
        ("docs/g.md", "[s](../memory/stove.md#top)", f"[s](../{NEW}/stove.md#top)"),
        (
            "docs/g.md",
            "[s](/memory/stove.md) [m](../memory)",
            f"[s](/{NEW}/stove.md) [m](../{NEW})",
        ),
        ("CLAUDE.md", "In `<repo-root>/memory/`.", f"In `<repo-root>/{NEW}/`."),
        ("CLAUDE.md", 'ls "${REPO}"/memory/ "./memory/"', f'ls "${{REPO}}"/{NEW}/ "./{NEW}/"'),
        ("CLAUDE.md", '`~/.claude/projects/<project>/memory/`, "$HOME"/memory/, <a>/memory/', None),
        ("CHANGELOG.md", "We began `memory/stove.md`.", None),
        (".claude/agents/cook.md", "Read ../../memory/stove.md.", f"Read ../../{NEW}/stove.md."),
        (".memguard.toml", 'stores = [\n  "memory",\n]', f'stores = [\n  "{NEW}",\n]'),
        (
            "pyproject.toml",
            '[project]\nx = ["memory/"]\n[tool.memguard]\nstores = ["memory/"]\ntypes = ["memory"]',
            f'[project]\nx = ["memory/"]\n[tool.memguard]\nstores = ["{NEW}/"]\ntypes = ["memory"]',
        ),
        (".github/CODEOWNERS", "/memory/ @cooks", f"/{NEW}/ @cooks"),
    ],
)
def test_what_leads_into_and_out_of_the_store(repo, path, before, after):
    others = {"src/a.py": "", "docs/g.md": "", "memory/b.png": b"\x89\0", path: before + "\n"}
    repo.commit(store("oven", "stove", folder="memory") | others | {"lefthook.yml": ""})
    init(repo, "memory", *MOVE)
    moved = path.replace("memory/", f"{NEW}/")
    assert repo.read(moved).startswith((after or before) + "\n")
    assert repo.contents()[f"{NEW}/b.png"] == b"\x89\0"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{OLD}에 저장, 在{OLD}/中", f"{NEW}에 저장, 在{NEW}/中"),
        (rf"/srv/other/{OLD}, %HOME%\.claude\memory, C:\Users\ann\.claude\memory", None),
        (
            f"Save in the repo at {OLD}/, not in ~/.claude",
            f"Save in the repo at {NEW}/, not in ~/.claude",
        ),
        (f"The client asks before it writes to `{OLD}/`, as that is a protected folder.", None),
        (f"{OLD}-bank/, {OLD}.md, packages/a/{OLD}", None),
        (f"$CLAUDE_PROJECT_DIR/{OLD}/", f"$CLAUDE_PROJECT_DIR/{NEW}/"),
        (f"${{{{ github.workspace }}}}/{OLD}/", None),
        (f"Memory is in-repo, at `{OLD}/`.", f"Memory is in-repo, at `{NEW}/`."),
        (f"Write drafts to `{OLD}/draft.md`.", f"Write drafts to `{NEW}/draft.md`."),
        (f"Recover it with `git show v1.0:{OLD}/oven.md`.", None),
        (f"See `$API_REPO/{OLD}/` and `<other-repo>/{OLD}/`.", None),
        (f"In the billing repository, notes are in `{OLD}/billing.md`.", None),
        (f"We keep notes in `{OLD}`, not in `{NEW}`.", None),
        (f"Until May the notes were in `{OLD}`.", None),
    ],
)
def test_other_spellings_of_the_folder(repo, before, after):
    repo.commit(store("oven", stove=before) | {"lefthook.yml": ""})
    init(repo, *MOVE)
    assert repo.read(f"{NEW}/stove.md") == note("stove", after or before)


def test_a_path_of_one_machine_is_listed_and_left_alone(repo):
    texts = {"oven": f"In `/srv/repo/{OLD}/`.\n", "stove": "In `.claude\\memory`.\n"}
    repo.commit(store(**texts) | {"lefthook.yml": ""})
    assert f"is still named in {NEW}/oven.md and {NEW}/stove.md." in init(repo, *MOVE)
    assert {name: repo.read(f"{NEW}/{name}.md") for name in texts} == {
        name: note(name, text) for name, text in texts.items()
    }


@pytest.mark.parametrize("start", ["", "../", '"$DIR"/', "$(git rev-parse --show-toplevel)/"])
def test_code_that_names_the_old_folder_is_listed_and_left_alone(team, start):
    script = f"cp {start}{OLD}/*.md /srv\n"
    team.commit({"sync.sh": script, "home.sh": f'ls ~/{OLD} "$HOME"/{OLD}\n'})
    assert f"{OLD} is still named in sync.sh." in init(team, *MOVE)
    assert team.read("sync.sh") == script


@pytest.mark.parametrize(
    "rule",
    [
        {".gitignore": f"{OLD}/user_*.md\n"},
        {".gitignore": f"{OLD}/*\n!{OLD}/*.md\nuser_*\n"},
        {".claude/.gitignore": "/memory/user_*.md\n"},
        {".claude/.gitignore": "user_*.md\n"},
        {".claude/.gitignore": "**/memory/user_*\n"},
        {".claude/.gitignore": "*\n!.gitignore\n!memory/\n!memory/**\nuser_*\n"},
        {".claude/.gitignore": ".gitignore\nmemory/user_*.md\n"},
        {".git/info/exclude": f"{OLD}/user_*.md\n"},
    ],
)
def test_a_private_note_that_is_written_after_the_move_is_ignored_too(repo, rule):
    repo.commit(store("oven") | rule)
    init(repo, *MOVE)
    repo.commit()
    repo.write({f"{NEW}/user_ann.md": "private\n", f"{NEW}/tray.md": "shared\n"})
    assert repo.git("status", "--short") == f"?? {NEW}/tray.md"


@pytest.mark.parametrize(
    "second_rule",
    [
        {".git/info/exclude": f"{OLD}/\n"},
        {".claude/.gitignore": "memory/\n"},
        {".gitignore": f"{OLD}/\n.claude/\n"},
    ],
)
def test_a_store_that_is_ignored_twice_shares_its_new_notes_all_the_same(repo, second_rule):
    repo.commit(store("oven") | {".gitignore": ".claude/\n"} | second_rule)
    init(repo, *MOVE)
    repo.commit({f"{NEW}/tray.md": note("tray")})
    assert repo.git("ls-files", NEW).split() == [f"{NEW}/tray.md"]


@pytest.mark.parametrize("has_a_leftover", [True, False])
def test_a_teammates_own_rules_follow_the_move(team, tmp_path, has_a_leftover):
    clone = team.clone(tmp_path / "teammate")
    denial = {"permissions": {"deny": [f"Read({OLD}/mine-1.md)"]}}
    clone.write({".git/info/exclude": f"{OLD}/mine-*.md\n", LOCAL: json.dumps(denial)})
    init(team, *MOVE)
    team.commit()
    clone.git("pull", "--quiet")
    if has_a_leftover:
        clone.write({f"{OLD}/mine-1.md": note("mine-1")})
        init(clone)
        assert local_settings(clone)["permissions"]["deny"] == [f"Read({OLD}/mine-1.md)"]
        init(clone, OLD, *MOVE)
    else:
        init(clone)
    assert local_settings(clone)["permissions"]["deny"] == [f"Read({NEW}/mine-1.md)"]
    clone.write({f"{NEW}/mine-2.md": note("mine-2")})
    assert clone.git("status", "--short") == ""
    assert "nothing to do" in init(clone)


@not_on_windows("a rule spells a full path differently")
def test_permissions_and_exemptions_follow_the_move(team):
    rules = [f"Edit({OLD}/**)", f"Read(/{team.root}/{OLD}/mine.md)"]
    settings = local_settings(team) | {"permissions": {"deny": rules}}
    config = team.read(".pre-commit-config.yaml") + "exclude: ^\\.claude/memory/\n"
    team.commit({LOCAL: json.dumps(settings), CONFIG: config})
    init(team, *MOVE)
    assert local_settings(team)["permissions"]["deny"] == [rule.replace(OLD, NEW) for rule in rules]
    assert team.read(CONFIG).endswith("exclude: ^\\.agents/memory/\n")


@pytest.mark.parametrize(
    ("path", "line", "is_pointed_out"),
    [
        (".github/CODEOWNERS", "/.claude/ @cooks", True),
        (".prettierignore", ".claude", True),
        (".claude/settings.json", '{"permissions": {"ask": ["Edit(.claude/**)"]}}', True),
        (".claude/settings.json", '{"permissions": {"ask": ["Edit(~/.claude/**)"]}}', False),
        (".prettierignore", ".claude/skills/", False),
        (".prettierignore", f"{OLD}/", False),
    ],
)
def test_a_rule_for_the_folder_above_is_pointed_out(team, path, line, is_pointed_out):
    team.commit({path: f"{line}\n"})
    assert (f"{path} has a rule that covered" in init(team, *MOVE)) == is_pointed_out


@not_on_windows("the target of such a symlink gets a prefix")
def test_absolute_symlinks_into_the_store(team):
    (team.root / "oven.md").symlink_to(team.root / OLD / "oven.md")
    at_home = Path(home_memory_of(str(team.root)))
    at_home.parent.mkdir(parents=True)
    at_home.symlink_to(team.root / OLD)
    team.commit()
    assert f"The symlink {at_home} leads to {OLD}" in init(team, *MOVE)
    assert team.read("oven.md") == note("oven")


@needs_shell_scripts
def test_a_move_that_git_breaks_off_hides_no_less_and_can_be_run_again(team, tmp_path, monkeypatch):
    team.write({".git/info/exclude": f"{OLD}/mine.md\n", f"{OLD}/mine.md": f"See {OLD}/oven.md\n"})
    failing = tmp_path / "failing/git"
    failing.parent.mkdir()
    real_git = shutil.which("git")
    failing.write_text(
        f'#!/bin/sh\ncase "$*" in *update-index*) exit 128;; esac\nexec {real_git} "$@"'
    )
    failing.chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", f"{failing.parent}{os.pathsep}{os.environ['PATH']}")
        assert team.run("init", *MOVE).status == 2
    assert "mine.md" not in team.git("status", "--short", "--untracked-files=all")
    init(team, *MOVE)
    assert team.git("ls-files", OLD, NEW).split() == [
        f"{NEW}/{name}.md" for name in ("MEMORY", "oven", "stove")
    ]
    assert team.read(f"{NEW}/mine.md") == f"See {NEW}/oven.md\n"


@pytest.mark.parametrize(
    "rule",
    [
        {".gitignore": f"{OLD}/mine.md\n"},
        {".claude/.gitignore": "memory/mine.md\n"},
        {".git/info/exclude": f"{OLD}/mine.md"},
        {f"{OLD}/.gitignore": "mine.md\n"},
    ],
)
def test_each_file_keeps_its_content_and_its_standing_with_git(repo, rule):
    repo.commit(store("oven", "stove") | rule)
    repo.stage({f"{OLD}/oven.md": "staged\n"})
    uncommitted = {"oven.md": b"edited\n", "mine.md": b"private\n", "sub/new.md": b"caf\xe9\n"}
    repo.write({f"{OLD}/{name}": content for name, content in uncommitted.items()})
    repo.git("add", "--intent-to-add", f"{OLD}/sub/new.md")
    init(repo, *MOVE)
    assert {name: repo.contents()[f"{NEW}/{name}"] for name in uncommitted} == uncommitted
    assert repo.git("show", f":{NEW}/oven.md") == "staged"
    assert repo.git("ls-files", "--others", "--exclude-standard", NEW) == f"{NEW}/sub/new.md"


@pytest.mark.parametrize("ignored", [".claude/\n", f"{OLD}/\n", ".claude/\n.agents/\n"])
@pytest.mark.parametrize("is_set_up", [True, False])
def test_only_new_notes_come_out_of_an_ignored_folder(repo, ignored, is_set_up):
    repo.write(store("oven") | {".gitignore": ignored, f"{OLD}/log.txt": "private\n"})
    if is_set_up:
        init(repo)
    repo.commit()
    init(repo, *MOVE)
    repo.commit({f"{NEW}/tray.md": note("tray")})
    assert repo.git("ls-files", ".claude", ".agents").split() == [f"{NEW}/tray.md", LINK]


def test_symlinks_into_and_out_of_the_store(repo):
    repo.write(store("oven", folder="memory") | {"docs/g.md": note("g"), ".claude/keep": ""})
    (repo.root / "memory/g.md").symlink_to("../docs/g.md")
    (repo.root / OLD).symlink_to("../memory")
    repo.commit()
    init(repo, *MOVE)
    assert (repo.root / NEW / "g.md").readlink().as_posix() == "../../docs/g.md"
    assert (repo.root / OLD).readlink().as_posix() == f"../{NEW}"


@pytest.mark.parametrize(
    ("files", "folder", "message"),
    [
        (store("a") | store("b", folder=NEW), OLD, f"{NEW}/MEMORY.md exists already"),
        (store("a", folder="docs"), "docs", "not a folder for notes alone"),
        (store("a", folder=".claude/agent-memory/x"), ".claude/agent-memory/x", "subagent"),
        (store("a") | {f"{OLD}/MEMORY.md": "# A\r- b\r"}, OLD, f"{OLD}/MEMORY.md: its lines end"),
        (store("a") | {".agents": "x"}, OLD, ".agents is a file"),
        ({"a.md": entry("a")}, "notes", "there is no folder notes"),
        (store("a") | {".claude/settings.local.json": "{,}"}, OLD, "not as the client reads it"),
    ],
)
def test_a_refusal_changes_nothing(repo, files, folder, message):
    repo.commit(files)
    if ".claude/settings.local.json" in files:
        repo.git("rm", "--cached", ".claude/settings.local.json")
    before = repo.contents()
    result = repo.run("init", folder, *MOVE)
    assert (result.status, message in result.err, repo.contents()) == (2, True, before)


@pytest.mark.parametrize(
    ("in_the_way", "message"),
    [(".git/index.lock", "git is busy"), (f"{OLD}/.git/HEAD", "a git repository of its own")],
)
def test_nothing_moves_under_gits_feet(team, in_the_way, message):
    team.write({in_the_way: ""})
    before = team.contents()
    result = team.run("init", *MOVE)
    assert (result.status, message in result.err, team.contents()) == (2, True, before)
