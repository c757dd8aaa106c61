"""Sets one of memguard's keys under `metadata.memguard`, and leaves the rest as typed."""

import copy
from typing import Any

import yaml

from memguard.markdown.document import Document, Splice

_PARENTS = ("metadata", "memguard")
_FIRST_LINE = 1  # The index, in the document, of the line after the opening fence.


def with_own_key(document: Document, key: str, value: str | list[str]) -> Splice | None:
    """The splice that sets the key, or adds to its list. None if the YAML has no place for it.

    The values are plain words, such as the names of rules.
    """
    matter = document.front_matter
    if matter is None or matter.problem:
        return None
    root = yaml.compose("".join(f"{line}\n" for line in matter.block), Loader=yaml.CSafeLoader)
    keys = [*_PARENTS, key]
    if root is None or (isinstance(root, yaml.MappingNode) and not root.flow_style):
        splice = _in_the_top_table(document, root, keys, value)
    else:
        splice = _within(document, root, 0, keys, value)
    if splice is None:
        return None
    changed = Document(document.path, document.spliced([splice])).front_matter
    if changed is None or changed.problem:
        return None
    return splice if changed.values == _expected(matter.values, key, value) else None


def _in_the_top_table(
    document: Document, root: yaml.MappingNode | None, keys: list[str], value: str | list[str]
) -> Splice | None:
    if root is not None and _pair(root, keys[0]):
        return _within(document, root, 0, keys, value)
    closing_fence = document.body_line - 1
    return Splice(closing_fence, closing_fence, _as_block(keys, value, indent=0))


def _within(
    document: Document, node: yaml.Node, indent: int, keys: list[str], value: str | list[str]
) -> Splice | None:
    """`keys` are those still to be found below this node, whose own key has this indent."""
    if not keys:
        return _in_the_value(document, node, value)
    if isinstance(node, yaml.ScalarNode) and not node.value:
        below = _FIRST_LINE + node.start_mark.line + 1
        return Splice(below, below, _as_block(keys, value, indent + 2))
    if not isinstance(node, yaml.MappingNode):
        return None
    if pair := _pair(node, keys[0]):
        key_node, value_node = pair
        return _within(document, value_node, key_node.start_mark.column, keys[1:], value)
    if node.flow_style:
        return _after_the_bracket(document, node, _as_flow(keys, value))
    end = _FIRST_LINE + node.end_mark.line
    return Splice(end, end, _as_block(keys, value, node.start_mark.column))


def _in_the_value(document: Document, node: yaml.Node, value: str | list[str]) -> Splice | None:
    first = _FIRST_LINE + node.start_mark.line
    if isinstance(node, yaml.SequenceNode) and isinstance(value, list):
        if node.flow_style:
            return _after_the_bracket(document, node, ", ".join(value))
        margin = " " * node.start_mark.column
        return Splice(first, first, [f"{margin}- {word}" for word in value])
    if not isinstance(node, yaml.ScalarNode):
        return None
    line = document.lines[first]
    start, end = node.start_mark.column, node.end_mark.column
    if isinstance(value, list) and node.value:
        value = [*value, line[start:end]]
    return Splice(first, first + 1, [f"{line[:start].rstrip()} {_typed(value)}{line[end:]}"])


def _after_the_bracket(document: Document, node: yaml.CollectionNode, text: str) -> Splice:
    index, column = _FIRST_LINE + node.start_mark.line, node.start_mark.column + 1
    line = document.lines[index]
    if node.value:
        text += ", "
    return Splice(index, index + 1, [line[:column] + text + line[column:].lstrip()])


def _pair(table: yaml.MappingNode, key: str) -> tuple[yaml.Node, yaml.Node] | None:
    return next((pair for pair in table.value if pair[0].value == key), None)


def _typed(value: str | list[str]) -> str:
    return f"[{', '.join(value)}]" if isinstance(value, list) else value


def _as_block(keys: list[str], value: str | list[str], indent: int) -> list[str]:
    lines = [f"{' ' * (indent + 2 * depth)}{key}:" for depth, key in enumerate(keys)]
    lines[-1] += f" {_typed(value)}"
    return lines


def _as_flow(keys: list[str], value: str | list[str]) -> str:
    text = f"{keys[-1]}: {_typed(value)}"
    for key in reversed(keys[:-1]):
        text = f"{key}: {{{text}}}"
    return text


def _expected(values: dict[str, Any], key: str, value: str | list[str]) -> dict[str, Any]:
    """What the front matter must say afterwards."""
    expected = table = copy.deepcopy(values)
    for parent in _PARENTS:
        table[parent] = table.get(parent) or {}
        table = table[parent]
    old = table.get(key)
    if isinstance(value, list) and old:
        table[key] = [*value, *old] if isinstance(old, list) else [*value, old]
    else:
        table[key] = value
    return expected
