"""Runs a check: the rules, then what is new, then what is fixable."""

from collections.abc import Collection

from memguard.display.terminal import step
from memguard.engine.novelty import Novelty, changed_roles
from memguard.engine.reach import Reach
from memguard.engine.report import Report
from memguard.memory.repository import Repository
from memguard.model import SEVERITIES, Finding, NotChecked
from memguard.rules.catalog import RULES, About, rule_names
from memguard.rules.rule import Rule
from memguard.rules.running import Outcome, run_rules

GUARD_RULE = "guard-violated"


@step("checking")
def check(
    repo: Repository,
    advice: bool = False,
    only: Collection[str] | None = None,
    paths: Collection[str] | None = None,
    *,
    reach: Reach | None = None,
    for_committer: bool = False,
    verbose: bool = False,
) -> Report:
    """Runs every rule that is on, or `only` some. Advice is left out unless asked for or new.

    `reach` narrows the check, and `paths` does so to some documents and their stores. With a scope,
    the report then has only the new findings. `for_committer` leaves out what a committer cannot
    act on. `verbose` keeps the advice of a rule that otherwise warns, such as a home path.
    """
    if paths is not None:
        reach = Reach(frozenset(paths))
    if reach and reach.paths and repo.change:
        reach = reach.including(changed_roles(repo, reach.paths))
    names = [name for name in _rules_for(reach) if only is None or name in only]
    rules = [RULES[name] for name in names if _is_wanted(repo, RULES[name], advice, for_committer)]
    findings, not_checked, ignored = _run(repo, rules, reach)
    novelty = Novelty(repo, reach)
    findings = [finding for finding in findings if repo.is_asked_about(finding.path)]
    if for_committer:
        findings = [finding for finding in findings if not _is_quiet_at_commit(finding)]
        not_checked = novelty.new_gaps([gap for gap in not_checked if _is_avoidable(gap, repo)])
    if not advice:
        findings = [finding for finding in findings if _may_be_shown(finding, verbose)]
    if repo.change and findings:
        findings = novelty.mark(findings)
        not_checked += novelty.gaps_in_parents()
    if reach:
        findings = [finding for finding in findings if finding.new is not False]
    if not advice:
        findings = [one for one in findings if one.new or not _is_only_advice(one, verbose)]
    if findings:
        from memguard.engine.details import with_details

        findings = with_details(findings, repo)
    gaps = dict.fromkeys(NotChecked(gap.reason, rule=gap.rule) for gap in not_checked)
    base = repo.parents[0] if repo.change else None
    return Report(repo, sorted(findings, key=_order), list(gaps), ignored, base)


def _rules_for(reach: Reach | None) -> list[str]:
    """Returns the names of the rules that can find something within reach."""
    if reach is None or reach.paths:
        names = rule_names()
    else:
        names = [*(rule_names(About.MENTION) if reach.triggers else ()), GUARD_RULE]
        names += rule_names(About.EVIDENCE) if reach.cited else ()
    return [name for name in names if name != GUARD_RULE or not reach or reach.meets_a_guard]


def _run(repo: Repository, rules: list[Rule], reach: Reach | None) -> Outcome:
    """Runs each rule on the part of the reach that it is about."""
    if reach is None:
        return run_rules(repo, rules, repo.focus_on(None))
    edited = reach.paths.difference(reach.triggers)
    whole = repo.focus_on(reach.paths)
    mentioning = repo.focus_on(reach.all_paths).documents
    focus_of = dict.fromkeys(rule_names(), whole._replace(only_new=True))
    focus_of |= dict.fromkeys(rule_names(About.DOCUMENT), repo.focus_on(edited))
    focus_of |= dict.fromkeys(
        rule_names(About.MENTION), whole._replace(documents=mentioning, triggers=reach.triggers)
    )
    if repo.has_records:
        citing = repo.focus_on(edited.union(reach.cited))._replace(cited=reach.cited)
        focus_of |= dict.fromkeys(rule_names(About.EVIDENCE), citing)
    # What a rule about one document finds in the other notes of a store is older than the change.
    local = rule_names(About.DOCUMENT) if repo.change else []
    outcomes = [run_rules(repo, [rule], focus_of[rule.name]) for rule in rules]
    findings = [finding for outcome in outcomes for finding in outcome.findings]
    return Outcome(
        [finding for finding in findings if finding.rule not in local or finding.path in edited],
        [gap for outcome in outcomes for gap in outcome.not_checked],
        sum(outcome.ignored for outcome in outcomes),
    )


def _is_wanted(repo: Repository, rule: Rule, advice: bool, for_committer: bool) -> bool:
    level = repo.settings.rules.get(rule.name, rule.severity)
    if level != "advice":
        return level != "off"
    if for_committer and rule.quiet_at_commit:
        return False
    return advice or (rule.shown_when_new and repo.change is not None)


def _is_only_advice(finding: Finding, verbose: bool) -> bool:
    return finding.severity == "advice" and not (verbose and finding.by_default == "advice")


def _may_be_shown(finding: Finding, verbose: bool) -> bool:
    """Whether a finding is shown without `--advice`, at least if it turns out to be new."""
    return not _is_only_advice(finding, verbose) or RULES[finding.rule].shown_when_new


def _is_quiet_at_commit(finding: Finding) -> bool:
    return finding.severity == "advice" and RULES[finding.rule].quiet_at_commit


def _is_avoidable(gap: NotChecked, repo: Repository) -> bool:
    """Whether a committer can close a gap. A partial clone lacks old files by design."""
    return not RULES[gap.rule].reads_history or bool(repo.history.gap)


def _order(finding: Finding) -> tuple[int, str, int, int]:
    return SEVERITIES.index(finding.severity), finding.path, finding.line or 0, finding.column or 0
