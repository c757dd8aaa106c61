"""`memguard hook`, called as the client calls it."""

import json
import subprocess

import pytest

from tests.agent.calls import after, hook
from tests.support import INDEX, STORE, Repo, entry, guarded_store, note, store
from tests.tokens import TOKEN

NOTE = f"{STORE}/oven.md"


def test_a_written_note_gets_its_own_new_findings(wired):
    text = (
        "Start Redis before the API tests, as the fixture waits for it without any timeout at "
        "all.\n"
    )
    wired.commit(
        store(tray=text) | {f"{STORE}/old.md": "Broken", ".memguard.toml": "[budget]\nlines = 1"}
    )
    wired.write({NOTE: note("tray", f"{text}{TOKEN}\n", description="Testing")})
    said = after(wired, "Write", NOTE)
    for rule in ("secret", "note-unindexed", "note-duplicate", "description-vague", "budget-near"):
        assert f"- {rule} " in said
    assert not [word for word in (TOKEN, "old.md", "untracked") if word in said]


def test_a_compaction_that_loses_an_entry_is_told(wired):
    wired.commit(store("oven", "tray"))
    wired.write({INDEX: entry("tray")})
    assert "note-delisted (oven.md)" in after(wired, "Edit", INDEX)


@pytest.mark.parametrize("path", [NOTE, INDEX, "README.md", "a.py", "../elsewhere/memory/a.md"])
@pytest.mark.parametrize("tool", ["Write", "Read"])
def test_silence(wired, tool, path):
    wired.write(store("oven") | {"README.md": "x", "a.py": "x"})
    assert after(wired, tool, path) == ""


def test_reading_a_stale_note_tells_where_the_file_went(wired):
    wired.commit(store("tray", oven="See `src/bake.py`.\n") | {"src/bake.py": "x"})
    wired.commit({"src/bake.py": None, "src/roast.py": "x"})
    assert "was renamed to `src/roast.py`" in after(wired, "Read", NOTE)
    assert after(wired, "Read", f"{STORE}/tray.md") == ""


def test_the_start_is_quiet_unless_memory_is_missing(repo):
    assert hook(repo, "SessionStart") == {}
    repo.commit(store(*(f"n{number}" for number in range(203))))
    assert "is not loaded" in hook(repo, "SessionStart")["additionalContext"]
    repo.write(
        {".claude/settings.local.json": json.dumps({"autoMemoryDirectory": str(repo.root / STORE)})}
    )
    assert "3 entries" in hook(repo, "SessionStart")["additionalContext"]
    repo.write({"CLAUDE.md": f"@{INDEX}"})
    assert hook(repo, "SessionStart") == {}


@pytest.mark.parametrize(
    ("command", "is_denied"),
    [
        ("cd web && NPM install", True),
        ("echo ok # allowed\nnpm install", True),
        ("npm \\\ninstall", True),
        ("pnpm install", False),
        ("npm install # allowed", False),
    ],
)
def test_a_command_guard(wired, command, is_denied):
    files = guarded_store(r"{when: command, forbid: '\bnpm +install', unless: '# allowed'}")
    wired.commit({path.replace(STORE, "docs/team"): text for path, text in files.items()})
    answer = hook(wired, "PreToolUse", tool_name="Bash", tool_input={"command": command})
    assert (answer.get("permissionDecision") == "deny") == is_denied
    assert hook(wired, "Stop", last_assistant_message=command) == {}


@pytest.mark.parametrize("call", ["", "[]", "{", '{"hook_event_name": "Stop", "cwd": 1}'])
def test_its_own_failure_is_one_line_and_status_0(call):
    done = subprocess.run(["memguard", "hook"], input=call, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (0, "", 1)


def test_input_that_never_ends():
    with subprocess.Popen(
        ["memguard", "hook"], stdin=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert (process.wait(), b"took too long" in process.stderr.read()) == (0, True)


SUBAGENT, PACKAGE = ".claude/agent-memory/kit-tester", f"libs/ui/{STORE}"


@pytest.mark.parametrize(
    ("folder", "agent_type", "cwd", "command", "is_bound"),
    [
        (SUBAGENT, "kit:tester", "", "yarn add a", True),
        (SUBAGENT, "writer", "", "yarn add a", False),
        (SUBAGENT, None, "", "yarn add a", False),
        (STORE, "writer", "", "yarn add a", True),
        (PACKAGE, None, "libs/ui", "yarn add a", True),
        (PACKAGE, None, "", "yarn add a", False),
        (PACKAGE, None, "", "cd libs && cd 'ui' && yarn add a", True),
        (PACKAGE, None, "", "yarn add a --cwd libs/ui", True),
        (PACKAGE, None, "libs/ui", "cd ../core; yarn add a", False),
        (PACKAGE, None, "", "(cd libs/ui && yarn build); yarn add a", False),
        (PACKAGE, None, "", "yarn add a && cd libs/ui", False),
        (PACKAGE, None, "", "echo 'a; cd b'; (cd libs/ui && yarn add a)", True),
    ],
)
def test_whom_a_guard_binds(repo, folder, agent_type, cwd, command, is_bound):
    files = guarded_store("[{when: command, forbid: yarn add}, {when: reply, forbid: yarn add}]")
    repo.commit({path.replace(STORE, folder): text for path, text in files.items()})
    caller = {"cwd": str(repo.root / cwd), "agent_type": agent_type}
    assert bool(hook(repo, "PreToolUse", tool_input={"command": command}, **caller)) == is_bound
    if command == "yarn add a":
        event = "SubagentStop" if agent_type else "Stop"
        assert bool(hook(repo, event, last_assistant_message=command, **caller)) == is_bound


def test_the_agent_is_told_how_sure_it_is_that_a_note_is_stale(wired):
    wired.commit({"conf/app.ini": "[app]\n", "src/oven.py": "heat = 1\n"})
    wired.commit(store(app="See `app.ini`.\n", oven="The heat is set in `src/oven.py`.\n"))
    wired.commit({"conf/app.ini": None, "src/oven.py": None})
    assert "is likely out of date" in after(wired, "Read", f"{STORE}/app.md")
    assert "is out of date" in after(wired, "Read", NOTE)


@pytest.mark.parametrize("place", ["linked", "repo/.claude/worktrees/linked"])
def test_a_note_in_another_worktree_is_judged_there(wired, tmp_path, place):
    wired.commit(store(oven="See `src/bake.py`.\n") | {"src/bake.py": "x"})
    wired.commit({"src/bake.py": None})
    wired.git("worktree", "add", "--quiet", str(tmp_path / place))
    linked = Repo(tmp_path / place)
    assert "is out of date" in after(wired, "Read", linked.root / NOTE)
    assert "is out of date" in after(linked, "Read", wired.root / NOTE)
    linked.commit({"src/bake.py": "x"})
    assert after(wired, "Read", linked.root / NOTE) == ""
    stranger = wired.clone(tmp_path / "stranger")
    assert after(wired, "Read", stranger.root / NOTE) == ""


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("{", "not JSON"),
        ("[]", "not a JSON object"),
        ("{}", "with a `hook_event_name`"),
        ('{"hook_event_name": "Stop", "cwd": 1}', "`cwd` is not"),
        ('{"hook_event_name": "PreToolUse", "tool_input": "ls"}', "`tool_input` is not"),
    ],
)
def test_a_malformed_call_is_named(repo, call, cause):
    assert cause in repo.run_apart("hook", stdin=call).err
