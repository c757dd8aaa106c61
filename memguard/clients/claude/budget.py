"""How much of an index the client loads. docs/budget.md describes the four steps."""

from typing import NamedTuple

from memguard.clients.claude.limits import Budget
from memguard.markdown.document import Document

NEAR = 0.8
# What JavaScript's trim() takes off.
_WHITE_SPACE = (
    " \t\n\r\v\f\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff"
)


class Usage(NamedTuple):
    lines: int
    units: int
    budget: Budget
    loaded_text: str
    lost_lines: tuple[int, ...]  # lines of the file, from 1, that fall past the cut and hold text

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
    """100 means full, never nearly full or just over."""
    return max(int(share * 100 + 1e-9), 101 * (share > 1))


def units(text: str) -> int:
    """The length in UTF-16 code units, which is what the client counts."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def measure(document: Document, budget: Budget, is_subagent: bool = False) -> Usage:
    numbered = list(enumerate(document.source.split("\n"), 1))
    if not is_subagent:
        numbered = _without_comments(document) or numbered[document.body_line :]
    numbered = _trimmed(numbered)
    total, kept = -1, 0
    for count, (_, line) in enumerate(numbered, 1):
        total += units(line) + 1
        if count <= budget.lines and total <= budget.units:
            kept = count
    loaded = "\n".join(line for _, line in numbered[: kept or 1])
    if not kept:
        loaded = loaded.encode("utf-16-le")[: budget.units * 2].decode("utf-16-le", "ignore")
    lost = tuple(number for number, line in numbered[kept:] if line.strip())
    return Usage(len(numbered), max(total, 0), budget, loaded, lost)


def _without_comments(document: Document) -> list[tuple[int, str]] | None:
    """The body without top-level block comments and the blank lines after them, if it has any."""
    if not document.comments:
        return None
    text, lines = document.text, document.lines
    comments = iter(document.comments)
    comment = next(comments, None)
    left: dict[int, str | None] = {}
    for block in document.markdown.html:
        rest, done = "", block.start
        while comment and comment.start < block.end:
            rest, done = rest + text[done : comment.start], comment.end
            comment = next(comments, None)
        opens = text[block.start : block.end].lstrip(" ").startswith("<!--")
        if block.text != "block" or not opens or done == block.start:
            continue
        covered = document.line_range(block)
        left |= dict.fromkeys(covered)
        if rest := (rest + text[done : block.end]).strip("\n").rstrip(" "):
            left[covered[-1]] = rest
            continue
        following = covered.stop
        while following < len(lines) and not lines[following].strip():
            left[following] = None
            following += 1
    if not left:
        return None
    kept = ((n + 1, left.get(n, lines[n])) for n in range(document.body_line, len(lines)))
    return [(number, line) for number, line in kept if line is not None] or [(1, "")]


def _trimmed(numbered: list[tuple[int, str]]) -> list[tuple[int, str]]:
    filled = [place for place, (_, line) in enumerate(numbered) if line.strip(_WHITE_SPACE)]
    if not filled:
        return []
    numbered = numbered[filled[0] : filled[-1] + 1]
    numbered[0] = numbered[0][0], numbered[0][1].lstrip(_WHITE_SPACE)
    numbered[-1] = numbered[-1][0], numbered[-1][1].rstrip(_WHITE_SPACE)
    return numbered
