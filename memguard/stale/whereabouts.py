"""Where a stale path went, and how its mention should read now."""

import posixpath
import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from memguard.memory.facts import Facts
from memguard.repo.moves import Move, follow_moves
from memguard.stale import cues
from memguard.stale.paths import Paths
from memguard.stale.spelling import Spelling
from memguard.stale.stale import Stale, may_be_chance, stale_paths

_MOST_FILES_FOLLOWED = 200  # of one folder
_STORY = (
    " was ",
    " were ",
    " had ",
    " used to ",
    " until ",
    " originally ",
    " at the time ",
    " earlier ",
)


class Whereabouts(NamedTuple):
    stale: Stale
    move: Move | None  # None if it was deleted
    rewording: str  # what may safely replace the mention; empty if nothing may


def whereabouts(facts: Facts) -> list[Whereabouts]:
    stale = facts.derived(stale_paths)
    deletions = {event for one in stale for event in one.deletions[:_MOST_FILES_FOLLOWED]}
    moves = follow_moves(facts.history, deletions)
    found = []
    for one in stale:
        is_file = one.deletions[0].path == one.path
        move = moves.get(one.path) if is_file else _folder_move(one, moves)
        is_safe = move is not None and move.is_sure and _may_reword(one, move)
        found.append(
            Whereabouts(one, move, _rewording(facts, one, move) if move and is_safe else "")
        )
    return found


def _folder_move(stale: Stale, moves: Mapping[str, Move]) -> Move | None:
    """A folder moved if most of its files did, and surely if none went anywhere else."""
    files = [event.path for event in stale.deletions[:_MOST_FILES_FOLLOWED]]
    homes, sure = Counter[str](), 0
    for path in files:
        move, rest = moves.get(path), path[len(stale.path) :]
        if move:
            homes[move.path.removesuffix(rest) if move.path.endswith(rest) else ""] += 1
            sure += move.is_sure
    home, count = max(homes.items(), key=lambda pair: pair[1], default=("", 0))
    if not home or count * 2 < len(files):
        return None
    return Move(home, is_sure=len(homes) == 1 and sure >= 0.8 * len(files))


def _may_reword(stale: Stale, move: Move) -> bool:
    document, mention, spelling = stale.reference
    line = document.lines[stale.reference.line - 1]
    in_tree = any(mark in line for mark in "├└│") or (
        "/" not in spelling.tail and stale.reference.line - 1 in document.literal_lines
    )
    tells_of_the_move = move.path in line.replace(mention.text, "")
    wording, sentence = stale.wording, stale.wording.sentence
    may_be_past = cues.has(cues.PAST, sentence) or wording.is_dated or wording.is_in_a_log
    tells_of_the_past = cues.has(cues.GONE + _STORY, sentence) or (
        may_be_past and not cues.has(cues.PRESENT, sentence)
    )
    is_plain = re.fullmatch(r"[\w./@+-]+", move.path) or (
        mention.start in document.markdown.code and not re.search(r"[`|\n\r ]", move.path)
    )
    is_doubtful = stale.is_ambiguous or in_tree or tells_of_the_move or tells_of_the_past
    return bool(spelling.is_literal and is_plain) and not (is_doubtful or may_be_chance(stale))


def _rewording(facts: Facts, stale: Stale, move: Move) -> str:
    """Keeps the author's form: alias, shorthand, backslashes, a missing extension."""
    (document, mention, spelling), old, new = stale.reference, stale.path, move.path
    text, tail = mention.text.replace("\\", "/"), old if spelling.is_absolute else spelling.tail
    if not old.endswith(tail):  # `pay/retry`, or `pay/retry.js` for `pay/retry.ts`
        extension = "" if old.rpartition(".")[0].endswith(tail) else posixpath.splitext(tail)[1]
        old, new = (posixpath.splitext(path)[0] + extension for path in (old, new))
    lead, found, end = text.rpartition(tail)
    left_out = old.removesuffix(tail)
    if not found:
        return ""
    if new.startswith(left_out):
        short = new.removeprefix(left_out)
    elif lead:
        return ""
    else:
        short = "/".join(new.split("/")[-len(tail.split("/")) :])
    if "/" not in tail and not lead and not spelling.is_folder and left_out:
        short = posixpath.basename(new)
    if lead == "./" and left_out and posixpath.dirname(document.path) + "/" != left_out:
        return ""
    if facts.derived(Paths).find(Spelling(short)) != [move.path]:
        short = "" if lead else new
    reworded = lead + short + end
    return short and (reworded.replace("/", "\\") if "\\" in mention.text else reworded)
