"""Recognises credentials in text, by their shape and their label. Nothing is sent anywhere.

All that memguard prints passes through here, so a pattern is compiled only once a plain
substring test has found its prefix or keyword.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache

from memguard.secrets import values
from memguard.secrets.labelled import find_labelled
from memguard.secrets.shapes import find_in_connections, find_pieces, find_private_keys, find_tokens
from memguard.secrets.values import Secret

MASK = "…[masked]"
_ESCAPED_SPACE = r"\\[nt_]"
_SHORTEST_PIECE = 4  # Fewer characters of a secret give nothing away.
_MAY_BE_WHOLE = 32  # After a key of this length, dots may only end the sentence.
# Lines of these are never shown, since masking knows only some shapes of secret.
_SENSITIVE_NAMES = (
    *(".env*", "*.env", "*.tfvars", "*.tfvars.json", "*.tfstate", "*.tfstate.*"),
    *("*.key", "*.pem", "*.crt", "*.cer", "*.p8", "*.p12", "*.pfx", "*.jks", "*.keystore"),
    *("*.ppk", "*.gpg", "*.asc", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*"),
    *(".npmrc", ".yarnrc*", ".pypirc", ".netrc", "_netrc", ".pgpass", ".htpasswd", ".dockercfg"),
    *("secret", "secrets", "secret.*", "secrets.*", "*.secret", "*.secrets", "*.secrets.*"),
    *("credentials", "credentials.*", "*[._-]credentials", "*[._-]credentials.*"),
    *("kubeconfig", "*.kubeconfig", "service-account*.json", "client_secret*.json"),
)
_SENSITIVE_FOLDERS = {".ssh", ".aws", ".kube", ".gnupg", ".secrets"}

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


def find_secrets(text: str) -> list[Secret]:
    """Returns the credentials in a text, in order and without overlap, less placeholders."""
    return [secret for secret in _all_to_hide(text) if not _is_cut_short(secret, text)]


def _is_cut_short(secret: Secret, text: str) -> bool:
    """Whether it is only the opening of a key, as documentation shows one: `eyJhbGci...`."""
    if secret.kind not in ("a key or token", "an access token"):
        return False
    value = text[secret.start : secret.end].rstrip(".")
    if not text.startswith(("...", "…"), secret.start + len(value)):
        return False
    # A JSON Web Token is of no use without its third part, the signature.
    is_unsigned = value.startswith("eyJ") and value.count(".") < 2
    return is_unsigned or len(value) < _MAY_BE_WHOLE


def _all_to_hide(text: str) -> list[Secret]:
    """Returns the secrets, and the keys that are cut short, as an excerpt may have cut them."""
    found = _candidates(text)
    # In quotes, YAML and JSON escape white space. Two spaces in its place keep every offset.
    if "\\" in text:
        for start, line in _lines_with_escapes(text):
            for secret in _candidates(re.sub(_ESCAPED_SPACE, "  ", line)):
                found.append(secret._replace(start=start + secret.start, end=start + secret.end))
    return [_weighed(secret, text) for secret in _without_overlap(found)]


def _lines_with_escapes(text: str) -> Iterator[tuple[int, str]]:
    """Yields each line that has an escaped space, with its offset."""
    start = 0
    for line in text.split("\n"):
        if "\\" in line and re.search(_ESCAPED_SPACE, line):
            yield start, line
        start += len(line) + 1


def _candidates(text: str) -> list[Secret]:
    # İ is the one letter whose lower case is longer, which would shift every offset after it.
    lowered = text.replace("İ", "i").lower()
    return [
        *find_private_keys(text),
        *find_tokens(text),
        *find_in_connections(text, lowered),
        *find_labelled(text, lowered),
    ]


def mask(text: str, known: Iterable[str] = ()) -> str:
    """Returns the text with each credential or piece of one hidden. Lines stay lines.

    `known` are values to hide even where this text alone does not show them to be secret.
    """
    return _masked_between(text, 0, len(text), _hidden_in(text, known))


def mask_part(text: str, start: int, end: int) -> str:
    """Returns `text[start:end]`, less all that the whole text shows to be secret."""
    return _masked_between(text, start, end, _hidden_anywhere_in(text))


@lru_cache(maxsize=16)
def _hidden_anywhere_in(text: str) -> list[Secret]:
    return _hidden_in(text, secret_values(text))


def _hidden_in(text: str, known: Iterable[str]) -> list[Secret]:
    secrets = [*_all_to_hide(text), *find_pieces(text)]
    for value in known:
        secrets += _places_of(value, text)
    return _without_overlap(secrets)


def _masked_between(text: str, start: int, end: int, secrets: list[Secret]) -> str:
    parts = []
    done = start
    first = bisect_right(secrets, start, key=lambda secret: secret.end)
    last = bisect_left(secrets, end, key=lambda secret: secret.start)
    for secret in secrets[first:last]:
        first_hidden, last_hidden = max(secret.start + secret.shown, start), min(secret.end, end)
        if first_hidden < last_hidden:
            parts.append(text[done:first_hidden])
            parts.append(re.sub(r"[^\r\n]+", MASK, text[first_hidden:last_hidden]))
            done = last_hidden
    parts.append(text[done:end])
    return "".join(parts)


def _places_of(value: str, text: str) -> Iterator[Secret]:
    """Yields where the value stands in the text, whole or cut short by an ellipsis."""
    opening = value[:_SHORTEST_PIECE]
    start = text.find(opening)
    while start >= 0:
        piece = text[start : start + len(value)]
        if piece != value:
            piece = piece.partition("…")[0]
        end = start + len(piece)
        if piece == value or (value.startswith(piece) and text.startswith("…", end)):
            yield Secret(start, end, "a secret")
        start = text.find(opening, start + 1)


def mask_excerpt(excerpt: str, source: str) -> str:
    """Hides the secrets of `source` in a text that quotes it.

    One line may not show that it holds a password, where a table's header or a YAML key does.
    """
    known = secret_values(source)
    return mask(excerpt, known) if known else excerpt


@lru_cache(maxsize=16)
def secret_values(text: str) -> frozenset[str]:
    """Returns the parts of a text that `mask` hides as credentials."""
    found = find_secrets(text)
    return frozenset(text[secret.start + secret.shown : secret.end] for secret in found)


def _without_overlap(secrets: list[Secret]) -> list[Secret]:
    """Joins the secrets that overlap. The result is sure if either is."""
    kept: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if kept and secret.start < kept[-1].end:
            first = kept[-1]
            kept[-1] = first._replace(
                end=max(first.end, secret.end), is_sure=first.is_sure or secret.is_sure
            )
        else:
            kept.append(secret)
    return kept


def _weighed(secret: Secret, text: str) -> Secret:
    """Makes a secret less sure if the words around it call it public, or a sample.

    They never take it away, so it stays masked wherever a fix moves its line, and in any excerpt.
    """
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
    """Returns the line that names a key on a line of its own, or "". A fence may be between."""
    *above, opening = before.split("\n")
    if re.search(r"\w", opening):
        return ""
    messages = [line for line in above if line.strip() and not line.lstrip().startswith("```")]
    if not messages or re.search(_NO_LABEL, messages[-1]):
        return ""
    return messages[-1] if re.search(r"(?i)key|token|jwt", messages[-1]) else ""


def may_hold_credentials(path: str) -> bool:
    """Whether a file's name says that none of its text should be shown."""
    from fnmatch import fnmatchcase

    *folders, name = path.lower().split("/")
    if _SENSITIVE_FOLDERS.intersection(folders):
        return True
    return any(fnmatchcase(name, pattern) for pattern in _SENSITIVE_NAMES)
