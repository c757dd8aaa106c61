"""Weighs a secret by the words around it.

They can only make it less sure, never take it away. So it stays reported and masked wherever a fix
moves its line, and in any excerpt.
"""

import re

from memguard.secrets import values
from memguard.secrets.secret import Secret

_REACH = 200  # characters to each side
_CALLED_PUBLIC = (
    r"(?i)(?<![a-z])(?:public|publishable|anon)(?![a-z/])(?! (?:repo|ip|url|host|server|internet))"
    r"|non-(?:secret|sensitive)|not (?:a )?secret|safe to (?:commit|expose|share)"
)
_DENIED = r"(?i)(?:\b(?:not|never|no)|n't)\b[\w ]{0,20}\b(?:public|safe)"
_SAMPLE = (
    r"(?i)\b(?:examples?|sample|dummy|fake|fixtures?|mock(?:ed)?|e\.g|exemple|ejemplo|beispiel)\b"
    r"|@(?:test|domain|email)\.|\blocalhost\b"
)
_SAMPLE_IN_VALUE = r"(?i)test|demo|pass|secret|local"
# A line that holds a value of its own, or also names a private key, vouches for no other line.
_NO_LABEL = r"(?i)[\w-]{20}|service.?role|private|(?<!not )(?<!not a )(?<!non-)secret"
# Services hand out tokens of these kinds for use in a browser, too.
_MAY_BE_PUBLIC = ("a key or token", "an access token", "a Google API key", "a JSON Web Token")


def weighed(secret: Secret, text: str) -> Secret:
    if secret.is_sure and _is_doubtful(secret, text):
        return secret._replace(is_sure=False)
    return secret


def _is_doubtful(secret: Secret, text: str) -> bool:
    value = text[secret.start : secret.end]
    before = text[max(0, secret.start - _REACH) : secret.start]
    after = text[secret.end : secret.end + _REACH]
    line = before.rpartition("\n")[2] + " " + after.partition("\n")[0]
    if secret.kind in _MAY_BE_PUBLIC:
        words = f"{_label_above(before)} {line}"
        is_called_public = re.search(_CALLED_PUBLIC, words) and not re.search(_DENIED, words)
        is_called_a_sample = re.search(r"(?i)\b(?:example|sample|dummy|fake)\b(?![.-]\w)", line)
        return bool(is_called_public or is_called_a_sample)
    if secret.kind == "a password" and not values.is_random(value):
        return bool(re.search(_SAMPLE, f"{before} {after}") or re.search(_SAMPLE_IN_VALUE, value))
    return False


def _label_above(before: str) -> str:
    """The line that names a key which opens its own line, or "". A fence may stand between."""
    *above, opening = before.split("\n")
    if re.search(r"\w", opening):
        return ""
    messages = [line for line in above if line.strip() and not line.lstrip().startswith("```")]
    if not messages or re.search(_NO_LABEL, messages[-1]):
        return ""
    return messages[-1] if re.search(r"(?i)key|token|jwt", messages[-1]) else ""
