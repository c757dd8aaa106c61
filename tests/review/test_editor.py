"""`e` opens git's editor at the line, and checks again."""

import pytest

from memguard.review.session import editor_arguments
from tests.support import STORE, store

OVEN = f"{STORE}/oven.md"


@pytest.fixture
def vim(tmp_path):
    """It asks for a sentence on the terminal, and puts that in place of the line."""
    script = tmp_path / "my tools" / "vim"
    script.parent.mkdir()
    script.write_text(
        '#!/bin/sh\necho "at $1:"; read words\n'
        'sed "${1#+}s/.*/$words/" "$2" > "$2.new" && mv "$2.new" "$2"\n'
    )
    script.chmod(0o755)
    return f"'{script}'"


def test_an_edit_is_checked_and_undone_only_after_a_question(bakery, review, vim):
    bakery.git("config", "core.editor", vim)
    before = bakery.read(OVEN)
    terminal = review(bakery, EDITOR="false").press("e", "at +8:")
    terminal.press("It is hot.\r", "1 finding fixed in the editor")
    assert bakery.read(OVEN).endswith("\nIt is hot.\n")
    terminal.press("u", "Throw away what you typed").press("y", "2 findings left")
    assert bakery.read(OVEN) == before


def test_a_name_is_never_read_by_the_shell(wired, review, vim):
    name = "a $HOME; 'b'"
    files = {f"{STORE}/{name}.md": "Heat is set in `src/heat.py`.\n", "src/heat.py": "heat = 1\n"}
    wired.commit(store("oven") | files)
    wired.commit({"src/heat.py": None, ".memguard.toml": 'unindexed = ["a *"]\n'})
    terminal = review(wired, GIT_EDITOR=vim)
    terminal.press("e", "at +1:").press("Hot.\r", "fixed in the editor")
    assert wired.read(f"{STORE}/{name}.md") == "Hot.\n"


def test_an_editor_that_fails_is_a_message(bakery, review):
    terminal = review(bakery, GIT_EDITOR="false").press("e", "`false` failed, with exit status 1")
    terminal.press("i", "No findings are left")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("vi", "+8 /a.md"),
        ("env TERM=xterm /usr/bin/nano -w", "+8 /a.md"),
        ("emacsclient -t", "+8:3 /a.md"),
        ("code --wait", "--goto /a.md:8:3"),
        ("code", "--wait --goto /a.md:8:3"),
        ("subl -n -w", "/a.md:8:3"),
        ("hx", "/a.md:8:3"),
        ("idea", "--wait --line 8 /a.md"),
        (r'"C:\Program Files\Notepad++\notepad++.exe" -multiInst', "-n8 /a.md"),
        ("notepad", "/a.md"),
        ("unclosed 'quote", "/a.md"),
    ],
)
def test_how_an_editor_takes_a_line(command, expected):
    assert editor_arguments(command, "/a.md", 8, 3) == expected.split()


def test_no_undo_deletes_a_note_that_was_too_large_to_read(wired, review):
    wired.commit(store("oven", "tray") | {OVEN: "Heat.\n" * 400_000})
    terminal = review(wired, GIT_EDITOR="echo Heat. >").wait_for("unreadable")
    terminal.press("e", "cannot be undone").press("u", "cannot be undone").finish()
    assert wired.read(OVEN) == "Heat.\n"
