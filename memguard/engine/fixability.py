"""Tells which findings `memguard fix` fixes, by trying it in memory."""

from collections import Counter

from memguard.display.quoting import git_add
from memguard.errors import UnreadableError
from memguard.git.set_aside import edits_set_aside
from memguard.markdown.document import Document
from memguard.markdown.spans import Span
from memguard.memory.repository import Repository
from memguard.model import Action, Finding, Remedy
from memguard.rules.catalog import RULES
from memguard.rules.running import findings_around


def mark_fixable(findings: list[Finding], repo: Repository) -> list[Finding]:
    """Sets `fixable`. The fixes are imported only if a finding has one."""
    findings = _confirm_rewrites(_try_fixes(findings, repo), repo)
    return [_with_staging_help(finding, repo) for finding in findings]


def _try_fixes(findings: list[Finding], repo: Repository) -> list[Finding]:
    tried = [
        finding for finding in findings if not finding.is_stale and RULES[finding.rule].fixed_by
    ]
    if not tried:
        return findings
    from memguard.edit.catalog import FIX
    from memguard.edit.plan import plan
    from memguard.edit.selection import Selection

    rules = list(dict.fromkeys(finding.rule for finding in tried))
    fixes = [fix for fix in FIX if any(fix.__name__ in RULES[rule].fixed_by for rule in rules)]
    repo = repo.only_stores_of(finding.path for finding in tried)
    fixed = plan(repo, fixes, Selection(repo, rules, is_scoped=False))
    if not fixed.edits:
        return findings
    remaining = findings_around(fixed.repo, rules, {finding.path for finding in tried})
    left = Counter(finding.identity for finding in remaining)
    marked = []
    for finding in findings:
        left[finding.identity] -= 1
        is_fixed = finding.rule in rules and left[finding.identity] < 0
        marked.append(finding._replace(fixable=True) if is_fixed else finding)
    return marked


def _confirm_rewrites(findings: list[Finding], repo: Repository) -> list[Finding]:
    """Withdraws the replacement for a path in a file that cannot be written."""
    spans: dict[Document, list[Span]] = {}
    for finding in findings:
        if finding.suggestion and finding.line and finding.column:
            document = repo.documents_by_path[finding.path]
            start = document.line_starts[finding.line - 1] + finding.column - 1
            span = Span(start, start + finding.length, finding.suggestion)
            spans.setdefault(document, []).append(span)
    if not spans:
        return findings
    from memguard.edit.edits import Edit
    from memguard.edit.safety import check_edits
    from memguard.edit.selection import Selection

    repo = repo.only_stores_of(document.path for document in spans)
    obstacles = {document.path: Selection(repo).obstacle(document) for document in spans}
    edits = [
        Edit.splicing(document, document.replacing(own), [])
        for document, own in spans.items()
        if not obstacles[document.path]
    ]
    refused = obstacles.keys() - {edit.path for edit in check_edits(repo, edits).edits}
    return [
        _declined(finding, obstacles[finding.path])
        if finding.respelling and finding.path in refused
        else finding
        for finding in findings
    ]


def _declined(finding: Finding, obstacle: str) -> Finding:
    reason = obstacle or "the edit would change more than the path"
    remedy = Remedy("name the new path by hand")
    return finding._replace(fixable=False, suggestion="", declined=reason, remedy=remedy)


def _with_staging_help(finding: Finding, repo: Repository) -> Finding:
    """Advises `git add` where the work tree may have the fix already, as from an earlier hook."""
    staged = repo.documents_by_path.get(finding.path)
    if not (staged and finding.fixable and finding.new and repo.scope.is_commit):
        return finding
    try:
        on_disk = repo.snapshot.read_uncommitted(finding.path) or b""
    except UnreadableError:
        return finding
    if staged.raw.replace(b"\r", b"") == on_disk.replace(b"\r", b""):
        return finding
    if finding.path in edits_set_aside():
        return finding._replace(
            remedy=Remedy("stage the fix as the hook that made it says", Action.STAGE)
        )
    remedy = f"if the file's unstaged edits fix this, {git_add(finding.path)}"
    return finding._replace(remedy=Remedy(remedy, Action.STAGE))
