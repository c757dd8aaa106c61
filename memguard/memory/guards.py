"""The checks that a note declares under `metadata.memguard.guard`. They are data, never code."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from memguard.clients.catalog import STORE_PARENTS
from memguard.clients.claude.subagents import folder_of_agent
from memguard.display.quoting import quoted
from memguard.memory.note import Note
from memguard.memory.retired import is_in_archive, is_marked_as_retired
from memguard.memory.settings import unknown
from memguard.patterns import Patterns
from memguard.text import regex

if TYPE_CHECKING:
    from memguard.memory.line_pattern import LinePattern
    from memguard.memory.repository import Repository

MOMENTS = ("reply", "command", "commit")
_KEYS = ("when", "forbid", "unless", "files", "examples")
_PLACE = ("metadata", "memguard", "guard")
_WRONG_PLACES = (
    ("guard",),
    ("memguard", "guard"),
    ("metadata", "guard"),
    ("metadata", "memguard", "guards"),
)
_PACKAGE = regex(rf"(.+/)(?:{'|'.join(map(re.escape, STORE_PARENTS))})/")
_SUBAGENT = regex(r"(?:^|/)\.claude/agent-memory(?:-local)?/([^/]+)/")


class InvalidGuardError(Exception):
    """A guard is malformed. The message says how."""


class Guard(NamedTuple):
    note: Note
    when: str
    forbid: "LinePattern | None"  # A guard that forbids files has none.
    unless: "LinePattern | None"
    files: tuple[str, ...]

    @property
    def package(self) -> str:
        """The folder that the guard binds, with a last slash; "" is the whole repository."""
        found = _PACKAGE.match(self.note.path)
        return found[1] if found else ""

    @property
    def subagent(self) -> str:
        """The memory folder of the one subagent that the guard binds; "" is everybody."""
        found = _SUBAGENT.search(self.note.path)
        return found[1] if found else ""

    def binds(self, agent_type: str, folders: Iterable[str]) -> bool:
        """Whether it holds for an agent that works in these folders of the repository.

        `agent_type` is the client's name for a subagent, and "" in the main conversation.
        """
        if self.subagent and self.subagent != folder_of_agent(agent_type):
            return False
        return any(f"{folder}/".startswith(self.package) for folder in folders)

    def covers(self, paths: Iterable[str]) -> list[str]:
        """Returns the paths that `files` names, from the package or from the repository root."""
        patterns = Patterns(self.files or ["*"])
        package = self.package
        return [
            path
            for path in paths
            if path.startswith(package)
            and (patterns.match(path.removeprefix(package)) or patterns.match(path))
        ]

    def forbids_line(self, line: str) -> bool:
        return _finds(self.forbid, line) and not _finds(self.unless, line)

    def forbidden_line(self, text: str) -> str | None:
        """Returns the first forbidden line. In a reply, `unless` may match on any line."""
        if self.when == "command":
            text = text.replace("\\\n", " ")
        lines = text.splitlines()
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
    """Yields each guard of a note, or what is wrong with it, with its line."""
    matter = note.document.fields
    if matter is None or "guard" not in note.document.text:
        return
    if "guard" in note.options:
        declared = note.options["guard"]
        tables = declared if isinstance(declared, list) else [declared]
        for number, table in enumerate(tables):
            line = note.line_of(*_PLACE, str(number), "when") or note.line_of(*_PLACE)
            try:
                yield line, _guard(note, table)
            except InvalidGuardError as error:
                yield line, error
    for place in _WRONG_PLACES:
        if "when" in str(matter.get(*place)) and not matter.text(*place):
            misplaced = InvalidGuardError("it belongs under `metadata.memguard.guard`")
            yield note.line_of(*place), misplaced


def all_guards(repo: "Repository", paths: Collection[str] | None = None) -> list[Guard]:
    """Returns the guards that hold; with `paths`, in the stores of those files.

    Only a mark or a place turns a guard off, never wording.
    """
    guards = []
    for store, note in repo.focus_on(paths).notes():
        if not note.options:
            continue
        path = store.relative(note.path)
        is_put_away = is_in_archive(path) and note.path not in store.indexed
        is_off = is_put_away or is_marked_as_retired(path, note.document)
        if not (is_off and repo.is_historical(note.path)):
            guards += guards_of(note)
    return guards


def guards_of(note: Note) -> list[Guard]:
    return [guard for _, guard in declared_guards(note) if isinstance(guard, Guard)]


def reason_of(note: Note) -> str:
    """Returns the note's Why, on one line."""
    why = re.search(
        r"(?ims)^\W{0,6}why\b[^\n:]{0,30}[:.*][* ]*(.+?)(?=\n\s*\n|\n\*\*|\Z)", note.document.body
    )
    return " ".join(why[1].split()) if why else ""


def _guard(note: Note, table: Any) -> Guard:
    if not isinstance(table, dict):
        raise InvalidGuardError("it must have the keys `when` and `forbid`")
    unknown_keys = [key for key in table if key not in _KEYS]
    if unknown_keys:
        raise InvalidGuardError(unknown("key", unknown_keys[0], _KEYS))
    when, files = table.get("when"), _texts(table, "files")
    if when not in MOMENTS:
        raise InvalidGuardError("`when` must be `reply`, `command` or `commit`")
    if files and when != "commit":
        raise InvalidGuardError("`files` goes only with `when: commit`")
    if not (table.get("forbid") or files):
        needed = "`forbid` or `files`" if when == "commit" else "`forbid`"
        raise InvalidGuardError(f"it needs {needed}")
    guard = Guard(note, when, _pattern(table, "forbid"), _pattern(table, "unless"), files)
    _try_examples(guard, table.get("examples") or {})
    return guard


def _pattern(table: dict[str, Any], key: str) -> "LinePattern | None":
    if not table.get(key):
        return None
    if not isinstance(table[key], str):
        raise InvalidGuardError(f"`{key}` must be one pattern, in quotes; join several with `|`")
    if "\b" in table[key]:
        raise InvalidGuardError(
            f"in double quotes `\\b` is a backspace; put `{key}` in single quotes"
        )
    # Only a repository with a guard pays for this import.
    from memguard.memory.line_pattern import LinePattern, PatternError, PatternTooLargeError

    try:
        pattern = LinePattern(table[key].removesuffix("\n"))
    except PatternTooLargeError as error:
        raise InvalidGuardError(f"`{key}` is too large: {error}") from error
    except PatternError as error:
        raise InvalidGuardError(f"`{key}` is not an RE2 pattern ({quoted(str(error))})") from error
    if key == "forbid" and pattern.is_found_in("") and pattern.is_found_in("\x01"):
        raise InvalidGuardError("`forbid` matches every line")
    return pattern


def _try_examples(guard: Guard, examples: Any) -> None:
    if not isinstance(examples, dict) or examples.keys() - {"blocked", "allowed"}:
        raise InvalidGuardError("`examples` takes the lists `blocked` and `allowed`")
    for verdict in examples:
        for text in _texts(examples, verdict):
            if guard.forbid:
                is_blocked = guard.forbidden_line(text) is not None
            else:
                is_blocked = Patterns(guard.files).match(text)
            if is_blocked != (verdict == "blocked"):
                raise InvalidGuardError(f"its example {quoted(text)} is not {verdict}")


def _texts(table: dict[str, Any], key: str) -> tuple[str, ...]:
    value = table.get(key) or []
    texts = [value] if isinstance(value, str) else value
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        raise InvalidGuardError(f"`{key}` must be a list of strings")
    return tuple(texts)


def _finds(pattern: "LinePattern | None", line: str) -> bool:
    return pattern is not None and pattern.is_found_in(line)
