"""What the screen of `memguard review` shows, on terminals of every size."""

import pytest

from tests.support import store
from tests.terminal import END


def marked(terminal):
    return "".join(cell.data for cell in terminal.cells() if cell.underscore)


def test_the_screen_of_a_commit(bakery, review):
    terminal = review(bakery, rows=20, columns=72)
    commit = bakery.git("rev-parse", "HEAD")[:7]
    date = bakery.findings("stale-path")[0]["commit"]["date"]
    assert terminal.lines == [
        " memguard review                                        2 findings left",
        "",
        f" {commit} {date} Drop the heater",
        " 2 stale mentions in 2 files",
        "",
        " .claude/memory/oven.md",
        " What we know about oven and its use",
        "    8  Heat is set in `src/heat.py`.",
        f"       was deleted in {commit}",
        "",
        " .claude/memory/tray.md",
        " What we know about tray and its use",
        "    8  Trays warm in `src/heat.py`.",
        f"       was deleted in {commit}",
        "",
        "─" * 72,
        "",
        " i keep 2 mentions   r mark 2 notes as records   x retire 2 notes",
        " e edit the first",
        " enter file by file   s skip   ? help   q quit",
    ]
    assert marked(terminal) == "src/heat.py" * 2
    assert {cell.fg for cell in terminal.cells()} != {"default"}
    terminal.press("?", "moves to the archive").press("q", "Drop the heater")


def test_without_colour_the_mention_is_still_marked(bakery, review):
    terminal = review(bakery, NO_COLOR="1")
    assert {(cell.fg, cell.bg) for cell in terminal.cells()} == {("default", "default")}
    assert marked(terminal) == "src/heat.py" * 2


@pytest.mark.parametrize("columns", [31, 40])
def test_a_narrow_terminal_loses_no_wide_character(wired, review, columns):
    sentence = "烤箱的温度和每一个托盘的位置都由`src/heat.py`这个文件负责管理和记录。"
    wired.commit(store(oven=f"{sentence}\n") | {"src/heat.py": "heat = 1\n"})
    wired.commit({"src/heat.py": None})
    terminal = review(wired, rows=30, columns=columns)
    assert sentence in terminal.text.replace(" ", "")
    assert "mark the note as a record" in terminal.text


def test_a_long_group_scrolls_and_follows_a_resize(wired, review):
    body = "".join(f"Tray {number} warms in `src/heat.py`.\n\n" for number in range(30))
    wired.commit(store(oven=body) | {"src/heat.py": "heat = 1\n"})
    wired.commit({"src/heat.py": None})
    terminal = review(wired).wait_for("more lines")
    assert "Tray 29" not in terminal.text
    terminal.press(END, "Tray 29").resize(90, 60)
    terminal.wait_for("Tray 0 ").resize(5, 20)
    assert terminal.wait_for("q quit").finish()[0] == 0


def test_what_people_wrote_is_never_a_command_or_markup(wired, review):
    noise = "\x1b]0;title\x07 \x9b2J <b>{x}</b> \x01"
    files = store(oven=f"Heat {noise} is in `src/heat.py`.\n")
    wired.commit(files | {"src/heat.py": "heat = 1\n"})
    wired.commit({"src/heat.py": None}, f"Drop {noise}")
    terminal = review(wired, columns=120)
    assert terminal.text.count("<U+001B>]0;title<U+0007> <U+009B>2J <b>{x}</b> <U+0001>") == 2
    terminal.press("i", "No findings are left").finish()
    assert "\x1b]0" not in terminal.output
    assert "\x9b" not in terminal.output
