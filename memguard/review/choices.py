"""What can be decided about a group of findings, and the edits that each decision takes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from memguard.display.quoting import counted
from memguard.edit import silencing
from memguard.edit.catalog import FIX, FOLD
from memguard.edit.edits import Edit, Notice, Plan
from memguard.edit.moved_paths import follow_chosen
from memguard.edit.plan import INDEX, MOST_ROUNDS, plan, plan_once
from memguard.edit.safety import check_edits
from memguard.edit.selection import FindingsSelection, Selection
from memguard.engine.checking import check
from memguard.engine.saving import retire
from memguard.memory.repository import Repository
from memguard.model import Action, Finding
from memguard.report.view import ReportView
from memguard.review.agenda import By, Group
from memguard.rules.catalog import RULES

Planned = tuple[list[Edit], list[Notice]]
Planner = Callable[[Repository, list[Finding]], Planned]


class Choice(NamedTuple):
    key: str
    label: str  # What the key will do, such as "keep 3 mentions".
    outcome: str  # What the summary says of its findings, such as "kept".
    findings: list[Finding]  # Those of the group that it is for.
    plan: Planner
    question: str = ""  # It has to be answered with yes first.


def choices_for(group: Group, import_indexes: Planner) -> list[Choice]:
    """Returns the decisions that write, each only if the group has something for it."""
    view = group.view
    if group.by is By.FIXABLE:
        label = "fix it" if len(view) == 1 else f"fix all {len(view)}"
        return [Choice("f", label, "fixed", view.findings, plan_fixes)]
    choices = _for_stale(group) if group.is_stale else _for_a_rule(view, import_indexes)
    return [choice for choice in choices if choice.findings]


def new_paths(group: Group) -> dict[Finding, str]:
    """Returns the paths on offer. The doubtful ones come once the suggested ones are decided."""
    suggested = {finding: finding.suggestion for finding in group.view if finding.suggestion}
    return suggested or {
        finding: finding.respelling for finding in group.view if finding.respelling
    }


def _for_stale(group: Group) -> Iterator[Choice]:
    view, moved = group.view, list(new_paths(group))
    label, question = f"accept {_some(len(moved), 'new path')}", ""
    if not any(finding.suggestion for finding in moved):
        label += " despite the doubts"
        if len(moved) > 1:
            question = "With its new path, is each of these sentences still true?"
    yield Choice("a", label, "given a new path", moved, _follow, question)
    yield Choice("i", f"keep {_some(len(view), 'mention')}", "kept", view.findings, _ignore)
    in_notes = view.where(lambda finding: view.repo.can_be_historical(finding.path))
    notes = len(in_notes.paths)
    label = "mark the note as a record" if notes == 1 else f"mark {notes} notes as records"
    yield Choice("r", label, "in records", in_notes.findings, _mark_as_historical)
    yield _retiring(view)


def _for_a_rule(view: ReportView, import_indexes: Planner) -> Iterator[Choice]:
    rule = RULES[view.first.rule]
    yield _fixing(view, import_indexes)
    # Where the cited lines were deleted, nothing is left to watch until someone cites others.
    if changed := view.where(lambda one: one.evidence and all(cited.now for cited in one.evidence)):
        label = "still true" if len(view) == 1 else f"{len(changed)} still true"
        question = "Have you read each against its new code?" if len(view) > 1 else ""
        yield Choice("t", label, "confirmed", changed.findings, _confirm, question)
    if rule.can_be_ignored and (len(view) == 1 or not rule.ignore_question):
        in_documents = [finding for finding in view if finding.path in view.repo.documents_by_path]
        label = f"ignore {_some(len(in_documents), 'finding')}"
        yield Choice("i", label, "ignored", in_documents, _ignore, rule.ignore_question)
    if rule.retiring_helps:
        yield _retiring(view)


def _fixing(view: ReportView, import_indexes: Planner) -> Choice:
    """Returns what `f` does: the plain fixes, or else the command that the remedies name."""
    fixable = view.fixable.findings
    asking = {} if fixable else view.group_by(lambda finding: finding.remedy.action)
    if own := asking.get(Action.RELIST):
        label = f"list {_some(len(own), 'note')} again"
        return Choice("f", label, "listed again", own.findings, _list_again)
    if own := asking.get(Action.INIT):
        return Choice("f", "import the index, as init does", "fixed", own.findings, import_indexes)
    if own := asking.get(Action.FOLD):
        return Choice("f", "fold the index to make room", "fixed", own.findings, _fold)
    return Choice("f", f"fix {_some(len(fixable), 'finding')}", "fixed", fixable, plan_fixes)


def _retiring(view: ReportView) -> Choice:
    in_notes = view.where(lambda finding: view.repo.is_a_note(finding.path))
    label = f"retire {_some(len(in_notes.paths), 'note')}"
    return Choice("x", label, "in retired notes", in_notes.findings, _retire)


def _some(number: int, noun: str) -> str:
    return f"the {noun}" if number == 1 else counted(number, noun)


def _paths(findings: list[Finding]) -> list[str]:
    return list(dict.fromkeys(finding.path for finding in findings))


def plan_fixes(repo: Repository, findings: list[Finding]) -> Planned:
    """Plans the fixes of these findings. An edit moves lines, so each round checks again."""
    wanted = {finding.identity for finding in findings}
    planned = Plan([], [], repo)
    for _ in range(MOST_ROUNDS):
        more = plan_once(planned.repo, FIX, FindingsSelection(planned.repo, findings))
        if not more.edits:
            break
        planned = planned.followed_by(more)
        left = check(planned.repo, only={finding.rule for finding in findings}).current
        findings = [finding for finding in left if finding.fixable and finding.identity in wanted]
        if not findings:
            break
    return planned.edits, planned.notices


def _list_again(repo: Repository, findings: list[Finding]) -> Planned:
    selection = FindingsSelection(repo, findings)
    selection.relists = True
    planned = plan(repo, INDEX, selection)
    return planned.edits, planned.notices


def _fold(repo: Repository, findings: list[Finding]) -> Planned:
    """Folds only the stores of these findings."""
    stores = {finding.store for finding in findings}
    own = Repository(
        repo.scope, repo.settings, [path for path in repo.store_paths if path in stores]
    )
    planned = plan(own, FOLD, Selection(own, is_scoped=False))
    return planned.edits, planned.notices


def _follow(repo: Repository, findings: list[Finding]) -> Planned:
    return check_edits(repo, follow_chosen(repo, findings))[:2]


def _confirm(repo: Repository, findings: list[Finding]) -> Planned:
    """Plans to confirm just these lines, with the code that the screen shows as their evidence."""
    from memguard.edit.records import confirmation

    edits = []
    for path in _paths(findings):
        lines = [finding.line for finding in findings if finding.path == path and finding.line]
        edits += confirmation(repo, repo.documents_by_path[path], (), (), lines)[0]
    return edits, []


def _ignore(repo: Repository, findings: list[Finding]) -> Planned:
    return check_edits(repo, silencing.ignore(repo, findings))[:2]


def _mark_as_historical(repo: Repository, findings: list[Finding]) -> Planned:
    return check_edits(repo, silencing.mark_as_historical(repo, _paths(findings)))[:2]


def _retire(repo: Repository, findings: list[Finding]) -> Planned:
    """Plans to retire the notes. It reads all the memory, as links may be outside the scope."""
    retired = retire(_paths(findings), start=repo.snapshot.root, writes=False)
    return retired.edits, retired.notices
