"""The report for people: place, fault, cost and remedy, then a tally."""

from collections.abc import Iterator
from itertools import groupby

from memguard.basics.findings import Finding, Severity
from memguard.display.quoting import counted, printable
from memguard.display.terminal import paint, runnable
from memguard.engine.report import Report
from memguard.report.priority import by_cost, told_briefly

_GROUP_FROM = 4
_SHOWN_IN_GROUP = 5
_NOUNS: dict[Severity, tuple[str, str]] = {
    "error": ("error", "errors"),
    "warning": ("warning", "warnings"),
    "advice": ("piece of advice", "pieces of advice"),
}


def render(report: Report, everything: bool = False, quiet: bool = False) -> str:
    """`everything` lists every finding in full; `quiet` leaves out the news that all is well."""
    brief = set() if everything else told_briefly(report.current, report.facts)
    findings = by_cost(report.current)
    lines: list[str] = []
    for group in _by_label([finding for finding in findings if finding not in brief]):
        lines += _separately(group) if len(group) < _GROUP_FROM else _grouped(group, everything)
    for group in _by_label([finding for finding in findings if finding in brief]):
        lines.append(_in_one_line(group))
    lines += (f"{paint('not checked', 'warning')}: {gap}" for gap in report.gaps)
    if report.current or not quiet:
        lines.append(_tally(report))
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
        line += paint(f" (and {len(group) - 1:,} more; --verbose lists them)", "dim")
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
    heading = counted(len(group), "finding")
    if is_uniform:
        heading += f": {first.message}"
    yield f"{paint(_common_place(group), 'bold')}: {_label(first)}: {heading}"
    for finding in shown:
        yield f"  {_place(finding)}" if is_uniform else f"  {_place(finding)}: {finding.message}"
    if len(shown) < len(group):
        yield paint(f"  and {len(group) - len(shown):,} more (--verbose lists them)", "dim")
    # Of the findings with one remedy, the last speaks for all, so a fixable one should be last.
    fixable_last = sorted(shown, key=lambda finding: finding.fixable)
    for finding in {finding.help: finding for finding in fixable_last}.values():
        yield from _help(finding)


def _common_place(group: list[Finding]) -> str:
    stores = {finding.store for finding in group}
    if "" not in stores:
        return printable(group[0].store) if len(stores) == 1 else f"{len(stores)} stores"
    paths = {finding.path for finding in group}
    return printable(group[0].path) if len(paths) == 1 else counted(len(paths), "file")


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


def _tally(report: Report) -> str:
    new = "new " if report.facts.change else ""
    counts = [
        counted(report.total(severity), new + noun, new + plural)
        for severity, (noun, plural) in _NOUNS.items()
        if report.total(severity)
    ]
    outcome = ", ".join(counts) or f"No {new}findings"
    parts = [f"{outcome} in {_what_was_checked(report)}"]
    if report.not_checked:
        rules = {gap.rule for gap in report.not_checked}
        parts.append(f"{counted(len(rules), 'rule')} not checked")
    if report.ignored:
        parts.append(f"{report.ignored:,} ignored")
    fixable = [finding for finding in report.current if finding.fixable]
    if fixable:
        parts.append(runnable(f"`memguard fix` mends {len(fixable):,}"))
    return "; ".join(parts) + "."


def _what_was_checked(report: Report) -> str:
    """Beside a store, the other documents are counted only if one has a finding."""
    facts = report.facts
    others = len(facts.others.readable) + len(facts.others.unreadable)
    if others and not facts.stores:
        return counted(others, "file")
    text = counted(sum(len(store.notes) for store in facts.stores), "note")
    if len(facts.stores) > 1:
        text += f" of {len(facts.stores)} stores"
    if any(finding.path in facts.other_kinds for finding in report.current):
        text += f" and {counted(others, 'other file')}"
    return text
