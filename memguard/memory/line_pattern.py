"""A user's regular expression, in RE2's syntax, which takes time in proportion to the line.

RE2 itself has no wheels for musl or for macOS before 15. Rust's regex crate gives the same
guarantee, and pydantic-core is the maintained package that ships it for every platform.

The two syntaxes look alike and differ in many details. In RE2 the classes for digits, words and
spaces are ASCII, a brace that starts no count is text, and a bracket or `&&` within a class is
text. So the pattern is rewritten with every character as its number.
"""

import re
import sys

from pydantic_core import SchemaError, SchemaValidator, core_schema

from memguard.errors import MemguardError
from memguard.text import regex

# Most kinds of character are among these, so a pattern that is too large is refused at the start.
_SAMPLE = "".join(map(chr, range(0x80, 0x20000, 101)))

_MOST_REPEATS = 1000
_SURROGATES = range(0xD800, 0xE000)
_NOTHING = "[a&&b]"

_NUMBER = "(?:0|[1-9][0-9]{0,8})"
_REPEAT = regex(rf"([*+?]|\{{({_NUMBER})(?:,({_NUMBER})?)?\}})\??")
_FLAGS = regex(r"\(\?([imsU]*)(?:-([imsU]+))?([:)])")
_GROUP = regex(r"\((?:\?P?<\w+>|(?!\?))")
_QUOTED = regex(r"\\Q(.*?)(?:\\E|\Z)", re.DOTALL)
_SYMBOL = regex(r"[.^$]|\\[AzbBC]")
_PERL_CLASS = regex(r"\\([dswDSW])")
_UNICODE_CLASS = regex(r"\\([pP])(?:\{(\^?)([A-Z][A-Za-z_]*)\}|([A-Z]))")
_POSIX_CLASS = regex(r"\[:\^?(.*?):\]", re.DOTALL)
_CLASS_START = regex(r"\[\^?")
_CLASS_END = regex(r"\]")
_RANGE_DASH = regex(r"-(?=[^\]])")
_OCTAL = regex(r"\\(0[0-7]{0,2}|[1-7][0-7]{1,2})")
_HEXADECIMAL = regex(r"\\x(?:\{([0-9A-Fa-f]+)\}|([0-9A-Fa-f]{2}))")
_CONTROL = regex(r"\\([aftnrv])")
_CHARACTER = regex(r"([^\\])|\\([\x00-/:-@\[-`{-\x7f])")
_BAR = regex(r"\|")
_GROUP_END = regex(r"\)")

_SYMBOLS = {r"\b": r"(?-u:\b)", r"\B": r"(?-u:\B)", r"\C": "(?s:.)"}
_PERL_CLASSES = {"d": "0-9", "s": r"\t\n\f\r ", "w": "0-9A-Za-z_"}
_UNICODE_CLASSES = {"C": r"[\p{C}--\p{Cn}]", "Cs": _NOTHING}
_CONTROLS = {"a": "\a", "f": "\f", "t": "\t", "n": "\n", "r": "\r", "v": "\v"}
_POSIX_NAMES = (
    "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit".split()
)


class LinePattern:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self._matcher: _Matcher | _MatcherWithStandIns
        try:
            self._matcher = _Matcher(_Reader(pattern).read())
        except PatternTooLargeError:
            self._matcher = _MatcherWithStandIns(pattern)

    def is_found_in(self, line: str) -> bool:
        # The crate refuses a lone surrogate, which JSON from a client can hold.
        return self._matcher.is_found_in(line.encode(errors="replace").decode())


class _Matcher:
    def __init__(self, rust_pattern: str) -> None:
        schema = core_schema.str_schema(pattern=rust_pattern, regex_engine="rust-regex")
        try:
            self._validator = SchemaValidator(schema)
        except SchemaError as error:
            # The lines above the last one show the rewritten pattern, which nobody typed.
            cause = str(error).splitlines()[-1].rpartition(": ")[2]
            if "exceeds size limit" in cause:
                raise PatternTooLargeError("the pattern repeats too much") from error
            if "number of nested" in cause:
                raise PatternTooLargeError("the groups of the pattern nest too deeply") from error
            raise PatternError(cause) from error

    def is_found_in(self, line: str) -> bool:
        return self._validator.isinstance_python(line)


class _MatcherWithStandIns:
    r"""Runs a pattern such as `\pL{300}`, which RE2 takes and the crate finds too large.

    The crate compiles all of Unicode's letters anew for each repeat, and pydantic-core has no way
    to raise its limit. But a pattern cannot tell apart two characters that are in the same of its
    classes. So the first one of a kind stands in for the others in each line, and the Unicode
    classes are cut down to ASCII and those few.
    """

    def __init__(self, pattern: str) -> None:
        self._pattern = pattern
        reader = _Reader(pattern)
        reader.read()
        self._classes = [_Matcher(written) for written in reader.classes]
        self._stand_in_by_kind: dict[tuple[bool, ...], str] = {}
        self._translation: dict[int, str] = {}
        self._learn(pattern + _SAMPLE)
        self._matcher = self._compile()

    def is_found_in(self, line: str) -> bool:
        known = len(self._stand_in_by_kind)
        self._learn(line)
        if len(self._stand_in_by_kind) > known:
            self._matcher = self._compile()
        return self._matcher.is_found_in(line.translate(self._translation))

    def _learn(self, text: str) -> None:
        for character in set(text.encode(errors="replace").decode()):
            if character.isascii() or ord(character) in self._translation:
                continue
            kind = tuple(members.is_found_in(character) for members in self._classes)
            self._translation[ord(character)] = self._stand_in_by_kind.setdefault(kind, character)

    def _compile(self) -> _Matcher:
        return _Matcher(
            _Reader(self._pattern, only="".join(self._stand_in_by_kind.values())).read()
        )


class PatternError(MemguardError):
    """A pattern is malformed. The message says how, and holds text from the pattern."""


class PatternTooLargeError(PatternError):
    """The pattern is well formed, but more than the crate will compile."""


class _Group:
    def __init__(self, flags: set[str]) -> None:
        self.flags = flags
        self.finished_branches: list[str] = []
        self.items: list[str] = []

    def add(self, item: str) -> None:
        self.items.append(self.with_flags(item))

    def with_flags(self, item: str) -> str:
        # Being greedy or lazy changes which text matches, but not whether any does.
        flags = "".join(sorted(self.flags - {"U"}))
        return f"(?{flags}:{item})"

    def start_branch(self) -> None:
        self.finished_branches.append("".join(self.items))
        self.items = []

    def written(self) -> str:
        return "(?:" + "|".join([*self.finished_branches, "".join(self.items)]) + ")"


class _Reader:
    """Rewrites a pattern for the crate. It ignores case unless its own flags say otherwise.

    With `only`, a Unicode class need not match more than ASCII and those characters.
    """

    def __init__(self, pattern: str, only: str | None = None) -> None:
        self.pattern = pattern
        self.only = only
        self.classes: set[str] = set()  # Each class and single character, once read.
        self.position = 0
        self.groups = [_Group({"i"})]

    def read(self) -> str:
        while self.position < len(self.pattern):
            if repeat := self._take(_REPEAT):
                self._repeat(repeat)
            elif not self._read_structure():
                self._read_item()
        if len(self.groups) > 1:
            raise PatternError(f"missing ): {self.pattern}")
        return self.groups[0].written()

    def _take(self, form: re.Pattern[str]) -> re.Match[str] | None:
        found = form.match(self.pattern, self.position)
        if found:
            self.position = found.end()
        return found

    def _error_here(self, problem: str) -> PatternError:
        return PatternError(f"{problem}: {self.pattern[self.position :]}")

    def _repeat(self, repeat: re.Match[str]) -> None:
        items = self.groups[-1].items
        if not items:
            raise PatternError(f"nothing to repeat: {repeat[0]}")
        if second := self._take(_REPEAT):
            raise PatternError(f"bad repetition operator: {repeat[0]}{second[0]}")
        counts = [int(count) for count in repeat.groups()[1:] if count]
        if counts != sorted(counts) or any(count > _MOST_REPEATS for count in counts):
            raise PatternError(f"invalid repetition size: {repeat[0]}")
        items[-1] = f"(?:{items[-1]}{repeat[1]})"

    def _read_structure(self) -> bool:
        """Reads a bar, a parenthesis or flags, if one of them is next."""
        group = self.groups[-1]
        if self._take(_BAR):
            group.start_branch()
        elif self._take(_GROUP):
            self.groups.append(_Group(group.flags))
        elif change := self._take(_FLAGS):
            flags = (group.flags | set(change[1])) - set(change[2] or "")
            if change[3] == ":":
                self.groups.append(_Group(flags))
            else:
                group.flags = flags
        elif self._take(_GROUP_END):
            if len(self.groups) == 1:
                raise PatternError(f"unexpected ): {self.pattern}")
            self.groups.pop()
            self.groups[-1].items.append(group.written())
        elif self.pattern.startswith("(?", self.position):
            raise self._error_here("no look-around or other such group")
        else:
            return False
        return True

    def _read_item(self) -> None:
        if text := self._take(_QUOTED):
            for character in text[1]:
                self._add_class(_range(ord(character), ord(character)))
        elif symbol := self._take(_SYMBOL):
            self.groups[-1].add(_SYMBOLS.get(symbol[0], symbol[0]))
        elif start := self._take(_CLASS_START):
            self._add_class(f"{start[0]}{self._members_of_class()}]")
        elif named := self._named_class():
            self._add_class(named)
        else:
            number = self._character()
            self._add_class(_range(number, number))

    def _add_class(self, written: str) -> None:
        group = self.groups[-1]
        self.classes.add(group.with_flags(written))
        if self.only is not None and r"\p{" in written:
            others = "".join(_range(number, number) for number in map(ord, self.only))
            written = f"[{written}&&[[:ascii:]{others}]]"
        group.add(written)

    def _members_of_class(self) -> str:
        members: list[str] = []
        # A closing bracket that comes first is a member.
        while not (members and self._take(_CLASS_END)):
            if self.position == len(self.pattern):
                raise PatternError(f"missing ]: {self.pattern}")
            members.append(self._posix_class() or self._named_class() or self._range_in_class())
        return "".join(members)

    def _posix_class(self) -> str | None:
        found = self._take(_POSIX_CLASS)
        if found is None:
            return None
        if found[1] not in _POSIX_NAMES:
            raise PatternError(f"unknown class: {found[0]}")
        return f"[{found[0]}]"

    def _named_class(self) -> str | None:
        if perl := self._take(_PERL_CLASS):
            members, is_negated = _PERL_CLASSES[perl[1].lower()], perl[1].isupper()
        elif unicode := self._take(_UNICODE_CLASS):
            name = unicode[3] or unicode[4]
            members = _UNICODE_CLASSES.get(name, rf"\p{{{name}}}")
            is_negated = (unicode[1] == "P") != (unicode[2] == "^")
        else:
            return None
        return f"[^{members}]" if is_negated else f"[{members}]"

    def _range_in_class(self) -> str:
        start = self.position
        first = self._character()
        last = self._character() if self._take(_RANGE_DASH) else first
        if last < first:
            raise PatternError(f"invalid range: {self.pattern[start : self.position]}")
        return _range(first, last)

    def _character(self) -> int:
        if plain := self._take(_CHARACTER):
            return ord(plain[1] or plain[2])
        if control := self._take(_CONTROL):
            return ord(_CONTROLS[control[1]])
        if octal := self._take(_OCTAL):
            return int(octal[1], 8)
        hexadecimal = self._take(_HEXADECIMAL)
        if hexadecimal is None:
            raise self._error_here("invalid escape sequence")
        number = int(hexadecimal[1] or hexadecimal[2], 16)
        if number > sys.maxunicode:
            raise PatternError(f"no such character: {hexadecimal[0]}")
        return number


def _range(first: int, last: int) -> str:
    """Returns a class of these characters, less the surrogates, which the crate refuses."""
    if first in _SURROGATES:
        first = _SURROGATES.stop
    if last in _SURROGATES:
        last = _SURROGATES.start - 1
    return rf"[\x{{{first:x}}}-\x{{{last:x}}}]" if first <= last else _NOTHING
