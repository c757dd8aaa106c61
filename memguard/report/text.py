"""The report for people: each finding's place, message and remedy, then a summary."""

import sys
from collections import Counter
from collections.abc import Iterator

from memguard.display.quoting import counted, printable
from memguard.display.terminal import paint, runnable
from memguard.engine.report import Report
from memguard.git.change import uncommitted_change
from memguard.model import Cause, Excerpt, Finding, Severity
from memguard.report.view import (
    ReportView,
    also_on,
    described,
    evidence_rows,
    what_is_verified,
    what_was_read,
)
from memguard.rules.catalog import RULES
from memguard.text import shortened

_REVIEW_FROM = 4  # So many stale references are worth a review.
_SHOWN_IN_GROUP = 5
_STALE_SHOWN = 12  # Once so many mentions are shown, further commits are only counted.
_LONGEST_SUBJECT = 100
_WIDTH_OF_A_LOG = 160  # In columns, where the output is no terminal.
_LEAST_WIDTH = 40
_MEANING_OF_LIKELY = (
    "(likely) means less sure: the line may be a record of the past, and right as it stands. "
    "Stale references without that mark are sure."
)
_NOUNS: dict[Severity, tuple[str, str]] = {
    "error": ("error", "errors"),
    "warning": ("warning", "warnings"),
    "advice": ("piece of advice", "pieces of advice"),
}


def render(
    report: Report,
    *,
    everything: bool = False,
    quiet: bool = False,
    with_likely: bool = False,
    scope: str = "",
    selection: str = "",
) -> str:
    """Returns the text. `everything` lists each finding in full; `quiet` omits "No findings".

    A full check only counts its likely findings, unless `with_likely`. `scope` and `selection` are
    the arguments that take the same files and rules again, for the commands that the text names.
    """
    if quiet and not (report.current or report.not_checked):
        return ""
    is_change = report.repo.change is not None
    hint = f"{_command('check --verbose', selection, scope)} lists them"
    hides_likely = not (everything or with_likely or is_change)
    hidden, shown = ReportView.of(report).split(
        # An error fails the run, so it is shown however unsure it is.
        lambda finding: hides_likely and finding.is_only_likely and finding.severity != "error"
    )
    view = shown if everything else shown.condensed(hint)
    minor = set() if everything or is_change else _minor_findings(view)
    in_one_line, in_full = view.split(lambda finding: finding in minor)

    last = [_in_one_line(group, hint) for group in in_one_line.group_by(_label).values()]
    if any(finding.is_only_likely for finding in view):
        last.append(paint(_MEANING_OF_LIKELY, "dim"))
    if hidden:
        last.append(f"Not shown: {counted(len(hidden), 'likely stale reference')}; {hint}.")
    last += (f"{paint('not checked', 'warning')}: {gap}" for gap in report.gaps)
    if len(shown.stale.unfixable) >= _REVIEW_FROM:
        last.append(
            f"{paint('next:', 'dim')} {_command('review', scope)} goes through them with a key "
            f"for each decision, and {_command('check', scope, '--format prompt')} prints a "
            "prompt for an agent"
        )
    if shown or not quiet:
        last.append(_summary(report, view))
    # Only a commit's heading needs a blank line to show where its findings end.
    gap = "\n" if any(finding.commit for finding in view) else ""
    paragraphs = [*_paragraphs(in_full, "" if everything else hint), last]
    return gap.join("\n".join(lines) + "\n" for lines in paragraphs if lines)


def _minor_findings(view: ReportView) -> set[Finding]:
    """Returns what can wait: minor findings, and stale ones in a note that no agent would find.

    An error cannot, nor can a finding in a file that the user is working on.
    """
    muted = {finding.path for finding in view if RULES[finding.rule].mutes_note}
    minor = view.where(lambda one: one.is_minor or (one.is_stale and one.path in muted))
    snapshot, at_hand = view.repo.snapshot, set(view.repo.scope.named)
    if minor and snapshot.git:
        at_hand |= uncommitted_change(snapshot.git, snapshot).written
    return {one for one in minor if one.severity != "error" and one.path not in at_hand}


def _command(*parts: str) -> str:
    """Returns a whole command, since no flag can be passed to a hook through `git commit`."""
    return runnable(f"`memguard {' '.join(filter(None, parts))}`")


def _summary(report: Report, view: ReportView) -> str:
    totals = Counter(finding.severity for finding in view)
    new = "new " if report.repo.change else ""
    counts = [
        counted(totals[severity], new + noun, new + plural)
        for severity, (noun, plural) in _NOUNS.items()
        if totals[severity]
    ]
    outcome = ", ".join(counts) or ("No sure findings" if report.current else f"No {new}findings")
    # A change is checked without loading the memory that it cannot affect.
    parts = [outcome if report.repo.change else f"{outcome} in {what_was_read(report.repo)}"]
    if not report.repo.change:
        parts.append(what_is_verified(report.repo))
    if rules := {gap.rule for gap in report.not_checked}:
        parts.append(f"{counted(len(rules), 'rule')} not checked")
    if report.ignored:
        parts.append(f"{report.ignored:,} ignored")
    if fixable := view.fixable:
        parts.append(f"{len(fixable):,} fixable with {_command('fix')}")
    if suggested := view.unfixable.where(lambda finding: finding.suggestion):
        more = "more" if fixable else "fixable"
        parts.append(f"{len(suggested):,} {more} with {_command('fix --suggested')}")
    return "; ".join(parts) + "."


def _paragraphs(view: ReportView, hint: str) -> list[list[str]]:
    """Groups by rule, but the stale references of one severity by commit.

    With a `hint` on how to see them all, long groups are cut.
    """
    paragraphs: list[list[str]] = [[]]
    for group in view.group_by(lambda one: one.severity if one.is_stale else _label(one)).values():
        if group.first.is_stale:
            paragraphs += [*_by_commit(group, hint), []]
        else:
            paragraphs[-1] += _group(group, hint)
    return paragraphs


def _by_commit(view: ReportView, hint: str) -> Iterator[list[str]]:
    commits = view.by_commit()
    count = 0
    while commits and not (hint and count >= _STALE_SHOWN):
        commit, own = commits.pop(0)
        mentions = own.one_per_mention() if hint else own
        count += min(len(mentions), _SHOWN_IN_GROUP)
        heading = [paint(_heading(commit), "bold")] if commit else []
        yield [*heading, *_group(mentions, hint)]
    if commits:
        rest, others = sum(len(own) for _, own in commits), counted(len(commits), "other commit")
        yield [paint(f"and {rest:,} more from {others} ({hint})", "dim")]


def _group(view: ReportView, hint: str) -> Iterator[str]:
    """Yields some findings, with each help once below those that it is for."""
    shown, rest = view.cut(_SHOWN_IN_GROUP if hint else len(view))
    for help_lines, findings in shown.with_successors().group_by(_help).items():
        for finding in findings:
            # In a full list, the other lines of a path have their own findings.
            yield from _in_full(finding, finding.other_lines if hint else finding.further_lines)
        yield from help_lines
    if rest:
        yield paint(f"  {_and_more(rest, hint)}", "dim")


def _in_one_line(group: ReportView, hint: str) -> str:
    rest = group.where(lambda finding: finding is not group.first)
    return _headline(group.first) + (paint(f"; {_and_more(rest, hint)}", "dim") if rest else "")


def _and_more(rest: ReportView, hint: str) -> str:
    return f"and {len(rest):,} more in {counted(len(rest.paths), 'file')} ({hint})"


def _heading(commit: Cause) -> str:
    return f"commit {commit.label} ({commit.date}): {shortened(commit.subject, _LONGEST_SUBJECT)}"


def _headline(finding: Finding) -> str:
    return f"{paint(_place(finding), 'bold')}: {_label(finding)}: {described(finding)}"


def _place(finding: Finding) -> str:
    numbers = (finding.line, finding.column) if finding.line else ()
    return printable(finding.path) + "".join(f":{number}" for number in numbers if number)


def _label(finding: Finding) -> str:
    text = paint(f"{finding.severity}[{finding.rule}]", finding.severity)
    return f"{text} (likely)" if finding.is_only_likely else text


def _in_full(finding: Finding, other_lines: tuple[int, ...]) -> Iterator[str]:
    yield _headline(finding)
    if finding.column and finding.excerpt and finding.excerpt.marked:
        yield from _marked_sentence(finding, finding.excerpt)
    if finding.evidence and finding.excerpt:
        yield paint(f"{finding.line:>5} | ", "dim") + finding.excerpt.text
    yield from (paint("      | ", "dim") + row for row in evidence_rows(finding))
    if other_lines:
        yield _remark("note", also_on(other_lines))
    if finding.declined:
        yield _remark("note", f"`fix` leaves it, as {finding.declined}")


def _help(finding: Finding) -> tuple[str, ...]:
    text = finding.help
    if finding.fixable and not finding.remedy.runs_memguard:
        text = f"{text}, or run `memguard fix`" if text else "run `memguard fix`"
    return (_remark("help", runnable(text)),) if text else ()


def _remark(kind: str, text: str) -> str:
    return f"  {paint(kind + ':', 'dim')} {text}"


def _marked_sentence(finding: Finding, excerpt: Excerpt) -> Iterator[str]:
    """Yields the sentence and its carets. It is cut to one line, or they would be misplaced."""
    import shutil

    margin = f"{finding.line:>5} | "
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _WIDTH_OF_A_LOG
    before, marked, after = excerpt
    while _columns(before + marked + after) > max(width - len(margin), _LEAST_WIDTH):
        if len(before) > max(len(after), 1):
            before = "…" + before[2:]
        elif len(after) > 1:
            after = after[:-2] + "…"
        else:
            marked = marked[:-2] + "…"
    carets = paint("^" * _columns(marked), finding.severity)
    yield paint(margin, "dim") + before + paint(marked, "bold") + after
    yield paint("| ".rjust(len(margin)), "dim") + " " * _columns(before) + carets


def _columns(text: str) -> int:
    """Returns how many columns of a terminal the text takes."""
    if text.isascii():
        return len(text)
    from unicodedata import category, east_asian_width

    visible = [character for character in text if category(character) not in ("Mn", "Me", "Cf")]
    return sum(2 if east_asian_width(character) in ("W", "F") else 1 for character in visible)
