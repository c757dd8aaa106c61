"""The checks that a note declares under `metadata.memguard.guard`. They are data, never code."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from memguard.basics.patterns import Patterns
from memguard.display.quoting import quoted
from memguard.memory.note import Note
from memguard.memory.settings import unknown

MOMENTS = ("reply", "command", "commit")
_KEYS = ("when", "forbid", "unless", "files", "examples")


class InvalidGuardError(Exception):
    """The message says what is wrong."""


class Guard(NamedTuple):
    note: Note
    when: str
    forbid: Any  # an RE2 pattern; None in a guard that forbids files
    unless: Any
    files: tuple[str, ...]

    def forbids_line(self, line: str) -> bool:
        return _finds(self.forbid, line) and not _finds(self.unless, line)

    def forbidden_line(self, text: str) -> str | None:
        """In a reply, `unless` may match anywhere; elsewhere only on the same line."""
        lines = (
            text.replace("\\\n", " ").splitlines() if self.when == "command" else text.splitlines()
        )
        if self.when == "reply" and any(_finds(self.unless, line) for line in lines):
            return None
        return next(filter(self.forbids_line, lines), None)

    @property
    def summary(self) -> str:
        forbidden = self.forbid.pattern if self.forbid else "new files"
        place = f" in {', '.join(self.files)}" if self.files else ""
        escape = f" unless {self.unless.pattern}" if self.unless else ""
        return f"{self.when}: {forbidden}{place}{escape}"


def declared_guards(note: Note) -> Iterator[tuple[int | None, Guard | InvalidGuardError]]:
    """Each guard of a note, or what is wrong with it, with its line."""
    path = ("metadata", "memguard", "guard")
    if "guard" in note.options:
        declared = note.options["guard"]
        for number, table in enumerate(declared if isinstance(declared, list) else [declared]):
            line = note.line_of(*path, str(number), "when") or note.line_of(*path)
            try:
                yield line, _guard(note, table)
            except InvalidGuardError as error:
                yield line, error
    for misplaced in (
        ("guard",),
        ("memguard", "guard"),
        ("metadata", "guard"),
        (*path[:2], "guards"),
    ):
        matter = note.document.front_matter
        if matter and "when" in str(matter.get(*misplaced)) and not matter.text(*misplaced):
            yield (
                note.line_of(*misplaced),
                InvalidGuardError("it belongs under `metadata.memguard.guard`"),
            )


def guards_of(note: Note) -> list[Guard]:
    return [guard for _, guard in declared_guards(note) if isinstance(guard, Guard)]


def reason_of(note: Note) -> str:
    """The note's Why, on one line."""
    why = re.search(
        r"(?ims)^\W{0,6}why\b[^\n:]{0,30}[:.*][* ]*(.+?)(?=\n\s*\n|\n\*\*|\Z)", note.document.body
    )
    return " ".join(why[1].split()) if why else ""


def _guard(note: Note, table: Any) -> Guard:
    if not isinstance(table, dict):
        raise InvalidGuardError("it must have the keys `when` and `forbid`")
    for key in table.keys() - _KEYS:
        raise InvalidGuardError(unknown("key", key, _KEYS))
    when, files = table.get("when"), _texts(table, "files")
    if when not in MOMENTS:
        raise InvalidGuardError("`when` must be `reply`, `command` or `commit`")
    if files and when != "commit":
        raise InvalidGuardError("`files` goes only with `when: commit`")
    if not (table.get("forbid") or files):
        raise InvalidGuardError("it needs `forbid`" + " or `files`" * (when == "commit"))
    guard = Guard(note, when, _pattern(table, "forbid"), _pattern(table, "unless"), files)
    _try_examples(guard, table.get("examples") or {})
    return guard


def _pattern(table: dict[str, Any], key: str) -> Any:
    if not table.get(key):
        return None
    if not isinstance(table[key], str):
        raise InvalidGuardError(f"`{key}` must be one pattern, in quotes; join several with `|`")
    if "\b" in table[key]:
        raise InvalidGuardError(
            f"in double quotes `\\b` is a backspace; put `{key}` in single quotes"
        )
    import re2

    options = re2.Options()
    options.case_sensitive, options.log_errors = False, False
    try:
        pattern = re2.compile(table[key].removesuffix("\n"), options)
    except re2.error as error:
        cause = quoted(error.args[0].decode(errors="replace"))
        raise InvalidGuardError(f"`{key}` is not an RE2 pattern ({cause})") from error
    if key == "forbid" and pattern.search("") and pattern.search("\x01"):
        raise InvalidGuardError("`forbid` matches every line")
    return pattern


def _try_examples(guard: Guard, examples: Any) -> None:
    if not isinstance(examples, dict) or examples.keys() - {"blocked", "allowed"}:
        raise InvalidGuardError("`examples` takes the lists `blocked` and `allowed`")
    for verdict in examples:
        for text in _texts(examples, verdict):
            is_blocked = (
                guard.forbidden_line(text) is not None
                if guard.forbid
                else Patterns(guard.files).match(text)
            )
            if is_blocked != (verdict == "blocked"):
                raise InvalidGuardError(f"its example {quoted(text)} is not {verdict}")


def _texts(table: dict[str, Any], key: str) -> tuple[str, ...]:
    value = table.get(key) or []
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise InvalidGuardError(f"`{key}` must be a list of strings")
    return tuple(texts)


def _finds(pattern: Any, line: str) -> bool:
    return (
        pattern is not None and pattern.search(line.encode(errors="replace").decode()) is not None
    )
