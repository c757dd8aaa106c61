"""Evens out white space and punctuation. It never reflows, and never touches a word."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache

from memguard.edit.edits import Edit
from memguard.edit.selection import Selection
from memguard.markdown.document import Document, Splice
from memguard.markdown.spans import Span, rendered
from memguard.memory.index import Index
from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.text import regex

CLIENTS_ENDING = ":**"
BARE_ENDING = "**"  # Such a label stands on a line of its own.
# `**Why:**` or `**How to apply:**`. The group is the ending: the stars and punctuation.
_LABEL = regex(
    r"^(?: {0,3}(?:[-*+] +)?)\*\*(?:why|how to apply)"
    r"(:\*\*|\*\* ?:|\.\*\*|: \*\*|\*\*\.(?= |$)|\*\* +(?:—|–|--?)(?= |$)|\*\*$)",
    re.IGNORECASE | re.MULTILINE,
)


def tidy(repo: Repository, selection: Selection) -> Iterator[Edit]:
    """Makes one kind of edit to a file; the plan comes back for the next."""
    if not selection.tidies():
        return
    usual_ending = cache(usual_label_ending)
    for store, document in repo.documents():
        if not (selection.takes_note(document.path) and selection.may_write(document)):
            continue
        index = store.indexes.get(document.path)
        if index:
            edit = _separators(store, index, selection)
        else:
            edit = _labels(document, usual_ending(store))
        if edit := edit or _white_space(document, selection, is_index=index is not None):
            yield edit._replace(is_formatting=True)


def usual_label_ending(store: Store) -> str:
    """Returns the ending that most of a store's labelled notes share, else the client's own."""
    labels = (_LABEL.search(note.document.body) for note in store.notes.values())
    counts = Counter(label[1] for label in labels if label)
    for ending, count in counts.most_common(1):
        # With a space before the stars, the label is not bold at all.
        if count > 1 and count * 2 > counts.total() and ending != ": **":
            return ending
    return CLIENTS_ENDING


def _labels(document: Document, ending: str) -> Edit | None:
    # A label without punctuation needs a line of its own, and tidying never reflows.
    if ending == BARE_ENDING:
        return None
    spans = []
    for label in _LABEL.finditer(document.text, document.body_offset):
        if label[1] == ending:
            continue
        number = document.position(label.start())[0] - 1
        if number in document.literal_lines or label.start(1) in document.markdown.code:
            continue
        following = document.text[label.end() : label.end() + 1]
        spans.append(Span(*label.span(1), f"{ending} " if following.strip() else ending))
    if not spans:
        return None
    messages = ["evened out the Why and How to apply labels"]
    return Edit.splicing(document, document.replacing(spans), messages)


def _separators(store: Store, index: Index, selection: Selection) -> Edit | None:
    document, usual = index.document, store.usual_separator
    spans = []
    for entry in index.entries:
        # After a bare space, the summary may go on with the title.
        is_odd = entry.has_separator and entry.separator.strip() and entry.separator != usual
        if is_odd and selection.takes_line(document, entry.start):
            start = document.line_starts[entry.start] + entry.separator_column
            spans.append(Span(start, start + len(entry.separator), usual))
    if not (spans and usual.strip()):
        return None
    edit = Edit.splicing(document, document.replacing(spans), ["evened out the separators"])
    return None if store.overflows(document, edit.after) else edit


def _white_space(document: Document, selection: Selection, is_index: bool) -> Edit | None:
    def takes(start: int, stop: int) -> bool:
        return not is_index or selection.takes_lines(document, start, stop)

    spare = set(_spare_blank_lines(document, takes, between_text=is_index))
    splices = [Splice(number, number + 1) for number in spare]
    last = len(document.lines) - 1
    for number, line in enumerate(document.lines):
        trimmed = line.rstrip(" \t")
        if trimmed != line and not _may_trim(document, number):
            trimmed = line
        lacks_newline = number == last and not document.text.endswith("\n")
        if (trimmed != line or lacks_newline) and number not in spare and takes(number, number + 1):
            splices.append(Splice(number, number + 1, [trimmed]))
    if not splices:
        return None
    # The safety check does not count white space, but in a hard break or in code it has a meaning.
    after = Document(document.path, document.spliced(splices))
    if _meaning(after) != _meaning(document):
        return None
    return Edit(document.path, document.raw, after.raw, ["tidied white space"])


def _spare_blank_lines(
    document: Document, takes: Callable[[int, int], bool], between_text: bool
) -> Iterator[int]:
    lines, start = document.lines, document.body_line
    while start < len(lines):
        stop = start
        while stop < len(lines) and not lines[stop].strip(" \t"):
            stop += 1
        # The client writes one blank line after the front matter, even of an empty note.
        keeps_one = stop < len(lines) or 0 < start == document.body_line
        spare = range(start + 1 if keeps_one else start, stop)
        is_wanted = between_text or stop == len(lines)
        if spare and is_wanted and takes(max(start - 1, 0), stop + 1):
            yield from (number for number in spare if number not in document.literal_lines)
        start = stop + 1


def _may_trim(document: Document, number: int) -> bool:
    is_escape = document.lines[number].rstrip(" \t").endswith("\\")
    if number < document.body_line or is_escape:
        return False
    return number not in document.literal_lines and number not in document.broken_lines


def _meaning(document: Document) -> tuple[object, str]:
    matter = document.front_matter
    html = rendered(document.body.removesuffix("\n") + "\n")
    return matter and matter.values, re.sub(r"[ \t]+", " ", html).replace(" \n", "\n")
