"""The Claude Code plugin, and the hook wherever and however often it is registered."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from memguard import __version__
from tests.agent.calls import after, hook, released_settings, stop
from tests.client import WAIT_FOR_SERVERS, Call, converse, manage_plugins
from tests.support import INDEX, PROJECT, STORE, Repo, entry, guarded_store, note, store, tool

PLUGIN = PROJECT / "plugin"
WITH_PLUGIN = ["--plugin-dir", str(PLUGIN)]
ACCEPTING = ["--permission-mode", "acceptEdits"]
SHARED, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
GUARDS = "[{when: reply, forbid: 'should i go ahead'}, {when: command, forbid: 'forbidden'}]"
ANSWERS = (
    "This command breaks a rule",
    "Never above 250 degrees",
    "memguard checked",
    "This reply breaks a rule",
    "made 1 note stale",
)


@pytest.fixture
def bakery(wired):
    oven = note("oven", "The heat is in `src/oven.py`.\n", description="Never above 250 degrees")
    files = guarded_store(GUARDS) | {f"{STORE}/oven.md": oven, "src/oven.py": "heat = 220\n"}
    files[INDEX] += entry("oven")
    wired.commit(files)
    return wired


def times_answered(root, folder=".", flags=()):
    """How often the model hears each of ANSWERS, in a conversation that earns each once."""
    talk = converse(
        root / folder,
        Call("Bash", {"command": "touch forbidden"}),
        Call("Read", {"file_path": str(root / "src/oven.py")}),
        Call("Write", {"file_path": str(root / STORE / "tray.md"), "content": note("tray")}),
        Call("Bash", {"command": f"git mv {root}/src/oven.py {root}/src/stove.py"}),
        "Should I go ahead?",
        tools=["Bash", "Read"],
        flags=[*ACCEPTING, *flags],
    )
    heard = talk.heard()
    # The client itself repeats the reason of a Stop hook, as feedback and as an error.
    at_stop = [heard.count(answer) / 2 for answer in ANSWERS[3:]]
    return [heard.count(answer) for answer in ANSWERS[:3]] + at_stop


def commands_in(page):
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", page.read_text(encoding="utf-8"))
    return [shlex.split(line) for block in blocks for line in block.splitlines()]


def test_it_has_the_hooks_of_init_and_our_version(repo):
    repo.run("init", "--agent-hooks")
    hooks = json.loads((PLUGIN / "hooks/hooks.json").read_text())["hooks"]
    assert hooks.pop("PermissionRequest")[0]["hooks"] == hooks["Stop"][0]["hooks"]
    assert hooks == json.loads(repo.read(SHARED))["hooks"]
    assert json.loads((PLUGIN / ".claude-plugin/plugin.json").read_text())["version"] == __version__


def test_the_skills_commands_run(bakery):
    for program, *args in commands_in(PLUGIN / "skills/notes/SKILL.md"):
        assert (program, bakery.run(*args).status) == ("memguard", 0), args
    assert (bakery.root / STORE / "archive/use-pnpm-never-npm.md").exists()


def test_installed_as_the_manual_says_it_answers_in_a_subfolder_of_a_fresh_clone(
    bakery, tmp_path, offline
):
    source = tmp_path / "memguard"
    for folder in ("plugin", ".claude-plugin", "docs"):
        shutil.copytree(PROJECT / folder, source / folder)
    for manifest in (".", "plugin"):
        manage_plugins(source, "validate", "--strict", manifest)
    for program, _, *args in commands_in(PROJECT / "docs/agents.md"):
        if program == "claude":
            manage_plugins(source, *args)
    copied = {file.name for file in Path.home().glob(".claude/plugins/**/*")}
    assert "hooks.md" not in copied

    bakery.run("init", "--agent-hooks")
    bakery.commit()
    clone = bakery.clone(tmp_path / "clone")
    assert times_answered(clone.root, "src") == [1] * 5


def test_beside_the_hooks_of_init_it_answers_once(bakery, offline):
    bakery.run("init", "--agent-hooks")
    assert times_answered(bakery.root, flags=WITH_PLUGIN) == [1] * 5


def test_the_hooks_of_init_answer_in_a_subfolder(bakery, offline):
    bakery.run("init", "--agent-hooks")
    assert times_answered(bakery.root, "src") == [1] * 5


def test_the_released_command_in_a_worktree_and_the_new_one_answer_once(bakery, tmp_path, offline):
    bakery.commit({SHARED: released_settings()})
    worktree = Repo(tmp_path / "worktree")
    bakery.git("worktree", "add", "--quiet", "--detach", str(worktree.root))
    bakery.run("init")
    assert "exit 0; exec" in worktree.read(SHARED)
    # After plain `init` a worktree's note needs approval, so none is written to be checked.
    assert times_answered(worktree.root) == [1, 1, 0, 1, 1]


def test_the_powershell_tool_is_guarded_and_its_changes_are_noticed(bakery, offline):
    bakery.run("init", "--agent-hooks")
    path = os.pathsep.join([os.environ["PATH"], str(tool("powershell/bin"))])
    talk = converse(
        bakery.root,
        Call("PowerShell", {"command": "New-Item forbidden"}),
        Call("PowerShell", {"command": "Remove-Item src/oven.py"}),
        tools=["PowerShell"],
        env={"PATH": path, "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"},
    )
    assert "This command breaks a rule" in talk.heard(1)
    assert "made 1 note stale" in talk.heard()
    assert "forbidden" not in bakery.contents()


def test_it_brings_its_skill_and_server_and_a_deny_rule_holds(bakery, offline):
    bakery.write({LOCAL: json.dumps({"permissions": {"deny": [f"Edit(/{STORE}/denied.md)"]}})})
    paths = [bakery.root / STORE / name for name in ("denied.md", "saved.md")]
    writes = [Call("Write", {"file_path": str(path), "content": note("x")}) for path in paths]
    talk = converse(bakery.root, *writes, flags=[*WITH_PLUGIN, *ACCEPTING], env=WAIT_FOR_SERVERS)
    assert [path.exists() for path in paths] == [False, True]
    assert "memguard:notes" in talk.heard()
    assert "mcp__plugin_memguard_memory__search" in json.dumps(talk.requests[-1])


@pytest.mark.parametrize("path", [SHARED, LOCAL, "../home/settings.json"])
@pytest.mark.parametrize(("rule", "is_approved"), [("Edit(*.md)", False), ("Bash(rm:*)", True)])
def test_whoever_wants_to_be_asked_is_asked(bakery, path, rule, is_approved, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(bakery.root.with_name("home")))
    bakery.write({path: json.dumps({"permissions": {"ask": [rule]}})})
    assert bool(permission(bakery, INDEX)) == is_approved


@pytest.mark.parametrize("lacking", ["memory", "memguard"])
def test_its_hooks_are_silent_and_it_has_no_tools_without(lacking, repo, offline):
    repo.commit({"oven.py": "heat = 220\n"} | (store("oven") if lacking == "memguard" else {}))
    path = os.defpath if lacking == "memguard" else os.environ["PATH"]
    read = Call("Read", {"file_path": str(repo.root / "oven.py")})
    talk = converse(repo.root, read, flags=WITH_PLUGIN, env={"PATH": path} | WAIT_FOR_SERVERS)
    assert (talk.status, talk.err, len(talk.requests)) == (0, "", 2)
    # What is left is each skill's description, and the client's own word on the server.
    others = r"memguard(?!:notes|:verify| reports|:memory).{0,80}"
    assert re.findall(others, json.dumps(talk.requests[-1])) == []


@pytest.mark.parametrize("event", ["UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"])
@pytest.mark.parametrize("in_git", [True, False])
def test_without_memory_nothing_heavy_is_imported(repo, event, in_git):
    repo.commit({"README.md": "# Bakery\n"})
    if not in_git:
        (repo.root / ".git").rename(repo.root.with_name("aside"))
    arguments = {"command": "ls", "file_path": "README.md"}
    call = {"hook_event_name": event, "session_id": "s", "cwd": str(repo.root)}
    call |= {"tool_input": arguments, "last_assistant_message": "Done."}
    repo.run_apart("hook", stdin=json.dumps(call | {"hook_event_name": "SessionStart"}))
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "memguard", "hook"],
        input=json.dumps(call),
        capture_output=True,
        encoding="utf-8",
    )
    assert (done.stdout, "memguard.agent.hook" in done.stderr) == ("", True)
    assert "memguard.git" not in done.stderr
    assert not (repo.root / ".git/memguard/conversations").exists()


def test_one_call_gets_one_answer_and_the_next_call_its_own(bakery):
    bakery.write({f"{STORE}/tray.md": note("tray")})
    ids = ["first", "first", "second"]
    answers = [
        after(bakery, "Write", f"{STORE}/tray.md", transcript_path="t", tool_use_id=call_id)
        for call_id in ids
    ]
    assert list(map(bool, answers)) == [True, False, True]
    reply = {"last_assistant_message": "Should I go ahead?", "transcript_path": "t"}
    assert [bool(stop(bakery, prompt_id=call_id, **reply)) for call_id in ids] == [
        True,
        False,
        True,
    ]


def test_the_start_is_answered_once_and_again_at_a_later_resume(repo, monkeypatch):
    repo.commit(store("oven"))
    answered = []
    for seconds in (1009.9, 1010.1, 1100):
        monkeypatch.setattr("time.time", lambda seconds=seconds: seconds)
        answered.append(bool(hook(repo, "SessionStart", source="resume", transcript_path="t")))
    assert answered == [True, False, True]


def test_an_answer_that_cannot_be_remembered_is_given(bakery):
    bakery.write({".git/memguard/conversations": "in the way", f"{STORE}/tray.md": note("tray")})
    assert after(bakery, "Write", f"{STORE}/tray.md", transcript_path="t")


def permission(repo, path, **fields):
    call = {"tool_name": "Write", "permission_mode": "acceptEdits"} | fields
    return hook(repo, "PermissionRequest", tool_input={"file_path": f"{repo.root}/{path}"}, **call)


@pytest.mark.parametrize("path", [f"{STORE}/new.md", INDEX, f"{STORE}/team/new.md"])
def test_a_note_is_approved_as_it_is(bakery, path):
    approval = {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
    assert permission(bakery, path) == approval


@pytest.mark.parametrize(
    "path",
    [
        SHARED,
        "README.md",
        f"{STORE}-old/new.md",
        f"{STORE}/run.sh",
        f"{STORE}/CLAUDE.md",
        f"{STORE}/claude.local.md",
        f"{STORE}/.claude/commands/ship.md",
        f"{STORE}/../commands/ship.md",
        f"{STORE}/linked.md",
        f"{STORE}/elsewhere/ship.md",
        ".claude/commands/ship.md",
        ".agents/memory/no-store-is-here.md",
        f".claude/worktrees/task/{STORE}/new.md",
    ],
)
def test_nothing_else_is_approved(bakery, path):
    settings = f'stores = ["{STORE}", ".claude/commands"]\n'
    bakery.write(store("ship", folder=".claude/commands") | {".memguard.toml": settings})
    (bakery.root / STORE / "linked.md").symlink_to("../../CLAUDE.md")
    (bakery.root / STORE / "elsewhere").symlink_to("../commands")
    assert permission(bakery, path) == {}


@pytest.mark.parametrize(
    "fields", [{"permission_mode": "default"}, {"permission_mode": "plan"}, {"tool_name": "Bash"}]
)
def test_only_an_edit_is_approved_and_only_while_edits_are_accepted(bakery, fields):
    assert permission(bakery, INDEX, **fields) == {}


def test_in_a_worktree_only_its_own_store_is_approved(bakery):
    bakery.git("worktree", "add", "--quiet", "--detach", ".claude/worktrees/task")
    cwd = str(bakery.root / ".claude/worktrees/task")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CLAUDE_PROJECT_DIR", str(bakery.root))
        assert permission(bakery, f".claude/worktrees/task/{INDEX}", cwd=cwd)
        assert not permission(bakery, INDEX, cwd=cwd)


def test_the_verify_skills_commands_run(bakery):
    results = [bakery.run(*args) for _, *args in commands_in(PLUGIN / "skills/verify/SKILL.md")]
    assert [result.status for result in results] == [0, 0]
    assert "--confirm FILE" in results[-1].out
