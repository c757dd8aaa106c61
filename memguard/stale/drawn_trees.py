"""Gives each name in a drawn folder tree the path that its place in the drawing stands for."""

import re
from collections.abc import Iterator

from memguard.markdown.document import Document
from memguard.stale.model import Mention

_NODE = re.compile(
    r"""
    (?P<margin>(?:[\s│┃|]|[├└┣┗|+`\\][─━-]+[┬]?)*)
    (?:[^\x00-\x7f\w]{1,2}\ )?                       # An icon.
    (?P<name>
        [~$%](?:[^\s#←→]|\ (?=\w))*[/\\](?!\S)       # A folder in someone's home may have spaces.
        | [\w.@~/$<{\[(*][^\s#←→]*
    )
    (?P<remark>.*)
    """,
    re.VERBOSE,
)
_BRANCH = re.compile(r"[├└┣┗][─━-]|[|+`\\]--")
_REMARK = re.compile(r"\s*$|\s+(?:#|//|--?\s|[←→—–<(])|\s{2,}")
_LONGEST_LINE = 300


def names_in_trees(document: Document) -> Iterator[Mention]:
    """Each mention's `name` is its path from the top of the drawing."""
    text = document.text
    if not any(mark in text for mark in ("```", "~~~", "└", "├")):
        return
    fences = [document.line_range(fence)[1:] for fence in document.markdown.fences]
    indented = [document.line_range(block) for block in document.markdown.indented_code]
    for numbers in [*fences, *indented]:
        nodes = [(number, _node(document.lines[number])) for number in numbers]
        parents: list[tuple[int, str]] = []  # The indent and path of each folder that is open.
        for number, node in nodes:
            if node is None:
                continue
            indent, name = len(node["margin"]), node["name"]
            while parents and parents[-1][0] >= indent:
                parents.pop()
            is_on_a_branch = _BRANCH.search(node["margin"]) is not None
            parent = parents[-1][1] if parents else ""
            # Without a branch, only a last slash tells a folder from a line of code.
            if not (is_on_a_branch or parent.endswith("/")):
                parent = ""
            path = f"{parent.removesuffix('/')}/{name}" if parent else name
            parents.append((indent, path))
            if parent:
                yield Mention(document.line_starts[number] + node.start("name"), name, path)


def _node(line: str) -> re.Match[str] | None:
    node = _NODE.fullmatch(line) if len(line) <= _LONGEST_LINE else None
    if node and (_BRANCH.search(node["margin"]) or _REMARK.match(node["remark"])):
        return node
    return None
