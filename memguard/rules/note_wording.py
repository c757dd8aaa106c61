"""Whether a note will still serve a later reader: its description, its dates, and repeats."""

import datetime
import re
from collections.abc import Iterator

from memguard.clients.claude_code import instruction_files
from memguard.clients.imports import Reader
from memguard.display.quoting import quoted
from memguard.git.blobs import blob_id
from memguard.git.cache import digest
from memguard.markdown.document import Document
from memguard.memory.note import Note, slug
from memguard.memory.repository import Focus, Repository
from memguard.memory.similarity import duplicates, shingles, words
from memguard.memory.store import Store
from memguard.model import Action, Finding, Remedy
from memguard.places import is_markdown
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

_MERGE = "if they say the same, keep one; if they differ on purpose, say how in their descriptions"
_SAID_ALREADY = 0.7  # The share of a claim's runs of three words.
_SHORTEST_CLAIM = 3  # In such runs.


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
        if not typed or repo.is_historical(note.path):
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


@rule("note-duplicate", "warning", judges_new_notes=True, retiring_helps=True)
def note_duplicate(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for store in focus.stores:
        notes = list(store.notes.values())
        repeats = _repeats(repo, notes)
        # A draft may repeat a note, and so may one that lost its entry to its successor. Most
        # stores have no repeat, and need not ask which those are.
        if repeats:
            delisted = repo.lineage.delistings(store)
            current = [note for note in notes if not store.may_stay_out(note.path)]
            repeats = _repeats(repo, [note for note in current if note.path not in delisted])
        for path, other, relation in repeats:
            yield _duplicate(repo, store, store.notes[path], store.notes[other], relation)


def _repeats(repo: Repository, notes: list[Note]) -> list[tuple[str, str, str]]:
    """Returns each note that repeats an earlier one, with that one and how. It is cached."""
    key = digest("\0".join(note.path + blob_id(note.document.raw) for note in notes))
    stored = repo.snapshot.cache.get_or_compute("repeats", [key], lambda _: {key: _compare(notes)})
    return list(stored[key])


def _compare(notes: list[Note]) -> list[tuple[str, str, str]]:
    copies = dict(duplicates(notes))
    first_by_name: dict[str, Note] = {}
    repeats = []
    for note in notes:
        namesake = first_by_name.setdefault(slug(note.name), note)
        if match := copies.get(note):
            degree = "the same words as" if match.similarity == 1 else "nearly the same text as"
            repeats.append((note.path, match.note.path, f"has {degree}"))
        elif slug(note.name) and namesake is not note:
            repeats.append((note.path, namesake.path, "has the same `name` as"))
    return repeats


def _duplicate(repo: Repository, store: Store, note: Note, other: Note, relation: str) -> Finding:
    """Returns a finding at the newer of the two notes, which its author can still drop."""
    added = repo.change.added if repo.change else set()
    if other.path in added and note.path not in added and not _was_renamed(repo, other):
        note, other = other, note
    name = quoted(store.relative(other.path))
    return Finding(
        note.path, None, f"{relation} {name}; an update will miss one of them", Remedy(_MERGE)
    )


def _was_renamed(repo: Repository, note: Note) -> bool:
    deleted = filter(is_markdown, repo.change.deleted if repo.change else ())
    return any(fate.new_path == note.path for fate in repo.lineage.fates(deleted).values())


@rule("already-in-instructions", "advice", judges_new_notes=True)
def already_in_instructions(repo: Repository, focus: Focus) -> Iterator[Finding]:
    documents = Reader(repo.snapshot).documents(instruction_files(repo.snapshot))
    runs_by_file = {document.path: shingles(document.text) for document in documents}
    if not runs_by_file:
        return
    for _, note in focus.notes():
        first_paragraph = note.document.body.strip().partition("\n\n")[0]
        claims = [shingles(note.description), shingles(first_paragraph)]
        claims = [claim for claim in claims if len(claim) >= _SHORTEST_CLAIM]
        for path, runs in runs_by_file.items():
            if any(len(claim & runs) >= _SAID_ALREADY * len(claim) for claim in claims):
                yield Finding(
                    note.path,
                    None,
                    f"{quoted(path)} says this already, and the agent always reads that file",
                    Remedy("keep it in one place: delete the note, or the line there"),
                )
                break
