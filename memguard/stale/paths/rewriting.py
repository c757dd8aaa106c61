"""Decides how the mention of a moved path should read now, and whether `fix` may write that.

`meaning` has the test that all commands share. A move that git only infers needs more care: the
mention may be of another checkout's file, or more may be stale than the path.
"""

import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple

from memguard.git.blobs import blob_contents
from memguard.git.path_index import PathQuery
from memguard.git.renames import Move
from memguard.memory.document_links import package_of
from memguard.memory.repository import Repository
from memguard.places import is_markdown
from memguard.stale.context import MentionContext
from memguard.stale.cues import Cue, Words
from memguard.stale.meaning import (
    is_in_the_present_tense,
    names_another_place,
    why_it_could_turn_false,
)
from memguard.stale.model import Candidate, Form
from memguard.stale.paths.lookup import find_present, starting_folder
from memguard.stale.paths.successors import find_successors
from memguard.stale.paths.syntax import paths_in, queries_of
from memguard.stale.source import is_code, words_of
from memguard.stale.symbols import symbols_in
from memguard.stale.vocabulary import absent_from_source, found_in_code
from memguard.text import regex

# Signs that a passage is set in another revision, repository or working directory.
_ELSEWHERE = regex(
    r"""(?ix)
    \bgit\ +(?:-\S+\ +)*(?:show|checkout|restore|log|diff|blame|cat-file|archive|switch)\b
    | \b(?:in|at|on|of|before|until|up\ to|from)                          # in v1.2, at 3f2a91c
      \ +(?:the\ +)?(?:commit\ +|version\ +|release[\ /-]*)?
      [`*]*(?:v\d+(?:\.[\dx]+)*|\d+\.[\dx]+|(?=[a-f]*\d)[\da-f]{7,40}|HEAD[~^]\d*)\b
    | \bon\ +(?:the\ +)?`[\w./-]+`(?:,|\ +(?:it|the|we|you)\b)            # On `stable`, edit
    | \b(?:origin|upstream|release|hotfix)/[\w.-]+ | \b(?:release|stable)-v?\d
    | \b(?:github|gitlab)\.com/ | \b(?:node_modules|site-packages)/ | \bin\ `?\.\./
    | \b(?:cd|pushd)\ +\S | \s(?:-C|--prefix|--cwd|--filter|-w)[\ =] | \brelative\ to\b
    | \b(?:each|every|its|their)\ +(?:own\b|(?:\w+\ +)?
      (?:package|crate|app|plugin|service|workspace))
    | \b(?:in|inside|of|within)\ +(?:the\ +)?\S+\ +
      (?:package|crate|library|gem|dependency|workspace)\b
    """
)
# In acme/billing
_OWNER_AND_NAME = regex(r"(?<!` )\b(?:[Ii]n|of|from) `?([\w-]+/[\w-]+)(?![\w/-]|\.\w)")
_SETTINGS_LANGUAGES = frozenset(
    "json jsonc json5 yaml yml toml ini cfg xml dockerfile diff env make makefile".split()
)
_VALUE_OF_A_KEY = regex(r"""[\w"'\]] *(?:=|: ) *[\["' ]*$|["']: *[\["' ]*$""")
_FILE_WITHOUT_AN_EXTENSION = regex(r"\b(?:[A-Z]\w+file|CODEOWNERS)\b")
_PLACE_BEFORE = regex(r"(?i)\blines? (\d+)(?:[-–](\d+))? (?:of|in) `?$")
_PLACE_AFTER = regex(r"(?::|#L|`?,? \(?(?:at |on )?lines? |`? L)(\d+)(?:[-–]L?(\d+))?")
_NAME_IN_THE_FILE = regex(r"(?:::|#|:)([A-Za-z_]\w{2,})\b")


class Rewrite(NamedTuple):
    """What may become of one stale mention."""

    candidate: Candidate
    successor: Move | None = None  # None if the path was deleted.
    respelling: str = ""  # The successor in the form of the mention, or "" if it has none.
    declined: str = ""  # Why `fix` leaves the mention as it is.
    is_only_a_doubt: bool = False  # `fix --suggested` overrides such a reason, and no other.

    @property
    def replacement(self) -> str:
        """What may safely stand in place of the mention, or "" if nothing may."""
        return "" if self.declined else self.respelling

    @property
    def suggestion(self) -> str:
        """What may stand there if the user takes a chance, or ""."""
        return self.respelling if self.is_only_a_doubt else self.replacement


def plan_rewrites(repo: Repository, stale: list[Candidate]) -> list[Rewrite]:
    """Returns a rewrite for each candidate, with its successor and any objection."""
    moves = find_successors(repo.history, [candidate for candidate in stale if candidate.removals])
    return [
        _rewrite(repo, candidate, moves) if candidate.path in moves else Rewrite(candidate)
        for candidate in stale
    ]


def _rewrite(repo: Repository, candidate: Candidate, moves: Mapping[str, Move]) -> Rewrite:
    context, move = MentionContext(candidate.document, candidate.mention), moves[candidate.path]
    if move.path in context.line_before + context.line_after:
        return Rewrite(candidate, move, declined="the line has the new path already")
    if candidate.mention.form == Form.MODULE:  # An id, such as a logger's name, looks the same.
        return Rewrite(candidate, move, declined="it is a module path; edit it by hand")
    if candidate.mention.name:
        return Rewrite(candidate, move, declined="it is in a directory tree; edit it by hand")
    respelling = _in_the_authors_form(repo, candidate, move.path)
    if not respelling:
        return Rewrite(candidate, move, declined="the new path does not fit; edit it by hand")
    if objection := _objection(repo, candidate, context, moves):
        return Rewrite(candidate, move, respelling, objection)
    doubt = _doubt(repo, candidate, context, move)
    return Rewrite(candidate, move, respelling, doubt, is_only_a_doubt=True)


def _objection(
    repo: Repository, candidate: Candidate, context: MentionContext, moves: Mapping[str, Move]
) -> str:
    """Returns why the mention must stay as it is, or "". `moves` has what else is known to move."""
    document, old, new = candidate.document, candidate.path, moves[candidate.path].path

    def stays(path: str) -> bool:
        if path in moves:
            ends = (moves[path].path, posixpath.dirname(moves[path].path))
            return not (posixpath.dirname(new) in ends or new.startswith(f"{ends[0]}/"))
        deleted = repo.gone_paths
        return repo.snapshot.exists(path) or path in deleted.files or path in deleted.folders

    if repo.is_retired(document.path):
        return "the note is retired, and stays as it was written"
    if reason := why_it_could_turn_false(context, old, new, stays):
        return reason
    is_a_kind_of_file = candidate.is_bare_name and not (is_code(old) or is_markdown(old))
    if is_a_kind_of_file and found_in_code(repo.snapshot, {candidate.mention.text}):
        return "the code still has that name"  # It may read any `shop.yaml`.
    if _marks_of_retirement(new) > _marks_of_retirement(old):
        return "the file was archived, and not just moved"
    is_in_a_fence = candidate.line - 1 in document.literal_lines
    if re.search("[├└│]", context.line) or (candidate.is_bare_name and is_in_a_fence):
        return "it is in a directory tree"  # Its remarks name files by their place in it.
    if context.words(" ".join(context.lead_ins)).has(Cue.RECORD):
        return "the sentence may be about the past"
    if _is_set_elsewhere(repo, context):
        return "the path may be that of a revision, another repository or a package's own folder"
    if _quotes_a_file(repo, context):
        return "something else may still spell the path in this way"
    if _names_more_that_is_stale(repo, candidate, context, new):
        return "a line or a symbol that the sentence names was removed too"
    return ""


def _doubt(repo: Repository, candidate: Candidate, context: MentionContext, move: Move) -> str:
    """Returns why only `fix --suggested` follows the move, or ""."""
    if _may_mean_another_file(repo, candidate, move.path):
        return "the name may mean another file"
    if not move.is_sure:
        return "git's evidence for the move is weak"
    # A main clause in the present tense outweighs these, and no other evidence.
    are_weak = candidate.doubts <= {"record_title", "record_heading", "past_tense"}
    if candidate.doubts and not (are_weak and is_in_the_present_tense(context)):
        return "the line may be a record of the past"
    return ""


def _in_the_authors_form(repo: Repository, candidate: Candidate, new_path: str) -> str:
    """Returns the new path with the mention's alias, shorthand and separators, or ""."""
    mention = candidate.mention
    query = queries_of(mention.text)[0]
    if not (query.is_literal and _can_stand_in_the_text(candidate, new_path)):
        return ""
    tail = candidate.path if query.is_absolute else query.tail
    old, new = _with_the_written_extension(tail, candidate.path, new_path)
    lead, found, end = mention.text.replace("\\", "/").rpartition(tail)
    left_out = old.removesuffix(tail)
    # An alias or `./` stands for the folders that are left out, so the new path must be in them.
    if not found or (lead and not new.startswith(left_out)):
        return ""
    own_folders = (posixpath.dirname(candidate.document.path), candidate.package)
    if lead == "./" and left_out and left_out.removesuffix("/") not in own_folders:
        return ""

    if left_out and not lead and "/" not in tail and not query.is_folder:
        short = posixpath.basename(new)
    elif new.startswith(left_out):
        short = new.removeprefix(left_out)
    else:
        short = "/".join(new.split("/")[-len(tail.split("/")) :])
    if _found_from(repo, candidate, short) != [new_path]:
        if lead or new_path not in _found_from(repo, candidate, new):
            return ""
        short = new
    replacement = lead + short + end
    return replacement.replace("/", "\\") if "\\" in mention.text else replacement


def _found_from(repo: Repository, candidate: Candidate, path: str) -> list[str]:
    """Returns what a path would mean if it stood in the candidate's document."""
    query, package = PathQuery(path), package_of(repo.snapshot, candidate.document.path)
    return find_present(repo, query, starting_folder(repo, candidate.document, query, package))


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


def _may_mean_another_file(repo: Repository, candidate: Candidate, new_path: str) -> bool:
    if candidate.is_ambiguous or candidate.may_be_chance:
        return True
    is_an_inner_folder = "/" in candidate.path and candidate.path in repo.gone_paths.folders
    if is_an_inner_folder and candidate.is_bare_name:
        return True  # Any project has a `git/` or a `utils/` somewhere.
    package = candidate.package
    if package and candidate.path.startswith(f"{package}/"):
        return False
    if package and candidate.path != candidate.subject:
        return True  # Its shorthand only fits a file of some other package.
    namesakes = find_present(repo, PathQuery(candidate.subject), package)
    return any(path != new_path for path in namesakes)


def _marks_of_retirement(path: str) -> int:
    return sum(Words(word).count(Cue.PUT_ASIDE) for word in re.findall(r"[^\W\d_]+", path))


def _is_set_elsewhere(repo: Repository, context: MentionContext) -> bool:
    """Whether the path may belong to another revision, repository or working directory."""
    passage = "\n".join(context.passage)
    before = context.line_before.removesuffix("](mdc:")  # That is how Cursor links to a file.
    if re.search(r"[\w}~^][:@]$", before) or _ELSEWHERE.search(passage):
        return True
    if any(names_another_place(context, cue) for cue in (Cue.REVISION, Cue.OTHER_REPOSITORY)):
        return True
    # In "`parse` from `shop/zod`", the name is that of a module, and it says where `parse` is.
    passage = passage.replace(f"`{context.mention.text}`", context.mention.text)
    places = (query for name in _OWNER_AND_NAME.findall(passage) for query in queries_of(name))
    return not all(repo.present_paths.find(one) or repo.gone_paths.find(one) for one in places)


def _quotes_a_file(repo: Repository, context: MentionContext) -> bool:
    """Whether the sentence says what another file says, which holds until that is edited."""
    document, mention = context.document, context.mention
    for fence in document.markdown.fences:
        language = fence.text.lower().partition(" ")[0]
        if fence.start <= mention.start < fence.end and language in _SETTINGS_LANGUAGES:
            return True
    in_the_same_span = context.line_before.rpartition("`")[2]
    if mention.start in document.markdown.code and _VALUE_OF_A_KEY.search(in_the_same_span):
        return True
    if context.sentence_words.has(Cue.SPELT_ELSEWHERE):
        return True
    text = "\n".join([context.sentence, *context.labels])
    names = [other.text for other in paths_in(text)] + _FILE_WITHOUT_AN_EXTENSION.findall(text)
    package = package_of(repo.snapshot, document.path)
    named = {
        path
        for name in names
        for query in queries_of(name)
        for path in find_present(repo, query, package)[:5]
        if path in repo.snapshot.files and path not in repo.documents_by_path
    }
    contents = (raw for _, raw in repo.snapshot.read_many(named) if isinstance(raw, bytes))
    return any(mention.text.encode() in content for content in contents)


def _names_more_that_is_stale(
    repo: Repository, candidate: Candidate, context: MentionContext, new_path: str
) -> bool:
    """Whether the sentence also names a line or a symbol that the file has lost.

    A fresh path beside it would make the sentence look checked.
    """
    last_names = posixpath.splitext(candidate.subject)[0].split("/")[-2:]
    spellings = [separator.join(last_names) for separator in "./"]
    if len(last_names) == 2 and all(spelling in context.sentence for spelling in spellings):
        return True
    place = _PLACE_AFTER.match(context.line_after) or _PLACE_BEFORE.search(context.line_before)
    # The variable in `${CLAUDE_SKILL_DIR}/run.py` stands for a folder, and is no symbol.
    sentence = re.sub(r"(?:\$?\{\w+\}|\$\w+)/", "", context.sentence)
    names = {mention.name for mention in symbols_in(sentence)}
    names.update(_NAME_IN_THE_FILE.findall(context.line_after.partition(" ")[0]))
    if not (place or names):
        return False
    snapshot, blob = repo.snapshot, candidate.removals[0].old[0]
    new = dict(snapshot.read_many(snapshot.files.keys() & {new_path})).get(new_path, b"")
    if not isinstance(new, bytes):
        return True
    missing = {name for name in names if name.encode() not in new}
    if absent_from_source(snapshot, missing).names:
        return True
    old = new
    if new and (place or missing) and snapshot.git and snapshot.blob_of(new_path) != blob:
        old = blob_contents(snapshot.git, [blob]).get(blob, b"")
    if place and new:
        first, last, lines = int(place[1]), int(place[2] or place[1]), new.splitlines()
        if last > len(lines) or old.splitlines()[first - 1 : first] != lines[first - 1 : first]:
            return True
    return bool(missing) and not set(words_of(old)).isdisjoint(map(str.encode, missing))
