"""Credentials that are known by their place in a URL, a header or a command."""

import re
from collections.abc import Iterator

from memguard.secrets import values
from memguard.secrets.secret import Secret

_IN_URL = r"://([^\s:/@?#`\"']{0,100}+):([^\s/`\"']{1,200})@([\w.\[<${-][\w.-]*)"
_LOCAL_HOST = r"^[^.]*$|^127\.|^0\.|\bexample\b|\.(?:test|local)$"
_QUOTE = r"\\?[\"'`]{0,2}"
_VALUE = r"(?P<value>(?>(?:(?!\\[\"'])[!#-&(-_a-~]){6,200}))"
# Up to 20 more words of the same command, which may go on after a backslash.
_ARGUMENTS = r"(?:[ \t]++(?:\\\r?\n[ \t]*+)?[^\s;|&`]{1,200}+){0,20}?[ \t]++(?:\\\r?\n[ \t]*+)?"
_USER = r"\**:\** `?[\w.@+-]{2,60}+(?:`? / |:)"  # `Login: jo / …`
# Each has a word in lower case, and the pattern of what stands between that word and the value.
_BEFORE_A_PASSWORD = (
    ("mysql", rf"\w{{0,10}}{_ARGUMENTS}-p"),
    ("mariadb", rf"[\w-]{{0,10}}{_ARGUMENTS}-p"),
    ("mongo", rf"\w{{0,10}}{_ARGUMENTS}-p "),
    ("sshpass", r" -p ?"),
    ("redis-cli", rf"{_ARGUMENTS}-a "),
    ("sqlcmd", rf"{_ARGUMENTS}-P ?"),
    ("ldap", rf"\w{{3,8}}{_ARGUMENTS}-w "),
    ("curl", rf"{_ARGUMENTS}(?:-u ?|--user[ =]){_QUOTE}[^\s:]{{1,80}}+:"),
    ("identified ", r"(?i:(?:with \w{1,40} )?by) (?=\\?[\"'])"),
    ("login", rf"(?:{_USER}|{_ARGUMENTS}-p )"),
    ("echo ", r"(?:-n )?(?=[^\s|]{6,200}+ \|[^\n|]{0,200}?(?:--password-stdin|sudo -S))"),
    ("cred", rf"(?:ential)?s{_USER}"),
)
_BEFORE_A_KEY = (
    ("bearer ", ""),
    ("authorization", rf"{_QUOTE}[:=,] ?{_QUOTE}(?:[A-Za-z-]{{3,10}} )?"),
    ("cookie: ", r"(?i:(?:[^\s;]{1,200}+; ){0,10}?[\w.-]{0,30}(?:session|sid)\w{0,10})="),
    ("&sig=", ""),
)
_IN_GO_ADDRESS = r":(?P<value>[^\s:@]{6,200}+)@tcp\("
_KEY = r"(?P<value>[A-Za-z0-9_.+/=~%-]{16,}+)"


def find(text: str, lowered: str) -> Iterator[Secret]:
    if "://" in text and "@" in text:
        yield from _in_urls(text)
    if "@tcp(" in text:
        yield from _passwords(re.finditer(_IN_GO_ADDRESS, text))
    for word, between in _BEFORE_A_PASSWORD:
        if word in lowered:
            yield from _passwords(_matches_after(word, between + _QUOTE + _VALUE, text, lowered))
    for word, between in _BEFORE_A_KEY:
        if word in lowered:
            yield from _keys(_matches_after(word, between + _KEY, text, lowered))


def _matches_after(word: str, pattern: str, text: str, lowered: str) -> Iterator[re.Match[str]]:
    """Finding the word first is many times faster than a pattern that ignores case."""
    compiled = re.compile(pattern)
    end = 0
    while (start := lowered.find(word, end)) >= 0:
        end = start + len(word)
        if found := compiled.match(text, end):
            yield found
            end = found.end()


def _in_urls(text: str) -> Iterator[Secret]:
    for found in re.finditer(_IN_URL, text):
        user, password, host = found.groups()
        is_port_and_query = re.match(r"\d{1,5}[?#]\w*(?:=|$)", password)
        if is_port_and_query or password == user or len(password) < 4:
            continue
        if values.is_stand_in(password):
            continue
        is_local = bool(re.search(_LOCAL_HOST, host))
        if values.is_mixed(password) or not (is_local or password.isupper()):
            is_sure = values.is_random(password) or not is_local
            yield Secret(*found.span(2), "a password in a URL", is_sure=is_sure)


def _passwords(matches: Iterator[re.Match[str]]) -> Iterator[Secret]:
    for found in matches:
        value = found["value"].rstrip(".,;)")
        if not values.may_be_password(value):
            continue
        is_random = values.is_random(value)
        if is_random or values.is_mixed(value):
            start = found.start("value")
            yield Secret(start, start + len(value), "a password", is_sure=is_random)


def _keys(matches: Iterator[re.Match[str]]) -> Iterator[Secret]:
    for found in matches:
        if values.may_be_key(found["value"].rstrip(".")):
            yield Secret(*found.span("value"), "an access token")
