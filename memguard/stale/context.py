"""Reads the words around a mention: does the note present it as current?"""

import re
from functools import cached_property

from memguard.markdown.document import Document
from memguard.memory.index import LIST_ITEM, indent_of
from memguard.stale import cues
from memguard.stale.cues import has, spaced

_REACH = 400  # characters on each side that can belong to the sentence
_REACH_IN_LINES = 40
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!\bvs)(?<!\bcf)[.!?](?:\*\*)?\s|[。！？]")
_NAMES = re.compile(r"`[^`\n]*`|\[\[[^\]\n]*\]\]|\]\([^()\s]*\)|(?a:[\w@*-]*[/\\._]\w[\w@*/\\.-]*)")
_LINKING_WORDS = re.compile(
    r" (?:the|a|an|and|or|both|also|all|our|its|unused|dead|stale|entire|whole|file|files|folder"
    r"|directory|dir|script|scripts|module|function|class|flag|helper|is|are|has|have|been|now"
    r"|itself|since|later|then|already|on|was(?= \S)|were|got|\d+)(?= )"
)
_DAY_OR_COMMIT = re.compile(r"\b20\d\d-\d\d-\d\d\b|`(?=[a-f]*\d)[\da-f]{7,10}`")
_LOG_HEADING = re.compile(r"(?i)^#+\W*20\d\d-\d\d-\d\d|\b(?:day|session|день|sesión|sessão) \d")
_LOG_NAME = re.compile(
    r"(?i)[/_-](?:history|journal|changelog|diary|(?:review|session|work|audit)[_-]?log)\.md$"
)
_DAY = re.compile(r"(?<!\d)20\d\d[_-]?[01]\d[_-]?[0-3]\d(?!\d)")
_PLACES_IT = re.compile(r" (?:in|to|into|at|under|by|with|via|see|inside|of|for|в|из|до|на) $")


class MentionContext:
    def __init__(self, document: Document, start: int, end: int) -> None:
        self._document = document
        mention_start, mention_end = start, end
        self._line = document.position(start)[0] - 1
        first, last = self._paragraph_lines
        text, starts = document.text, document.line_starts
        line_start = starts[self._line]
        if text.count("`", max(line_start, start - _REACH), start) % 2:  # take the whole span
            start = text.rfind("`", line_start, start)
            end = text.find("`", end, starts[self._line + 1]) + 1 or end
        self._above = text[max(starts[first], start - _REACH) : start]
        self._below = text[end : min(starts[last + 1], end + _REACH)]
        self._before = _SENTENCE_END.split(self._above)[-1]
        self._after = _SENTENCE_END.split(self._below)[0]

        self.text_before = text[max(line_start, mention_start - _REACH) : mention_start]
        self.text_after = text[mention_end : min(starts[self._line + 1], mention_end + _REACH)]
        self.sentence_as_written = self._before + text[start:end] + self._after

    @cached_property
    def surroundings(self) -> str:
        """The sentence as it is written, and the lines that introduce it."""
        return "\n".join([self.sentence_as_written, *self._introductions])

    @cached_property
    def calls_it_gone(self) -> bool:
        """A cue that can only be about this name, or about the whole list or note."""
        return self._is_cued_before() or self._is_cued_after() or self._is_in_a_record()

    @cached_property
    def sentence(self) -> str:
        return _words(f"{self._before} {self._after}")

    @cached_property
    def paragraph(self) -> str:
        """With what introduces it: the items above it in a list, and its heading."""
        return _words(" ".join([self._above, self._below, *self._introductions]))

    @property
    def is_dated(self) -> bool:
        """A day or a commit opens the paragraph or heads it, as in a log."""
        return any(_DAY_OR_COMMIT.search(text) for text in (self._above, *self._introductions))

    @cached_property
    def is_in_a_log(self) -> bool:
        """Its heading is a day, its list is of work done, or its note is a log."""
        heading = next((line for line in self._introductions if line[0] == "#"), "")
        lists_work = any(has(cues.WORK_DONE, _words(line)) for line in self._introductions)
        return bool(_LOG_HEADING.search(heading)) or lists_work or _is_a_log(self._document)

    @property
    def topic(self) -> str:
        """What the note says that it is."""
        matter = self._document.front_matter
        return _words(f"{matter.text('name')} {matter.text('description')}") if matter else ""

    def _is_cued_before(self) -> bool:
        clause = re.sub(r"\([^()]*\)", " ", self._before).rpartition(";")[2]
        if re.search(r"(?:→|->|=>|⇒)[\s*]*$", clause) or clause.count("~~") % 2:
            return "~~" in clause
        if _words(clause).endswith(cues.DENIED) and not clause.rstrip().endswith((",", ":")):
            return True
        words = _LINKING_WORDS.sub("", _words(clause))
        if words.endswith(" from "):
            return has(
                (" moved ", " renamed ", " migrated ", " relocated ", " promoted "), _last(words, 3)
            )
        return has(cues.GONE, _last(words, 2)) and not _PLACES_IT.search(words)

    def _is_cued_after(self) -> bool:
        if re.match(r"[\s*]*(?:→|->|=>|⇒)[\s*]*`?[\w.@-]+[/.]", self._after):
            # "a.py → b.py" is a move, but a chain or a mapping has other kinds on its right.
            return has(cues.GONE, self.paragraph) or _has_same_ending(self._line_text)
        if re.match(r"[\s*]*(?:→|->|=>|⇒)[\s*]*`\w+(?:\(\))?`[\s*]*+(?!→|->|=>|⇒)", self._after):
            return not re.search(r"(?:→|->|=>|⇒)[\s*]*$", self._before)
        words = _LINKING_WORDS.sub("", _words(self._after.partition(";")[0]))
        near = " ".join(word[:6] if word[0] > "\u2e7f" else word for word in words.split()[:3])
        is_active = re.match(r" (?:remove|delete|rename|replace|retire|eliminate)s? ", words)
        opening = f" {near} " if words.startswith((" no ", " does")) else _first(f" {near} ")
        return has(cues.GONE, opening) and not is_active and opening != " old "

    def _is_in_a_record(self) -> bool:
        for line in self._introductions:
            words = _LINKING_WORDS.sub("", _words(line))
            is_label = len(words.split()) <= 3 or line.rstrip("* ").endswith((":", "："))
            ends = _first(words) + _last(words, 1)
            if (is_label and has(cues.GONE, ends)) or (line[0] == "#" and _is_banner(line)):
                return True
        return is_a_record(self._document)

    @property
    def _line_text(self) -> str:
        return self._document.lines[self._line][: _REACH * 2]

    @cached_property
    def _paragraph_lines(self) -> tuple[int, int]:
        lines, first, last = self._document.lines, self._line, self._line
        if first < self._document.body_line or first in self._document.literal_lines:
            return first, last
        top, bottom = max(self._document.body_line, first - 8), min(len(lines) - 1, last + 8)
        while first > top and not _starts_block(lines[first]) and _runs_on(lines[first - 1]):
            first -= 1
        while last < bottom and _runs_on(lines[last]) and not _starts_block(lines[last + 1]):
            last += 1
        return first, last

    @cached_property
    def _introductions(self) -> list[str]:
        """The outer list items, the line that opens the list or fence, and the nearest heading."""
        document, first = self._document, self._paragraph_lines[0]
        found: list[str] = []
        depth = indent_of(document.lines[first])
        in_list = first in document.literal_lines or _is_item(document.lines[first])
        for number in range(first - 1, max(document.body_line, first - _REACH_IN_LINES) - 1, -1):
            line = document.lines[number][:_REACH]
            if not line.strip() or number in document.literal_lines:
                continue
            if line[0] == "#":
                return [*found, line]
            if in_list and _is_item(line) and indent_of(line) < depth:
                found.append(line)
                depth = indent_of(line)
            elif in_list and not _is_item(line) and not indent_of(line):
                found.append(_SENTENCE_END.split(line)[-1] or line)
                in_list = False
        return found


def is_a_record(document: Document) -> bool:
    """Whether a note says at its top that it no longer holds."""
    matter = document.front_matter
    fields = [matter.text(key) for key in ("name", "description")] if matter else []
    status = (matter.text("status") or matter.text("metadata", "status")) if matter else ""
    opening = [line for line in document.lines[document.body_line :][:8] if line.strip()][:3]
    banners = (line for line in opening if not _is_item(line))
    return has(cues.RECORD, spaced(status)) or any(map(_is_banner, (*fields, *banners)))


def _is_a_log(document: Document) -> bool:
    """Its file is named as one or after a day, or its title is that of one day's report."""
    opening = document.lines[document.body_line : document.body_line + 3]
    titles = (line[:_REACH] for line in opening if line.startswith("# "))
    return bool(
        _LOG_NAME.search(document.path)
        or _DAY.search(document.path.rpartition("/")[2])
        or any(_DAY.search(title) and has(cues.REPORT, spaced(title)) for title in titles)
    )


def _is_banner(line: str) -> bool:
    """The cue opens the line, or is shouted."""
    line = _NAMES.sub(" ", line[:_REACH])
    shouted = " ".join(re.findall(r"\b[A-Z]{4,}\b", line))
    label = re.split(
        r"[:：—.,()]| - | by ", re.sub(r"(?i)^\W*(?:(?:status|note|update)\b\W*)?", "", line)
    )[0]
    opening = spaced(re.sub(r"\d", "", label))
    is_label = len(opening.split()) <= 2 or opening.startswith((" this note ", " this memory "))
    return has(cues.RECORD, spaced(shouted) + opening * is_label)


def _has_same_ending(line: str) -> bool:
    pair = r"(\.\w+|/)[`*]* *(?:→|->|=>|⇒) *[`*]*[\w.@/()\[\]-]+?\1(?![\w.])"
    return len(re.findall("→|->|=>|⇒", line)) == len(re.findall(pair, line))


def _words(text: str) -> str:
    return spaced(_NAMES.sub(" ", text))


def _last(words: str, count: int) -> str:
    """Chinese has no spaces, so a few characters stand for a word."""
    last = words.split()[-count:]
    return " " + " ".join(word[-6:] if word[0] > "\u2e7f" else word for word in last) + " "


def _first(words: str) -> str:
    return " " + "".join(words.split()[:1]) + " "


def _is_item(line: str) -> bool:
    return bool(LIST_ITEM.match(line)) or line.lstrip().startswith("|")


def _starts_block(line: str) -> bool:
    return not line.strip() or _is_item(line) or line.lstrip().startswith(("#", "```", "**"))


def _runs_on(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith(("#", "|", "```"))
