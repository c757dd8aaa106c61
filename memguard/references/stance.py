"""Decides whether a note presents as current something that is gone."""

from memguard.references import cues
from memguard.references.authorship import Written
from memguard.references.cues import has
from memguard.references.wording import Wording


def presents_as_current(wording: Wording, written: Written, is_reworded: bool) -> bool:
    """The later a line was written, the likelier that its author knew, and the less it takes.

    `is_reworded`: the line was edited after the thing went.
    """
    if wording.calls_it_gone:
        return False
    if written is Written.IN_BASE:
        return True
    if written is Written.BEFORE:
        return not (_tells_a_story(wording) or (is_reworded and has(cues.GONE, wording.sentence)))
    if has(cues.GONE, wording.paragraph) or has(cues.PAST, wording.sentence):
        return False
    return written is Written.UNKNOWN or not has(cues.PAST + cues.NOT_HERE, wording.paragraph)


def _tells_a_story(wording: Wording) -> bool:
    sentence = wording.sentence
    if has(cues.PRESENT, sentence):
        return False
    signs = sum(cue in sentence for cue in cues.PAST) + has(cues.FINISHED, wording.topic)
    return signs >= 2 or has(cues.GONE, sentence.replace(" remove ", " ").replace(" delete ", " "))
