"""Writes the marks that silence findings: an ignore, or that of a historical note.

Where a comment works depends on the Markdown around it. So each likely place is tried in turn, and
the first is taken in which the mark does its job and the document renders as it did.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from memguard.display.quoting import quoted
from memguard.edit.diff import front_matter_changes
from memguard.edit.edits import Edit, Notice
from memguard.edit.safety import edit_objection
from memguard.edit.selection import Selection
from memguard.errors import UnreadableError
from memguard.markdown.document import Document, Splice
from memguard.markdown.front_matter import FrontMatter
from memguard.markdown.spans import rendered
from memguard.memory.repository import Repository
from memguard.memory.suppression import HISTORICAL_COMMENT, Suppressions
from memguard.model import Finding

_OUR_KEYS = ("metadata", "memguard")
_OUR_COMMENT = re.compile(r"<!--\s*memguard\s*:.*?-->", re.DOTALL | re.IGNORECASE)
_SPACE_AROUND_BLOCK_TAGS = re.compile(
    r" ?(</?(?:p|li|[ou]l|t[dh]|h\d|br|pre|blockquote)\b[^>]*>) ?"
)
_OPENING_OF_A_LINE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?\S+")


def ignore(repo: Repository, findings: Iterable[Finding]) -> Iterator[Edit | Notice]:
    """Silences these findings, each as narrowly as its place allows."""
    places_by_path: dict[str, set[tuple[int, str]]] = {}
    for finding in findings:
        places = places_by_path.setdefault(finding.path, set())
        # Line 0 stands for the whole file.
        places.update((line, finding.rule) for line in (finding.line or 0, *finding.further_lines))
    for path, places in places_by_path.items():
        if obstacle := _obstacle(repo, path):
            yield Notice(path, f"left alone, as {obstacle}")
        else:
            yield from _ignore_in(repo.documents_by_path[path], places)


def mark_as_historical(repo: Repository, paths: Iterable[str]) -> Iterator[Edit | Notice]:
    """Marks documents as historical, so that nothing that they name is stale."""
    for path in paths:
        if obstacle := _obstacle(repo, path):
            yield Notice(path, f"left alone, as {obstacle}")
            continue
        document = repo.documents_by_path[path]
        matter = document.front_matter and document.front_matter.set((*_OUR_KEYS, "record"), True)
        at_the_top = Splice(document.body_line, document.body_line, [HISTORICAL_COMMENT])
        splices = [*_for_the_file(document, matter, HISTORICAL_COMMENT), at_the_top]
        edit = _first_that_works(document, splices, lambda marks, _: marks.is_historical)
        if edit:
            yield edit._replace(messages=["marked it as a record"])
        else:
            yield Notice(path, "left alone, as the mark would change how it reads")


def _obstacle(repo: Repository, path: str) -> str:
    document = repo.documents_by_path.get(path)
    if document is None:
        return "it is no document that can hold an ignore; `[rules]` in the settings can"
    return Selection(repo).obstacle(document)


def _ignore_in(document: Document, places: set[tuple[int, str]]) -> Iterator[Edit | Notice]:
    """Ignores each rule at its line: first in the front matter, which holds for the whole file."""
    lines = {place: place[0] for place in places}  # Each mark may push the later lines down.
    whole: Edit | None = None
    for place in sorted(places):
        line, rule = lines[place], place[1]
        if Suppressions(document).silences(rule, line or None):
            continue
        edit = _ignore_line(document, rule, line)
        if edit is None:
            where = f"line {place[0]}" if line else "this file"
            yield Notice(
                document.path, f"no ignore works on {where} and leaves it reading the same"
            )
            continue
        if rule == "secret":
            declared = edit.declared._replace(without_secrets=[document.lines[line - 1]])
            edit = edit._replace(declared=declared)
        whole = whole.followed_by(edit) if whole else edit
        marked = Document(document.path, edit.after)
        lines = {other: _moved(number, document, marked) for other, number in lines.items()}
        document = marked
    if whole:
        yield whole


def _ignore_line(document: Document, rule: str, line: int) -> Edit | None:
    comment = f"<!-- memguard: ignore {rule} -->"

    def works(marks: Suppressions, marked: Document) -> bool:
        return marks.silences(rule, _moved(line, document, marked) or None)

    is_in_the_body = line > (document.fields.end_line if document.fields else 0)
    is_about_the_file = not is_in_the_body or (line == 1 and rule == "field-missing")
    if not is_about_the_file:
        edit = _first_that_works(document, _near(document, line - 1, comment), works)
        if edit:
            return edit._replace(messages=[f"ignored {quoted(rule)} on line {line}"])
    # An ignore for the whole file would hide the next secret too.
    if rule == "secret":
        return None
    matter = document.front_matter and document.front_matter.append((*_OUR_KEYS, "ignore"), rule)
    edit = _first_that_works(document, _for_the_file(document, matter, comment), works)
    return edit._replace(messages=[f"ignored {quoted(rule)} in the whole file"]) if edit else None


def _moved(line: int, old: Document, new: Document) -> int:
    """Returns a line's number after one mark was written, which adds lines in one place."""
    is_above_the_mark = old.lines[:line] == new.lines[:line]
    return line if is_above_the_mark else line + len(new.lines) - len(old.lines)


def _near(document: Document, index: int, comment: str) -> Iterator[Splice]:
    """Yields the places for a comment about `document.lines[index]`, the best first."""
    markdown = document.markdown
    start = index
    for block in (*markdown.fences, *markdown.indented_code, *markdown.headings):
        if index in document.line_range(block):
            start = document.line_range(block).start
    line = document.lines[index]
    margin = document.lines[start].removesuffix(document.lines[start].lstrip(" \t>"))
    above = Splice(start, start, [margin + comment])
    # A comment in a heading would get into the anchor that GitHub makes of it.
    if any(index in document.line_range(heading) for heading in markdown.headings):
        yield above
    words = line.rstrip()
    if words.endswith("|"):
        yield _inserted(document, index, len(words[:-1].rstrip()), comment)
    if index in document.broken_lines:
        yield _inserted(document, index, len(words.removesuffix("\\").rstrip()), comment)
    yield _inserted(document, index, len(words), comment)
    yield above
    yield Splice(start, start, [margin[:-4] + comment])  # It is above indented code.
    # The line may end inside a code span or a link that goes on below.
    if opening := _OPENING_OF_A_LINE.match(line):
        yield _inserted(document, index, opening.end(), comment)
    yield Splice(start, start, [f"{margin}    {comment}"])  # It ends the list's item before.


def _inserted(document: Document, index: int, column: int, comment: str) -> Splice:
    line = document.lines[index]
    return Splice(index, index + 1, [f"{line[:column]} {comment}{line[column:]}"])


def _for_the_file(document: Document, edited: FrontMatter | None, comment: str) -> Iterator[Splice]:
    """Yields the places for a mark of the whole file: its edited front matter, then its end."""
    if edited:
        yield from front_matter_changes(document, edited)[:1]
    end = len(document.lines)
    yield Splice(end, end, ["", comment] if end and document.lines[-1].strip() else [comment])


def _first_that_works(
    document: Document,
    splices: Iterable[Splice],
    works: Callable[[Suppressions, Document], bool],
) -> Edit | None:
    for splice in splices:
        edit = Edit.splicing(document, [splice], messages=())
        try:
            marked = Document(document.path, edit.after)
        except UnreadableError:  # The mark would take the front matter past its limit.
            continue
        if not works(Suppressions(marked), marked) or _as_read(marked) != _as_read(document):
            continue
        if edit_objection([document], [marked], edit.declared) is None:
            return edit
    return None


def _as_read(document: Document) -> str:
    """Returns the body as HTML, without our comments and the white space that no reader sees."""
    html = " ".join(_OUR_COMMENT.sub("", rendered(document.body)).split())
    return _SPACE_AROUND_BLOCK_TAGS.sub(r"\1", html)
