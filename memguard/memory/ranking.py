"""Turns a query into terms, and rates documents for them by BM25.

Terms are substrings, so any script or path works.
"""

import math
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import snowballstemmer

from memguard.text import FILLER_WORDS

_MOST_TERMS = 32
_LONGEST_QUERY = 2000
_LONGEST_WORD = 40  # Anything longer is no word of a language, and has no stem.
_SHORT_ROOT = 4  # A root up to this length matches only where a word starts.
_PART_OF_A_WORD = 0.3  # What "pay" counts for in "payload", where "paying" counts for 1.
_UNSPACED = "[\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af]"  # Thai, Lao, Chinese, Japanese and Korean.
# The letters of each language whose words are stemmed.
_ALPHABETS = {"english": "a-z", "russian": "а-я"}

_NAME_WEIGHT = 4
_DESCRIPTION_WEIGHT = 3
# These two are the usual values of BM25.
_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75


class Term(NamedTuple):
    pattern: re.Pattern[str]  # It is for folded text.
    language: str = ""  # With a language, the pattern finds a word's root and whatever follows it.
    stem: str = ""

    def count_in(self, text: str) -> float:
        """Counts the term: its other forms in full, and a longer word that holds it in part."""
        found = self.pattern.findall(text)
        if not self.language:
            return len(found)
        forms = [word for word in found if _stem(word, self.language) == self.stem]
        return len(forms) + _PART_OF_A_WORD * (len(found) - len(forms))


def terms_of(query: str) -> list[Term]:
    words = list(map(_bare, folded(query[:_LONGEST_QUERY]).split()))
    # A query of nothing but stop words is meant as it stands.
    telling = [word for word in words if word.replace("’", "'") not in FILLER_WORDS] or words
    terms: list[Term] = []
    for word in telling:
        if re.search(_UNSPACED, word):
            pieces = [word, *_pairs_of_characters(word)]
            terms += [Term(re.compile(re.escape(piece))) for piece in pieces]
        else:
            terms.append(_term_of_word(re.sub(r"(?<=\w)['’]s$", "", word)))
    return list(dict.fromkeys(terms))[:_MOST_TERMS]


def folded(text: str) -> str:
    """Returns the text without case and accents."""
    if text.isascii():
        return text.lower()
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold()


def _bare(typed: str) -> str:
    """Strips a sentence's punctuation from a word. A leading dot belongs to a file's name."""
    return typed.lstrip("\"'`?!,;:()").rstrip("\"'`?!,;:().。") or typed


def _pairs_of_characters(word: str) -> Iterator[str]:
    """Yields each two neighbouring characters, which stand for words in text without spaces."""
    for run in re.findall(f"{_UNSPACED}{{3,}}", word):
        for start in range(len(run) - 1):
            yield run[start : start + 2]


def _term_of_word(word: str) -> Term:
    """Returns a term for all forms of a word, or for an identifier or a path as it is."""
    for language, letters in _ALPHABETS.items():
        if re.fullmatch(f"[{letters}]+", word):
            stem = _stem(word, language)
            ending = f"[{letters}]{{0,{_LONGEST_WORD}}}"
            return Term(re.compile(_pattern_of(_root(word, stem)) + ending), language, stem)
    return Term(re.compile(_pattern_of(word)))


def _root(word: str, stem: str) -> str:
    """Returns what the forms of a word start with: "polic" for "policies", "mak" for "make"."""
    root = os.path.commonprefix([word, stem]) or word  # noqa: RUF071
    if len(root) > 3 and root.endswith(("e", "i", "y")):
        return root[:-1]
    return root


def _pattern_of(text: str) -> str:
    pattern = re.escape(text)
    if len(text) <= _SHORT_ROOT and text[0].isalnum():
        # The look behind comes last, as a search for a pattern that starts with text is quicker.
        return f"{pattern}(?<![a-z0-9]{pattern})"
    return pattern


@cache
def _stem(word: str, language: str) -> str:
    if len(word) > _LONGEST_WORD:
        return word
    return str(snowballstemmer.stemmer(language).stemWord(word))


class Fields(NamedTuple):
    name: str
    description: str
    body: str


class Rating(NamedTuple):
    score: float  # It is 0 if no term is in the document.
    coverage: float  # The share of the query that it has, from 0 to 1. Rare terms weigh more.


def rate(documents: Sequence[Fields], terms: Sequence[Term]) -> list[Rating]:
    """Returns each document's rating, in the same order."""
    if not (documents and terms):
        return [Rating(0, 0) for _ in documents]
    texts = [Fields(*map(folded, fields)) for fields in documents]
    counts = [[_weighted_count(term, fields) for term in terms] for fields in texts]
    rarities = [_rarity(counts_of_term) for counts_of_term in zip(*counts, strict=True)]
    usual_length = sum(len(fields.body) for fields in texts) / len(texts) or 1
    ratings = []
    for fields, own_counts in zip(texts, counts, strict=True):
        damping = _SATURATION * (
            1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * len(fields.body) / usual_length
        )
        score = covered = 0.0
        for rarity, count in zip(rarities, own_counts, strict=True):
            score += rarity * count / (count + damping)
            if count:
                covered += rarity
        ratings.append(Rating(score, covered / sum(rarities)))
    return ratings


def _weighted_count(term: Term, fields: Fields) -> float:
    return (
        _NAME_WEIGHT * term.count_in(fields.name)
        + _DESCRIPTION_WEIGHT * term.count_in(fields.description)
        + term.count_in(fields.body)
    )


def _rarity(counts: Sequence[float]) -> float:
    """Returns a term's weight, which grows as fewer documents have it."""
    documents_with_it = len(counts) - counts.count(0)
    return math.log(1 + len(counts) / max(documents_with_it, 1))
