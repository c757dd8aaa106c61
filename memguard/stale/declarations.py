"""Whether a file declares a name, as opposed to using or quoting it. It goes by single lines."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from memguard.stale.flags import flags_declared_in, flags_used_in
from memguard.stale.source import extension_of, lines_with, words_of

_LONGEST_LINE = 400  # A longer line is generated.
_MOST_LINES = 50  # No more lines with one name are read in one file.
_FEW_WORDS = 20
_COMMENT_STARTS = ("//", "/*", "*", "# ", "-- ", ";", "<!--")
_SCRIPT_EXTENSIONS = ("sh", "bash", "zsh", "")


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
    """Those of the names that a file declares. A flag's name starts with `--`."""
    words, flags = _words_and_flags(names)
    found: set[str] = set()
    if flags and not flags.isdisjoint(flags_used_in(path, content)):
        found |= names & flags_declared_in(path, content)
    if words:
        is_script = extension_of(path) in _SCRIPT_EXTENSIONS
        for word in _found_among(words, content):
            name = word.decode()
            if any(_line_declares(line, name, is_script) for line in _lines_with(content, word)):
                found.add(name)
    return found


def _found_among(words: set[bytes], content: bytes) -> set[bytes]:
    """Splitting a file into words is slow, so a few words are first looked for as plain text."""
    if len(words) <= _FEW_WORDS and not any(word in content for word in words):
        return set()
    return words.intersection(words_of(content))


@cache
def _words_and_flags(names: frozenset[str]) -> tuple[set[bytes], set[bytes]]:
    encoded = {name.encode() for name in names}
    flags = {name for name in encoded if name.startswith(b"--")}
    return encoded - flags, flags


def _lines_with(content: bytes, word: bytes) -> Iterator[bytes]:
    lines = islice(lines_with(content, word), _MOST_LINES)
    return (line for line in lines if len(line) <= _LONGEST_LINE)


@cache  # Most lines are the same in many versions of a file.
def _line_declares(raw: bytes, name: str, is_script: bool) -> bool:
    line = raw.decode("utf-8-sig", errors="replace").replace("§", "").replace("\t", " ").rstrip()
    line = re.sub(r"\w+", lambda word: "§" if word[0] == name else word[0], line)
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
