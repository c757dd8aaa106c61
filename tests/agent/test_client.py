"""The hooks that `init --agent-hooks` registers, with the real client."""

import os
import sys

import pytest

from tests.client import Call, converse
from tests.support import INDEX, STORE, entry, guarded_store, note

GUARDS = (
    "[{when: reply, forbid: 'should i go ahead', unless: '^reason to ask:'},"
    " {when: command, forbid: 'touch forbidden'}]"
)
QUESTION = "All set.\nShould I go ahead?"


@pytest.fixture
def project(repo, offline):
    repo.write(guarded_store(GUARDS))
    assert repo.run("init", "--agent-hooks").status == 0
    repo.commit()
    return repo


def test_a_bad_note_draws_feedback(project):
    content = note("oven", "Preheat.\n", type="feedback")
    talk = converse(
        project.root,
        Call("Write", {"file_path": str(project.root / STORE / "oven.md"), "content": content}),
    )
    assert "reason-missing (oven.md)" in talk.heard(1)
    assert "note-unindexed" in talk.heard(1)


def test_a_forbidden_command_is_not_run(project):
    calls = (Call("Bash", {"command": f"touch {name}"}) for name in ("forbidden", "allowed"))
    talk = converse(project.root, *calls, tools=["Bash"])
    assert "it cost us a day" in talk.heard(1)
    assert {"forbidden", "allowed"} & set(project.contents()) == {"allowed"}


@pytest.mark.parametrize(
    ("replies", "turns"),
    [
        ([QUESTION, "Published."], 2),
        (["Published."], 1),
        ([f"Reason to ask: it costs money.\n{QUESTION}"], 1),
        ([QUESTION, QUESTION], 2),
    ],
    ids=["sent back", "no question", "the escape line", "the second pass"],
)
def test_a_reply_is_sent_back_once(project, replies, turns):
    talk = converse(project.root, *replies)
    assert (len(talk.requests), talk.out.strip()) == (turns, replies[-1])
    assert ("it cost us a day" in talk.heard()) == (turns == 2)


def test_a_guard_and_the_format_survive_the_clients_rewrite(project):
    path = project.root / STORE / "rule.md"
    before = project.run("status").out.count("  guard  ")
    calls = (
        Call("Read", {"file_path": str(path)}),
        Call("Write", {"file_path": str(path), "content": path.read_text() + "More.\n"}),
    )
    converse(project.root, *calls)
    assert "originSessionId" in path.read_text()
    assert project.run("status").out.count("  guard  ") == before == 2
    assert project.run("format", "--diff").out == ""


def test_a_teammate_without_memguard_is_not_disturbed(project, tmp_path):
    path = os.environ["PATH"].replace(os.path.dirname(sys.executable), "/none")
    talk = converse(project.clone(tmp_path / "teammate").root, QUESTION, env={"PATH": path})
    assert (talk.status, len(talk.requests), "memguard" in talk.err) == (0, 1, False)


@pytest.fixture
def bakery(project):
    text = note(
        "oven", "The heat is set in `src/oven.py`.\n", description="Never above 250 degrees"
    )
    files = {f"{STORE}/oven.md": text, INDEX: project.read(INDEX) + entry("oven")}
    project.commit(files | {"src/oven.py": "heat = 220\n"})
    return project


def test_the_agent_is_told_at_stop_what_it_made_stale(bakery):
    move = "git mv src/oven.py src/stove.py && git commit -q --no-verify -m Rename"
    talk = converse(bakery.root, Call("Bash", {"command": move}), "Moved.", "Fine.", tools=["Bash"])
    assert "made 1 note stale" not in talk.heard(1)
    for part in ("made 1 note stale", "The heat is set in", "renamed to `src/stove.py`"):
        assert part in talk.heard(2)
    assert (len(talk.requests), talk.out.strip()) == (3, "Fine.")


def test_a_note_is_recalled_once_for_the_agent_and_once_for_its_subagent(bakery):
    read = Call("Read", {"file_path": str(bakery.root / "src/oven.py")})
    task = {"description": "Look", "prompt": "Look at the oven", "run_in_background": False}
    talk = converse(bakery.root, read, read, Call("Agent", task), read, "Seen.", "Done.")
    times_heard = [talk.heard(turn).count("Never above 250 degrees") for turn in range(6)]
    assert times_heard == [0, 1, 1, 0, 1, 1]


def test_a_note_is_recalled_again_after_a_compaction(bakery):
    read = Call("Read", {"file_path": str(bakery.root / "src/oven.py")})
    converse(bakery.root, read)
    converse(bakery.root, "A summary.", prompt="/compact", flags=["--continue"])
    talk = converse(bakery.root, read, flags=["--continue"])
    assert [talk.heard(turn).count("Never above 250 degrees") for turn in (0, 1)] == [0, 1]


def test_the_agent_is_asked_to_cite_a_new_note_and_to_read_changed_evidence(bakery):
    bakery.run("verify", "--confirm", f"{STORE}/oven.md", "--cite", "8=src/oven.py:1")
    bakery.commit()
    content = note("tray", "`src/oven.py` has no timer.\n")
    calls = (
        Call("Write", {"file_path": str(bakery.root / STORE / "tray.md"), "content": content}),
        Call("Bash", {"command": "echo 'heat = 260' > src/oven.py"}),
    )
    talk = converse(bakery.root, *calls, "Raised.", "Read again.", tools=["Bash"])
    assert f"verify --confirm {STORE}/tray.md --cite" in talk.heard(1)
    assert "is cited for 1 statement" not in talk.heard(2)
    for part in ("is cited for 1 statement", "The heat is set in", "+ heat = 260"):
        assert part in talk.heard(3)
    assert (len(talk.requests), talk.out.strip()) == (4, "Read again.")
