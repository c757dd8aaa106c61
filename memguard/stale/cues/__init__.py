"""Words that tell how a text stands to a name. Each language has a file of them in this folder.

A cue is a whole word or phrase, and counts only in text of its own language. A file gives either
the `script` of its language or, for the Latin script, some `common` words by which to know it. In
an `unspaced` language nothing marks where a word ends, so a cue counts wherever it stands.
"""

import enum
import os
import re
from copy import copy
from functools import cache, cached_property
from itertools import pairwise
from typing import NamedTuple

_DEFAULT_LANGUAGE = "en"
_WORD = re.compile(r"[^\W_]+")
# Paths, code and links have words in them that say nothing about the sentence.
_NAMES = re.compile(
    r"""(?ax)
    `[^`\n]*` | \[\[[^\]\n]*\]\] | \]\([^()\s]*\)
    | (?<![\w@*-]) [\w@*-]*+ [/\\.] \w\w [\w@*/\\.-]*  # The two letters leave "e.g." in.
    | (?<!\w) [^\W_]++ _\w+
    """
)
_WORDS_BEFORE_A_PLACE = 4
_NEAR = 6  # In an unspaced language, so many characters stand for the next word or two.


class Cue(enum.Enum):
    GONE = "gone"  # The thing was taken away: "removed", "no longer".
    FORMER = "former"  # Before a name: "the old".
    MOVED_FROM = "moved_from"  # Before a name: "renamed from".
    DENIAL = "denial"  # Before a name: "there is no", "never create".
    ABSENCE = "absence"  # A denial that cannot be about something that is there.
    WENT = "went"  # After a name, and only about that name: "moved to", "no longer exists".
    AUXILIARY = "auxiliary"  # Between a name and "removed", it makes the name what was removed.
    STILL = "still"  # The thing is there, whatever else is said.
    PAST = "past"  # The sentence tells what someone did or saw.
    PRESENT = "present"  # The sentence says how things are, or what to do.
    EXAMPLE = "example"
    ELSEWHERE = "elsewhere"
    PLAN = "plan"  # The thing is yet to be made.
    LOCAL = "local"  # A run makes the thing.
    RECORD = "record"  # In a title: it tells of a piece of work.
    WORK_DONE = "work_done"  # Above a list: it holds what a piece of work touched.
    GUIDANCE = "guidance"  # In a title: it describes the project.
    UNTRACKED = "untracked"  # In a commit's subject: the file only left git.
    PUT_ASIDE = "put_aside"  # In a path: the file is only kept, and not in use.
    REVISION = "revision"
    OTHER_REPOSITORY = "other_repository"
    THIS_REPOSITORY = "this_repository"
    UNTIL = "until"  # The sentence is about how things were, although it has a present tense too.
    REPORTED = "reported"  # The words are someone else's: "according to".
    REJECTED = "rejected"  # A verdict on what follows or precedes: "wrong", "did not work".
    NAME = "name"  # The sentence is about how a file is called.
    FILE_TYPE = "file_type"  # It says what an extension says: "JavaScript".
    NEARBY = "nearby"  # It places a file by its neighbours: "next to".
    AT_THE_ROOT = "at_the_root"
    SPELT_ELSEWHERE = "spelt_elsewhere"  # Something else spells the path so: "hard-codes".
    SHUNNED = "shunned"  # At the end of a label, it rejects what follows: "Avoid".
    BY_PLACE = "by_place"  # What a tool does to a file because of where it is: "ignored".
    ONE_OF_MANY = "one_of_many"  # Before a name, it puts the name in a class: "such as".
    FOLDER = "folder"
    SAYS = "says"  # Before a name, it reports someone's words.
    CALLOUT = "callout"  # It opens a block quote that quotes nobody: "Note".
    SUBORDINATOR = "subordinator"  # It opens a clause that is not the sentence's point: "when".
    EVERYDAY = "everyday"  # These cues also name other things, as in "the user repository".
    PLACE = "place"  # Before a noun, it makes that a place: "in".
    HOLDS = "holds"  # After a noun, it does the same: "has".
    SUPPOSITION = "supposition"  # Before a constant: its value is one to try or to consider.
    STACK = "stack"  # The line or section says what the project is built with.
    KIND_OF_PROJECT = "kind_of_project"  # After a version: "a Next.js 14 app".
    JOINS_A_STACK = "joins_a_stack"  # After a version: "React 18 with Vite".
    ANOTHER_TIME = "another_time"  # The clause is about an earlier or a later version.
    BEFORE_ANOTHER_VERSION = "before_another_version"  # "since React 18"
    POINTER = "pointer"  # Before a link: "see", "related".
    FILLER = "filler"  # It may stand between a cue and the name that the cue is about.


class _Language(NamedTuple):
    script: re.Pattern[str] | None
    common: frozenset[str]
    is_unspaced: bool
    cues: dict[Cue, tuple[str, ...]]


class Words:
    """The prose of a text, ready to be searched for cues."""

    def __init__(self, text: str, latin_language: str = _DEFAULT_LANGUAGE) -> None:
        """`latin_language` is that of the text's words in the Latin script."""
        self._words = _WORD.findall(_NAMES.sub(" ", text).lower())
        self._text = f" {' '.join(self._words)} "
        self._languages = [_languages()[latin_language]]
        if not text.isascii():
            for language in _languages().values():
                if language.script and language.script.search(text):
                    self._languages.append(language)

    def has(self, *cues: Cue) -> bool:
        return any(self.count(cue) for cue in cues)

    def count(self, cue: Cue) -> int:
        return sum(
            self._text.count(phrase)
            for language in self._languages
            for phrase in language.cues[cue]
        )

    def names_a_place(self, cue: Cue) -> bool:
        """Whether it has a cue. An everyday word counts only as a place: "in the billing repo"."""
        for language in self._languages:
            cues = language.cues
            for phrase in cues[cue]:
                for before, after in pairwise(self._text.split(phrase)):
                    lead = f" {' '.join(before.split()[-_WORDS_BEFORE_A_PLACE:])} "
                    if phrase not in cues[Cue.EVERYDAY] or f" {after}".startswith(cues[Cue.HOLDS]):
                        return True
                    if any(word in lead for word in cues[Cue.PLACE]):
                        return True
        return False

    def without(self, cue: Cue) -> "Words":
        """Return the same words, with a neutral one in place of each cue."""
        rest = copy(self)
        for language in self._languages:
            for phrase in language.cues[cue]:
                rest._text = rest._text.replace(phrase, " here ")
        rest._words = rest._text.split()
        return rest

    def up_to(self, cue: Cue) -> "Words":
        """Return the words that come before the first cue."""
        rest = copy(self)
        for language in self._languages:
            for phrase in language.cues[cue]:
                rest._text = rest._text.partition(phrase)[0].rstrip() + " "
        rest._words = rest._text.split()
        return rest

    @property
    def is_only_filler(self) -> bool:
        return all(f" {word} " in self._filler for word in self._words)

    def starts_with(self, *cues: Cue) -> bool:
        """Whether a cue comes first, but for filler."""
        for language in self._languages:
            phrases = tuple(phrase for cue in cues for phrase in language.cues[cue])
            if language.is_unspaced:
                if any(phrase in self._text[: _NEAR + 1] for phrase in phrases):
                    return True
            elif any(text.startswith(phrases) for text in self._without_filler(from_the_end=False)):
                return True
        return False

    def ends_with(self, *cues: Cue) -> bool:
        """Whether a cue comes last, but for filler."""
        for language in self._languages:
            phrases = tuple(phrase for cue in cues for phrase in language.cues[cue])
            if language.is_unspaced:
                if self._text.rstrip(" 的了").endswith(phrases):
                    return True
            elif any(text.endswith(phrases) for text in self._without_filler(from_the_end=True)):
                return True
        return False

    def _without_filler(self, from_the_end: bool) -> list[str]:
        """The text, and what is left as each word of filler is taken off one of its ends."""
        words = list(self._words)
        texts = [self._text]
        end = -1 if from_the_end else 0
        while words and (f" {words[end]} " in self._filler or words[end].isdigit()):
            words.pop(end)
            texts.append(f" {' '.join(words)} ")
        return texts

    @cached_property
    def _filler(self) -> set[str]:
        return {word for language in self._languages for word in language.cues[Cue.FILLER]}


def latin_language_of(text: str, otherwise: str = _DEFAULT_LANGUAGE) -> str:
    """The language that has most of a text's words. Two words are needed to tell."""
    words = set(_WORD.findall(_NAMES.sub(" ", text).lower()))
    scores = {code: len(words & telling) for code, telling in _telling_words().items()}
    best = max([otherwise, *scores], key=scores.__getitem__)
    return best if scores[best] >= 2 else otherwise


@cache
def _telling_words() -> dict[str, frozenset[str]]:
    """Each Latin language's common words and, to tell it from English, the words of its cues."""
    telling = set(Cue) - {Cue.FILE_TYPE, Cue.NAME}  # Every language says "JSON" and "filename".
    of_cues = {
        code: {word for cue in telling for word in " ".join(language.cues[cue]).split()}
        for code, language in _languages().items()
    }
    return {
        code: language.common | (of_cues[code] - of_cues[_DEFAULT_LANGUAGE])
        for code, language in _languages().items()
        if language.script is None
    }


@cache
def _languages() -> dict[str, _Language]:
    import tomllib

    folder = os.path.dirname(__file__)
    languages = {}
    for name in sorted(name for name in os.listdir(folder) if name.endswith(".toml")):
        with open(os.path.join(folder, name), "rb") as file:
            table = tomllib.load(file)
        # Without a narrower list, any word of the past makes a fix careful.
        table.setdefault(Cue.UNTIL.value, f"{table.get('past', '')}, {table.get('former', '')}")
        is_unspaced = table.get("unspaced", False)
        edge = "" if is_unspaced else " "
        languages[name.removesuffix(".toml")] = _Language(
            re.compile(table["script"]) if "script" in table else None,
            frozenset(_phrases(table.get("common", ""))),
            is_unspaced,
            {
                cue: tuple(edge + phrase + edge for phrase in _phrases(table.get(cue.value, "")))
                for cue in Cue
            },
        )
    return languages


def _phrases(listed: str) -> list[str]:
    return [phrase.strip() for phrase in listed.split(",") if phrase.strip()]
