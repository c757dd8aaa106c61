"""The values that a line of a note gives for constants, and those that the source gives."""

import re
import string
from collections.abc import Iterator
from decimal import Decimal

from memguard.stale.cues import Cue
from memguard.stale.model import Mention
from memguard.stale.source import lines_with
from memguard.stale.values.clauses import LONGEST_LINE, clause_around, last_word, text_before

COMPUTED = ""  # The value of a definition that is no literal.

# Where two parts of a pattern could take the same spaces, the first keeps them (`*+`). Trying each
# way to share them out would take seconds on a padded table.
_NUMBER = r"-?(?:0x[\da-fA-F_]+|\d{1,3}(?:,\d{3})+(?!\d)|\d[\d_]*(?:\.\d+)?(?:e-?\d{1,2})?)"
_LITERAL = rf"""{_NUMBER}|"[^"\n]{{1,80}}"|'[^'\n]{{1,80}}'|(?i:true|false)\b"""
_ANY_LITERAL = re.compile(rf"(?a)(?<![\w.])(?:{_LITERAL})")
_CONSTANT = r"_?[A-Z][A-Z0-9_]{2,}|[A-Za-z][a-z0-9]+[A-Z]\w*"
# `MAX_TRIES` is 3. This may be loose, since it only counts if the source had that very value.
_NAME_THEN_VALUE = re.compile(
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
_VALUE_THEN_NAME = re.compile(
    rf"(?a)(?<![\w.,-])(?P<value>{_NUMBER})[ a-z%*-]{{0,14}}\(`(?P<name>{_CONSTANT})`"
)
_IN_A_QUALIFIER = string.ascii_letters + string.digits + "_."  # As in `config.MAX_TRIES`.
_BEFORE_A_DEFINED_NAME = re.compile(r"[ \t]*(?:#[ \t]*define[ \t]+|(?:[\w<>\[\]()*&:.]+[ \t]+)*)")
_AFTER_A_DEFINED_NAME = re.compile(r"[ \t]*(?::[^=\n]*=|:?=|:)(?![=:>])[ \t]*(.*)")
_LITERAL_TO_THE_END = re.compile(
    rf"""(?x)
    ({_LITERAL})
    (?: [fFlLuUdn]{{1,3}} | [iuf]\d+ | [iu]size | \ as\ const | \.freeze )?
    \s*+ [;,]? \s*+ (?: (?:\#|//|/\*|--\ ).* )? $
    """
)


def constant_claims(line: str) -> Iterator[Mention]:
    patterns = [_NAME_THEN_VALUE, _VALUE_THEN_NAME] if "(`" in line else [_NAME_THEN_VALUE]
    for pattern in patterns:
        for found in pattern.finditer(line):
            before = text_before(line, found.start()).rstrip(_IN_A_QUALIFIER)
            if not last_word(before).ends_with(Cue.SUPPOSITION):
                yield Mention(found.start(), found[0], f"{found['name']} {_plain(found['value'])}")


def also_gives(line: str, start: int, end: int, name: str, value: str) -> bool:
    """Whether a line gives this value too: in the clause of a claim, or by the constant's name."""
    literals = _ANY_LITERAL.findall(clause_around(line, start, end))
    if value in map(_plain, literals):
        return True
    return any(claim.name == f"{name} {value}" for claim in constant_claims(line))


def _plain(literal: str) -> str:
    """One spelling for each value, so that `40_000`, `40,000` and `4e4` are the same."""
    if literal[0] in "\"'":
        return f'"{literal[1:-1]}"'
    if literal.isalpha():
        return literal.lower()
    digits = literal.replace("_", "").replace(",", "")
    if "x" in digits:
        return str(int(digits.replace("x", "0"), 16))
    return format(Decimal(digits).normalize(), "f")


def values_of_constant(path: str, content: bytes, name: str) -> list[str]:
    """One value for each line that defines or assigns the name."""
    values = []
    for raw in lines_with(content, name.encode()):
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
    """`before` is the start of the line that assigns the name."""
    if name.isupper():
        return True
    is_in_a_go_block = path.endswith(".go") and before == "\t"
    is_local = re.match(r"\s+(?:const|final) ", before) is not None
    has_keyword = re.search(r"\b(?:const|constexpr|final)\b", before) is not None
    return is_in_a_go_block or (has_keyword and not is_local)
