"""Makes room in an index by moving its blocks, verbatim, to files that it links.

There are two moves. Text that links no note becomes a note. All else goes to a sub-index, in
the smallest pieces that make enough room: entries, or whole sections, or links to sub-indexes.
"""

from collections.abc import Iterator

from memguard.edit import fold_text
from memguard.edit.edits import Edit, Notice, combine
from memguard.edit.fold_entries import RULES, choose, rank_of
from memguard.edit.fold_pieces import Piece, large_pieces, small_pieces
from memguard.edit.folding import Folding
from memguard.edit.index.add import entries_for, waiting_notes
from memguard.edit.selection import Selection
from memguard.edit.sub_indexes import FILL, file_away
from memguard.markdown.blocks import Block
from memguard.memory.index import Index
from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.rules.running import findings_around

TARGET = 0.7
_ROOM_FOR_TEXT = 0.2  # of the budget; beyond it, text goes before any entry does
_MOST_STEPS = 40
_RULES_FOR_NOTES = (
    "already-in-instructions",
    "description-vague",
    "note-duplicate",
    "personal-note",
    "private-detail",  # which its description would repeat
    "reason-missing",
    "relative-date",
)


def fold(repo: Repository, selection: Selection) -> Iterator[Edit | Notice]:
    for store in repo.stores:
        documents = [index.document for index in store.indexes.values()]
        blocked = [document for document in documents if not selection.may_write(document)]
        if not blocked:
            yield from _fold_store(repo, store, selection)
        elif store.usage and store.usage.share > TARGET:
            yield Notice(blocked[0].path, f"not folded, as {selection.obstacle(blocked[0])}")


def _fold_store(repo: Repository, store: Store, selection: Selection) -> Iterator[Edit | Notice]:
    """All steps make one group of edits, so that the verifier takes the whole fold or none."""
    edits: dict[str, Edit] = {}
    waiting = waiting_notes(repo, store, selection)
    step = []
    if waiting and not (store.index and store.index.has_retired_title):
        listed = entries_for(store, waiting, within_budget=False)
        step = [result for result in listed if isinstance(result, Edit)]
    step = step or _step(repo, store)
    for _ in range(_MOST_STEPS):
        if not step:
            break
        combine(edits, step)
        repo = repo.overlaid({edit.path: edit.after for edit in step})
        store = next(later for later in repo.stores if later.path == store.path)
        step = _step(repo, store)
    folded = [edit.path for edit in edits.values() if len(edit.after) < len(edit.before or b"")]
    for edit in edits.values():
        sources = [*edit.sources, store.index_path, *folded]
        yield edit._replace(group=store.index_path, sources=sources)
    for index in store.indexes.values():
        if store.measure(index.document).is_over:
            yield Notice(index.path, "stays over budget: the rest is pinned, or cannot be moved")
    for path in store.leftovers:
        yield Notice(
            path, "no index links this sub-index; if an unfinished fold left it, delete it"
        )


def _step(repo: Repository, store: Store) -> list[Edit]:
    """Makes one move in the first index that needs and allows one."""
    for index in store.indexes.values():
        limit = TARGET if index is store.index else 1
        if store.measure(index.document).share <= limit:
            continue
        if edits := _step_in(repo, store, index):
            return edits
    return []


def _step_in(repo: Repository, store: Store, index: Index) -> list[Edit]:
    """Tries a move, and tries again for as long as a note that it makes has a finding."""
    unfit_for_notes: set[Block] = set()
    while True:
        folding = Folding(repo, store, index, TARGET)
        if not _move(folding, unfit_for_notes):
            return []
        edits = folding.edits()
        faulty = _in_faulty_notes(folding, edits)
        if not faulty:
            return edits
        unfit_for_notes.update(faulty)


def _in_faulty_notes(folding: Folding, edits: list[Edit]) -> list[Block]:
    """The text that would bring a finding only by being a note. It goes to a sub-index instead."""
    if not folding.new_notes:
        return []
    after = folding.repo.overlaid({edit.path: edit.after for edit in edits})
    findings = findings_around(after, _RULES_FOR_NOTES, folding.new_notes.keys())
    return [piece.block for found in findings for piece in folding.new_notes.get(found.path, ())]


def _dispensable(
    folding: Folding, texts: list[Piece], entries: list[Piece], ranks: dict[Block, float]
) -> list[Piece]:
    """The texts, less the rules and stressed ones that lesser pieces can make room for."""
    high_ranks = {ranks[piece.block] for piece in texts if ranks[piece.block] <= RULES}
    pieces = sorted([*texts, *entries], key=lambda piece: piece.block.start)
    for rank in sorted(high_ranks, reverse=True):
        lesser = [piece for piece in pieces if ranks[piece.block] > rank]
        if choose(folding, lesser).suffices:
            return [piece for piece in texts if ranks[piece.block] > rank]
    return texts


def _move(folding: Folding, unfit_for_notes: set[Block]) -> bool:
    store, index = folding.store, folding.index
    texts: list[Piece] = []
    entries: list[Piece] = []
    links_to_indexes: list[Piece] = []
    for piece in small_pieces(store, index):
        if not piece.links and piece.block not in unfit_for_notes:
            texts.append(piece)
        elif piece.links and piece.links[0].path in store.indexes:
            links_to_indexes.append(piece)
        elif index is store.index or folding.share(piece.all_lines) <= FILL:
            # A piece too large for a sub-index would be handed on from one to the next.
            entries.append(piece)
    of_entries = choose(folding, entries)
    ranks = {piece.block: rank_of(folding, piece) for piece in (*texts, *entries)}
    leaving = [piece for group in of_entries.groups for piece in group.pieces]
    loses_stressed = any(ranks[piece.block] < RULES for piece in leaving)
    room = _ROOM_FOR_TEXT if of_entries.suffices and not loses_stressed else 0
    if fold_text.to_notes(folding, _dispensable(folding, texts, entries, ranks), ranks, room):
        return True
    if not of_entries.suffices and fold_text.to_notes(folding, texts, ranks, room):
        return True
    choices = [of_entries]
    if not of_entries.suffices:
        choices += [choose(folding, large_pieces(store, index)), choose(folding, links_to_indexes)]
    possible = [choice for choice in choices if choice.groups]
    if not possible:
        return False
    best = next((choice for choice in possible if choice.suffices), possible[0])
    for group in best.groups:
        file_away(folding, group.pieces, group.kind)
    return True
