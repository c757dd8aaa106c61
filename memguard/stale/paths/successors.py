"""Finds the file or folder that took the place of a deleted one, and how sure that is."""

import posixpath
from collections import Counter
from collections.abc import Mapping
from itertools import filterfalse, islice

from memguard.git.blobs import blob_contents, blob_id, is_empty
from memguard.git.history import FileChange, History
from memguard.git.renames import Move, follow_moves, similar_files
from memguard.stale.model import Candidate
from memguard.text import regex

_SURE_SIMILARITY = 90  # In per cent.
_SURE_SHARE = 0.8  # Of a folder's files.
_MOST_FILES_OF_A_FOLDER = 200
_MOST_UNTRACKED_FILES = 400
# A file is compared only with those of its own family. Others may be huge or absent.
_FAMILIES = (
    (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"),
    (".yml", ".yaml"),
    (".css", ".scss"),
    (".md", ".mdx", ".mdc", ".txt", ".rst"),
    (".c", ".cc", ".cpp", ".h", ".hpp"),
)

# Each package or folder has one of these, much like all the others.
_MADE_FROM_A_TEMPLATE = regex(
    r"(?i)(?:licen[cs]e|copying|notice|dockerfile|(?:ts|js)config|\.\w+|py\.typed"
    r"|package\.json|setup\.(?:py|cfg)|pyproject\.toml|cargo\.toml|go\.mod|[\w-]+\.config)(?:\..*)?"
)
# These say what they are by their folder alone. A short one is a stub.
_NAMED_BY_ITS_FOLDER = regex(
    r"(?i)(?:__init__|__main__|index|mod|lib|main|doc|conftest|apps|admin|readme|package-info"
    r"|layout|loading|makefile)(?:\..*)?"
)
_LINES_IN_A_STUB = 12
_COMMENTS = regex(r'(?s)""".*?(?:"""|\Z)|/\*.*?(?:\*/|\Z)|<!--.*?(?:-->|\Z)')
_SAYS_NOTHING = regex(
    r"(?a)\W*|(?:#|//|--)(?:[\s!/].*)?|pass|export ?\{ ?\};?|package [\w.]+;?|<\?php"
    r"|from __future__ .*|[\"']use \w+[\"'];?"
)


def find_successors(history: History, candidates: list[Candidate]) -> dict[str, Move]:
    """Returns today's path of each file or folder that lives on."""
    files = {
        candidate.path: [change.path for change in candidate.removals[:_MOST_FILES_OF_A_FOLDER]]
        for candidate in candidates
    }
    fates = follow_moves(history, {file for group in files.values() for file in group}, match_files)
    moves = {old: Move(fate.new_path, fate.is_sure) for old, fate in fates.items() if fate.new_path}
    for path, group in files.items():
        if group != [path] and (move := _folder_move(path, group, moves)):
            moves[path] = move
    return {path: moves[path] for path in files if path in moves}


def match_files(history: History, deletions: list[FileChange]) -> dict[FileChange, Move]:
    """Returns the file that each deletion's commit added with all or much of its content."""
    changes = history.changes_in({deletion.commit for deletion in deletions})
    arrivals = {
        commit: _arrivals_by_blob(history, own_changes, deletions)
        for commit, own_changes in changes.items()
    }
    moves = {}
    edited = []
    for deletion in deletions:
        blob, arrived = deletion.old[0], arrivals[deletion.commit]
        if not (blob and arrived) or is_empty(blob):
            continue
        if blob in arrived:
            moves[deletion] = _closest_copy(deletion.path, arrived[blob])
        else:
            edited.append(deletion)
    moves |= _infer_moves(history, edited)
    # Every package has much the same `__init__.py`, so that proves a move only with more evidence.
    sure = [deletion for deletion, move in moves.items() if move.is_sure]
    for deletion in _find_boilerplate(history, sure):
        if not _moved_with_its_folder(deletion, moves[deletion], changes[deletion.commit]):
            moves[deletion] = moves[deletion]._replace(is_sure=False)
    return moves


def _folder_move(folder: str, files: list[str], moves: Mapping[str, Move]) -> Move | None:
    """Returns where most of a folder's files moved. It is sure if none moved elsewhere."""
    moved = {path.removeprefix(folder): moves[path] for path in files if path in moves}
    destinations = Counter(
        move.path.removesuffix(rest) if move.path.endswith(rest) else ""
        for rest, move in moved.items()
    )
    for destination, count in destinations.most_common(1):
        if destination and count * 2 >= len(files):
            sure = sum(move.is_sure for move in moved.values())
            return Move(destination, count == len(moved) and sure >= _SURE_SHARE * len(files))
    return None


def _arrivals_by_blob(
    history: History, changes: list[FileChange], deletions: list[FileChange]
) -> dict[str, list[str]]:
    arrivals: dict[str, list[str]] = {}
    for change in changes:
        if change.is_addition:
            arrivals.setdefault(change.new, []).append(change.path)
    # A file that was moved with `mv` and not added yet has no blob.
    extensions = tuple({posixpath.splitext(deletion.path)[1] for deletion in deletions})
    untracked = [path for path in arrivals.get("", []) if path.endswith(extensions)]
    for path, content in history.snapshot.read_many(untracked[:_MOST_UNTRACKED_FILES]):
        if isinstance(content, bytes):
            arrivals.setdefault(blob_id(content, like=deletions[0].old[0]), []).append(path)
    return arrivals


def _closest_copy(path: str, copies: list[str]) -> Move:
    """Returns the copy whose path ends most alike. It is sure unless another is as close."""
    closeness = {copy: _names_shared_at_the_end(copy, path) for copy in copies}
    closest = [copy for copy in copies if closeness[copy] == max(closeness.values())]
    return Move(closest[0], is_sure=len(closest) == 1)


def _names_shared_at_the_end(path: str, other: str) -> int:
    return len(posixpath.commonprefix([path.split("/")[::-1], other.split("/")[::-1]]))


def _moved_with_its_folder(deletion: FileChange, move: Move, changes: list[FileChange]) -> bool:
    """Whether its new folder has the old one's name, or a neighbour moved there too."""
    old_folder, new_folder = posixpath.dirname(deletion.path), posixpath.dirname(move.path)
    if old_folder == new_folder:
        return False
    if _names_shared_at_the_end(deletion.path, move.path) >= 2:
        return True
    arrivals = {change.path for change in changes if change.is_addition}
    return any(
        change.is_deletion
        and change != deletion
        and change.path.startswith(f"{old_folder}/")
        and not is_a_stock_name(change.path)
        and new_folder + change.path.removeprefix(old_folder) in arrivals
        for change in changes
    )


def _infer_moves(history: History, deletions: list[FileChange]) -> dict[FileChange, Move]:
    by_family: dict[tuple[str, ...], list[FileChange]] = {}
    for deletion in deletions:
        by_family.setdefault(_family(deletion.path), []).append(deletion)
    moves = {}
    for family, group in by_family.items():
        globs = [f"*{extension}" for extension in family]
        found = similar_files(history, {deletion.commit.id for deletion in group}, globs)
        for deletion in group:
            if deletion.path in found.get(deletion.commit.id, {}):
                new_path, similarity = found[deletion.commit.id][deletion.path]
                keeps_its_name = _names_shared_at_the_end(deletion.path, new_path) > 0
                moves[deletion] = Move(new_path, keeps_its_name or similarity >= _SURE_SIMILARITY)
    return moves


def _family(path: str) -> tuple[str, ...]:
    """Returns the extensions that a renamed file may have. With none, it may have any."""
    extension = posixpath.splitext(path)[1]
    for family in _FAMILIES:
        if extension in family:
            return family
    return (extension,) if extension[1:].isalnum() else ()


def _find_boilerplate(history: History, deletions: list[FileChange]) -> list[FileChange]:
    """Returns the files whose content is no evidence of a move, as many have the like of it."""
    snapshot = history.snapshot
    if not (deletions and snapshot.git):
        return []
    contents = blob_contents(snapshot.git, (deletion.old[0] for deletion in deletions))
    copies = Counter(snapshot.files.values())
    found = []
    for deletion in deletions:
        blob, name = deletion.old[0], deletion.path.rpartition("/")[2]
        lines = _LINES_IN_A_STUB if _NAMED_BY_ITS_FOLDER.fullmatch(name) else 0
        is_a_stub = blob in contents and not _has_more_lines_than(lines, contents[blob])
        if is_a_stub or copies[blob] > 1 or _MADE_FROM_A_TEMPLATE.fullmatch(name):
            found.append(deletion)
    return found


def is_a_stock_name(path: str) -> bool:
    name = path.rpartition("/")[2]
    return bool(_MADE_FROM_A_TEMPLATE.fullmatch(name) or _NAMED_BY_ITS_FOLDER.fullmatch(name))


def _has_more_lines_than(count: int, content: bytes) -> bool:
    """Whether a file has more than so many lines, apart from comments and the like."""
    lines = _COMMENTS.sub("", content.decode("latin-1")).splitlines()
    substance = filterfalse(_SAYS_NOTHING.fullmatch, map(str.strip, lines))
    return any(islice(substance, count, None))
