"""Recognises credentials in text, by their shape and their label. Nothing is sent anywhere.

All that memguard prints passes through here, so a pattern is compiled only once a plain
substring test has found its prefix or keyword.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import lru_cache

from memguard.secrets.secret import Secret
from memguard.secrets.tokens import find_pieces, find_private_keys, find_tokens

MASK = "…[masked]"
_ESCAPED_SPACE = r"\\[nt_]"
_SHORTEST_PIECE = 4  # Fewer characters of a secret give nothing away.
_MAY_BE_WHOLE = 32  # After a key of this length, dots may only end the sentence.


def find_secrets(text: str) -> list[Secret]:
    """The credentials in a text, in order and without overlap. Placeholders are left out."""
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
    """With the keys that are cut short, since an excerpt may have done the cutting."""
    from memguard.secrets.context import weighed

    found = _candidates(text)
    # In quotes, YAML and JSON escape white space. Two spaces in its place keep every offset.
    if "\\" in text:
        for start, line in _lines_with_escapes(text):
            for secret in _candidates(re.sub(_ESCAPED_SPACE, "  ", line)):
                found.append(secret._replace(start=start + secret.start, end=start + secret.end))
    return [weighed(secret, text) for secret in _without_overlap(found)]


def _lines_with_escapes(text: str) -> Iterator[tuple[int, str]]:
    """Each such line, with its offset."""
    start = 0
    for line in text.split("\n"):
        if "\\" in line and re.search(_ESCAPED_SPACE, line):
            yield start, line
        start += len(line) + 1


def _candidates(text: str) -> list[Secret]:
    from memguard.secrets import connections, labelled

    # İ is the one letter whose lower case is longer, which would shift every offset after it.
    lowered = text.replace("İ", "i").lower()
    return [
        *find_private_keys(text),
        *find_tokens(text),
        *connections.find(text, lowered),
        *labelled.find(text, lowered),
    ]


def mask(text: str, known: Iterable[str] = ()) -> str:
    """The text for printing, with each credential or piece of one hidden. Lines stay lines.

    `known` are values to hide even where this text alone does not show them to be secret.
    """
    return _masked_between(text, 0, len(text), _hidden_in(text, known))


def mask_part(text: str, start: int, end: int) -> str:
    """`text[start:end]`, less all that the whole text shows to be secret, wherever it is cut."""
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
    """Where the value stands in the text, whole or cut short by an ellipsis."""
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
    """Hide the secrets of `source` in a text that quotes it.

    One line may not show that it holds a password, where a table's header or a YAML key does.
    """
    known = secret_values(source)
    return mask(excerpt, known) if known else excerpt


@lru_cache(maxsize=16)
def secret_values(text: str) -> frozenset[str]:
    """The parts of a text that `mask` hides as credentials."""
    found = find_secrets(text)
    return frozenset(text[secret.start + secret.shown : secret.end] for secret in found)


def _without_overlap(secrets: list[Secret]) -> list[Secret]:
    """Of two that overlap the first is kept. It covers both, and is sure if either is."""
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
