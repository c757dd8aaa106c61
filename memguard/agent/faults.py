"""What an agent is warned of when it reads or writes a document."""

from collections.abc import Collection

from memguard.engine import checking
from memguard.engine.project import Project
from memguard.git.change import uncommitted_change
from memguard.memory.repository import Repository
from memguard.model import Finding
from memguard.rules.catalog import RULES, STALE_RULES

_NOT_THE_AGENTS = ("note-untracked", "not-loaded", "guard-violated")
_BUDGET_RULES = ("budget-exceeded", "budget-imported", "budget-near")


def out_of_date(repo: Repository, paths: Collection[str]) -> list[Finding]:
    """The references in these documents that lead nowhere."""
    findings = checking.check(repo, only=STALE_RULES, paths=paths).findings
    # A note's dead links are the writer's business. Elsewhere they stand in for stale paths.
    others = [path for path in paths if path in repo.other_kinds]
    if others:
        findings += checking.check(repo, only=["dead-link"], paths=others).findings
    return [finding for finding in findings if finding.path in paths]


def faults_after_writing(repo: Repository, path: str, only_new: bool) -> list[Finding]:
    """A file's findings, or those that the last commit does not have, and the budget's state."""
    budget = checking.check(repo, only=_BUDGET_RULES, paths=[path]).findings
    snapshot = repo.snapshot
    if only_new and snapshot.git:
        scope = repo.scope._replace(change=uncommitted_change(snapshot.git, snapshot))
        repo = checking.gather(Project(scope, repo.settings, repo.store_paths))
    rules = RULES.keys() - {*_NOT_THE_AGENTS, *_BUDGET_RULES}
    is_index = any(path in store.indexes for store in repo.stores)
    findings = [
        finding
        for finding in checking.check(repo, advice=True, only=rules, paths=[path]).findings
        if finding.path == path or (is_index and finding.rule == "note-delisted")
    ]
    return [*findings, *budget[-1:]]
