"""The lines of a document that say something, and which of them a record covers."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from memguard.markdown.document import Document
from memguard.memory.repository import Repository
from memguard.memory.suppression import without_ignore_comments
from memguard.text import regex
from memguard.verify.citations import short_hash
from memguard.verify.records import Entry

Statements = dict[int, list[str]]  # The words of each line, by its number.

# The marks of a quotation or list, and a line with only a fence or an import.
_MARKERS = regex(r"^(?:\s*(?:>|[-*+](?=\s)))*\s*(?:(?:(?:```+|~~~+)[\w+-]*|@\S+\.md)\s*$)?")
_WORD = regex(r"\w")


def statements_of(repo: Repository, document: Document) -> Statements:
    """Returns a document's statements. An index's entries are none, as they repeat their notes."""
    lines = dict(enumerate(document.lines[document.body_line :], document.body_line + 1))
    if matter := document.front_matter:
        lines = {matter.lines.get(("description",), 1): matter.text("description")} | lines
    store = repo.store_holding(document.path)
    if store and document.path in store.indexes:
        for entry in store.indexes[document.path].entries:
            for index in range(entry.start, entry.stop):
                lines.pop(index + 1, None)
    texts = {at: _MARKERS.sub("", without_ignore_comments(line)) for at, line in lines.items()}
    return {number: text.split() for number, text in texts.items() if _WORD.search(text)}


def is_heading(words: list[str]) -> bool:
    return not words[0].strip("#")


def match(statements: Statements, entries: Sequence[Entry]) -> dict[int, Entry]:
    """Returns the entry of each line that is covered: once, and under the same heading."""
    texts = [entry.text for entry in entries]
    headings = set(map(short_hash, filter(is_heading, statements.values()))).intersection(texts)
    unused: dict[tuple[str, str], list[Entry]] = {}
    for key, entry in zip(_under(headings, texts), entries, strict=True):
        unused.setdefault(key, []).append(entry)
    keys = zip(statements, _under(headings, map(short_hash, statements.values())), strict=True)
    return {number: unused[key].pop(0) for number, key in keys if unused.get(key)}


def with_edited(statements: Statements, entries: Sequence[Entry]) -> dict[int, Entry]:
    """Like `match`, but lines that replace cited ones are unread, and inherit their citations.

    Hashes cannot tell where lines were added or dropped, so each inherits from all that it may be.
    """
    matched, numbers = match(statements, entries), list(statements)
    left = {entry for entry in entries if entry.citations}.difference(matched.values())
    texts = list(map(short_hash, statements.values()))
    edited: dict[int, Entry] = {}
    for old, new in replaced([entry.text for entry in entries], texts) if left else ():
        growth = len(new) - len(old)
        for place, at in enumerate(new):
            origins = old[max(place - max(growth, 0), 0) : place - min(growth, 0) + 1]
            lost = (entries[origin] for origin in origins if entries[origin] in left)
            if citations := tuple(dict.fromkeys(one for entry in lost for one in entry.citations)):
                edited[numbers[at]] = Entry(texts[at], "unread", citations)
    return edited | matched


def replaced(old: list[str], new: list[str]) -> list[tuple[range, range]]:
    """Returns the indexes of each run of lines that others replace, and of those others."""
    steps = SequenceMatcher(a=old, b=new, autojunk=False).get_opcodes()
    return [(range(i, j), range(k, m)) for kind, i, j, k, m in steps if kind == "replace"]


def _under(headings: Collection[str], texts: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yields each text with the last of these headings."""
    heading = ""
    for text in texts:
        heading = text if text in headings else heading
        yield heading, text
