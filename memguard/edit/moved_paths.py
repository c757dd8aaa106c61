"""Gives a document the new path of a file that moved."""

from collections.abc import Callable, Collection, Iterator

from memguard.display.quoting import quoted
from memguard.edit.edits import Edit
from memguard.edit.selection import FindingsSelection, Selection
from memguard.markdown.document import Document
from memguard.markdown.spans import Span
from memguard.memory.repository import Repository
from memguard.model import Finding
from memguard.stale.model import Candidate
from memguard.stale.paths import PATHS
from memguard.stale.paths.rewriting import Rewrite, plan_rewrites
from memguard.stale.pipeline import find_stale


def follow(repo: Repository, selection: Selection) -> Iterator[Edit]:
    """Follows the sure moves."""
    return _follow(repo, selection, lambda rewrite: rewrite.replacement)


def follow_suggested(repo: Repository, selection: Selection) -> Iterator[Edit]:
    """Follows the likely moves too, unless the sentence may become false."""
    return _follow(repo, selection, lambda rewrite: rewrite.suggestion)


def follow_chosen(repo: Repository, findings: Collection[Finding]) -> Iterator[Edit]:
    """Follows any move, for someone who has read these sentences. Other paths in them stay."""
    chosen = {(finding.path, finding.line, finding.source) for finding in findings}

    def new_text_of(rewrite: Rewrite) -> str:
        candidate = rewrite.candidate
        is_chosen = (candidate.document.path, candidate.line, candidate.path) in chosen
        return rewrite.respelling if is_chosen else ""

    paths = {finding.path for finding in findings}
    return _follow(repo, FindingsSelection(repo, findings), new_text_of, paths)


def _follow(
    repo: Repository,
    selection: Selection,
    new_text_of: Callable[[Rewrite], str],
    paths: Collection[str] | None = None,
) -> Iterator[Edit]:
    documents = filter(selection.may_write, repo.focus_on(paths).documents)
    stale = find_stale(PATHS, repo, documents).candidates
    wanted = [candidate for candidate in stale if _is_selected(candidate, selection)]
    by_document: dict[Document, list[Rewrite]] = {}
    for rewrite in filter(new_text_of, plan_rewrites(repo, wanted)):
        by_document.setdefault(rewrite.candidate.document, []).append(rewrite)
    for document, rewrites in by_document.items():
        spans = []
        messages = []
        for rewrite in rewrites:
            mention, new_text = rewrite.candidate.mention, new_text_of(rewrite)
            spans.append(Span(mention.start, mention.end, new_text))
            doubt = f", although {rewrite.declined}" if rewrite.declined else ""
            messages.append(f"followed {quoted(mention.text)} to {quoted(new_text)}{doubt}")
        yield Edit.splicing(document, document.replacing(spans), messages)


def _is_selected(candidate: Candidate, selection: Selection) -> bool:
    document, line = candidate.document, candidate.line
    if not (candidate.removals and selection.fixes("stale-path", document.path, line)):
        return False
    if selection.takes_absent(candidate.removals[0].path):
        return True
    return selection.takes_note(document.path) and selection.takes_line(document, line - 1)
