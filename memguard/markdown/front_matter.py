"""Reads a note's front matter, valid or not, with every value as it was typed; and writes it.

python-frontmatter splits a note and writes a new one. Edits go through `yaml_editor`, which is
imported on first use, as most commits make none.
"""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import Any, NamedTuple

import frontmatter
import yaml
from frontmatter.default_handlers import YAMLHandler

from memguard import limits
from memguard.errors import UnreadableError
from memguard.text import regex

_TOO_DEEP = f"its front matter nests deeper than {limits.YAML_DEPTH} levels"
_NULLS = ("", "~", "null", "Null", "NULL")
_PARTS_OF_VALUES = (yaml.NodeEvent, yaml.CollectionEndEvent)  # Other events frame the document.
TEXT_KEYS = ("name", "description")
_KEY_LINE = regex(r"( *)([\w-]+) ?:(?:[ \t]+|$)")
_BLOCK_SCALAR = regex(r"[|>][-+0-9]{0,2}(?:\s+#.*)?$")
_CUT = regex(r"(?:^|[ \t])#\S|^[&!]\S")  # a comment, anchor or tag where words were meant
_DEEP_BRACKETS = regex(rf"[:-] *(?:[\[{{]\s*+){{{limits.YAML_DEPTH + 1}}}")
_ODD_SPACING = regex(r" *(?:[\t\xa0\u3000]|[a-z]+(?::[\xa0\u3000]|：))")
_COMMENT = regex(r"(?:^|(?<![ \t])[ \t]+)#(?=[ \t]|$)")  # `#12` is meant as words
_FIELD = r"[ \t]*(?:name|description|type|metadata) ?:"
# A lone `---` is only a rule. Below other text, a note's field must follow it directly.
_STRAY_FENCE = regex(
    rf"\A\s*(?P<top>---+)[ \t]*\n(?=\n{{0,2}}(?:.+\n)*?{_FIELD})"
    rf"|^[ \t]*(?P<below>---) *\n(?={_FIELD})",
    re.MULTILINE,
)
_FENCE = regex(r"\s*-{3,}\s*")
_LINE_OF_YAML = regex(r"[\w-]+ ?:|[ \t]|- |$")


KeyPath = tuple[str, ...]


class Problem(NamedTuple):
    line: int
    message: str
    key: str = ""


class _InvalidYamlError(Exception):
    def __init__(self, line: int, message: str) -> None:
        self.problem = Problem(line, message)


class _Handler(YAMLHandler):
    """Writes with our editor. The library's own sorts keys, wraps values and escapes emoji."""

    def export(self, metadata: dict[str, object], **kwargs: object) -> str:
        from memguard.markdown.yaml_editor import dump

        return dump(metadata)


_HANDLER = _Handler()


class Field(NamedTuple):
    """A `key: value` as typed. Lines count from 1 in the file; `last_line` ends a wrapped value."""

    path: KeyPath
    line: int
    last_line: int
    prefix: str  # the indent, the key and the colon
    typed: str  # without its comment
    comment: str = ""  # with the spaces before it

    def line_with(self, value: str) -> str:
        """Returns the one line that has this key and comment, and a new value."""
        from memguard.markdown.yaml_editor import inline

        return f"{self.prefix} {inline(value)}{self.comment}"


class FrontMatter:
    """The lines between the fences, and what they say. An edit returns a new FrontMatter."""

    def __init__(self, block: list[str]) -> None:
        self.block = block
        self.end_line = len(block) + 2  # the closing fence
        self.is_unclosed = False
        self.values: dict[str, Any] = {}  # strings, lists and dicts; null is ""
        self.lines: dict[KeyPath, int] = {}
        self.problem: Problem | None = None
        self.misread: list[Field] = []  # invalid as typed; quotes would fix them
        self.cut: list[Field] = []
        try:
            self.values = _parse_values("\n".join(block), self.lines)
        except _InvalidYamlError as invalid:
            self.problem = invalid.problem
        if self.problem or any(self._is_suspect(key) for key in TEXT_KEYS):
            self._read_as_typed()
        if self.problem:
            self._blame_odd_spacing()

    def get(self, *path: str) -> Any:
        value: Any = self.values
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def text(self, *path: str) -> str:
        value = self.get(*path)
        return value.strip() if isinstance(value, str) else ""

    def set(self, keys: KeyPath, value: Any, after: str | None = None) -> "FrontMatter | None":
        """Sets a key, and keeps every other byte. Returns None if the YAML has no place for it.

        A new key comes last, or follows its sibling `after`, or comes first without that sibling.
        """
        from memguard.markdown.yaml_editor import with_value

        # A parser cannot tell where such a value ends.
        for field in self.fields() if self.problem else self.cut:
            if field.path == keys and not _BLOCK_SCALAR.match(field.typed):
                above, below = self.block[: field.line - 2], self.block[field.last_line - 1 :]
                return FrontMatter([*above, field.line_with(value), *below])
        return self._edited(lambda text: with_value(text, keys, value, after))

    def append(self, keys: KeyPath, item: str) -> "FrontMatter | None":
        """Like `set`, for one more item of a list."""
        from memguard.markdown.yaml_editor import with_item

        return self._edited(lambda text: with_item(text, keys, item))

    def _edited(self, edit: Callable[[str], str | None]) -> "FrontMatter | None":
        text = None if self.problem else edit("".join(f"{line}\n" for line in self.block))
        return FrontMatter(text.removesuffix("\n").split("\n")) if text else None

    def fields(self) -> Iterator[Field]:
        """Yields each key, found line by line so that broken YAML has keys too."""
        parents: list[tuple[int, str]] = []  # the indent and the key of each level above
        next_line = 0
        while next_line < len(self.block):
            first = next_line
            next_line += 1
            key_line = _KEY_LINE.match(self.block[first])
            if not key_line:
                continue
            margin, key = key_line.groups()
            parents = [parent for parent in parents if parent[0] < len(margin)]
            parents.append((len(margin), key))

            parts = [self.block[first][key_line.end() :].strip()]
            has_value = bool(parts[0]) and not _COMMENT.match(parts[0])
            if has_value or key in TEXT_KEYS:
                while self._continues(next_line, len(margin)):
                    parts.append(self.block[next_line].strip())
                    next_line += 1
            if _BLOCK_SCALAR.match(parts[0]):
                typed = parts[0].split()[0]  # after `|` or `>`, any `#` opens a comment
                comment = parts[0].removeprefix(typed)
            else:
                typed, comment = _value_and_comment(parts)
            path = tuple(name for _, name in parents)
            yield Field(path, first + 2, next_line + 1, f"{margin}{key}:", typed, comment)

    def _continues(self, number: int, indent: int) -> bool:
        """Whether a line of the block goes on with the value of a key that has this indent."""
        if number >= len(self.block):
            return False
        line = self.block[number]
        is_blank_or_comment = re.match(r" *(#( |$)|$)", line)
        return len(line) - len(line.lstrip(" ")) > indent and not is_blank_or_comment

    def _is_suspect(self, key: str) -> bool:
        """Whether YAML made something else of a value than what stands on its line."""
        if (key,) not in self.lines:
            return False
        value = self.values[key]
        line = self.block[self.lines[key,] - 2]
        return not isinstance(value, str) or line != f"{key}: {value}"

    def _blame_odd_spacing(self) -> None:
        """Names an invisible character as the problem, which the parser's message would not."""
        for number, line in enumerate(self.block, 2):
            if _ODD_SPACING.match(line):
                cause = "a no-break space, a tab or a wide colon stands where YAML needs plain ones"
                self.problem = Problem(number, cause)
                return

    def _read_as_typed(self) -> None:
        """Takes the values that YAML misreads as their author meant them."""
        is_broken = self.problem is not None
        for field in self.fields():
            is_text = len(field.path) == 1 and field.path[0] in TEXT_KEYS
            if _BLOCK_SCALAR.match(field.typed) or not (is_broken or is_text):
                continue
            value = scalar(field.typed)
            if value is None or (is_text and not isinstance(value, str)):
                # It may be valid in its place, such as a quoted value with a blank line.
                if is_broken or not isinstance(self.values.get(field.path[0]), str):
                    self.misread.append(field)
                    self._take(field, field.typed)
            elif is_text and _is_cut(field.typed):
                self.cut.append(field)
                self._take(field, field.typed)
            elif is_broken:
                self._take(field, value)
        if self.misread:
            first = self.misread[0]
            self.problem = Problem(first.line, _why_misread(first.typed), first.path[-1])

    def _take(self, field: Field, value: Any) -> None:
        table = self.values
        for key in field.path[:-1]:
            if not isinstance(table.get(key), dict):
                table[key] = {}
            table = table[key]
        table[field.path[-1]] = value
        self.lines[field.path] = field.line


def split(text: str) -> FrontMatter | None:
    """Returns the front matter at the top of a text with LF line ends. Raises UnreadableError."""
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


def find_stray(text: str, is_code: Callable[[int], bool]) -> FrontMatter | None:
    """Returns the front matter that `split` misses, as it is misplaced or never closed.

    `is_code` tells the offsets at which it would be only an example.
    """
    for found in _STRAY_FENCE.finditer(text):
        if found["top"] or not is_code(found.start("below")):
            break
    else:
        return None
    rest = text[found.end() :][: limits.FRONT_MATTER_CHARACTERS].split("\n")
    block = list(takewhile(lambda line: not _FENCE.fullmatch(line), rest))
    is_unclosed = len(block) == len(rest)
    if is_unclosed:
        block = list(takewhile(_LINE_OF_YAML.match, block))
    lines_above = text.count("\n", 0, found.end()) - 1
    try:
        matter = FrontMatter([""] * lines_above + block)  # Its lines keep their numbers.
    except UnreadableError:
        return None
    matter.is_unclosed = is_unclosed
    return matter


def note_text(fields: dict[str, Any], body: str) -> str:
    """Returns a new note, without a last newline. `fields` holds strings and tables of them."""
    return frontmatter.dumps(frontmatter.Post(body, **fields), handler=_HANDLER)


def opens_front_matter(text: str) -> bool:
    return bool(_HANDLER.detect(text))


def scalar(typed: str) -> Any:
    """Returns what YAML makes of a value typed after a key, or None if it is invalid."""
    try:
        return _parse_values(f"key: {typed}", {}).get("key")
    except _InvalidYamlError:
        return None


def _value_and_comment(lines: list[str]) -> tuple[str, str]:
    """Joins the lines of a value, and keeps their comments apart."""
    whole = " ".join(filter(None, lines))
    # An apostrophe opens a quotation only in a value that starts like YAML's own syntax.
    quotes = "`\"'" if whole.startswith(("'", "[", "{")) else '`"'
    values, comments = [], []
    offset = 0  # of the line in `whole`
    for line in filter(None, lines):
        starts = (found.start() for found in _COMMENT.finditer(line))
        outside = (start for start in starts if not _is_quoted(whole, offset + start, quotes))
        end = next(outside, len(line))
        values.append(line[:end])
        comments.append(line[end:] if end else f" {line}")
        offset += len(line) + 1
    return " ".join(filter(None, values)), "".join(comments)


def _is_quoted(text: str, place: int, quotes: str) -> bool:
    return any(text.count(quote, 0, place) % 2 and text.find(quote, place) > 0 for quote in quotes)


def _is_cut(typed: str) -> bool:
    return not typed.startswith(('"', "'")) and bool(_CUT.search(typed))


def _why_misread(typed: str) -> str:
    if typed[:1] in "\"'":
        return "has quotes or backslashes that YAML cannot read"
    if typed.startswith("`"):
        return "starts with a backtick outside quotes"
    if typed[0] in "[{@*%|>,&!" or typed.startswith(("- ", "? ")):
        return f"starts with `{typed[0]}` outside quotes"
    if ": " in typed or typed.endswith(":"):
        return "has `: ` outside quotes"
    return "has a character that needs quotes"


def _parse_values(block: str, lines: dict[KeyPath, int]) -> dict[str, Any]:
    """Returns the values of a block, and adds each key's line to `lines`. Raises _InvalidYamlError.

    They are built from the parser's events, because loading would turn `no` into False.
    """
    anchors: set[str] = set()

    def line_at(mark: Any) -> int:
        # The parser's own lines also end at a lone CR and the like. The block starts on line 2.
        return 2 + block.count("\n", 0, mark.index if mark else 0)

    def build(event: Any, path: KeyPath) -> Any:
        if len(path) > limits.YAML_DEPTH:
            raise UnreadableError(_TOO_DEEP)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor in anchors:
                raise UnreadableError("its front matter uses YAML aliases; write the values out")
            line = line_at(event.start_mark)
            raise _InvalidYamlError(line, "`*` starts an alias that has no anchor")
        anchors.add(event.anchor)
        if isinstance(event, yaml.ScalarEvent):
            return "" if not event.style and event.value in _NULLS else event.value
        children = takewhile(lambda child: not isinstance(child, yaml.CollectionEndEvent), nodes)
        if isinstance(event, yaml.SequenceStartEvent):
            return [build(item, (*path, str(number))) for number, item in enumerate(children)]
        table: dict[str, Any] = {}
        for child in children:
            key, line = str(build(child, (*path, ""))), line_at(child.start_mark)
            if key in table:
                raise _InvalidYamlError(line, "this key appears twice")
            lines[*path, key] = line
            table[key] = build(next(nodes), (*path, key))
        return table

    try:
        events = yaml.parse(block, Loader=yaml.CSafeLoader)
        nodes = (event for event in events if isinstance(event, _PARTS_OF_VALUES))
        first = next(nodes, None)
        values = {} if first is None else build(first, ())
        if not isinstance(values, dict) or next(nodes, None):
            raise _InvalidYamlError(2, "it is not a list of `key: value` lines")
    except yaml.MarkedYAMLError as error:
        raise _InvalidYamlError(line_at(error.problem_mark), str(error.problem)) from error
    except yaml.YAMLError as error:
        raise _InvalidYamlError(2, "it holds a control character") from error
    return values
