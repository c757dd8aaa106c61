"""Tells the commits that were made in this work tree from those that a pull or a switch brought."""

import re
from typing import NamedTuple

from memguard.git.runner import Git, split_paths

_MOST_MOVES = 2000
# Git starts each message of the reflog with the name of the command, in English.
_MAKES_A_COMMIT = re.compile(
    r"(?:commit(?: \((?:initial|amend|cherry-pick)\))?|revert|cherry-pick):"
)
_REWRITES_A_COMMIT = re.compile(r"[^:]* \((?:pick|reword|edit|squash|fixup|continue)\):")


class _Move(NamedTuple):
    """One entry of the reflog of HEAD."""

    commit: str
    time: str
    author: str  # With the time of writing. A rebase keeps both.
    message: str

    @property
    def label(self) -> str:
        return f"{self.commit} {self.time} {self.message}"


def last_move(git: Git) -> str:
    """A label for where the reflog ends now, or "" if it is empty."""
    moves = _moves(git, most=1)
    return moves[0].label if moves else ""


def commits_made_since(git: Git, label: str) -> set[str]:
    """The commits made here after that move, also in the form that a rebase has given them.

    There are none if the reflog is off, or has lost that move.
    """
    moves = _moves(git, _MOST_MOVES)
    labels = [*(move.label for move in moves), ""]
    if label not in labels:
        return set()
    recent = moves[: labels.index(label)]
    made = [move for move in recent if _MAKES_A_COMMIT.match(move.message)]
    authors = {move.author for move in made}
    rewritten = [move for move in recent if _REWRITES_A_COMMIT.match(move.message)]
    return {move.commit for move in [*made, *rewritten] if move.author in authors}


def _moves(git: Git, most: int) -> list[_Move]:
    """The newest first. No plumbing command prints the messages, so flags undo users' settings."""
    if not git.heads:
        return []
    flags = ("--walk-reflogs", "-z", "--no-show-signature", "--no-color", "--encoding=UTF-8")
    fields = "--format=%H%x00%gd%x00%ae %at%x00%gs"
    values = split_paths(git.run("log", *flags, "--date=unix", fields, f"-{most}", "HEAD", "--"))
    return [_Move(*values[start : start + 4]) for start in range(0, len(values), 4)]
