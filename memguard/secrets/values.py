"""What a secret is, and what a value after a word such as "password" looks like."""

import re
from itertools import pairwise
from typing import NamedTuple

_LONGEST_READ = 200  # The start of a value shows what it is.
_STAND_IN = (
    r"(?i)^[<{\[(\\]|^[~.]{0,2}/[a-z.]|<[\w -]+>?$|<[\w -]+>|\$[{(]|\{\{|\.\.\.|…|\*\*\*|xxx|://"
    r"|wJalrXUtnFEMI"  # It starts the key in the examples of AWS, which people cut short.
    r"|example|placeholder|redacted|change.?(?:me|it|this)|your|dummy|sample|fake|hidden|masked"
    r"|replace|here$|^todo|^%\w+%$|^\$[a-z0-9-]+\$"
)
# A lookahead, a range of characters, or a class with a count.
_REGULAR_EXPRESSION = (
    r"\(\?[=!][.\[\\]|\[(?=[^\]]*+\])[^\]]*(?:a-[fz]|A-[FZ]|0-9|\\[dws])"
    r"|(?:[.\]]|\\[dwS])\{\d+,?\d*\}"
)
# These open a variable, a YAML tag or alias, a file or a flag, and now and then a password.
_SIGILS = "$%!@&*#~./-"
_VARIABLE = r"[A-Z]+\d*(?:_[A-Z\d]+)+"
# What documentation and local containers use, with or without digits after it.
_WELL_KNOWN = (
    r"(?i)(?>(?:(?:my|the|some|new|old|very|super|top|strong|secure|valid|wrong|test(?:ing)?|dev"
    r"|local|demo|db|app|user|admin|root|guest|default|postgres|mysql|redis|minio"
    r"|p[a@][s$]{2}(?:w[o0]r?d)?|pwd?|secret|token|key|api|foo|bar|abc|qwerty)[_.-]?)*)"
    r"[@!#]?(?:0*|1(?:23(?:4(?:56?)?)?)?|12345678(?:90?)?)[!@#]?"
)
_CODE = (
    r"[A-Za-z_][\w.?:-]*[(\[].*|[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)+!?"
    r"|(?:input|form|div|label|button)#[A-Za-z_-]+"
)
_MEMBER = r"[A-Za-z_]++(?>(?:(?:[?!]?\.|::|->)[A-Za-z_]++)+)[!,;)}\]]*"
_TECHNOLOGY = (
    r"(?i)(?:^|[-_/+])(?:argon2(?:id|i|d)?|[bs]crypt|pbkdf2|(?:sha|aes|rsa|hs|rs|es|utf)-?\d+|md5"
    r"|base\d\d|1password|oauth2?|auth0|saml2|fido2|x\.?509|ed25519|[2m]fa|k8s|v\d+)(?:$|[-_/+.])"
)
# A ticket, a measure such as `12-char`, a path, a file, a date.
_TERM = (
    r"[A-Z]{2,}(?:-[A-Z]+)*-\d+|#\d+|\d+(?:-\d+)?\+?-?[a-z]+(?:-[a-z]+)*|[\w.-]+(?:/[\w.-]+)+/?"
    r"|[\w.-]+\.[a-z]{2,4}(?::\d+)?|[\d:TZ.-]+"
)
_PUBLIC_PREFIXES = ("0x", "pk_", "pk.", "phc_", "sb_publishable_", "ssh-")


class Secret(NamedTuple):
    """Characters `start` to `end` of a text. The first `shown` only say what kind it is."""

    start: int
    end: int
    kind: str  # such as "a GitHub token"
    shown: int = 0
    is_sure: bool = True  # False where it may as well be a sample, a term or a public value


def is_stand_in(value: str) -> bool:
    """Whether it is a placeholder, a variable, a regular expression, or from a tutorial."""
    value = value[:_LONGEST_READ]
    if re.search(_REGULAR_EXPRESSION, value):
        return True
    if len(set(value)) < 3 or re.search(_STAND_IN, value) or re.fullmatch(_WELL_KNOWN, value):
        return True
    bare = value.lstrip(_SIGILS)
    if re.fullmatch(_VARIABLE, bare):
        return True
    if bare == value or is_random(bare):
        return False
    return not (value[0] in "!@#" and re.fullmatch(r"[A-Z][a-z]+\d{2,}\W?", bare))


def is_random(value: str) -> bool:
    """Whether it changes between digits, capitals and small letters more often than words do."""
    value = value[:_LONGEST_READ]
    if is_hexadecimal(value):
        return True
    if re.fullmatch(r"(?>(?:[A-Z]?[a-z]{2,}+|[A-Z][a-z])+)\d*\W?", value):  # `MyOldCatTom12!`
        return False
    kinds = [(letter.isdigit(), letter.isupper()) for letter in value if letter.isalnum()]
    changes = len([left for left, right in pairwise(kinds) if left != right])
    words = re.findall(r"[A-Z]?[a-z]{3,}|(?<![^_])[A-Z]{3,}(?![^_])", value)
    letters_in_words = sum(map(len, words))
    return changes >= max(4, len(kinds) / 5) and letters_in_words < len(kinds) * 0.7


def is_hexadecimal(value: str) -> bool:
    """Whether it is long and hexadecimal, as many keys are, but also commit ids and checksums."""
    return bool(re.fullmatch(r"[\da-fA-F-]{20,}", value))


def is_uuid(value: str) -> bool:
    return is_hexadecimal(value) and list(map(len, value.split("-"))) == [8, 4, 4, 4, 12]


def is_mixed(value: str) -> bool:
    """Whether it has letters, and a digit or a symbol, as in a password that a person made up."""
    return bool(re.search(r"[A-Za-z]", value) and re.search(r"\d|[!@#$%^&*]\w", value))


def is_made_up(value: str) -> bool:
    """Whether it is a word with digits at its end or a symbol, unlike `OAuth2` or `x5c`."""
    return is_mixed(value) and bool(re.search(r"^[a-z]{5,}\d$|\d\d\W?$|[!@#$%^&*]", value))


def is_phrase(value: str) -> bool:
    return len(value) >= 12 and bool(re.fullmatch(r"[a-z-]+", value)) and "pass" not in value


def is_reference_to_code(value: str) -> bool:
    """Whether it is a member such as `Keys.mapsAPIKeyIOS`, whose capitals may look random."""
    if not re.fullmatch(_MEMBER, value[:_LONGEST_READ]):
        return False
    words = re.findall(r"[A-Z]?[a-z]{3,}|Key|Api|API|(?<![^_.])[A-Z]{3,}(?![^_.])", value)
    return sum(map(len, words)) * 2 >= len(value)


def may_be_password(value: str) -> bool:
    """Whether it can be one, unlike code or a term such as `argon2id` or `docs/login.md`."""
    value = value[:_LONGEST_READ]
    if len(value) < 6 or is_stand_in(value):
        return False
    has_only_word_characters = re.fullmatch(r"[\w/+.-]+", value)
    if has_only_word_characters and len(value) < 30 and re.search(_TECHNOLOGY, value):
        return False
    if is_random(value) and not re.match(r"[a-z_]\w{2,}(?:\.\w+)*\(.*[)(,]$", value):
        return True
    return not (re.fullmatch(_CODE, value) or re.fullmatch(_TERM, value))


def may_be_key(value: str) -> bool:
    if len(value) < 16 or value.startswith(_PUBLIC_PREFIXES) or is_reference_to_code(value):
        return False
    is_call = re.match(r"[\w.]+\(", value)
    return not is_call and is_random(value) and not is_stand_in(value.lstrip("/"))
