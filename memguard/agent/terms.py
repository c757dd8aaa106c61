"""Turns a query into the terms to look for. They are substrings, so any script or path works."""

import os
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import snowballstemmer

_MOST_TERMS = 32
_LONGEST_QUERY = 2000
_LONGEST_WORD = 40  # Anything longer is no word of a language, and has no stem.
_SHORT_ROOT = 4  # A root up to this length matches only where a word starts.
_PART_OF_A_WORD = 0.3  # What "pay" counts for in "payload", where "paying" counts for 1.
_UNSPACED = "[\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af]"  # Thai, Lao, Chinese, Japanese and Korean.
# The letters of each language whose words are stemmed.
_ALPHABETS = {"english": "a-z", "russian": "а-я"}
_STOP_WORDS = frozenset(
    """
    a about am an and any are as at be because been being both but by can could did do does doing
    each for from had has have having he her here him his how i if in into is it its itself just may
    me might more most must my no nor not of on or other our ours own shall she should so some such
    than that the their them then there these they this those through to too us very was we were
    what when whenever where whether which while who whom whose why will with would you your
    can't didn't doesn't don't i'm isn't it's what's won't
    """.split()
)


class Term(NamedTuple):
    pattern: re.Pattern[str]  # It is for folded text.
    language: str = ""  # With a language, the pattern finds a word's root and whatever follows it.
    stem: str = ""

    def count_in(self, text: str) -> float:
        """Another form of the word counts in full, and a longer word that holds it counts less."""
        found = self.pattern.findall(text)
        if not self.language:
            return len(found)
        forms = [word for word in found if _stem(word, self.language) == self.stem]
        return len(forms) + _PART_OF_A_WORD * (len(found) - len(forms))


def terms_of(query: str) -> list[Term]:
    words = list(map(_bare, folded(query[:_LONGEST_QUERY]).split()))
    # A query of nothing but stop words is meant as it stands.
    telling = [word for word in words if word.replace("’", "'") not in _STOP_WORDS] or words
    terms: list[Term] = []
    for word in telling:
        if re.search(_UNSPACED, word):
            pieces = [word, *_pairs_of_characters(word)]
            terms += [Term(re.compile(re.escape(piece))) for piece in pieces]
        else:
            terms.append(_term_of_word(re.sub(r"(?<=\w)['’]s$", "", word)))
    return list(dict.fromkeys(terms))[:_MOST_TERMS]


def folded(text: str) -> str:
    """The text without case and accents."""
    if text.isascii():
        return text.lower()
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold()


def _bare(typed: str) -> str:
    """Without the punctuation of the sentence around it. A leading dot belongs to a file's name."""
    return typed.lstrip("\"'`?!,;:()").rstrip("\"'`?!,;:().。") or typed


def _pairs_of_characters(word: str) -> Iterator[str]:
    """In text without spaces, two neighbouring characters are the nearest thing to a word."""
    for run in re.findall(f"{_UNSPACED}{{3,}}", word):
        for start in range(len(run) - 1):
            yield run[start : start + 2]


def _term_of_word(word: str) -> Term:
    """An identifier or a path is looked for as it is."""
    for language, letters in _ALPHABETS.items():
        if re.fullmatch(f"[{letters}]+", word):
            stem = _stem(word, language)
            ending = f"[{letters}]{{0,{_LONGEST_WORD}}}"
            return Term(re.compile(_pattern_of(_root(word, stem)) + ending), language, stem)
    return Term(re.compile(_pattern_of(word)))


def _root(word: str, stem: str) -> str:
    """What the forms of a word start with: "polic" for "policies", and "mak" for "make"."""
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
