"""Reads the values that a note gives for constants, and those that the source gives."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from memguard.stale.cues import Cue, Words
from memguard.stale.model import Mention
from memguard.stale.source import lines_with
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


def also_gives(line: str, start: int, end: int, name: str, value: str) -> bool:
    """Whether a line gives this value too: in the clause of a claim, or by the constant's name."""
    literals = _ANY_LITERAL.findall(clause_around(line, start, end))
    if value in map(_plain, literals):
        return True
    return any(claim.name == f"{name} {value}" for claim in constant_claims(line))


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
    present = [name for name in names if name.encode() in content]
    macros = b"".join(lines_with(content, b"define")) if present else b""
    found = {
        name: _values_of(path, content, name)
        for name in present
        # Most files only use the name, and this tells so without going through their lines.
        if name.encode() in macros or _assignment_to(name).search(content)
    }
    return {name: values for name, values in found.items() if values}


@cache
def _assignment_to(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"%b[ \t]*[:=]" % name.encode())


def _values_of(path: str, content: bytes, name: str) -> list[str]:
    values = []
    for raw in lines_with(content, name.encode()):
        if not (_assignment_to(name).search(raw) or b"define" in raw):
            continue
        line = raw.decode("utf-8-sig", errors="replace").removesuffix("\r")
        found = len(line) <= LONGEST_LINE and re.search(rf"\b{name}\b", line)
        if not found:
            continue
        before, after = line[: found.start()], line[found.end() :]
        if not _BEFORE_A_DEFINED_NAME.fullmatch(before) or before.lstrip().startswith("* "):
            continue
        assignment = _AFTER_A_DEFINED_NAME.match(after)
        if "define" in before:
            expression = after.strip()
        elif assignment and not (before.strip() and "=" not in after):  # `case NAME:` is a use.
            expression = assignment[1]
        else:
            continue
        literal = _LITERAL_TO_THE_END.match(expression)
        if literal and _is_constant(path, before, name):
            values.append(_plain(literal[1]))
        else:
            values.append(COMPUTED)
    return values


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
