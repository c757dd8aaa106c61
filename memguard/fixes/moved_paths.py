"""Gives a document the new path of a file that surely moved."""

from collections.abc import Collection, Iterator

from memguard.display.quoting import quoted
from memguard.fixes.edit import Edit, Selection
from memguard.markdown.document import Document
from memguard.markdown.spans import Span
from memguard.memory.facts import Facts
from memguard.stale.kinds.path import PATHS
from memguard.stale.model import Candidate
from memguard.stale.pipeline import find_stale
from memguard.stale.rewriting import Rewrite, plan_rewrites


def follow(
    facts: Facts, selection: Selection, paths: Collection[str] | None = None
) -> Iterator[Edit]:
    """`paths` narrows the fix to these documents."""
    documents = filter(selection.may_write, facts.focus_on(paths).documents)
    stale = find_stale(PATHS, facts, documents).candidates
    wanted = [candidate for candidate in stale if _is_selected(candidate, selection)]
    by_document: dict[Document, list[Rewrite]] = {}
    for rewrite in plan_rewrites(facts, wanted):
        if rewrite.replacement:
            by_document.setdefault(rewrite.candidate.document, []).append(rewrite)
    for document, rewrites in by_document.items():
        spans = []
        said = []
        for candidate, _, replacement in rewrites:
            mention = candidate.mention
            spans.append(Span(mention.start, mention.end, replacement))
            said.append(f"followed {quoted(mention.text)} to {quoted(replacement)}")
        yield Edit.splicing(document, document.replacing(spans), said)


def _is_selected(candidate: Candidate, selection: Selection) -> bool:
    document, line = candidate.document, candidate.line
    if not (candidate.removals and selection.mends("stale-path", document.path, line)):
        return False
    if selection.takes_absent(candidate.removals[0].path):
        return True
    return selection.takes_note(document.path) and selection.takes_line(document, line - 1)
