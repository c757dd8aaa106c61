"""Lays out the whole screen: a bar, the group, what the last key did, and the keys."""

from typing import NamedTuple

from memguard.display.quoting import counted, printable
from memguard.review import evidence
from memguard.review.agenda import Place
from memguard.review.session import Message, Session
from memguard.review.wrapping import Line, shortened, width_of, wrapped

_WIDEST_TEXT = 120  # Longer lines are hard to read.
_FEWEST_ROWS_OF_FINDINGS = 8  # With less room, the heading scrolls too.

_HELP = (
    ("f", "Fix what is sure, as `memguard fix` would."),
    ("a", "Accept the new path that the arrow shows. Read the sentence: it must still be true."),
    ("e", "Open git's editor at the first finding, and check again when it closes."),
    ("i", "Keep the mention, or ignore the finding. This writes a comment that nobody sees."),
    ("r", "Mark the note as a record of the past. It stays listed, and is never called stale."),
    ("x", "Retire the note. It moves to the archive, its entry goes, and links follow it."),
    ("s", "Skip, and write nothing."),
    ("enter", "Step into the group, and decide part by part. The left arrow steps out."),
    ("u", "Undo the last decision, and then the one before it."),
    ("↑ ↓", "Scroll. So do j, k, space, Page Up, Page Down, Home and End."),
    ("q", "Quit. Each decision is written at once, so nothing is lost."),
)


class Hint(NamedTuple):
    key: str
    label: str


class Page(NamedTuple):
    heading: list[Line]
    body: list[Line]


class Screen(NamedTuple):
    lines: list[Line]
    scrolled: int  # How far the body could really be scrolled.
    rows: int  # How many lines of the body fit.


def text_width(columns: int) -> int:
    return min(columns - 2, _WIDEST_TEXT)


def group_page(place: Place | None, session: Session, width: int) -> Page:
    if place:
        heading = evidence.heading(place, session, width)
        return Page(heading, evidence.findings_of(place, session, width))
    if session.findings:
        text = f"That was all. You skipped {counted(len(session.findings), 'finding')}."
        return Page(wrapped([("class:title", text)], width), [])
    return Page(wrapped([("class:done", "No findings are left.")], width), [])


def help_page(width: int) -> Page:
    title = "A key decides for all the findings of the group that it applies to"
    body = []
    for key, text in _HELP:
        body += wrapped([("", text)], width, lead=[("class:key", f"{key:<7}")])
    return Page(wrapped([("class:title", title)], width), body)


def lay_out(
    page: Page,
    progress: str,
    message: Message,
    hints: list[list[Hint]],
    scrolled: int,
    size: tuple[int, int],
) -> Screen:
    """The keys are always shown, and the findings get what room is left."""
    height, columns = size
    width = text_width(columns)
    style = "class:trouble" if message.is_trouble else "class:done"
    footer = wrapped([(style, printable(message.text))], width)[:4]
    footer += [line for row in hints if row for line in _hint_lines(row, width)]
    room = height - len(footer) - 2  # The bar and the rule take a line each.
    heading, body = [[], *page.heading, []], page.body
    if room - len(heading) < _FEWEST_ROWS_OF_FINDINGS:
        heading, body = [], [*page.heading, [], *body]
    rows = max(room - len(heading), 1)
    scrolled = max(min(scrolled, len(body) - rows), 0)
    shown = body[scrolled : scrolled + rows]
    rule = _rule(scrolled, len(body) - scrolled - len(shown), columns)
    blank: list[Line] = [[] for _ in range(rows - len(shown))]
    above = [[("", " "), *line] for line in (*heading, *shown, *blank)]
    below = [[("", " "), *line] for line in footer]
    lines = [_bar(progress, columns), *above, rule, *below]
    return Screen(lines[-height:], scrolled, rows)


def _bar(progress: str, columns: int) -> Line:
    name, progress = " memguard review", f"{progress} "
    if len(name) + len(progress) >= columns:
        name = ""
    return [("class:bar", shortened(name + progress.rjust(columns - len(name)), columns))]


def _rule(above: int, below: int, columns: int) -> Line:
    parts = []
    if above:
        parts.append(f"↑ {above}")
    if below:
        parts.append(f"↓ {counted(below, 'more line')}")
    label = f" {'  '.join(parts)} " if parts else ""
    return [
        ("class:dim", "─" * (columns - len(label) - 2)),
        ("class:key", label),
        ("class:dim", "──"),
    ]


def _hint_lines(hints: list[Hint], width: int) -> list[Line]:
    """A key never parts from its label."""
    lines: list[Line] = [[]]
    for key, label in hints:
        hint = [("class:key", key), ("", f" {shortened(label, width - len(key) - 1)}")]
        if not lines[-1]:
            lines[-1] = hint
        elif width_of(lines[-1]) + 3 + width_of(hint) <= width:
            lines[-1] += [("", "   "), *hint]
        else:
            lines.append(hint)
    return lines
