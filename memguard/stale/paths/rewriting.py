"""Decides how the mention of a moved path should read now, and whether `fix` may write that.

`meaning` has the test that all commands share. A move that git only infers needs more care: the
mention may be of another checkout's file, or more may be stale than the path.
"""

import posixpath
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from memguard.errors import UnreadableError
from memguard.git.blobs import blob_contents
from memguard.git.path_index import PathQuery
from memguard.git.renames import Move
from memguard.memory.packages import package_of
from memguard.memory.repository import Repository
from memguard.places import is_markdown
from memguard.stale.context import MentionContext
from memguard.stale.cues import Cue, Words
from memguard.stale.evidence import past_tense, record_heading, record_title
from memguard.stale.meaning import (
    is_in_the_present_tense,
    names_another_place,
    why_it_could_turn_false,
)
from memguard.stale.model import Candidate
from memguard.stale.paths.lookup import find_present
from memguard.stale.paths.successors import find_successors
from memguard.stale.paths.syntax import paths_in, queries_of
from memguard.stale.source import is_code, words_of
from memguard.stale.symbols import symbols_in
from memguard.stale.vocabulary import absent_from_source, found_in_code
from memguard.stale.wording import is_introduced_as_a_record
from memguard.text import regex

_A_REVISION = regex(
    r"""(?ix)
    \bgit\ +(?:-\S+\ +)*(?:show|checkout|restore|log|diff|blame|cat-file|archive|switch)\b
    | \b(?:in|at|on|of|before|until|up\ to|from)                          # in v1.2, at 3f2a91c
      \ +(?:the\ +)?(?:commit\ +|version\ +|release[\ /-]*)?
      [`*]*(?:v\d+(?:\.[\dx]+)*|\d+\.[\dx]+|(?=[a-f]*\d)[\da-f]{7,40}|HEAD[~^]\d*)\b
    | \bon\ +(?:the\ +)?`[\w./-]+`(?:,|\ +(?:it|the|we|you)\b)            # On `stable`, edit
    | \b(?:origin|upstream|release|hotfix)/[\w.-]+ | \b(?:release|stable)-v?\d
    """
)
_ANOTHER_REPOSITORY = regex(
    r"(?i)\b(?:github|gitlab)\.com/|\b(?:node_modules|site-packages)/|\bin `?\.\./"
)
# In acme/billing
_OWNER_AND_NAME = regex(r"(?<!` )\b(?:[Ii]n|of|from) `?([\w-]+/[\w-]+)(?![\w/-]|\.\w)")
_ANOTHER_START = regex(
    r"""(?ix)
    \b(?:cd|pushd)\ +\S | \s(?:-C|--prefix|--cwd|--filter|-w)[\ =] | \brelative\ to\b
    | \b(?:each|every|its|their)\ +(?:own\b|(?:\w+\ +)?
      (?:package|crate|app|plugin|service|workspace))
    | \b(?:in|inside|of|within)\ +(?:the\ +)?\S+\ +
      (?:package|crate|library|gem|dependency|workspace)\b
    """
)
_SETTINGS_LANGUAGES = frozenset(
    "json jsonc json5 yaml yml toml ini cfg xml dockerfile diff env make makefile".split()
)
_VALUE_OF_A_KEY = regex(r"""[\w"'\]] *(?:=|: ) *[\["' ]*$|["']: *[\["' ]*$""")
_PLACE_BEFORE = regex(r"(?i)\blines? (\d+)(?:[-–](\d+))? (?:of|in) `?$")
_PLACE_AFTER = regex(r"(?::|#L|`?,? \(?(?:at |on )?lines? |`? L)(\d+)(?:[-–]L?(\d+))?")
_NAME_IN_THE_FILE = regex(r"(?:::|#|:)([A-Za-z_]\w{2,})\b")


class Objection(NamedTuple):
    """Why `fix` leaves a mention as it is."""

    reason: str
    is_only_a_doubt: bool = False  # `fix --suggested` overrides such an objection, and no other.


class Rewrite(NamedTuple):
    """What may become of one stale mention."""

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


class _Case(NamedTuple):
    """A mention whose file has moved."""

    repo: Repository
    candidate: Candidate
    context: MentionContext
    new_path: str
    old_contents: Callable[[], dict[str, bytes]]  # The last content of each moved file, by blob.


def plan_rewrites(repo: Repository, stale: list[Candidate]) -> list[Rewrite]:
    """Returns a rewrite for each candidate, with its successor and any objection."""
    successors = find_successors(
        repo.history, [candidate for candidate in stale if candidate.removals]
    )

    @cache
    def old_contents() -> dict[str, bytes]:
        blobs = {
            found.removals[0].old[0]
            for found in stale
            if found.removals and found.path in successors
        }
        return blob_contents(repo.snapshot.git, blobs) if repo.snapshot.git else {}

    rewrites = []
    for candidate in stale:
        if candidate.removals and (move := successors.get(candidate.path)):
            context = MentionContext(candidate.document, candidate.mention)
            case = _Case(repo, candidate, context, move.path, old_contents)
            rewrites.append(_rewrite(case, successors))
        else:
            rewrites.append(Rewrite(candidate))
    return rewrites


def _rewrite(case: _Case, moves: Mapping[str, Move]) -> Rewrite:
    repo, candidate, context = case.repo, case.candidate, case.context
    move = moves[candidate.path]
    if move.path in context.line_before + context.line_after:
        return Rewrite(candidate, move, objection=Objection("the line has the new path already"))
    respelling = _in_the_authors_form(repo, candidate, move.path)
    if not respelling:
        reason = (
            "it is in a directory tree"
            if candidate.mention.name
            else "its form does not fit the new path"
        )
        return Rewrite(candidate, move, objection=Objection(f"{reason}; edit it by hand"))
    if reason := _reason_to_leave(case, moves):
        return Rewrite(candidate, move, respelling, Objection(reason))
    doubt = _doubt(case, move)
    return Rewrite(candidate, move, respelling, Objection(doubt, True) if doubt else None)


def _reason_to_leave(case: _Case, moves: Mapping[str, Move]) -> str:
    """Returns why the mention must stay as it is, or "". `moves` has what else is known to move."""
    repo, new_path = case.repo, case.new_path

    def stays(path: str) -> bool:
        if path in moves:
            ends = (moves[path].path, posixpath.dirname(moves[path].path))
            return not (posixpath.dirname(new_path) in ends or new_path.startswith(f"{ends[0]}/"))
        deleted = repo.gone_paths
        return repo.snapshot.exists(path) or path in deleted.files or path in deleted.folders

    if repo.is_retired(case.candidate.document.path):
        return "the note is retired, and stays as it was written"
    reason = why_it_could_turn_false(case.context, case.candidate.path, new_path, stays)
    return reason or next((reason for applies, reason in _OBJECTIONS if applies(case)), "")


def _doubt(case: _Case, move: Move) -> str:
    """Returns why only `fix --suggested` follows the move, or ""."""
    if _may_mean_another_file(case):
        return "the name may mean another file"
    if not move.is_sure:
        return "git's evidence for the move is weak"
    # A main clause in the present tense outweighs these, and no other evidence.
    weak = {record_title.__name__, record_heading.__name__, past_tense.__name__}
    doubts = case.candidate.doubts
    if doubts and not (doubts <= weak and is_in_the_present_tense(case.context)):
        return "the line may be a record of the past"
    return ""


def _in_the_authors_form(repo: Repository, candidate: Candidate, new_path: str) -> str:
    """Returns the new path with the mention's alias, shorthand and separators, or ""."""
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
    """Returns both paths with the extension of the mention, such as `.js` for `.ts`, or none."""
    if old.endswith(tail):
        return old, new
    old_stem, new_stem = posixpath.splitext(old)[0], posixpath.splitext(new)[0]
    extension = "" if old_stem.endswith(tail) else posixpath.splitext(tail)[1]
    return old_stem + extension, new_stem + extension


def _can_stand_in_the_text(candidate: Candidate, path: str) -> bool:
    """Whether the path can be written there without becoming markup or two words."""
    if re.fullmatch(r"[\w./@+-]+", path):
        return True
    document, mention = candidate.document, candidate.mention
    if mention.start not in document.markdown.code or re.search(r"[`|\n\r]", path):
        return False
    # In a command, a space would part the path in two.
    fills_its_span = document.text[mention.start - 1 : mention.end + 1] == f"`{mention.text}`"
    return fills_its_span or " " not in path


def _may_mean_another_file(case: _Case) -> bool:
    candidate = case.candidate
    if candidate.is_ambiguous or candidate.may_be_chance:
        return True
    is_a_folder = candidate.path in case.repo.gone_paths.folders
    if is_a_folder and candidate.is_bare_name and "/" in candidate.path:
        return True  # Any project has a `git/` or a `utils/` somewhere.
    package = package_of(case.repo.snapshot, candidate.document.path)
    if package and candidate.path.startswith(f"{package}/"):
        return False
    if package and candidate.path != candidate.subject:
        return True  # Its shorthand only fits a file of some other package.
    namesakes = find_present(case.repo, PathQuery(candidate.subject), package)
    return any(path != case.new_path for path in namesakes)


def _names_a_kind_of_file(case: _Case) -> bool:
    """Whether the code still has the bare name, as when it reads any `shop.yaml`."""
    candidate = case.candidate
    if not candidate.is_bare_name or is_code(candidate.path) or is_markdown(candidate.path):
        return False
    return bool(found_in_code(case.repo.snapshot, {candidate.mention.text}))


def _was_put_aside(case: _Case) -> bool:
    return _marks_of_retirement(case.new_path) > _marks_of_retirement(case.candidate.path)


def _marks_of_retirement(path: str) -> int:
    return sum(Words(word).count(Cue.PUT_ASIDE) for word in re.findall(r"[^\W\d_]+", path))


def _is_in_a_drawn_tree(case: _Case) -> bool:
    """Whether it is in a drawing, whose remarks name files by their place in it."""
    if any(mark in case.context.line for mark in "├└│"):
        return True
    number = case.candidate.line - 1
    return case.candidate.is_bare_name and number in case.candidate.document.literal_lines


def _is_in_a_record(case: _Case) -> bool:
    return is_introduced_as_a_record(case.context)


def _belongs_to_a_revision(case: _Case) -> bool:
    context = case.context
    before = context.line_before.removesuffix("](mdc:")  # That is how Cursor links to a file.
    if re.search(r"[\w}~^][:@]$", before) or _A_REVISION.search(context.passage):
        return True
    return names_another_place(context, Cue.REVISION)


def _belongs_to_another_repository(case: _Case) -> bool:
    context = case.context
    if names_another_place(context, Cue.OTHER_REPOSITORY):
        return True
    if _ANOTHER_REPOSITORY.search(context.passage):
        return True
    # In "`parse` from `shop/zod`", the name is that of a module, and it says where `parse` is.
    passage = context.passage.replace(f"`{context.mention.text}`", context.mention.text)
    places = [query for name in _OWNER_AND_NAME.findall(passage) for query in queries_of(name)]
    indexes = (case.repo.present_paths, case.repo.gone_paths)
    return any(not any(index.find(place) for index in indexes) for place in places)


def _starts_in_another_folder(case: _Case) -> bool:
    return _ANOTHER_START.search(case.context.passage) is not None


def _quotes_a_file(case: _Case) -> bool:
    """Whether the sentence says what another file says, which holds until that is edited."""
    document, mention = case.candidate.document, case.candidate.mention
    for fence in document.markdown.fences:
        language = fence.text.lower().partition(" ")[0]
        if fence.start <= mention.start < fence.end and language in _SETTINGS_LANGUAGES:
            return True
    in_the_same_span = case.context.line_before.rpartition("`")[2].rpartition("\n")[2]
    if mention.start in document.markdown.code and _VALUE_OF_A_KEY.search(in_the_same_span):
        return True
    if case.context.sentence_words.has(Cue.SPELT_ELSEWHERE):
        return True
    return any(mention.text.encode() in content for content in _other_files_named(case))


def _other_files_named(case: _Case) -> list[bytes]:
    repo, text = case.repo, case.context.surroundings
    package = package_of(repo.snapshot, case.candidate.document.path)
    names = [mention.text for mention in paths_in(text)] + re.findall(
        r"\b(?:[A-Z]\w+file|CODEOWNERS)\b", text
    )
    paths = {
        path
        for name in names
        for query in queries_of(name)
        for path in find_present(repo, query, package)[:5]
        if path in repo.snapshot.files and path not in repo.documents_by_path
    }
    return [raw for _, raw in repo.snapshot.read_many(paths) if isinstance(raw, bytes)]


def _names_more_that_is_stale(case: _Case) -> bool:
    """Whether the sentence also names a line or a symbol that the file has lost.

    A fresh path beside it would make the sentence look checked.
    """
    repo, context = case.repo, case.context
    as_a_module = case.candidate.subject.rpartition(".")[0].split("/")[-2:]
    if len(as_a_module) == 2 and ".".join(as_a_module) in context.sentence:
        return True
    place = _PLACE_AFTER.match(context.line_after) or _PLACE_BEFORE.search(context.line_before)
    names = {mention.name for mention in symbols_in(context.sentence)}
    names.update(_NAME_IN_THE_FILE.findall(context.line_after.partition(" ")[0]))
    if not (place or names):
        return False
    try:
        new = repo.snapshot.read(case.new_path) or b""
    except UnreadableError:
        return True
    missing = {name for name in names if name.encode() not in new}
    if not (place or missing):
        return False
    old = case.old_contents().get(case.candidate.removals[0].old[0], b"") if new else b""
    if place and new and _line_has_changed(old, new, int(place[1]), int(place[2] or place[1])):
        return True
    left_the_file = {word.decode() for word in words_of(old) if word.isascii()} & missing
    return bool(left_the_file or absent_from_source(repo.snapshot, missing).names)


def _line_has_changed(old: bytes, new: bytes, first: int, last: int) -> bool:
    old_lines, new_lines = old.splitlines(), new.splitlines()
    if last > len(new_lines):
        return True
    return old_lines[first - 1 : first] != new_lines[first - 1 : first]


_OBJECTIONS: tuple[tuple[Callable[[_Case], bool], str], ...] = (
    (_names_a_kind_of_file, "the code still has that name"),
    (_was_put_aside, "the file was archived, and not just moved"),
    (_is_in_a_drawn_tree, "it is in a directory tree"),
    (_is_in_a_record, "the sentence may be about the past"),
    (_belongs_to_a_revision, "the sentence names a revision or a branch"),
    (_belongs_to_another_repository, "the sentence may be about another repository"),
    (_starts_in_another_folder, "the path may start in a package's own folder"),
    (_quotes_a_file, "something else may still spell the path in this way"),
    (_names_more_that_is_stale, "a line or a symbol that the sentence names was removed too"),
)
