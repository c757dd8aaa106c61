"""The report for people: each finding's place, message and remedy, then a summary."""

import sys
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from memguard.display.quoting import counted, listed, printable
from memguard.display.terminal import paint, runnable
from memguard.engine.report import Report
from memguard.git.change import uncommitted_change
from memguard.model import Cause, Comparison, Excerpt, Finding, Severity
from memguard.report.comparison import NOT_FOUND
from memguard.report.view import ReportView, also_on, described, what_is_verified, what_was_read
from memguard.rules.catalog import RULES
from memguard.text import shortened

_GROUP_FROM = 4
_SHOWN_IN_GROUP = 5
_STALE_SHOWN = 12  # Once so many mentions are shown, each further commit takes one line.
_COMMITS_LISTED = 8
_PLACES_NAMED = 2
_COMPARISONS_SHOWN = 3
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
    view = summarized = shown if everything else shown.condensed(hint)
    minor: set[Finding] = set()
    if not (everything or is_change):
        view = view.without_muted(hint)
        minor = _minor_findings(view)
    in_one_line, in_full = view.split(lambda finding: finding in minor)

    listing = _Listing(everything, hint)
    last = [listing.in_one_line(group) for group in in_one_line.group_by(_label).values()]
    if any(finding.is_only_likely for finding in view):
        last.append(paint(_MEANING_OF_LIKELY, "dim"))
    if hidden:
        last.append(f"Not shown: {counted(len(hidden), 'likely stale reference')}; {hint}.")
    last += (f"{paint('not checked', 'warning')}: {gap}" for gap in report.gaps)
    if len(shown.stale.unfixable) >= _GROUP_FROM:
        last.append(
            f"{paint('next:', 'dim')} {_command('review', scope)} goes through them with a key "
            f"for each decision, and {_command('check', scope, '--format prompt')} prints a "
            "prompt for an agent"
        )
    if shown or not quiet:
        last.append(_summary(report, summarized))
    # Only a commit's heading needs a blank line to show where its findings end.
    gap = "\n" if any(finding.commit for finding in view) else ""
    paragraphs = [*listing.paragraphs(in_full), last]
    return gap.join("\n".join(lines) + "\n" for lines in paragraphs if lines)


def _minor_findings(view: ReportView) -> set[Finding]:
    """Returns the minor findings, less errors and those in files that the user is working on."""
    minor = view.where(lambda finding: finding.is_minor and finding.severity != "error")
    snapshot, at_hand = view.repo.snapshot, set(view.repo.scope.named)
    if minor and snapshot.git:
        at_hand |= uncommitted_change(snapshot.git, snapshot).written
    return {finding for finding in minor if finding.path not in at_hand}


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


class _Listing:
    """Lists findings. Unless `everything`, a long group is cut, and `hint` says how to see it."""

    def __init__(self, everything: bool, hint: str) -> None:
        self._everything = everything
        self._hint = hint

    def paragraphs(self, view: ReportView) -> list[list[str]]:
        """Groups by rule, but the stale references of one severity by commit."""
        paragraphs: list[list[str]] = [[]]
        groups = view.group_by(lambda one: one.severity if one.is_stale else _label(one))
        for group in groups.values():
            is_condensed = RULES[group.first.rule].condense and not self._everything
            if group.first.is_stale:
                paragraphs += [*self._by_commit(group), []]
            elif len(group) < _GROUP_FROM or is_condensed:
                for help_lines, findings in groupby(group, key=_help):
                    paragraphs[-1] += [line for one in findings for line in _in_full(one)]
                    paragraphs[-1] += help_lines
            else:
                paragraphs[-1] += self._under_one_heading(group)
        return paragraphs

    def in_one_line(self, group: ReportView) -> str:
        line, rest = _headline(group.first), group.findings[1:]
        if rest:
            line += paint(f" (and {len(rest):,} more in {_where(rest)}; {self._hint})", "dim")
        return line

    def _under_one_heading(self, group: ReportView) -> Iterator[str]:
        first = group.first
        is_uniform = all(finding.message == first.message for finding in group)
        heading = f"{_label(first)}: {counted(len(group), 'finding')} in {_where(group.findings)}"
        yield f"{heading}; for each one below, {first.message}" if is_uniform else heading
        shown, ending = self._cut(group)
        for own in shown.group_by(lambda finding: finding.help).values():
            for finding in own:
                yield f"  {_place(finding)}" + ("" if is_uniform else f": {finding.message}")
                yield from _evidence(finding)
            yield from _help((own.fixable or own).first)
        yield from ending

    def _by_commit(self, view: ReportView) -> Iterator[list[str]]:
        commits = view.by_commit()
        count = 0
        while commits and (self._everything or count < _STALE_SHOWN):
            commit, own = commits.pop(0)
            shown, ending = self._cut(own if self._everything else own.one_per_mention())
            count += len(shown)
            lines = [paint(_heading(commit), "bold")] if commit else []
            for help_lines, findings in shown.with_successors().group_by(_help).items():
                for finding in findings:
                    if self._everything:  # The other lines of a path have their own findings.
                        finding = finding._replace(other_lines=finding.further_lines)
                    lines += _in_full(finding)
                lines += help_lines
            yield lines + ending
        if commits:
            yield list(self._one_line_each(commits))

    def _one_line_each(self, commits: list[tuple[Cause | None, ReportView]]) -> Iterator[str]:
        for commit, own in commits[:_COMMITS_LISTED]:
            if commit:
                size = paint(f"({len(own):,} in {_where(own.findings)})", "dim")
                yield f"{_heading(commit)} {size}"
        if unlisted := commits[_COMMITS_LISTED:]:
            count = sum(len(own) for _, own in unlisted)
            yield paint(f"and {count:,} more from {counted(len(unlisted), 'other commit')}", "dim")
        yield paint(f"({self._hint})", "dim")

    def _cut(self, view: ReportView) -> tuple[ReportView, list[str]]:
        """Returns the findings to show, and the line that counts the rest."""
        shown, rest = view.cut(len(view) if self._everything else _SHOWN_IN_GROUP)
        if not rest:
            return shown, []
        more = f"  and {len(rest):,} more in {_where(rest.findings)} ({self._hint})"
        return shown, [paint(more, "dim")]


def _heading(commit: Cause) -> str:
    return f"commit {commit.label} ({commit.date}): {shortened(commit.subject, _LONGEST_SUBJECT)}"


def _where(findings: list[Finding]) -> str:
    """Names their file if they share one, or else the stores and files that hold most of them."""
    if len({finding.path for finding in findings}) == 1:
        return printable(findings[0].path)
    counts = Counter(finding.store or finding.path for finding in findings)
    names = [printable(name) for name, _ in counts.most_common(_PLACES_NAMED)]
    if len(counts) > len(names):
        names.append(counted(len(counts) - len(names), "other place"))
    return listed(names)


def _in_full(finding: Finding) -> list[str]:
    return [_headline(finding), *_evidence(finding)]


def _headline(finding: Finding) -> str:
    return f"{paint(_place(finding), 'bold')}: {_label(finding)}: {described(finding)}"


def _place(finding: Finding) -> str:
    numbers = (finding.line, finding.column) if finding.line else ()
    return printable(finding.path) + "".join(f":{number}" for number in numbers if number)


def _label(finding: Finding) -> str:
    text = paint(f"{finding.severity}[{finding.rule}]", finding.severity)
    return f"{text} (likely)" if finding.is_only_likely else text


def _evidence(finding: Finding) -> Iterator[str]:
    if finding.column and finding.excerpt and finding.excerpt.marked:
        yield from _marked_sentence(finding, finding.excerpt)
    if finding.evidence and finding.excerpt:
        yield paint(f"{finding.line:>5} | ", "dim") + finding.excerpt.text
    for comparison in finding.evidence[:_COMPARISONS_SHOWN]:
        yield from _before_and_now(comparison)
    if finding.other_lines:
        yield _remark("note", also_on(finding.other_lines))
    if finding.declined:
        yield _remark("note", f"`fix` leaves it, as {finding.declined}")


def _before_and_now(comparison: Comparison) -> Iterator[str]:
    if not (comparison.before or comparison.now):
        yield _remark("note", f"{printable(comparison.path)}: {NOT_FOUND}")
    for label, passage in (("before", comparison.before), ("now", comparison.now)):
        if passage:
            yield _remark(label, f"{printable(passage.path)}:{passage.start}")
            yield from (paint("      | ", "dim") + line for line in passage.lines)
            if passage.more:
                yield paint(f"      | and {counted(passage.more, 'more line')}", "dim")
        elif comparison.before:
            yield _remark(label, "deleted")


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
