"""References to the functions, classes, constants, variables and flags that the source declared.

A declaration is recognised by the shape of a single line, and not by a parser for each language.
"""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice

from memguard.markdown.document import Document
from memguard.markdown.spans import Span, Spans
from memguard.memory.kinds import SKILLS
from memguard.memory.repository import Repository
from memguard.stale import triggers
from memguard.stale.declared_names import Language, find_removed_names
from memguard.stale.flags import flags_declared_in, flags_used_in
from memguard.stale.model import Form, Mention, Mentions, ReferenceKind, Search
from memguard.stale.pipeline import describe_names
from memguard.stale.source import extension_of, is_code, lines_with, without_comments, words_of
from memguard.stale.vocabulary import absent_from_source, found_in_code
from memguard.text import regex

_RULE = "stale-symbol"

_WORD = regex(r"\w+")
_CODE_SPAN = regex(r"`([^`\n]{3,200})`")
_NAME = regex(
    r"""(?ax)
    (?<![\w/-])
    (?: --[a-z][a-z0-9-]*[a-z0-9] | [A-Za-z_]\w{2,} )
    (?! [\w/*{<-] | \.[a-z]{1,5}$ )  # It is no part of a path, a pattern or a file's name.
    """
)
# No English word looks like these: a flag, snake_case, _private, camelCase, HTTPServer.
_LOOKS_LIKE_CODE = regex(r"--|[A-Za-z0-9]_[A-Za-z0-9]|^_[a-z]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]")
# In a definition, the document gives an example of its own. "file(s)" is English.
_CALL = regex(
    r"""(?ax) (?<![\w/$@-]) (?P<keyword>(?:def|function|fn|func|fun|class)\ +)?
    (?P<name>[A-Za-z_]\w{2,}+) \( (?!e?s\)) (?P<end>\))?"""
)
_FLAGS_OF_EVERY_PROGRAM = ("--help", "--version", "--verbose", "--quiet")
# A single word, such as `-name` or `-xvf`, is too often an option of some other program.
_SINGLE_DASH_FLAG = regex(r"(?<!\S)-[a-z][a-z0-9]+(?:-[a-z0-9]+)+(?![^\s=])")

_LONGEST_LINE = 400  # A longer line is generated.
_MOST_LINES = 50  # No more lines with one name are read in one file.
_FEW_WORDS = 20
_COMMENT_STARTS = ("//", "/*", "*", "# ", "-- ", ";", "<!--")
_SCRIPT_EXTENSIONS = ("sh", "bash", "zsh", "")


def mentions_in(document: Document) -> Iterator[Mention]:
    yield from symbols_in(document.text)
    for span in _CODE_SPAN.finditer(document.text):
        for flag in _SINGLE_DASH_FLAG.finditer(span[1]):  # Go programs spell `-dry-run`.
            yield Mention(span.start(1) + flag.start(), flag[0], f"-{flag[0]}")
    yield from _calls_outside_code_spans(document)


def _calls_outside_code_spans(document: Document) -> Iterator[Mention]:
    """Yields the calls in prose and in code blocks. A plain word counts only as `word()`."""
    spans = Spans(Span(*span.span()) for span in _CODE_SPAN.finditer(document.text))
    calls = [call for call in _CALL.finditer(document.text) if call.start() not in spans]
    if not calls:
        return
    defined = {call["name"] for call in calls if call["keyword"]}
    blocks = Spans([*document.markdown.fences, *document.markdown.indented_code])
    for call in calls:
        name = call["name"]
        if name not in defined and (call["end"] or _LOOKS_LIKE_CODE.search(name)):
            form = Form.CALL_IN_CODE_BLOCK if call.start() in blocks else Form.CALL_IN_PROSE
            yield Mention(call.start(), name, name, form)


def symbols_in(text: str) -> Iterator[Mention]:
    """Yields the names in code spans. A plain word counts if called, or alone and capitalised."""
    for span in _CODE_SPAN.finditer(text):
        code = span[1]
        for found in _NAME.finditer(code):
            name = found[0]
            if name in _FLAGS_OF_EVERY_PROGRAM:
                continue
            is_alone = name == code and not name.islower() and len(name) > 3
            is_called = code.startswith("(", found.end())
            if is_alone or is_called or _LOOKS_LIKE_CODE.search(name):
                yield Mention(span.start(1) + found.start(), name, name)


def triggers_of(mention: Mention) -> Iterator[str]:
    if _is_flag(mention.name):
        # `--no-color` may be declared as `--[no-]color`, or as a `color` that can be negated.
        yield triggers.text_goes(mention.name.removeprefix("--no-"))
        yield triggers.flag_goes(mention.name)
    else:
        yield triggers.word_goes(mention.name)


def find_candidates(repo: Repository, mentions: Mentions) -> Search:
    absent = partial(absent_from_source, repo.snapshot)
    candidates, gaps = find_removed_names(
        repo, mentions, Language("code", is_code, declared), absent
    )
    # A flag may have moved to a parser that takes it without its dashes.
    spellings = {
        one.subject: _spellings(one.subject) for one in candidates if _is_flag(one.subject)
    }
    found = found_in_code(repo.snapshot, {text for texts in spellings.values() for text in texts})
    kept = [one for one in candidates if found.isdisjoint(spellings.get(one.subject, ()))]
    names = {one.subject for one in kept}
    in_comments = names - absent(names, comments_count=True).names
    for place, one in enumerate(kept):
        if one.subject in in_comments:
            kept[place] = one._replace(mention=one.mention._replace(form=Form.LEFT_IN_COMMENT))
        # A skill's code block mostly shows how to write something, with made-up names.
        if repo.kind_of(one.document.path) == SKILLS and one.line - 1 in one.document.literal_lines:
            kept[place] = kept[place]._replace(may_be_chance=True)
    return Search(kept, gaps)


def _is_flag(name: str) -> bool:
    return name.startswith("--")


def _spellings(flag: str) -> list[str]:
    """Returns what a parser may make `--dry-run` from: `"dry-run"`, `dry_run:` or `dryRun:`."""
    name = flag.removeprefix("--")
    first, *others = name.split("-")
    if not others:
        return []  # Some file nearly always has a single word such as "source".
    camel_case = first + "".join(word.capitalize() for word in others)
    return [f'"{name}"', f"{name.replace('-', '_')}:", f"{camel_case}:"]


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_MODIFIER = _any_of(
    "export default declare public private protected internal fileprivate open static final "
    "abstract sealed partial async override virtual inline extern unsafe suspend data local enum "
    r"readonly mutating const create or replace pub(?:\([a-z]+\))? @\w+"
)
_DECLARING_KEYWORD = _any_of(
    r"def defp defn defun defmacro defmodule class fn func function\*? fun interface struct enum "
    "union trait type typealias object record protocol actor module sub proc procedure message "
    r"contract macro_rules! #\s?define signal"
)
_START_OF_A_STATEMENT = _any_of(
    "return new await else throw yield case if elif while for with not assert raise print echo "
    "import from using in and or try go defer let var const do then local select SELECT call"
)

# The name is replaced by § before a line is matched, so that each pattern is compiled only once.

# const name, unless it only imports something
_VARIABLE = r"(?:const|let|var|val|static) +(?:mut +)?§(?! *= *(?:await +)?(?:require|import)\b)"
# def name, and with a receiver or type parameters: func (p *Pay) name, fun <T> Order.name
_AFTER_A_KEYWORD = (
    rf"(?i:(?:{_MODIFIER} +)*{_DECLARING_KEYWORD}) +"
    r"(?:\([^()]*\) *|<[^<>]*> *)?(?:\w+[.:])*§(?!,| from )"
)
# export const name
_VARIABLE_WITH_A_MODIFIER = rf"(?:{_MODIFIER} +)+{_VARIABLE}"
# const name = async () =>
_FUNCTION_IN_A_VARIABLE = (
    rf"{_VARIABLE}[^=]*= *(?:async +|useCallback\()*(?:function\b|(?:\([^()]*\)|\w++)[^=(]*+=>)"
)
# static int *name(int order), and in C#: int Name { get
_AFTER_A_TYPE = (
    rf"(?!{_START_OF_A_STATEMENT}\b)(?:[\w:<>\[\],.*&?]+ +){{1,6}}[*&]*(?:\w+::)*§(?:<[^<>()]*>)?"
    r"(?:\([^;=]*(?:=>.*|\{.*)?$| *\{ *get\b)"
)
# private int name;
_FIELD = r"(?:public|private|protected|internal|static|constexpr) [\w<>\[\],.?* ]+ § *[=;(]"
# async name(order) {
_METHOD = r"(?:(?:async|static|get|set) +)*§(?:<[^<>()]*>)? *\([^()\"'`]*\) *(?::[^;=]+)?\{$"
# name :: Int
_HASKELL_SIGNATURE = r"§ +::"
# (define (name
_LISP_DEFINITION = r"\((?:def\w*|define) +\(?§"
# module.exports.name =
_COMMON_JS_EXPORT = r"(?:module\.)?exports\.§ *="
# Pay.name = function, and in R: name <- function
_ASSIGNED_FUNCTION = r"(?:\w+\.)*§ *(?:=|<-) *(?:async +)?function\b"
_AT_ANY_INDENTATION = (
    _AFTER_A_KEYWORD,
    _VARIABLE_WITH_A_MODIFIER,
    _FUNCTION_IN_A_VARIABLE,
    _AFTER_A_TYPE,
    _FIELD,
    _METHOD,
    _HASKELL_SIGNATURE,
    _LISP_DEFINITION,
    _COMMON_JS_EXPORT,
    _ASSIGNED_FUNCTION,
)
# name: int = 3. With a comma at its end, the line is an argument of a call.
_ASSIGNMENT = rf"{_VARIABLE}|§ *(?::[^=]+)?=(?!=)(?!.*,$)"
_READ_FROM_THE_ENVIRONMENT = r"""(?x)
    (?i: \b(?: getenv | lookupenv | environ(?:\.get)? | env(?:\.get|\.fetch|::var(?:_os)?)?
             | getenvironmentvariable | get_env ))
      [(\[]\ *["']§["'] (?!\]?\ *=[^=])  # os.environ["NAME"], unless it is being set
    | \benv\.§ (?!\ *=[^=])  # process.env.NAME
    | \$\{§:[-=?]  # ${NAME:-default}
"""
# A plain assignment in a script is left out, since it as often sets another program's variable.
_IN_A_SCRIPT = r"function +§|§ *\(\)|readonly +§=|def §|class §"


def declared(path: str, content: bytes, names: frozenset[str]) -> set[str]:
    """Returns those of the names that a file declares. A flag's name starts with `--`."""
    words, flags = _words_and_flags(names)
    found: set[str] = set()
    if flags and not flags.isdisjoint(flags_used_in(path, content)):
        found |= names & flags_declared_in(path, content)
    is_script = extension_of(path) in _SCRIPT_EXTENSIONS

    def declared_in(text: bytes, word: bytes) -> bool:
        lines = islice(lines_with(text, word), _MOST_LINES)
        name = word.decode()
        return any(len(raw) <= _LONGEST_LINE and _declares(raw, name, is_script) for raw in lines)

    # Taking out the comments is slow, and few files get that far.
    if suspects := [word for word in _found_among(words, content) if declared_in(content, word)]:
        code = without_comments(path, content)
        found.update(word.decode() for word in suspects if declared_in(code, word))
    return found


def _found_among(words: set[bytes], content: bytes) -> set[bytes]:
    """Returns those of the words that a file has.

    Splitting a file into words is slow, so a few words are first looked for as plain text.
    """
    if len(words) <= _FEW_WORDS and not any(word in content for word in words):
        return set()
    return words.intersection(words_of(content))


@cache
def _words_and_flags(names: frozenset[str]) -> tuple[set[bytes], set[bytes]]:
    encoded = {name.encode() for name in names}
    flags = {name for name in encoded if name.startswith(b"--")}
    return encoded - flags, flags


@cache  # Most lines are the same in many versions of a file.
def _declares(raw: bytes, name: str, is_script: bool) -> bool:
    line = raw.decode("utf-8-sig", errors="replace").replace("§", "").replace("\t", " ").rstrip()
    line = _WORD.sub(lambda word: "§" if word[0] == name else word[0], line)
    code = line.lstrip()
    if "§" not in code or code.startswith(_COMMENT_STARTS):
        return False
    if name.isupper() and re.search(_READ_FROM_THE_ENVIRONMENT, code):
        return True
    if is_script:
        return re.match(_IN_A_SCRIPT, code) is not None
    # An indented assignment makes a mere local variable, unless the name is that of a constant.
    is_indented = code != line
    if (name.isupper() or not is_indented) and re.match(_ASSIGNMENT, code):
        return True
    return any(re.match(pattern, code) for pattern in _AT_ANY_INDENTATION)


SYMBOLS = ReferenceKind(
    "symbols",
    _RULE,
    mentions_in,
    triggers_of,
    find_candidates,
    partial(describe_names, _RULE),
)
