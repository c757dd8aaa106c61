"""Completes findings for a report: whether `fix` fixes each, where to edit, and its sentence."""

import re
from collections import Counter

from memguard.display.quoting import git_add, printable
from memguard.errors import UnreadableError
from memguard.git.set_aside import edits_set_aside
from memguard.markdown.document import Document
from memguard.markdown.spans import Span
from memguard.memory.generated import find_generated
from memguard.memory.kinds import INSTRUCTIONS
from memguard.memory.repository import Repository
from memguard.model import Action, Excerpt, Finding, Remedy
from memguard.rules.catalog import RULES
from memguard.rules.running import findings_around
from memguard.secrets.scan import MASK, mask_part
from memguard.stale.context import MentionContext
from memguard.stale.model import Mention
from memguard.text import shortened

_LONGEST_PART = 120  # In characters: of the mention, and of the text on each side of it.
_REACH = 400  # So much of a long line is read on each side, and then cut further.
_LINE_BREAK = re.compile(r"\\?\n[ \t>]*")  # With a hard break's mark, and a quotation's.
_FULL_STOP = re.compile(r"[.!?](?:\*\*)?|[。！？]")


def with_details(findings: list[Finding], repo: Repository) -> list[Finding]:
    """Sets `fixable` and `excerpt`, and adjusts the remedies to them."""
    findings = _confirm_rewrites(_try_fixes(findings, repo), repo)
    for detail in (_with_staging_help, _with_excerpt, _naming_the_source):
        findings = [detail(finding, repo) for finding in findings]
    return findings


def _try_fixes(findings: list[Finding], repo: Repository) -> list[Finding]:
    """Tries the fixes in memory. They are imported only if a finding has one."""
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


def _naming_the_source(finding: Finding, repo: Repository) -> Finding:
    """Sends whoever is to edit a generated file to its source."""
    # An error's own remedy says more than where to edit: a leaked secret must be revoked.
    is_plain_edit = finding.line and not finding.fixable and finding.severity != "error"
    if not is_plain_edit or repo.kind_of(finding.path) != INSTRUCTIONS:
        return finding
    document = repo.documents_by_path.get(finding.path)
    generated = document and find_generated(repo.snapshot, document, finding.line or 0)
    if not generated:
        return finding
    remedy = Remedy(f"edit {generated.origin}, from which this file is generated")
    return finding._replace(remedy=remedy)


def _with_excerpt(finding: Finding, repo: Repository) -> Finding:
    document = repo.documents_by_path.get(finding.path)
    if document is None or not finding.line or finding.line > len(document.lines):
        return finding
    line_start = document.line_starts[finding.line - 1]
    line_end = line_start + len(document.lines[finding.line - 1])
    mention = _mention_of(finding, document.lines[finding.line - 1], line_start)
    if mention:
        return finding._replace(excerpt=_sentence_around(document, mention))
    if finding.evidence and line_end - line_start <= _LONGEST_PART:  # Its sentence may be wrapped.
        whole = Mention(line_start, document.text[line_start:line_end].rstrip(".!?\r "), "")
        return finding._replace(excerpt=Excerpt("".join(_sentence_around(document, whole)), "", ""))
    line = shortened(_shown(document, line_start, line_end).strip(), 2 * _LONGEST_PART)
    return finding._replace(excerpt=Excerpt(line, "", "")) if line else finding


def _mention_of(finding: Finding, line: str, line_start: int) -> Mention | None:
    """Returns the text to mark. With only a column, that is the word which starts there."""
    offset = (finding.column or 1) - 1
    if finding.length:
        text = line[offset : offset + finding.length]
    elif finding.reference and finding.reference in line[offset:]:
        text = finding.reference
        # A link's words often repeat its target, and the target is what is wrong.
        as_target = line.find(f"]({text}", offset)
        is_a_link = as_target >= 0 and line.startswith("[", offset)
        offset = as_target + len("](") if is_a_link else line.index(text, offset)
    elif finding.column:
        text = line[offset:].partition(" ")[0]
    else:
        return None
    return Mention(line_start + offset, text, "") if text else None


def _sentence_around(document: Document, mention: Mention) -> Excerpt:
    context = MentionContext(document, mention)
    full_stop = _FULL_STOP.match(document.text, context.sentence_end)
    end = full_stop.end() if full_stop else context.sentence_end
    start = context.sentence_start
    line = document.position(mention.start)[0]
    # A table's row is no part of the rows around it, and a comment is about its whole line.
    if " | " in context.line or "<!--" in context.line_before + mention.text:
        start = max(document.line_starts[line - 1], mention.start - _REACH)
        end = min(document.line_starts[line] - 1, mention.end + _REACH)
    before = _shown(document, start, mention.start).lstrip()
    marked = _shown(document, mention.start, mention.end)
    after = _shown(document, mention.end, end).rstrip()
    if MASK in before + marked:
        after = ""
    return Excerpt(
        _end_of(before), shortened(marked, _LONGEST_PART), shortened(after, _LONGEST_PART)
    )


def _shown(document: Document, start: int, end: int) -> str:
    """Returns a part of a file on one line, with what the whole file shows to be secret masked."""
    text = _LINE_BREAK.sub(" ", mask_part(document.text, start, end))
    text = printable(re.sub(r"[ \t]+", " ", text))
    # What follows a secret may be the rest of a pass phrase, or the one before it.
    head, mask, rest = text.partition(MASK)
    return f"{head}{mask} … " if rest.strip() else text


def _end_of(text: str) -> str:
    return text if len(text) <= _LONGEST_PART else "…" + text[1 - _LONGEST_PART :].lstrip()
