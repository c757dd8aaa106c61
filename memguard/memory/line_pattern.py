"""A user's regular expression, in RE2's syntax, which takes time in proportion to the line.

RE2 itself has no wheels for musl or for macOS before 15. Rust's regex crate gives the same
guarantee, and pydantic-core is the maintained package that ships it for every platform.
"""

from pydantic_core import SchemaError, SchemaValidator, core_schema

from memguard.memory.re2_syntax import PatternError, PatternTooLargeError, classes_in, for_rust

# Most kinds of character are among these, so a pattern that is too large is refused at the start.
_SAMPLE = "".join(map(chr, range(0x80, 0x20000, 101)))


class LinePattern:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        self._matcher: _Matcher | _MatcherWithStandIns
        try:
            self._matcher = _Matcher(for_rust(pattern))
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
        self._classes = [_Matcher(written) for written in classes_in(pattern)]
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
        return _Matcher(for_rust(self._pattern, only="".join(self._stand_in_by_kind.values())))
