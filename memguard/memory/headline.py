"""Finds the words that say what a whole note is about, and tells them from words that do not."""

from memguard.memory.note import Note, slug
from memguard.text import regex

# These fit any note. A text needs other words, beyond those of the file's name, to say anything.
_FILLER = frozenset(
    "a about all an and background context current decision decisions description detail detailed "
    "details doc docs documentation draft file findings for general here important in info "
    "information intro introduction key learned learnings lessons link md memory misc more my n "
    "new note notes of on other overview project read readme reference related see some state "
    "status stuff summary tbd the things this til tips to todo untitled update various wip".split()
)
_LOG_NAME = regex(r"(?:^|-)(?:(?:change|work|dev)?log|journal|diary|sessions?|history)$")
_DATE = regex(
    r"(?i)\d{4}[-/.年]\d{1,2}[-/.月]\d|\d{1,2}[/.]\d{1,2}[/.]\d{4}"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? (?:\d{1,2},? )?\d{4}"
)
_NUMBERED_ENTRY = regex(r"(?i)\W*(?:(?:session|day|week|sprint|entry|run) #?\d|v?\d+\.\d)")
_UNSPACED_SCRIPT = regex("[\u3040-\u30ff\u3400-\u9fff]")


def headline(note: Note) -> str:
    """Returns the first heading, if it is the title of the whole note, and not of a log."""
    if not note.heading:
        return ""
    headings = _headings(note)
    if not headings:
        return ""
    level = headings[0][0]
    has_siblings = any(other_level <= level for other_level, _ in headings[1:])
    if has_siblings or _is_log(note, [text for _, text in headings]):
        return ""
    return note.heading


def telling_headline(note: Note) -> str:
    """Returns the headline, if it says enough to stand in for a description."""
    if note.is_retired:  # Its heading states what the text below takes back.
        return ""
    text = headline(note)
    return text if new_words(text, note) >= 2 else ""


def new_words(text: str, note: Note) -> int:
    """Returns how many telling words a text adds to the name of the note's file."""
    known = _FILLER.union(slug(note.stem).split("-"))
    count = 0
    for word in set(slug(text).split("-")) - known:
        # Chinese and Japanese have no spaces, and about two characters to a word.
        characters = len(_UNSPACED_SCRIPT.findall(word))
        if characters:
            count += characters // 2
        elif word and not word.isdigit():
            count += 1
    return count


def _headings(note: Note) -> list[tuple[int, str]]:
    """Returns the level and the text of each heading."""
    document = note.document
    return [
        (int(span.text.removeprefix("H")), document.text[span.start : span.end].strip("# \n"))
        for span in document.markdown.headings
    ]


def _is_log(note: Note, headings: list[str]) -> bool:
    if _LOG_NAME.search(slug(note.stem)) or _NUMBERED_ENTRY.match(headings[0]):
        return True
    # A date in the title says when the last entry was made, unless the file is of that one day.
    if _DATE.search(headings[0]) and not _DATE.search(note.stem):
        return True
    return sum(1 for heading in headings if _DATE.search(heading)) >= 2
