"""A user's regular expression, in RE2's syntax, which takes time in proportion to the line.

RE2 itself has no wheels for musl or for macOS before 15. Rust's regex crate gives the same
guarantee, and pydantic-core is the maintained package that ships it for every platform.
"""

from pydantic_core import SchemaError, SchemaValidator, core_schema

from memguard.basics.re2_syntax import PatternError, for_rust


class LinePattern:
    def __init__(self, pattern: str) -> None:
        self.pattern = pattern
        schema = core_schema.str_schema(pattern=for_rust(pattern), regex_engine="rust-regex")
        try:
            self._validator = SchemaValidator(schema)
        except SchemaError as error:
            # The lines above the last one show the rewritten pattern, which nobody typed.
            raise PatternError(str(error).splitlines()[-1].rpartition(": ")[2]) from error

    def is_found_in(self, line: str) -> bool:
        # The crate refuses a lone surrogate, which JSON from a client can hold.
        return self._validator.isinstance_python(line.encode(errors="replace").decode())
