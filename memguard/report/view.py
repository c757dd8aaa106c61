"""Ranks, groups and cuts findings, for every format and front end."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

from memguard.display.quoting import counted, fenced, listed, listed_up_to, printable, quoted
from memguard.engine.report import Report
from memguard.memory.repository import Repository
from memguard.model import SEVERITIES, Cause, Comparison, Finding
from memguard.rules.catalog import RULES

Key = TypeVar("Key", bound=Hashable)

_MOST_LINE_NUMBERS = 12
_MOST_COMPARED = 2


class ReportView:
    """Findings with the most important first. Each method returns new views, in the same order.

    The order is by severity, then by the rule's priority, and otherwise as given.
    """

    def __init__(self, findings: Iterable[Finding], repo: Repository) -> None:
        self.findings = sorted(findings, key=_rank)
        self.repo = repo

    @classmethod
    def of(cls, report: Report) -> "ReportView":
        """Returns the findings that count: the new ones, or all without a scope."""
        return cls(report.current, report.repo)

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __len__(self) -> int:
        return len(self.findings)

    @property
    def first(self) -> Finding:
        return self.findings[0]

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(finding.path for finding in self))

    # Selecting

    def where(self, test: Callable[[Finding], object]) -> "ReportView":
        return self._with(filter(test, self))

    def split(self, test: Callable[[Finding], object]) -> tuple["ReportView", "ReportView"]:
        """Returns the findings that pass the test, and the others."""
        return self.where(test), self.where(lambda finding: not test(finding))

    @property
    def stale(self) -> "ReportView":
        return self.where(lambda finding: finding.is_stale)

    @property
    def fixable(self) -> "ReportView":
        return self.where(lambda finding: finding.fixable)

    @property
    def unfixable(self) -> "ReportView":
        return self.where(lambda finding: not finding.fixable)

    def cut(self, most: int) -> tuple["ReportView", "ReportView"]:
        """Returns the first findings and the rest. One more is kept, rather than counted."""
        if len(self) == most + 1:
            most += 1
        return self._with(self.findings[:most]), self._with(self.findings[most:])

    # Grouping

    def group_by(self, key: Callable[[Finding], Key]) -> dict[Key, "ReportView"]:
        groups: dict[Key, list[Finding]] = {}
        for finding in self:
            groups.setdefault(key(finding), []).append(finding)
        return {value: self._with(findings) for value, findings in groups.items()}

    def by_commit(self) -> list[tuple[Cause | None, "ReportView"]]:
        """Groups stale findings by the commit that caused them, as one decision often settles all.

        What is uncommitted comes first, as the reader is working on it. Then comes the commit
        with most sure findings.
        """

        def rank(group: tuple[Cause | None, ReportView]) -> tuple[bool, int, int]:
            commit, view = group
            sure = sum(not finding.is_only_likely for finding in view)
            return commit is not None, -sure, -len(view)

        return sorted(self.stale.group_by(lambda finding: finding.commit).items(), key=rank)

    def by_cause(self) -> list["ReportView"]:
        """Groups the mentions of one renamed or deleted thing, and findings that say the same."""

        def cause(finding: Finding) -> Hashable:
            if finding.is_stale:
                return finding.rule, finding.source, _thing(finding), finding.happened
            return finding.rule, finding.severity, finding.message, finding.help

        return list(self.group_by(cause).values())

    def by_cause_or_move(self) -> list["ReportView"]:
        """Like `by_cause`, but joins the paths that one commit moved between the same folders."""
        joined: dict[Hashable, list[Finding]] = {}
        for group in self.by_cause():
            move = moved_folder(group.first)
            joined.setdefault((group.first.commit, move) if move else group, []).extend(group)
        return list(map(self._with, joined.values()))

    # Condensing

    def condensed(self, hint: str = "") -> "ReportView":
        """Joins a rule's findings in one file, if the rule has a message for several.

        `hint` says how to see them all.
        """
        kept = []
        groups = self.group_by(lambda finding: (finding.rule, finding.path))
        for finding in self:
            group, condense = groups[finding.rule, finding.path], RULES[finding.rule].condense
            if not condense or len(group) == 1:
                kept.append(finding)
            elif finding is group.first:
                message = "; ".join(filter(None, [condense(group.findings, self.repo), hint]))
                topmost = min(group, key=lambda finding: finding.line or 0)
                kept.append(topmost._replace(message=message))
        return self._with(kept)

    def one_per_mention(self) -> "ReportView":
        """Keeps one finding for each stale thing in each file. It names the other lines.

        One that `fix` leaves stands for them all, as that is the one that takes thought.
        """
        mentions = self.group_by(
            lambda finding: (
                (finding.rule, finding.path, _thing(finding)) if finding.is_stale else finding
            )
        )
        return self._with(min(own, key=lambda one: one.fixable) for own in mentions.values())

    def with_successors(self) -> "ReportView":
        """Fills in `likely_successor`. This reads diffs, so call it on what is shown."""
        return self._with(with_likely_successors(self.repo, self.findings))

    def _with(self, findings: Iterable[Finding]) -> "ReportView":
        return ReportView(findings, self.repo)


def with_likely_successors(repo: Repository, findings: list[Finding]) -> list[Finding]:
    """Returns the findings in their order, with `likely_successor` filled in."""
    if not any(finding.is_stale and not finding.successor for finding in findings):
        return findings
    from memguard.report.successors import likely_successors

    found = likely_successors(repo, findings)
    return [finding._replace(likely_successor=found.get(finding, "")) for finding in findings]


def moved_folder(finding: Finding) -> tuple[str, str] | None:
    """Returns the old and the new folder of a moved path, without the end that they share."""
    if not (finding.is_about_a_path and finding.successor):
        return None
    old, new = finding.source.split("/"), finding.successor.split("/")
    while old[1:] and new[1:] and old[-1] == new[-1]:
        del old[-1], new[-1]
    return "/".join(old), "/".join(new)


def _rank(finding: Finding) -> tuple[int, int]:
    return SEVERITIES.index(finding.severity), RULES[finding.rule].priority_of(finding)


def _thing(finding: Finding) -> str:
    """Returns what a stale finding is about, however the document spells it."""
    return finding.source if finding.is_about_a_path else finding.subject


# Phrases that the formats share


def described(finding: Finding) -> str:
    """Returns the message, with the likely successor if one was found."""
    return finding.message + _successor_clause(finding)


def what_happened(finding: Finding) -> str:
    """Returns what became of a stale reference, with its likely successor."""
    return finding.happened + _successor_clause(finding)


def _successor_clause(finding: Finding) -> str:
    name = finding.likely_successor
    return f"; its likely successor is {quoted(name)}" if name else ""


def also_on(lines: tuple[int, ...]) -> str:
    """Names further lines, as in "also on lines 3 and 7"."""
    numbers = listed_up_to(_MOST_LINE_NUMBERS, [str(line) for line in lines])
    return f"also on {'line' if len(lines) == 1 else 'lines'} {numbers}"


def what_was_read(repo: Repository) -> str:
    """Counts the documents by kind, as in "3 notes and 2 instruction files"."""
    notes = sum(repo.is_asked_about(path) for store in repo.stores for path in store.notes)
    parts = []
    if notes:
        stores = f" of {len(repo.stores)} stores" if len(repo.stores) > 1 else ""
        parts.append(counted(notes, "note") + stores)
    elif repo.stores:
        parts.append(counted(len(repo.stores), "store"))
    others = [*repo.others.readable, *repo.others.unreadable]
    kinds = Counter(repo.kind_of(path).name for path in others)
    parts += [counted(kinds[kind], f"{kind.removesuffix('s')} file") for kind in sorted(kinds)]
    return listed(parts) or "0 notes"


def what_is_verified(repo: Repository) -> str:
    """Counts the verified documents, so that "No findings" is not taken for "true"."""
    if not repo.has_records:
        return "no document verified"
    from memguard.verify.due import count_verified

    verified, total, changed = count_verified(repo)
    pointer = f", {changed:,} with changed evidence (see `memguard verify`)" if changed else ""
    return f"{verified:,} of {counted(total, 'document')} verified{pointer}"


def evidence_rows(finding: Finding) -> list[str]:
    """Returns a finding's changed evidence as a diff, or [] if it has none."""
    rows = [row for one in finding.evidence[:_MOST_COMPARED] for row in as_diff(one)]
    more = len(finding.evidence[_MOST_COMPARED:])
    return [*rows, f"and {counted(more, 'more citation')}"] if more else rows


def evidence_block(finding: Finding) -> str:
    """Returns those rows as a block of code, or ""."""
    return fenced("\n".join(evidence_rows(finding)), "diff") if finding.evidence else ""


def as_diff(comparison: Comparison) -> Iterator[str]:
    """Yields cited lines as they were and as they are, in the manner of a diff."""
    path, before, now = comparison
    absent = "deleted" if before else "the cited lines are not in it, nor in this clone's history"
    for sign, passage in (("-", before), ("+", now)):
        if passage:
            yield f"{sign * 3} {printable(passage.path)}:{passage.start}"
            yield from (f"{sign} {line}" for line in passage.lines)
            if passage.more:
                yield f"{sign} … and {counted(passage.more, 'more line')}"
    if not now:
        yield f"+++ {printable(path)}: {absent}"
