"""Credentials that have no shape of their own, and are known by the name that they stand under."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from memguard.secrets import values
from memguard.secrets.values import Secret
from memguard.text import regex

# Every repetition before the value is bounded, and no value is read twice, so the scan is linear.
# Quotes may be escaped or doubled: that is what putting a YAML value in quotes does to them.
_AFTER_A_KEYWORD = regex(r"""(?x)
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
""")
_NAME_AT_THE_END = r"(?i)(?:mot de |[A-Za-z]+ )?[\w.-]*$"
_PLAIN_WORD = r"[A-Za-z][a-z-]{0,30}\W{0,3}"
_LONGEST_NAME = 48
_TABLE_RULE = r"\n[ \t]*+\|?[ :]*+-{2,}+[ :]*+\|[-|: \t\r]*+(?=\n)"
_LONE_VALUE = r"\s*+(?:\*\*)?(?P<quote>[`\"']?)(?P<value>[!#-&(-_a-~]{6,}?)[`\"']?(?:\*\*)?\s*+"

# Where one of these stands in a text, a name is looked for around it.
_KEYWORDS = (
    *("pass", "pw", "secret", "token", "key", "_auth", "credential"),
    *("kennwort", "contraseña", "senha", "пароль", "密码", "密碼", "パスワード", "비밀번호"),
)
_PASSWORD_ENDINGS = (
    *("password", "passwd", "passphrase", "passwort", "kennwort", "pwd", "requirepass"),
    *("contraseña", "senha", "пароль", "密码", "密碼", "パスワード", "비밀번호"),
)
_KEY_PURPOSES = tuple(
    "api access secret private auth account signing encryption master role".split()
)
_HAVE_LOGINS = frozenset(
    "admin auth database db email ftp login mail mongo mysql pg postgres proxy redis root smtp ssh "
    "user".split()
)
_PUBLIC = frozenset("public publishable anon pub".split())
# Before "key", these name something that opens nothing.
_HARMLESS_KEYS = frozenset(
    "cache dedup foreign hash host idempotency issue lookup map object partition primary project "
    "query row s3 site sort storage translation".split()
)
_HARMLESS_TOKENS = frozenset(
    "cancel cancellation concurrency continuation correlation dedup dedupe deduplication design "
    "fencing idempotence idempotency idempotent lock next page pagination".split()
)
# After the keyword, these make the name one of something about the secret.
_ABOUT_A_SECRET = frozenset(
    "address alg algo algorithm arn at count digest dir encoder endpoint env error expires expiry "
    "field file fingerprint format hash hashed hasher header hint id ids input label len length "
    "manager max method min mode name path pattern policy prefix provider ref regex reset rule "
    "rules scheme selector sha size source store strength ttl type uri url var version".split()
)
_ENVIRONMENTS = frozenset("base dev development live prod production qa stage staging uat".split())


class _Label(Enum):
    PASSWORD = auto()
    KEY = auto()
    # `RENDER_PASS` and `STRIPE_KEY` need a value that can be little else.
    MAYBE_PASSWORD = auto()
    MAYBE_KEY = auto()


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


def find_labelled(text: str, lowered: str) -> Iterator[Secret]:
    """Yields the values that follow a name such as `DB_PASSWORD`, or stand under one."""
    keywords = [keyword for keyword in _KEYWORDS if keyword in lowered]
    for keyword in keywords:
        yield from _after_keyword(text, lowered, keyword)
    if keywords and "|" in text and "--" in text:
        yield from _in_columns(text)


def _after_keyword(text: str, lowered: str, keyword: str) -> Iterator[Secret]:
    end = 0
    while (start := lowered.find(keyword, end)) >= 0:
        end = start + len(keyword)
        found = _AFTER_A_KEYWORD.match(text, end)
        if found is None:
            continue
        value = found["value"]
        if not found["quote"] and not found["assignment"] and re.fullmatch(_PLAIN_WORD, value):
            continue  # Most keywords stand in a sentence, and this spares reading their names.
        if not found["quote"]:
            value = value.removesuffix("**").rstrip(".,;:)|\\")
        name = _name_before(text, found.end("rest_of_name"))
        label = _label_of(name)
        # The value may be the next name, as in `password: DB_PASSWORD=…`.
        if len(value) > _LONGEST_NAME or keyword not in value.lower():
            end = found.end()
        if label is None:
            continue
        setting = _setting(found, name)
        is_verb = label is _Label.MAYBE_PASSWORD and "_" not in name  # "tests pass", "pass it on"
        if is_verb and not found["assignment"]:
            continue
        verdict = _classify(label, value, setting, found["quote"])
        if verdict is _Verdict.HARMLESS:
            continue
        # `PASSWORD_ROTATION=every90days` and `TOKEN_COMMIT=3f2a…` hold no secret.
        is_unmistakable = values.is_random(value) and not values.is_hexadecimal(value)
        if not (is_unmistakable or _is_plain_assignment(found, name)):
            verdict = _Verdict.MAYBE_SECRET
        if values.is_uuid(value) and _is_bare_token(name):  # Most such tokens only name a request.
            verdict = _Verdict.MAYBE_SECRET
        end = found.end()
        yield _secret(label, found.start("value"), value, verdict)


def _is_plain_assignment(found: re.Match[str], name: str) -> bool:
    sign = (found["assignment"] or "").strip()
    return sign not in (">", ",") and _ends_with_label(name)


def _is_bare_token(name: str) -> bool:
    """Whether a name is "token" alone, and the word before it does not tell its purpose."""
    before, _, word = name.lower().rpartition(" ")
    return word == "token" and not before.endswith(_KEY_PURPOSES)


def _name_before(text: str, end: int) -> str:
    """Returns the name that ends here, with the word before it, as in "API key"."""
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


def _classify(label: _Label, value: str, setting: _Setting, quote: str) -> _Verdict:
    if label in (_Label.KEY, _Label.MAYBE_KEY):
        return _classify_key(label, value, setting)
    if not values.may_be_password(value):
        return _Verdict.HARMLESS
    if setting in (_Setting.ASSIGNED, _Setting.LISTED):
        return _classify_assigned_password(label, value, setting, quote)
    return _classify_password_in_prose(label, value, setting, quote)


def _classify_password_in_prose(
    label: _Label, value: str, setting: _Setting, quote: str
) -> _Verdict:
    is_random, is_mixed = values.is_random(value), values.is_mixed(value)
    if label is _Label.MAYBE_PASSWORD or setting is _Setting.ADJACENT:
        is_likely = is_random and is_mixed and not values.is_hexadecimal(value)
        return _Verdict.MAYBE_SECRET if is_likely else _Verdict.HARMLESS
    if is_random:
        return _Verdict.SECRET if is_mixed and len(value) >= 10 else _Verdict.MAYBE_SECRET
    if values.is_made_up(value) or (quote and is_mixed):
        return _Verdict.MAYBE_SECRET
    return _Verdict.HARMLESS


def _classify_assigned_password(
    label: _Label, value: str, setting: _Setting, quote: str
) -> _Verdict:
    if label is _Label.MAYBE_PASSWORD:
        if values.is_random(value) and values.is_mixed(value):
            return _Verdict.SECRET if setting is _Setting.ASSIGNED else _Verdict.MAYBE_SECRET
        return _Verdict.MAYBE_SECRET if values.is_made_up(value) else _Verdict.HARMLESS
    if values.is_random(value) or values.is_mixed(value):
        return _Verdict.SECRET
    # Prose may follow "password:", so plain letters count only in quotes or after `=`.
    is_literal = setting is _Setting.ASSIGNED or quote.endswith(("'", '"'))
    return _Verdict.SECRET if is_literal and values.is_phrase(value) else _Verdict.HARMLESS


def _classify_key(label: _Label, value: str, setting: _Setting) -> _Verdict:
    if not values.may_be_key(value):
        return _Verdict.HARMLESS
    if setting in (_Setting.ASSIGNED, _Setting.LISTED):
        return _Verdict.SECRET if label is _Label.KEY else _Verdict.MAYBE_SECRET
    has_shape_of_key = values.is_mixed(value) and not re.search(r"[()\[\]{},]", value)
    if label is _Label.MAYBE_KEY or not has_shape_of_key:
        return _Verdict.HARMLESS
    if values.is_hexadecimal(value):
        return _Verdict.MAYBE_SECRET if setting is _Setting.STATED else _Verdict.HARMLESS
    return _Verdict.SECRET if setting is _Setting.STATED else _Verdict.MAYBE_SECRET


def _secret(label: _Label, start: int, value: str, verdict: _Verdict) -> Secret:
    is_password = label in (_Label.PASSWORD, _Label.MAYBE_PASSWORD)
    kind = "a password" if is_password else "a key or token"
    return Secret(start, start + len(value), kind, is_sure=verdict is _Verdict.SECRET)


def _in_columns(text: str) -> Iterator[Secret]:
    """Yields the secrets in a Markdown table's cells under a heading such as "Password"."""
    table_end = 0
    for rule in re.finditer(_TABLE_RULE, text):
        if rule.start() < table_end:
            continue
        headings = text[text.rfind("\n", 0, rule.start()) + 1 : rule.start()].split("|")
        labels = [_label_of(heading[-_LONGEST_NAME:]) for heading in headings]
        if not any(labels):
            continue
        table_end = rule.end()
        row_pattern = re.compile(r"\n([^\n|]*+\|[^\n]*+)")
        while row := row_pattern.match(text, table_end):
            yield from _in_row(row[1], row.start(1), labels)
            table_end = row.end()


def _in_row(row: str, start: int, labels: list[_Label | None]) -> Iterator[Secret]:
    for cell, label in zip(row.split("|"), labels, strict=False):
        found = re.fullmatch(_LONE_VALUE, cell) if label else None
        if label and found:
            verdict = _classify(label, found["value"], _Setting.STATED, found["quote"])
            if verdict is not _Verdict.HARMLESS:
                yield _secret(label, start + found.start("value"), found["value"], verdict)
        start += len(cell) + 1


def _words_of(name: str) -> list[str]:
    """Returns the words of a name in any case style, in lower case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+", spaced.lower())


def _label_of(name: str) -> _Label | None:
    """Returns what a value of this name is. `name` may start with the word before it."""
    words = _words_of(name)
    for place in reversed(range(len(words))):
        if words[place] in _ABOUT_A_SECRET:
            return None
        label = _label_at(words[:place], words[place])
        if label is None:
            continue
        if not _PUBLIC.isdisjoint(words) and label is not _Label.PASSWORD:
            # A secret in a variable for the browser is still a secret.
            return _Label.MAYBE_KEY if "secret" in words else None
        if label is _Label.MAYBE_KEY and "_" not in name and "-" not in name:
            return None  # "key" alone is any key of a table.
        return label
    return None


def _ends_with_label(name: str) -> bool:
    """Whether nothing but the name of an environment follows a word such as "password"."""
    words = [word for word in _words_of(name) if word not in _ENVIRONMENTS]
    return bool(words) and _label_at(words[:-1], words[-1]) is not None


def _label_at(before: list[str], word: str) -> _Label | None:
    owner = before[-1] if before else ""
    if word.endswith(_PASSWORD_ENDINGS) or before[-2:] == ["mot", "de"]:
        return _Label.PASSWORD
    if word.endswith(("pass", "pw")):
        joined_owner = word.removesuffix("pass").removesuffix("pw")
        if (joined_owner or owner) in _HAVE_LOGINS:
            return _Label.PASSWORD
        return None if joined_owner else _Label.MAYBE_PASSWORD
    if word.endswith("secret"):
        return _Label.KEY
    if word.endswith("token"):
        purpose = word.removesuffix("token") or owner
        is_harmless = purpose in _HARMLESS_TOKENS or before[-2:] == ["client", "request"]
        return None if is_harmless else _Label.KEY
    if word.endswith("key"):
        if owner in _HARMLESS_KEYS and word == "key":
            return None
        purpose = word.removesuffix("key") or owner
        return _Label.KEY if purpose.endswith(_KEY_PURPOSES) else _Label.MAYBE_KEY
    if word in ("auth", "credential", "credentials"):
        return _Label.MAYBE_KEY
    return None
