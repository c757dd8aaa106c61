"""Looks up the paths that documents mention, among those that are here and those that are gone."""

from typing import NamedTuple

from memguard.git.path_index import PathIndex, PathQuery
from memguard.markdown.document import Document
from memguard.markdown.links import markdown_links
from memguard.markdown.spans import Span, Spans
from memguard.memory.document_links import broken_links, leads_to_memory
from memguard.memory.index import is_inside
from memguard.memory.listing import dead_entries
from memguard.memory.packages import package_of
from memguard.memory.repository import Repository
from memguard.patterns import Patterns
from memguard.places import MARKDOWN_ENDINGS
from memguard.stale.model import Mention, Mentions
from memguard.stale.own_checkout import is_the_repositorys_name, runs_through_a_checkout
from memguard.stale.path_syntax import EXTENSION, has_doubtful_bounds, queries_of


class Reference(NamedTuple):
    document: Document
    mention: Mention
    query: PathQuery
    package: str  # The document speaks from this folder.
    found: list[str]  # The files and folders of the snapshot that it may mean.


def look_up(repo: Repository, mentions: Mentions) -> list[Reference]:
    references = []
    for document, own_mentions in mentions.items():
        package = package_of(repo.snapshot, document.path)
        for mention in _with_settled_bounds(repo, own_mentions, package):
            for query in _queries_for(repo, mention):
                found = find_present(repo, query, package)
                references.append(Reference(document, mention, query, package, found))
    return references


def find_present(repo: Repository, query: PathQuery, package: str) -> list[str]:
    snapshot, present = repo.snapshot, repo.present_paths
    found = _find_from(present, query, package)
    if found:
        return found
    real = snapshot.resolve(query.tail)
    if real != query.tail and (real is None or snapshot.exists(real)):
        return [real or query.tail]
    sources = present.find_source(query)
    # If the `.js` file itself was here, it has been converted, and the note is behind.
    return sources if sources and not repo.gone_paths.find(query) else []


def find_gone(repo: Repository, query: PathQuery, package: str) -> list[str]:
    return _find_from(repo.gone_paths, query, package) or repo.gone_paths.find_source(query)


def find_lookalike(repo: Repository, reference: Reference) -> str | None:
    """A file that is there in another case, or with another ending.

    A bare name does not count, as `Next.js` and `index.ts` need not mean any one file.
    """
    query = reference.query
    if reference.found or query.is_folder or query.is_absolute:
        return None
    if "/" not in query.tail or not EXTENSION.search(query.tail):
        return None
    return next(iter(repo.present_paths.find_lookalikes(query)), None)


def is_in_submodule(repo: Repository, query: PathQuery) -> bool:
    return any(query.tail.startswith(f"{folder}/") for folder in repo.snapshot.submodules)


def without_exempt(repo: Repository, references: list[Reference]) -> list[Reference]:
    """Leaves out what the settings ignore, and the links that the rules about links report."""
    ignored = Patterns(repo.settings.ignore_references)
    links_to_notes: dict[Document, Spans] = {}
    kept = []
    for reference in references:
        document, query = reference.document, reference.query
        if ignored.match(f"{query.tail}/" if query.is_folder else query.tail):
            continue
        if reference.mention.text.lower().endswith(MARKDOWN_ENDINGS):
            if document not in links_to_notes:
                links_to_notes[document] = _links_to_notes(repo, document)
            if reference.mention.start in links_to_notes[document]:
                continue
        kept.append(reference)
    return kept


def _queries_for(repo: Repository, mention: Mention) -> list[PathQuery]:
    queries = queries_of(mention.name or mention.text)
    if queries and queries[0].is_absolute:
        return [query for query in queries if runs_through_a_checkout(repo, query.tail)]
    if mention.name:
        return [_without_the_projects_name(repo, query) for query in queries]
    return queries


def _without_the_projects_name(repo: Repository, query: PathQuery) -> PathQuery:
    """A drawn tree often starts at the checkout's own folder, which no path in git has."""
    top, _, rest = query.tail.partition("/")
    if not rest or repo.present_paths.find(query) or repo.gone_paths.find(query):
        return query
    # A hidden folder, such as `.tool/`, is where some program keeps files of its own.
    if top.startswith(".") and not is_the_repositorys_name(repo, top):
        return query
    shorter = query._replace(tail=rest)
    is_a_folder_here = repo.present_paths.find(PathQuery(top, is_folder=True))
    if is_a_folder_here and rest not in repo.present_paths.files:
        return query
    return shorter


def _find_from(index: PathIndex, query: PathQuery, package: str) -> list[str]:
    """What a package's own folder has comes first."""
    found = index.find(query)
    if not (package and found) or query.is_absolute:
        return found
    exact = f"{package}/{query.tail}"
    if exact in index.files or exact in index.folders:
        return [exact]
    return [path for path in found if path.startswith(f"{package}/")] or found


def _with_settled_bounds(repo: Repository, mentions: list[Mention], package: str) -> list[Mention]:
    """A mention with doubtful bounds counts only if it is known, and then hides those inside it."""
    settled = []
    covered: set[int] = set()
    for mention in mentions:
        if mention.start in covered:
            continue
        if has_doubtful_bounds(mention):
            if not any(
                _is_known(repo, query, package)
                for query in queries_of(mention.name or mention.text)
            ):
                continue
            covered.update(range(mention.start, mention.end))
        settled.append(mention)
    return settled


def _is_known(repo: Repository, query: PathQuery, package: str) -> bool:
    return bool(find_present(repo, query, package) or repo.gone_paths.find(query))


def _links_to_notes(repo: Repository, document: Document) -> Spans:
    store = repo.store_holding(document.path)
    if store is None:
        broken = broken_links(repo, document)
        return Spans(Span(link.start, link.end) for link in broken if leads_to_memory(repo, link))
    links = markdown_links(document, store.files)
    index = store.indexes.get(document.path)
    if index is None:
        links = [link for link in links if "/" not in link.written.removeprefix("./")]
    elif index.unresolved_entries:
        dead = dead_entries(repo.snapshot, repo.lineage, store)
        links += [link for holder, link in dead if holder is index and link.kind == "code"]
    return Spans(Span(link.start, link.end) for link in links if is_inside(link.path, store.path))
