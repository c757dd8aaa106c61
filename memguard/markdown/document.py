"""A Markdown file: its text, its parts, and how to edit it without touching the rest."""

import codecs
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from memguard.errors import UnreadableError
from memguard.markdown import front_matter
from memguard.markdown.spans import Markdown, Span, Spans
from memguard.text import regex

if TYPE_CHECKING:
    from memguard.markdown.outline import Outline

_CONFLICT_MARKER = regex(r"^(?:<{7,}|>{7,})(?: .*)?$", re.MULTILINE)
_parse = lru_cache(maxsize=32)(Markdown)  # Several readers make a document of one edited file.


class Splice(NamedTuple):
    """Puts `lines` in place of `document.lines[start:stop]`."""

    start: int
    stop: int
    lines: Sequence[str] = ()


class Document:
    def __init__(self, path: str, raw: bytes) -> None:
        """Raises UnreadableError."""
        self.path = path
        self.raw = raw
        self.source = _decode(raw)  # with the file's own line ends
        self.text = self.source.replace("\r\n", "\n")
        self.lines = self.text.removesuffix("\n").split("\n") if self.text else []
        self.front_matter = front_matter.split(self.text)
        self.body_line = self.front_matter.end_line if self.front_matter else 0  # index in `lines`
        head_length = sum(len(line) + 1 for line in self.lines[: self.body_line])
        self.body_offset = min(head_length, len(self.text))

    @property
    def body(self) -> str:
        return self.text[self.body_offset :]

    @cached_property
    def stray_front_matter(self) -> front_matter.FrontMatter | None:
        """Front matter that does not count, as it is below the first line or is never closed."""
        if self.front_matter:
            return None
        return front_matter.find_stray(self.text, lambda offset: offset in self.markdown.code)

    @property
    def is_unclosed(self) -> bool:
        """Whether it opens with front matter that no fence ends."""
        stray = self.stray_front_matter
        return stray is not None and stray.is_unclosed and self.text.startswith("---")

    @property
    def fields(self) -> front_matter.FrontMatter | None:
        """The front matter that the author meant, whether or not it counts."""
        return self.front_matter or self.stray_front_matter

    @cached_property
    def markdown(self) -> Markdown:
        return _parse(self.body, self.body_offset)

    @cached_property
    def outline(self) -> "Outline":
        from memguard.markdown.outline import Outline  # Most documents never need one.

        return Outline(self)

    @cached_property
    def line_ending(self) -> str:
        """The ending that most of its lines have."""
        return "\r\n" if self.source.count("\r\n") * 2 > self.source.count("\n") else "\n"

    @cached_property
    def line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    def position(self, offset: int) -> tuple[int, int]:
        """Returns the line and column, both from 1, of an offset into `text`."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def line_range(self, span: Span) -> range:
        """Returns the indexes in `lines` that a span covers."""
        return range(self.position(span.start)[0] - 1, self.position(span.end - 1)[0])

    @cached_property
    def comments(self) -> list[Span]:
        """The HTML comments that are closed, with what they say."""
        if "<!--" not in self.text:
            return []
        comments = []
        for html in self.markdown.html:
            start = self.text.find("<!--", html.start, html.end)
            while start >= 0:
                closing = self.text.find("-->", start + 2, html.end)  # `<!-->` is a comment too.
                if closing < 0:
                    break
                end = closing + len("-->")
                comments.append(Span(start, end, self.text[start + len("<!--") : closing]))
                start = self.text.find("<!--", end, html.end)
        return comments

    @cached_property
    def conflict_lines(self) -> list[int]:
        """The lines that open or close a merge conflict. One shown in a fence is an example."""
        if "<<<<<<<" not in self.text and ">>>>>>>" not in self.text:
            return []
        fences = Spans(self.markdown.fences)
        markers = _CONFLICT_MARKER.finditer(self.text)
        return [self.position(found.start())[0] for found in markers if found.start() not in fences]

    @cached_property
    def literal_lines(self) -> set[int]:
        """The indexes of the lines whose every character matters: code and HTML."""
        markdown = self.markdown
        lines: set[int] = set()
        for span in (*markdown.fences, *markdown.indented_code):
            lines.update(self.line_range(span))
        for span in (*markdown.html, *markdown.code_spans):
            covered = self.line_range(span)
            # The end of the last line lies outside a span that stops within that line.
            takes_last_line = self.text[span.end - 1] == "\n"
            lines.update(covered if takes_last_line else covered[:-1])
        return lines

    @cached_property
    def broken_lines(self) -> set[int]:
        """The indexes of the lines that end in a hard break."""
        return {self.position(span.start)[0] - 1 for span in self.markdown.hard_breaks}

    def spliced(self, splices: Iterable[Splice]) -> bytes:
        """Returns the file with some lines replaced. Its BOM and each line's ending stay."""
        old = [line + "\n" for line in self.source.split("\n")]
        old[-1] = old[-1].removesuffix("\n")
        parts: list[str] = []
        done = 0
        for start, stop, lines in sorted(splices, key=lambda splice: splice[:2]):
            if start < done:
                raise ValueError(f"{self.path}: two edits of line {start + 1}")
            parts += old[done:start]
            if lines and parts and not parts[-1].endswith("\n"):
                parts.append(self.line_ending)  # The file lacked its last newline.
            ending = self.line_ending
            if stop > start and old[start].endswith("\n"):
                ending = "\r\n" if old[start].endswith("\r\n") else "\n"
            parts += [line + ending for line in lines]
            done = stop
        bom = codecs.BOM_UTF8 if self.raw.startswith(codecs.BOM_UTF8) else b""
        return bom + "".join(parts + old[done:]).encode()

    def removing(self, numbers: Iterable[int]) -> list[Splice]:
        """Returns the splices that remove lines, and leave no two blank lines in place of one."""
        removed = set(numbers)
        lines = self.lines
        last_kept = -1
        for number, line in enumerate(lines):
            follows_blank = last_kept < 0 or not lines[last_kept].strip()
            if number - 1 in removed and not line.strip() and follows_blank:
                removed.add(number)
            elif number not in removed:
                last_kept = number
        if len(lines) - 1 in removed and last_kept >= 0 and not lines[last_kept].strip():
            removed.add(last_kept)
        return [Splice(number, number + 1) for number in removed]

    def replacing(self, spans: Iterable[Span]) -> list[Splice]:
        """Returns the splices that put each span's text in its place, which is within one line."""
        edited: dict[int, str] = {}
        for start, end, text in sorted(set(spans), reverse=True):
            line, column = self.position(start)
            old = edited.get(line - 1, self.lines[line - 1])
            left = column - 1
            right = left + end - start
            edited[line - 1] = old[:left] + text + old[right:]
        return [Splice(index, index + 1, [line]) for index, line in edited.items()]


def _decode(raw: bytes) -> str:
    try:
        source = raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1  # Its bytes start after the BOM.
        raise UnreadableError(f"it is not UTF-8 (first at line {line}); save it as UTF-8") from None
    if "\0" in source:
        line = source.count("\n", 0, source.index("\0")) + 1
        raise UnreadableError(f"it has a NUL byte (first at line {line}); save it as UTF-8 text")
    if "\r" in source.strip() and "\n" not in source.strip():
        raise UnreadableError("its lines end with CR alone; save it with LF or CRLF")
    return source
