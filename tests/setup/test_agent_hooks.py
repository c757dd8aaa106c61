"""What `init` registers with the client, and how that command fares in sh and in PowerShell."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agent.calls import RELEASED_HOOK
from tests.setup.test_init import UNCHANGED
from tests.support import (
    Repo,
    Result,
    built_once,
    guarded_store,
    needs_shared_settings,
    needs_shell_scripts,
    not_on_windows,
    store,
    tool,
)

SHARED, LOCAL = ".claude/settings.json", ".claude/settings.local.json"
COMMAND = "memguard hook; exit 0"
SCRIPTS = Path(sys.executable).parent.as_posix()
SH = [shutil.which("sh"), "-c"]  # On Windows, it is that of Git Bash.
names_the_script = not_on_windows("the script is `memguard.exe`")
FORBIDDEN = {
    "hook_event_name": "PreToolUse",
    "tool_name": "PowerShell",
    "tool_input": {"command": "npm install"},
}


@pytest.fixture
@built_once
def project(repo):
    repo.write(guarded_store("{when: command, forbid: 'npm install'}"))
    init(repo, "--agent-hooks")
    repo.commit()
    return repo


@pytest.fixture(params=["sh", pytest.param("PowerShell", marks=pytest.mark.slow)])
def shell(request):
    if request.param == "sh":
        return SH
    request.getfixturevalue("offline")
    return [tool("powershell/bin/pwsh"), "-NoProfile", "-NonInteractive", "-Command"]


def init(repo, *flags):
    result = repo.run("init", *flags)
    assert result.status == 0, result
    assert repo.run("init", *flags).out.startswith(UNCHANGED)
    return result.out


def hooks_in(repo, path):
    return json.loads(repo.read(path))["hooks"]


def command_in(repo, path):
    return hooks_in(repo, path)["PreToolUse"][0]["hooks"][0]["command"]


def run_hook(shell, command, folder, call):
    done = subprocess.run(
        [*shell, command],
        cwd=folder,
        input=json.dumps({"cwd": str(folder)} | call),
        capture_output=True,
        encoding="utf-8",
    )
    return Result(done.returncode, done.stdout, done.stderr)


def decision(result):
    assert result.status == 0, result
    return json.loads(result.out)["hookSpecificOutput"]["permissionDecision"]


def take_memguard_off_path(monkeypatch):
    folders = os.environ["PATH"].split(os.pathsep)
    others = [folder for folder in folders if not shutil.which("memguard", path=folder)]
    monkeypatch.setenv("PATH", os.pathsep.join(others))


def test_a_denial_gets_through_from_a_subfolder(project, shell):
    project.write({"src/oven.py": ""})
    call = FORBIDDEN | {"tool_input": {"command": "npm install café"}}
    result = run_hook(shell, command_in(project, LOCAL), project.root / "src", call)
    assert decision(result) == "deny"
    assert (
        "npm install café"
        in json.loads(result.out)["hookSpecificOutput"]["permissionDecisionReason"]
    )


@pytest.mark.parametrize("program", [None, "echo Traceback >&2; exit 2", "kill -KILL $$"])
@needs_shell_scripts
def test_a_missing_or_broken_program_denies_nothing(project, shell, program, tmp_path, monkeypatch):
    take_memguard_off_path(monkeypatch)
    if program:
        (tmp_path / "memguard").write_text(f"#!/bin/sh\n{program}\n")
        (tmp_path / "memguard").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    result = run_hook(shell, command_in(project, SHARED), project.root, FORBIDDEN)
    assert (result.status, result.out) == (0, "")


@pytest.mark.parametrize(
    ("call", "settings"),
    [
        (FORBIDDEN, "stores = ["),
        (FORBIDDEN | {"hook_event_name": "SomethingNew"}, ""),
        (FORBIDDEN | {"hook_event_name": "preToolUse", "cursor_version": "3"}, ""),
        ({"toolName": "bash", "toolArgs": '{"command": "npm install"}', "timestamp": 1}, ""),
        (FORBIDDEN | {"tool_input": '{"command": "npm install"}'}, ""),
    ],
    ids=["bad settings", "an unknown event", "Cursor's", "Copilot's own", "arguments as text"],
)
def test_what_the_hook_cannot_judge_is_not_denied(project, call, settings):
    project.write({".memguard.toml": settings})
    result = run_hook(SH, command_in(project, SHARED), project.root, call)
    assert (result.status, result.out) == (0, "")


@names_the_script
def test_a_memguard_that_is_not_on_path(project, shell, tmp_path, monkeypatch):
    scripts = tmp_path / "Zoë's  tools’ $(x); `a` & (b) #1" / "bin"
    scripts.mkdir(parents=True)
    (scripts / "memguard").symlink_to(f"{SCRIPTS}/memguard")
    take_memguard_off_path(monkeypatch)
    monkeypatch.setattr("sys.executable", str(scripts / "python"))
    init(project)
    assert project.git("status", "--short") == ""
    assert decision(run_hook(shell, command_in(project, LOCAL), project.root, FORBIDDEN)) == "deny"


@names_the_script
def test_the_local_command_follows_memguard_to_a_new_place(project, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        take_memguard_off_path(patch)
        for place in ("first", "second"):
            (tmp_path / place).mkdir()
            (tmp_path / place / "memguard").symlink_to(f"{SCRIPTS}/memguard")
            patch.setattr("sys.executable", str(tmp_path / place / "python"))
            init(project)
            assert project.read(LOCAL).count(f"{tmp_path}/{place}/{COMMAND}") == 5
    (tmp_path / "second/memguard").unlink()
    init(project)
    assert hooks_in(project, LOCAL) == hooks_in(project, SHARED)


def test_tracked_local_settings_get_no_path_and_init_says_so(project, monkeypatch):
    project.git("add", "--force", LOCAL)
    project.commit()
    take_memguard_off_path(monkeypatch)
    assert f"Put {SCRIPTS} on PATH" in project.run("init").out
    assert project.git("status", "--short") == ""


def test_a_teammate_gets_the_local_copy_without_the_flag(project, tmp_path):
    clone = project.clone(tmp_path / "teammate")
    init(clone)
    assert hooks_in(clone, LOCAL) == hooks_in(clone, SHARED)
    assert hooks_in(clone, LOCAL)["PreToolUse"][0]["matcher"] == "Bash|PowerShell"
    assert clone.git("status", "--short") == ""


def test_nobody_gets_hooks_unasked(repo):
    repo.write({SHARED: '{"hooks": {"Stop": [{"hooks": [{"command": "lint"}]}]}}'})
    init(repo)
    assert "hook" not in repo.read(LOCAL).replace(repo.root.parent.name, "")
    assert "memguard" not in repo.read(SHARED)


@names_the_script
def test_the_released_command_still_works_also_off_path(project, monkeypatch):
    take_memguard_off_path(monkeypatch)
    project.git("config", "memguard.path", f"{SCRIPTS}/memguard")
    assert decision(run_hook(SH, RELEASED_HOOK, project.root, FORBIDDEN)) == "deny"


@pytest.mark.parametrize(
    ("own", "local"),
    [("uv run memguard hook", f"uv run {COMMAND}"), (".venv/bin/memguard hook", COMMAND)],
)
def test_a_command_of_the_teams_own_is_copied_if_it_works_in_a_subfolder(repo, own, local):
    repo.write({SHARED: json.dumps({"hooks": {"PreToolUse": [{"hooks": [{"command": own}]}]}})})
    init(repo)
    assert (command_in(repo, SHARED), command_in(repo, LOCAL)) == (own, local)


@needs_shared_settings
def test_in_a_worktree_the_copy_goes_to_the_main_checkout(repo, tmp_path):
    repo.commit({"README.md": "# Bakery\n"})
    worktree = Repo(tmp_path / "worktree")
    repo.git("worktree", "add", "--quiet", "--detach", str(worktree.root))
    init(worktree, "--agent-hooks")
    assert hooks_in(repo, LOCAL) == hooks_in(worktree, SHARED)
    assert repo.git("status", "--short") == ""


def registered_at_stop(repo, hook):
    repo.write({SHARED: json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}})})
    init(repo, "--agent-hooks")
    return [group["hooks"][0] for group in hooks_in(repo, SHARED)["Stop"]]


@pytest.mark.parametrize(
    "command",
    [
        "memguard check >&2 || { echo 'memory hook failed' >&2; exit 2; }",
        "memguard check # not memguard hook",
        "echo memguard hook",
        "notify 'run memguard hook later'",
        "not-memguard hook",
        "memguard hook-up",
        "memguard check && git hook run pre-commit",
    ],
)
def test_someone_elses_hook_is_not_taken_for_ours(repo, command):
    at_stop = registered_at_stop(repo, {"command": command})
    assert [hook["command"] for hook in at_stop] == [command, COMMAND]
    assert (command_in(repo, SHARED), command_in(repo, LOCAL)) == (COMMAND, COMMAND)


@pytest.mark.parametrize(
    ("hook", "copy"),
    [
        ({"command": "memguard", "args": ["hook"]}, COMMAND),
        ({"command": "uv", "args": ["run", "memguard", "hook"]}, f"uv run {COMMAND}"),
        ({"command": "uv run memguard hook;"}, f"uv run {COMMAND}"),
        ({"command": f"python -m {COMMAND}"}, f"python -m {COMMAND}"),
        ({"command": "cd tools && A=1 uvx memguard hook"}, COMMAND),
        ({"command": '"$HOME/bin/memguard" hook'}, '"$HOME/bin/memguard" hook; exit 0'),
        ({"command": "uv run memguard hook || exit 0"}, f"uv run {COMMAND}"),
        (
            {"command": "uvx --from a#subdirectory=b memguard hook"},
            f"uvx --from a#subdirectory=b {COMMAND}",
        ),
        ({"command": "scripts/memguard.sh hook"}, "scripts/memguard.sh hook; exit 0"),
        ({"command": "uv run memguard hook || true"}, f"uv run {COMMAND}"),
        ({"command": "uv run memguard hook # the agent's hook"}, COMMAND),
        ({"command": "memguard hook || exit 2"}, COMMAND),
        ({"command": "npm test && memguard hook"}, COMMAND),
        ({"command": "exec uv run memguard hook"}, COMMAND),
        ({"command": "# Ours.\nmemguard hook # It checks."}, COMMAND),
        ({"command": "sh -c 'memguard hook'"}, COMMAND),
    ],
)
def test_the_teams_own_hook_stays_and_its_copies_cannot_fail(repo, hook, copy):
    assert registered_at_stop(repo, hook) == [hook]
    assert command_in(repo, SHARED) == copy
    for [group] in hooks_in(repo, LOCAL).values():
        [local] = group["hooks"]
        assert local["command"].endswith("; exit 0")
        assert "args" not in local


@pytest.mark.parametrize(("start", "is_told"), [("cd tools && uv run ", True), ("uv run ", False)])
def test_init_says_when_it_cannot_copy_a_command(repo, start, is_told):
    hooks = {"Stop": [{"hooks": [{"command": f"{start}memguard hook"}]}]}
    repo.write({SHARED: json.dumps({"hooks": hooks})})
    assert ("more than one call" in repo.run("init", "--agent-hooks", "--dry-run").out) == is_told


@pytest.mark.parametrize(
    ("start", "is_found"), [(". .venv/bin/activate && ", True), ("PATH=bin ", True), ("", False)]
)
def test_status_trusts_a_command_that_sets_its_own_path(repo, start, is_found):
    hooks = {"Stop": [{"hooks": [{"command": f"{start}only-there run memguard hook"}]}]}
    repo.commit(store("oven") | {SHARED: json.dumps({"hooks": hooks})})
    assert ("put its program on PATH" not in repo.run("status").out) == is_found
