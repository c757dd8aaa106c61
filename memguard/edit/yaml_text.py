"""Writes YAML as people do: one line for each value, and quotes only where they are needed."""

import io
from functools import cache
from typing import Any

import frontmatter
import yaml
from frontmatter.default_handlers import YAMLHandler


def yaml_value(value: str) -> str:
    """One value, to be spliced into text that stays as it is."""
    if _reads_back(value):
        return value
    return _dumped({"key": value}).removeprefix("key: ")


def note_text(fields: dict[str, Any], body: str) -> str:
    """A whole new note, without a last newline. `fields` holds strings and tables of them."""
    return frontmatter.dumps(frontmatter.Post(body, **fields), handler=_NoteHandler())


class _NoteHandler(YAMLHandler):
    """The library's own handler sorts the keys, wraps long values and escapes emoji."""

    def export(self, metadata: dict[str, object], **kwargs: object) -> str:
        return _dumped(metadata)


def _dumped(table: dict[str, Any]) -> str:
    stream = io.StringIO()
    _writer().dump(_with_quotes(table), stream)
    return stream.getvalue().removesuffix("\n")


def _with_quotes(value: str | dict[str, Any]) -> Any:
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString, SingleQuotedScalarString

    if isinstance(value, dict):
        return {key: _with_quotes(inner) for key, inner in value.items()}
    if _reads_back(value):
        return value
    # Take the style that needs fewer escapes, which is also prettier's choice.
    if value.isprintable() and (value.count('"') > value.count("'") or "\\" in value):
        return SingleQuotedScalarString(value)
    return DoubleQuotedScalarString(value)


def _reads_back(value: str) -> bool:
    """PyYAML reads YAML 1.1, in which `no` and `12:30` are not text; 1.2 adds `1e3` and `0o7`."""
    if not value.isprintable() or (value[:1] in "0123456789+-." and " " not in value):
        return False
    if value[0] in "[{&*!":  # never plain, and the loader would build whatever they open
        return False
    try:
        return bool(yaml.load(f"key: {value}", Loader=yaml.CSafeLoader) == {"key": value})
    except (yaml.YAMLError, ValueError):
        return False


@cache
def _writer() -> Any:
    from ruamel.yaml import YAML

    writer = YAML()
    writer.width = 2**30
    return writer
