"""Moves the prose and long bullets of an index into notes of their own."""

import posixpath
import re

from memguard.display.quoting import counted, quoted
from memguard.fixes.edit import Edit
from memguard.fixes.entry_text import summary_text
from memguard.fixes.folding import Folding
from memguard.fixes.new_note import note_lines
from memguard.markdown.document import Document
from memguard.markdown.spans import plain_words
from memguard.memory.index import LIST_ITEM, Block, Section
from memguard.memory.note import Note

_LONG = 2  # entries' worth; such a bullet is a fact of its own
_TOO_LONG_TO_LIST = 5
_TITLE_WORDS = 7


def to_notes(folding: Folding, room: float) -> bool:
    """Moves the largest texts first, until the rest takes no more than `room` of the budget."""
    groups = _groups(folding)
    left = [line for _, blocks in groups for block in blocks for line in block.lines]
    lines, size = len(left), folding.size(left)
    budget, has_moved = folding.budget, False
    excess_lines, excess_units = folding.excess_lines, folding.excess_units
    for section, blocks in sorted(groups, key=lambda group: -folding.share(_lines(group[1]))):
        text = _lines(blocks)
        wants_lines = excess_lines > 0 and lines > room * budget.lines and len(text) > 1
        wants_units = excess_units > 0 and size > room * budget.units
        if wants_lines or (wants_units and folding.size(text) > budget.entry):
            _move(folding, section, blocks)
            lines, size, has_moved = lines - len(text), size - folding.size(text), True
            excess_lines -= len(text) - 1
            excess_units -= folding.size(text) - budget.entry
    return has_moved


def _groups(folding: Folding) -> list[tuple[Section, list[Block]]]:
    """Each long bullet alone, and the other text of each section together."""
    alone: list[tuple[Section, list[Block]]] = []
    together: dict[int, tuple[Section, list[Block]]] = {}
    entry = folding.budget.entry
    for section, block in folding.blocks:
        size = folding.size(block.lines)
        is_essay = block.is_item and size > entry * _TOO_LONG_TO_LIST
        if not (block.is_text or is_essay):
            continue
        if block.is_item and size > entry * _LONG:
            alone.append((section, [block]))
        else:
            together.setdefault(section.start, (section, []))[1].append(block)
    return [*alone, *together.values()]


def _move(folding: Folding, section: Section, blocks: list[Block]) -> None:
    store, lines = folding.store, _lines(blocks)
    said = [_plain(line) for line in lines[:40] if re.search(r"\w", line) and line[:3] != "```"]
    opening = " ".join(
        re.split(r"\s[—–-]\s|[:：。]|\.\s", said[0] if said else "")[0].split()[:_TITLE_WORDS]
    )
    title = (section.title if len(blocks) > 1 and section.level > 1 else "") or opening or "Notes"
    path = folding.free_path(title)
    description = summary_text(
        "; ".join(one.rstrip(".。:：;") for one in said) or title, folding.budget.entry
    )
    types = store.settings.types
    kind = section.type_named(types) or next(
        (one for one in ("project", *types) if one in types), ""
    )
    body = [
        line
        for above, block in zip([None, *blocks], blocks, strict=False)
        for line in [""] * bool(above and above.stop < block.start) + block.lines
    ]
    name = posixpath.basename(path)[:-3]
    content = folding.encoded(note_lines(store, name, description, kind * store.uses_types, body))
    folding.write(Edit(path, None, content, [f"holds {counted(len(lines), 'line')} of the index"]))
    entry = folding.style.line(Note(Document(path, content)), folding.index.path, title)
    document, first = folding.index.document, blocks[0]
    below = document.lines[first.stop : first.stop + 1]
    is_followed = below and below[0].strip() and not LIST_ITEM.match(below[0])
    folding.replace(first, [entry, ""] if is_followed else [entry])
    for block in blocks[1:]:
        folding.remove(block.start, block.stop)
    folding.say(f"moved {counted(len(lines), 'line')} of text to {quoted(store.relative(path))}")


def _lines(blocks: list[Block]) -> list[str]:
    return [line for block in blocks for line in block.lines]


def _plain(line: str) -> str:
    marker = LIST_ITEM.match(line)
    return plain_words(line[marker.end() if marker else 0 :][:1000].replace("<!--", "")).strip(
        "> |"
    )
