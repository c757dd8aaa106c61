"""Whether a note will still serve a later reader: its description, and its dates."""

import datetime
import re
from collections.abc import Iterator

from memguard.display.quoting import quoted
from memguard.markdown.document import Document
from memguard.memory.repository import Focus, Repository
from memguard.memory.similarity import words
from memguard.model import Action, Finding, Remedy
from memguard.rules.rule import notes_in, rule
from memguard.text import regex

_LONGEST_TOPIC = 4  # In words.
_ANNOUNCES_A_TOPIC = regex(
    r"(?i)(?:(?:some|various|general|misc\w*|key|important) )?(?:notes?|info(?:rmation)?|details"
    r"|overview"
    r"|summary|thoughts|things|stuff|context|documentation|guidelines|tips|learnings)"
    r" (?:on|about|of|for|regarding|related to)\b[^:;,—(]{0,40}$"
)
_CLAIMS = regex(
    r"(?i)\b(?:is|are|was|has|have|must|should|never|always|not|no|don't|only|use|uses|run|runs|needs?"
    r"|prefers?|avoid|keep|before|after|first|requires?|breaks?|fails?|hangs?|resets?|lives?|means)\b"
    r"|[\d`=→]|[不要必须須禁用]|ない|必要|禁止|금지|필수|\bне\b"
)

_NEARBY = 200  # In characters.
_DAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_RELATIVE = (
    rf"(?i)\b(?:yesterday|tomorrow|tonight|this (?:morning|afternoon|{_DAY})"
    rf"|(?<!the )(?:last|next) (?:night|week|month|quarter|sprint|{_DAY})"
    r"|(?:\d+|a|two|three|a few) (?:days?|weeks?|months?) ago"
    r"|вчера|завтра|вчора|gestern|ayer|ontem|demain|wczoraj|jutro)\b"
    r"|昨天|明天|前天|后天|後天|[上下]个?[周週]|[上下][个個]月|昨日|明日|先週|来週|어제|내일|지난주"
    r"|다음 ?주"
)
_ABSOLUTE = r"\d{4}[-/.年]\d|\d{1,2}[/月]\d|\b20\d\d\b"
_QUOTATION = r"\"[^\"\n]*\"|“[^”\n]*”|「[^」\n]*」|«[^»\n]*»"


@rule("description-vague", "advice", judges_new_notes=True)
def description_vague(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for _, note in notes_in(focus):
        text = note.description
        is_topic = _length_in_words(text) <= _LONGEST_TOPIC or _ANNOUNCES_A_TOPIC.match(text)
        if text and is_topic and not _CLAIMS.search(text):
            yield Finding(
                note.path,
                note.line_of("description"),
                f"{quoted(text)} names a topic, so the agent cannot tell when the note applies",
                Remedy("state the fact itself, as in `API tests hang unless Redis is running`"),
            )


def _length_in_words(text: str) -> float:
    """Counts words, taking two Chinese or Japanese characters, of three bytes each, for one."""
    found = words(text)
    runs = [word for word in found if len(word) == 3 and not word.isascii()]
    return len(found) - len(runs) / 2


@rule("expired", "warning", retiring_helps=True)
def expired(repo: Repository, focus: Focus) -> Iterator[Finding]:
    today = datetime.date.fromtimestamp(repo.now)
    for _, note in notes_in(focus):
        typed = note.options.get("expires")
        line = note.line_of("metadata", "memguard", "expires")
        if not typed or repo.is_only_a_record(note.path):
            continue
        try:
            last_day = datetime.datetime.fromisoformat(str(typed)).date()
        except ValueError:
            message = f"{quoted(str(typed))} is not a date, so the note would never expire"
            yield Finding(
                note.path, line, message, Remedy("write it as year-month-day, as in 2027-03-01")
            )
            continue
        if last_day < today:
            message = f"the note expired on {last_day}, and the agent still trusts it"
            yield Finding(
                note.path,
                line,
                message,
                Remedy(
                    "`memguard retire` archives the note; or check it and set a new date",
                    Action.RETIRE,
                ),
            )


@rule("relative-date", "advice", judges_new_notes=True)
def relative_date(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for _, note in notes_in(focus):
        document = note.document
        for found in re.finditer(_RELATIVE, document.text):
            if _is_harmless(document, found):
                continue
            line, column = document.position(found.start())
            message = f"{quoted(found[0])} will mean another day to whoever reads this later"
            subject = found[0].lower()
            yield Finding(
                note.path, line, message, Remedy("write the date"), column, subject=subject
            )


def _is_harmless(document: Document, found: re.Match[str]) -> bool:
    """Whether the words are code or a quotation, or have a real date near them."""
    line, column = document.position(found.start())
    around = document.lines[line - 1][max(column - _NEARBY, 0) : column + _NEARBY]
    # In front matter, quotation marks belong to YAML.
    is_quoted = line > document.body_line and found[0] not in re.sub(_QUOTATION, "", around)
    is_dated = re.search(_ABSOLUTE, around) is not None
    return is_quoted or is_dated or found.start() in document.markdown.code
