"""Edits JSON in place. Loading and dumping would reflow arrays, and respell `1.10` and `é`."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_SPACE = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    key: str | None
    start: int  # of the key, if it has one
    value_start: int
    end: int


def with_value(text: str, path: Sequence[str | int], value: object, appends: bool = False) -> str:
    """Sets a key, or adds to its list. Raises ValueError unless the text is such an object.

    A number in the path is the place of an item that a list already has.
    """
    if not text.strip("\ufeff \t\r\n"):
        text = "\ufeff{}\n" if text.startswith("\ufeff") else "{}\n"
    json.loads(text.removeprefix("\ufeff"))  # What follows relies on valid JSON.
    start = _skip_space(text, 0)
    for depth, key in enumerate(path):
        if isinstance(key, int):
            _, _, start, end = list(_items(text, start))[key]
            continue
        if text[start] != "{":
            name = f"`{'.'.join(map(str, path[:depth]))}`" if depth else "it"
            raise ValueError(f"{name} is not an object")
        found = [item for item in _items(text, start) if item.key == key]
        if not found:
            nested = [value] if appends else value
            for outer in reversed(path[depth + 1 :]):
                nested = {outer: nested}
            return _inserted(text, start, f"{json.dumps(key)}: ", nested)
        start, end = found[-1].value_start, found[-1].end  # Of two equal keys, the last counts.
    if not appends:
        return text[:start] + json.dumps(value, ensure_ascii=False) + text[end:]
    if text[start] != "[":
        raise ValueError(f"`{'.'.join(map(str, path))}` is not a list")
    return _inserted(text, start, "", value)


def without_key(text: str, key: str) -> str:
    """Removes a key from the outermost object of valid JSON, however often it is there."""
    opening = _skip_space(text, 0)
    items = list(_items(text, opening))
    place = next((place for place, item in enumerate(items) if item.key == key), None)
    if place is None:
        return text
    start, end = items[place].start, items[place].end
    if place + 1 < len(items):
        end = items[place + 1].start
    elif place > 0:
        start = items[place - 1].end
    else:
        start, end = opening + 1, _skip_space(text, end)
    return without_key(text[:start] + text[end:], key)


def _items(text: str, opening: int) -> Iterator[_Item]:
    """The items of the object or array whose bracket is at `opening`."""
    place = _skip_space(text, opening + 1)
    while text[place] not in "]}":
        start, key = place, None
        if text[opening] == "{":
            key, key_end = _DECODER.raw_decode(text, place)
            colon = _skip_space(text, key_end)
            place = _skip_space(text, colon + 1)
        _, end = _DECODER.raw_decode(text, place)
        yield _Item(key, start, place, end)
        place = _skip_space(text, end)
        if text[place] == ",":
            place = _skip_space(text, place + 1)


def _inserted(text: str, opening: int, label: str, value: object) -> str:
    """The text with one more item in an object or array, laid out like those before it."""
    items = list(_items(text, opening))
    last = items[-1] if items else None
    if last and "\n" not in text[opening : last.start]:
        item = label + json.dumps(value, ensure_ascii=False)
        return f"{text[: last.end]}, {item}{text[last.end :]}"

    newline = "\r\n" if "\r\n" in text else "\n"
    first_indent = re.search(r"\n([ \t]+)", text)
    step = first_indent[1] if first_indent else "  "
    outer_indent = _indent_at(text, opening)
    indent = _indent_at(text, last.start) if last else outer_indent + step
    dumped = json.dumps(value, ensure_ascii=False, indent=step)
    item = f"\n{label}{dumped}".replace("\n", newline + indent)
    if last:
        return f"{text[: last.end]},{item}{text[last.end :]}"
    inside = opening + 1
    if "\n" not in text[inside : _skip_space(text, inside)]:
        item += newline + outer_indent
    return text[:inside] + item + text[inside:]


def _indent_at(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _skip_space(text: str, place: int) -> int:
    space = _SPACE.match(text, place)
    return space.end() if space else place
