"""Credentials that have no shape of their own, and are known by what stands before them."""

import re
from collections.abc import Iterator
from itertools import pairwise

Password = tuple[int, int, str]  # start, end, and what it is

_PASSWORD_WORDS = (
    *("password", "passwd", "passphrase", "passwort", "pwd", "_pass", "mot de passe"),
    *("contraseña", "senha", "пароль", "密码", "密碼", "パスワード", "비밀번호"),
)
_KEY_WORDS = ("secret", "token", "key")
_KEY_NAME = (
    r"(?:secret|token|(?:api|access|secret|private|auth|account|signing|encryption|master|role)"
    r"[ _-]?key)$"
)
# After the keyword: its closing markup, the sign, and the value with its opening quote.
_ASSIGNED = (
    r"(?:_base)?[*`\"'\]]{0,3}(?P<sign> {0,3}(?::=|=>|=(?!=)|:|：)| is:?(?= )| (?=[`\"]))\**+ {0,8}"
    r"(?:\*\*)?(?P<quote>[`\"']{0,2})(?P<value>[!#-&(-_a-~]{6,}+)"
)
_BEARER = r"(?:Bearer|Authorization: (?:Basic|[Tt]oken)) ([\w.+/=~-]{20,}+)"
_IN_URL = r"://([^\s:/@`\"']{0,100}+):([^\s/`\"']{1,200})@([\w.\[<${-][\w.-]*)"
_STAND_IN = (
    r"(?i)^[$%<{\[(!@/~.&*\\-]|[<>]|\$[{(]|\{\{|\.\.\.|…|\*\*\*|xxx|://|example|placeholder|redacted"
    r"|change.?(?:me|it|this)|your|dummy|sample|fake|hidden|masked|replace|here$|^todo"
)
# What documentation and local containers use, with or without digits after it.
_WELL_KNOWN = (
    r"(?i)(?:(?:my|the|some|new|old|super|top|strong|secure|test(?:ing)?|dev|local|demo|db|app|user"
    r"|admin|root|guest|default|postgres|mysql|redis|minio|p[a@]ss(?:w[o0]r?d)?|pwd?|secret|token"
    r"|key|api|foo|bar|abc|qwerty)[_.-]?)*+(?:0*|1(?:23(?:4(?:56?)?)?)?|12345678(?:90?)?)!?"
)
_CODE = (
    r"[A-Za-z_][\w.?:-]*[(\[].*|[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)+!?"
    r"|[A-Z]+\d*(?:_[A-Z\d]+)+"
)


def find_passwords(text: str) -> Iterator[Password]:
    if "://" in text and "@" in text:
        yield from _in_urls(text)
    if "Bearer " in text or "Authorization: " in text:
        for found in re.finditer(_BEARER, text, re.ASCII):
            if _is_key(found[1].rstrip(".")):
                yield *found.span(1), "an access token"
    lowered = text.replace("İ", "i").lower()  # the one letter whose lower case is longer
    for word in (*_PASSWORD_WORDS, *_KEY_WORDS):
        if word in lowered:
            yield from _assigned(text, lowered, word)


def _in_urls(text: str) -> Iterator[Password]:
    for found in re.finditer(_IN_URL, text):
        user, password, host = found.groups()
        if password == user or len(password) < 4 or _is_stand_in(password):
            continue
        is_local = "." not in host or re.search(r"^127\.|^0\.|\bexample\b|\.(?:test|local)$", host)
        if _is_mixed(password) or not (is_local or password.isupper()):
            yield *found.span(2), "a password in a URL"


def _assigned(text: str, lowered: str, word: str) -> Iterator[Password]:
    assigned = re.compile(_ASSIGNED)
    end = 0
    while (start := lowered.find(word, end)) >= 0:
        end = start + len(word)
        found = assigned.match(text, end)
        if not found:
            continue
        name, end = lowered[max(0, start - 12) : end], found.end()
        value = re.split(r"[;&,](?=\w+=)", found["value"])[0]
        if not found["quote"]:
            value = value.removesuffix("**").rstrip(".,;:)|\\")
        if word in _KEY_WORDS:
            kind = "a key or token" if re.search(_KEY_NAME, name) and _is_key(value) else ""
        else:
            is_literal = found["sign"] == "=" or found["quote"][-1:] in ("'", '"')
            kind = "a password" if _is_password(value, is_literal) else ""
        if kind:
            yield found.start("value"), found.start("value") + len(value), kind


def _is_password(value: str, is_literal: bool) -> bool:
    """Prose may follow "password:", so plain letters count only in quotes or after `=`."""
    if len(value) < 6 or _is_stand_in(value):
        return False
    if _is_random(value):
        return True
    if re.fullmatch(_CODE, value) or _is_term(value):
        return False
    is_phrase = len(value) >= 12 and re.fullmatch(r"[a-z-]+", value) and "pass" not in value
    return _is_mixed(value) or bool(is_literal and is_phrase)


def _is_key(value: str) -> bool:
    is_long = len(value) >= 16 and not value.startswith(("0x", "pk_", "phc_"))  # these are public
    if re.match(r"[\w.]+\(", value):  # a call
        return False
    return is_long and _is_random(value) and not _is_stand_in(value.lstrip("/"))


def _is_stand_in(value: str) -> bool:
    return bool(
        len(set(value)) < 3
        or re.fullmatch(_WELL_KNOWN, value)
        or re.fullmatch(r"[A-Z]+(?:_[A-Z]+\d*)+", value)
        or re.search(_STAND_IN, value)
    )


def _is_term(value: str) -> bool:
    """What a note says about passwords: `argon2id`, `12-char`, `docs/login.md`, `input#pass`."""
    return bool(
        re.fullmatch(r"(?:input|form|div|label|button)#[A-Za-z_-]+", value)
        or re.search(
            r"(?i)argon2|[bs]crypt|pbkdf2|^sha-?\d|^aes-?\d|base64|1password|^\d+\+?-?char", value
        )
        or re.fullmatch(r"[\w.-]+(?:/[\w.-]+)+/?|[\w.-]+\.[a-z]{2,4}(?::\d+)?|[\d:TZ.-]+", value)
    )


def _is_mixed(value: str) -> bool:
    return bool(re.search(r"[A-Za-z]", value) and re.search(r"\d|[!@#$%^&*]\w", value))


def _is_random(value: str) -> bool:
    """Words and identifiers seldom change between digits, capitals and small letters."""
    if re.fullmatch(r"[\da-fA-F-]{20,}", value):
        return True
    kinds = [(one.isdigit(), one.isupper()) for one in value if one.isalnum()]
    changes = sum(one != other for one, other in pairwise(kinds))
    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}|(?<![^_])[A-Z]{3,}(?![^_])", value)))
    return changes >= max(4, len(kinds) / 5) and in_words < len(kinds) * 0.7
