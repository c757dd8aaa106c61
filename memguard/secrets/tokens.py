"""Credentials that have a shape of their own: the tokens of known services, and private keys."""

import re
from collections.abc import Iterator
from itertools import pairwise

from memguard.secrets.secret import Secret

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
    """What an excerpt leaves of a secret: a token that was cut short, or one line of a key."""
    if "…" in text:
        for kind, prefix, _ in _SHAPES:
            if prefix in text:
                yield from _prefixed(text, kind, prefix, r"[\w-]{6,}+(?=…)")
    if len(text) >= 64:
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
    """False for `xxxx…`, `your-key-here` and a name of words, such as `sk-ant-key-rotation`."""
    is_words = all(len(part) < 14 and part.islower() for part in re.findall(r"[^\W\d_]+", value))
    if is_words and len(re.findall(r"[_-][a-z]{2,}(?![a-z0-9])", value)) >= 2:
        return False
    return len(set(value)) > 2 and not re.search(_STAND_IN, value)
