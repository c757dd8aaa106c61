"""Decides whether a document presents as current something that is gone."""

from memguard.memory.facts import Facts
from memguard.stale import cues
from memguard.stale.context import MentionContext
from memguard.stale.cues import has
from memguard.stale.model import Candidate, Written
from memguard.stale.timing import Timing, timing_of

_MONTH = 30 * 86_400
# Away from the name, these are too often about something else.
_EVERYDAY = (" remove ", " removes ", " removing ", " delete ", " deletes ", " deleting ", " old ")


def judge(facts: Facts, candidates: list[Candidate]) -> list[Candidate]:
    """The candidates that are stale."""
    stale = []
    acknowledged = set()
    for candidate in candidates:
        mention = candidate.mention
        context = MentionContext(candidate.document, mention.start, mention.end)
        timing = timing_of(facts, candidate)
        if _says_that_it_went(context, timing):
            acknowledged.add((candidate.document, candidate.path, candidate.subject))
        elif _means_this_thing(candidate, timing) and _is_current(candidate, context, timing):
            stale.append(candidate)
    # A note that was updated to say that a thing is gone need not repeat it at each mention.
    return [
        candidate
        for candidate in stale
        if (candidate.document, candidate.path, candidate.subject) not in acknowledged
    ]


def _says_that_it_went(context: MentionContext, timing: Timing) -> bool:
    if timing.is_reworded and context.calls_it_gone:
        return True
    is_late = timing.written in (Written.UNKNOWN, Written.AFTER)
    return is_late and has(cues.GONE, context.sentence)


def _means_this_thing(candidate: Candidate, timing: Timing) -> bool:
    if timing.written is Written.IN_BASE:
        return True
    if candidate.may_be_chance and not candidate.lives_on:
        return False
    if timing.written is Written.BEFORE:
        return True
    if candidate.is_bare_name:
        # Long after, a bare name more likely means some other file.
        is_code = candidate.mention.start in candidate.document.markdown.code
        is_folder = candidate.mention.text.endswith("/")
        return is_code and not is_folder and timing.seconds_late <= _MONTH
    return not candidate.is_shadowed


def _is_current(candidate: Candidate, context: MentionContext, timing: Timing) -> bool:
    """The later a line was written, the likelier that its author knew, and the less it takes."""
    if context.calls_it_gone:
        return False
    if timing.written is Written.IN_BASE:
        return True
    if timing.written is Written.BEFORE:
        if timing.is_reworded and has(cues.GONE, context.sentence):
            return False
        # If it only moved, even a story about it sends the reader to the wrong place.
        return candidate.lives_on or not _tells_a_story(context)
    if context.is_in_a_log and not has(cues.PRESENT, context.sentence):
        return False
    if has(cues.GONE, context.paragraph) or has(cues.PAST + cues.EXAMPLE, context.sentence):
        return False
    if timing.written is Written.UNKNOWN:
        return True
    return not has(cues.PAST + cues.NOT_HERE, context.paragraph)


def _tells_a_story(context: MentionContext) -> bool:
    sentence = context.sentence
    for word in _EVERYDAY:
        sentence = sentence.replace(word, " ")
    signs = len([cue for cue in cues.PAST if cue in sentence])
    if has((*cues.GONE, " temporar"), sentence):
        signs += 2
    if context.is_in_a_log:
        signs += 2
    elif context.is_dated:
        signs += 1
    if has(cues.FINISHED, context.topic):
        signs += 1
    if has(cues.PRESENT, sentence):
        return signs >= (3 if context.is_dated else 4)
    return signs >= 2
