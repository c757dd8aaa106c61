"""The report for people: place, fault, cost and remedy, then a tally."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from memguard.basics.findings import Finding, Severity
from memguard.display.quoting import counted, listed, printable
from memguard.display.terminal import paint, runnable
from memguard.engine.report import Report
from memguard.report.condensing import one_for_each_delisted_note, one_for_each_index
from memguard.report.priority import by_cost, told_briefly

_GROUP_FROM = 4
_SHOWN_IN_GROUP = 5
_PLACES_NAMED = 2
_MEANING_OF_LIKELY = (
    "(likely) means less sure: the line may be a record of the past, and right as it stands. "
    "Stale references without that mark are sure."
)
_NOUNS: dict[Severity, tuple[str, str]] = {
    "error": ("error", "errors"),
    "warning": ("warning", "warnings"),
    "advice": ("piece of advice", "pieces of advice"),
}


def render(report: Report, everything: bool = False, quiet: bool = False) -> str:
    """`everything` lists every finding in full; `quiet` leaves out the news that all is well."""
    facts = report.facts
    tallied = report.current if everything else one_for_each_index(report.current, facts)
    told = tallied if everything or facts.change else one_for_each_delisted_note(tallied)
    brief = set() if everything else told_briefly(told, facts)
    findings = by_cost(told)
    lines: list[str] = []
    for group in _by_label([finding for finding in findings if finding not in brief]):
        # Each index that is cut has its line, however many there are.
        is_one_per_index = group[0].rule == "budget-exceeded" and not everything
        if len(group) < _GROUP_FROM or is_one_per_index:
            lines += _separately(group)
        else:
            lines += _grouped(group, everything)
    for group in _by_label([finding for finding in findings if finding in brief]):
        lines.append(_in_one_line(group))
    if any(finding.is_only_likely for finding in findings):
        lines.append(paint(_MEANING_OF_LIKELY, "dim"))
    lines += (f"{paint('not checked', 'warning')}: {gap}" for gap in report.gaps)
    if report.current or not quiet:
        lines.append(_tally(report, tallied))
    return "".join(line + "\n" for line in lines)


def _by_label(findings: list[Finding]) -> list[list[Finding]]:
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(_label(finding), []).append(finding)
    return list(groups.values())


def _in_one_line(group: list[Finding]) -> str:
    first = group[0]
    line = f"{paint(_place(first), 'bold')}: {_label(first)}: {first.message}"
    if len(group) > 1:
        more = f"{len(group) - 1:,} more in {_where(group[1:])}"
        line += paint(f" (and {more}; --verbose lists them)", "dim")
    return line


def _separately(group: list[Finding]) -> Iterator[str]:
    """Neighbours with the same remedy share one line of help."""
    for help_lines, findings in groupby(group, key=_help):
        for finding in findings:
            yield f"{paint(_place(finding), 'bold')}: {_label(finding)}: {finding.message}"
        yield from help_lines


def _grouped(group: list[Finding], everything: bool) -> Iterator[str]:
    first = group[0]
    # The line "and 1 more" would take the room of that one.
    shows_all = everything or len(group) == _SHOWN_IN_GROUP + 1
    shown = group if shows_all else group[:_SHOWN_IN_GROUP]
    is_uniform = all(finding.message == first.message for finding in group)
    heading = f"{_label(first)}: {counted(len(group), 'finding')} in {_where(group)}"
    yield f"{heading}; for each one below, {first.message}" if is_uniform else heading
    by_remedy: dict[str, list[Finding]] = {}
    for finding in shown:
        by_remedy.setdefault(finding.help, []).append(finding)
    # Each line of help stands right below the findings that it is for.
    for findings in by_remedy.values():
        for finding in findings:
            yield (
                f"  {_place(finding)}" if is_uniform else f"  {_place(finding)}: {finding.message}"
            )
        yield from _help(max(findings, key=lambda finding: finding.fixable))
    if rest := group[len(shown) :]:
        yield paint(f"  and {len(rest):,} more in {_where(rest)} (--verbose lists them)", "dim")


def _where(findings: list[Finding]) -> str:
    """Their file if they share one, or else the stores and other files that hold most of them."""
    if len({finding.path for finding in findings}) == 1:
        return printable(findings[0].path)
    counts = Counter(finding.store or finding.path for finding in findings)
    names = [printable(place) for place, _ in counts.most_common(_PLACES_NAMED)]
    if len(counts) > len(names):
        names.append(counted(len(counts) - len(names), "other place"))
    return listed(names)


def _place(finding: Finding) -> str:
    place = printable(finding.path)
    if finding.line:
        place += f":{finding.line}"
        if finding.column:
            place += f":{finding.column}"
    return place


def _label(finding: Finding) -> str:
    label = paint(f"{finding.severity}[{finding.rule}]", finding.severity)
    return f"{label} (likely)" if finding.is_only_likely else label


def _help(finding: Finding) -> list[str]:
    remedy = finding.help
    if finding.fixable and "`memguard " not in remedy:
        remedy = f"{remedy}, or run `memguard fix`" if remedy else "run `memguard fix`"
    return [f"  {paint('help:', 'dim')} {runnable(remedy)}"] if remedy else []


def _tally(report: Report, findings: list[Finding]) -> str:
    totals = Counter(finding.severity for finding in findings)
    new = "new " if report.facts.change else ""
    counts = [
        counted(totals[severity], new + noun, new + plural)
        for severity, (noun, plural) in _NOUNS.items()
        if totals[severity]
    ]
    outcome = ", ".join(counts) or f"No {new}findings"
    parts = [f"{outcome} in {_what_was_checked(report)}"]
    if report.not_checked:
        rules = {gap.rule for gap in report.not_checked}
        parts.append(f"{counted(len(rules), 'rule')} not checked")
    if report.ignored:
        parts.append(f"{report.ignored:,} ignored")
    fixable = [finding for finding in findings if finding.fixable]
    if fixable:
        parts.append(runnable(f"`memguard fix` mends {len(fixable):,}"))
    return "; ".join(parts) + "."


def _what_was_checked(report: Report) -> str:
    """Beside a store, the other documents are counted only if one has a finding."""
    facts = report.facts
    others = len(facts.others.readable) + len(facts.others.unreadable)
    if others and not facts.stores:
        return counted(others, "file")
    notes = sum(len(store.notes) for store in facts.stores)
    text = counted(notes, "note")
    if facts.stores and not notes:
        text = counted(len(facts.stores), "store")
    elif len(facts.stores) > 1:
        text += f" of {len(facts.stores)} stores"
    if any(finding.path in facts.other_kinds for finding in report.current):
        text += f" and {counted(others, 'other file')}"
    return text
