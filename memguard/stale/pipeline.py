"""The one way from a document to its stale references: mentions, candidates, then the judge."""

import json
from collections.abc import Iterable, Iterator

from memguard.display.quoting import memguard_command
from memguard.markdown.document import Document
from memguard.memory.repository import Focus, Repository
from memguard.model import Finding, NotChecked
from memguard.stale.classifier import judge
from memguard.stale.mention_cache import cached_mentions
from memguard.stale.model import Mention, Mentions, ReferenceKind, Search


def report_stale(
    kind: ReferenceKind, repo: Repository, focus: Focus
) -> Iterator[Finding | NotChecked]:
    """The rule for one kind of reference."""
    stale, gaps = find_stale(kind, repo, focus.documents)
    for finding in kind.describe(repo, stale):
        if repo.is_retired(finding.path):
            command = memguard_command("retire", finding.path)
            remedy = f"correct it or, if the note is no longer to be followed, run {command}"
            finding = finding._replace(help=remedy)
        yield finding
    yield from gaps


def find_stale(kind: ReferenceKind, repo: Repository, documents: Iterable[Document]) -> Search:
    if repo.snapshot.git is None:
        return Search([], [NotChecked(repo.scope.no_git)])
    mentions = mentions_in(kind, repo, current_documents(repo, documents))
    candidates, gaps = kind.find_candidates(repo, mentions)
    return Search(judge(repo, candidates), gaps)


def current_documents(repo: Repository, documents: Iterable[Document]) -> list[Document]:
    """A record may well name what is gone, and a conflict is reported as that alone."""
    return [
        document
        for document in documents
        if not (document.conflict_lines or repo.is_only_a_record(document.path))
    ]


def mentions_in(kind: ReferenceKind, repo: Repository, documents: Iterable[Document]) -> Mentions:
    by_path = {document.path: document for document in documents}
    contents = {path: document.raw for path, document in by_path.items()}
    cached = cached_mentions(repo.snapshot.cache, contents, by_path.__getitem__)
    return {
        by_path[path]: list(map(Mention._make, json.loads(found.mentions[kind.rule])))
        for path, found in cached.items()
    }
