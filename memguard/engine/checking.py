"""Runs a check: the rules, then what is new, then what is fixable."""

from collections.abc import Collection

from memguard.display.progress import step
from memguard.engine.novelty import mark_new, parents_of, renamed_files, with_changed_roles
from memguard.engine.project import Project
from memguard.engine.report import Report
from memguard.memory.repository import Repository
from memguard.model import SEVERITIES, Finding, NotChecked
from memguard.rules.catalog import RULES, Rule
from memguard.rules.running import run_rules


def gather(project: Project) -> Repository:
    return Repository(project.scope, project.settings, project.stores)


@step("checking")
def check(
    repo: Repository,
    advice: bool = False,
    only: Collection[str] | None = None,
    paths: Collection[str] | None = None,
    *,
    for_committer: bool = False,
    verbose: bool = False,
) -> Report:
    """Runs every rule that is on, or `only` some. Advice is left out unless asked for or new.

    `paths` narrows the check to these documents and their stores. With a scope, the report then has
    only the new findings. `for_committer` leaves out what the author of a change cannot act on.
    `verbose` keeps the advice of a rule that otherwise warns, such as a home path.
    """
    rules = [rule for rule in RULES.values() if only is None or rule.name in only]
    rules = [rule for rule in rules if _is_wanted(repo, rule, advice)]
    parents = parents_of(repo)
    if paths is not None:
        paths = with_changed_roles(paths, repo, parents)
    findings, not_checked, ignored = run_rules(repo, rules, repo.focus_on(paths))
    if for_committer:
        findings = [finding for finding in findings if not _is_quiet_at_commit(finding)]
        not_checked = _new_gaps(not_checked, repo, parents)
    if parents and findings:
        findings = mark_new(findings, repo, parents)
        if any(store.absent for parent in parents for store in parent.stores):
            gap = NotChecked("this clone lacks some notes of the base", rule="unreadable")
            not_checked.append(gap)
    if paths is not None:
        findings = [finding for finding in findings if finding.new is not False]
    findings = [finding for finding in findings if repo.is_asked_about(finding.path)]
    if not advice:
        findings = [finding for finding in findings if _is_shown_unasked(finding, verbose)]
    if findings:
        from memguard.engine.excerpts import with_excerpt
        from memguard.engine.fixability import mark_fixable

        findings = [with_excerpt(finding, repo) for finding in mark_fixable(findings, repo)]
    gaps = dict.fromkeys(NotChecked(gap.reason, rule=gap.rule) for gap in not_checked)
    base = parents[0] if parents else None
    return Report(repo, sorted(findings, key=_order), list(gaps), ignored, base)


def _is_wanted(repo: Repository, rule: Rule, advice: bool) -> bool:
    level = repo.settings.rules.get(rule.name, rule.severity)
    if level == "advice":
        return advice or (rule.shown_when_new and repo.change is not None)
    return level != "off"


def _is_shown_unasked(finding: Finding, verbose: bool) -> bool:
    if finding.severity != "advice" or (verbose and finding.by_default == "advice"):
        return True
    return bool(finding.new) and RULES[finding.rule].shown_when_new


def _is_quiet_at_commit(finding: Finding) -> bool:
    return finding.severity == "advice" and RULES[finding.rule].quiet_at_commit


def _new_gaps(
    gaps: list[NotChecked], repo: Repository, parents: list[Repository]
) -> list[NotChecked]:
    """Leaves out what could not be checked before the change either."""
    for parent in parents:
        if not gaps:
            break
        moved = renamed_files(parent, repo)
        paths = {gap.path for gap in gaps}
        paths |= {old for old, new in moved.items() if new in paths}
        rules = [RULES[name] for name in {gap.rule for gap in gaps}]
        earlier = run_rules(parent, rules, parent.focus_on(None if "" in paths else paths))
        known = {gap._replace(path=moved.get(gap.path, gap.path)) for gap in earlier.not_checked}
        gaps = [gap for gap in gaps if gap not in known]
    return gaps


def _order(finding: Finding) -> tuple[int, str, int, int]:
    return SEVERITIES.index(finding.severity), finding.path, finding.line or 0, finding.column or 0
