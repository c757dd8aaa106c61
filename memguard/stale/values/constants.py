"""Reads the values that a note gives for constants, and those that the source gives."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from memguard.markdown.document import Document
from memguard.stale.cues import Cue, Words
from memguard.stale.model import Mention
from memguard.stale.source import extension_of, lines_with
from memguard.text import regex

COMPUTED = ""  # The value of a definition that is no literal.

# Where two parts of a pattern could take the same spaces, the first keeps them (`*+`). Trying each
# way to share them out would take seconds on a padded table.
_NUMBER = r"-?(?:0x[\da-fA-F_]+|\d{1,3}(?:,\d{3})+(?!\d)|\d[\d_]*(?:\.\d+)?(?:e-?\d{1,2})?)"
_LITERAL = rf"""{_NUMBER}|"[^"\n]{{1,80}}"|'[^'\n]{{1,80}}'|(?i:true|false)\b"""
_ANY_LITERAL = regex(rf"(?a)(?<![\w.])(?:{_LITERAL})")
_CONSTANT = r"_?[A-Z][A-Z0-9_]{2,}|[A-Za-z][a-z0-9]+[A-Z]\w*"
# `MAX_TRIES` is 3. This may be loose, since it only counts if the source had that very value.
_NAME_THEN_VALUE = regex(
    rf"""(?ax)
    \b(?P<name>{_CONSTANT})\b [`*]*+
    \ *+ (?: [=(|,—–（：为は] | :\ *+\w++\ *+= | : | -\  )?
    \ *+ (?: [a-z]++\  ){{0,3}}  # "is", "defaults to", "is capped at"
    (?: default: | [=(] )? [ `*~]*+
    (?P<value>{_LITERAL})
    (?! [\d_] | [.,:/-]\d | [`\ ]*+(?:→|->|=>|[*/+]\ ?\d) )  # The value ends here.
    """
)
# 3 times (`MAX_TRIES`)
_VALUE_THEN_NAME = regex(
    rf"(?a)(?<![\w.,-])(?P<value>{_NUMBER})[ a-z%*-]{{0,14}}\(`(?P<name>{_CONSTANT})`"
)
_QUALIFIER = regex(r"(?a)(?<![\w.])[\w.]+\Z")  # As in `config.MAX_TRIES`.
_WITH_MACROS = frozenset("c cc cpp cxx h hh hpp ino m mm".split())
_BEFORE_A_DEFINED_NAME = regex(r"[ \t]*(?:#[ \t]*define[ \t]+|(?:[\w<>\[\]()*&:.]+[ \t]+)*)")
_AFTER_A_DEFINED_NAME = regex(r"[ \t]*(?::[^=\n]*=|:?=|:)(?![=:>])[ \t]*(.*)")
_LITERAL_TO_THE_END = regex(
    rf"""(?x)
    ({_LITERAL})
    (?: [fFlLuUdn]{{1,3}} | [iuf]\d+ | [iu]size | \ as\ const | \.freeze )?
    \s*+ [;,]? \s*+ (?: (?:\#|//|/\*|--\ ).* )? $
    """
)

LONGEST_LINE = 1000  # A longer line is data.
_REACH = 200  # So many characters on each side can belong to the clause.
_CLAUSE_END = regex(r"(?<!e\.g)(?<!i\.e)(?<!\bvs)[;.!?](?:\*\*)?\s|[；。！？]")


def constant_claims(line: str) -> Iterator[Mention]:
    """Yields each value that a line gives for a constant."""
    patterns = [_NAME_THEN_VALUE, _VALUE_THEN_NAME] if "(`" in line else [_NAME_THEN_VALUE]
    for pattern in patterns:
        for found in pattern.finditer(line):
            before = _QUALIFIER.sub("", text_before(line, found.start()))
            if not last_word(before).ends_with(Cue.SUPPOSITION):
                yield Mention(found.start(), found[0], f"{found['name']} {_plain(found['value'])}")


def also_gives(document: Document, claim: Mention, value: str) -> bool:
    """Whether a claim's line gives this value too: in its clause, or by the constant's name."""
    number = document.position(claim.start)[0]
    line, name = document.lines[number - 1], claim.name.partition(" ")[0]
    start = claim.start - document.line_starts[number - 1]
    literals = _ANY_LITERAL.findall(clause_around(line, start, start + len(claim.text)))
    claims = [other.name for other in constant_claims(line)]
    return value in map(_plain, literals) or f"{name} {value}" in claims


def _plain(literal: str) -> str:
    """Returns one spelling for each value, so that `40_000`, `40,000` and `4e4` are the same."""
    if literal[0] in "\"'":
        return f'"{literal[1:-1]}"'
    if literal.isalpha():
        return literal.lower()
    digits = literal.replace("_", "").replace(",", "")
    if "x" in digits:
        return str(int(digits.replace("x", "0"), 16))
    if digits.isdigit():
        return str(int(digits))
    from decimal import Decimal

    return format(Decimal(digits).normalize(), "f")


def values_of_constants(path: str, content: bytes, names: Iterable[str]) -> dict[str, list[str]]:
    """Returns, for each name that a file defines or assigns, one value for each such line."""
    has_macros = extension_of(path) in _WITH_MACROS
    found: dict[str, list[str]] = {}
    for name in names:
        # Most files only use the name, and this tells so without going through their lines.
        if has_macros or _assignment_to(name).search(content):
            for line in lines_with(content, name.encode()):
                if (value := _value_in(path, line, name)) is not None:
                    found.setdefault(name, []).append(value)
    return found


@cache
def _assignment_to(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"%b[ \t]*[:=]" % name.encode())


def _value_in(path: str, raw: bytes, name: str) -> str | None:
    """Returns the value that a line gives a name, or None if it only uses the name."""
    if not (_assignment_to(name).search(raw) or b"define" in raw):
        return None
    line = raw.decode("utf-8-sig", errors="replace").removesuffix("\r")
    found = len(line) <= LONGEST_LINE and re.search(rf"\b{name}\b", line)
    if not found:
        return None
    before, after = line[: found.start()], line[found.end() :]
    if not _BEFORE_A_DEFINED_NAME.fullmatch(before) or before.lstrip().startswith("* "):
        return None
    assignment = _AFTER_A_DEFINED_NAME.match(after)
    if "define" in before:
        expression = after.strip()
    elif assignment and not (before.strip() and "=" not in after):  # `case NAME:` is a use.
        expression = assignment[1]
    else:
        return None
    literal = _LITERAL_TO_THE_END.match(expression)
    return _plain(literal[1]) if literal and _is_constant(path, before, name) else COMPUTED


def _is_constant(path: str, before: str, name: str) -> bool:
    """Whether the line, which starts with `before`, assigns the name as a constant."""
    if name.isupper():
        return True
    is_in_a_go_block = path.endswith(".go") and before == "\t"
    is_local = re.match(r"\s+(?:const|final) ", before) is not None
    has_keyword = re.search(r"\b(?:const|constexpr|final)\b", before) is not None
    return is_in_a_go_block or (has_keyword and not is_local)


def clause_around(line: str, start: int, end: int) -> str:
    """Returns a part of a line, widened to the nearest semicolon or full stop on each side."""
    before = _CLAUSE_END.split(text_before(line, start))[-1]
    after = _CLAUSE_END.split(line[end : end + _REACH])[0]
    return before + line[start:end] + after


def text_before(line: str, place: int) -> str:
    return line[max(0, place - _REACH) : place]


def last_word(text: str) -> Words:
    """Returns the last word of a text's last clause, not counting markup that opens after it."""
    clause = _CLAUSE_END.split(text)[-1]
    return Words(clause.rstrip(" `*([\"'").rpartition(" ")[2])
