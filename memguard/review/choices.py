"""What can be decided about a group of findings, and the edits that each decision takes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from memguard.display.quoting import counted
from memguard.edit import silencing
from memguard.edit.catalog import FIX, FOLD
from memguard.edit.model import Edit, FindingsSelection, Notice, Selection
from memguard.edit.moved_paths import follow_chosen
from memguard.edit.plan import INDEX, MOST_ROUNDS, Plan, plan, plan_once
from memguard.edit.verify import verified
from memguard.engine.checking import check
from memguard.engine.retiring import retire
from memguard.memory.repository import Repository
from memguard.model import Finding
from memguard.review.groups import By, Group

# What these find may be an attack or a leak, so each is ignored singly, and after a question.
_IGNORED_WITH_CARE = {
    "secret": "Is this really no secret? It stays in the file, and is never reported again.",
    "hidden-text": "Is this hidden text meant? The agent reads it, and no reviewer sees it.",
}
# An ignore would have no place to stand, or would only hide that the agent does not get the text.
_NEVER_IGNORED = (
    "unreadable",
    "conflict-marker",
    "front-matter-invalid",
    "budget-exceeded",
    "note-untracked",
    "ignore-unused",
)
_MENDED_BY_FOLDING = ("budget-exceeded", "budget-near", "budget-imported")
_MENDED_BY_RETIRING = ("note-delisted", "note-unindexed", "note-duplicate", "expired")

Planned = tuple[list[Edit], list[Notice]]
Planner = Callable[[Repository, list[Finding]], Planned]


class Choice(NamedTuple):
    key: str
    label: str  # What the key will do, such as "keep 3 mentions".
    outcome: str  # What the summary says of its findings, such as "kept".
    findings: list[Finding]  # Those of the group that it is for.
    plan: Planner
    question: str = ""  # It has to be answered with yes first.


def choices_for(group: Group, repo: Repository, import_indexes: Planner) -> list[Choice]:
    """The decisions that write, each only if the group has something for it."""
    if group.by is By.FIXABLE:
        label = "fix it" if len(group.findings) == 1 else f"fix all {len(group.findings)}"
        return [Choice("f", label, "fixed", group.findings, plan_fixes)]
    if group.is_stale:
        choices = _for_stale(group, repo)
    else:
        choices = _for_a_rule(group, repo, import_indexes)
    return [choice for choice in choices if choice.findings]


def new_path_of(finding: Finding, group: Group) -> str:
    """The paths to which `fix --suggested` objects are offered once the others are decided."""
    return finding.suggestion if _has_suggestions(group) else finding.respelling


def _has_suggestions(group: Group) -> bool:
    return any(finding.suggestion for finding in group.findings)


def _accepting(group: Group) -> Choice:
    moved = [finding for finding in group.findings if new_path_of(finding, group)]
    label, question = f"accept {_some(len(moved), 'new path')}", ""
    if not _has_suggestions(group):
        label += " despite the doubts"
        if len(moved) > 1:
            question = "With its new path, is each of these sentences still true?"
    return Choice("a", label, "given a new path", moved, _follow, question)


def _for_stale(group: Group, repo: Repository) -> Iterator[Choice]:
    findings = group.findings
    yield _accepting(group)
    yield Choice("i", f"keep {_some(len(findings), 'mention')}", "kept", findings, _ignore)
    in_records = [finding for finding in findings if repo.can_be_a_record(finding.path)]
    notes = len(_paths(in_records))
    label = "mark the note as a record" if notes == 1 else f"mark {notes} notes as records"
    yield Choice("r", label, "in records", in_records, _mark_as_records)
    yield _retiring(findings, repo)


def _for_a_rule(group: Group, repo: Repository, import_indexes: Planner) -> Iterator[Choice]:
    findings, rule = group.findings, group.findings[0].rule
    fixable = [finding for finding in findings if finding.fixable]
    if rule == "note-delisted":
        label = f"list {_some(len(findings), 'note')} again"
        yield Choice("f", label, "listed again", findings, _list_again)
    elif rule == "not-loaded":
        # The rule has other causes too, such as a subagent without `memory:`.
        unimported = [finding for finding in findings if finding.advises("init")]
        yield Choice("f", "import the index, as init does", "fixed", unimported, import_indexes)
    elif rule in _MENDED_BY_FOLDING:
        yield Choice("f", "fold the index", "fixed", findings, _fold)
    elif rule == "note-unindexed" and not fixable:
        without_room = [finding for finding in findings if finding.advises("fix --fold")]
        yield Choice("f", "fold the index to make room", "fixed", without_room, _fold)
    else:
        yield Choice("f", f"fix {_some(len(fixable), 'finding')}", "fixed", fixable, plan_fixes)
    question = _IGNORED_WITH_CARE.get(rule, "")
    if rule not in _NEVER_IGNORED and (len(findings) == 1 or not question):
        in_documents = [finding for finding in findings if finding.path in repo.documents_by_path]
        label = f"ignore {_some(len(in_documents), 'finding')}"
        yield Choice("i", label, "ignored", in_documents, _ignore, question)
    if rule in _MENDED_BY_RETIRING:
        yield _retiring(findings, repo)


def _retiring(findings: list[Finding], repo: Repository) -> Choice:
    in_notes = [finding for finding in findings if repo.is_a_note(finding.path)]
    label = f"retire {_some(len(_paths(in_notes)), 'note')}"
    return Choice("x", label, "in retired notes", in_notes, _retire)


def _some(number: int, noun: str) -> str:
    return f"the {noun}" if number == 1 else counted(number, noun)


def _paths(findings: list[Finding]) -> list[str]:
    return list(dict.fromkeys(finding.path for finding in findings))


def plan_fixes(repo: Repository, findings: list[Finding]) -> Planned:
    """A finding is known by its line, and an edit moves lines. So each edit needs a new check."""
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
    """Only the stores of these findings are folded."""
    stores = {finding.store for finding in findings}
    own = Repository(
        repo.scope, repo.settings, [path for path in repo.store_paths if path in stores]
    )
    planned = plan(own, FOLD, Selection(own, is_scoped=False))
    return planned.edits, planned.notices


def _follow(repo: Repository, findings: list[Finding]) -> Planned:
    edits, notices, _ = verified(repo, follow_chosen(repo, findings))
    return edits, notices


def _ignore(repo: Repository, findings: list[Finding]) -> Planned:
    edits, notices, _ = verified(repo, silencing.ignore(repo, findings))
    return edits, notices


def _mark_as_records(repo: Repository, findings: list[Finding]) -> Planned:
    edits, notices, _ = verified(repo, silencing.mark_as_records(repo, _paths(findings)))
    return edits, notices


def _retire(repo: Repository, findings: list[Finding]) -> Planned:
    """Links to a note may stand outside the scope, so this reads all the memory for itself."""
    retired = retire(_paths(findings), start=repo.snapshot.root, writes=False)
    return retired.edits, retired.notices
