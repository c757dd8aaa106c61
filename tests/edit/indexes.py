"""Seeded indexes with every kind of block, and the edits that people make to them."""

import copy
from dataclasses import dataclass, field

WORDS = "oven tray rye salt crust yeast flour steam proof ferment größe 字".split()
# Lines that stand in several places, which a merge or a fix must not take for one.
COMMON_LINES = ["Needs the VPN", "NEVER run this in production", "Ask first"]
LISTS = ("list", "lead-in", "details", "group", "table", "steps")
KINDS = (*LISTS, "list", "list", "fence", "comment", "prose", "quote")


@dataclass
class Item:
    words: str
    note: str = ""  # the name of the note that it lists, if any
    by_reference: bool = False
    wrapped: str = ""
    children: list = field(default_factory=list)

    def text(self):
        if not self.note:
            return self.words
        destination = f"[to-{self.note}]" if self.by_reference else f"({self.note}.md)"
        return f"[{self.note.capitalize()}]{destination} — {self.words}"

    def lines(self, marker):
        indent = " " * len(marker)
        lines = [marker + self.text()]
        if self.wrapped:
            lines.append(indent + self.wrapped)
        return lines + [f"{indent}- {child}" for child in self.children]


@dataclass
class Block:
    kind: str
    words: str
    items: list

    def lines(self):
        bullets = [line for item in self.items for line in item.lines("- ")]
        match self.kind:
            case "list":
                return bullets
            case "lead-in":
                return [f"Only for {self.words}:", *bullets]
            case "details":
                return [
                    "<details>",
                    f"<summary>{self.words}</summary>",
                    "",
                    *bullets,
                    "",
                    "</details>",
                ]
            case "group":
                return [f"- About {self.words}", *(f"  {line}" for line in bullets)]
            case "table":
                rows = [f"| {item.text()} | yes |" for item in self.items]
                return [f"| Note | {self.words} |", "|---|---|", *rows]
            case "steps":
                lines = [f"To do {self.words}:", ""]
                for number, item in enumerate(self.items, 1):
                    lines += item.lines(f"{number}. ")
                return lines
            case "fence":
                return ["```sh", f"# {self.words}", "", "- [Sample](sample.md)", "make", "```"]
            case "comment":
                return [f"<!-- {self.words} -->"]
            case "quote":
                return [f"> Mind {self.words}."]
        return [f"We think {self.words},", "and that is all."]


@dataclass
class Section:
    heading: str
    blocks: list


@dataclass
class Outline:
    sections: list
    line_end: str = "\n"
    has_last_newline: bool = True

    def lists(self):
        blocks = [block for section in self.sections for block in section.blocks]
        return [block for block in blocks if block.kind in LISTS]

    def items(self):
        return [item for block in self.lists() for item in block.items]

    def text(self):
        parts = []
        for section in self.sections:
            parts.append([section.heading])
            parts += [block.lines() for block in section.blocks]
        cited = dict.fromkeys(item.note for item in self.items() if item.by_reference)
        parts.append([f"[to-{note}]: {note}.md" for note in cited])
        text = "\n\n".join("\n".join(lines) for lines in parts if any(lines))
        if self.has_last_newline:
            text += "\n"
        return text.replace("\n", self.line_end)


class Author:
    """Writes and edits outlines. Its `mark` is in all that it writes, so no two authors agree."""

    def __init__(self, chance, mark):
        self.chance = chance
        self._mark = mark
        self._count = 0

    def words(self):
        self._count += 1
        first, second = self.chance.sample(WORDS, 2)
        return f"{first} {second} {self._mark}{self._count}x"

    def entry(self):
        words = self.words()
        item = Item(words, note=f"{self.chance.choice(WORDS[:10])}_{words.split()[-1]}")
        item.by_reference = self.chance.random() < 0.12
        if self.chance.random() < 0.12:
            item.wrapped = f"unless {self.words()}"
        if self.chance.random() < 0.2:
            item.children = [self.chance.choice([*COMMON_LINES, self.words()])]
        return item

    def block(self, most_items):
        block = Block(self.chance.choice(KINDS), self.words(), [])
        if block.kind in LISTS:
            block.items = [self.entry() for _ in range(self.chance.randint(2, most_items))]
        if block.kind in ("list", "lead-in") and self.chance.random() < 0.3:
            block.items.append(Item(self.chance.choice(COMMON_LINES)))
        return block

    def section(self, most_items=3):
        start = self.chance.choice(["##", "##", "##", "###", "## Obsolete:"])
        blocks = [self.block(most_items) for _ in range(self.chance.randint(1, 2))]
        return Section(f"{start} {self.words()}", blocks)

    def outline(self, most_items=3):
        plain = Block("list", "", [self.entry() for _ in range(most_items)])
        sections = [Section(self.chance.choice(["", "# Memory"]), [plain])]
        sections += [self.section(most_items) for _ in range(self.chance.randint(0, 3))]
        line_end = self.chance.choice(["\n", "\n", "\n", "\r\n"])
        return Outline(sections, line_end, has_last_newline=self.chance.random() < 0.9)

    def branch(self, base, edits):
        """A copy of `base` with one to three of these edits."""
        outline = copy.deepcopy(base)
        for edit in self.chance.choices(edits, k=self.chance.randint(1, 3)):
            edit(self, outline)
        return outline


def add_entry(author, outline):
    """Two new steps in one place have no right order, so this leaves numbered lists alone."""
    block = author.chance.choice([block for block in outline.lists() if block.kind != "steps"])
    place = author.chance.choice([len(block.items), author.chance.randint(0, len(block.items))])
    block.items.insert(place, author.entry())


def add_section(author, outline):
    outline.sections.append(author.section())


def add_block(author, outline):
    blocks = author.chance.choice(outline.sections).blocks
    blocks.insert(author.chance.randint(0, len(blocks)), author.block(most_items=2))


def add_item(author, outline):
    items = author.chance.choice(outline.lists()).items
    items.insert(author.chance.randint(0, len(items)), Item(author.words()))


def add_child(author, outline):
    child = author.chance.choice([*COMMON_LINES, author.words()])
    author.chance.choice(outline.items()).children.append(child)


def reword_item(author, outline):
    author.chance.choice(outline.items()).words = author.words()


def reword_block(author, outline):
    author.chance.choice(author.chance.choice(outline.sections).blocks).words = author.words()


def retire_section(author, outline):
    author.chance.choice(outline.sections).heading = f"## Obsolete: {author.words()}"


def remove_item(author, outline):
    items = author.chance.choice(outline.lists()).items
    if len(items) > 1:
        items.pop(author.chance.randrange(len(items)))


def remove_section(author, outline):
    if len(outline.sections) > 1:
        outline.sections.pop(author.chance.randrange(1, len(outline.sections)))


def move_item(author, outline):
    source, target = (block.items for block in author.chance.choices(outline.lists(), k=2))
    if len(source) > 1:
        item = source.pop(author.chance.randrange(len(source)))
        target.insert(author.chance.randint(0, len(target)), item)


def move_section(author, outline):
    if len(outline.sections) > 2:
        outline.sections.append(outline.sections.pop(1))


ADDITIONS = [add_entry]
ALL_EDITS = [
    *(add_entry, add_entry, add_entry, add_section, add_block, add_item, add_child),
    *(reword_item, reword_block, retire_section),
    *(remove_item, remove_section, move_item, move_section),
]
