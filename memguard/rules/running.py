"""Runs rules, and applies the severities and silences that the user has set."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from memguard.display.terminal import step
from memguard.memory.repository import Focus, Repository
from memguard.model import SEVERITIES, Finding, NotChecked, Severity
from memguard.rules.catalog import RULES
from memguard.rules.rule import Rule
from memguard.secrets.scan import mask, mask_excerpt


class Outcome(NamedTuple):
    findings: list[Finding]
    not_checked: list[NotChecked]
    ignored: int


def findings_around(
    repo: Repository, rule_names: Iterable[str], paths: Collection[str]
) -> list[Finding]:
    """Returns what some rules find in these files, and in the stores that hold them."""
    return run_rules(repo, [RULES[name] for name in rule_names], repo.focus_on(paths)).findings


def run_rules(repo: Repository, rules: Iterable[Rule], focus: Focus) -> Outcome:
    """Runs rules on the documents in focus, and completes their findings."""
    findings, not_checked, ignored = [], [], 0
    for rule in rules:
        with step(f"checking {rule.name}"):
            results = list(rule.check(repo, focus))
        for result in results:
            if isinstance(result, NotChecked):
                not_checked.append(result._replace(rule=rule.name))
            elif repo.is_silenced(rule.name, result.path, result.line):
                ignored += 1
            else:
                store = repo.store_holding(result.path)
                findings.append(
                    _masked(repo, result)._replace(
                        rule=rule.name,
                        severity=_severity(repo, rule, result),
                        store=store.path if store else "",
                        reference=result.reference and mask(result.reference),
                    )
                )
    return Outcome(findings, not_checked, ignored)


def _severity(repo: Repository, rule: Rule, finding: Finding) -> Severity:
    """Returns the mildest of the levels that apply."""
    chosen = repo.settings.rules.get(rule.name)
    levels = [chosen or rule.severity, finding.at_most]
    if chosen is None:
        levels.append(finding.by_default)
        place = finding.origin or finding.path
        if not rule.fails_in_any_memory and repo.is_checked_leniently(place):
            levels.append("warning")
    return SEVERITIES[max(map(SEVERITIES.index, levels))]


def _masked(repo: Repository, finding: Finding) -> Finding:
    """Masks what only the whole file shows to be a secret; `quoted` has masked the rest."""
    document = repo.documents_by_path.get(finding.path)
    if document is None or "`" not in finding.message:
        return finding
    return finding._replace(
        message=mask_excerpt(finding.message, document.text),
        title=mask_excerpt(finding.title, document.text),
    )
