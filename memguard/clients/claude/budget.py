"""Measures how much of an index the client loads. docs/checks.md describes the limit."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from memguard.markdown.document import Document
    from memguard.markdown.spans import Span

NEAR = 0.8
# What JavaScript's trim() takes off.
_WHITE_SPACE = (
    " \t\n\r\v\f\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)


class Budget(NamedTuple):
    """The load limit of an index. Settings may lower it."""

    lines: int = 200
    units: int = 25_000  # In UTF-16 code units.
    entry: int = 200  # The client asks the model to keep each entry shorter than this.


class _Line(NamedTuple):
    number: int  # In the file, from 1.
    text: str


class Usage(NamedTuple):
    lines: int
    units: int
    budget: Budget
    loaded_text: str
    lost_lines: tuple[int, ...]  # The numbers of the lines of text beyond the load limit.

    @property
    def share(self) -> float:
        """The fuller of the two limits, where 1.0 is full."""
        return max(self.lines / self.budget.lines, self.units / self.budget.units)

    @property
    def percent(self) -> int:
        return percent(self.share)

    @property
    def is_over(self) -> bool:
        return self.share > 1


def percent(share: float) -> int:
    """Returns a share in percent. 100 means full, never nearly full or just over."""
    rounded_down = int(share * 100 + 1e-9)  # 0.29 * 100 is a little less than 29.
    return max(rounded_down, 101) if share > 1 else rounded_down


def units(text: str) -> int:
    """Returns the length in UTF-16 code units, which is what the client counts."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def measure(document: Document, budget: Budget, is_subagent: bool = False) -> Usage:
    """Returns what loads of an index. Only a subagent gets its front matter and comments."""
    lines = [_Line(number, text) for number, text in enumerate(document.source.split("\n"), 1)]
    if not is_subagent:
        lines = _without_comments(document) or lines[document.body_line :]
    lines = _trimmed(lines)

    total_units = 0
    fitting = 0  # How many whole lines load.
    for count, line in enumerate(lines, 1):
        total_units += units(line.text)
        if count > 1:
            total_units += 1  # This is the newline before it.
        if count <= budget.lines and total_units <= budget.units:
            fitting = count

    loaded = "\n".join(line.text for line in lines[:fitting])
    if lines and not fitting:  # The first line alone is too long, and is cut in the middle.
        encoded = lines[0].text.encode("utf-16-le")
        loaded = encoded[: budget.units * 2].decode("utf-16-le", "ignore")
    lost = tuple(line.number for line in lines[fitting:] if line.text.strip())
    return Usage(len(lines), total_units, budget, loaded, lost)


def _without_comments(document: Document) -> list[_Line] | None:
    """Returns the body without top-level comments and the blank lines after them, if it has any."""
    lines = document.lines
    replaced: dict[int, str | None] = {}  # By index in `lines`. None takes the line out.
    for block, rest in _comment_blocks(document):
        covered = document.line_range(block)
        replaced |= dict.fromkeys(covered)
        if rest:
            replaced[covered[-1]] = rest
            continue
        following = covered.stop
        while following < len(lines) and not lines[following].strip():
            replaced[following] = None
            following += 1
    if not replaced:
        return None
    kept = []
    for index in range(document.body_line, len(lines)):
        text = replaced.get(index, lines[index])
        if text is not None:
            kept.append(_Line(index + 1, text))
    return kept or [_Line(1, "")]


def _comment_blocks(document: Document) -> Iterator[tuple[Span, str]]:
    """Yields each HTML block that opens with a comment, and what it holds besides comments."""
    if not document.comments:
        return
    text = document.text
    comments = deque(document.comments)
    for block in document.markdown.html:
        between_comments = []
        done = block.start
        while comments and comments[0].start < block.end:
            comment = comments.popleft()
            between_comments.append(text[done : comment.start])
            done = comment.end
        opens_with_comment = text[block.start : block.end].lstrip(" ").startswith("<!--")
        if block.text == "block" and opens_with_comment and between_comments:
            rest = "".join(between_comments) + text[done : block.end]
            yield block, rest.strip("\n").rstrip(" ")


def _trimmed(lines: list[_Line]) -> list[_Line]:
    filled = [place for place, line in enumerate(lines) if line.text.strip(_WHITE_SPACE)]
    if not filled:
        return []
    lines = lines[filled[0] : filled[-1] + 1]
    lines[0] = lines[0]._replace(text=lines[0].text.lstrip(_WHITE_SPACE))
    lines[-1] = lines[-1]._replace(text=lines[-1].text.rstrip(_WHITE_SPACE))
    return lines
