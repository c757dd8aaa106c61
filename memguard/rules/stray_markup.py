"""The closing tags of a tool call, which a model sometimes writes into the file itself."""

import re
from collections.abc import Iterator

from memguard.display.quoting import quoted
from memguard.markdown.document import Document
from memguard.markdown.spans import Spans
from memguard.memory.repository import Focus, Repository
from memguard.model import Finding
from memguard.rules.rule import rule

_TAG = re.compile(
    r"<(?P<slash>/?)(?:\w{1,20}:)?"
    r"(?P<name>content|invoke|parameter|function_calls|tool_call|file_text|write_to_file)"
    r"(?: [^<>\n]{0,200})?>"
)
_NEXT_CHARACTER = re.compile(r"[\S\n]")


@rule("stray-markup", "warning")
def stray_markup(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for document in focus.documents:
        tag = _first_stray_tag(document) if "</" in document.text else None
        if tag:
            line, column = document.position(tag.start())
            yield Finding(
                document.path,
                line,
                f"{quoted(tag[0])} is left over from the tool call that wrote this file, and the "
                "agent reads it as part of the text",
                "delete the tags, and see that the text before them is whole",
                column,
            )


def _first_stray_tag(document: Document) -> re.Match[str] | None:
    """A closing tag that nothing opened, at the end of the text or on a line of tags alone.

    The second case is an end to which more was added later.
    """
    tags = list(_TAG.finditer(document.text, document.body_offset))
    if not tags:
        return None
    indented_code = Spans(document.markdown.indented_code)
    last_line = document.position(len(document.text.rstrip()) - 1)[0]
    line_enders = _ending_their_lines(document.text, tags)
    opened = set()
    for tag in tags:
        if tag.start() in document.markdown.code or tag.start() in indented_code:
            continue
        if not tag["slash"]:
            opened.add(tag["name"])
        elif tag["name"] not in opened and tag.start() in line_enders:
            number, column = document.position(tag.start())
            stands_first = not _NEXT_CHARACTER.search(document.lines[number - 1], 0, column - 1)
            if stands_first or number == last_line:
                return tag
    return None


def _ending_their_lines(text: str, tags: list[re.Match[str]]) -> set[int]:
    """The offsets of the tags after which their line has nothing but more tags."""
    offsets: set[int] = set()
    for tag in reversed(tags):
        following = _NEXT_CHARACTER.search(text, tag.end())
        if following is None or following[0] == "\n" or following.start() in offsets:
            offsets.add(tag.start())
    return offsets
