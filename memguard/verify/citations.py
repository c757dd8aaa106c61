"""Fingerprints lines of code, and finds them again however the file is laid out."""

import re
import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, lru_cache
from hashlib import sha256
from typing import NamedTuple

from memguard.system import for_git
from memguard.text import regex

NO_HASH = "-"
_CONTEXT = 6  # In tokens, on each side.
_DISTINCTIVE = 8  # Text with fewer words may well turn up elsewhere by chance.
# A string on one line is one token, as its white space matters.
_TOKEN = regex(r"""\w+|"(?:\\.|[^"\\]){0,300}"(?!\w)|'(?:\\.|[^'\\]){0,300}'(?!\w)|\S""")
_WRAPPED_IN_PARENTHESES = frozenset({"=", "return", "import", "if", "elif", "while", "assert"})


class Citation(NamedTuple):
    """The fingerprint of some lines. The counts keep a twin from standing in for them."""

    path: str
    size: int  # In tokens.
    anchor: str  # The checksum of the longest token, which says where to look.
    offset: int  # Of that token.
    text: str
    text_count: int  # How often the file had it as whole lines.
    context: str  # The hash of the text with the tokens around it.
    context_count: int
    parent: str  # Of a short text: the hash of the line that it is indented under.
    parent_count: int = 0
    has_copies: bool = False  # Whether another file had it too.


def short_hash(words: list[str]) -> str:
    return sha256(" ".join(words).encode(errors="surrogatepass")).hexdigest()[:12]


def anchors_in(raw: bytes) -> set[str]:
    """Returns the anchors that a file may have. That is quicker than to build its `Source`."""
    tokens = set().union(*map(_TOKEN.findall, _lines_of(raw)))
    return {_anchor(_respelt(token)) for token in tokens}


@lru_cache(maxsize=64)
def source_of(raw: bytes) -> "Source":
    return Source(raw)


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

    def cite(self, path: str, span: range) -> Citation:
        words = self.words(span)
        longest = max(words, key=len)
        is_short = len(re.findall(r"\w+", " ".join(words))) < _DISTINCTIVE
        parents = self.parents_of(span) if is_short else ()
        text, context = short_hash(words), self._context(span)
        parent = short_hash([parents[-1]]) if parents else NO_HASH
        anchor, offset = _anchor(longest), words.index(longest)
        citation = Citation(path, len(span), anchor, offset, text, 0, context, 0, parent)
        as_lines, in_context = self._matches(citation)
        return citation._replace(
            text_count=max(len(as_lines), 1),
            context_count=len(in_context),
            parent_count=len(self._under_its_parent(citation, as_lines)),
        )

    def find(self, citation: Citation) -> range | None:
        """Returns where the cited text is in the file that it was cited in."""
        as_lines, in_context = self._matches(citation)
        if len(in_context) >= citation.context_count > 0:
            return in_context[0]
        own = self._under_its_parent(citation, as_lines)
        return own[0] if len(own) >= citation.parent_count > 0 else None

    def under_a_new_parent(self, citation: Citation) -> list[range]:
        """Returns where the cited text may be, if the line that it stood under was renamed."""
        as_lines, _ = self._matches(citation)
        if len(as_lines) < citation.text_count:
            return []
        is_there = any(short_hash([_name_of(line)]) == citation.parent for line in self.lines)
        return [] if is_there else as_lines

    def copies(self, citation: Citation) -> list[range]:
        """Returns where the cited text is in another file."""
        as_lines, in_context = self._matches(citation)
        return list(dict.fromkeys(in_context + self._under_its_parent(citation, as_lines)))

    def _occurrences(self, citation: Citation) -> list[range]:
        """Returns each span with the cited tokens, even within a line."""
        starts = (place - citation.offset for place in self._places.get(citation.anchor, ()))
        spans = (range(start, start + citation.size) for start in starts if start >= 0)
        whole = (span for span in spans if span.stop <= len(self.tokens))
        return [span for span in whole if short_hash(self.words(span)) == citation.text]

    def settings_of(
        self, shapes: Mapping[str, Iterable[tuple[str, str]]], texts: Collection[str]
    ) -> Counter[tuple[str, str, bool, tuple[str, ...]]]:
        """Returns all that `find` asks of each occurrence of some texts, which are hashes.

        `shapes` has their sizes and offsets, by anchor.
        """
        spans = {
            range(place - int(offset), place - int(offset) + int(size))
            for anchor, places in self._places.items()
            for size, offset in shapes.get(anchor, ())
            for place in places
        }
        whole = (span for span in spans if 0 <= span.start < span.stop <= len(self.tokens))
        return Counter(
            (text, self._context(span), self._is_whole_lines(span), self.parents_of(span))
            for span in whole
            if (text := short_hash(self.words(span))) in texts
        )

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        """The indexes of the tokens, by their anchors."""
        anchors = {token: _anchor(token) for token in set(self.tokens)}
        places: dict[str, list[int]] = {}
        for index, token in enumerate(self.tokens):
            places.setdefault(anchors[token], []).append(index)
        return places

    def _matches(self, citation: Citation) -> tuple[list[range], list[range]]:
        """Returns the occurrences that are whole lines, and those that have the same context.

        Joining lines changes no context, whereas adding to a line does.
        """
        spans = self._occurrences(citation)
        as_lines = [span for span in spans if self._is_whole_lines(span)]
        return as_lines, [span for span in spans if self._context(span) == citation.context]

    def _is_whole_lines(self, span: range) -> bool:
        return self.span_of(self.lines_of(span)) == span

    def parents_of(self, span: range) -> tuple[str, ...]:
        return self._parents[self._line_of[span.start]]

    def _context(self, span: range) -> str:
        return short_hash(self.words(self.widened(span)))

    def _under_its_parent(self, citation: Citation, spans: list[range]) -> list[range]:
        def has_parent(span: range) -> bool:
            return any(short_hash([name]) == citation.parent for name in self.parents_of(span))

        return spans if citation.parent == NO_HASH else list(filter(has_parent, spans))

    @cached_property
    def _parents(self) -> list[tuple[str, ...]]:
        """For each line, the first words of the lines that it is indented under."""
        parents = []
        enclosing: dict[int, str] = {}
        for line in map(str.expandtabs, self.lines):
            text = line.lstrip()
            # A line such as `) -> int:` or `{` goes on with the one above it.
            is_a_start = bool(text) and text[0] not in ")]{}#/*"
            if is_a_start:
                indent = len(line) - len(text)
                enclosing = {outer: name for outer, name in enclosing.items() if outer < indent}
            parents.append(tuple(enclosing.values()))
            if is_a_start:
                enclosing[indent] = _name_of(text)
        return parents


def _name_of(line: str) -> str:
    return " ".join(re.findall(r"\w+", line.partition("(")[0])[:4])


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
            tokens.append(_respelt(word) if word[0] in "'0" else word)
            line_of.append(number)
    return tokens, line_of


def _wraps(tokens: list[str], parenthesis: int) -> bool:
    is_comparison = tokens[parenthesis - 2] in "=!<>"
    return tokens[parenthesis - 1] in _WRAPPED_IN_PARENTHESES and not is_comparison


def _respelt(token: str) -> str:
    """Spells a hexadecimal number or a string in one way. To a shell, `'$x'` is not `"$x"`."""
    if token.startswith(("0x", "0X")):
        return token.lower()
    is_string = token[0] == "'" and len(token) > 1
    return f'"{token[1:-1]}"' if is_string and "$" not in token[:-2] else token


def _anchor(token: str) -> str:
    return f"{zlib.crc32(for_git(token)) & 0xFFFF:04x}"
