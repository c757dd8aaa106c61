"""Each decision of `memguard review`, made with real keys in a pseudo-terminal."""

import os
import signal
import termios

import pytest

from tests.review.conftest import SOURCE
from tests.support import INDEX, STORE, entry, note, store
from tests.terminal import CONTROL_C, CONTROL_D, ENTER, LEFT, Terminal

OVEN, TRAY = f"{STORE}/oven.md", f"{STORE}/tray.md"
KEPT = "<!-- memguard: ignore stale-path -->"
DONE = "No findings are left."


def test_without_a_terminal_it_names_the_other_ways(bakery):
    status, out, err = bakery.run("review")
    assert (status, out) == (2, "")
    assert "check --format prompt" in err
    assert "fix --suggested" in err


def test_with_nothing_to_review_no_screen_opens(wired):
    wired.commit(store("oven"))
    status, shown = Terminal(wired.root, "review", NO_COLOR="1").finish("")
    assert (status, shown) == (0, "Nothing to review.\r\n")


@pytest.mark.parametrize(
    ("key", "outcome"), [("i", "kept"), ("r", "in records"), ("x", "in retired notes")]
)
def test_one_key_decides_for_a_commit_and_can_be_undone(bakery, review, key, outcome):
    before = bakery.contents()
    terminal = review(bakery).press(key, DONE)
    assert bakery.findings("stale-path") == []
    terminal.press("u", "Undone")
    assert bakery.contents() == before
    status, summary = terminal.press(key, f"2 findings {outcome}.").finish()
    assert (status, "1 decision changed" in summary) == (0, True)


def test_stepping_in_decides_note_by_note(bakery, review):
    terminal = review(bakery).press(ENTER, "2 parts to go").press(LEFT, "in 2 files")
    terminal.press(ENTER, "2 parts to go").press("s", "Trays warm").press("i", "You skipped 1")
    assert (KEPT in bakery.read(OVEN), KEPT in bakery.read(TRAY)) == (False, True)
    terminal.press("u", "Trays warm").press("u", "Heat is set").press("s", "Trays warm")
    terminal.press("s", "You skipped 2").press(ENTER, "in 2 files")
    _, summary = terminal.finish()
    assert "Nothing was changed." in summary
    assert "2 stale-path" in summary


def test_the_sure_fixes_come_first_and_may_be_skipped(bakery, review):
    bakery.commit({OVEN: note("oven", "Mixing is in `src/mix.py`.\n")})
    bakery.commit({"src/mix.py": None, "lib/mix.py": SOURCE})
    terminal = review(bakery).wait_for("Sure fixes").wait_for("→ lib/mix.py")
    terminal.press("s", "Skipped 1").wait_for("2 findings left").press("u", "Sure fixes")
    terminal.press("f", "Drop the heater")
    assert bakery.read(OVEN) == note("oven", "Mixing is in `lib/mix.py`.\n")


def test_accepting_changes_only_the_paths_shown_and_hides_no_other(wired, review):
    line = "We fixed a bug in `{}` and in `{}`.\n"
    other = SOURCE.replace("step", "bake")
    notes = store(oven=line.format("src/mix.py", "src/bake.py"))
    wired.commit(notes | {"src/mix.py": SOURCE, "src/bake.py": other})
    wired.commit({"src/mix.py": None, "lib/mix.py": SOURCE}, "Move the mixer")
    wired.commit({"src/bake.py": None, "lib/bake.py": other}, "Move the baker")
    terminal = review(wired).wait_for("Move the mixer").wait_for("may be a record of the past")
    terminal.press("a", "Move the baker")
    assert wired.read(OVEN) == note("oven", line.format("lib/mix.py", "src/bake.py"))
    terminal.press("a", DONE)
    assert wired.read(OVEN) == note("oven", line.format("lib/mix.py", "lib/bake.py"))


def test_a_path_that_may_make_its_sentence_false_takes_a_key_of_its_own(wired, review):
    doubtful = "Run `git show v1.0:src/mix.py`.\n\nRun `cd web && python src/mix.py`.\n"
    notes = store(oven="We fixed a bug in `src/mix.py`.\n", tray=doubtful)
    wired.commit(notes | {"src/mix.py": SOURCE})
    wired.commit({"src/mix.py": None, "lib/mix.py": SOURCE})
    terminal = review(wired).wait_for("a accept the new path").press("a", "despite the doubts")
    assert wired.read(TRAY) == note("tray", doubtful)
    terminal.press("a", "still true").press("y", DONE)
    assert "python lib/mix.py" in wired.read(TRAY)


def test_a_note_that_many_commits_made_stale_is_decided_once(wired, review):
    files = [f"src/part{number}.py" for number in range(5)]
    body = "".join(f"One part is in `{file}`.\n" for file in files)
    wired.commit(store(oven=body) | {file: f"# {file}\n" for file in files})
    for file in files:
        wired.commit({file: None})
    terminal = review(wired).wait_for("5 stale mentions")
    terminal.press(ENTER, "5 parts to go").press("i", "4 parts to go").press("u", "5 parts to go")
    terminal.press(LEFT, "5 stale mentions").press("r", DONE)
    assert wired.rules() == set()


def test_an_instruction_file_is_no_record_and_is_never_retired(bakery, review):
    bakery.commit({"AGENTS.md": "Read `src/mix.py` first.\n"})
    bakery.commit({"src/mix.py": None, "src/heat.py": "heat = 1\n"})
    terminal = review(bakery).wait_for("AGENTS.md")
    assert "record" not in terminal.text
    assert "retire" not in terminal.text
    terminal.press("rxi", DONE)
    assert bakery.read("AGENTS.md") == f"Read `src/mix.py` first. {KEPT}\n"


def test_a_file_that_changed_meanwhile_is_not_overwritten(bakery, review):
    terminal = review(bakery)
    newer = note("oven", "Ovens are new. Heat is set in `src/heat.py`.\n\nSo is this.\n")
    bakery.write({TRAY: bakery.read(TRAY) + "\nMore.\n"})
    changed = bakery.contents()
    terminal.press("i", "has changed, so nothing was written")
    assert bakery.contents() == changed
    terminal.press("i", DONE)
    bakery.write({OVEN: newer})
    terminal.press("u", "That cannot be undone")
    assert bakery.read(OVEN) == newer
    assert KEPT in bakery.read(TRAY)


def test_a_read_only_file_is_a_message_and_not_the_end(bakery, review):
    (bakery.root / TRAY).chmod(0o444)
    review(bakery).press("i", "it is read-only").press(ENTER + "i", "1 finding kept")


def test_a_key_that_is_pressed_early_or_pasted_decides_nothing(bakery, review):
    terminal = review(bakery).press("\x1b[200~fix it\x1b[201~" + ENTER, "2 parts to go")
    terminal.press("ii", "1 finding kept").finish()
    assert (KEPT in bakery.read(OVEN), KEPT in bakery.read(TRAY)) == (True, False)


@pytest.mark.parametrize("way", ["q", CONTROL_C, CONTROL_D, signal.SIGTERM])
def test_quitting_loses_nothing_and_restores_the_terminal(bakery, review, way):
    terminal = review(bakery).press(ENTER + "i", "1 finding kept")
    if way == signal.SIGTERM:
        terminal.process.kill(way)
    status, summary = terminal.finish("" if way == signal.SIGTERM else way)
    assert (status, KEPT in bakery.read(OVEN)) == (0, True)
    assert "1 decision changed 1 file" in summary
    modes = termios.tcgetattr(terminal.process.child_fd)[3]
    assert modes & termios.ECHO
    assert modes & termios.ICANON
    assert terminal.output.count("\x1b[?1049h") == terminal.output.count("\x1b[?1049l") == 1
    assert not terminal.screen.cursor.hidden


def test_a_closed_terminal_loses_nothing(bakery, review):
    process = review(bakery).press(ENTER + "i", "1 finding kept").process
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), process.child_fd)  # This closes our end, and sends no signal.
    assert (process.wait(), KEPT in bakery.read(OVEN)) == (129, True)


def test_a_secret_is_ignored_only_singly_and_after_a_question(wired, review):
    tokens = ["ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"[::step] for step in (1, -1)]
    wired.commit(store(oven="".join(f"The token is {token} here.\n" for token in tokens)))
    terminal = review(wired).wait_for("error[secret]")
    assert "ignore" not in terminal.text
    terminal.press("i" + ENTER, "i ignore the finding").press("i", "Is this really no secret?")
    terminal.press("n", "i ignore the finding").press("iy", "1 finding ignored")
    status, _ = terminal.finish()
    assert (status, [finding["line"] for finding in wired.findings("secret")]) == (1, [9])
    assert not any(token[8:] in terminal.output for token in tokens)


def test_other_rules_go_to_zero_too(wired, review):
    wired.commit(store("oven", "tray", "peel"))
    files = {INDEX: entry("oven") + entry("peel"), OVEN: note("oven", type="gadget")}
    wired.commit(files | {f"{STORE}/rye.md": note("rye")})
    terminal = review(wired).wait_for("Sure fixes").press("f", "[note-delisted]")
    terminal.press("f", "[type-unknown]").press("i", DONE)
    assert wired.rules() == set()
    assert "(tray.md)" in wired.read(INDEX)


@pytest.mark.parametrize("files", [{}, {"CLAUDE.md": "# Bakery\n\nBake daily.\n"}])
def test_a_store_that_does_not_load_is_imported(repo, review, files):
    repo.commit(store("oven") | files)
    before = repo.contents()
    terminal = review(repo).press("f", DONE)
    assert repo.read("CLAUDE.md").startswith(files.get("CLAUDE.md", ""))
    assert repo.rules() == set()
    terminal.press("u", "Undone")
    assert repo.contents() == before


def test_a_note_that_finds_no_room_is_listed_by_folding(wired, review):
    wired.commit(store(*(f"bread{number}" for number in range(12))))
    wired.commit({".memguard.toml": "[budget]\nlines = 12\n", OVEN: note("oven")})
    review(wired).wait_for("f fold the index to make room").press("f", DONE)
    assert wired.rules() == set()


def test_folding_is_undone_with_the_files_that_it_made(wired, review):
    wired.commit(store(*(f"bread{number}" for number in range(14))))
    wired.commit({".memguard.toml": "[budget]\nlines = 12\n"})
    before = wired.contents()
    terminal = review(wired).wait_for("f fold the index").press("f", DONE)
    assert wired.contents().keys() > before.keys()
    terminal.press("u", "Undone")
    assert wired.contents() == before


@pytest.mark.parametrize("key", ["i", "x"])
def test_a_scope_has_only_what_the_change_caused(bakery, review, key):
    bakery.commit(
        store("oven", "tray", peel="Mixing is in `src/mix.py`.\n") | {OVEN: bakery.read(OVEN)}
    )
    bakery.stage({"src/mix.py": None})
    terminal = review(bakery, "--staged").wait_for("1 finding left")
    _, summary = terminal.press(key, DONE).finish()
    bakery.git(*summary.partition("To stage the edits: `git ")[2].partition("`")[0].split())
    assert bakery.git("diff", "--name-only") == ""
    assert bakery.rules("--staged") == set()
    assert [finding["path"] for finding in bakery.findings("stale-path")] == [OVEN]


def test_a_named_note_is_reviewed_alone(bakery, review):
    review(bakery, TRAY).wait_for("1 finding left").press("i", DONE)
    assert (KEPT in bakery.read(OVEN), KEPT in bakery.read(TRAY)) == (False, True)


def test_the_sure_fixes_show_the_text_that_they_write(wired, review):
    wired.commit(store("tray") | {OVEN: note("oven", description="It runs ten degrees hot")})
    review(wired).wait_for("It writes in").wait_for("(oven.md) — It runs ten degrees hot")
