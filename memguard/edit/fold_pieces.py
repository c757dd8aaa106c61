"""The blocks that a fold can move, and how they are written out with their context."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from memguard.markdown.blocks import Block, Kind
from memguard.markdown.links import Link
from memguard.markdown.spans import plain_words
from memguard.memory.index import Index, is_inside
from memguard.memory.store import Store

_LABELLED = (Kind.SECTION, Kind.LEAD_IN, Kind.DETAILS)
_SAYING = (Kind.PARAGRAPH, Kind.CODE, Kind.HTML)
_LONGEST_CARRIED_INTRODUCTION = 200  # characters
_LARGEST_WHOLE = 0.5  # of the budget; a larger block is taken apart, if it has parts


class Piece(NamedTuple):
    """A block that moves whole."""

    block: Block
    holder: Block  # pieces with one holder have one context, so they can share a file
    lines: list[str]
    links: list[Link]  # to notes and indexes of the store; without any, the piece is text
    definitions: list[Block]  # the link definitions that it uses
    all_lines: list[str]  # its own and those of the definitions


def small_pieces(store: Store, index: Index) -> list[Piece]:
    """Each item and row, and each block of text. A lead-in to mere text goes with it."""
    blocks = _small_blocks(store, index, index.outline.root)
    return [_piece(store, index, block) for block in blocks if _may_leave(index, block)]


def _may_leave(index: Index, block: Block) -> bool:
    return not (index.is_tied_to_its_place(block) or index.imports_a_file(block))


def _small_blocks(store: Store, index: Index, holder: Block) -> Iterator[Block]:
    for block in holder.children:
        if block.kind in (*_SAYING, Kind.ROW):
            yield block
        elif block.kind in (Kind.COMMENT, Kind.RULE, Kind.DEFINITION):
            continue
        elif _moves_whole(store, index, block):
            yield block
        else:
            yield from _small_blocks(store, index, block)


def _moves_whole(store: Store, index: Index, block: Block) -> bool:
    if block.kind is Kind.SECTION or (block.kind is Kind.LIST and not block.is_numbered):
        return False
    if not _links(store, index, block.start, block.stop):
        # Bullets below the introduction are facts of their own, as they are below a heading.
        is_introduction = block is index.outline.introduction
        return not (is_introduction and is_large(store, index, block) and _has_short_head(block))
    if block.kind is Kind.ITEM:
        # Its first line would be copied above each part, and an entry must not stand twice.
        is_group = not _links(store, index, block.start, block.head_stop) and bool(block.children)
        return not (is_group and is_large(store, index, block))
    if block.kind is Kind.LEAD_IN and not is_large(store, index, block):
        return index.passage(block.start, block.stop).is_text and not _has_short_head(block)
    return False


def _has_short_head(block: Block) -> bool:
    return block.head_stop - block.start <= 2


def large_pieces(store: Store, index: Index) -> list[Piece]:
    """Each section, lead-in and `<details>` that lists notes and is not too large to move whole."""
    pieces = []
    holders = [index.outline.root]
    while holders:
        for block in holders.pop().children:
            if block.kind not in _LABELLED or not _links(store, index, block.start, block.stop):
                continue
            if block is index.outline.title or is_large(store, index, block):
                holders.append(block)
            elif _may_leave(index, block):
                pieces.append(_piece(store, index, block))
    return pieces


def is_large(store: Store, index: Index, block: Block) -> bool:
    budget, offsets = store.settings.budget, index.document.line_starts
    lines, characters = block.stop - block.start, offsets[block.stop] - offsets[block.start]
    return max(lines / budget.lines, characters / budget.units) > _LARGEST_WHOLE


def _piece(store: Store, index: Index, block: Block) -> Piece:
    outline, holder = index.outline, block.parent
    assert holder
    if holder.kind is Kind.LIST and not holder.is_numbered:
        assert holder.parent
        holder = holder.parent
    lines = outline.lines(block)
    definitions = [
        definition
        for definition in outline.definitions_used(lines)
        if not block.start <= definition.start < block.stop
    ]
    all_lines = lines + [line for definition in definitions for line in outline.lines(definition)]
    links = _links(store, index, block.start, block.stop)
    return Piece(block, holder, lines, links, definitions, all_lines)


def _links(store: Store, index: Index, start: int, stop: int) -> list[Link]:
    """A dead link counts, so that it stays in an index and is still reported as one."""
    links = index.links_between(start, stop)
    return [link for link in links if is_inside(link.path, store.path)]


def is_left_behind(index: Index, block: Block) -> bool:
    """The title and a long introduction are about the whole index, so they are not carried."""
    outline = index.outline
    if block is outline.title:
        # The title of a sub-index may be the heading that its entries once stood under.
        return not (index.is_folded or index.has_retired_title)
    if block is not outline.introduction or index.is_retired(block):
        return False
    return len("".join(outline.head(block))) > _LONGEST_CARRIED_INTRODUCTION


def carried_context(index: Index, piece: Piece) -> list[Block]:
    return [
        block for block in index.outline.context(piece.block) if not is_left_behind(index, block)
    ]


def heading_above(index: Index, piece: Piece) -> str:
    """The words of the nearest heading that a piece takes along."""
    sections = [block for block in carried_context(index, piece) if block.kind is Kind.SECTION]
    return plain_words(index.document.lines[sections[-1].start]) if sections else ""


def with_context(index: Index, pieces: Sequence[Piece]) -> list[str]:
    """Pieces of one holder, below copies of their labels and above the definitions they use."""
    outline, context = index.outline, carried_context(index, pieces[0])
    banner = index.banner_over(pieces[0].block)
    above = sorted([*context, banner], key=lambda block: block.start) if banner else context
    lines: list[str] = []
    for block in above:
        lines += outline.head(block)
        if block.kind not in (Kind.TABLE, Kind.ITEM):
            lines.append("")
    lines += joined(index, pieces)
    for block in context:
        if block.kind is Kind.DETAILS:
            lines += ["", "</details>"]
    if definitions := outline.definitions_used(lines):
        inside = {line for piece in pieces for line in piece.lines}
        missing = [line for block in definitions for line in outline.lines(block)]
        if not inside.issuperset(missing):
            lines += ["", *missing]
    return lines


def joined(index: Index, pieces: Sequence[Piece]) -> list[str]:
    """Items and rows follow each other; any other block has blank lines around it."""
    lines = list(pieces[0].lines)
    for above, piece in pairwise(pieces):
        kind = piece.block.kind
        if above.block.kind in (Kind.LEAD_IN, Kind.PARAGRAPH):
            # A rule ends the reach of a lead-in, so one that stood between them is kept.
            between = index.outline.owners[above.block.stop : piece.block.start]
            if any(block.kind is Kind.RULE for block in between):
                lines += ["", "---"]
        if kind is not above.block.kind or kind not in (Kind.ITEM, Kind.ROW):
            lines.append("")
        lines += piece.lines
    return lines
