"""Gives each finding the sentence that it is about."""

import re

from memguard.display.quoting import printable
from memguard.markdown.document import Document
from memguard.memory.repository import Repository
from memguard.model import Excerpt, Finding
from memguard.secrets.scan import MASK, mask_part
from memguard.stale.context import MentionContext
from memguard.stale.model import Mention
from memguard.text import shortened

_LONGEST_PART = 120  # In characters: of the mention, and of the text on each side of it.
_REACH = 400  # So much of a long line is read on each side, and then cut further.
_LINE_BREAK = re.compile(r"\\?\n[ \t>]*")  # With a hard break's mark, and a quotation's.
_FULL_STOP = re.compile(r"[.!?](?:\*\*)?|[。！？]")


def with_excerpt(finding: Finding, repo: Repository) -> Finding:
    document = repo.documents_by_path.get(finding.path)
    if document is None or not finding.line or finding.line > len(document.lines):
        return finding
    line_start = document.line_starts[finding.line - 1]
    line_end = line_start + len(document.lines[finding.line - 1])
    mention = _mention_of(finding, document.lines[finding.line - 1], line_start)
    if mention:
        return finding._replace(excerpt=_sentence_around(document, mention))
    line = shortened(_shown(document, line_start, line_end).strip(), 2 * _LONGEST_PART)
    return finding._replace(excerpt=Excerpt(line, "", "")) if line else finding


def _mention_of(finding: Finding, line: str, line_start: int) -> Mention | None:
    """Returns the text to mark. With only a column, that is the word which starts there."""
    offset = (finding.column or 1) - 1
    if finding.length:
        text = line[offset : offset + finding.length]
    elif finding.reference and finding.reference in line[offset:]:
        text = finding.reference
        # A link's words often repeat its target, and the target is what is wrong.
        as_target = line.find(f"]({text}", offset)
        is_a_link = as_target >= 0 and line.startswith("[", offset)
        offset = as_target + len("](") if is_a_link else line.index(text, offset)
    elif finding.column:
        text = line[offset:].partition(" ")[0]
    else:
        return None
    return Mention(line_start + offset, text, "") if text else None


def _sentence_around(document: Document, mention: Mention) -> Excerpt:
    context = MentionContext(document, mention)
    full_stop = _FULL_STOP.match(document.text, context.sentence_end)
    end = full_stop.end() if full_stop else context.sentence_end
    start = context.sentence_start
    line = document.position(mention.start)[0]
    # A table's row is no part of the rows around it, and a comment is about its whole line.
    if " | " in context.line or "<!--" in context.line_before + mention.text:
        start = max(document.line_starts[line - 1], mention.start - _REACH)
        end = min(document.line_starts[line] - 1, mention.end + _REACH)
    before = _shown(document, start, mention.start).lstrip()
    marked = _shown(document, mention.start, mention.end)
    after = _shown(document, mention.end, end).rstrip()
    if MASK in before + marked:
        after = ""
    return Excerpt(
        _end_of(before), shortened(marked, _LONGEST_PART), shortened(after, _LONGEST_PART)
    )


def _shown(document: Document, start: int, end: int) -> str:
    """Returns a part of a file on one line, with what the whole file shows to be secret masked."""
    text = _LINE_BREAK.sub(" ", mask_part(document.text, start, end))
    text = printable(re.sub(r"[ \t]+", " ", text))
    # What follows a secret may be the rest of a pass phrase, or the one before it.
    head, mask, rest = text.partition(MASK)
    return f"{head}{mask} … " if rest.strip() else text


def _end_of(text: str) -> str:
    return text if len(text) <= _LONGEST_PART else "…" + text[1 - _LONGEST_PART :].lstrip()
