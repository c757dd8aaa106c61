"""Words that tell how a text stands to a name. Each language has a file of them in this folder.

A cue is a whole word or phrase, and counts only in text of its own language. A file gives either
the `script` of its language or, for the Latin script, some `common` words by which to know it. In
an `unspaced` language nothing marks where a word ends, so a cue counts wherever it stands.
"""

import os
import re
from collections.abc import Iterator
from copy import copy
from enum import StrEnum, auto
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from memguard.text import regex

_DEFAULT_LANGUAGE = "en"
_WORD = regex(r"[^\W_]+")
_LETTER_OF_ANOTHER_SCRIPT = regex(r"[^\W\x00-\u036f]")
# Paths, code and links have words in them that say nothing about the sentence.
_NAMES = regex(
    r"""(?ax)
    `[^`\n]*` | \[\[[^\]\n]*\]\] | \]\([^()\s]*\)
    | (?<![\w@*-]) [\w@*-]*+ [/\\.] \w\w [\w@*/\\.-]*  # The two letters leave "e.g." in.
    | (?<!\w) [^\W_]++ _\w+
    """
)
_WORDS_BEFORE_A_PLACE = 4
_NEAR = 6  # In an unspaced language, so many characters stand for the next word or two.


class Cue(StrEnum):
    """A list of phrases. Its key in the language files is its name in lower case."""

    GONE = auto()  # The thing was removed: "removed", "no longer".
    FORMER = auto()  # Before a name: "the old".
    MOVED_FROM = auto()  # Before a name: "renamed from".
    DENIAL = auto()  # Before a name: "there is no", "never create".
    ABSENCE = auto()  # A denial that cannot be about something that is there.
    WENT = auto()  # After a name, and only about that name: "moved to", "no longer exists".
    AUXILIARY = auto()  # Between a name and "removed", it makes the name what was removed.
    STILL = auto()  # The thing is there, whatever else is said.
    PAST = auto()  # The sentence tells what someone did or saw.
    PRESENT = auto()  # The sentence says how things are, or what to do.
    EXAMPLE = auto()
    SAMPLE_LINK = auto()  # Before a link, it shows how to write one: "format".
    ELSEWHERE = auto()
    PLAN = auto()  # The thing is yet to be made.
    LOCAL = auto()  # A run makes the thing.
    RECORD = auto()  # In a title: it tells of a piece of work.
    WORK_DONE = auto()  # Above a list: it holds what a piece of work touched.
    GUIDANCE = auto()  # In a title: it describes the project.
    UNTRACKED = auto()  # In a commit's subject: the file only left git.
    PUT_ASIDE = auto()  # In a path: the file is only kept, and not in use.
    REVISION = auto()
    OTHER_REPOSITORY = auto()
    THIS_REPOSITORY = auto()
    UNTIL = auto()  # The sentence is about how things were, although it has a present tense too.
    REPORTED = auto()  # The words are someone else's: "according to".
    REJECTED = auto()  # A verdict on what follows or precedes: "wrong", "did not work".
    NAME = auto()  # The sentence is about how a file is called.
    FILE_TYPE = auto()  # It says what an extension says: "JavaScript".
    NEARBY = auto()  # It places a file by its neighbours: "next to".
    AT_THE_ROOT = auto()
    SPELT_ELSEWHERE = auto()  # Something else spells the path so: "hard-codes".
    SHUNNED = auto()  # At the end of a label, it rejects what follows: "Avoid".
    BY_PLACE = auto()  # What a tool does to a file because of where it is: "ignored".
    ONE_OF_MANY = auto()  # Before a name, it puts the name in a class: "such as".
    FOLDER = auto()
    SAYS = auto()  # Before a name, it reports someone's words.
    CALLOUT = auto()  # It opens a block quote that quotes nobody: "Note".
    SUBORDINATOR = auto()  # It opens a clause that is not the sentence's point: "when".
    EVERYDAY = auto()  # These cues also name other things, as in "the user repository".
    PLACE = auto()  # Before a noun, it makes that a place: "in".
    HOLDS = auto()  # After a noun, it does the same: "has".
    SUPPOSITION = auto()  # Before a constant: its value is one to try or to consider.
    STACK = auto()  # The line or section says what the project is built with.
    KIND_OF_PROJECT = auto()  # After a version: "a Next.js 14 app".
    JOINS_A_STACK = auto()  # After a version: "React 18 with Vite".
    ANOTHER_TIME = auto()  # The clause is about an earlier or a later version.
    BEFORE_ANOTHER_VERSION = auto()  # "since React 18"
    POINTER = auto()  # Before a link: "see", "related".
    FILLER = auto()  # It may stand between a cue and the name that the cue is about.


class _Language(NamedTuple):
    script: re.Pattern[str] | None
    common: list[str]
    is_unspaced: bool
    cues: dict[Cue, tuple[str, ...]]  # In a spaced language, a phrase has a space at each end.


class Words:
    """The prose of a text, ready to be searched for cues."""

    def __init__(self, text: str, latin_language: str = _DEFAULT_LANGUAGE) -> None:
        """`latin_language` is that of the text's words in the Latin script."""
        self._text = _padded(_prose_of(text))
        self._languages = [_language(latin_language)]
        if not text.isascii() and _LETTER_OF_ANOTHER_SCRIPT.search(text):
            others = map(_language, _language_codes())
            self._languages += (
                other for other in others if other.script and other.script.search(text)
            )

    def has(self, *cues: Cue) -> bool:
        return any(map(self._text.__contains__, self._phrases(*cues)))

    def count(self, cue: Cue) -> int:
        return sum(map(self._text.count, self._phrases(cue)))

    def starts_with(self, *cues: Cue) -> bool:
        """Whether a cue comes first, but for filler."""
        for language in self._languages:
            phrases = _phrases_of(language, cues)
            if language.is_unspaced:
                if any(phrase in self._text[: _NEAR + 1] for phrase in phrases):
                    return True
            elif any(text.startswith(phrases) for text in self._without_filler(end=0)):
                return True
        return False

    def ends_with(self, *cues: Cue) -> bool:
        """Whether a cue comes last, but for filler."""
        for language in self._languages:
            phrases = _phrases_of(language, cues)
            if language.is_unspaced:
                if self._text.rstrip(" 的了").endswith(phrases):
                    return True
            elif any(text.endswith(phrases) for text in self._without_filler(end=-1)):
                return True
        return False

    def names_a_place(self, cue: Cue) -> bool:
        """Whether it has a cue. An everyday word counts only as a place: "in the billing repo"."""
        for phrase in self._phrases(cue):
            for before, after in pairwise(self._text.split(phrase)):
                lead = self._with_text(_padded(before.split()[-_WORDS_BEFORE_A_PLACE:]))
                holds = f" {after}".startswith(self._phrases(Cue.HOLDS))
                if phrase not in self._phrases(Cue.EVERYDAY) or holds or lead.has(Cue.PLACE):
                    return True
        return False

    def without(self, cue: Cue) -> "Words":
        """Returns the same words, with a neutral one in place of each cue."""
        text = self._text
        for phrase in self._phrases(cue):
            text = text.replace(phrase, " here ")
        return self._with_text(text)

    def up_to(self, cue: Cue) -> "Words":
        """Returns the words that come before the first cue."""
        text = self._text
        for phrase in self._phrases(cue):
            text = text.partition(phrase)[0].rstrip() + " "
        return self._with_text(text)

    def _with_text(self, text: str) -> "Words":
        other = copy(self)
        other._text = text
        return other

    def _phrases(self, *cues: Cue) -> tuple[str, ...]:
        return sum((_phrases_of(language, cues) for language in self._languages), ())

    def _without_filler(self, end: int) -> Iterator[str]:
        """Yields the text, and what is left as each filler word is taken off one of its ends."""
        yield self._text
        words, filler = self._text.split(), self._phrases(Cue.FILLER)
        while words and (f" {words[end]} " in filler or words[end].isdigit()):
            words.pop(end)
            yield _padded(words)


def latin_language_of(text: str, otherwise: str = _DEFAULT_LANGUAGE) -> str:
    """Returns the language that has most of a text's words. Two words are needed to tell."""
    words = set(_prose_of(text))
    scores = {code: len(words & telling) for code, telling in _telling_words().items()}
    best = max([otherwise, *scores], key=scores.__getitem__)
    return best if scores[best] >= 2 else otherwise


@lru_cache(maxsize=1024)  # One sentence is asked about many times.
def _prose_of(text: str) -> list[str]:
    return _WORD.findall(_NAMES.sub(" ", text).lower())


def _padded(words: list[str]) -> str:
    return f" {' '.join(words)} "


def _phrases_of(language: _Language, cues: tuple[Cue, ...]) -> tuple[str, ...]:
    return sum(map(language.cues.__getitem__, cues), ())


@cache
def _telling_words() -> dict[str, frozenset[str]]:
    """Returns each Latin language's common words, and the words of its cues that English lacks."""
    telling = tuple(set(Cue) - {Cue.FILE_TYPE, Cue.NAME})  # All say "JSON" and "filename".

    def of_cues(code: str) -> frozenset[str]:
        return frozenset(" ".join(_phrases_of(_language(code), telling)).split())

    english = of_cues(_DEFAULT_LANGUAGE)
    latin = [code for code in _language_codes() if _language(code).script is None]
    return {code: (of_cues(code) - english).union(_language(code).common) for code in latin}


@cache
def _language_codes() -> list[str]:
    names = sorted(os.listdir(os.path.dirname(__file__)))
    return [name.removesuffix(".toml") for name in names if name.endswith(".toml")]


@cache
def _language(code: str) -> _Language:
    import tomllib

    with open(os.path.join(os.path.dirname(__file__), f"{code}.toml"), "rb") as file:
        table = tomllib.load(file)

    def listed(key: str) -> list[str]:
        return [phrase.strip() for phrase in table.get(key, "").split(",") if phrase.strip()]

    is_unspaced = table.get("unspaced", False)
    edge = "" if is_unspaced else " "
    cues = {cue: tuple(edge + phrase + edge for phrase in listed(cue)) for cue in Cue}
    # Without a narrower list, any word of the past makes a fix careful.
    cues[Cue.UNTIL] = cues[Cue.UNTIL] or cues[Cue.PAST] + cues[Cue.FORMER]
    script = regex(table["script"]) if "script" in table else None
    return _Language(script, listed("common"), is_unspaced, cues)
