"""The lines that tell one finding in the text report."""

import shutil
import sys
import unicodedata
from collections import Counter
from collections.abc import Sequence

from memguard.display.quoting import counted, listed, printable
from memguard.display.terminal import paint, runnable
from memguard.model import Excerpt, Finding

_WIDTH_OF_A_LOG = 160  # In columns, where the output is no terminal.
_LEAST_ROOM = 40
_PLACES_NAMED = 2
_LINES_NAMED = 12


def headline(finding: Finding) -> str:
    return f"{paint(place(finding), 'bold')}: {label(finding)}: {finding.message}"


def place(finding: Finding) -> str:
    text = printable(finding.path)
    if finding.line:
        text += f":{finding.line}"
        if finding.column:
            text += f":{finding.column}"
    return text


def label(finding: Finding) -> str:
    text = paint(f"{finding.severity}[{finding.rule}]", finding.severity)
    return f"{text} (likely)" if finding.is_only_likely else text


def where(findings: Sequence[Finding]) -> str:
    """Their file if they share one, or else the stores and other files that hold most of them."""
    if len({finding.path for finding in findings}) == 1:
        return printable(findings[0].path)
    counts = Counter(finding.store or finding.path for finding in findings)
    names = [printable(name) for name, _ in counts.most_common(_PLACES_NAMED)]
    if len(counts) > len(names):
        names.append(counted(len(counts) - len(names), "other place"))
    return listed(names)


def evidence(finding: Finding) -> list[str]:
    """The sentence with its mention marked, its other lines, and why `fix` declines."""
    lines = []
    if finding.column and finding.excerpt and finding.excerpt.marked:
        lines += _marked_sentence(finding, finding.excerpt)
    if finding.other_lines:
        lines.append(remark("note", f"also on {_numbers_of(finding.other_lines)}"))
    if finding.declined:
        lines.append(remark("note", f"`fix` leaves it, as {finding.declined}"))
    return lines


def help_lines(finding: Finding) -> list[str]:
    remedy = finding.help
    if finding.fixable and "`memguard " not in remedy:
        remedy = f"{remedy}, or run `memguard fix`" if remedy else "run `memguard fix`"
    return [remark("help", runnable(remedy))] if remedy else []


def remark(kind: str, text: str) -> str:
    return f"  {paint(kind + ':', 'dim')} {text}"


def _numbers_of(lines: Sequence[int]) -> str:
    numbers = [str(line) for line in lines[:_LINES_NAMED]]
    if len(lines) > _LINES_NAMED:
        numbers.append("others")
    return f"{'line' if len(lines) == 1 else 'lines'} {listed(numbers)}"


def _marked_sentence(finding: Finding, excerpt: Excerpt) -> list[str]:
    margin = f"{finding.line:>5} | "
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _WIDTH_OF_A_LOG
    before, marked, after = _fitted(excerpt, max(width - len(margin), _LEAST_ROOM))
    carets = paint("^" * _columns(marked), finding.severity)
    return [
        paint(margin, "dim") + before + paint(marked, "bold") + after,
        paint("| ".rjust(len(margin)), "dim") + " " * _columns(before) + carets,
    ]


def _fitted(excerpt: Excerpt, room: int) -> Excerpt:
    """A line that wraps would put the carets in the wrong place, so the longer side is cut."""
    before, marked, after = excerpt
    while _columns(before + marked + after) > room:
        if len(before) > max(len(after), 1):
            before = "…" + before[2:]
        elif len(after) > 1:
            after = after[:-2] + "…"
        else:
            marked = marked[:-2] + "…"
    return Excerpt(before, marked, after)


def _columns(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(map(_columns_of_character, text))


def _columns_of_character(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
