"""How the mention of a moved path should read now."""

import posixpath
import re
from typing import NamedTuple

from memguard.git.moves import Move
from memguard.git.path_index import PathQuery
from memguard.memory.packages import package_of
from memguard.memory.repository import Repository
from memguard.stale.context import MentionContext
from memguard.stale.evidence import past_tense, record_heading, record_title
from memguard.stale.meaning import is_in_the_present_tense
from memguard.stale.model import Candidate
from memguard.stale.objections import Objection, objection_to_rewriting
from memguard.stale.path_lookup import find_present
from memguard.stale.path_syntax import queries_of
from memguard.stale.successors import find_successors

_UNSURE_MOVE = Objection("git's evidence for the move is weak", is_only_a_doubt=True)
_MAY_BE_A_RECORD = Objection("the line may be a record of the past", is_only_a_doubt=True)
_IS_RETIRED = Objection("the note is retired, and stays as it was written")
_HAS_BOTH = Objection("the line has the new path already")
_CANNOT_BE_SPELT = Objection("the new path cannot be spelt in the way that the old one is")


class Rewrite(NamedTuple):
    candidate: Candidate
    successor: Move | None = None  # None if the path was deleted.
    respelling: str = ""  # The successor in the form of the mention, or "" if it has none.
    objection: Objection | None = None

    @property
    def replacement(self) -> str:
        """What may safely stand in place of the mention, or "" if nothing may."""
        return "" if self.objection else self.respelling

    @property
    def suggestion(self) -> str:
        """What may stand there if the user takes a chance, or ""."""
        return self.respelling if not self.objection or self.objection.is_only_a_doubt else ""


def plan_rewrites(repo: Repository, stale: list[Candidate]) -> list[Rewrite]:
    successors = find_successors(
        repo.history, [candidate for candidate in stale if candidate.removals]
    )
    moves = {path: successor.path for path, successor in successors.items() if successor}
    rewrites = []
    for candidate in stale:
        successor = successors.get(candidate.path) if candidate.removals else None
        if successor is None:
            rewrites.append(Rewrite(candidate))
            continue
        context = MentionContext(candidate.document, candidate.mention)
        if successor.path in context.line_before + context.line_after:
            rewrites.append(Rewrite(candidate, successor, objection=_HAS_BOTH))
            continue
        respelling = _in_the_authors_form(repo, candidate, successor.path)
        objection = (
            _objection(repo, candidate, successor, moves) if respelling else _CANNOT_BE_SPELT
        )
        rewrites.append(Rewrite(candidate, successor, respelling, objection))
    return rewrites


def _objection(
    repo: Repository, candidate: Candidate, successor: Move, moves: dict[str, str]
) -> Objection | None:
    if repo.is_retired(candidate.document.path):
        return _IS_RETIRED
    if objection := objection_to_rewriting(repo, candidate, successor.path, moves):
        return objection
    if not successor.is_sure:
        return _UNSURE_MOVE
    return None if _is_meant_as_current(candidate) else _MAY_BE_A_RECORD


def _is_meant_as_current(candidate: Candidate) -> bool:
    """Whether nothing speaks against it, or only what a main clause in the present outweighs."""
    outweighed = {record_title.__name__, record_heading.__name__, past_tense.__name__}
    if not candidate.doubts:
        return True
    context = MentionContext(candidate.document, candidate.mention)
    return candidate.doubts <= outweighed and is_in_the_present_tense(context)


def _in_the_authors_form(repo: Repository, candidate: Candidate, new_path: str) -> str:
    """Keeps alias, shorthand, backslashes and a missing extension. Gives "" if it cannot."""
    mention = candidate.mention
    if mention.name:  # It stands in a drawn tree, which would have to be drawn anew.
        return ""
    query = queries_of(mention.text)[0]
    if not (query.is_literal and _can_stand_in_the_text(candidate, new_path)):
        return ""
    tail = candidate.path if query.is_absolute else query.tail
    old, new = _with_the_written_extension(tail, candidate.path, new_path)
    lead, found, end = mention.text.replace("\\", "/").rpartition(tail)
    left_out = old.removesuffix(tail)
    package = package_of(repo.snapshot, candidate.document.path)
    # An alias or `./` stands for the folders that are left out, so the new path must be in them.
    if not found or (lead and not new.startswith(left_out)):
        return ""
    own_folders = (posixpath.dirname(candidate.document.path), package)
    if lead == "./" and left_out and left_out.removesuffix("/") not in own_folders:
        return ""

    if left_out and not lead and "/" not in tail and not query.is_folder:
        short = posixpath.basename(new)
    elif new.startswith(left_out):
        short = new.removeprefix(left_out)
    else:
        short = "/".join(new.split("/")[-len(tail.split("/")) :])
    if find_present(repo, PathQuery(short), package) != [new_path]:
        if lead:
            return ""
        short = new
    replacement = lead + short + end
    return replacement.replace("/", "\\") if "\\" in mention.text else replacement


def _with_the_written_extension(tail: str, old: str, new: str) -> tuple[str, str]:
    """A note may write `pay/retry` or `pay/retry.js` for `pay/retry.ts`."""
    if old.endswith(tail):
        return old, new
    old_stem, new_stem = posixpath.splitext(old)[0], posixpath.splitext(new)[0]
    extension = "" if old_stem.endswith(tail) else posixpath.splitext(tail)[1]
    return old_stem + extension, new_stem + extension


def _can_stand_in_the_text(candidate: Candidate, path: str) -> bool:
    """Outside a code span, brackets and the like would become markup."""
    if re.fullmatch(r"[\w./@+-]+", path):
        return True
    document, mention = candidate.document, candidate.mention
    if mention.start not in document.markdown.code or re.search(r"[`|\n\r]", path):
        return False
    # In a command, a space would part the path in two.
    fills_its_span = document.text[mention.start - 1 : mention.end + 1] == f"`{mention.text}`"
    return fills_its_span or " " not in path
