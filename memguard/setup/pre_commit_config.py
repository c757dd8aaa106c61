"""Edits the list `repos` of `.pre-commit-config.yaml`, and keeps every other byte of the file."""

from typing import Any, NamedTuple

import yaml

from memguard.markdown.document import Document, Splice
from memguard.setup.configured import parsed_yaml


class _Style(NamedTuple):
    """How a file lays out its lists, in columns."""

    margin: int = 2  # before the dash of a repository
    dash_width: int = 2  # from a dash to the first key after it
    hooks_indent: int = 2  # from the key `hooks` to the dash of a hook


def with_repository(document: Document, item: list[str], place: int | None = None) -> bytes | None:
    """The file with these lines as an item of `repos`, or None if that is not safe.

    The item comes last, or instead of the one at `place`. Its lines are indented in steps of two.
    """
    before = parsed_yaml(document.text)
    if not isinstance(before, dict) or not isinstance(before.get("repos") or [], list):
        return None
    repositories = list(before.get("repos") or [])
    replaced = slice(len(repositories), None) if place is None else slice(place, place + 1)
    repositories[replaced] = yaml.safe_load("\n".join(item))
    splice = _splice(document, item, place)
    if splice is None:
        return None
    edited = Document(document.path, document.spliced([splice]))
    # pre-commit reads with PyYAML, so PyYAML judges the result.
    return edited.raw if parsed_yaml(edited.text) == before | {"repos": repositories} else None


def _splice(document: Document, item: list[str], place: int | None) -> Splice | None:
    top = yaml.compose(document.text, yaml.SafeLoader)
    key, repositories = _member(top, "repos")
    if key is None:
        end = len(document.lines)
        return Splice(end, end, ["repos:", *_styled(item, _Style())])
    if not (isinstance(repositories, yaml.SequenceNode) and repositories.value):
        number = key.start_mark.line
        without_brackets = document.lines[number].replace(" []", "", 1)
        return Splice(number, number + 1, [without_brackets, *_styled(item, _Style())])

    lines = _styled(item, _style_of(repositories))
    if place is None:
        end = _line_after(document, repositories)
        return Splice(end, end, lines)
    old_item = repositories.value[place]
    start, end = old_item.start_mark.line, _line_after(document, old_item)
    while document.lines[end - 1].lstrip().startswith("#"):
        end -= 1
    has_a_comment = any("#" in line for line in document.lines[start:end])
    return None if has_a_comment else Splice(start, end, lines)


def _member(node: Any, name: str) -> tuple[Any, Any]:
    """The nodes of a key and of its value, or two Nones."""
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            if key.value == name:
                return key, value
    return None, None


def _style_of(repositories: Any) -> _Style:
    margin = repositories.start_mark.column
    first = repositories.value[0]
    _, hooks = _member(first, "hooks")
    if not isinstance(hooks, yaml.SequenceNode) or hooks.flow_style:
        return _Style(margin)
    key_column = first.start_mark.column
    return _Style(margin, key_column - margin, hooks.start_mark.column - key_column)


def _styled(item: list[str], style: _Style) -> list[str]:
    repository_keys = style.margin + style.dash_width
    hook_dashes = repository_keys + style.hooks_indent
    columns = (style.margin, repository_keys, hook_dashes, hook_dashes + style.dash_width)
    lines = []
    for line in item:
        text = line.lstrip()
        depth = (len(line) - len(text)) // 2
        if text.startswith("- "):
            text = "-".ljust(style.dash_width) + text.removeprefix("- ")
        lines.append(" " * columns[depth] + text)
    return lines


def _line_after(document: Document, node: Any) -> int:
    """The index of the line that follows a node. Its end mark is at whatever comes next."""
    end: int = min(node.end_mark.line, len(document.lines))
    if end < len(document.lines) and document.lines[end][: node.end_mark.column].strip():
        end += 1
    # A comment without an indent is about the next key.
    while not document.lines[end - 1].strip() or document.lines[end - 1].startswith("#"):
        end -= 1
    return end
