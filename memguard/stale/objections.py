"""The reasons for `fix` not to follow a move that it only infers from git.

Besides those of `meaning`: the mention may be of another checkout's file, or more is stale than it.
"""

import posixpath
import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from memguard.errors import UnreadableError
from memguard.git.blobs import blob_contents
from memguard.git.path_index import PathQuery
from memguard.memory.packages import package_of
from memguard.memory.repository import Repository
from memguard.places import is_markdown
from memguard.stale.context import MentionContext
from memguard.stale.cues import Cue, Words
from memguard.stale.meaning import names_another_place, why_it_could_turn_false
from memguard.stale.model import Candidate
from memguard.stale.path_lookup import find_present
from memguard.stale.path_syntax import find_mentions, queries_of
from memguard.stale.records import is_introduced_as_a_record
from memguard.stale.source import is_code, words_of
from memguard.stale.symbol_syntax import symbols_in
from memguard.stale.vocabulary import absent_from_source, found_in_code

_A_REVISION = re.compile(
    r"""(?ix)
    \bgit\ +(?:-\S+\ +)*(?:show|checkout|restore|log|diff|blame|cat-file|archive|switch)\b
    | \b(?:in|at|on|of|before|until|up\ to|from)                          # in v1.2, at 3f2a91c
      \ +(?:the\ +)?(?:commit\ +|version\ +|release[\ /-]*)?
      [`*]*(?:v\d+(?:\.[\dx]+)*|\d+\.[\dx]+|(?=[a-f]*\d)[\da-f]{7,40}|HEAD[~^]\d*)\b
    | \bon\ +(?:the\ +)?`[\w./-]+`(?:,|\ +(?:it|the|we|you)\b)            # On `stable`, edit
    | \b(?:origin|upstream|release|hotfix)/[\w.-]+ | \b(?:release|stable)-v?\d
    """
)
_ANOTHER_REPOSITORY = re.compile(
    r"(?i)\b(?:github|gitlab)\.com/|\b(?:node_modules|site-packages)/|\bin `?\.\./"
)
# In acme/billing
_OWNER_AND_NAME = re.compile(r"(?<!` )\b(?:[Ii]n|of|from) `?([\w-]+/[\w-]+)(?![\w/-]|\.\w)")
_ANOTHER_START = re.compile(
    r"""(?ix)
    \b(?:cd|pushd)\ +\S | \s(?:-C|--prefix|--cwd|--filter|-w)[\ =] | \brelative\ to\b
    | \b(?:each|every|its|their)\ +(?:own\b|(?:\w+\ +)?
      (?:package|crate|app|plugin|service|workspace))
    | \b(?:in|inside|of|within)\ +(?:the\ +)?\S+\ +
      (?:package|crate|library|gem|dependency|workspace)\b
    """
)
_SETTINGS_LANGUAGES = (
    "json",
    "jsonc",
    "json5",
    "yaml",
    "yml",
    "toml",
    "ini",
    "cfg",
    "xml",
    "dockerfile",
    "diff",
    "env",
    "make",
    "makefile",
)
_VALUE_OF_A_KEY = re.compile(r"""[\w"'\]] *(?:=|: ) *[\["' ]*$|["']: *[\["' ]*$""")
_PLACE_BEFORE = re.compile(r"(?i)\blines? (\d+)(?:[-–](\d+))? (?:of|in) `?$")
_PLACE_AFTER = re.compile(r"(?::|#L|`?,? \(?(?:at |on )?lines? |`? L)(\d+)(?:[-–]L?(\d+))?")
_NAME_IN_THE_FILE = re.compile(r"(?:::|#|:)([A-Za-z_]\w{2,})\b")


class _Case(NamedTuple):
    repo: Repository
    candidate: Candidate
    context: MentionContext
    new_path: str


class Objection(NamedTuple):
    reason: str
    is_only_a_doubt: bool = False  # `fix --suggested` overrides such an objection, and no other.


def objection_to_rewriting(
    repo: Repository, candidate: Candidate, new_path: str, moves: Mapping[str, str]
) -> Objection | None:
    """Why the mention must stay as it is, or None if it may name the new path.

    `moves` has the new paths of the other files and folders that are known to have moved.
    """

    def stays(path: str) -> bool:
        if path in moves:
            ends = (moves[path], posixpath.dirname(moves[path]))
            return not (posixpath.dirname(new_path) in ends or new_path.startswith(f"{ends[0]}/"))
        return repo.snapshot.exists(path) or path in gone.files or path in gone.folders

    gone = repo.gone_paths
    context = MentionContext(candidate.document, candidate.mention)
    if reason := why_it_could_turn_false(context, candidate.path, new_path, stays):
        return Objection(reason)
    case = _Case(repo, candidate, context, new_path)
    for applies, reason in _OBJECTIONS:
        if applies(case):
            return Objection(reason)
    if _may_mean_another_file(case):
        return Objection("the name may mean another file", is_only_a_doubt=True)
    return None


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
    """A program may go on reading any `shop.yaml`, although our own copy has a new name."""
    candidate = case.candidate
    if not candidate.is_bare_name or is_code(candidate.path) or is_markdown(candidate.path):
        return False
    return bool(found_in_code(case.repo.snapshot, {candidate.mention.text}))


def _was_put_aside(case: _Case) -> bool:
    return _marks_of_retirement(case.new_path) > _marks_of_retirement(case.candidate.path)


def _marks_of_retirement(path: str) -> int:
    return sum(Words(word).count(Cue.PUT_ASIDE) for word in re.findall(r"[^\W\d_]+", path))


def _is_in_a_drawn_tree(case: _Case) -> bool:
    """The remarks in a drawing name files by their place in it."""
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
    """The sentence says what a settings file says, and stays true until that file is edited."""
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
    names = [mention.text for mention in find_mentions(text)] + re.findall(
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


def _names_what_is_gone_too(case: _Case) -> bool:
    """A fresh path beside a line or a symbol that is gone would make the sentence look checked."""
    repo, context = case.repo, case.context
    as_a_module = case.candidate.subject.rpartition(".")[0].split("/")[-2:]
    if len(as_a_module) == 2 and ".".join(as_a_module) in context.sentence:
        return True
    place = _PLACE_AFTER.match(context.line_after) or _PLACE_BEFORE.search(context.line_before)
    names = {name for _, name in symbols_in(context.sentence)}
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
    old = _last_content(repo, case.candidate) if new else b""
    if place and new and _line_is_gone(old, new, int(place[1]), int(place[2] or place[1])):
        return True
    left_the_file = {word.decode() for word in words_of(old) if word.isascii()} & missing
    return bool(left_the_file or absent_from_source(repo.snapshot, missing).names)


def _line_is_gone(old: bytes, new: bytes, first: int, last: int) -> bool:
    old_lines, new_lines = old.splitlines(), new.splitlines()
    if last > len(new_lines):
        return True
    return old_lines[first - 1 : first] != new_lines[first - 1 : first]


def _last_content(repo: Repository, candidate: Candidate) -> bytes:
    git, blob = repo.snapshot.git, candidate.removals[0].old[0]
    return blob_contents(git, [blob]).get(blob, b"") if git else b""


_OBJECTIONS: tuple[tuple[Callable[[_Case], bool], str], ...] = (
    (_names_a_kind_of_file, "the code still has that name"),
    (_was_put_aside, "the file was put aside, and not just moved"),
    (_is_in_a_drawn_tree, "it stands in a drawn tree"),
    (_is_in_a_record, "the sentence may be about the past"),
    (_belongs_to_a_revision, "the sentence names a revision or a branch"),
    (_belongs_to_another_repository, "the sentence may be about another repository"),
    (_starts_in_another_folder, "the path may start in a package's own folder"),
    (_quotes_a_file, "something else may still spell the path in this way"),
    (_names_what_is_gone_too, "a line or a symbol that the sentence names is gone too"),
)
