"""The part of the verifier that needs only texts: is each line still there, and in its place?

Each function gives its objection as words for the user, or None if it has none.
"""

import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from memguard.display.quoting import quoted
from memguard.edit.edits import Declared
from memguard.markdown.blocks import Block, Kind
from memguard.markdown.document import Document
from memguard.markdown.outline import Outline
from memguard.memory.remarks import find_remarks
from memguard.memory.retired import is_retired_label

_HIDING = (Kind.CODE, Kind.COMMENT)


class Line(NamedTuple):
    """A line that is not blank, and its place. White space is evened out."""

    text: str
    kind: Kind  # of the block that it is a part of; ROOT in the front matter
    labels: tuple[str, ...]  # its headings, lead-ins, `<details>`, table header and parent items
    is_step: bool = False  # it opens a numbered item


@lru_cache(maxsize=4)
def outline_of(document: Document) -> Outline:
    """A merge looks at each of its three versions and its result several times."""
    return Outline(document)


def placed_lines(document: Document, reworded: Collection[str] = ()) -> list[Line]:
    """A document's lines in order. Labels leave out the `reworded` lines, old and new alike."""
    outline = outline_of(document)
    above: dict[Block | None, tuple[str, ...]] = {None: (), outline.root: ()}
    beside = _labels_from_remarks(outline, reworded)
    for block in outline.blocks:
        above[block] = above[block.parent] + beside.get(block, ())
        if block.children and block.head_stop > block.start:
            above[block] += (_label(outline.head(block), reworded),)
    first_lines: dict[Block, str] = {}
    lines = []
    for number, block in enumerate(outline.owners):
        text = evened(document.lines[number])
        if not text:
            continue
        labels = above[block.parent] + beside.get(block, ())
        if block.kind is Kind.DEFINITION:
            labels = ()  # it holds for the whole document, wherever it stands
        elif block.kind is Kind.COMMENT and block.parent and block.parent.kind is Kind.LEAD_IN:
            labels = above[block.parent.parent]  # a lead-in reaches past it, and is not about it
        elif block.kind is Kind.ITEM and number > block.start:
            labels += (first_lines[block],)
        elif block.kind is Kind.ITEM:
            first_lines[block] = _label([text], reworded)
        # A paragraph says the same whether or not a list follows it.
        kind = Kind.PARAGRAPH if block.kind is Kind.LEAD_IN else block.kind
        lines.append(Line(text, kind, labels, block.is_numbered and number == block.start))
    return lines


def _labels_from_remarks(
    outline: Outline, reworded: Collection[str]
) -> dict[Block, tuple[str, ...]]:
    """A remark in a list belongs to the item beside it. One below a list is that list's label."""
    labels: dict[Block, tuple[str, ...]] = {}
    for remark, subject in find_remarks(outline):
        if remark.kind is Kind.ITEM:
            label = _label(outline.head(subject)[:1], reworded)
            labels[remark] = (*labels.get(remark, ()), label)
        else:
            labels[subject] = (_label(outline.head(remark), reworded),)
    return labels


def evened(line: str) -> str:
    return " ".join(line.split())


def _label(head: Iterable[str], reworded: Collection[str]) -> str:
    kept = (text for text in map(evened, head) if text and text not in reworded)
    # Interned, so that comparing a long label for each line under it costs nothing.
    return sys.intern("\n".join(kept))


def edit_objection(
    before: Sequence[Document], after: Sequence[Document], declared: Declared
) -> str | None:
    """Compares the files of one fix. A file that is only in `after` may hold any new line."""
    removed = Counter(map(evened, declared.removed))
    written = Counter(map(evened, declared.written))
    reworded = removed.keys() | written.keys()
    old = [line for document in before for line in placed_lines(document, reworded)]
    old_paths = {document.path for document in before}
    new: list[Line] = []
    in_new_files = Counter[str]()
    for document in after:
        lines = placed_lines(document, reworded)
        new += lines
        if document.path not in old_paths:
            in_new_files.update(line.text for line in lines)
    missing, surplus = Counter(old) - Counter(new), Counter(new) - Counter(old)
    if declared.neutral is not None:
        _pair_moved(missing, surplus, {_words(line) for line in declared.neutral})
    for line in _undeclared(missing, removed):
        return _loss(line, surplus)
    for line in _undeclared(surplus, written + in_new_files):
        return f"it would add the line {quoted(line.text, 60)}"
    if not any(line.kind in _HIDING for line in missing.elements()):
        for line in surplus.elements():
            if _is_hidden(line) and line.text in written and line.text not in in_new_files:
                return f"an open code fence or comment would hide {quoted(line.text, 60)}"
    return _order_objection(old, new)


def _is_hidden(line: Line) -> bool:
    """A line that is a comment by itself is meant to be one."""
    if line.kind is Kind.COMMENT and line.text.lstrip("> ").startswith("<!--"):
        return False
    return line.kind in _HIDING


def _pair_moved(missing: Counter[Line], surplus: Counter[Line], neutral: set[str]) -> None:
    """Strikes off the lines that moved, and left or gained only neutral labels."""

    @cache
    def telling(label: str) -> str:
        return "\n".join(words for words in map(_words, label.split("\n")) if words not in neutral)

    def place(line: Line) -> Line:
        return line._replace(labels=tuple(filter(None, map(telling, line.labels))))

    arrivals: dict[Line, list[Line]] = {}
    for line in surplus.elements():
        arrivals.setdefault(place(line), []).append(line)
    for line in list(missing.elements()):
        if candidates := arrivals.get(place(line)):
            missing[line] -= 1
            surplus[candidates.pop()] -= 1


def _words(line: str) -> str:
    """A heading says the same at any level."""
    return evened(line).lstrip("# ")


def _undeclared(lines: Counter[Line], declared: Counter[str]) -> Iterator[Line]:
    left = declared.copy()
    for line in lines.elements():
        left[line.text] -= 1
        if left[line.text] < 0:
            yield line


def _loss(line: Line, surplus: Counter[Line]) -> str:
    text = quoted(line.text, 60)
    arrival = next((other for other in surplus.elements() if other.text == line.text), None)
    if arrival is None:
        return f"the line {text} would be lost"
    if arrival.kind in _HIDING and line.kind not in _HIDING:
        return f"an open code fence or comment would hide {text}"
    for label in line.labels:
        if label and label not in arrival.labels:
            return f"the line {text} would no longer stand under {quoted(evened(label), 60)}"
    for label in arrival.labels:
        if label and label not in line.labels:
            return f"the line {text} would come to stand under {quoted(evened(label), 60)}"
    return f"the line {text} would become a part of another block"


def _order_objection(old: list[Line], new: list[Line]) -> str | None:
    """Numbered steps that stay under the same labels must stay in their order."""
    old_steps = Counter(line for line in old if line.is_step)
    new_steps = Counter(line for line in new if line.is_step)
    places = {line: place for place, line in enumerate(new) if line.is_step}
    last_place: dict[tuple[str, ...], int] = {}
    for line in old:
        if old_steps[line] == new_steps[line] == 1:
            if places[line] < last_place.get(line.labels, 0):
                return f"the numbered step {quoted(line.text, 60)} would be out of order"
            last_place[line.labels] = places[line]
    return None


def merge_objection(
    base: Document, ours: Document, theirs: Document, result: Document
) -> str | None:
    """Whether a merge without conflicts has each line as often as the two sides call for.

    A line counts together with its labels. So where one side rewords a heading or an item, and the
    other changes what stands under it, there is an objection: a person should look at that. The
    title and the introduction are no labels, as they speak of the whole index, unless they retire
    it.
    """
    preamble = {line for side in (base, ours, theirs) for line in _preamble(side)}
    versions = []
    for document in (base, ours, theirs, result):
        lines = placed_lines(document, preamble)
        versions.append([line._replace(labels=tuple(filter(None, line.labels))) for line in lines])
    return _merged_lines_objection(*versions) or _merged_links_objection(base, ours, theirs, result)


def _preamble(document: Document) -> Iterator[str]:
    outline = outline_of(document)
    for block in (outline.title, outline.introduction):
        if block and not is_retired_label(" ".join(outline.head(block))):
            yield from map(evened, outline.head(block))


def _merged_links_objection(*versions: Document) -> str | None:
    """A line can stay as it is, while the definition of its link goes or gets a rival."""
    base, ours, theirs, result = map(_destinations, versions)
    for link in (*ours, *theirs, *result):
        if result[link] not in merged_count(base[link], ours[link], theirs[link]):
            return f"a link in the line {quoted(link[0], 60)} would lead elsewhere"
    return None


def _destinations(document: Document) -> Counter[tuple[str, str]]:
    """The line and the destination of each link."""
    line_of = cache(lambda number: evened(document.lines[number - 1]))
    links = document.markdown.links
    return Counter((line_of(document.position(link.start)[0]), link.text) for link in links)


def _merged_lines_objection(
    base: list[Line], ours: list[Line], theirs: list[Line], result: list[Line]
) -> str | None:
    in_base, in_ours, in_theirs, found = map(Counter, (base, ours, theirs, result))
    missing, surplus = Counter[Line](), Counter[Line]()
    for line in dict.fromkeys([*ours, *theirs, *result]):
        allowed = merged_count(in_base[line], in_ours[line], in_theirs[line])
        if found[line] < allowed[0]:
            missing[line] = allowed[0] - found[line]
        elif found[line] > allowed[-1]:
            surplus[line] = found[line] - allowed[-1]
    for line in missing:
        return _loss(line, surplus)
    for line in surplus:
        return f"the line {quoted(line.text, 60)} would stand where neither side wants it"
    # Where the two sides moved one line to different places, each place is right by itself.
    texts = [Counter(line.text for line in lines) for lines in (base, ours, theirs, result)]
    for text, count in texts[3].items():
        if count > merged_count(texts[0][text], texts[1][text], texts[2][text])[-1]:
            return f"the line {quoted(text, 60)} would be there too often"
    return None


def merged_count(base: int, ours: int, theirs: int) -> range:
    """Where both sides added a line, or both removed it, they may have meant the same copy."""
    both_changes = max(ours + theirs - base, 0)
    if ours > base and theirs > base:
        return range(max(ours, theirs), both_changes + 1)
    if ours < base and theirs < base:
        return range(both_changes, min(ours, theirs) + 1)
    return range(both_changes, both_changes + 1)
