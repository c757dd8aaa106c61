"""The agent opens a note, or not, on the strength of its description."""

import re
from collections.abc import Iterator

from memguard.display.quoting import quoted
from memguard.memory.repository import Focus, Repository
from memguard.memory.similarity import words
from memguard.model import Finding
from memguard.rules.rule import rule

_LONGEST_TOPIC = 4  # In words.
_ANNOUNCES_A_TOPIC = re.compile(
    r"(?i)(?:(?:some|various|general|misc\w*|key|important) )?(?:notes?|info(?:rmation)?|details"
    r"|overview"
    r"|summary|thoughts|things|stuff|context|documentation|guidelines|tips|learnings)"
    r" (?:on|about|of|for|regarding|related to)\b[^:;,—(]{0,40}$"
)
_CLAIMS = re.compile(
    r"(?i)\b(?:is|are|was|has|have|must|should|never|always|not|no|don't|only|use|uses|run|runs|needs?"
    r"|prefers?|avoid|keep|before|after|first|requires?|breaks?|fails?|hangs?|resets?|lives?|means)\b"
    r"|[\d`=→]|[不要必须須禁用]|ない|必要|禁止|금지|필수|\bне\b"
)


@rule("description-vague", "advice", judges_new_notes=True)
def description_vague(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for _, note in focus.notes():
        text = note.description
        is_topic = _length_in_words(text) <= _LONGEST_TOPIC or _ANNOUNCES_A_TOPIC.match(text)
        if text and is_topic and not _CLAIMS.search(text):
            yield Finding(
                note.path,
                note.line_of("description"),
                f"{quoted(text)} names a topic, so the agent cannot tell when the note applies",
                "state the fact itself, as in `API tests hang unless Redis is running`",
            )


def _length_in_words(text: str) -> float:
    """`words` gives Chinese and Japanese as overlapping runs of three, and two make a word."""
    found = words(text)
    runs = [word for word in found if len(word) == 3 and not word.isascii()]
    return len(found) - len(runs) / 2
