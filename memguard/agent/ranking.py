"""Ranks documents by BM25, and tells how much of the query each of them has."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from memguard.agent.terms import Term, folded

_NAME_WEIGHT = 4
_DESCRIPTION_WEIGHT = 3
# These two are the usual values of BM25.
_SATURATION = 1.2
_LENGTH_WEIGHT = 0.75


class Fields(NamedTuple):
    name: str
    description: str
    body: str


class Rating(NamedTuple):
    score: float  # It is 0 if no term is in the document.
    coverage: float  # The share of the query that it has, from 0 to 1. Rare terms weigh more.


def rate(documents: Sequence[Fields], terms: Sequence[Term]) -> list[Rating]:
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
    """A term is worth more, the fewer documents have it."""
    documents_with_it = len(counts) - counts.count(0)
    return math.log(1 + len(counts) / max(documents_with_it, 1))
