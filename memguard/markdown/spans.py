"""Where a text's links, code, headings and comments are."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

import pyromark

OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_WIKILINKS


class Span(NamedTuple):
    """Characters `start` to `end` of the document's text, and what they stand for."""

    start: int
    end: int
    text: str = ""


class Spans:
    """Spans that do not overlap, for quick look-up."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = sorted(spans)
        self._starts = [span.start for span in self._spans]

    def __contains__(self, offset: int) -> bool:
        place = bisect_right(self._starts, offset) - 1
        return place >= 0 and offset < self._spans[place].end


class Markdown:
    def __init__(self, body: str, offset: int = 0) -> None:
        """Parses a body, which starts at `offset` in its document."""
        self.links: list[Span] = []  # text: the destination; images are included
        self.wiki_links: list[Span] = []  # text: the name
        self.code_spans: list[Span] = []  # text: the code
        self.fences: list[Span] = []  # text: the info string
        self.indented_code: list[Span] = []
        self.html: list[Span] = []  # text: "block" if no list or quote holds it
        self.headings: list[Span] = []  # text: the level, as "H2"
        self.hard_breaks: list[Span] = []
        self._collect(body, _character_offsets(body, offset))

    @cached_property
    def code(self) -> Spans:
        """Code spans and fences: text that is shown, not meant."""
        return Spans([*self.code_spans, *self.fences])

    def _collect(self, body: str, at: Callable[[int], int]) -> None:
        depth = 0
        event: Any
        for event, place in pyromark.events_with_range(body, options=OPTIONS):
            found, text = None, ""
            if type(event) is str:
                found = self.hard_breaks if event == "HardBreak" else None
            elif "Text" in event:
                continue
            elif "Code" in event:
                found, text = self.code_spans, event["Code"]
            elif "End" in event:
                depth -= 1
            elif "Start" in event:
                found, text = self._list_and_text(event["Start"], depth)
                depth += 1
            elif "InlineHtml" in event:
                found = self.html
            if found is not None:
                found.append(Span(at(place["start"]), at(place["end"]), text))

    def _list_and_text(self, tag: Any, depth: int) -> tuple[list[Span] | None, str]:
        """Returns the list that takes the span which a tag opens, if any, and the span's text."""
        if tag == "HtmlBlock":
            return self.html, "" if depth else "block"
        if type(tag) is str:
            return None, ""
        if link := tag.get("Link") or tag.get("Image"):
            if "WikiLink" in link["link_type"]:
                # A table needs `[[name\|title]]`, and the parser leaves the backslash on the name.
                return self.wiki_links, link["dest_url"].removesuffix("\\")
            return self.links, link["dest_url"]
        if block := tag.get("CodeBlock"):
            if block == "Indented":
                return self.indented_code, ""
            return self.fences, block["Fenced"]
        if heading := tag.get("Heading"):
            return self.headings, heading["level"]
        return None, ""


def rendered(body: str) -> str:
    """Returns the text as HTML, to tell whether an edit changed its meaning."""
    return pyromark.html(body, options=OPTIONS)


def _character_offsets(body: str, offset: int) -> Callable[[int], int]:
    """Returns a converter from pyromark's byte offsets. It counts on from the last one asked."""
    if body.isascii():
        return lambda byte: offset + byte
    encoded = body.encode()
    last_byte, last_character = 0, offset

    def at(byte: int) -> int:
        nonlocal last_byte, last_character
        if byte >= last_byte:
            last_character += len(encoded[last_byte:byte].decode())
        else:
            last_character -= len(encoded[byte:last_byte].decode())
        last_byte = byte
        return last_character

    return at


def plain_words(text: str) -> str:
    """Returns a heading or title without its markup."""
    text = re.sub(r"\[([^\[\]]*)\]\([^()]*\)", r"\1", text)
    return text.replace("**", "").strip("#").strip()
