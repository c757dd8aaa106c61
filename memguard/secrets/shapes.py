"""Credentials known by their shape or their place: tokens, private keys, URLs and commands."""

import re
from collections.abc import Iterator
from itertools import pairwise

from memguard.secrets import values
from memguard.secrets.values import Secret

# What it is, its prefixes, and the pattern of the rest. Lengths are the shortest in use.
_TOKENS = (
    ("a GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z0-9]{30,}"),
    ("a GitHub token", "github_pat_", r"\w{36,}"),
    ("a GitLab token", "glpat- gldt- glrt- glptt-", r"[\w-]{20,}(?:\.\w+)*"),
    ("an Anthropic key", "sk-ant-", r"[\w-]{24,}"),
    ("an OpenAI key", "sk-proj- sk-svcacct- sk-admin-", r"[\w-]{24,}"),
    ("an OpenRouter key", "sk-or-v1-", r"[a-f0-9]{32,}"),
    ("an API key", "sk-", r"[A-Za-z0-9]{32,}"),
    ("an AWS access key", "AKIA ASIA", r"[A-Z0-9]{16}\b"),
    ("a Google API key", "AIza", r"[\w-]{35,}"),
    ("a Google OAuth secret", "GOCSPX- ya29.", r"[\w-]{24,}(?:\.[\w-]+)*"),
    ("a Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xapp-", r"\d[\w-]{18,}"),
    ("a Slack webhook", "hooks.slack.com/services/", r"T\w+/B\w+/\w{20,}"),
    ("a Discord webhook", "discord.com/api/webhooks/", r"\d+/[\w-]{40,}"),
    ("a Stripe key", "sk_live_ rk_live_ sk_test_ rk_test_", r"[A-Za-z0-9]{20,}"),
    ("a webhook secret", "whsec_", r"[A-Za-z0-9+/]{28,}"),
    ("an npm token", "npm_", r"[A-Za-z0-9]{36,}"),
    ("a PyPI token", "pypi-", r"Ag[\w-]{48,}"),
    ("a Hugging Face token", "hf_", r"[A-Za-z0-9]{30,}"),
    ("a SendGrid key", "SG.", r"[\w-]{20,24}\.[\w-]{39,}"),
    ("a DigitalOcean token", "dop_v1_ doo_v1_", r"[a-f0-9]{64}"),
    ("a Docker Hub token", "dckr_pat_", r"[\w-]{24,}"),
    ("a Shopify token", "shpat_ shpss_ shpca_", r"[a-fA-F0-9]{32}"),
    ("a Supabase key", "sbp_ sb_secret_", r"[\w-]{30,}"),
    ("a Groq key", "gsk_", r"[A-Za-z0-9]{48,}"),
    ("an xAI key", "xai-", r"[A-Za-z0-9]{60,}"),
    ("a Linear key", "lin_api_", r"[A-Za-z0-9]{36,}"),
    ("a Notion token", "ntn_", r"[A-Za-z0-9]{40,}"),
    ("an Atlassian token", "ATATT3", r"[\w=-]{60,}"),
    ("a Sentry token", "sntrys_ sntryu_", r"[\w+/=]{50,}"),
    ("a Grafana token", "glsa_", r"\w{36,}"),
    ("a Tailscale key", "tskey-", r"[a-z]+-\w+-\w{20,}"),
    ("a Vault token", "hvs.", r"[\w-]{24,}"),
    ("an age key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{58}"),
    ("a JSON Web Token", "eyJ", r"[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}"),
)
_SHAPES = [(kind, prefix, rest) for kind, prefixes, rest in _TOKENS for prefix in prefixes.split()]
_SHORTEST_TOKEN = 20
_TELEGRAM = r"(?<![0-9])[0-9]{8,10}:(AA[\w-]{33,})"
_KEY_HEADER = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# A key may be indented, quoted, on one line, or in JSON with `\n`. An encrypted one has fields.
_KEY_FIELDS = (
    r"(?>(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}|[\s>\"',]|\\[rn]){0,200})"
)
_KEY_BODY = (
    r"([A-Za-z0-9+/=]{16,}+(?>(?:(?>(?:[\s>\"',]|\\[rn])+)"
    r"(?:[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]++"
    r"(?=(?>(?:[\s>\"',=]|\\[rn])+)(?:\S{4}\s++)?-----END)))*))"
)
_LINE_OF_A_KEY = r"(?m)^[ >]*+([A-Za-z0-9+/]{64,76})\r?$"
_STAND_IN = r"(?i)x{6}|0{10}|example|placeholder|redacted|changeme|your[_-]|[_-]here$|dummy"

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


def find_tokens(text: str) -> Iterator[Secret]:
    long_words = " ".join([word for word in text.split() if len(word) >= _SHORTEST_TOKEN])
    for kind, prefix, rest in _SHAPES:
        if prefix in long_words:
            yield from _prefixed(text, kind, prefix, rest)
    if ":AA" in long_words:
        for found in re.finditer(_TELEGRAM, text, re.ASCII):
            if _is_real(found[1]):
                yield Secret(*found.span(), "a Telegram bot token")


def find_private_keys(text: str) -> Iterator[Secret]:
    if "PRIVATE KEY" not in text:
        return
    for found in re.finditer(_KEY_HEADER + _KEY_FIELDS + _KEY_BODY, text):
        if _is_real(found[1][:64]):
            yield Secret(*found.span(), "a private key", shown=found.start(1) - found.start())


def find_pieces(text: str) -> Iterator[Secret]:
    """Yields what an excerpt leaves of a secret: a token cut short, or one line of a key."""
    if "…" in text:
        for kind, prefix, _ in _SHAPES:
            if prefix in text:
                yield from _prefixed(text, kind, prefix, r"[\w-]{6,}+(?=…)")
    if any(len(word) >= 64 for word in text.split()):
        for found in re.finditer(_LINE_OF_A_KEY, text):
            cases = [character.isupper() for character in found[1]]
            changes = [left for left, right in pairwise(cases) if left != right]
            if len(changes) >= 16:  # Words and hexadecimal ids seldom change case.
                yield Secret(*found.span(1), "a private key")


def _prefixed(text: str, kind: str, prefix: str, rest: str) -> Iterator[Secret]:
    # The prefix comes first, for a fast search. The last branch skips a run that did not match.
    start = re.escape(prefix)
    pattern = rf"{start}(?<![A-Za-z0-9]{start})(?:({rest})|[\w-]*)"
    for found in re.finditer(pattern, text, re.ASCII):
        if found[1] and _is_real(found[1]):
            yield Secret(*found.span(), kind, len(prefix))


def _is_real(value: str) -> bool:
    """Whether it is no stand-in, such as `xxxx…`, `your-key-here` or `sk-ant-key-rotation`."""
    is_words = all(len(part) < 14 and part.islower() for part in re.findall(r"[^\W\d_]+", value))
    if is_words and len(re.findall(r"[_-][a-z]{2,}(?![a-z0-9])", value)) >= 2:
        return False
    return len(set(value)) > 2 and not re.search(_STAND_IN, value)


def find_in_connections(text: str, lowered: str) -> Iterator[Secret]:
    """Yields the credentials that are known by their place in a URL, a header or a command."""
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
    """Yields a pattern's matches after a word. That is far faster than one that ignores case."""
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
