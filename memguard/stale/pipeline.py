"""From a document to its stale references: mentions, candidates, the classifier, findings."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from memguard.display.quoting import memguard_command, printable, quoted
from memguard.git.history import PENDING, Commit
from memguard.markdown.document import Document
from memguard.memory.repository import Focus, Repository
from memguard.memory.suppression import how_to_silence
from memguard.model import Action, Cause, Finding, NotChecked, Remedy
from memguard.stale.context import MentionContext
from memguard.stale.mention_cache import cached_mentions_of
from memguard.stale.model import (
    ONLY_WHEN_CAUSED,
    Candidate,
    Mention,
    Mentions,
    ReferenceKind,
    Search,
)
from memguard.stale.skills import means_something_else

# Each line of a path names the others, and that must not grow with the square of their number.
_MOST_OTHER_LINES = 100
_FOR_ALL_MENTIONS = " (for all its mentions, add the name to the setting `ignore-references`)"


def report_stale(
    kinds: Iterable[ReferenceKind], repo: Repository, focus: Focus
) -> Iterator[Finding | NotChecked]:
    """Yields the findings of some kinds of reference."""
    for kind in kinds:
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
    candidates = [
        one for one in candidates if one.is_in_base or one.mention.form not in ONLY_WHEN_CAUSED
    ]
    candidates = [one for one in candidates if not means_something_else(repo, one)]
    if not candidates:
        return Search([], gaps)
    from memguard.stale.classifier import classify

    return Search(classify(repo, candidates), gaps)


def current_documents(repo: Repository, documents: Iterable[Document]) -> list[Document]:
    """Leaves out historical notes, which may name what was deleted, and those with a conflict."""
    return [
        document
        for document in documents
        if not (document.conflict_lines or repo.is_historical(document.path))
    ]


def mentions_in(kind: ReferenceKind, repo: Repository, documents: Iterable[Document]) -> Mentions:
    """Returns each document's mentions of one kind."""
    cached = cached_mentions_of(repo.snapshot.cache, documents, kind.name)
    return {document: list(map(Mention._make, found)) for document, found in cached.items()}


class StaleFindings:
    """Makes the findings of one rule. Each names the other lines that mention the same thing."""

    def __init__(self, rule: str, repo: Repository, stale: list[Candidate]) -> None:
        self._rule = rule
        self._lines: dict[tuple[str, str], list[int]] = {}
        self._totals = Counter[str]()
        places = {(candidate.document.path, candidate.thing, candidate.line) for candidate in stale}
        for path, thing, line in sorted(places):
            if not repo.is_silenced(rule, path, line):
                self._lines.setdefault((path, thing), []).append(line)
                self._totals[thing] += 1

    def make(
        self, candidate: Candidate, shown: str, happened: str, change: str = "rewrite the sentence"
    ) -> Finding:
        """Returns the finding that says what `happened` to the reference, which is `shown` so."""
        document, mention = candidate.document, candidate.mention
        line, column = document.position(mention.start)
        lines = self._lines.get((document.path, candidate.thing), [])
        others = [other for other in lines[: _MOST_OTHER_LINES + 1] if other != line]
        is_wrapped = "\n" in MentionContext(document, mention).sentence.strip()
        here = how_to_silence(self._rule, document, line, is_wrapped)
        everywhere = _FOR_ALL_MENTIONS if self._totals[candidate.thing] > 1 else ""
        return Finding(
            document.path,
            line,
            f"{shown} {happened}",
            Remedy(f"{change}; if it is right as it is, {here}", for_people=everywhere),
            column,
            subject=candidate.subject,
            reference=mention.text,
            length=len(mention.text),
            happened=happened,
            form=mention.form,
            confidence=candidate.confidence,
            commit=_cause_of(candidate.commit),
            source=candidate.path,
            other_lines=tuple(others[:_MOST_OTHER_LINES]),
        )


def _removal_of(repo: Repository, candidate: Candidate) -> str:
    return f"was removed from {quoted(candidate.path)} in {candidate.commit.label}"


def describe_names(
    rule: str,
    repo: Repository,
    stale: list[Candidate],
    what_happened: Callable[[Repository, Candidate], str] = _removal_of,
) -> Iterator[Finding]:
    """Yields one finding for each document and name."""
    findings = StaleFindings(rule, repo, stale)
    for one in first_in_each_document(rule, repo, stale):
        yield findings.make(one, quoted(one.mention.text), what_happened(repo, one))


def first_in_each_document(
    rule: str, repo: Repository, stale: list[Candidate]
) -> Iterator[Candidate]:
    """Yields one mention for each document and name. Silenced ones all pass, and hide no other."""
    reported = set()
    for candidate in stale:
        key = (candidate.document.path, candidate.subject)
        if repo.is_silenced(rule, candidate.document.path, candidate.line):
            yield candidate
        elif key not in reported:
            reported.add(key)
            yield candidate


def _cause_of(commit: Commit) -> Cause | None:
    if commit == PENDING:
        return None
    return Cause(commit.id, printable(commit.subject), commit.date)
