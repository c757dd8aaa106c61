"""One fact that the agent saved: its fields, its headline, and whether it is personal."""

import posixpath
import re
from functools import cached_property
from typing import Any

from memguard.errors import UnreadableError
from memguard.markdown.document import Document
from memguard.markdown.spans import plain_words
from memguard.memory.retired import is_retired_note
from memguard.text import regex

# Where the YAML is broken, the line itself has to tell.
_TYPE_USER = regex(
    r"""(?:^|^metadata\W.*[{,])\s*["']?type["']?\s*[:：]\s*["'\[]*user(?![\w-])""", re.IGNORECASE
)
_NAMED_FOR_A_PERSON = regex(
    r"user-(?:role|profile|background|bio|identity|info|context|expertise|pref\w*|(?:\w+-)?style)"
)
_NAME_OF_A_TEMPLATE = regex(r"TEMPLATE|[_.](?i:template)|(?i:(?:note|memory)[-_]template)")
_NAME_OF_A_GUIDE = regex(
    r"_?(?:MEMORY[-_])?(?:ABOUT|CONTRIBUTING|CONVENTIONS|FORMAT|GUIDE|HOWTO|PROTOCOL|SCHEMA)"
    r"|README[-_.].+"
)
_SPEAKS_OF_THE_STORE = regex(
    r"\b(?:memor(?:y|ies)|(?:each|every|one|a|these) (?:notes?|facts?)"
    r"|this (?:folder|directory))\b",
    re.IGNORECASE,
)
_HEADING_OF_A_GUIDE = regex(
    r"how to (?:write|add|keep|save|use) (?:an? |the |these |this )?(?:notes?|memor(?:y|ies))"
    r"(?: here| files?)?"
    r"|(?:memory|note) (?:file )?(?:format|conventions|template)"
    r"|about (?:this|these) (?:folder|directory|memory|notes)",
    re.IGNORECASE,
)
_PLACEHOLDER = regex(r"<.+>|\{.+\}")
_OPENING = 400  # In characters.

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


class Note:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.path = document.path
        self.stem = posixpath.basename(document.path)[:-3]

    @cached_property
    def name(self) -> str:
        return self._text("name")

    @cached_property
    def description(self) -> str:
        return self._text("description")

    @cached_property
    def type(self) -> str:
        return self._text("metadata", "type") or self._text("type")

    def _text(self, *key: str) -> str:
        matter = self.document.fields
        return matter.text(*key) if matter else ""

    @cached_property
    def options(self) -> dict[str, Any]:
        """Our keys, under `metadata.memguard`. Scalars are the strings that were typed."""
        matter = self.document.fields
        options = matter.get("metadata", "memguard") if matter else None
        return options if isinstance(options, dict) else {}

    @cached_property
    def is_personal(self) -> bool:
        """Whether it says `type: user`, in any case, even in front matter that is broken."""
        document, matter = self.document, self.document.fields
        if "user" in (self._text("metadata", "type").lower(), self._text("type").lower()):
            return True
        if (
            matter
            and (matter.problem or not self.type)
            and any(map(_TYPE_USER.search, matter.block))
        ):
            return True
        if document.front_matter and not document.front_matter.problem:
            return False
        said = (
            number
            for number, line in enumerate(document.lines)
            if "user" in line.lower() and _TYPE_USER.search(line)
        )
        # Under a blank line, it is part of no block of fields.
        return any(
            at not in document.literal_lines and document.lines[at - 1].strip() for at in said
        )

    @property
    def stays_local(self) -> bool:
        """Whether nothing should share it unasked: it is personal, or untyped and named as such."""
        is_named_so = not self.type and _NAMED_FOR_A_PERSON.fullmatch(slug(self.stem))
        return self.is_personal or bool(is_named_so)

    @property
    def may_be_personal(self) -> bool:
        """Whether a note from the home folder is personal, or untyped and named `user_…`."""
        return self.is_personal or (not self.type and slug(self.stem).startswith("user-"))

    @property
    def rank(self) -> int:
        """Who gets the room in an index: pinned notes (0), then rules of conduct, then the rest."""
        if str(self.options.get("pin")).lower() in ("true", "yes", "on"):
            return 0
        return 1 if self.type in ("feedback", "user") else 2

    @cached_property
    def is_retired(self) -> bool:
        """Whether it says so itself. `Store.is_retired` also goes by its folder."""
        return is_retired_note(self.document)

    def line_of(self, *key: str) -> int | None:
        """Returns the line of a key in the front matter."""
        matter = self.document.fields
        return matter.lines.get(key) if matter else None

    @cached_property
    def heading(self) -> str:
        """The heading that opens the body, if one does."""
        first = self.document.body.lstrip().partition("\n")[0]
        return plain_words(first) if re.match(r"#{1,2} ", first) else ""


def has_placeholders(note: Note) -> bool:
    """Whether its fields are still to be filled in, as in `type: <type>`."""
    return bool(_PLACEHOLDER.fullmatch(note.name) and _PLACEHOLDER.fullmatch(note.type))


def describes_the_store(note: Note) -> bool:
    """Whether a file seems to be a template for notes, or to say how to write them."""
    if _NAME_OF_A_TEMPLATE.fullmatch(note.stem) or has_placeholders(note):
        return True
    # The agent gives a type to what it saves, even if that is about its memory.
    if note.type:
        return False
    if _HEADING_OF_A_GUIDE.fullmatch(note.heading):
        return True
    opening = note.document.body[:_OPENING]
    return bool(_NAME_OF_A_GUIDE.fullmatch(note.stem) and _SPEAKS_OF_THE_STORE.search(opening))


def is_personal(raw: bytes, path: str = "") -> bool:
    """`Note.is_personal` for bytes that need not be UTF-8; with a path, `stays_local`."""
    # Only ASCII matters here, and without its NUL bytes UTF-16 spells that as UTF-8 does.
    lines = raw.replace(b"\0", b"").decode(errors="ignore").splitlines()
    try:
        return Note(Document(path, "\n".join(lines).encode())).stays_local
    except UnreadableError:
        return any(map(_TYPE_USER.search, lines))


def slug(text: str) -> str:
    """Returns lower-case words joined by hyphens, in any script."""
    return re.sub(r"[\W_]+", "-", text.casefold()).strip("-")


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
