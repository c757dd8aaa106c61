"""The part of the screen that shows a group: its heading, and each finding in its sentence."""

from collections.abc import Iterator

from memguard.display.quoting import counted, listed, printable
from memguard.display.terminal import runnable
from memguard.edit.diff import unified_diff
from memguard.memory.suppression import code_block_at
from memguard.model import Cause, Finding
from memguard.review.agenda import Place
from memguard.review.choices import new_path_of, plan_fixes
from memguard.review.groups import By, Group, parts_of
from memguard.review.session import Session
from memguard.review.wrapping import Line, shortened, wrapped
from memguard.rules.catalog import RULES
from memguard.secrets.scan import mask_excerpt

_GUTTER = 6  # Columns for a line's number.


def heading(place: Place, session: Session, width: int) -> list[Line]:
    """What the findings have in common, with all the groups that were stepped into."""
    groups = [group for group in (*place.outer, place.group) if group.by is not By.FINDING]
    lines = [line for group in groups for line in _title(group, session, width)]
    return [*lines, *wrapped([("class:dim", _size(place, session))], width)]


def findings_of(place: Place, session: Session, width: int) -> list[Line]:
    """Each finding, under its file and its commit unless the heading names those."""
    group = place.group
    named = {outer.by for outer in (*place.outer, group)}
    lines: list[Line] = []
    for file in parts_of(group, By.FILE):
        if By.FILE not in named:
            lines += [[], *_title(file, session, width)]
        shows_commits = group.is_stale and not named & {By.COMMIT, By.FIXABLE}
        for part in parts_of(file, By.COMMIT) if shows_commits else [file]:
            if shows_commits or By.FILE in named:
                lines.append([])
            if shows_commits:
                lines += _title(part, session, width)
            for finding in part.findings:
                lines += _finding(finding, group, session, width)
    if group.by is By.FIXABLE:
        lines += _what_fix_writes(group, session, width)
    return lines[1:]


def _what_fix_writes(group: Group, session: Session, width: int) -> Iterator[Line]:
    """A new path stands beside its mention. Any other new text has to be seen before the key."""
    others = [finding for finding in group.findings if not finding.is_stale]
    if not others:
        return
    for edit in plan_fixes(session.repo, others)[0]:
        yield []
        yield from wrapped([("class:title", f"It writes in {printable(edit.path)}")], width)
        for line in unified_diff([edit]).split("\n")[2:]:
            if line.startswith(("+", "-")):
                style = "class:new" if line.startswith("+") else "class:dim"
                yield from wrapped([(style, printable(line.rstrip("\r")))], width, [("", "  ")])


def _title(group: Group, session: Session, width: int) -> list[Line]:
    first = group.findings[0]
    if group.by is By.FIXABLE:
        return [[("class:title", "Sure fixes")]]
    if group.by is By.COMMIT:
        return _commit(first.commit, width)
    if group.by is By.RULE:
        name = [(f"class:{first.severity}", f"{first.severity}[{first.rule}]"), ("", " ")]
        return wrapped([*name, ("", RULES[first.rule].summary)], width)
    lines = wrapped([("class:title", printable(first.path))], width)
    if description := _description(first.path, session):
        lines.append([("class:dim", shortened(description, width))])
    return lines


def _commit(commit: Cause | None, width: int) -> list[Line]:
    if commit is None:
        return wrapped([("class:commit", "Not committed, or never there")], width)
    subject = shortened(commit.subject, 2 * width)
    return wrapped([("class:commit", f"{commit.label} {commit.date}"), ("", f" {subject}")], width)


def _description(path: str, session: Session) -> str:
    """It helps to tell a record from guidance."""
    store = session.repo.store_holding(path)
    note = store.notes.get(path) if store else None
    if note is None:
        return ""
    return printable(mask_excerpt(note.description or note.heading, note.document.text))


def _size(place: Place, session: Session) -> str:
    group = place.group
    noun = "stale mention" if group.is_stale else "finding"
    text = counted(len(group.findings), noun)
    if group.by is By.FIXABLE:
        return f"{text} that `memguard fix` mends without changing what a note says"
    commits = {finding.commit for finding in group.findings}
    if len(group.paths) > 1:
        text += f" in {len(group.paths)} files"
    elif len(commits) > 1:
        text += f" from {len(commits)} commits"
    if group.is_stale:
        stale = [finding for finding in session.findings if finding.is_stale]
        paths = set(group.paths)
        in_the_same_files = [finding for finding in stale if finding.path in paths]
        if others := len(in_the_same_files) - len(group.findings):
            files = "this file" if len(group.paths) == 1 else "the same files"
            text += f", with {others} more in {files}"
    if place.outer:
        text += f" · {counted(place.parts_left, 'part')} to go"
    return text


def _finding(finding: Finding, group: Group, session: Session, width: int) -> list[Line]:
    number: Line = [("class:dim", f"{finding.line or '':>{_GUTTER - 2}}  ")]
    indent: Line = [("", " " * _GUTTER)]
    lines = []
    if finding.excerpt and finding.excerpt.text != "---":  # That only opens the front matter.
        before, marked, after = finding.excerpt
        lines += wrapped([("", before), ("class:mention", marked), ("", after)], width, number)
    for remark in _remarks(finding, group, session):
        lines += wrapped(remark, width, indent)
    return lines


def _remarks(finding: Finding, group: Group, session: Session) -> Iterator[Line]:
    if not finding.is_stale:
        yield [("class:remark", printable(finding.message))]
        # Help that many findings share is given once.
        is_first = finding is next(other for other in group.findings if other.help == finding.help)
        if finding.help and is_first and not finding.fixable:
            yield [("class:dim", f"help: {printable(runnable(finding.help))}")]
        return
    if new_path := new_path_of(finding, group):
        style = "class:new" if finding.suggestion else "class:trouble"
        fate: Line = [(style, f"→ {printable(new_path)}")]
    else:
        fate = [("class:remark", _what_happened(finding))]
    asides = list(_asides(finding, group, session))
    yield [*fate, ("class:dim", f" ({'; '.join(asides)})")] if asides else fate


def _what_happened(finding: Finding) -> str:
    """The commit is named above it."""
    happened = finding.happened or finding.message
    if finding.commit:
        happened = happened.replace(f" in {finding.commit.label}", "")
    return printable(happened)


def _asides(finding: Finding, group: Group, session: Session) -> Iterator[str]:
    if finding.declined:
        yield f"not fixed, as {printable(finding.declined)}"
    elif finding.is_only_likely and not finding.fixable:
        yield "only likely stale"
    if finding.further_lines:
        noun = "line" if len(finding.further_lines) == 1 else "lines"
        yield f"also on {noun} {listed([str(line) for line in finding.further_lines])}"
    if group.by is not By.FIXABLE:
        yield from _reach_of_keeping(finding, group, session)


def _reach_of_keeping(finding: Finding, group: Group, session: Session) -> Iterator[str]:
    """An ignore holds for a whole line or code block, or in front matter for the whole file."""
    document, line = session.repo.documents_by_path[finding.path], finding.line or 0
    if line <= document.body_line:
        yield f"keeping it ignores {finding.rule} in the whole file"
        return
    block = code_block_at(document, line - 1)
    lines = [index + 1 for index in block] if block else [line]
    neighbours = [
        other
        for other in session.findings
        if (other.path, other.rule) == (finding.path, finding.rule)
        and other.line in lines
        and other not in group.findings
    ]
    if neighbours:
        where = "in its code block" if block else "on its line"
        yield f"keeping it keeps {len(neighbours)} more {where}"
