"""The one way from a document to its stale references: mentions, candidates, then the judge."""

import json
from collections.abc import Iterable, Iterator

from memguard.basics.findings import Finding, NotChecked
from memguard.display.quoting import memguard_command
from memguard.markdown.document import Document
from memguard.memory.facts import Facts, Focus
from memguard.stale.judge import judge
from memguard.stale.mention_cache import cached_mentions
from memguard.stale.model import Mention, Mentions, ReferenceKind, Search


def report_stale(kind: ReferenceKind, facts: Facts, focus: Focus) -> Iterator[Finding | NotChecked]:
    """The rule for one kind of reference."""
    stale, gaps = find_stale(kind, facts, focus.documents)
    for finding in kind.describe(facts, stale):
        if facts.is_retired(finding.path):
            command = memguard_command("retire", finding.path)
            remedy = f"correct it or, if the note is no longer to be followed, run {command}"
            finding = finding._replace(help=remedy)
        yield finding
    yield from gaps


def find_stale(kind: ReferenceKind, facts: Facts, documents: Iterable[Document]) -> Search:
    if facts.snapshot.git is None:
        return Search([], [NotChecked(facts.scope.no_git)])
    mentions = mentions_in(kind, facts, current_documents(facts, documents))
    candidates, gaps = kind.find_candidates(facts, mentions)
    return Search(judge(facts, candidates), gaps)


def current_documents(facts: Facts, documents: Iterable[Document]) -> list[Document]:
    """A record may well name what is gone, and a conflict is reported as that alone."""
    return [
        document
        for document in documents
        if not (document.conflict_lines or facts.is_only_a_record(document.path))
    ]


def mentions_in(kind: ReferenceKind, facts: Facts, documents: Iterable[Document]) -> Mentions:
    by_path = {document.path: document for document in documents}
    contents = {path: document.raw for path, document in by_path.items()}
    cached = cached_mentions(facts.snapshot.cache, contents, by_path.__getitem__)
    return {
        by_path[path]: list(map(Mention._make, json.loads(found.mentions[kind.rule])))
        for path, found in cached.items()
    }
