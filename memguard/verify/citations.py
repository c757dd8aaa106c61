"""Fingerprints lines of code, and finds them again however the file is laid out."""

import re
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import NamedTuple

from memguard.system import for_git
from memguard.text import regex

_CONTEXT = 6  # In tokens, on each side.
# White space matters in a string, and in a shell's `$DIR/` and `--flag`, so each is one token.
_TOKEN = regex(
    r"""\$\w+/|(?:--)?\w+|"(?:\\.|[^"\\]){0,300}"(?!\w)|'(?:\\.|[^'\\]){0,300}'(?!\w)|\S"""
)
_WRAPPED_IN_PARENTHESES = frozenset({"=", "return", "import", "if", "elif", "while", "assert"})
_SECTION = regex(r"""\[+[\w."' -]+\]+\s*$""")
_OPENS_A_BLOCK = regex(r":\s*(?:#.*)?$")
_BRACE_BEFORE_A_WORD = regex(r"^\} ?(?=\w)")  # As in `} else {`.
# What tells a block from its siblings: its condition, or else its name, with any receiver before it
# and any route or title after it. `try` and `return` have neither.
_NAME = regex(
    r"""(?:else if|if|elif|for|while|with)\b[^#]*"""
    r"""|(?!(?:try|return)\b)(?:func \(.*?\))?[^(\[{=#]*(?:\(\s*["'`][^"'`]*)?|"""
)


class Citation(NamedTuple):
    """The fingerprint of some lines, and hashes of their setting, which tell them from a twin."""

    text: str  # The checksum and position of the longest token, the size, and the hash.
    context: str  # The tokens around it.
    parent: str  # The innermost definition, branch, key or section that it is in.
    parents: str  # All of those.
    twins: int  # How often the file had it in that setting.
    has_copies: bool  # Whether another file had it too.
    path: str


def short_hash(words: Iterable[str]) -> str:
    return sha256(" ".join(words).encode(errors="surrogatepass")).hexdigest()[:12]


def anchor_of(text: str) -> str:
    """Returns the part of a fingerprint that says where to look."""
    return text[:4]


def anchors_in(raw: bytes) -> set[str]:
    """Returns the anchors that a file may have. That is quicker than to build its `Source`."""
    tokens = set().union(*map(_TOKEN.findall, _lines_of(raw)))
    return {_checksum(_requoted(token)) for token in tokens}


class Source:
    """A file as tokens, less what formatters add and remove. A span is a range of tokens."""

    def __init__(self, raw: bytes) -> None:
        self.lines = _lines_of(raw)
        self.tokens, self._line_of = _tokenize(self.lines)

    def span_of(self, lines: range) -> range:
        """Returns the tokens on some lines, which count from 0, without a final comma."""
        start, stop = (bisect_left(self._line_of, line) for line in (lines.start, lines.stop))
        return range(start, stop - (self.tokens[stop - 1 : stop] == [","]))

    def lines_of(self, span: range) -> range:
        return range(self._line_of[span.start], self._line_of[span.stop - 1] + 1)

    def widened(self, span: range) -> range:
        """Returns a span with its context."""
        return range(max(span.start - _CONTEXT, 0), min(span.stop + _CONTEXT, len(self.tokens)))

    def words(self, span: range) -> list[str]:
        return self.tokens[span.start : span.stop]

    def parents_of(self, span: range) -> tuple[str, ...]:
        return self.parents[self._line_of[span.start]]

    def context_of(self, span: range) -> str:
        return short_hash(self.words(self.widened(span)))

    def cite(self, path: str, span: range) -> Citation:
        words, parents = self.words(span), self.parents_of(span)
        longest = max(words, key=len)
        text = f"{_checksum(longest)}-{words.index(longest)}-{len(span)}-{self._hash(span)}"
        setting = self.context_of(span), short_hash(parents[-1:]), short_hash(parents)
        citation = Citation(text, *setting, 1, False, path)
        return citation._replace(twins=len(self.matches(citation)))

    def occurrences(self, text: str) -> Iterator[tuple[range, tuple[str, ...]]]:
        """Yields each span with a fingerprint, and the hashes of its setting, the strictest first.

        Whole lines are known by their parents. Part of a line is known by its context, which
        stays the same when lines are joined, but not when something is added.
        """
        anchor, offset, size, hashed = text.split("-")
        for place in self.anchors.get(anchor, ()):
            span = range(place - int(offset), place - int(offset) + int(size))
            if span.start < 0 or span.stop > len(self.tokens) or self._hash(span) != hashed:
                continue
            if self.span_of(self.lines_of(span)) == span:
                parents = self.parents_of(span)
                yield span, tuple(map(short_hash, (parents, parents[-1:], ())))
            else:
                yield span, (self.context_of(span),)

    def matches(self, citation: Citation) -> list[range]:
        """Returns the cited text in its own setting. One that has its context too comes first."""
        own = (citation.parents, citation.context)
        spans = (span for span, setting in self.occurrences(citation.text) if setting[0] in own)
        return sorted(spans, key=lambda span: self.context_of(span) != citation.context)

    def find(self, citation: Citation) -> range | None:
        """Returns where the cited text is. If one of several twins is gone, it may be that one."""
        spans = self.matches(citation)
        return spans[0] if len(spans) >= citation.twins else None

    def copies(self, citation: Citation) -> list[range]:
        """Returns the cited text in another file, where only its innermost parent must match."""
        own = {citation.parent, citation.context}
        return [span for span, setting in self.occurrences(citation.text) if own & {*setting}]

    def _hash(self, span: range) -> str:
        ends = (f"{at - span.start}<{self._dedents[at]}" for at in span[1:] if at in self._dedents)
        return short_hash([*self.words(span), *ends])

    @cached_property
    def anchors(self) -> dict[str, list[int]]:
        """The indexes of the tokens, by their checksums."""
        checksums = {token: _checksum(token) for token in set(self.tokens)}
        places: dict[str, list[int]] = {}
        for index, token in enumerate(self.tokens):
            places.setdefault(checksums[token], []).append(index)
        return places

    @cached_property
    def parents(self) -> list[tuple[str, ...]]:
        """For each line, the names of its `[section]` and of the lines it is indented under."""
        parents = []
        enclosing: dict[int, str] = {}
        starts: dict[int, int] = {}
        for number, line in enumerate(map(str.expandtabs, self.lines)):
            text = line.lstrip()
            indent = -1 if _SECTION.match(line) else len(line) - len(text)
            outer = {depth: name for depth, name in enclosing.items() if depth < indent}
            parents.append(tuple(filter(None, outer.values())))
            # A line such as `) -> int:` or `{` goes on with the one above it.
            if text.startswith(")") and indent in starts:
                text = " ".join(self.lines[starts.pop(indent) : number + 1]).lstrip()
            text = _BRACE_BEFORE_A_WORD.sub("", text)
            if text and text[0] not in ")]{}#/*":
                name = text if indent < 0 else _NAME.findall(text)[0]
                enclosing = outer | {indent: " ".join(re.findall(r"\w+|[!<>]", name))}
                starts[indent] = number
        return parents

    @cached_property
    def _dedents(self) -> dict[int, int]:
        """How many blocks end before a token. As in Python and YAML, a colon starts one."""
        dedents, blocks, previous = {}, [0], ""
        for number, line in enumerate(map(str.expandtabs, self.lines)):
            text = line.lstrip(" -")
            if text and text[0] not in "#/*":
                indent = len(line) - len(text)
                if ended := sum(block > indent for block in blocks):
                    dedents[bisect_left(self._line_of, number)] = ended
                    del blocks[-ended:]
                elif indent > blocks[-1] and _OPENS_A_BLOCK.search(previous):
                    blocks.append(indent)
                previous = line
        return dedents


source_of = lru_cache(maxsize=64)(Source)


def _lines_of(raw: bytes) -> list[str]:
    """Returns the lines of a text file. A binary file has one, which is empty."""
    text = "" if b"\0" in raw else raw.decode("utf-8-sig", errors="surrogateescape")
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n")


def _tokenize(lines: list[str]) -> tuple[list[str], list[int]]:
    """Returns the tokens, and the line of each.

    Left out are a semicolon or backslash at the end of a line, a trailing comma, and parentheses
    around all that is assigned, returned, imported or tested.
    """
    tokens: list[str] = []
    line_of: list[int] = []
    opened: list[int] = []
    for number, line in enumerate(lines):
        words = _TOKEN.findall(line.rstrip().rstrip(";\\"))
        for place, word in enumerate(words):
            if word == "(":
                opened.append(len(tokens))
            elif word in ")]}":
                is_a_tuple_of_one = word == ")" and place > 0
                if tokens and tokens[-1] in ",;" and not is_a_tuple_of_one:
                    del tokens[-1], line_of[-1]
                start = opened.pop() if word == ")" and opened else 0
                if start and words[place + 1 : place + 3] in ([], [":"]) and _wraps(tokens, start):
                    del tokens[start], line_of[start]
                    continue
            tokens.append(_requoted(word) if word[0] == "'" else word)
            line_of.append(number)
    return tokens, line_of


def _wraps(tokens: list[str], parenthesis: int) -> bool:
    is_comparison = tokens[parenthesis - 2] in "=!<>"
    return tokens[parenthesis - 1] in _WRAPPED_IN_PARENTHESES and not is_comparison


def _requoted(token: str) -> str:
    """Gives a string double quotes. To a shell, though, `'$x'` is not `"$x"`."""
    is_string = token[0] == "'" and len(token) > 1
    return f'"{token[1:-1]}"' if is_string and "$" not in token[:-2] else token


def _checksum(token: str) -> str:
    return f"{zlib.crc32(for_git(token)) & 0xFFFF:04x}"
