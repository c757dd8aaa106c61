"""The one YAML editor: sets a key or appends to a list, and keeps every other byte.

ruamel.yaml finds the place and writes the new value, which is then spliced in, as its own round
trip would respell `null`, indents and wrapped lines. The readers of these files use YAML 1.1, so
PyYAML checks each result.
"""

import io
import re
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, SingleQuotedScalarString

Keys = Sequence[str | int]  # a number is a place in a list


class _ListStyle(NamedTuple):
    """How a file lays out its block lists, in columns."""

    offset: int = 2  # from a key to the dashes below it
    dash_width: int = 2  # from a dash to its item


def with_value(text: str, keys: Keys, value: Any, after: str | None = None) -> str | None:
    """Returns the text with a key set, or None if that would change anything else.

    A new key comes last. With `after`, it follows that sibling, or comes first if there is none.
    """
    return _checked_edit(text, keys, value, appends=False, after=after)


def with_item(text: str, keys: Keys, item: Any) -> str | None:
    """Returns the text with one more item in a list, or None. A lone word becomes an item."""
    return _checked_edit(text, keys, item, appends=True, after=None)


def dump(value: Any, style: _ListStyle | None = None, *, is_flow: bool = False) -> str:
    """YAML as people write it: one line for each value, and quotes only where they are needed."""
    offset, dash_width = style or _ListStyle()
    writer, stream = YAML(), io.StringIO()
    writer.width = 2**30
    writer.default_flow_style = is_flow
    writer.indent(mapping=2, sequence=offset + dash_width, offset=0 if is_flow else offset)
    writer.dump(_styled(value), stream)
    return textwrap.dedent(stream.getvalue()).removesuffix("\n")


def inline(value: Any) -> str:
    """Returns a value as it stands after its key."""
    if isinstance(value, str) and _reads_back(value):
        return value
    return dump({"key": value}).removeprefix("key: ")


def _checked_edit(
    text: str, keys: Keys, value: Any, appends: bool, after: str | None
) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # such as of an anchor that is used twice
            root = YAML(typ="safe", pure=True).compose(_without_aliases(text))
        edited = _Editor(text, value, appends, after).edit(root, keys)
        expected = _expected(_load(text), keys, _load(dump([value]))[0], appends)
        return edited if edited and _load(edited) == expected else None
    except (YAMLError, yaml.YAMLError, RecursionError):
        return None


def _without_aliases(text: str) -> str:
    """Spells each alias as a word, which has a place of its own and not that of its anchor."""
    aliases = (token for token in yaml.scan(text) if isinstance(token, yaml.AliasToken))
    stars = {alias.start_mark.index for alias in aliases}
    return "".join("_" if place in stars else letter for place, letter in enumerate(text))


def _load(text: str) -> Any:
    """Returns the values with each scalar as it is typed."""
    return yaml.load(text, Loader=yaml.BaseLoader)


def _expected(old: Any, keys: Keys, value: Any, appends: bool) -> Any:
    """Returns what the YAML must say after the edit."""
    if not keys:
        items = old if isinstance(old, list) else filter(None, [old])
        return [*items, value] if appends else value
    key = keys[0]
    if isinstance(key, int):
        return [*old[:key], _expected(old[key], keys[1:], value, appends), *old[key + 1 :]]
    table = old if isinstance(old, dict) else {}
    return table | {key: _expected(table.get(key), keys[1:], value, appends)}


class _Editor:
    """Makes one edit. Each method returns the whole new text, or None."""

    def __init__(self, text: str, value: Any, appends: bool, after: str | None) -> None:
        self._text, self._value, self._appends, self._after = text, value, appends, after

    def edit(self, node: Any, keys: Keys) -> str | None:
        """Edits what `keys` name below a node."""
        if node is None:
            return self._with_lines(len(self._text), dump(self._nested(keys)), indent=0)
        if isinstance(keys[0], int):
            return self._replace_item(node, keys[0])
        if not isinstance(node, MappingNode):
            return None
        pair = _pair(node, keys[0])
        if pair is None:
            return self._add_key(node, keys)
        key, value = pair
        is_a_collection = not isinstance(value, ScalarNode) and value.value
        if is_a_collection and keys[1:]:
            return self.edit(value, keys[1:])
        if is_a_collection and self._appends:
            return self._append(value) if isinstance(value, SequenceNode) else None
        if value.value and (keys[1:] or (self._appends and not isinstance(self._value, str))):
            return None
        new = self._nested(keys[1:])
        if value.value and self._appends:
            new.insert(0, value.value)
        return self._replace_value(key, value, new, node.flow_style)

    def _nested(self, keys: Keys) -> Any:
        value = [self._value] if self._appends else self._value
        for key in reversed(keys):
            value = {key: value}
        return value

    def _add_key(self, table: Any, keys: Keys) -> str:
        new = self._nested(keys)
        if table.flow_style:
            return self._add_in_brackets(table, new)
        indent = table.value[0][0].start_mark.column
        if self._after is None or keys[1:]:
            place = self._line_after(table) if indent else len(self._text)
        elif sibling := _pair(table, self._after):
            place = self._next_line(self._end(*sibling))
        else:
            place = table.value[0][0].start_mark.index - indent if indent else 0
        return self._with_lines(place, dump(new), indent)

    def _append(self, items: Any) -> str:
        if items.flow_style:
            return self._add_in_brackets(items, [self._value])
        lines = dump([self._value], _style_of(items))
        return self._with_lines(self._line_after(items), lines, items.start_mark.column)

    def _replace_item(self, items: Any, place: int) -> str | None:
        item = items.value[place]
        start = self._text.rfind("\n", 0, item.start_mark.index) + 1
        end = self._next_line(self._end(None, item))
        if "#" in self._text[start:end]:
            return None  # A comment would be lost.
        lines = dump([self._value], _style_of(items))
        indented = textwrap.indent(lines, " " * items.start_mark.column)
        return f"{self._text[:start]}{indented}\n{self._text[end:]}"

    def _replace_value(self, key: Any, old: Any, new: Any, is_flow: bool) -> str:
        text = self._text
        start, end = text.index(":", key.end_mark.index) + 1, self._end(key, old)
        # A comment may stand after the colon, or after the `|` or `>` of a block of text.
        comment = re.match(r"(?:[ \t]*[|>][-+\d]*)?([ \t]+#.*)?", text[start:end])
        kept = (comment and comment[1]) or ""
        if is_flow:
            return f"{text[:start]} {dump([new], is_flow=True)[1:-1]}{text[end:]}"
        first, _, below = dump({"key": new}).removeprefix("key:").partition("\n")
        line_end = end + len(text[end:].partition("\n")[0])
        below = textwrap.indent(f"\n{below}", " " * key.start_mark.column) if below else ""
        return f"{text[:start]}{first}{kept}{text[end:line_end]}{below}{text[line_end:]}"

    def _add_in_brackets(self, collection: Any, new: Any) -> str:
        added = dump(new, is_flow=True)[1:-1]
        if collection.value:
            place, added = self._end(*_last_child(collection)), f", {added}"
        else:
            place = collection.start_mark.index + 1
        return self._text[:place] + added + self._text[place:]

    def _with_lines(self, place: int, lines: str, indent: int) -> str:
        before = self._text[:place]
        if before and not before.endswith("\n"):
            before += "\n"
        return f"{before}{textwrap.indent(lines, ' ' * indent)}\n{self._text[place:]}"

    def _end(self, key: Any, node: Any) -> int:
        """Returns where a value ends. The parser's mark is at whatever comes next."""
        if not isinstance(node, ScalarNode) and not node.flow_style:
            return self._end(*_last_child(node))
        if key is not None and node.value == "" and not node.style:
            return self._text.index(":", key.end_mark.index) + 1
        return len(self._text[: node.end_mark.index].rstrip())

    def _next_line(self, offset: int) -> int:
        return self._text.find("\n", offset) + 1 or len(self._text)

    def _line_after(self, collection: Any) -> int:
        """Returns the start of the line after a block collection and its indented comments."""
        place = self._next_line(self._end(None, collection))
        comments = re.match(r"(?:\n*[ \t]+#.*\n)*", self._text[place:])
        return place + (comments.end() if comments else 0)


def _pair(table: Any, name: str) -> tuple[Any, Any] | None:
    return next((pair for pair in table.value if pair[0].value == name), None)


def _last_child(collection: Any) -> tuple[Any, Any]:
    """Returns the last value of a mapping or a list, after its key if it has one."""
    last = collection.value[-1]
    return last if isinstance(collection, MappingNode) else (None, last)


def _style_of(items: Any) -> _ListStyle:
    """Returns the layout of the first item of a block list, and of a list inside it."""
    first = items.value[0]
    for key, value in first.value if isinstance(first, MappingNode) else ():
        if isinstance(value, SequenceNode) and not value.flow_style:
            dash_width = first.start_mark.column - items.start_mark.column
            return _ListStyle(value.start_mark.column - key.start_mark.column, max(dash_width, 2))
    return _ListStyle()


def _styled(value: Any, follows_a_key: bool = False) -> Any:
    """Returns a value with the quotes that its strings need, and its lists of words on one line."""
    if isinstance(value, dict):
        return {key: _styled(inner, follows_a_key=True) for key, inner in value.items()}
    if isinstance(value, list):
        items = CommentedSeq(map(_styled, value))
        if follows_a_key and all(isinstance(item, str) for item in value):
            items.fa.set_flow_style()
        return items
    if not isinstance(value, str) or _reads_back(value):
        return value
    # Take the style that needs fewer escapes, which is also prettier's choice.
    if value.isprintable() and (value.count('"') > value.count("'") or "\\" in value):
        return SingleQuotedScalarString(value)
    return DoubleQuotedScalarString(value)


def _reads_back(value: str) -> bool:
    """Whether it is text without quotes. `no` and `12:30` are not in YAML 1.1, nor `1e3` in 1.2."""
    if not value.isprintable() or (value[:1] in "0123456789+-." and " " not in value):
        return False
    if value[0] in "[{&*!":  # never plain, and the loader would build whatever they open
        return False
    try:
        return bool(yaml.load(f"key: {value}", Loader=yaml.CSafeLoader) == {"key": value})
    except (yaml.YAMLError, ValueError):
        return False
