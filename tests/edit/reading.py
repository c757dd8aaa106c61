"""What a reader sees in Markdown: each piece of text, and the words that it stands under.

It works from the HTML that GitHub's renderer makes, and imports nothing of memguard, so that a
fault in memguard's own reading of an index cannot hide in both.
"""

import posixpath
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import zip_longest
from typing import NamedTuple
from urllib.parse import unquote

import cmarkgfm
from cmarkgfm.cmark import Options

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = {*HEADINGS, "p", "ul", "ol", "pre", "table", "details", "blockquote", "hr", "div"}
LISTINGS = ("ul", "ol", "table")
VOID_TAGS = {"br", "hr", "img", "input"}
FRONT_MATTER = re.compile(r"---\n(.*?\n)---\n", re.DOTALL)
# `format` may exchange one of these for another.
SEPARATOR = re.compile(r"[—–]|:(?!//)| --? ")


class Label(NamedTuple):
    kind: str  # heading, lead-in, summary, header or parent
    text: str


class Statement(NamedTuple):
    text: str  # each link is followed by ⟨the path that it leads to⟩
    labels: tuple[Label, ...]
    kind: str = "text"  # or the kind of label that it is to others
    is_step: bool = False

    @property
    def links(self):
        return re.findall("⟨(.*?)⟩", self.text)


@dataclass
class Element:
    tag: str
    attributes: dict = field(default_factory=dict)
    children: list = field(default_factory=list)  # elements and strings

    def find_all(self, tag):
        for child in self.children:
            if isinstance(child, Element) and child.tag == tag:
                yield child
            elif isinstance(child, Element):
                yield from child.find_all(tag)


class TreeBuilder(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("body")]

    def handle_starttag(self, tag, attrs):
        element = Element(tag, dict(attrs))
        self.open[-1].children.append(element)
        if tag not in VOID_TAGS:
            self.open.append(element)

    def handle_endtag(self, tag):
        if any(element.tag == tag for element in self.open[1:]):
            while self.open.pop().tag != tag:
                pass

    def handle_data(self, data):
        if data.strip() or self.open[-1].children:
            self.open[-1].children.append(data)

    def handle_comment(self, data):
        self.open[-1].children.append(Element("comment", children=[data]))


class Page:
    """One file. `statements` is in reading order, and `procedures` has each numbered list."""

    def __init__(self, path, content):
        self.path = path
        self.statements = []
        self.procedures = []
        text = content.decode() if isinstance(content, bytes) else content
        text = text.removeprefix("\ufeff").replace("\r\n", "\n")
        if front_matter := FRONT_MATTER.match(text):
            text = text[front_matter.end() :]
            for line in front_matter[1].splitlines():
                self._say(" ".join(re.findall(r"\w+", line)), (), "field")
        builder = TreeBuilder()
        builder.feed(cmarkgfm.github_flavored_markdown_to_html(text, Options.CMARK_OPT_UNSAFE))
        builder.close()
        self._read_blocks(as_blocks(builder.open[0].children), ())

    def _say(self, text, labels, kind="text", is_step=False):
        if text:
            self.statements.append(Statement(text, labels, kind, is_step))

    def _read_blocks(self, blocks, outer):
        headings = {}
        lead_in = ()
        for block, following in zip_longest(blocks, blocks[1:]):
            if block.tag in HEADINGS:
                headings = {tag: label for tag, label in headings.items() if tag < block.tag}
                self._say(self._text(block), (*outer, *headings.values()), "heading")
                headings[block.tag] = Label("heading", self._text(block))
                lead_in = ()
            elif block.tag == "p" and introduces(block):
                self._say(self._text(block), (*outer, *headings.values()), "lead-in")
                lead_in = (Label("lead-in", self._text(block)),)
            elif block.tag == "comment":
                self._say(self._text(block), (*outer, *headings.values()), "comment")
            elif block.tag in ("p", "blockquote") and following and following.tag in LISTINGS:
                # It may or may not be about the list, so a fix is free to repeat it there.
                self._say(self._text(block), (*outer, *headings.values()), "lead-in")
                lead_in = ()
            else:
                self._read_block(block, (*outer, *headings.values(), *lead_in))
                if not (block.tag in LISTINGS and following and following.tag in LISTINGS):
                    lead_in = ()

    def _read_block(self, block, labels):
        if block.tag in ("ul", "ol"):
            is_numbered = block.tag == "ol"
            items = [self._read_item(item, labels, is_numbered) for item in block.find_all("li")]
            if is_numbered:
                self.procedures.append(items)
        elif block.tag == "table":
            header, *rows = (self._row(row) for row in block.find_all("tr"))
            self._say(header, labels, "header")
            for row in rows:
                self._say(row, (*labels, Label("header", header)))
        elif block.tag == "details":
            summary = next(block.find_all("summary"), Element("summary"))
            self._say(self._text(summary), labels, "summary")
            inside = as_blocks(child for child in block.children if child is not summary)
            self._read_blocks(inside, (*labels, Label("summary", self._text(summary))))
        elif block.tag in ("blockquote", "div"):
            self._read_blocks(as_blocks(block.children), (*labels, Label("parent", block.tag)))
        elif block.tag == "pre":
            self._say(f"code {self._raw_text(block)!r}", labels)
        else:
            self._say(self._text(block), labels)

    def _read_item(self, item, labels, is_step):
        blocks = as_blocks(item.children)
        text = ""
        if blocks and blocks[0].tag == "p":
            text = self._text(blocks.pop(0))
        self._say(text, labels, "parent" if blocks else "text", is_step)
        self._read_blocks(blocks, (*labels, Label("parent", text)))
        return text

    def _row(self, row):
        cells = [cell for cell in row.children if isinstance(cell, Element)]
        return " | ".join(self._text(cell) for cell in cells)

    def _text(self, element):
        return " ".join(SEPARATOR.sub(" ", self._raw_text(element)).split())

    def _raw_text(self, node):
        if isinstance(node, str):
            return node
        text = "".join(self._raw_text(child) for child in node.children)
        if node.tag == "a":
            return f"{text}⟨{self._destination(node.attributes.get('href', ''))}⟩"
        if node.tag == "del":
            return f"~~{text}~~"
        return text

    def _destination(self, href):
        if "://" in href:
            return href
        return posixpath.normpath(posixpath.join(posixpath.dirname(self.path), unquote(href)))


def as_blocks(nodes):
    """The items of a tight list have no <p>, so loose text is gathered into one."""
    blocks, paragraph = [], None
    for node in nodes:
        is_element = isinstance(node, Element)
        if is_element and (node.tag in BLOCKS or (node.tag == "comment" and not paragraph)):
            blocks.append(node)
            paragraph = None
        elif paragraph:
            paragraph.children.append(node)
        elif is_element or node.strip():
            paragraph = Element("p", children=[node])
            blocks.append(paragraph)
    return blocks


def introduces(paragraph):
    """Whether a paragraph is about what follows: it ends in a colon, or is all bold."""
    if not paragraph.children:
        return False
    last = paragraph.children[-1]
    if isinstance(last, str):
        return last.rstrip().endswith(":")
    return last.tag == "strong" and len(paragraph.children) == 1
