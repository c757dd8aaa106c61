"""From a document to its stale references: mentions, candidates, then the classifier."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from memguard.display.quoting import memguard_command
from memguard.markdown.document import Document
from memguard.memory.repository import Focus, Repository
from memguard.model import Action, Finding, NotChecked, Remedy
from memguard.stale.mention_cache import cached_mentions_of
from memguard.stale.model import Mention, Mentions, ReferenceKind, Search


def report_stale(
    kind: ReferenceKind, repo: Repository, focus: Focus
) -> Iterator[Finding | NotChecked]:
    """Yields the findings of one kind of reference."""
    stale, gaps = find_stale(kind, repo, focus.documents, focus.triggers)
    for finding in kind.describe(repo, stale) if stale else ():
        if repo.is_retired(finding.path):
            command = memguard_command("retire", finding.path)
            remedy = f"correct it or, if the note is no longer to be followed, run {command}"
            finding = finding._replace(remedy=Remedy(remedy, Action.RETIRE))
        yield finding
    yield from gaps


def find_stale(
    kind: ReferenceKind,
    repo: Repository,
    documents: Iterable[Document],
    triggers: Mapping[str, Collection[str]] = {},
) -> Search:
    """Returns the stale mentions of one kind. `triggers` narrows them, as in a `Focus`."""
    if repo.snapshot.git is None:
        return Search([], [NotChecked(repo.scope.no_git)])
    mentions = mentions_in(kind, repo, documents)
    for document, found in mentions.items():
        if (fired := triggers.get(document.path)) is not None:
            found[:] = [one for one in found if any(t in fired for t in kind.triggers_of(one))]
    mentioning = current_documents(repo, (document for document in mentions if mentions[document]))
    mentions = {document: mentions[document] for document in mentioning}
    if not mentions:
        return Search([], [])
    candidates, gaps = kind.find_candidates(repo, mentions)
    if not candidates:
        return Search([], gaps)
    from memguard.stale.classifier import classify

    return Search(classify(repo, candidates), gaps)


def current_documents(repo: Repository, documents: Iterable[Document]) -> list[Document]:
    """Leaves out historical notes, which may name what was deleted, and those with a conflict."""
    return [
        document
        for document in documents
        if not (document.conflict_lines or repo.is_only_a_record(document.path))
    ]


def mentions_in(kind: ReferenceKind, repo: Repository, documents: Iterable[Document]) -> Mentions:
    """Returns each document's mentions of one kind."""
    cached = cached_mentions_of(repo.snapshot.cache, documents, kind.rule)
    return {document: list(map(Mention._make, found)) for document, found in cached.items()}
