"""Signs that a section or a whole document tells of past work, and does not guide present work."""

import re
from functools import lru_cache
from typing import NamedTuple

from memguard.markdown.document import Document
from memguard.stale.context import MentionContext, language_of_document
from memguard.stale.cues import Cue, Words

_DAY = re.compile(r"(?<!\d)20\d\d[_./-]?[01]\d[_./-]?[0-3]\d(?!\d)")
_COMMIT_OR_TICKET = re.compile(
    r"""(?x)
    \b(?=[a-f]*\d)(?=\d*[a-f])[\da-f]{7,10}\b
    | \#(?!(\d)\1\1\b)\d{1,5}\b  # 333 and 102030 are colours.
    | \bPR\ ?\d
    """
)
_LOG_FILE = re.compile(
    r"""(?ix)
    [/_-](?:history|journal|changelog|diary|progress|handoff)\.md$
    | [/_-](?:review|session|work|audit)[_-]?log\.md$
    | /(?:journal|tasks[\w-]*|_?archived?|logs?|sessions?|plans?|drafts|history)/
    | /tasks\.md$
    """
)
_CAMEL_HUMP_OR_SEPARATOR = re.compile(r"(?<=[a-z])(?=[A-Z])|[_/.-]")
_SAMPLE_OF_A_DOCUMENT = 20_000  # In characters.


class DocumentSigns(NamedTuple):
    is_of_one_day: bool  # Its name has a day in it, or its title is that of one day's report.
    is_filed_as_a_log: bool
    is_mostly_past_tense: bool
    is_described_as_past: bool
    is_titled_as_guidance: bool
    is_titled_as_a_record: bool

    @property
    def is_a_log(self) -> bool:
        return self.is_of_one_day or self.is_filed_as_a_log


@lru_cache(maxsize=64)
def signs_of(document: Document) -> DocumentSigns:
    language, matter = language_of_document(document), document.front_matter
    stem = document.path.rpartition("/")[2].rpartition(".")[0]
    opening = document.lines[document.body_line :][:3]
    heading = next((line for line in opening if line.startswith("# ")), "")
    name = matter.text("name") if matter else ""
    description = matter.text("description") if matter else ""
    title = _title_words(f"{stem} {heading} {name}", language)
    body = Words(document.body[:_SAMPLE_OF_A_DOCUMENT], language)
    past_verbs = body.count(Cue.PAST)
    return DocumentSigns(
        is_of_one_day=bool(_DAY.search(stem) or (_DAY.search(heading) and title.has(Cue.RECORD))),
        is_filed_as_a_log=_LOG_FILE.search(f"/{document.path}") is not None,
        is_mostly_past_tense=past_verbs > max(3, 0.8 * body.count(Cue.PRESENT)),
        is_described_as_past=Words(description, language).has(Cue.PAST, Cue.GONE),
        is_titled_as_guidance=title.has(Cue.GUIDANCE),
        is_titled_as_a_record=title.has(Cue.RECORD),
    )


def is_headed_as_a_record(context: MentionContext) -> bool:
    headings = " ".join(context.headings)
    return _title_words(headings, context.language).has(Cue.RECORD)


def is_introduced_as_a_record(context: MentionContext) -> bool:
    return context.words(" ".join(context.lead_ins)).has(Cue.RECORD)


def cites_a_commit(context: MentionContext) -> bool:
    return _COMMIT_OR_TICKET.search(" ".join([context.paragraph, *context.lead_ins])) is not None


def is_in_a_log(context: MentionContext) -> bool:
    """Whether it is in a log, under or after the day of a story, or in a list of files touched."""
    return signs_of(context.document).is_a_log or tells_of_work_done(context)


def tells_of_work_done(context: MentionContext) -> bool:
    """Whether its own sentence or section shows that, whatever the document is called."""
    if _DAY.search(context.before) and context.sentence_words.has(Cue.PAST):
        return True
    if any(_DAY.match(heading.lstrip("*[( ")) for heading in context.headings):
        return True
    return context.words(" ".join([*context.lead_ins, *context.headings[:1]])).has(Cue.WORK_DONE)


def _title_words(title: str, language: str) -> Words:
    return Words(_CAMEL_HUMP_OR_SEPARATOR.sub(" ", title), language)
