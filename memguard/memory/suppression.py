"""The rules that a note or index silences for itself."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memguard.markdown.document import Document
from memguard.text import regex

IGNORE_COMMENT = regex(r"memguard\s*:\s*ignore\b(.*)", re.DOTALL | re.IGNORECASE)
HISTORICAL_COMMENT = "<!-- memguard: record -->"
EVERY_RULE = "*"
UNUSED_RULE = "ignore-unused"
_KEY = ("metadata", "memguard", "ignore")
_HISTORICAL = regex(r"\s*memguard\s*:\s*record\b", re.IGNORECASE)
_START_OF_REASON = regex(r"\s(?:--|—)\s|[:(]")
# On line 1, these report the front matter as a whole, and no comment can stand above that.
_ABOUT_THE_FRONT_MATTER = ("field-missing", "front-matter-invalid")


class Ignore(NamedTuple):
    """One comment, or the front matter's `metadata.memguard.ignore`."""

    typed: str  # the names of the rules, with commas between those of a list
    line: int | None  # where it stands
    column: int | None = None
    marked: Sequence[int] | None = None  # the lines that it is for; None is the whole file

    @property
    def rules(self) -> list[str]:
        names = rule_names_in(self.typed)
        return names if names or self.marked is None else [EVERY_RULE]

    def silences(self, rule: str, line: int | None) -> bool:
        """Whether it silences a finding. For one about a whole file, naming its rule is enough."""
        is_about_the_file = line is None or (line == 1 and rule in _ABOUT_THE_FRONT_MATTER)
        if self.marked is None or is_about_the_file:
            return rule in self.rules
        if line not in self.marked:
            return False
        # Else a comment that names no rule could never be reported as unused.
        return rule in self.rules or (self.rules == [EVERY_RULE] and rule != UNUSED_RULE)


class Suppressions:
    """The ignores of one document, for quick look-up."""

    def __init__(self, document: Document) -> None:
        # A historical note tells of the past, so nothing that it names is stale.
        self.is_historical = is_marked_historical(document)
        self._by_line: dict[int | None, list[Ignore]] = {}
        self._first_by_rule: dict[str, Ignore] = {}
        for ignore in ignores_in(document):
            for line in ignore.marked or ():
                self._by_line.setdefault(line, []).append(ignore)
            for rule in ignore.rules:
                self._first_by_rule.setdefault(rule, ignore)

    def silences(self, rule: str, line: int | None) -> bool:
        # The first is the front matter, if that names the rule. It also stands for any comment
        # where a finding is about the whole file.
        first = self._first_by_rule.get(rule)
        if first and first.silences(rule, line):
            return True
        return any(ignore.silences(rule, line) for ignore in self._by_line.get(line, ()))


def ignores_in(document: Document) -> Iterator[Ignore]:
    """Yields a document's ignores, less the examples in code spans and fences."""
    if "memguard" not in document.text:
        return
    matter = document.fields
    names = matter.get(*_KEY) if matter else None
    if matter and names:
        typed = ", ".join(map(str, names)) if isinstance(names, list) else str(names)
        yield Ignore(typed, matter.lines.get(_KEY))
    for comment in document.comments:
        if found := IGNORE_COMMENT.match(comment.text.lstrip()):
            line, column = document.position(comment.start)
            typed = _START_OF_REASON.split(found[1])[0].strip()
            # A comment that names no rule would hide a secret anywhere in a block.
            takes_a_block = bool(rule_names_in(typed))
            marked = _lines_marked(document, document.line_range(comment), takes_a_block)
            yield Ignore(typed, line, column, marked)


def without_ignore_comments(line: str) -> str:
    """Returns the line as it was before someone put an ignore on it."""
    return re.sub(r"(?i) ?<!--\s*memguard\s*:\s*ignore\b.*?-->", "", line)


def is_marked_historical(document: Document) -> bool:
    if "memguard" not in document.text:
        return False
    matter = document.fields
    if matter and matter.text("metadata", "memguard", "record").lower() in ("true", "yes", "on"):
        return True
    return any(_HISTORICAL.match(comment.text) for comment in document.comments)


def _lines_marked(document: Document, comment: range, takes_a_block: bool) -> list[int]:
    """Returns a comment's line numbers and, if it stands alone, those of the next line or block."""
    numbers = [index + 1 for index in comment]
    first, last = document.lines[comment[0]], document.lines[comment[-1]]
    if first.lstrip(" \t>").startswith("<!--") and last.rstrip().endswith("-->"):
        for index in range(comment.stop, len(document.lines)):
            if document.lines[index].strip():
                block = code_block_at(document, index) if takes_a_block else None
                return [*numbers, *(line + 1 for line in block or [index])]
    return numbers


def code_block_at(document: Document, index: int) -> range | None:
    """Returns the indexes of the code block around `document.lines[index]`, if there is one."""
    for block in (*document.markdown.fences, *document.markdown.indented_code):
        if index in (lines := document.line_range(block)):
            return lines
    return None


def rule_names_in(text: str) -> list[str]:
    return re.findall(r"[a-z]+(?:-[a-z]+)*", text.lower())


def how_to_silence(rule: str, document: Document, line: int, is_wrapped: bool = False) -> str:
    """Returns the way of silencing a finding that works on its line."""
    if line <= document.body_line:
        return f"list `{rule}` under `metadata.memguard.ignore` in the front matter"
    comment = f"`<!-- memguard: ignore {rule} -->`"
    if code_block_at(document, line - 1):
        return f"put {comment} on the line above the code block"
    if document.lines[line - 1].lstrip(" \t>").startswith("|"):
        return f"put {comment} in a cell of its row"
    return f"mark line {line} with {comment}" if is_wrapped else f"mark the line with {comment}"
