"""The report for people: place, fault, cost and remedy, then a tally."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from memguard.display.quoting import counted
from memguard.display.terminal import paint, runnable
from memguard.engine.report import Report
from memguard.model import Finding, Severity
from memguard.report.condensing import one_for_each_delisted_note, one_for_each_index
from memguard.report.priority import by_cost, told_briefly
from memguard.report.text_finding import evidence, headline, help_lines, label, place, where
from memguard.report.text_stale import render_stale

_GROUP_FROM = 4
_SHOWN_IN_GROUP = 5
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
    """`everything` lists every finding in full; `quiet` leaves out the news that all is well.

    A full check only counts its likely findings, unless `with_likely`. `scope` and `selection` are
    the arguments that take the same files and rules again, for the commands that the text names.
    """
    repo = report.repo
    see_all = f"{_command('check --verbose', selection, scope)} lists them"
    shows_likely = everything or with_likely or repo.change is not None
    shown = [finding for finding in report.current if shows_likely or not _can_wait(finding)]
    likely = len(report.current) - len(shown)
    tallied = shown if everything else one_for_each_index(shown, repo, see_all)
    told = tallied if everything or repo.change else one_for_each_delisted_note(tallied, see_all)
    brief = set() if everything else told_briefly(told, repo)
    findings = by_cost(told)
    paragraphs = _in_paragraphs(
        [finding for finding in findings if finding not in brief], everything, see_all
    )
    in_brief = _by_label([finding for finding in findings if finding in brief])
    last = [_in_one_line(group, see_all) for group in in_brief]
    if any(finding.is_only_likely for finding in findings):
        last.append(paint(_MEANING_OF_LIKELY, "dim"))
    if likely:
        last.append(f"Not shown: {counted(likely, 'likely stale reference')}; {see_all}.")
    last += (f"{paint('not checked', 'warning')}: {gap}" for gap in report.gaps)
    last += _next_steps(shown, scope)
    if shown or not quiet:
        last.append(_tally(report, tallied))
    # Only a commit's heading needs a blank line to show where its findings end.
    gap = "\n" if any(finding.commit for finding in findings) else ""
    return gap.join("\n".join(lines) + "\n" for lines in [*paragraphs, last] if lines)


def _in_paragraphs(findings: list[Finding], everything: bool, see_all: str) -> list[list[str]]:
    """The stale references of a severity stand together, where the first of them ranks."""
    paragraphs: list[list[str]] = [[]]
    stale = [finding for finding in findings if finding.is_stale]
    for group in _by_label(findings):
        first = group[0]
        # Each index that is cut has its line, however many there are.
        is_one_per_index = first.rule == "budget-exceeded" and not everything
        if first.is_stale:
            alike = [finding for finding in stale if finding.severity == first.severity]
            stale = [finding for finding in stale if finding.severity != first.severity]
            if alike:
                paragraphs += [*render_stale(alike, everything, see_all), []]
        elif len(group) < _GROUP_FROM or is_one_per_index:
            paragraphs[-1] += _separately(group)
        else:
            paragraphs[-1] += _grouped(group, everything, see_all)
    return paragraphs


def _next_steps(findings: list[Finding], scope: str) -> list[str]:
    """The ways to go through many findings that `fix` leaves."""
    left = [finding for finding in findings if finding.is_stale and not finding.fixable]
    if len(left) < _GROUP_FROM:
        return []
    steps = (
        f"{_command('review', scope)} goes through them with a key for each decision, "
        f"and {_command('check', scope, '--format prompt')} briefs an agent"
    )
    return [f"{paint('next:', 'dim')} {steps}"]


def _command(*parts: str) -> str:
    """A whole command of ours, since no flag can be passed to a hook through `git commit`."""
    return runnable(f"`memguard {' '.join(filter(None, parts))}`")


def _can_wait(finding: Finding) -> bool:
    """An error fails the run, so it is shown however unsure it is."""
    return finding.is_only_likely and finding.severity != "error"


def _by_label(findings: list[Finding]) -> list[list[Finding]]:
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(label(finding), []).append(finding)
    return list(groups.values())


def _in_one_line(group: list[Finding], see_all: str) -> str:
    first = group[0]
    line = headline(first)
    if len(group) > 1:
        more = f"{len(group) - 1:,} more in {where(group[1:])}"
        line += paint(f" (and {more}; {see_all})", "dim")
    return line


def _separately(group: list[Finding]) -> Iterator[str]:
    """Neighbours with the same remedy share one line of help."""
    for shared_help, findings in groupby(group, key=help_lines):
        for finding in findings:
            yield headline(finding)
            yield from evidence(finding)
        yield from shared_help


def _grouped(group: list[Finding], everything: bool, see_all: str) -> Iterator[str]:
    first = group[0]
    # The line "and 1 more" would take the room of that one.
    shows_all = everything or len(group) == _SHOWN_IN_GROUP + 1
    shown = group if shows_all else group[:_SHOWN_IN_GROUP]
    is_uniform = all(finding.message == first.message for finding in group)
    heading = f"{label(first)}: {counted(len(group), 'finding')} in {where(group)}"
    yield f"{heading}; for each one below, {first.message}" if is_uniform else heading
    by_remedy: dict[str, list[Finding]] = {}
    for finding in shown:
        by_remedy.setdefault(finding.help, []).append(finding)
    # Each line of help stands right below the findings that it is for.
    for findings in by_remedy.values():
        for finding in findings:
            yield (
                f"  {place(finding)}" if is_uniform else f"  {place(finding)}: {finding.message}"
            )
            yield from evidence(finding)
        yield from help_lines(max(findings, key=lambda finding: finding.fixable))
    if rest := group[len(shown) :]:
        yield paint(f"  and {len(rest):,} more in {where(rest)} ({see_all})", "dim")


def _tally(report: Report, findings: list[Finding]) -> str:
    totals = Counter(finding.severity for finding in findings)
    new = "new " if report.repo.change else ""
    counts = [
        counted(totals[severity], new + noun, new + plural)
        for severity, (noun, plural) in _NOUNS.items()
        if totals[severity]
    ]
    outcome = ", ".join(counts) or ("No sure findings" if report.current else f"No {new}findings")
    parts = [f"{outcome} in {_what_was_checked(report)}"]
    if report.not_checked:
        rules = {gap.rule for gap in report.not_checked}
        parts.append(f"{counted(len(rules), 'rule')} not checked")
    if report.ignored:
        parts.append(f"{report.ignored:,} ignored")
    fixable = [finding for finding in findings if finding.fixable]
    if fixable:
        parts.append(runnable(f"`memguard fix` mends {len(fixable):,}"))
    suggested = [finding for finding in findings if finding.suggestion and not finding.fixable]
    if suggested:
        more = " more" if fixable else ""
        parts.append(runnable(f"`memguard fix --suggested` mends {len(suggested):,}{more}"))
    return "; ".join(parts) + "."


def _what_was_checked(report: Report) -> str:
    """Beside a store, the other documents are counted only if one has a finding."""
    repo = report.repo
    others = len(repo.others.readable) + len(repo.others.unreadable)
    if others and not repo.stores:
        return counted(others, "file")
    notes = sum(len(list(filter(repo.is_asked_about, store.notes))) for store in repo.stores)
    text = counted(notes, "note")
    if repo.stores and not notes:
        text = counted(len(repo.stores), "store")
    elif len(repo.stores) > 1:
        text += f" of {len(repo.stores)} stores"
    if any(finding.path in repo.other_kinds for finding in report.current):
        text += f" and {counted(others, 'other file')}"
    return text
