"""Adds a repository to `.pre-commit-config.yaml`, and keeps every byte that the file has."""

import io
from typing import Any

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.util import load_yaml_guess_indent

from memguard.markdown.document import Document, Splice

# The last four come from a file that is YAML, but not a table with a list of `repos`.
_UNFIT = (
    YAMLError,
    yaml.YAMLError,
    RecursionError,
    AttributeError,
    IndexError,
    TypeError,
    ValueError,
)


def with_repository(document: Document, item: list[str]) -> bytes | None:
    """The file with these lines as one more item of `repos`, or None if that is not safe."""
    try:
        splice = _by_round_trip(document, item) or _by_position(document, item)
        edited = Document(document.path, document.spliced([splice]))
        # pre-commit reads with PyYAML, so PyYAML judges the result.
        before = yaml.safe_load(document.text) or {}
        repositories = [*(before.get("repos") or []), *yaml.safe_load("\n".join(item))]
        is_right = yaml.safe_load(edited.text) == {**before, "repos": repositories}
    except _UNFIT:
        return None
    return edited.raw if is_right else None


def _by_round_trip(document: Document, item: list[str]) -> Splice | None:
    """Let ruamel.yaml add the item in the file's own style, if it changes nothing else."""
    editor = YAML()
    editor.preserve_quotes = True
    editor.width = 2**30
    editor.explicit_start = "---" in document.lines
    config, indent, dash_offset = load_yaml_guess_indent(document.text, yaml=editor)
    if not (config and config.get("repos")):
        return None
    editor.indent(sequence=indent, offset=dash_offset)
    if _lines_of(config, editor) != document.lines:
        return None

    config["repos"].extend(editor.load("\n".join(item)))
    lines = _lines_of(config, editor)
    # The library would put the item below a comment that is about the next key.
    place = _end_of_list(document, _repos(document)[1])
    added = len(lines) - len(document.lines)
    first = next(
        (number for number, line in enumerate(document.lines) if line != lines[number]),
        len(document.lines),
    )
    return Splice(place, place, lines[first : first + added])


def _by_position(document: Document, item: list[str]) -> Splice:
    """For a file that a round trip would respell, such as one with mixed indents."""
    key, repositories = _repos(document)
    indented = [f"  {line}" for line in item]
    if key is None:
        end = len(document.lines)
        return Splice(end, end, ["repos:", *indented])
    if not repositories.value:
        number = key.start_mark.line
        return Splice(number, number + 1, [document.lines[number].replace(" []", "", 1), *indented])
    end = _end_of_list(document, repositories)
    margin = " " * repositories.start_mark.column
    return Splice(end, end, [margin + line for line in item])


def _repos(document: Document) -> tuple[Any, Any]:
    """The nodes of the key `repos` and of its value, or two Nones."""
    top = YAML().compose(document.text)
    if top is not None:
        for key, value in top.value:
            if key.value == "repos":
                return key, value
    return None, None


def _end_of_list(document: Document, node: Any) -> int:
    end: int = node.end_mark.line
    if node.end_mark.column > 0:
        end += 1
    end = min(end, len(document.lines))
    # A comment without an indent is about the next key.
    while not document.lines[end - 1].strip() or document.lines[end - 1].startswith("#"):
        end -= 1
    return end


def _lines_of(config: Any, editor: YAML) -> list[str]:
    stream = io.StringIO()
    editor.dump(config, stream)
    return stream.getvalue().removesuffix("\n").split("\n")
