"""What the screen shows: a group's heading and each finding in its sentence, or the help."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from prompt_toolkit.utils import get_cwidth

from memguard.display.quoting import counted, printable
from memguard.display.terminal import runnable
from memguard.edit.diff import unified_diff
from memguard.model import Finding
from memguard.report.view import also_on, as_diff, what_happened
from memguard.review.agenda import Agenda, By, Group, Place
from memguard.review.choices import new_paths, plan_fixes
from memguard.rules.catalog import RULES
from memguard.secrets.scan import mask_excerpt
from memguard.text import shortened

Line = list[tuple[str, str]]  # Each piece is a style and a text, which is never read as markup.

NO_BREAK = "\N{NO-BREAK SPACE}"
_GUTTER = 6  # Columns for a line's number.
_HELP = (
    ("f", "Fix what is sure, as `memguard fix` would."),
    ("a", "Accept the new path that the arrow shows. Read the sentence: it must still be true."),
    ("t", "Confirm that the statement is still true. The new lines of code become its evidence."),
    ("e", "Open git's editor at the first finding, and check again when it closes."),
    ("i", "Keep the mention, or ignore the finding. A comment covers its line or code block."),
    ("r", "Mark the note as a record of the past. It stays listed, and is never called stale."),
    ("x", "Retire the note. It moves to the archive, its entry goes, and links follow it."),
    ("s", "Skip, and write nothing."),
    ("enter", "Step into the group, and decide part by part. The left arrow steps out."),
    ("u", "Undo the last decision, and then the one before it."),
    ("↑ ↓", "Scroll. So do j, k, space, Page Up, Page Down, Home and End."),
    ("q", "Quit. Each decision is written at once, so nothing is lost."),
)


class Page(NamedTuple):
    heading: list[Line]
    body: list[Line]


def wrapped(pieces: Line, width: int, lead: Sequence[tuple[str, str]] = ()) -> list[Line]:
    """Wraps text by its columns. The first line starts with `lead`; the others align."""
    margin = sum(get_cwidth(text) for _, text in lead)
    styles = [style for style, text in pieces for _ in text]
    lines, used = [list(lead)], margin
    for word in re.finditer(r"[^ ]+ *| +", "".join(text for _, text in pieces)):
        for index, character in enumerate(word[0], word.start()):
            # A word that is longer than a line breaks anywhere, as do scripts without spaces.
            needed = word[0] if index == word.start() else character
            if character != " " and used > margin and used + get_cwidth(needed.rstrip()) > width:
                lines.append([("", " " * margin)])
                used = margin
            lines[-1].append((styles[index], character.replace(NO_BREAK, " ")))
            used += get_cwidth(character)
    return lines


def help_page(width: int) -> Page:
    title = "A key decides for all the findings of the group that it applies to"
    body = []
    for key, text in _HELP:
        body += wrapped([("", text)], width, lead=[("class:key", f"{key:<7}")])
    return Page(wrapped([("class:title", title)], width), body)


def agenda_page(agenda: Agenda, width: int) -> Page:
    """Returns the page of the next group, or the one that ends the review."""
    if agenda.place:
        page = _GroupPage(agenda.place, width)
        return Page(list(page.heading()), list(page.body())[1:])
    if agenda.view:
        text = f"That was all. You skipped {counted(len(agenda.view), 'finding')}."
        return Page(wrapped([("class:title", text)], width), [])
    return Page(wrapped([("class:done", "No findings are left.")], width), [])


class _GroupPage:
    def __init__(self, place: Place, width: int) -> None:
        self._place = place
        self._group = place.group._replace(view=place.group.view.with_successors())
        self._repo = place.group.view.repo
        self._width = width
        self._new_paths = new_paths(self._group)

    def heading(self) -> Iterator[Line]:
        """Yields what the findings have in common, with all the groups that were stepped into."""
        view = self._group.view
        for group in (*self._place.outer, self._group):
            if group.by is not By.FINDING:
                yield from self._title(group)
        size = counted(len(view), "stale mention" if self._group.is_stale else "finding")
        if len(view.paths) > 1:
            size += f" in {len(view.paths)} files"
        if self._place.outer:
            size += f" · {counted(self._place.parts_left, 'part')} to go"
        yield from self._text("dim", size)

    def body(self) -> Iterator[Line]:
        """Yields each finding, under its file unless the heading names that."""
        is_named = any(group.by is By.FILE for group in (*self._place.outer, self._group))
        for file in self._group.parts(By.FILE):
            yield from [[]] if is_named else [[], *self._title(file)]
            for finding in file.in_reading_order:
                yield from self._finding(finding)
        if self._group.by is By.FIXABLE:
            yield from self._what_fix_writes()

    def _text(self, style: str, text: str, indent: int = 0) -> list[Line]:
        return wrapped([(f"class:{style}", text)], self._width, [("", " " * indent)])

    def _title(self, group: Group) -> list[Line]:
        first, width = group.view.first, self._width
        if group.by is By.FIXABLE:
            return self._text("title", "Sure fixes")
        if group.by is By.RULE:
            name = (f"class:{first.severity}", f"{first.severity}[{first.rule}]")
            return wrapped([name, ("", f" {RULES[first.rule].summary}")], width)
        if group.by is By.COMMIT and first.commit:
            name = ("class:commit", f"{first.commit.label} {first.commit.date}")
            subject = shortened(first.commit.subject, 2 * width, get_cwidth)
            return wrapped([name, ("", f" {subject}")], width)
        if group.by is By.COMMIT:
            return self._text("commit", "Not committed, or never there")
        lines = self._text("title", printable(first.path))
        # A description helps to tell a historical note from guidance.
        store = self._repo.store_holding(first.path)
        note = store.notes.get(first.path) if store else None
        if note and (description := note.description or note.heading):
            description = printable(mask_excerpt(description, note.document.text))
            lines.append([("class:dim", shortened(description, width, get_cwidth))])
        return lines

    def _finding(self, finding: Finding) -> Iterator[Line]:
        if finding.excerpt and finding.excerpt.text != "---":  # That only opens the front matter.
            before, marked, after = finding.excerpt
            number = [("class:dim", f"{finding.line or '':>{_GUTTER - 2}}  ")]
            sentence = [("", before), ("class:mention", marked), ("", after)]
            yield from wrapped(sentence, self._width, number)
        if finding.is_stale:
            yield from wrapped(self._outcome(finding), self._width, [("", " " * _GUTTER)])
            return
        yield from self._text("remark", printable(finding.message), _GUTTER)
        for row in (row for comparison in finding.evidence for row in as_diff(comparison)):
            yield from self._text("new" if row.startswith("+") else "dim", row, _GUTTER)
        if finding.help and not finding.fixable:
            yield from self._text("dim", f"help: {printable(runnable(finding.help))}", _GUTTER)

    def _outcome(self, finding: Finding) -> Line:
        """Returns a stale reference's new path, or else what became of it."""
        if new_path := self._new_paths.get(finding):
            style = "class:new" if finding.suggestion else "class:trouble"
            line = [(style, f"→ {printable(new_path)}")]
        else:
            line = [("class:remark", printable(what_happened(finding)))]
        asides = "; ".join(self._asides(finding))
        return [*line, ("class:dim", f" ({asides})")] if asides else line

    def _asides(self, finding: Finding) -> Iterator[str]:
        if finding.declined:
            yield f"not fixed, as {printable(finding.declined)}"
        elif finding.is_only_likely and not finding.fixable:
            yield "only likely stale"
        if finding.further_lines:
            yield also_on(finding.further_lines)
        body_line = self._repo.documents_by_path[finding.path].body_line
        if (finding.line or 0) <= body_line and self._group.by is not By.FIXABLE:
            yield f"keeping it ignores {finding.rule} in the whole file"

    def _what_fix_writes(self) -> Iterator[Line]:
        """Yields the diff of the fixes. A new path needs none, as it stands beside its mention."""
        others = [finding for finding in self._group.view if not finding.is_stale]
        for edit in plan_fixes(self._repo, others)[0] if others else []:
            yield from [[], *self._text("title", f"It writes in {printable(edit.path)}")]
            for line in unified_diff([edit]).split("\n")[2:]:
                if line.startswith(("+", "-")):
                    style = "new" if line.startswith("+") else "dim"
                    yield from self._text(style, printable(line.rstrip("\r")), 2)
