"""Small tools for text: patterns compiled on first use, shortening, and filler words."""

import re
from collections.abc import Callable
from typing import Any, cast


def regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Returns a pattern that is compiled on first use, so that a module is cheap to import.

    Call its methods. The functions of `re` do not take it.
    """
    return cast("re.Pattern[str]", _LazyPattern(pattern, flags))


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)  # The next lookup does not come here.
        return value


def shortened(text: str, width: int, measure: Callable[[str], int] = len) -> str:
    """Returns the text, or its start and an ellipsis, in at most `width` units of `measure`."""
    if measure(text) <= width:
        return text
    text = text[:width]
    while text and measure(text) >= width:
        text = text[:-1]
    return f"{text}…"


# English words that say nothing about a topic.
FILLER_WORDS = frozenset(
    """
    a about am an and any are as at be because been being both but by can could did do does doing
    each for from had has have having he her here him his how i if in into is it its itself just may
    me might more most must my no nor not of on or other our ours own shall she should so some such
    than that the their them then there these they this those through to too us very was we were
    what when whenever where whether which while who whom whose why will with would you your
    can't didn't doesn't don't i'm isn't it's what's won't
    """.split()
)
