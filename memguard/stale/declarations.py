"""Whether a line of source declares a name, as opposed to using or quoting it. Any language."""

import re
from collections.abc import Iterator
from functools import cache

from memguard.stale.source import flags_of, words_of

_LONGEST_LINE = 400
_MOST_LINES = 50  # with the name, in one file
_COMMENT = ("//", "/*", "*", "# ", "-- ", ";", "<!--")
_MODIFIERS = (
    "export default declare public private protected internal fileprivate open static final "
    r"abstract sealed partial async override virtual inline extern unsafe suspend data local enum "
    r"readonly mutating const create or replace pub(?:\([a-z]+\))? @\w+"
)
_KEYWORDS = (
    r"def defp defn defun defmacro defmodule class fn func function\*? fun interface struct enum "
    "union trait type typealias object record protocol actor module sub proc procedure message "
    r"contract macro_rules! #\s?define signal"
)
_STATEMENTS = (
    "return new await else throw yield case if elif while for with not assert raise print echo "
    "import from using in and or try go defer let var const do then local select SELECT call"
)


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


# In these patterns, § stands for the name.
_VARIABLE = r"(?:const|let|var|val|static) +(?:mut +)?§(?! *= *(?:await +)?(?:require|import)\b)"
_ANYWHERE = (
    rf"(?i:(?:{_any(_MODIFIERS)} +)*{_any(_KEYWORDS)}) +"
    r"(?:\([^()]*\) *|<[^<>]*> *)?(?:\w+[.:])*§(?!,| from )",
    rf"(?:{_any(_MODIFIERS)} +)+{_VARIABLE}",
    rf"{_VARIABLE}[^=]*= *(?:async +|useCallback\()*(?:function\b|(?:\([^()]*\)|\w+)[^=(]*=>)",
    # A function or property with its type in front, as in C, Java and C#.
    rf"(?!{_any(_STATEMENTS)}\b)(?:[\w:<>\[\],.*&?]+ +){{1,6}}[*&]*(?:\w+::)*§(?:<[^<>()]*>)?"
    r"(?:\([^;=]*(?:=>.*|\{.*)?$| *\{ *get\b)",
    r"(?:public|private|protected|internal|static|constexpr) [\w<>\[\],.?* ]+ § *[=;(]",
    r"(?:(?:async|static|get|set) +)*§(?:<[^<>()]*>)? *\([^()\"'`]*\) *(?::[^;=]+)?\{$",
    r"§ +::|\((?:def\w*|define) +\(?§",
    r"(?:module\.)?exports\.§ *=|(?:\w+\.)*§ *(?:=|<-) *(?:async +)?function\b",
)
# Indented, these are a constant if the name is in capitals, and else a mere local variable.
_ASSIGNMENT = rf"{_VARIABLE}|§ *(?::[^=]+)?=(?!=)(?!.*,$)"
_READ_FROM_THE_ENVIRONMENT = (
    r"(?i:\b(?:getenv|lookupenv|environ(?:\.get)?|env(?:\.get|\.fetch|::var(?:_os)?)?"
    r"|getenvironmentvariable|get_env))[(\[] *[\"']§[\"'](?!\]? *=[^=])"
    r"|\benv\.§(?! *=[^=])|\$\{§:[-=?]"
)
_IN_A_SCRIPT = r"function +§|§ *\(\)|readonly +§=|def §|class §"
_OPTION_CALL = r"(?i:add_argument|add_?option|option|argument|\bflag|\barg)\w*\("
_FLAG = (
    rf"{_OPTION_CALL}\s*(?:[\"'][\w-]+[\"'],\s*)?[\"'](?:-\w,? +)?--§[\"' =/]"
    r"|^\s*(?:-[\w-]+ *\| *)*--§(?:=\*)?(?: *\| *-[\w=*-]+)*\)"
    r"|(?:case|===?|includes\(|indexOf\(|contains\() *[\"']--§[\"']|[\"']--§[\"'] (?:in|=>) "
    r"|(?:\bflags?\.|Flags\(\)\.)\w+\((?:&[\w.]+, *)?\"§\"|\blong *[=(] *\"§\""
)


def declared(path: str, content: bytes, names: frozenset[str]) -> set[str]:
    """Those of the names that a file declares. A flag's name starts with `--`."""
    words, flags = _encoded(names)
    suspects = words.intersection(words_of(content) if words else ())
    if flags:
        suspects |= flags.intersection(flags_of(path, content))
    return {
        name
        for name in map(bytes.decode, suspects)
        if any(_declares(path, line, above, name) for line, above in _lines_with(content, name))
    }


@cache
def _encoded(names: frozenset[str]) -> tuple[set[bytes], set[bytes]]:
    flags = {name.encode() for name in names if name.startswith("--")}
    return {name.encode() for name in names} - flags, flags


def _lines_with(content: bytes, name: str) -> Iterator[tuple[bytes, bytes]]:
    """Each line, with the end of the one above it."""
    bare, end = name.removeprefix("--").encode(), 0
    for _ in range(_MOST_LINES):
        if (found := content.find(bare, end)) < 0:
            return
        start = content.rfind(b"\n", 0, found) + 1
        end = content.find(b"\n", found) % (len(content) + 1)
        if end - start <= _LONGEST_LINE:
            yield content[start:end], content[max(start - 60, 0) : start] * name.startswith("--")


def _declares(path: str, line: bytes, above: bytes, name: str) -> bool:
    is_script = path.endswith((".sh", ".bash", ".zsh")) or "." not in path.rpartition("/")[2]
    return _line_declares(line, above, name, is_script)


@cache  # most lines are the same in many versions of a file
def _line_declares(raw: bytes, above: bytes, name: str, is_script: bool) -> bool:
    bare = name.removeprefix("--")
    line = raw.decode("utf-8-sig", errors="replace").replace("§", "").replace("\t", " ").rstrip()
    word = r"[\w-]+" if bare != name else r"\w+"
    line = re.sub(rf"\b{word}", lambda found: "§" if found[0] == bare else found[0], line)
    text = line.lstrip()
    if "§" not in text or text.startswith(_COMMENT):
        return False
    if bare != name:
        return bool(re.search(_FLAG, above.decode(errors="replace") + text, re.MULTILINE))
    if name.isupper() and re.search(_READ_FROM_THE_ENVIRONMENT, text):
        return True
    if is_script:  # what a script sets is as often another program's variable
        return bool(re.match(_IN_A_SCRIPT, text))
    if re.match(_ASSIGNMENT, text if name.isupper() else line):
        return True
    return any(re.match(pattern, text) for pattern in _ANYWHERE)
