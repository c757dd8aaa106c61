"""The rules that a note or index silences for itself."""

import re

from memguard.markdown.document import Document

IGNORE_COMMENT = re.compile(r"memguard\s*:\s*ignore\b(.*)", re.DOTALL | re.IGNORECASE)
EVERY_RULE = "*"
_START_OF_REASON = re.compile(r"\s(?:--|—)\s|[:(]")
# On line 1, these report the front matter as a whole, and no comment can stand above that.
_ABOUT_THE_FRONT_MATTER = ("field-missing", "front-matter-invalid")


class Suppressions:
    def __init__(self, document: Document) -> None:
        self.in_file: set[str] = set()  # from `metadata.memguard.ignore`
        self.by_line: dict[int, set[str]] = {}
        if "memguard" not in document.text:
            return
        if document.front_matter:
            names = document.front_matter.get("metadata", "memguard", "ignore") or []
            self.in_file = set(_rule_names(str(names)))
        for comment in document.comments:
            found = IGNORE_COMMENT.match(comment.text.lstrip())
            if found is None:
                continue
            rules = _rule_names(_START_OF_REASON.split(found[1])[0]) or [EVERY_RULE]
            for line in _lines_marked(document, document.line_range(comment)):
                self.by_line.setdefault(line, set()).update(rules)

    def silences(self, rule: str, line: int | None) -> bool:
        """A finding about the whole file has no line to mark, so any comment that names it does."""
        if rule in self.in_file:
            return True
        if line is None or (line == 1 and rule in _ABOUT_THE_FRONT_MATTER):
            return any(rule in rules for rules in self.by_line.values())
        return not self.by_line.get(line, set()).isdisjoint((rule, EVERY_RULE))


def _lines_marked(document: Document, comment: range) -> list[int]:
    """The numbers of a comment's lines and, if it stands alone, of the next line or code block."""
    numbers = [index + 1 for index in comment]
    first, last = document.lines[comment[0]], document.lines[comment[-1]]
    if first.lstrip(" \t>").startswith("<!--") and last.rstrip().endswith("-->"):
        for index in range(comment.stop, len(document.lines)):
            if document.lines[index].strip():
                return [
                    *numbers,
                    *(line + 1 for line in _code_block_at(document, index) or [index]),
                ]
    return numbers


def _code_block_at(document: Document, index: int) -> range | None:
    """The indexes of the code block that holds `document.lines[index]`. No comment works in one."""
    for block in (*document.markdown.fences, *document.markdown.indented_code):
        if index in (lines := document.line_range(block)):
            return lines
    return None


def _rule_names(text: str) -> list[str]:
    return re.findall(r"[a-z]+(?:-[a-z]+)*", text.lower())


def how_to_silence(rule: str, document: Document, line: int) -> str:
    """The way of silencing a finding that works where it stands."""
    if line <= document.body_line:
        return f"list `{rule}` under `metadata.memguard.ignore` in the front matter"
    comment = f"`<!-- memguard: ignore {rule} -->`"
    if _code_block_at(document, line - 1):
        return f"put {comment} on the line above the code block"
    if document.lines[line - 1].lstrip(" \t>").startswith("|"):
        return f"put {comment} in a cell of its row"
    return f"mark the line with {comment}"
