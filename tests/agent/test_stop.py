"""At Stop, the agent hears once of what its own changes did to the memory."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.agent.calls import damage_the_state, hook, stop
from tests.support import INDEX, STORE, Repo, entry, guarded_store, note, store
from tests.tokens import TOKEN

FILES = store(
    oven="Preheat first. The heat is set in `src/oven.py`.\n",
    tray="Trays are counted in `src/tray.py`.\n",
    dough="Always call `knead_dough()` first.\n",
    salt="Salt is weighed by `weigh_salt()`.\n",
) | {
    "src/oven.py": "heat = 220\n",
    "src/tray.py": "trays = 4\n",
    "src/dough.py": "def knead_dough():\n    pass\n\n\ndef weigh_salt():\n    pass\n",
}


@pytest.fixture
def bakery(wired):
    wired.commit(FILES)
    return wired


@pytest.fixture
def started(bakery):
    hook(bakery, "SessionStart", source="startup")
    return bakery


def notes_in(reason):
    return [name for name in ("oven", "tray", "dough", "salt", "rye") if f"/{name}.md" in reason]


def test_a_move_is_told_once_with_sentence_successor_and_next_step(started):
    started.git("mv", "src/oven.py", "src/stove.py")
    reason = stop(started)
    assert notes_in(reason) == ["oven"]
    for part in ("The heat is set in `src/oven.py`.", "`src/stove.py`", "`memguard fix --rule"):
        assert part in reason
    assert stop(started) == ""
    started.commit({"src/tray.py": None})
    assert notes_in(stop(started)) == ["tray"]


def test_nothing_to_tell(started):
    assert stop(started) == ""
    started.commit({"src/oven.py": "heat = 230\n", "README.md": "Bread\n"})
    started.git("mv", "src/tray.py", "src/rack.py")
    started.run("fix")
    assert stop(started) == ""


@pytest.mark.parametrize("commits", [False, True])
def test_a_deletion_a_lost_name_and_an_unlisted_note(started, commits):
    code = {"src/oven.py": None, "src/dough.py": "def weigh_salt():\n    pass\n"}
    started.write(code | {f"{STORE}/rye.md": note("rye")})
    started.write({f"{STORE}/pan.md": note("pan"), INDEX: started.read(INDEX) + entry("pan")})
    if commits:
        started.commit()
    reason = stop(started)
    assert notes_in(reason) == ["oven", "dough", "rye"]
    assert "made 2 notes stale" in reason
    assert "left 1 new note unlisted" in reason


@pytest.mark.parametrize("agent_commits", [False, True])
def test_what_was_there_before_is_not_its_business(bakery, agent_commits):
    bakery.commit({"src/oven.py": None})
    users_work = {"src/tray.py": None, "src/dough.py": "def weigh_salt():\n    pass\n"}
    bakery.write(users_work | {f"{STORE}/rye.md": note("rye")})
    hook(bakery, "SessionStart")
    bakery.write({"src/dough.py": "flour = 1\n"})
    if agent_commits:
        bakery.commit()
    assert notes_in(stop(bakery)) == ["salt"]


@pytest.mark.parametrize("flags", [["--no-rebase", "--no-edit"], ["--rebase"]])
def test_what_a_pull_brings_is_not_its_business(bakery, tmp_path, flags):
    clone = bakery.clone(tmp_path / "clone")
    hook(clone, "SessionStart")
    clone.commit({"src/oven.py": None})
    theirs = {"src/tray.py": None, "src/dough.py": "x = 1\n", f"{STORE}/rye.md": note("rye")}
    bakery.commit(theirs)
    clone.git("pull", "--quiet", *flags)
    assert notes_in(stop(clone)) == ["oven"]


def test_a_merge_that_is_not_concluded_is_not_its_business(bakery):
    bakery.git("switch", "--quiet", "-c", "theirs")
    bakery.commit({"src/tray.py": None, "src/dough.py": "x = 1\n", f"{STORE}/rye.md": note("rye")})
    bakery.git("switch", "--quiet", "main")
    hook(bakery, "SessionStart")
    bakery.git("merge", "--no-ff", "--no-commit", "theirs")
    bakery.write({"src/oven.py": None})
    assert notes_in(stop(bakery)) == ["oven"]


def test_what_another_branch_has_is_not_its_business(bakery):
    bakery.git("switch", "--quiet", "-c", "earlier")
    bakery.commit({"src/tray.py": None, f"{STORE}/rye.md": note("rye")})
    bakery.git("switch", "--quiet", "main")
    hook(bakery, "SessionStart")
    bakery.git("switch", "--quiet", "earlier")
    assert stop(bakery) == ""
    bakery.commit({"src/oven.py": None})
    assert notes_in(stop(bakery)) == ["oven"]


@pytest.mark.parametrize("command", ["commit --amend --no-edit", "reset --soft HEAD~"])
def test_reopening_the_users_commit_does_not_make_it_the_agents(bakery, command):
    bakery.commit({"src/tray.py": None})
    hook(bakery, "SessionStart")
    bakery.stage({"src/oven.py": None})
    bakery.git(*command.split())
    assert notes_in(stop(bakery)) == ["oven"]


def test_before_the_first_commit(wired):
    hook(wired, "SessionStart")
    wired.commit(FILES | {f"{STORE}/rye.md": note("rye")})
    wired.commit({"src/oven.py": None})
    assert notes_in(stop(wired)) == ["oven", "rye"]


def test_what_the_user_does_between_turns_is_not_its_business(started):
    started.write({"src/dough.py": None})
    hook(started, "UserPromptSubmit")
    assert stop(started) == ""
    started.commit({"src/tray.py": None})
    assert hook(started, "UserPromptSubmit") == {}
    started.write({"src/oven.py": None})
    assert notes_in(stop(started)) == ["oven"]


def test_an_interrupted_turn_is_told_at_the_next_stop(started):
    hook(started, "UserPromptSubmit")
    started.write({"src/oven.py": None})
    hook(started, "UserPromptSubmit")
    assert notes_in(stop(started)) == ["oven"]


def test_the_second_pass_is_silent_and_loses_nothing(started):
    started.write({"src/oven.py": None})
    assert stop(started, stop_hook_active=True) == ""
    assert hook(started, "SubagentStop", last_assistant_message="Done.") == {}
    hook(started, "UserPromptSubmit")
    assert notes_in(stop(started, last_assistant_message="")) == ["oven"]


@pytest.mark.parametrize("source", ["resume", "compact"])
def test_the_baseline_is_kept(started, source):
    started.commit({"src/oven.py": None})
    hook(started, "SessionStart", source=source)
    hook(started, "SessionStart", session_id="second", source="startup")
    assert stop(started, session_id="second") == ""
    assert notes_in(stop(started)) == ["oven"]


def test_a_guard_and_a_stale_note_are_told_together(bakery):
    bakery.commit(
        {f"{STORE}/rule.md": guarded_store("{when: reply, forbid: Done}")[f"{STORE}/rule.md"]}
    )
    hook(bakery, "SessionStart")
    bakery.write({"src/oven.py": None})
    reason = stop(bakery)
    assert ("it cost us a day" in reason, notes_in(reason)) == (True, ["oven"])


def test_a_changed_value_and_a_lost_command(wired):
    bodies = {"oven": "`MAX_HEAT` is 220.\n", "tray": "Run `npm run wash:trays`.\n"}
    package = json.dumps({"scripts": {"wash:trays": "x"}})
    wired.commit(store(**bodies) | {"oven.py": "MAX_HEAT = 220\n", "package.json": package})
    hook(wired, "SessionStart")
    wired.write({"oven.py": "MAX_HEAT = 250\n"})
    assert notes_in(stop(wired)) == ["oven"]
    wired.commit({"package.json": "{}"})
    assert notes_in(stop(wired)) == ["tray"]


def test_instruction_files_count_too(repo):
    text = "Read [the guide](docs/guide.md), and [the plan](docs/plan.md).\n"
    repo.commit({"AGENTS.md": text, "docs/guide.md": "Guide\n", "docs/plan.md": "Plan\n"})
    repo.write({"docs/plan.md": None})
    hook(repo, "SessionStart")
    repo.write({"docs/guide.md": None})
    [finding] = [line for line in stop(repo).splitlines() if line.startswith("- ")]
    assert finding.startswith("- `AGENTS.md`, line 1: `docs/guide.md`")


def test_the_message_is_bounded_and_masked(wired):
    bodies = {f"n{number}": f"Give {TOKEN} to `src/oven.py`.\n" for number in range(12)}
    wired.commit(store(**bodies) | {"src/oven.py": "heat = 220\n"})
    hook(wired, "SessionStart")
    wired.write({"src/oven.py": None})
    reason = stop(wired)
    assert (reason.count("It says: "), "- 4 more" in reason, TOKEN in reason) == (8, True, False)


def test_a_worktree_that_the_agent_enters(started, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(started.root))
    started.git("worktree", "add", "--quiet", str(tmp_path / "linked"))
    linked = Repo(tmp_path / "linked")
    hook(linked, "PreToolUse", tool_input={"command": "rm src/oven.py"})
    linked.commit({"src/oven.py": None})
    assert notes_in(stop(linked)) == ["oven"]


@pytest.mark.parametrize("session_id", ["../../../escaped", "x" * 5000, "a\0\ud800", 7])
def test_a_session_id_is_never_a_path(bakery, session_id):
    hook(bakery, "SessionStart", session_id=session_id)
    bakery.write({"src/oven.py": None})
    assert notes_in(stop(bakery, session_id=session_id)) == ["oven"]
    assert bakery.git("status", "--short") == "D src/oven.py"
    assert len(os.listdir(bakery.root / ".git/memguard/conversations")) == 1


@pytest.mark.parametrize(
    "harm", [damage_the_state, lambda repo: shutil.rmtree(repo.root / ".git/memguard")]
)
def test_without_its_state_it_blames_nobody_and_starts_again(started, harm):
    started.write({"src/tray.py": None})
    harm(started)
    assert stop(started) == ""
    started.write({"src/oven.py": None})
    assert notes_in(stop(started)) == ["oven"]


def test_of_parallel_hooks_one_speaks(started):
    started.write({"src/oven.py": None})
    call = json.dumps({"hook_event_name": "Stop", "session_id": "first"})
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: started.run_apart("hook", stdin=call), range(3)))
    assert sorted(notes_in(result.out + result.err) for result in results) == [[], [], ["oven"]]


def test_old_conversations_are_removed(started):
    conversations = started.root / ".git/memguard/conversations"
    [old] = conversations.iterdir()
    hook(started, "SessionStart", session_id="second")
    os.utime(old, (0, 0))
    hook(started, "SessionStart", session_id="third")
    assert (old.exists(), len(list(conversations.iterdir()))) == (False, 2)
