"""What an agent is warned of when it reads or writes a document."""

from collections.abc import Collection

from memguard.basics.findings import Finding
from memguard.engine import checking
from memguard.engine.project import Project
from memguard.memory.facts import Facts
from memguard.repo.change import uncommitted_change
from memguard.rules.catalog import RULES, STALE_RULES

_NOT_THE_AGENTS = ("note-untracked", "not-loaded", "guard-violated")
_BUDGET_RULES = ("budget-exceeded", "budget-imported", "budget-near")


def out_of_date(facts: Facts, paths: Collection[str]) -> list[Finding]:
    """The references in these documents that lead nowhere."""
    findings = checking.check(facts, only=STALE_RULES, paths=paths).findings
    # A note's dead links are the writer's business. Elsewhere they stand in for stale paths.
    others = [path for path in paths if path in facts.other_kinds]
    if others:
        findings += checking.check(facts, only=["dead-link"], paths=others).findings
    return [finding for finding in findings if finding.path in paths]


def faults_after_writing(facts: Facts, path: str, only_new: bool) -> list[Finding]:
    """A file's findings, or those that the last commit does not have, and the budget's state."""
    budget = checking.check(facts, only=_BUDGET_RULES, paths=[path]).findings
    snapshot = facts.snapshot
    if only_new and snapshot.git:
        scope = facts.scope._replace(change=uncommitted_change(snapshot.git, snapshot))
        facts = checking.gather(Project(scope, facts.settings, facts.store_paths))
    rules = RULES.keys() - {*_NOT_THE_AGENTS, *_BUDGET_RULES}
    is_index = any(path in store.indexes for store in facts.stores)
    findings = [
        finding
        for finding in checking.check(facts, advice=True, only=rules, paths=[path]).findings
        if finding.path == path or (is_index and finding.rule == "note-delisted")
    ]
    return [*findings, *budget[-1:]]
