"""Writes one YAML value, to be spliced into text that stays as it is."""

import io
from functools import cache
from typing import Any

import yaml


def yaml_value(value: str) -> str:
    """The value on one line, in quotes only where some YAML reader needs them."""
    if _reads_back(value):
        return value
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString, SingleQuotedScalarString

    # The style that needs fewer escapes, which is also prettier's choice.
    is_single = value.isprintable() and (value.count('"') > value.count("'") or "\\" in value)
    style = SingleQuotedScalarString if is_single else DoubleQuotedScalarString
    stream = io.StringIO()
    _writer().dump({"key": style(value)}, stream)
    return stream.getvalue().removeprefix("key: ").removesuffix("\n")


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
