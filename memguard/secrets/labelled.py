"""Credentials that have no shape of their own, and are known by the name that they stand under."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from memguard.secrets import values
from memguard.secrets.names import KEYWORDS, Label, ends_with_label, label_of
from memguard.secrets.secret import Secret

# Every repetition before the value is bounded, and no value is read twice, so the scan is linear.
# Quotes may be escaped or doubled: that is what putting a YAML value in quotes does to them.
_AFTER_A_KEYWORD = r"""(?x)
    (?P<rest_of_name> [A-Za-z0-9_-]{0,40}+ )
    [*`"'\]\\]{0,6}+
    (?P<aside> [ ]\([^()\n]{1,30}\) | [ ](?:for|of|on|to|in)(?:[ ][^\s:=|]{1,30}+){1,4}? )?
    (?:
        (?P<assignment>
            (?: :[ ]str(?:ing)? )? [ \t]{0,40}+ (?: := | => | =(?!=) )
          | [ \t]{0,40}+ [:：] (?: [ ]?[|>]-?\r?\n[ \t]{1,40}+ )?
          | >
          | ,(?=[ ]?\\?["'])
          | \r?\n[ \t]{1,40}+value:
        )
      | (?P<cell> [ \t]{0,80}+ \| )
      | (?P<prose>
            [ ](?: is(?:[ ](?:now|still|set[ ]to))? | was | (?:set|changed|reset)[ ]to
                 | ist | est | es | é | → | -> | [—–-] ) :?(?=[ ])
          | [ ]?[是为為は는]
        )
      | [ ] (?(aside) (?=[`"']) )
    )
    (?:\*\*)? [ \t]{0,40}+ (?:\*\*)?
    (?P<quote> (?>(?:\\{0,3}[`"'“‘]){0,4}) )
    (?P<value> (?>(?: (?! [;&,]\w{1,40}= | </ | <br | \\+["'`] ) [!#-&(-_a-~] ){6,}) )
"""
_NAME_AT_THE_END = r"(?i)(?:mot de |[A-Za-z]+ )?[\w.-]*$"
_PLAIN_WORD = r"[A-Za-z][a-z-]{0,30}\W{0,3}"
_LONGEST_NAME = 48
_TABLE_RULE = r"\n[ \t]*+\|?[ :]*+-{2,}+[ :]*+\|[-|: \t\r]*+(?=\n)"
_LONE_VALUE = r"\s*+(?:\*\*)?(?P<quote>[`\"']?)(?P<value>[!#-&(-_a-~]{6,}?)[`\"']?(?:\*\*)?\s*+"


class _Setting(Enum):
    """How surely the words after a name are its value."""

    ASSIGNED = auto()  # `NAME=value`, `--name value`
    LISTED = auto()  # `name: value`
    STATED = auto()  # "the password is value", a table's cell, a sentence after a colon
    ADJACENT = auto()  # `password value`


class _Verdict(Enum):
    SECRET = auto()
    MAYBE_SECRET = auto()
    HARMLESS = auto()


def find(text: str, lowered: str) -> Iterator[Secret]:
    keywords = [keyword for keyword in KEYWORDS if keyword in lowered]
    for keyword in keywords:
        yield from _after_keyword(text, lowered, keyword)
    if keywords and "|" in text and "--" in text:
        yield from _in_columns(text)


def _after_keyword(text: str, lowered: str, keyword: str) -> Iterator[Secret]:
    pattern = re.compile(_AFTER_A_KEYWORD)
    end = 0
    while (start := lowered.find(keyword, end)) >= 0:
        end = start + len(keyword)
        found = pattern.match(text, end)
        if found is None:
            continue
        value = found["value"]
        if not found["quote"] and not found["assignment"] and re.fullmatch(_PLAIN_WORD, value):
            continue  # Most keywords stand in a sentence, and this spares judging their names.
        if not found["quote"]:
            value = value.removesuffix("**").rstrip(".,;:)|\\")
        name = _name_before(text, found.end("rest_of_name"))
        label = label_of(name)
        # The value may be the next name, as in `password: DB_PASSWORD=…`.
        if len(value) > _LONGEST_NAME or keyword not in value.lower():
            end = found.end()
        if label is None:
            continue
        setting = _setting(found, name)
        is_verb = label is Label.MAYBE_PASSWORD and "_" not in name  # "tests pass", "pass it on"
        if is_verb and not found["assignment"]:
            continue
        verdict = _judge(label, value, setting, found["quote"])
        if verdict is _Verdict.HARMLESS:
            continue
        # `PASSWORD_ROTATION=every90days` and `TOKEN_COMMIT=3f2a…` hold no secret.
        is_unmistakable = values.is_random(value) and not values.is_hexadecimal(value)
        if not (is_unmistakable or _is_plain_assignment(found, name)):
            verdict = _Verdict.MAYBE_SECRET
        end = found.end()
        yield _secret(label, found.start("value"), value, verdict)


def _is_plain_assignment(found: re.Match[str], name: str) -> bool:
    sign = (found["assignment"] or "").strip()
    return sign not in (">", ",") and ends_with_label(name)


def _name_before(text: str, end: int) -> str:
    """The name that ends here, with the word before it, as in "API key"."""
    found = re.search(_NAME_AT_THE_END, text[max(0, end - _LONGEST_NAME) : end])
    return found[0] if found else ""


def _setting(found: re.Match[str], name: str) -> _Setting:
    if found["assignment"] and not found["aside"]:
        if "=" in found["assignment"]:
            return _Setting.ASSIGNED
        goes_on = re.match(r" [a-z]", found.string[found.end() : found.end() + 2])
        return _Setting.STATED if goes_on and not found["quote"] else _Setting.LISTED
    if found["assignment"] or found["prose"] or found["cell"]:
        return _Setting.STATED
    is_flag_or_variable = re.search(r"(?:^| )--\w|^ENV ", name)
    if is_flag_or_variable:
        return _Setting.ASSIGNED
    return _Setting.STATED if found["quote"] and not found["aside"] else _Setting.ADJACENT


def _judge(label: Label, value: str, setting: _Setting, quote: str) -> _Verdict:
    if label in (Label.KEY, Label.MAYBE_KEY):
        return _judge_key(label, value, setting)
    if not values.may_be_password(value):
        return _Verdict.HARMLESS
    if setting in (_Setting.ASSIGNED, _Setting.LISTED):
        return _judge_assigned_password(label, value, setting, quote)
    return _judge_password_in_prose(label, value, setting, quote)


def _judge_password_in_prose(label: Label, value: str, setting: _Setting, quote: str) -> _Verdict:
    is_random, is_mixed = values.is_random(value), values.is_mixed(value)
    if label is Label.MAYBE_PASSWORD or setting is _Setting.ADJACENT:
        is_likely = is_random and is_mixed and not values.is_hexadecimal(value)
        return _Verdict.MAYBE_SECRET if is_likely else _Verdict.HARMLESS
    if is_random:
        return _Verdict.SECRET if is_mixed and len(value) >= 10 else _Verdict.MAYBE_SECRET
    if values.is_made_up(value) or (quote and is_mixed):
        return _Verdict.MAYBE_SECRET
    return _Verdict.HARMLESS


def _judge_assigned_password(label: Label, value: str, setting: _Setting, quote: str) -> _Verdict:
    if label is Label.MAYBE_PASSWORD:
        if values.is_random(value) and values.is_mixed(value):
            return _Verdict.SECRET if setting is _Setting.ASSIGNED else _Verdict.MAYBE_SECRET
        return _Verdict.MAYBE_SECRET if values.is_made_up(value) else _Verdict.HARMLESS
    if values.is_random(value) or values.is_mixed(value):
        return _Verdict.SECRET
    # Prose may follow "password:", so plain letters count only in quotes or after `=`.
    is_literal = setting is _Setting.ASSIGNED or quote.endswith(("'", '"'))
    return _Verdict.SECRET if is_literal and values.is_phrase(value) else _Verdict.HARMLESS


def _judge_key(label: Label, value: str, setting: _Setting) -> _Verdict:
    if not values.may_be_key(value):
        return _Verdict.HARMLESS
    if setting in (_Setting.ASSIGNED, _Setting.LISTED):
        return _Verdict.SECRET if label is Label.KEY else _Verdict.MAYBE_SECRET
    has_shape_of_key = values.is_mixed(value) and not re.search(r"[()\[\]{},]", value)
    if label is Label.MAYBE_KEY or not has_shape_of_key:
        return _Verdict.HARMLESS
    if values.is_hexadecimal(value):
        return _Verdict.MAYBE_SECRET if setting is _Setting.STATED else _Verdict.HARMLESS
    return _Verdict.SECRET if setting is _Setting.STATED else _Verdict.MAYBE_SECRET


def _secret(label: Label, start: int, value: str, verdict: _Verdict) -> Secret:
    is_password = label in (Label.PASSWORD, Label.MAYBE_PASSWORD)
    kind = "a password" if is_password else "a key or token"
    return Secret(start, start + len(value), kind, is_sure=verdict is _Verdict.SECRET)


def _in_columns(text: str) -> Iterator[Secret]:
    """The cells of a Markdown table that stand under a heading such as "Password"."""
    table_end = 0
    for rule in re.finditer(_TABLE_RULE, text):
        if rule.start() < table_end:
            continue
        headings = text[text.rfind("\n", 0, rule.start()) + 1 : rule.start()].split("|")
        labels = [label_of(heading[-_LONGEST_NAME:]) for heading in headings]
        if not any(labels):
            continue
        table_end = rule.end()
        row_pattern = re.compile(r"\n([^\n|]*+\|[^\n]*+)")
        while row := row_pattern.match(text, table_end):
            yield from _in_row(row[1], row.start(1), labels)
            table_end = row.end()


def _in_row(row: str, start: int, labels: list[Label | None]) -> Iterator[Secret]:
    for cell, label in zip(row.split("|"), labels, strict=False):
        found = re.fullmatch(_LONE_VALUE, cell) if label else None
        if label and found:
            verdict = _judge(label, found["value"], _Setting.STATED, found["quote"])
            if verdict is not _Verdict.HARMLESS:
                yield _secret(label, start + found.start("value"), found["value"], verdict)
        start += len(cell) + 1
