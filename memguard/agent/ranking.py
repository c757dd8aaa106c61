"""Ranks documents by BM25 over substrings, so that it needs no word boundaries, in any script."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_NAME_WEIGHT = 4
_DESCRIPTION_WEIGHT = 3
_SATURATION = 1.2
_MOST_TERMS = 32
_LONGEST_QUERY = 2000
_SHORT_WORD = 4  # A word up to this length keeps its ending, and matches only where a word starts.
_UNSPACED = "[\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af]"  # Thai, Lao, Chinese, Japanese and Korean.
_ENGLISH_ENDING = re.compile(r"(?<=[a-z]{3})(?:ies|y|ing|ed|e?s)$")

Term = re.Pattern[str]


class Fields(NamedTuple):
    name: str
    description: str
    body: str


def terms_of(query: str) -> list[Term]:
    """The patterns to look for in folded text."""
    patterns: list[str] = []
    for typed in folded(query[:_LONGEST_QUERY]).split():
        word = typed.strip("\"'`?!,;:()") or typed
        if re.search(_UNSPACED, word):
            patterns += map(re.escape, [word, *_pairs_of_characters(word)])
        else:
            patterns.append(_pattern_of_word(word))
    return [re.compile(pattern) for pattern in list(dict.fromkeys(patterns))[:_MOST_TERMS]]


def scores(documents: Sequence[Fields], terms: Sequence[Term]) -> list[float]:
    """The score of each document, which is 0 if no term is in it."""
    if not (documents and terms):
        return [0.0 for _ in documents]
    texts = [Fields(*map(folded, fields)) for fields in documents]
    counts = [[_weighted_count(term, fields) for term in terms] for fields in texts]
    rarities = [_rarity(counts_of_term) for counts_of_term in zip(*counts, strict=True)]
    usual_length = sum(len(fields.body) for fields in texts) / len(texts) or 1
    results = []
    for fields, own_counts in zip(texts, counts, strict=True):
        damping = _SATURATION * (0.5 + 0.5 * len(fields.body) / usual_length)
        parts = [
            rarity * count / (count + damping)
            for rarity, count in zip(rarities, own_counts, strict=True)
            if count
        ]
        share_of_terms_found = len(parts) / len(terms)
        results.append(sum(parts) * share_of_terms_found)
    return results


def folded(text: str) -> str:
    """The text without case and accents."""
    if text.isascii():
        return text.lower()
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold()


def _pairs_of_characters(word: str) -> Iterator[str]:
    """In text without spaces, two neighbouring characters are the nearest thing to a word."""
    for run in re.findall(f"{_UNSPACED}{{3,}}", word):
        for start in range(len(run) - 1):
            yield run[start : start + 2]


def _pattern_of_word(word: str) -> str:
    stem = _ENGLISH_ENDING.sub("", word) if len(word) > _SHORT_WORD else word
    pattern = re.escape(stem)
    if len(stem) <= _SHORT_WORD and stem[0].isalnum():
        # The look behind comes last, as a search for a pattern that starts with text is quicker.
        return f"{pattern}(?<![a-z0-9]{pattern})"
    return pattern


def _weighted_count(term: Term, fields: Fields) -> int:
    return (
        _NAME_WEIGHT * len(term.findall(fields.name))
        + _DESCRIPTION_WEIGHT * len(term.findall(fields.description))
        + len(term.findall(fields.body))
    )


def _rarity(counts: Sequence[int]) -> float:
    """A term is worth more, the fewer documents have it."""
    documents_with_it = len(counts) - counts.count(0)
    return math.log(1 + len(counts) / max(documents_with_it, 1))
