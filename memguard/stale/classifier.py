"""Classifies each candidate as surely stale, likely stale or fine, by weighing its evidence."""

import os
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from memguard.memory.repository import Repository
from memguard.model import Confidence
from memguard.stale import wording
from memguard.stale.evidence import Observation, Written, evidence_for, observe
from memguard.stale.model import Candidate


class Weights(NamedTuple):
    start: int  # The points of a candidate without any evidence.
    needed: int  # With so many points it is reported.
    rules_out: list[str]
    points: dict[str, int]

    def speaks_against(self, name: str) -> bool:
        return name in self.rules_out or self.points[name] < 0


def classify(repo: Repository, candidates: list[Candidate]) -> list[Candidate]:
    """Returns the candidates that are stale, each with its confidence."""
    stale = []
    for seen in observe(repo, candidates):
        evidence, weights = evidence_for(seen), load_weights()
        confidence = weigh(evidence, weights)
        if seen.timing.written is Written.IN_BASE:
            confidence = _for_the_author_of_the_change(seen, confidence)
        if confidence:
            doubts = frozenset(name for name in evidence if weights.speaks_against(name))
            stale.append(seen.candidate._replace(confidence=confidence, doubts=doubts))
    return stale


def weigh(evidence: Collection[str], weights: Weights) -> Confidence | None:
    """Returns "sure" if nothing speaks against it, "likely" if enough speaks for it, or None."""
    if any(name in weights.rules_out for name in evidence):
        return None
    if weights.start + sum(weights.points[name] for name in evidence) < weights.needed:
        return None
    return "likely" if any(map(weights.speaks_against, evidence)) else "sure"


@cache
def load_weights() -> Weights:
    import tomllib

    with open(os.path.join(os.path.dirname(__file__), "weights.toml"), "rb") as file:
        return Weights(**tomllib.load(file))


def _for_the_author_of_the_change(
    seen: Observation, confidence: Confidence | None
) -> Confidence | None:
    """Returns the confidence for a removal that the checked change makes.

    Whoever removes a thing can judge the line at a glance, so no words near it hide it.
    """
    only_leaves_git = seen.candidate.is_ignored
    # A handover also says how things stand, so its name alone does not make a line a record.
    is_a_log = wording.signs_of(seen.candidate.document).is_a_log
    if only_leaves_git or (is_a_log and wording.tells_of_work_done(seen.context)):
        return confidence
    return confidence or "likely"
