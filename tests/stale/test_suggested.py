"""`fix --suggested` takes a chance on a move, and never on the meaning of a sentence."""

import pytest

from tests.support import STORE, note, store

OVEN = f"{STORE}/oven.md"
SOURCE = "".join(f"step_{number} = 'warm the oven to {number}'\n" for number in range(20))
REWORKED = SOURCE.replace("warm the oven", "light the stove", 5)


def move(repo, body, content):
    repo.commit(store(oven=body) | {"src/oven.py": SOURCE})
    repo.commit({"src/oven.py": None, "src/stove.py": content})


@pytest.mark.parametrize(
    ("body", "content", "reason"),
    [
        ("Heat is set in `src/oven.py`.\n", REWORKED, "evidence for the move is weak"),
        ("We fixed a bug in `src/oven.py`.\n", SOURCE, "may be a record"),
    ],
)
def test_a_likely_move_is_taken_only_when_asked(wired, body, content, reason):
    move(wired, body, content)
    [finding] = wired.findings("stale-path")
    assert (finding["fixable"], finding["suggestion"]) == (False, "src/stove.py")
    assert reason in finding["declined"]
    left = wired.run("fix", "--verbose").out
    assert wired.read(OVEN) == note("oven", body)
    assert reason in left
    assert "1 fixable with `memguard fix --suggested`." in left

    assert reason in wired.run("fix", "--suggested").out
    assert wired.read(OVEN) == note("oven", body.replace("oven.py", "stove.py"))
    assert wired.run("fix", "--suggested", "--diff") == (0, "", "")


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("Run `git show v1.0:src/oven.py`.\n", "a revision"),
        ("Run `cd web && python src/oven.py`.\n", "own folder"),
        ("Heat is set in `src/oven.py:400`.\n", "removed too"),
    ],
)
def test_a_sentence_that_may_become_false_is_left_alone(wired, body, reason):
    move(wired, body, SOURCE)
    [finding] = wired.findings("stale-path", "--since", "HEAD~1")
    assert (finding["successor"], finding["suggestion"]) == ("src/stove.py", None)
    assert reason in finding["declined"]
    wired.run("fix", "--suggested", "--since", "HEAD~1")
    assert wired.read(OVEN) == note("oven", body)


def test_a_deleted_or_silenced_path_is_left_alone(wired):
    body = "Use `src/oven.py`. <!-- memguard: ignore stale-path -->\n\nUse `src/mill.py`.\n"
    wired.commit({"src/mill.py": "stones = 2\n"})
    move(wired, body, REWORKED)
    wired.commit({"src/mill.py": None})
    wired.run("fix", "--suggested")
    assert wired.read(OVEN) == note("oven", body)


def test_a_scope_takes_only_its_own_moves(wired):
    move(wired, "Heat is set in `src/oven.py`.\n", REWORKED)
    wired.commit({"src/app.py": ""})
    assert wired.run("fix", "--suggested", "--diff", "--since", "HEAD~1").out == ""
    assert "+Heat" in wired.run("fix", "--suggested", "--diff", "--since", "HEAD~2").out


def test_following_one_path_does_not_hide_the_next_on_its_line(wired):
    body = "We fixed a bug in `src/oven.py` and in `src/mill.py`.\n"
    wired.commit({"src/mill.py": "stones = 2\n"})
    move(wired, body, SOURCE)
    wired.commit({"src/mill.py": None})
    wired.run("fix", "--suggested")
    wired.commit(message="Follow the move")
    assert [finding["reference"] for finding in wired.findings("stale-path")] == ["src/mill.py"]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("TODO: move `src/oven.py` into `lib/`.\n", "folder"),
        ("Never import `src/oven.py`; use `lib/` code instead.\n", "folder"),
        ('```\nTraceback:\n  File "src/oven.py", line 3\n```\n', "output"),
        ("`src/oven.py` and `lib/oven.py` are twins.\n", "the new path already"),
        ("Heat is in `src/oven.py`, and its tests in `tests/`.\n", None),
        ("```\npython src/oven.py\n```\n", None),
    ],
)
def test_a_path_that_is_set_against_its_new_place_stays(wired, body, reason):
    wired.commit(store(oven=body) | {"src/oven.py": SOURCE})
    wired.commit({"src/oven.py": None, "lib/oven.py": SOURCE})
    [finding] = wired.findings("stale-path", "--since", "HEAD~")
    assert reason in finding["declined"] if reason else finding["fixable"]
    wired.run("fix", "--suggested", "--since", "HEAD~")
    assert wired.read(OVEN) == note("oven", body if reason else body.replace("src/", "lib/"))


@pytest.mark.parametrize(
    ("body", "after"),
    [
        ("Heat is in `src/oven.py`.\n", "Heat is in `src/big oven.py`.\n"),
        ("Run `python src/oven.py`.\n", "Run `python src/oven.py`.\n"),
    ],
)
def test_a_new_path_with_a_space_needs_a_code_span_to_itself(wired, body, after):
    wired.commit(store(oven=body) | {"src/oven.py": SOURCE})
    wired.commit({"src/oven.py": None, "src/big oven.py": SOURCE})
    wired.run("fix")
    assert wired.read(OVEN) == note("oven", after)


def test_naming_a_note_fixes_that_note_alone(wired):
    body = "Heat is set in `src/oven.py`. \n"
    orphan = {f"{STORE}/ash.md": note("ash")}
    wired.commit(store(oven=body, tray=body) | orphan | {"src/oven.py": SOURCE})
    wired.commit({"src/oven.py": None, "src/stove.py": REWORKED})
    result = wired.run("fix", "--suggested", OVEN)
    assert (result.status, result.out.splitlines()[-1]) == (
        0,
        "No findings in 1 note; no document verified.",
    )
    assert wired.git("diff", "--name-only") == OVEN
    wired.run("fix", f"{STORE}/ash.md")
    assert wired.rules() == {"stale-path"}
