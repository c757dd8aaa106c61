"""Whether a line of source declares a name, as opposed to using or quoting it. Any language."""

import re
from collections.abc import Collection, Iterator
from functools import cache

from memguard.references.source import words_of

_LONGEST_LINE = 400
_MOST_LINES = 50  # with the name, in one file
_COMMENT = ("//", "/*", "*", "# ", "-- ", ";", "<!--")
_MODIFIERS = (
    r"(?:(?:export|default|declare|public|private|protected|internal|fileprivate|open|static|final"
    r"|abstract|sealed|partial|async|override|virtual|inline|extern|unsafe|suspend|data|local|enum"
    r"|readonly|mutating|const|create|or replace|pub(?:\([a-z]+\))?|@\w+) +)*"
)
# In these patterns, § stands for the name.
_DECLARATIONS = (
    r"(?i:"
    + _MODIFIERS
    + r"(?:def|defp|defn|defun|defmacro|defmodule|class|fn|func|function\*?|fun"
    r"|interface|struct|enum|union|trait|type|typealias|object|record|protocol|actor|module|sub|proc"
    r"|procedure|message|contract|macro_rules!|# ?define|const|let|var|val|static|signal))"
    r" +(?:\([^()]*\) *|<[^<>]*> *|mut +)?(?:\w+[.:])*§(?! *= *(?:await +)?(?:require|import)\b)(?!,| from )",
    # A function or field with its type in front, as in C, Java and C#.
    r"(?!(?:return|new|await|else|throw|yield|case|if|elif|while|for|with|not|assert|raise|print|echo"
    r"|import|from|using|in|and|or|try|go|defer|let|var|const|do|then|local|select|SELECT|call)\b)"
    r"(?:[\w:<>\[\],.*&?]+ +){1,6}[*&]*(?:\w+::)*§(?:<[^<>()]*>)?"
    r"(?:\([^;=]*(?:=>.*|\{.*)?$| *\{ *get\b)",
    r"(?:public|private|protected|internal|static|constexpr) [\w<>\[\],.?* ]+ § *[=;(]",
    r"(?:(?:async|static|get|set) +)*§(?:<[^<>()]*>)? *\([^()\"'`]*\) *(?::[^;=]+)?\{$",  # a method
    r"\(?§ +::",
    r"\((?:def\w*|define) +\(?§",
    r"(?:module\.)?exports\.§ *=|(?:\w+\.)*§ *(?:=|<-) *(?:async +)?function\b",
)
_AT_THE_MARGIN = r"§ *(?::[^=]+)?=(?!=)"
_CONSTANT = r"§ *(?::[^=]+)?=(?!=)(?!.*,$)"
_VARIABLE_OF_THE_ENVIRONMENT = (
    r"(?i:\b(?:getenv|lookupenv|environ(?:\.get)?|env(?:\.get|\.fetch|::var(?:_os)?)?"
    r"|getenvironmentvariable|get_env))[(\[] *[\"']§[\"']\]?(?! *=[^=])|\benv\.§(?! *=[^=])|\$\{§:[-=?]"
)
_FLAG = (
    r"(?i:(?:add_argument|add_?option|option|argument|\bflag|\barg)\w*\()[^()]*[\"'](?:-\w,? +)?--§[\"' =/]"
    r"|^(?:[\"']-\w[\"'], *)?[\"']--§[\"'],? *$(?#on a line of its own, after the call)"
    r"|^(?:-[\w-]+ *\| *)*--§(?:=\*)?(?: *\| *-[\w=*-]+)*\)"
    r"|(?:case|===?|includes\(|indexOf\(|contains\() *[\"']--§[\"']|[\"']--§[\"'] (?:in|=>) "
    r"|(?:\bflags?\.|Flags\(\)\.)\w+\((?:&[\w.]+, *)?\"§\"|\blong *[=(] *\"§\""
)


def declared(path: str, content: bytes, names: Collection[str]) -> set[str]:
    """Those of the names that a file declares. A flag's name starts with `--`."""
    words, flags = _split(frozenset(names))
    suspects = {word.decode() for word in words.intersection(words_of(content))}
    if flags and (b"--" in content or path.endswith((".go", ".rs"))):
        suspects.update(flag for flag in flags if flag[2:].encode() in content)
    return {
        name
        for name in suspects
        if any(_declares(path, line, above, name) for line, above in _lines_with(content, name))
    }


@cache
def _split(names: frozenset[str]) -> tuple[frozenset[bytes], list[str]]:
    flags = [name for name in names if name.startswith("--")]
    return frozenset(name.encode() for name in names.difference(flags)), flags


def _lines_with(content: bytes, name: str) -> Iterator[tuple[str, str]]:
    """Each with the name replaced by §, and with the line above it."""
    bare, end = name.removeprefix("--"), 0
    edge = r"[\w-]" if bare != name else r"\w"
    whole_word = re.compile(rf"(?<!\w){re.escape(bare)}(?!{edge})")
    for _ in range(_MOST_LINES):
        if (found := content.find(bare.encode(), end)) < 0:
            return
        start = content.rfind(b"\n", 0, found) + 1
        end = content.find(b"\n", found) % (len(content) + 1)
        if end - start <= _LONGEST_LINE:
            above = content[max(start - 60, 0) : start].decode(errors="replace")
            line = content[start:end].decode(errors="replace").replace("§", "").replace("\t", " ")
            yield whole_word.sub("§", line.lstrip("\ufeff").rstrip()), above


def _declares(path: str, line: str, above: str, name: str) -> bool:
    text = line.lstrip()
    if "§" not in text or text.startswith(_COMMENT):
        return False
    if name.startswith("--"):
        opens_a_call = re.search(r"(?i)(?:argument|option)\w*\(\s*(?:[\"']-\w[\"'],\s*)?$", above)
        return bool(
            (opens_a_call or text[0] not in "\"'" or text[-1] != ",") and re.search(_FLAG, text)
        )
    is_shell = path.endswith((".sh", ".bash", ".zsh")) or "." not in path.rpartition("/")[2]
    if name.isupper() and re.search(_VARIABLE_OF_THE_ENVIRONMENT, text):
        return True
    if is_shell:  # what a script sets is as often another program's variable
        return bool(re.match(r"(?:function +§|§ *\(\)|readonly +§=|def §|class §)", text))
    if re.match(_CONSTANT, text) if name.isupper() else re.match(_AT_THE_MARGIN, line):
        return True
    return any(re.match(pattern, text) for pattern in _DECLARATIONS)
