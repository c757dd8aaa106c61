"""One run of `check`, `fix`, `format`, `index` or `pre-commit`: fix, then check the result.

Most commits concern no memory, so the rules and the fixes are imported only when needed.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from memguard.engine.opening import Request, open_repository
from memguard.engine.reach import Reach, find_reach, touches_a_store
from memguard.engine.report import Report
from memguard.errors import NoStoreError
from memguard.git.change import staged_change
from memguard.git.scope import Scope, refuse_files
from memguard.memory.repository import Repository
from memguard.model import Action, Finding, Remedy

if TYPE_CHECKING:
    from memguard.engine.fixing import Fixed


def run(repo: Repository, request: Request, on_fixed: Callable[[Fixed], None]) -> Report:
    """Makes the fixes that are asked for, and checks what the scope holds once they are staged.

    `on_fixed` gets the edits as soon as they are written, in case the check is interrupted.
    """
    reach, has_pending_edits = None, False
    if _has_something_to_fix(repo, request):
        from memguard.engine.fixing import fix

        fixed = fix(repo, request)
        on_fixed(fixed)
        repo, reach = fixed.repo, fixed.reach
        must_be_applied = request.diff or request.is_hook
        has_pending_edits = bool(fixed.unstaged_indexes or (fixed.edits and must_be_applied))
    report = _check(repo, request, reach) if request.checks else Report(repo, [], [])
    if request.fold:
        report = report._replace(findings=list(map(_after_folding, report.findings)))
    return report._replace(has_pending_edits=has_pending_edits)


def _after_folding(finding: Finding) -> Finding:
    """Withdraws the advice to fold, which has just done all that it can."""
    by_hand = Remedy("shorten the index by hand")
    return finding._replace(remedy=by_hand) if finding.remedy.action is Action.FOLD else finding


def _has_something_to_fix(repo: Repository, request: Request) -> bool:
    if not request.fixes_only_stores:
        return bool(request.fixes)
    if repo.scope.named:
        refuse_files(repo.scope, allowed=repo.other_paths)
    return bool(repo.store_paths) and touches_a_store(repo)


def _check(repo: Repository, request: Request, reach: Reach | None) -> Report:
    if repo.change and reach is None and request.is_for_people:
        reach = find_reach(repo, repo.change)
    if reach and reach.is_empty:
        return Report(repo, [], [])
    from memguard.engine.checking import check

    # Whoever names a rule wants its findings, even if they are only advice.
    advice = request.advice or bool(request.rules)
    is_short = request.is_for_people and not (advice or request.verbose)
    report = check(
        repo,
        advice,
        request.rules,
        reach=reach,
        for_committer=is_short and request.is_hook,
        verbose=request.is_for_people and request.verbose and repo.change is None,
    )
    return _with_staged_violations(report, request) if request.auto and not repo.change else report


def _with_staged_violations(whole: Report, request: Request) -> Report:
    """Adds what the guards say of the staged change, as a plain `pre-commit run` is a trial of it.

    Nothing tells a hook whether `--all-files` was given, so this goes along with the whole check.
    """
    from memguard.engine.checking import GUARD_RULE, check
    from memguard.memory.guards import all_guards

    git = whole.repo.snapshot.git
    if git and GUARD_RULE in (request.rules or [GUARD_RULE]) and all_guards(whole.repo):
        change = staged_change(git)
        scope = Scope(change.snapshot, change, whole.repo.scope.named, is_commit=True)
        with contextlib.suppress(NoStoreError):
            return whole.with_findings_of(check(open_repository(scope), only=[GUARD_RULE]))
    return whole
