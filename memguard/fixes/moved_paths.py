"""Gives a note the new path of a file that surely moved."""

from collections.abc import Iterator

from memguard.display.quoting import quoted
from memguard.fixes.edit import Edit, Selection
from memguard.markdown.document import Document
from memguard.markdown.spans import Span
from memguard.memory.facts import Facts
from memguard.stale.whereabouts import Whereabouts, whereabouts


def follow(facts: Facts, selection: Selection) -> Iterator[Edit]:
    by_document: dict[Document, list[Whereabouts]] = {}
    for found in facts.derived(whereabouts) if facts.snapshot.git else ():
        reference = found.stale.reference
        document = reference.document
        is_taken = selection.takes_absent(found.stale.deletions[0].path) or (
            selection.takes_note(document.path)
            and selection.takes_line(document, reference.line - 1)
        )
        if (
            found.rewording
            and is_taken
            and selection.mends("stale-path", document.path, reference.line)
        ):
            by_document.setdefault(document, []).append(found)
    for document, group in by_document.items():
        changes = [(one.stale.reference.mention, one.rewording) for one in group]
        spans = [Span(mention.start, mention.end, new) for mention, new in changes]
        if selection.may_write(document):
            said = [f"followed {quoted(old.text)} to {quoted(new)}" for old, new in changes]
            yield Edit.splicing(document, document.replacing(spans), said)
