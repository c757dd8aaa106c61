"""The result of a check."""

from typing import NamedTuple

from memguard.git.scope import Scope
from memguard.git.snapshot import Snapshot
from memguard.memory.repository import Repository
from memguard.memory.settings import Settings
from memguard.model import SEVERITIES, Finding, NotChecked, Severity


class Report(NamedTuple):
    repo: Repository
    # With a scope these include the older findings, unless the check was narrowed.
    findings: list[Finding]
    not_checked: list[NotChecked]  # It has one for each rule and reason.
    ignored: int = 0
    base: Repository | None = None
    has_pending_edits: bool = False  # There is a diff to apply, or a hook has left edits to stage.

    @classmethod
    def empty(cls, root: str) -> "Report":
        return cls(Repository(Scope(Snapshot(root, None)), Settings(), []), [], [])

    @property
    def current(self) -> list[Finding]:
        """The findings that count: the new ones, or all without a scope."""
        return [finding for finding in self.findings if finding.new is not False]

    @property
    def older(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.new is False]

    @property
    def gaps(self) -> list[str]:
        """What was not checked, with the rules that share a reason together."""
        rules_by_reason: dict[str, list[str]] = {}
        for gap in self.not_checked:
            rules_by_reason.setdefault(gap.reason, []).append(gap.rule)
        return [f"{', '.join(rules)} ({reason})" for reason, rules in rules_by_reason.items()]

    def with_findings_of(self, change: "Report") -> "Report":
        """Adds what a change caused to a report without a scope, where nothing is new or old."""
        findings = self.findings + [finding._replace(new=None) for finding in change.current]
        return self._replace(
            findings=sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)),
            not_checked=list(dict.fromkeys(self.not_checked + change.not_checked)),
        )

    def total(self, severity: Severity) -> int:
        return len([finding for finding in self.current if finding.severity == severity])

    def fails(self, strict: bool = False) -> bool:
        return self.total("error") > 0 or (strict and self.total("warning") > 0)
