"""The report for people: place, fault, cost and remedy, then a tally."""

from collections.abc import Iterator

from memguard.basics.findings import Finding
from memguard.display.quoting import counted, printable
from memguard.display.terminal import paint, runnable
from memguard.engine.report import Report

_GROUP_FROM = 4
_SHOWN_IN_GROUP = 5


def render(report: Report, everything: bool = False, quiet: bool = False) -> str:
    """`everything` lifts the limit on a group; `quiet` leaves out the news that all is well."""
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in report.current:
        groups.setdefault((finding.severity, finding.rule), []).append(finding)
    lines: list[str] = []
    for group in groups.values():
        lines += _separately(group) if len(group) < _GROUP_FROM else _grouped(group, everything)
    lines += (f"{paint('not checked', 'warning')}: {gap}" for gap in report.gaps)
    if report.current or not quiet:
        lines.append(_tally(report))
    return "".join(line + "\n" for line in lines)


def _separately(group: list[Finding]) -> Iterator[str]:
    for finding, following in zip(group, [*group[1:], None], strict=True):
        yield f"{paint(_place(finding), 'bold')}: {_label(finding)}: {finding.message}"
        if following is None or _help(following) != _help(finding):
            yield from _help(finding)


def _grouped(group: list[Finding], everything: bool) -> Iterator[str]:
    first = group[0]
    shown = group if everything or len(group) == _SHOWN_IN_GROUP + 1 else group[:_SHOWN_IN_GROUP]
    is_uniform = all(finding.message == first.message for finding in group)
    heading = counted(len(group), "finding") + (f": {first.message}" if is_uniform else "")
    stores = {finding.store for finding in group}
    place = printable(first.store or ".") if len(stores) == 1 else f"{len(stores)} stores"
    yield f"{paint(place, 'bold')}: {_label(first)}: {heading}"
    for finding in shown:
        yield f"  {_place(finding)}" + ("" if is_uniform else f": {finding.message}")
    if len(shown) < len(group):
        yield paint(f"  and {len(group) - len(shown):,} more (--verbose lists them)", "dim")
    remedies = {finding.help: finding for finding in sorted(shown, key=lambda one: one.fixable)}
    for finding in remedies.values():
        yield from _help(finding)


def _place(finding: Finding) -> str:
    parts = (printable(finding.path), finding.line, finding.line and finding.column)
    return ":".join(str(part) for part in parts if part)


def _label(finding: Finding) -> str:
    return paint(f"{finding.severity}[{finding.rule}]", finding.severity)


def _help(finding: Finding) -> list[str]:
    remedy = finding.help
    if finding.fixable and "`memguard " not in remedy:
        remedy += ", or run `memguard fix`" if remedy else "run `memguard fix`"
    return [f"  {paint('help:', 'dim')} {runnable(remedy)}"] if remedy else []


def _tally(report: Report) -> str:
    new = "new " if report.facts.change else ""
    counts = [
        counted(total, new + noun, new + plural)
        for total, noun, plural in (
            (report.total("error"), "error", "errors"),
            (report.total("warning"), "warning", "warnings"),
            (report.total("advice"), "piece of advice", "pieces of advice"),
        )
        if total
    ]
    stores = report.facts.stores
    size = counted(sum(len(store.notes) for store in stores), "note")
    if len(stores) > 1:
        size += f" of {len(stores)} stores"
    parts = [f"{', '.join(counts) or f'No {new}findings'} in {size}"]
    if report.not_checked:
        parts.append(
            f"{counted(len({gap.rule for gap in report.not_checked}), 'rule')} not checked"
        )
    if report.ignored:
        parts.append(f"{report.ignored:,} ignored")
    if fixable := sum(finding.fixable for finding in report.current):
        parts.append(runnable(f"`memguard fix` mends {fixable:,}"))
    return "; ".join(parts) + "."
