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


def with_value(text: str, path: Sequence[str], value: object, appends: bool = False) -> str:
    """Sets a key, or adds to its list. Raises ValueError unless the text is such an object."""
    if not text.strip("\ufeff \t\r\n"):
        text = text[:1] * text.startswith("\ufeff") + "{}\n"
    json.loads(text.removeprefix("\ufeff"))
    start = _skip(text, 0)
    for depth, key in enumerate(path):
        if text[start] != "{":
            raise ValueError(
                f"`{'.'.join(path[:depth])}` is not an object" if depth else "it is not an object"
            )
        found = [item for item in _items(text, start) if item.key == key]
        if not found:
            nested = [value] if appends else value
            for outer in reversed(path[depth + 1 :]):
                nested = {outer: nested}
            return _inserted(text, start, f"{json.dumps(key)}: ", nested)
        start, end = found[-1].value_start, found[-1].end
    if not appends:
        return text[:start] + json.dumps(value, ensure_ascii=False) + text[end:]
    if text[start] != "[":
        raise ValueError(f"`{'.'.join(path)}` is not a list")
    return _inserted(text, start, "", value)


def _items(text: str, opening: int) -> Iterator[_Item]:
    place = _skip(text, opening + 1)
    while text[place] not in "]}":
        start, key = place, None
        if text[opening] == "{":
            key, place = _DECODER.raw_decode(text, place)
            place = _skip(text, _skip(text, place) + 1)
        end = _DECODER.raw_decode(text, place)[1]
        yield _Item(key, start, place, end)
        place = _skip(text, end)
        place = _skip(text, place + 1) if text[place] == "," else place


def _inserted(text: str, opening: int, label: str, value: object) -> str:
    items = list(_items(text, opening))
    if items and "\n" not in text[opening : items[-1].start]:
        end = items[-1].end
        return f"{text[:end]}, {label}{json.dumps(value, ensure_ascii=False)}{text[end:]}"
    ending = "\r\n" if "\r\n" in text else "\n"
    first_indent = re.search(r"\n([ \t]+)", text)
    unit, outer = first_indent[1] if first_indent else "  ", _indent_at(text, opening)
    margin = ending + (_indent_at(text, items[-1].start) if items else outer + unit)
    item = margin + label + json.dumps(value, ensure_ascii=False, indent=unit).replace("\n", margin)
    if items:
        return f"{text[: items[-1].end]},{item}{text[items[-1].end :]}"
    closing = "" if "\n" in text[opening : _skip(text, opening + 1)] else ending + outer
    return text[: opening + 1] + item + closing + text[opening + 1 :]


def _indent_at(text: str, offset: int) -> str:
    line = text[text.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _skip(text: str, place: int) -> int:
    space = _SPACE.match(text, place)
    return space.end() if space else place
