"""Parses the YAML of a front matter into strings, lists and dicts, with the line of each key."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import yaml

from memguard import limits
from memguard.errors import UnreadableError

TOO_DEEP = f"its front matter nests deeper than {limits.YAML_DEPTH} levels"
_NULLS = ("", "~", "null", "Null", "NULL")

KeyPath = tuple[str, ...]


class Problem(NamedTuple):
    line: int
    message: str
    key: str = ""


class InvalidYamlError(Exception):
    def __init__(self, line: int, message: str) -> None:
        self.problem = Problem(line, message)


def parse_values(block: str, lines: dict[KeyPath, int]) -> dict[str, Any]:
    """The values of a block. The line of each key is added to `lines`. Raises InvalidYamlError.

    They are built from the parser's events, because loading would turn `no` into False.
    """
    line_at = _line_finder(block)
    try:
        events = yaml.parse(block, Loader=yaml.CSafeLoader)
        nodes = (event for event in events if not isinstance(event, _FRAMING))
        first = next(nodes, None)
        values = {} if first is None else _Builder(nodes, line_at, lines).build(first, ())
        if not isinstance(values, dict) or next(nodes, None):
            raise InvalidYamlError(2, "it is not a list of `key: value` lines")
    except yaml.MarkedYAMLError as error:
        raise InvalidYamlError(line_at(error.problem_mark), str(error.problem)) from error
    except yaml.YAMLError as error:
        raise InvalidYamlError(2, "it holds a control character") from error
    return values


def _line_finder(block: str) -> Callable[[Any], int]:
    """The file's line for a mark of the parser, whose lines also end at a lone CR and the like."""
    breaks = re.findall(r"\r?\n|[\r\x85\u2028\u2029]", block)
    file_lines = [2]  # by the parser's line; the block starts below the fence
    for line_break in breaks:
        file_lines.append(file_lines[-1] + 1 if line_break.endswith("\n") else file_lines[-1])

    def line_at(mark: Any) -> int:
        return file_lines[min(int(mark.line), len(breaks))] if mark else file_lines[0]

    return line_at


_FRAMING = (
    yaml.StreamStartEvent,
    yaml.StreamEndEvent,
    yaml.DocumentStartEvent,
    yaml.DocumentEndEvent,
)


class _Builder:
    """Turns the parser's events into strings, lists and dicts, and notes each key's line."""

    def __init__(
        self, events: Iterator[Any], line_at: Callable[[Any], int], lines: dict[KeyPath, int]
    ) -> None:
        self._events = events
        self._line_at = line_at
        self._lines = lines
        self._anchors: set[str] = set()

    def build(self, event: Any, path: KeyPath) -> Any:
        if len(path) > limits.YAML_DEPTH:
            raise UnreadableError(TOO_DEEP)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor in self._anchors:
                raise UnreadableError("its front matter uses YAML aliases; write the values out")
            raise InvalidYamlError(
                self._line_at(event.start_mark), "`*` starts an alias that has no anchor"
            )
        self._anchors.add(event.anchor)
        if isinstance(event, yaml.ScalarEvent):
            return "" if not event.style and event.value in _NULLS else event.value
        if isinstance(event, yaml.SequenceStartEvent):
            items = enumerate(self._children())
            return [self.build(item, (*path, str(number))) for number, item in items]
        table: dict[str, Any] = {}
        for key_event in self._children():
            key = str(self.build(key_event, (*path, "")))
            if key in table:
                raise InvalidYamlError(
                    self._line_at(key_event.start_mark), "this key appears twice"
                )
            self._lines[*path, key] = self._line_at(key_event.start_mark)
            table[key] = self.build(next(self._events), (*path, key))
        return table

    def _children(self) -> Iterator[Any]:
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                return
            yield event
