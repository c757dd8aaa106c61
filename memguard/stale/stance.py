"""Decides whether a note presents as current something that is gone."""

from memguard.stale import cues
from memguard.stale.authorship import Written
from memguard.stale.cues import has
from memguard.stale.wording import Wording

# Away from the name, these are too often about something else.
_EVERYDAY = (" remove ", " removes ", " removing ", " delete ", " deletes ", " deleting ", " old ")


def presents_as_current(
    wording: Wording, written: Written, is_reworded: bool, lives_on: bool = False
) -> bool:
    """The later a line was written, the likelier that its author knew, and the less it takes.

    `is_reworded`: the line was edited after the thing went. `lives_on`: it only moved, so even a
    story about it sends the reader to the wrong place.
    """
    if wording.calls_it_gone:
        return False
    if written is Written.IN_BASE:
        return True
    if written is Written.BEFORE:
        if is_reworded and has(cues.GONE, wording.sentence):
            return False
        return lives_on or not _tells_a_story(wording)
    if wording.is_in_a_log and not has(cues.PRESENT, wording.sentence):
        return False
    if has(cues.GONE, wording.paragraph) or has(cues.PAST + cues.EXAMPLE, wording.sentence):
        return False
    return written is Written.UNKNOWN or not has(cues.PAST + cues.NOT_HERE, wording.paragraph)


def _tells_a_story(wording: Wording) -> bool:
    sentence = wording.sentence
    for word in _EVERYDAY:
        sentence = sentence.replace(word, " ")
    signs = (
        2 * has((*cues.GONE, " temporar"), sentence)
        + sum(cue in sentence for cue in cues.PAST)
        + max(wording.is_dated, 2 * wording.is_in_a_log)
        + has(cues.FINISHED, wording.topic)
    )
    return signs - 2 * has(cues.PRESENT, sentence) >= 2 or (signs >= 3 and wording.is_dated)
