"""Verification reaches the agent, the reviewer and whoever runs `review` or `status`."""

import json
import subprocess
import sys

import pytest

from tests.agent.calls import after, hook, stop
from tests.agent.test_mcp import session
from tests.support import INDEX, PROJECT, STORE, entry, needs_terminal, note, store
from tests.tokens import TOKEN
from tests.verify.shop import CODE, NOTE, REFUND, SUCCESS, TIMEOUT, confirm, due, edit

NEW = f"{STORE}/retry.md"
ABOUT_CODE = note("retry", f"Nothing in `{CODE}` retries.\n")
DIFF = ("- return post(card, timeout=15)", "+ return post(card, timeout=60)")


def wait_longer(repo):
    edit(repo, CODE, "15", "60")


def comment(repo):
    return repo.run("check", "--since", "HEAD", "--format", "markdown").out


def test_the_loop_over_mcp(shop):
    wait_longer(shop)
    _, (asked, refused, confirmed, again, done) = session(
        shop,
        ("verify", {"since": "HEAD"}),
        ("confirm", {"path": "pay", "cite": [f"{TIMEOUT}={CODE}:99"]}),
        ("confirm", {"path": "pay", "cite": [f"{TIMEOUT}={CODE}:5"]}),
        ("confirm", {"path": "pay"}),
        ("verify", {"path": "pay"}),
    )
    assert all(line in asked[1] for line in DIFF)
    assert [failed for failed, _ in (refused, confirmed, again)] == [True, False, False]
    assert "up to date" in again[1]
    assert done[1].startswith("Nothing is due")


def test_a_read_only_server_cannot_confirm(shop):
    tools, _ = session(shop, flags=["--read-only"])
    assert {"verify", "confirm"} & set(tools) == {"verify"}


def test_the_comment_shows_changed_evidence_and_then_the_confirmation(shop):
    wait_longer(shop)
    text = comment(shop)
    assert "edits the evidence for 1 statement" in text.splitlines()[0]
    for part in (*DIFF, "A charge gives up after 15 seconds.", "verify --format prompt --since"):
        assert part in text
    assert "Confirmed" not in text
    confirm(shop)
    text = comment(shop)
    assert f"**Confirmed as true by this change:**\n\n- `{NOTE}`: 4 lines true, 2 with" in text
    assert "Still true?" not in text


def test_the_comment_stays_short(wired):
    code = "".join(f"size_{number} = 1\n" for number in range(12))
    wired.commit(store(pay=code.replace("=", "is")) | {CODE: code})
    confirm(wired, *(f"{8 + n}={CODE}:{1 + n}" for n in range(12)), f"8={CODE}:2", f"8={CODE}:3")
    wired.commit()
    wired.write({CODE: code.replace("= 1", "= 2")})
    text = comment(wired)
    assert text.count("```diff") == 3
    assert "and 1 more citation" in text
    assert f"- Also `{NOTE}:11`" in text


@pytest.mark.parametrize("form", ["markdown", "prompt"])
def test_a_record_replaces_the_guess_from_file_names(shop, form):
    shop.commit({NEW: ABOUT_CODE, INDEX: shop.read(INDEX) + entry("retry")})

    def is_named():
        edit(shop, CODE, "import ", "import os, ")
        return "retry.md" in shop.run("check", "--since", "HEAD", "--format", form).out

    assert is_named()
    confirm(shop, path=NEW)
    shop.commit()
    assert is_named()  # Nothing is cited.
    confirm(shop, f"8={CODE}:5", path=NEW)
    shop.commit()
    assert not is_named()
    shop.commit({NEW: f"{ABOUT_CODE}\nNobody has read this.\n"})
    assert is_named()


def test_whoever_reads_a_note_hears_of_its_changed_evidence(shop):
    calls = ("read", {"path": "pay"}), ("check", {}), ("search", {"query": "charge"})

    def answers():
        texts = [text for _, text in session(shop, *calls)[1]]
        return [*texts, after(shop, "Read", NOTE), shop.run("check").out]

    wait_longer(shop)
    read, checked, found, hooked, summary = answers()
    assert all(f"`{NOTE}`, line {TIMEOUT}" in text for text in (read, checked, hooked))
    assert "[evidence changed]" in found
    assert "1 with changed evidence (see `memguard verify`)" in summary
    confirm(shop)
    assert not any("changed" in text for text in answers())


def test_the_check_prompt_shows_the_cited_lines_and_no_search_of_the_diff(shop):
    shop.commit({NOTE: shop.read(NOTE).replace("A refund", "`refund_card()`")})
    shop.commit({CODE: shop.read(CODE).replace("def refund", "def refund_card")})
    confirm(shop, f"{SUCCESS}={CODE}:8")
    shop.commit()
    edit(shop, CODE, "def refund_card", "def repay_card")
    text = shop.run("check", "--since", "HEAD", "--format", "prompt").out
    assert "stale-symbol" in text
    assert text.count("def repay_card(card):") == 1


@pytest.mark.parametrize("commits", [False, True])
def test_at_stop_the_agent_is_asked_once_to_read_again(shop, commits):
    hook(shop, "SessionStart", source="startup")
    edit(shop, CODE, "import http", "import http\nimport os")
    assert stop(shop) == ""
    wait_longer(shop)
    if commits:
        shop.commit()
    reason = stop(shop)
    for part in (*DIFF, "A charge gives up", f"verify --confirm {NOTE}"):
        assert part in reason
    assert "refund" not in reason
    edit(shop, CODE, "60", "90")
    assert stop(shop) == ""


def test_at_stop_nothing_is_said_of_the_users_change_or_of_what_was_confirmed(shop):
    wait_longer(shop)
    hook(shop, "SessionStart", source="startup")
    edit(shop, CODE, "import http", "import os")
    assert stop(shop) == ""
    edit(shop, CODE, "True", "False")
    confirm(shop)
    assert stop(shop) == ""


def test_at_stop_each_statement_that_cites_the_same_line_is_named(shop):
    confirm(shop, f"{SUCCESS}={CODE}:5")
    shop.commit()
    hook(shop, "SessionStart", source="startup")
    wait_longer(shop)
    assert "is cited for 2 statements" in stop(shop)


def test_at_stop_a_secret_in_the_new_code_is_masked(shop):
    hook(shop, "SessionStart", source="startup")
    edit(shop, CODE, "15", f"15, key='{TOKEN}'")
    reason = stop(shop)
    assert ("key=" in reason, TOKEN in reason) == (True, False)


def test_who_writes_about_the_code_is_asked_once_to_cite(shop):
    shop.write({NEW: note("retry", "Be patient.\n")})
    assert "--cite" not in after(shop, "Write", NEW)
    shop.write({NEW: ABOUT_CODE})
    assert "--cite" not in after(shop, "Read", NEW)
    assert f"verify --confirm {NEW} --cite" in after(shop, "Edit", NEW)
    assert "--cite" not in after(shop, "Edit", NEW)
    confirm(shop, f"8={CODE}:5", path=NEW)
    assert "--cite" not in after(shop, "Edit", NEW, session_id="second")


def test_new_and_update_ask_too(shop):
    assert "--cite" in shop.run("new", "reference", f"`{CODE}` has no retries").out
    assert "--cite" not in shop.run("new", "reference", "Releases are on Mondays").out
    assert "--cite" not in shop.run("new", "user", f"I wrote `{CODE}`").out
    _, ((_, updated),) = session(shop, ("update", {"path": "pay", "body": f"See `{CODE}`."}))
    assert "--cite" in updated


def test_without_a_record_nothing_is_asked_or_imported(wired):
    wired.commit(store(retry="Old.\n") | {CODE: REFUND})
    wired.write({NEW: ABOUT_CODE, CODE: ""})
    script = (
        "import sys, tests.agent.calls as calls, tests.support as support\n"
        "repo = support.Repo(sys.argv[1])\n"
        "calls.hook(repo, 'SessionStart'); repo.write({sys.argv[2]: None})\n"
        "print(calls.after(repo, 'Write', sys.argv[3]), calls.stop(repo), repo.run('check').out)\n"
        "assert 'memguard.verify' not in sys.modules"
    )
    command = [sys.executable, "-c", script, wired.root, CODE, NEW]
    done = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "--cite" not in done.stdout


def test_status_and_a_full_check_count_what_is_verified(shop):
    shop.commit({NEW: ABOUT_CODE, INDEX: shop.read(INDEX) + entry("retry"), "CLAUDE.md": None})

    def counts():
        return json.loads(shop.run("status", "--format", "json").out)["verification"]

    assert counts() == {"documents": 2, "verified": 1}
    assert "1 of 2 documents verified" in shop.run("check").out
    assert "1 of 2 documents verified against the code; `memguard" in shop.run("status").out
    assert "verified" not in shop.run("check", "--staged").out
    wait_longer(shop)
    assert counts() == {"documents": 2, "verified": 0}


@pytest.fixture
def review(shop):
    from tests.terminal import Terminal

    terminals = []

    def start():
        terminals.append(Terminal(shop.root, "review"))
        return terminals[-1].wait_for("quit")

    yield start
    for terminal in terminals:
        terminal.process.close(force=True)


@needs_terminal
def test_review_confirms_only_the_line_on_the_screen_and_can_undo(shop, review):
    wait_longer(shop)
    shop.commit({NOTE: shop.read(NOTE) + "\nNobody has read this.\n"})
    before = shop.contents()
    terminal = review().wait_for(DIFF[1]).press("t", "1 finding confirmed")
    assert due(shop)[NOTE] == ("edited", [14])
    terminal.press("u", "Undone")
    assert shop.contents() == before


@needs_terminal
def test_review_asks_before_several_and_leaves_deleted_evidence(shop, review):
    wait_longer(shop)
    shop.commit({CODE: shop.read(CODE).replace(REFUND, "")})
    review().press("t", "Have you read each").press("y", "1 finding confirmed")
    assert due(shop)[NOTE] == ("evidence-changed", [SUCCESS])
