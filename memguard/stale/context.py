"""The text around a mention: its sentence, its paragraph, and the lines that introduce it."""

from bisect import bisect_left
from functools import cached_property, lru_cache

from memguard.markdown.document import Document
from memguard.stale.cues import Words, latin_language_of
from memguard.stale.model import Mention
from memguard.text import regex

_REACH = 400  # So many characters on each side can belong to the sentence.
_LINES_IN_A_PARAGRAPH = 8  # On each side.
_LINES_IN_A_LIST = 60
_SAMPLE_OF_A_DOCUMENT = 4000  # So many characters are enough to tell its language.
_SENTENCE_END = regex(r"(?<!e\.g)(?<!i\.e)(?<!\bvs)(?<!\bcf)[.!?](?:\*\*)?\s|[。！？]")
_STEP_OR_ROW = regex(r"\s*(?:\d{1,9}[.)]\s|\|)")
_LIST_ITEM_OR_ROW = regex(r"\s*(?:(?:[-*+]|\d{1,9}[.)])\s|\|)")


class MentionContext:
    def __init__(self, document: Document, mention: Mention) -> None:
        self.document = document
        self.mention = mention
        self._number = document.position(mention.start)[0] - 1
        text, starts = document.text, document.line_starts
        line_start = max(starts[self._number], mention.start - _REACH)
        line_end = min(starts[self._number + 1], mention.end + _REACH)
        self.line_before = text[line_start : mention.start]
        self.line_after = text[mention.end : line_end]
        self.line = text[line_start:line_end]

        # A cue stands beside the whole code span, not beside the name inside it.
        start, end = mention.start, mention.end
        if self.line_before.count("`") % 2:
            start = text.rfind("`", line_start, start)
            end = text.find("`", end, line_end) + 1 or end
        first, last = self._paragraph_lines
        above = text[max(starts[first], start - _REACH) : start]
        below = text[end : min(starts[last + 1], end + _REACH)]
        self.paragraph = above + text[start:end] + below
        self.paragraph_start = start - len(above)
        self.before = _SENTENCE_END.split(above)[-1]  # The sentence up to the mention.
        self.after = _SENTENCE_END.split(below)[0]
        self.sentence = self.before + text[start:end] + self.after
        self.sentence_start = start - len(self.before)
        self.sentence_end = end + len(self.after)  # Its full stop comes after this.

    def words(self, text: str) -> Words:
        """Returns some text of these surroundings, in their language."""
        return Words(text, self.language)

    @cached_property
    def sentence_words(self) -> Words:
        return self.words(f"{self.before} {self.after}")

    @cached_property
    def lead_ins(self) -> list[str]:
        """The list items above that hold the mention, and the line that opens its list or fence."""
        document, first = self.document, self._paragraph_lines[0]
        if not (first in document.literal_lines or _is_item(document.lines[first])):
            return []
        found = []
        depth = _indent(document.lines[first])
        top = max(document.body_line, first - _LINES_IN_A_LIST)
        for number in reversed(range(top, first)):
            line = document.lines[number][:_REACH]
            if not line.strip() or number in document.literal_lines:
                continue
            if line.startswith("#"):
                break
            if _is_item(line) and _indent(line) < depth:
                found.append(line)
                depth = _indent(line)
            elif not (_is_item(line) or _indent(line)):
                found.append(_SENTENCE_END.split(line)[-1] or line)
                break
        return found

    @cached_property
    def headings(self) -> list[str]:
        """The headings of the sections that hold the mention, the nearest first, less the title."""
        document = self.document
        spans = document.markdown.headings
        above = spans[: bisect_left(spans, (document.line_starts[self._number + 1],))]
        found = []
        deepest = "H7"
        for span in reversed(above):
            is_the_title = span is spans[0] and span.text == "H1"
            if span.text < deepest and not is_the_title:
                deepest = span.text
                found.append(document.text[span.start : span.end][:_REACH].strip("#\n "))
        return found

    @property
    def labels(self) -> list[str]:
        """The lines and the heading that introduce the sentence."""
        return [*self.lead_ins, *self.headings[:1]]

    @cached_property
    def passage(self) -> list[str]:
        """All that may set the scene: the paragraph, its labels and the note's description.

        In a fence, a table or a list of steps, it has the lines above the mention too.
        """
        document, number = self.document, self._paragraph_lines[0]
        parts = [self.paragraph, self.sentence, *self.labels]
        if document.front_matter:
            parts.append(document.front_matter.text("description"))
        top = max(document.body_line, number - _LINES_IN_A_LIST)
        while number > top and self._is_one_of_a_sequence(number):
            number -= 1
            parts.append(document.lines[number][:_REACH])
        return parts

    def _is_one_of_a_sequence(self, number: int) -> bool:
        line = self.document.lines[number]
        return number in self.document.literal_lines or _STEP_OR_ROW.match(line) is not None

    @cached_property
    def language(self) -> str:
        return latin_language_of(self.paragraph, otherwise=language_of_document(self.document))

    @cached_property
    def _paragraph_lines(self) -> tuple[int, int]:
        document, lines = self.document, self.document.lines
        first = last = self._number
        if first < document.body_line or first in document.literal_lines:
            return first, last
        top = max(document.body_line, first - _LINES_IN_A_PARAGRAPH)
        bottom = min(len(lines) - 1, last + _LINES_IN_A_PARAGRAPH)
        while first > top and _continues(lines[first - 1], lines[first]):
            first -= 1
        while last < bottom and _continues(lines[last], lines[last + 1]):
            last += 1
        return first, last


@lru_cache(maxsize=64)
def language_of_document(document: Document) -> str:
    return latin_language_of(document.body[:_SAMPLE_OF_A_DOCUMENT])


def _continues(line: str, next_line: str) -> bool:
    if not line.strip() or line.lstrip().startswith(("#", "|", "```")):
        return False
    starts_a_block = _is_item(next_line) or next_line.lstrip().startswith(("#", "```", "**"))
    return bool(next_line.strip()) and not starts_a_block


def _is_item(line: str) -> bool:
    return _LIST_ITEM_OR_ROW.match(line) is not None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))
