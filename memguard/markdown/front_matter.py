"""Reads a note's front matter, valid or not, keeping every value as it was typed."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple

import yaml
from frontmatter.default_handlers import YAMLHandler

from memguard.basics import limits
from memguard.basics.errors import UnreadableError

TEXT_KEYS = ("name", "description")
_HANDLER = YAMLHandler()
_KEY_LINE = re.compile(r"( *)([\w-]+) ?:(?:[ \t]+|$)")
_BLOCK_SCALAR = re.compile(r"[|>][-+0-9]{0,2}(?:\s+#.*)?$")
_CUT = re.compile(r"(?:^|[ \t])#\S|^[&!]\S")  # a comment, anchor or tag where words were meant
_DEEP_BRACKETS = re.compile(rf"[:-] *(?:[\[{{]\s*+){{{limits.YAML_DEPTH + 1}}}")
_TOO_DEEP = f"its front matter nests deeper than {limits.YAML_DEPTH} levels"
_ODD_SPACING = re.compile(r" *(?:[\t\xa0\u3000]|[a-z]+(?::[\xa0\u3000]|：))")
_NULLS = ("", "~", "null", "Null", "NULL")

KeyPath = tuple[str, ...]


class Field(NamedTuple):
    """A `key: value` as typed. Lines count from 1 in the file; `last_line` ends a wrapped value."""

    path: KeyPath
    line: int
    last_line: int
    prefix: str  # the indent, the key and the colon
    typed: str


class Problem(NamedTuple):
    line: int
    message: str
    key: str = ""


class FrontMatter:
    def __init__(self, block: list[str]) -> None:
        """`block` holds the lines between the fences."""
        self.block = block
        self.end_line = len(block) + 2  # the closing fence
        self.values: dict[str, Any] = {}  # strings, lists and dicts; null is ""
        self.lines: dict[KeyPath, int] = {}
        self.problem: Problem | None = None
        self.misread: list[Field] = []  # invalid as typed; quotes would mend them
        self.cut: list[Field] = []
        try:
            self.values = _parse("\n".join(block), self.lines)
        except _Invalid as invalid:
            self.problem = invalid.problem
        if self.problem or any(self._is_suspect(key) for key in TEXT_KEYS):
            self._read_as_typed()
        odd = (number for number, line in enumerate(block, 2) if _ODD_SPACING.match(line))
        if self.problem and (line := next(odd, None)):
            cause = "a no-break space, a tab or a wide colon stands where YAML needs plain ones"
            self.problem = Problem(line, cause)

    def get(self, *path: str) -> Any:
        value: Any = self.values
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def text(self, *path: str) -> str:
        value = self.get(*path)
        return value.strip() if isinstance(value, str) else ""

    def fields(self) -> Iterator[Field]:
        """Each key, found line by line so that broken YAML has keys too."""
        parents: list[tuple[int, str]] = []
        number = 0
        while number < len(self.block):
            first, key_line = number, _KEY_LINE.match(self.block[number])
            number += 1
            if not key_line:
                continue
            indent, parts = len(key_line[1]), [self.block[first][key_line.end() :].strip()]
            parents = [*(parent for parent in parents if parent[0] < indent), (indent, key_line[2])]
            while (parts[0] or key_line[2] in TEXT_KEYS) and self._continues(number, indent):
                parts.append(self.block[number].strip())
                number += 1
            typed = parts[0] if _BLOCK_SCALAR.match(parts[0]) else " ".join(filter(None, parts))
            path = tuple(key for _, key in parents)
            yield Field(path, first + 2, number + 1, f"{key_line[1]}{key_line[2]}:", typed)

    def _continues(self, number: int, indent: int) -> bool:
        line = self.block[number] if number < len(self.block) else ""
        return len(line) - len(line.lstrip(" ")) > indent and not re.match(r" *(#( |$)|$)", line)

    def _is_suspect(self, key: str) -> bool:
        if (key,) not in self.lines:
            return False
        value, line = self.values[key], self.block[self.lines[key,] - 2]
        return not isinstance(value, str) or line != f"{key}: {value}"

    def _read_as_typed(self) -> None:
        is_broken = self.problem is not None
        for field in self.fields():
            is_text = len(field.path) == 1 and field.path[0] in TEXT_KEYS
            if _BLOCK_SCALAR.match(field.typed) or not (is_broken or is_text):
                continue
            value = scalar(field.typed)
            if value is None or (is_text and not isinstance(value, str)):
                if not is_broken and isinstance(self.values.get(field.path[0]), str):
                    continue  # valid in its place, such as a quoted value with a blank line
                self.misread.append(field)
            elif is_text and field.typed[:1] not in "\"'" and _is_cut(field.typed):
                self.cut.append(field)
            elif is_broken:
                self._set(field, value)
                continue
            else:
                continue
            self._set(field, field.typed)
        if self.misread:
            first = self.misread[0]
            self.problem = Problem(first.line, _why_misread(first.typed), first.path[-1])

    def _set(self, field: Field, value: Any) -> None:
        table = self.values
        for key in field.path[:-1]:
            if not isinstance(table.get(key), dict):
                table[key] = {}
            table = table[key]
        table[field.path[-1]] = value
        self.lines[field.path] = field.line


def split(text: str) -> FrontMatter | None:
    """The front matter at the top of a text with LF line ends. Raises UnreadableError."""
    if not opens_front_matter(text):
        return None
    try:
        _, body = _HANDLER.split(text)
    except ValueError:
        return None
    head = text[: len(text) - len(body)].rstrip()  # the split eats blank lines after a fence
    if len(head) > limits.FRONT_MATTER_CHARACTERS:
        limit = limits.FRONT_MATTER_CHARACTERS
        raise UnreadableError(f"its front matter has more than {limit:,} characters")
    matter = FrontMatter(head.split("\n")[1:-1])
    if matter.problem and _DEEP_BRACKETS.search(head):  # the parser gave up before we could count
        raise UnreadableError(_TOO_DEEP)
    return matter


def opens_front_matter(text: str) -> bool:
    return bool(_HANDLER.detect(text))


def scalar(typed: str) -> Any:
    """What YAML makes of a value typed after a key, or None if it is invalid."""
    try:
        return _parse(f"key: {typed}", {}).get("key")
    except _Invalid:
        return None


def _is_cut(typed: str) -> bool:
    return bool(_CUT.search(re.split(r"(?:^|\s)#(?:\s|$)", typed, maxsplit=1)[0]))


def _why_misread(typed: str) -> str:
    if typed[:1] in "\"'":
        return "has quotes or backslashes that YAML cannot read"
    if typed[0] in "[{@`*%|>,&!" or typed[:2] in ("- ", "? "):
        return f"starts with {'a backtick' if typed[0] == '`' else f'`{typed[0]}`'} outside quotes"
    return "has `: ` outside quotes" if ": " in typed + " " else "has a character that needs quotes"


class _Invalid(Exception):
    def __init__(self, line: int, message: str) -> None:
        self.problem = Problem(line, message)


def _parse(block: str, lines: dict[KeyPath, int]) -> dict[str, Any]:
    """Builds values from the parser's events: loading would turn `no` into False."""
    line_at = _line_finder(block)
    try:
        events = yaml.parse(block, Loader=yaml.CSafeLoader)
        nodes = (event for event in events if not isinstance(event, _FRAMING))
        first = next(nodes, None)
        values = {} if first is None else _Builder(nodes, line_at, lines).build(first, ())
        if not isinstance(values, dict) or next(nodes, None):
            raise _Invalid(2, "it is not a list of `key: value` lines")
    except yaml.MarkedYAMLError as error:
        raise _Invalid(line_at(error.problem_mark), str(error.problem)) from error
    except yaml.YAMLError as error:
        raise _Invalid(2, "it holds a control character") from error
    return values


def _line_finder(block: str) -> Callable[[Any], int]:
    """The file's line for a mark of the parser, whose lines also end at a lone CR and the like."""
    breaks = re.findall(r"\r?\n|[\r\x85\u2028\u2029]", block)
    numbers = list(accumulate((one[-1] == "\n" for one in breaks), initial=2))
    return lambda mark: numbers[min(int(mark.line) if mark else 0, len(breaks))]


_FRAMING = (
    yaml.StreamStartEvent,
    yaml.StreamEndEvent,
    yaml.DocumentStartEvent,
    yaml.DocumentEndEvent,
)


class _Builder:
    def __init__(
        self, events: Iterator[Any], line_at: Callable[[Any], int], lines: dict[KeyPath, int]
    ) -> None:
        self._events = events
        self._line_at = line_at
        self._lines = lines
        self._anchors: set[str] = set()

    def build(self, event: Any, path: KeyPath) -> Any:
        if len(path) > limits.YAML_DEPTH:
            raise UnreadableError(_TOO_DEEP)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor in self._anchors:
                raise UnreadableError("its front matter uses YAML aliases; write the values out")
            raise _Invalid(
                self._line_at(event.start_mark), "`*` starts an alias that has no anchor"
            )
        self._anchors.add(event.anchor)
        if isinstance(event, yaml.ScalarEvent):
            return "" if not event.style and event.value in _NULLS else event.value
        if isinstance(event, yaml.SequenceStartEvent):
            return [self.build(item, (*path, str(n))) for n, item in enumerate(self._children())]
        table: dict[str, Any] = {}
        for key_event in self._children():
            key = str(self.build(key_event, (*path, "")))
            if key in table:
                raise _Invalid(self._line_at(key_event.start_mark), "this key appears twice")
            self._lines[*path, key] = self._line_at(key_event.start_mark)
            table[key] = self.build(next(self._events), (*path, key))
        return table

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event
