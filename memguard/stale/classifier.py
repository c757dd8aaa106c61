"""Weighs the evidence about each candidate, and says whether it is surely stale, likely, or not."""

import os
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from memguard.memory.repository import Repository
from memguard.model import Confidence
from memguard.stale import records
from memguard.stale.context import MentionContext
from memguard.stale.cues import Cue
from memguard.stale.evidence import Observation, evidence_for
from memguard.stale.model import Candidate, Written
from memguard.stale.timing import timing_of
from memguard.stale.wording import CalledGone, how_called


class Weights(NamedTuple):
    start: int  # The points of a candidate without any evidence.
    needed: int  # With so many points it is reported.
    rules_out: list[str]
    points: dict[str, int]

    def speaks_against(self, name: str) -> bool:
        return name in self.rules_out or self.points[name] < 0


def judge(repo: Repository, candidates: list[Candidate]) -> list[Candidate]:
    """The candidates that are stale, each with its confidence."""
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


def observe(repo: Repository, candidates: list[Candidate]) -> list[Observation]:
    by_thing: dict[tuple[str, str], list[Candidate]] = {}
    for candidate in candidates:
        by_thing.setdefault((candidate.document.path, candidate.thing), []).append(candidate)
    return [seen for group in by_thing.values() for seen in _observe_one_thing(repo, group)]


def _observe_one_thing(repo: Repository, candidates: list[Candidate]) -> list[Observation]:
    """A mention that was written since the thing went speaks for the document's other ones."""
    observations = []
    for candidate in candidates:
        context = MentionContext(candidate.document, candidate.mention)
        timing = timing_of(repo, candidate)
        observations.append(Observation(candidate, timing, context, how_called(context)))
    later = [seen for seen in observations if seen.timing.is_reworded]
    is_called_gone = any(seen.called_gone is not CalledGone.NO for seen in later)
    has_a_removal = any(seen.context.sentence_words.has(Cue.GONE) for seen in later)
    return [
        seen._replace(is_called_gone_later=is_called_gone, has_a_removal_later=has_a_removal)
        for seen in observations
    ]


def weigh(evidence: Collection[str], weights: Weights) -> Confidence | None:
    """A finding is sure if nothing speaks against it, and likely if enough still speaks for it."""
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
    """Whoever takes a thing away can judge the line at a glance, so no words near it hide it."""
    only_leaves_git = seen.candidate.is_ignored
    # A handover also says how things stand, so its name alone does not make a line a record.
    is_a_log = records.signs_of(seen.candidate.document).is_a_log
    if only_leaves_git or (is_a_log and records.tells_of_work_done(seen.context)):
        return confidence
    return confidence or "likely"
