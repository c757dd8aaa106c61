"""The lines of a document that say something, and which of them a record covers."""

from collections.abc import Sequence
from itertools import accumulate, chain

from memguard.markdown.document import Document
from memguard.memory.repository import Repository
from memguard.memory.suppression import without_ignore_comments
from memguard.text import regex
from memguard.verify.citations import short_hash
from memguard.verify.records import Entry

Statements = dict[int, list[str]]  # The words of each line, by its number.

# The marks of a quotation or list, and a line with only a fence or an import.
_MARKERS = regex(r"^(?:\s*(?:>|[-*+](?=\s)))*\s*(?:(?:(?:```+|~~~+)[\w+-]*|@\S+\.md)\s*$)?")
# These change when another document moves. Other rules tell whether they lead anywhere.
_TARGETS = regex(
    r"(?<=\]\()(?!\w+://)[^()\n]*(?=\))|(?<=\[\[)[^\[\]|\s]+(?=[|\]])"
    r"|(?<![\w./-])[\w./-]*/(?=[\w.-]+\.md\b)"
)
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
    texts = {
        number: _TARGETS.sub("", _MARKERS.sub("", without_ignore_comments(line)))
        for number, line in lines.items()
    }
    return {number: text.split() for number, text in texts.items() if _WORD.search(text)}


def entry_for(words: list[str]) -> Entry:
    return Entry(len(words), short_hash(words))


def match(statements: Statements, entries: Sequence[Entry]) -> dict[int, Entry]:
    """Returns the entry of each line that is covered. An entry covers its text only once."""
    unused: dict[str, list[int]] = {}
    for index, entry in enumerate(entries):
        unused.setdefault(entry.text, []).append(index)
    matched: dict[int, Entry] = {}
    last = -1
    for number, words in statements.items():
        if twins := unused.get(short_hash(words)):
            last = next((index for index in twins if index > last), twins[0])
            twins.remove(last)
            matched[number] = entries[last]
    left = [entries[index] for index in sorted(chain(*unused.values()))]
    edited = {number: words for number, words in statements.items() if number not in matched}
    return matched | _match_rewrapped(edited, left)


def _match_rewrapped(lines: Statements, entries: list[Entry]) -> dict[int, Entry]:
    """Finds the runs of lines that have the words of a run of entries, with other line breaks."""
    words = [word for line in lines.values() for word in line]
    line_of = [number for number, line in lines.items() for _ in line]
    breaks = set(accumulate(map(len, lines.values()), initial=0))
    firsts = {entry.text: index for index, entry in enumerate(entries)}
    sizes = {entry.size for entry in entries}
    matched: dict[int, Entry] = {}
    for start in sorted(breaks)[:-1]:
        hashes = (short_hash(words[start : start + size]) for size in sorted(sizes))
        if line_of[start] in matched or not (
            first := next(filter(firsts.__contains__, hashes), "")
        ):
            continue
        run: list[tuple[int, Entry]] = []  # Each entry, with the line that has its middle.
        stop = start
        for entry in entries[firsts[first] :]:
            if entry_for(words[stop : stop + entry.size])[:2] != entry[:2]:
                break
            run.append((line_of[stop + entry.size // 2], entry))
            stop += entry.size
            if stop in breaks:
                for number in set(line_of[start:stop]):
                    cited = [one for line, old in run if line == number for one in old.citations]
                    matched[number] = entry_for(lines[number])._replace(
                        citations=tuple(dict.fromkeys(cited)),
                        is_checked=all(old.is_checked for _, old in run),
                    )
                break
    return matched
