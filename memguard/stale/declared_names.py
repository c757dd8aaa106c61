"""Names that the source declared when a document mentioned them, and has lost since.

Symbols and commands are both such names. They differ in which files declare them, and how.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from memguard.display.quoting import quoted
from memguard.git.history import LACKS_OBJECTS, PENDING, Commit
from memguard.markdown.document import Document
from memguard.memory.repository import Repository
from memguard.model import Finding, NotChecked
from memguard.patterns import Patterns
from memguard.stale.declarers import Declarers, Language
from memguard.stale.model import Candidate, Mention, Mentions, Search
from memguard.stale.reporting import MentionLines, first_in_each_document, stale_finding
from memguard.stale.vocabulary import Absence


class _Use(NamedTuple):
    document: Document
    mention: Mention

    @property
    def line(self) -> int:
        return self.document.position(self.mention.start)[0]


def find_removed_names(
    repo: Repository, mentions: Mentions, language: Language, absent: Callable[[set[str]], Absence]
) -> Search:
    """`absent` says which of some names the snapshot no longer has."""
    ignored = Patterns(repo.settings.ignore_references)
    uses = [
        _Use(document, mention)
        for document, own_mentions in mentions.items()
        for mention in own_mentions
    ]
    names, gap = absent({use.mention.name for use in uses})
    uses = [
        use for use in uses if use.mention.name in names and not ignored.match(use.mention.text)
    ]
    candidates: list[Candidate] = []
    if uses and not gap:
        candidates, gap = _trace(repo, uses, language)
    decided = {candidate.subject for candidate in candidates}
    undecided = [use for use in uses if gap and use.mention.name not in decided]
    return Search(
        [candidate for candidate in candidates if not ignored.match(candidate.path)],
        [NotChecked(gap, use.document.path, use.mention.name) for use in undecided],
    )


def describe_removed_names(
    rule: str, repo: Repository, stale: list[Candidate]
) -> Iterator[Finding]:
    lines = MentionLines(rule, repo, stale)
    for candidate in first_in_each_document(rule, repo, stale):
        happened = f"was removed from {quoted(candidate.path)} in {candidate.commit.label}"
        message = f"{quoted(candidate.mention.text)} {happened}; the agent will still rely on it"
        finding = stale_finding(candidate, message, lines.choices(candidate), happened)
        yield finding._replace(other_lines=lines.besides(candidate))


def _trace(repo: Repository, uses: list[_Use], language: Language) -> tuple[list[Candidate], str]:
    """The uses whose name was declared when they were written, and why there may be more."""
    declarers = Declarers(repo.history, language)
    in_base = declarers.in_base({use.mention.name for use in uses})
    origins: dict[_Use, Commit] = {}
    for use in uses:
        origin = repo.authorship.origin(use.document, use.line, use.mention.text).first
        if origin != PENDING:
            origins[use] = origin
    at_origin = declarers.at_commits({(origins[use], use.mention.name) for use in origins})

    declaring_files: dict[_Use, tuple[str, ...]] = {}
    for use in uses:
        name = use.mention.name
        files = at_origin.files.get((origins.get(use, PENDING), name), [])
        if name in in_base.files and (files or repo.authorship.was_in_base(use.document, use.line)):
            files = in_base.files[name]
        if files:
            declaring_files[use] = tuple(files)
    removals = declarers.removals(
        {(use.mention.name, files) for use, files in declaring_files.items()}
    )

    candidates = []
    for use, paths in declaring_files.items():
        name = use.mention.name
        if removal := removals.get((name, paths)):
            is_in_base = name in in_base.files
            candidates.append(
                Candidate(*use, name, removal.path, (removal,), is_in_base, is_a_name=True)
            )
    gaps = {repo.authorship.revisions_around(use.document.path).gap for use in uses}
    if not (in_base.is_complete and at_origin.is_complete):
        gaps.add(LACKS_OBJECTS)
    return candidates, max(gaps)
