"""The rules that a note or index silences for itself."""

import re

from memguard.markdown.document import Document

_IGNORE = re.compile(r"\s*memguard\s*:\s*ignore\b(.*)", re.DOTALL | re.IGNORECASE)
EVERY_RULE = "*"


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
            if found := _IGNORE.match(comment.text):
                # What follows " -- " is the author's reason.
                rules = _rule_names(re.split(r"\s(?:--|—)\s|[:(]", found[1])[0]) or [EVERY_RULE]
                covered = document.line_range(comment)
                lines = [number + 1 for number in covered]
                if document.lines[covered[0]].lstrip(" \t>").startswith("<!--"):
                    later = range(covered.stop, len(document.lines))
                    lines.append(next((n + 1 for n in later if document.lines[n].strip()), 0))
                for line in lines:
                    self.by_line.setdefault(line, set()).update(rules)

    def silences(self, rule: str, line: int | None) -> bool:
        """A finding about the whole file has no line to mark, so any comment that names it does."""
        if rule in self.in_file:
            return True
        if line is None or line == 1:
            return any(rule in rules for rules in self.by_line.values())
        return not self.by_line.get(line, set()).isdisjoint((rule, EVERY_RULE))


def _rule_names(text: str) -> list[str]:
    return re.findall(r"[a-z]+(?:-[a-z]+)*", text.lower())


def choices(rule: str) -> str:
    """What someone can do about a mention that is stale."""
    return f"edit the note, delete it, or mark the line with `<!-- memguard: ignore {rule} -->`"
