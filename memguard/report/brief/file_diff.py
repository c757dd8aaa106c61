"""The changed lines of one file, and short passages of them that are safe to print."""

import re
from collections.abc import Iterator
from difflib import Match, SequenceMatcher
from os.path import commonprefix
from typing import NamedTuple

from memguard.display.quoting import counted, fenced, printable
from memguard.git.commit_contents import Versions
from memguard.report.brief.withheld import may_hold_credentials
from memguard.secrets.scan import mask, secret_values

_MOST_LINES_COMPARED = 10_000
_STEPS_FOR_A_LINE = 100
_WIDEST_LINE = 160
_CONTEXT_LINES = 1
_MOST_REMOVED_LINES = 4
_MOST_ADDED_LINES = 6
_MOST_LINES_PAIRED = 300
_ALIKE_FROM = 0.6


class Hunk(NamedTuple):
    """The lines that went, and those that stand in their place. Both count from 0."""

    removed: range
    added: range


class FileDiff:
    def __init__(self, versions: Versions) -> None:
        self.path = versions.path
        self.gap = versions.gap  # Why there are no lines to show.
        self.old: list[str] = []
        self.new: list[str] = []
        self.hunks: list[Hunk] = []
        if b"\0" in versions.old or b"\0" in versions.new:
            self.gap = "it is not UTF-8 text"
        if may_hold_credentials(self.path):
            self.gap = "its diff is withheld, as such a file may hold credentials"
        if self.gap:
            return
        old_text, new_text = _decoded(versions.old), _decoded(versions.new)
        # Only the whole file shows what is a secret, and it stays one on the other side.
        secrets = secret_values(old_text) | secret_values(new_text)
        self.old, self.new = _lines(mask(old_text, secrets)), _lines(mask(new_text, secrets))
        hunks = _compare(_lines(old_text), _lines(new_text))
        if hunks is None:
            self.gap = "it is too large to compare"
        else:
            self.hunks = hunks

    def removals_of(self, pattern: re.Pattern[str]) -> Iterator[tuple[Hunk, int, str]]:
        """Each removed line that matches: its hunk, its number and the text that matched."""
        for hunk in self.hunks:
            for number in hunk.removed:
                if found := pattern.search(self.old[number]):
                    yield hunk, number, found[0]

    def words_of(self, hunk: Hunk) -> set[str]:
        """Those of its changed lines, and of the line above, which may be its function's first."""
        old = self.old[max(0, hunk.removed.start - 1) : hunk.removed.stop]
        new = self.new[hunk.added.start : hunk.added.stop]
        return set(re.findall(r"\w+(?:-\w+)*", "\n".join([*old, *new])))

    def counterpart(self, hunk: Hunk, number: int) -> int | None:
        """The added line of a hunk that is most like one of its removed lines, if any is alike."""
        matcher = SequenceMatcher(b=self.old[number].strip()[:_WIDEST_LINE], autojunk=False)
        best, best_ratio = None, _ALIKE_FROM
        for candidate in hunk.added[:_MOST_LINES_PAIRED]:
            matcher.set_seq1(self.new[candidate].strip()[:_WIDEST_LINE])
            if matcher.quick_ratio() > best_ratio and matcher.ratio() > best_ratio:
                best, best_ratio = candidate, matcher.ratio()
        return best

    def passage(self, hunk: Hunk, focus: int | None = None, word: str = "") -> list[str]:
        """A hunk as lines of a diff. A long one is cut down to the removed line `focus`.

        A long line is cut down to the part that has `word`.
        """
        counterpart = None if focus is None else self.counterpart(hunk, focus)
        removed = _around(hunk.removed, focus, _MOST_REMOVED_LINES)
        added = _around(hunk.added, counterpart, _MOST_ADDED_LINES)
        heading = f"@@ old line {removed.start + 1}, new line {added.start + 1}"
        left_out = len(hunk.removed) + len(hunk.added) - len(removed) - len(added)
        if left_out:
            heading += f"; {counted(left_out, 'more changed line')} here"
        rows = [("-", self.old[number]) for number in removed]
        rows += [("+", self.new[number]) for number in added]
        if not left_out:
            start, stop = hunk.added.start, hunk.added.stop
            above = self.new[max(0, start - _CONTEXT_LINES) : start]
            below = self.new[stop : stop + _CONTEXT_LINES]
            rows = [*((" ", line) for line in above), *rows, *((" ", line) for line in below)]
        lines = [sign + cut_around(line, word) for sign, line in rows if line.strip()]
        return [f"{heading} @@", *lines]


def as_block(lines: list[str]) -> str:
    """Each line starts with a sign of ours, so none can close the fence or look like prose."""
    return fenced("\n".join(lines), "diff")


def _decoded(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


class _BoundedMatcher(SequenceMatcher[str]):
    """Its work is in proportion to the lines. What it has no steps left for is one hunk.

    On lines that repeat, the plain matcher's work grows with the cube of their number.
    """

    b2j: dict[str, list[int]]  # Where each new line stands.

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__(a=old, b=new)
        self._costs = [1 + len(self.b2j.get(line, ())) for line in old]
        self._steps_left = _STEPS_FOR_A_LINE * (len(old) + len(new))

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        self._steps_left -= sum(self._costs[alo:ahi])
        if self._steps_left < 0:
            return Match(alo, blo, 0)
        return super().find_longest_match(alo, ahi, blo, bhi)


def _compare(old: list[str], new: list[str]) -> list[Hunk] | None:
    """None if too many lines lie between the first change and the last."""
    start = len(commonprefix([old, new]))  # noqa: RUF071
    end = len(commonprefix([old[start:][::-1], new[start:][::-1]]))  # noqa: RUF071
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if max(len(old), len(new)) > _MOST_LINES_COMPARED:
        return None
    hunks = []
    for verb, old_start, old_stop, new_start, new_stop in _BoundedMatcher(old, new).get_opcodes():
        if verb != "equal":
            removed = range(start + old_start, start + old_stop)
            hunks.append(Hunk(removed, range(start + new_start, start + new_stop)))
    return hunks


def _around(lines: range, focus: int | None, most: int) -> range:
    """At most so many of the lines, from the focus on."""
    if len(lines) <= most or focus is None:
        return lines[:most]
    return range(focus, lines.stop)[:most]


def cut_around(line: str, word: str) -> str:
    line = printable(line).rstrip()
    if line.find(word) + len(word) > _WIDEST_LINE:
        line = "…" + line[max(0, line.find(word) - _WIDEST_LINE // 2) :]
    if len(line) > _WIDEST_LINE:
        line = line[: _WIDEST_LINE - 1] + "…"
    return line
