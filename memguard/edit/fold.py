"""`fix --fold`: chooses the blocks that leave an index which is too long.

Text that links no note becomes a note. All else goes to a sub-index, in the smallest pieces that
make enough room: entries, or whole sections, or the links to other sub-indexes.
"""

from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from memguard.display.quoting import quoted
from memguard.edit.edits import Edit, Notice, combine
from memguard.edit.folded_files import FILL, FoldedFiles, holder_of
from memguard.edit.index.add import entries_for, waiting_notes
from memguard.edit.selection import Selection
from memguard.markdown.outline import Block, Kind
from memguard.memory.authorship import last_change
from memguard.memory.index import Index
from memguard.memory.index_wording import is_stressed
from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.rules.catalog import RULES
from memguard.rules.running import findings_around

# Shares of the budget.
_TARGET = 0.7
_ROOM_FOR_TEXT = 0.2  # if moving entries is enough, so much text may stay
_LARGEST_WHOLE = 0.5  # a larger block is taken apart, if it has parts

_LONG_BULLET = 2  # entries' worth; such a bullet is a fact of its own
_MOST_STEPS = 40


class _Rank(IntEnum):
    """The lowest leaves first."""

    RETIRED = auto()
    SURPLUS_TEXT = auto()
    NOTE = auto()
    CONDUCT = auto()  # feedback and user notes
    TEXT = auto()
    STRESSED = auto()
    PINNED = auto()


class _Piece(NamedTuple):
    """Blocks that move together. Pieces leave in the order of their weights."""

    weight: tuple[_Rank, float, int]  # its rank, the time of its last change, and its line
    blocks: list[Block]
    becomes_note: bool = False


class _Choice(NamedTuple):
    texts: list[list[Block]]  # the blocks of each new note
    groups: list[list[Block]]  # those of each sub-index
    suffices: bool  # without them, the index is down to its target


def fold(repo: Repository, selection: Selection) -> Iterator[Edit | Notice]:
    """Brings each store's indexes within their budget."""
    for store in repo.stores:
        documents = [index.document for index in store.indexes.values()]
        blocked = [document for document in documents if not selection.may_write(document)]
        if not blocked:
            yield from _fold_store(repo, store, selection)
        elif store.usage and store.usage.share > _TARGET:
            yield Notice(blocked[0].path, f"not folded, as {selection.obstacle(blocked[0])}")


def _fold_store(repo: Repository, store: Store, selection: Selection) -> Iterator[Edit | Notice]:
    """Yields all steps as one group of edits, so that the safety check takes all or none."""
    edits: dict[str, Edit] = {}
    waiting = waiting_notes(repo, store, selection)
    step = []
    if waiting and not (store.index and store.index.has_retired_title):
        listed = entries_for(store, waiting, within_budget=False)
        step = [result for result in listed if isinstance(result, Edit)]
    for _ in range(_MOST_STEPS):
        step = step or _next_step(repo, store)
        if not step:
            break
        combine(edits, step)
        repo = repo.overlaid({edit.path: edit.after for edit in step})
        store, step = next(later for later in repo.stores if later.path == store.path), []
    # Where a rule covers the index too, all of the store is added by force, or none of it.
    git = repo.snapshot.git
    ignored = git.ignore_rules([store.index_path, *edits]) if git and edits else {}
    if store.index_path not in ignored and (hidden := min(ignored, default="")):
        reason = f"git would ignore {quoted(hidden)}, by {quoted(ignored[hidden].pattern)}"
        yield Notice(store.index_path, f"not folded, as {reason}")
        return
    folded = [edit.path for edit in edits.values() if len(edit.after) < len(edit.before or b"")]
    for edit in edits.values():
        sources = [*edit.sources, store.index_path, *folded]
        yield edit._replace(group=store.index_path, sources=sources)
    for index in store.indexes.values():
        if store.measure(index.document).is_over:
            yield Notice(index.path, "stays over budget: the rest is pinned, or cannot be moved")
    for path in store.leftovers:
        remedy = "if an unfinished fold left it, delete it"
        yield Notice(path, f"no index links this sub-index; {remedy}")


def _next_step(repo: Repository, store: Store) -> list[Edit]:
    """Returns the edits of one move, in the first index that needs and allows one."""
    for index in store.indexes.values():
        limit = _TARGET if index is store.index else 1
        if store.measure(index.document).share > limit and (edits := _move(repo, store, index)):
            return edits
    return []


def _move(repo: Repository, store: Store, index: Index) -> list[Edit]:
    """Moves some blocks. Text that would get a finding by being a note goes to a sub-index."""
    rules = [rule.name for rule in RULES.values() if rule.judges_new_notes]
    unfit_for_notes: set[Block] = set()
    while True:
        files = FoldedFiles(repo, store, index)
        texts, groups, _ = _Chooser(files).best(unfit_for_notes)
        if not texts:
            for blocks in groups:
                files.move_to_sub_indexes(blocks)
            return files.edits() if groups else []
        # Text moves first and alone, as it may free so much that the entries can stay.
        notes = {files.move_to_note(blocks): blocks for blocks in texts}
        edits = files.edits()
        after = repo.overlaid({edit.path: edit.after for edit in edits})
        findings = findings_around(after, rules, notes.keys())
        faulty = [block for found in findings for block in notes.get(found.path, ())]
        if not faulty:
            return edits
        unfit_for_notes.update(faulty)


class _Chooser:
    """Ranks the blocks of one index, and takes those that matter least."""

    def __init__(self, files: FoldedFiles) -> None:
        self._files, self._store, self._index = files, files.store, files.index
        self._outline = files.index.outline

    def best(self, unfit_for_notes: set[Block]) -> _Choice:
        """Returns the finest choice that makes enough room or, failing that, makes any."""
        files, texts, entries, links_to_indexes = self._files, [], [], []
        for block in filter(self._may_leave, self._small_blocks(self._outline.root)):
            links = files.links_in(block)
            if links and links[0].path in self._store.indexes:
                links_to_indexes.append(block)
            elif not (links or block in unfit_for_notes):
                texts.append(block)
            elif self._index is self._store.index or files.share([block]) <= FILL:
                entries.append(block)  # A larger one would pass from one sub-index to the next.
        pieces = self._pieces(entries)
        room = _ROOM_FOR_TEXT if self._choose(pieces).suffices else 0
        finest = self._choose([*self._text_pieces(texts, room), *pieces])
        if finest.texts or finest.suffices:
            return finest
        sections = list(filter(self._may_leave, self._sections(self._outline.root)))
        coarser = (self._choose(self._pieces(blocks)) for blocks in (sections, links_to_indexes))
        possible = [choice for choice in (finest, *coarser) if choice.groups]
        return max(possible, key=lambda choice: choice.suffices, default=finest)

    def _choose(self, pieces: list[_Piece]) -> _Choice:
        """Takes the lightest pieces, until the index has room or none is left."""
        files, budget = self._files, self._files.budget
        usage = self._store.measure(self._index.document)
        lines, units = usage.lines - budget.lines * _TARGET, usage.units - budget.units * _TARGET
        texts: list[list[Block]] = []
        groups: dict[tuple[Block, str], list[Block]] = {}
        needing_a_link = set()
        for _, blocks, becomes_note in sorted(pieces, key=lambda piece: piece.weight):
            if lines <= 0 and units <= 0:
                break
            saved_lines, saved_units = files.size(blocks)
            if becomes_note:
                saves_lines = lines > 0 and saved_lines > 1
                if not (saves_lines or (units > 0 and saved_units > budget.entry)):
                    continue
                texts.append(blocks)
                links = 1
            else:
                key = holder_of(blocks[0]), files.name_for(blocks[0])
                links = int(key not in groups and not files.has_room_for(blocks[0]))
                groups.setdefault(key, []).extend(blocks)
                if links:
                    needing_a_link.add(key)
            lines -= saved_lines - links
            units -= saved_units - links * budget.entry
        for key in needing_a_link:
            saved_lines, saved_units = files.size(groups[key])
            if saved_lines == 1 and saved_units <= budget.entry * _LONG_BULLET:
                del groups[key]  # One short line would only make way for the line that links it.
        ordered = [sorted(blocks, key=lambda block: block.start) for blocks in groups.values()]
        ordered.sort(key=lambda blocks: blocks[0].start)
        return _Choice(texts, ordered, suffices=bool(groups) and lines <= 0 and units <= 0)

    def _pieces(self, blocks: list[Block]) -> list[_Piece]:
        """Weighs each block that is not pinned."""
        pieces, authorship = [], self._files.repo.authorship
        for block in blocks:
            times = (last_change(authorship, note.document) for note in self._files.notes_in(block))
            if (rank := self._rank(block)) is not _Rank.PINNED:
                pieces.append(_Piece((rank, max(times, default=0), block.start), [block]))
        return pieces

    def _text_pieces(self, texts: list[Block], room: float) -> list[_Piece]:
        """Weighs each long bullet alone, and the other text under each label together.

        The largest texts are surplus, until the rest takes no more than `room` of the budget.
        """
        files = self._files
        groups: dict[tuple[Block, _Rank], list[Block]] = {}
        for block in texts:
            if block.kind is not Kind.ROW:  # A row makes sense only in its table.
                is_long = files.size([block])[1] > files.budget.entry * _LONG_BULLET
                key = block if is_long and block.kind is Kind.ITEM else holder_of(block)
                groups.setdefault((key, self._rank(block)), []).append(block)
        pieces, share = [], 0.0
        for (_, rank), blocks in sorted(groups.items(), key=lambda group: files.share(group[1])):
            share += files.share(blocks) if rank is _Rank.TEXT else 0
            is_surplus = rank is _Rank.TEXT and share > room
            weight = _Rank.SURPLUS_TEXT if is_surplus else rank, -files.share(blocks), 0
            pieces.append(_Piece(weight, blocks, becomes_note=True))
        return pieces

    def _rank(self, block: Block) -> _Rank:
        ranks = [note.rank for note in self._files.notes_in(block)]
        if 0 in ranks:
            return _Rank.PINNED
        if self._index.is_retired(block) or self._files.is_marked_as_retired(block):
            return _Rank.RETIRED
        if is_stressed(self._outline, block):
            return _Rank.STRESSED
        if not self._files.links_in(block):
            return _Rank.TEXT
        return _Rank.CONDUCT if 1 in ranks else _Rank.NOTE

    def _may_leave(self, block: Block) -> bool:
        if block.is_numbered and self._files.links_in(block) and self._is_large(block):
            return False  # Steps are never parted.
        return not (self._index.is_tied_to_its_place(block) or self._index.imports_a_file(block))

    def _small_blocks(self, holder: Block) -> Iterator[Block]:
        """Yields each item and row, and each block of text. A lead-in to mere text goes with it."""
        for block in holder.children:
            if block.kind in (Kind.COMMENT, Kind.RULE, Kind.DEFINITION):
                continue
            if self._moves_whole(block):
                yield block
            else:
                yield from self._small_blocks(block)

    def _moves_whole(self, block: Block) -> bool:
        if block.kind is Kind.SECTION or (block.kind is Kind.LIST and not block.is_numbered):
            return False
        if block.is_numbered or not block.children:
            return True
        is_large, has_short_head = self._is_large(block), block.head_stop - block.start <= 2
        if not self._files.links_in(block):
            # Bullets below the introduction are facts of their own, as they are below a heading.
            return not (block is self._outline.introduction and is_large and has_short_head)
        if block.kind is Kind.ITEM:
            # Its first line would be copied above each part, and an entry must not stand twice.
            return not is_large or bool(self._index.links_between(block.start, block.head_stop))
        return block.kind is Kind.LEAD_IN and not (is_large or has_short_head)

    def _sections(self, holder: Block) -> Iterator[Block]:
        """Yields each section, lead-in and `<details>` that lists notes and can move whole."""
        for block in holder.children:
            if block.is_label and self._files.links_in(block):
                if block is self._outline.title or self._is_large(block):
                    yield from self._sections(block)
                else:
                    yield block

    def _is_large(self, block: Block) -> bool:
        return self._files.share([block]) > _LARGEST_WHOLE
