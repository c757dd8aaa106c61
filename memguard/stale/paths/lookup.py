"""Looks up the paths that documents mention, among present and deleted files."""

import os
import re
from functools import cache, partial
from typing import NamedTuple

from memguard.git.path_index import PathIndex, PathQuery
from memguard.markdown.document import Document
from memguard.markdown.links import markdown_links
from memguard.markdown.spans import Span, Spans
from memguard.memory.document_links import broken_links, leads_to_memory, package_of
from memguard.memory.repository import Repository
from memguard.memory.skills import skill_folder_of
from memguard.places import MARKDOWN_ENDINGS
from memguard.stale.model import Form, Mention, Mentions
from memguard.stale.paths.syntax import EXTENSION, has_doubtful_bounds, queries_of
from memguard.system import is_within


class Reference(NamedTuple):
    """A mention, with one of its queries and the result."""

    document: Document
    mention: Mention
    query: PathQuery
    package: str  # The document speaks from this folder.
    found: list[str]  # The files and folders of the snapshot that it may mean.


def look_up(repo: Repository, mentions: Mentions) -> list[Reference]:
    """Returns what each mention finds among the present files."""
    find = cache(partial(find_present, repo))  # Most paths are mentioned many times.
    checkout = cache(partial(_names_of_the_checkout, repo))
    references = []
    for document, own_mentions in mentions.items():
        package = package_of(repo.snapshot, document.path)
        for mention in _with_settled_bounds(repo, own_mentions, package):
            for query in queries_of(mention.name or mention.text):
                if query.is_absolute and checkout().isdisjoint(query.tail.lower().split("/")[:-1]):
                    continue
                if mention.name and not query.is_absolute:
                    query = _without_the_projects_name(repo, query)
                start = starting_folder(repo, document, query, package)
                references.append(Reference(document, mention, query, start, find(query, start)))
    return references


def starting_folder(repo: Repository, document: Document, query: PathQuery, package: str) -> str:
    """Returns the folder of the document's skill if the path is or was in it, else `package`."""
    skill = skill_folder_of(repo, document.path)
    paths = (path for find in (find_present, find_gone) for path in find(repo, query, skill))
    return skill if skill and any(is_within(path, skill) for path in paths) else package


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
    """Returns a file that is there in another case, or with another ending.

    `Next.js` and `index.ts` need not mean any one file, so a bare name counts only as that of a
    tool's settings at the root, such as `.linter.yml` or `vite.config.js`.
    """
    query = reference.query
    if reference.found or query.is_folder or query.is_absolute or not EXTENSION.search(query.tail):
        return None
    found = repo.present_paths.find_lookalikes(query)
    if "/" not in query.tail:
        stem, _, extension = query.tail.rpartition(".")
        is_of_a_tool = "." in stem or extension in ("yml", "yaml")
        found = [path for path in found if is_of_a_tool and path.rpartition(".")[0] == stem]
    return next(iter(found), None)


def is_in_submodule(repo: Repository, query: PathQuery) -> bool:
    return any(query.tail.startswith(f"{folder}/") for folder in repo.snapshot.submodules)


def without_exempt(repo: Repository, references: list[Reference]) -> list[Reference]:
    """Leaves out what the settings ignore, and the links that the rules about links report."""
    links_to_notes = cache(partial(_links_to_notes, repo))
    kept = []
    for reference in references:
        document, query = reference.document, reference.query
        if repo.ignores_reference(f"{query.tail}/" if query.is_folder else query.tail):
            continue
        is_markdown = reference.mention.text.lower().endswith(MARKDOWN_ENDINGS)
        if not (is_markdown and reference.mention.start in links_to_notes(document)):
            kept.append(reference)
    return kept


def _without_the_projects_name(repo: Repository, query: PathQuery) -> PathQuery:
    """Returns a drawn tree's query without a first folder that is the checkout's own."""
    first, _, rest = query.tail.partition("/")
    # A hidden folder, such as `.tool/`, is where some program keeps files of its own.
    if not rest or first.startswith(".") or _is_known(repo, query, ""):
        return query
    is_a_folder_here = repo.present_paths.find(PathQuery(first, is_folder=True))
    if is_a_folder_here and rest not in repo.present_paths.files:
        return query
    return query._replace(tail=rest)


def _find_from(index: PathIndex, query: PathQuery, package: str) -> list[str]:
    """Returns the paths that fit a query, or only the package's own if it has any."""
    found = index.find(query)
    if not (package and found) or query.is_absolute:
        return found
    exact = f"{package}/{query.tail}"
    if exact in index.files or exact in index.folders:
        return [exact]
    return [path for path in found if path.startswith(f"{package}/")] or found


def _with_settled_bounds(repo: Repository, mentions: list[Mention], package: str) -> list[Mention]:
    """Drops each unknown mention with doubtful bounds, and those inside a known one."""
    settled = []
    covered: set[int] = set()
    for mention in mentions:
        if mention.start in covered or mention.form == Form.MODULE:
            continue
        if has_doubtful_bounds(mention):
            queries = queries_of(mention.name or mention.text)
            if not any(_is_known(repo, query, package) for query in queries):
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
        from memguard.memory.listing import dead_entries  # It imports all that reads history.

        dead = dead_entries(repo.snapshot, repo.lineage, store)
        links += [link for holder, link in dead if holder is index and link.kind == "code"]
    return Spans(Span(link.start, link.end) for link in links if is_within(link.path, store.path))


def _names_of_the_checkout(repo: Repository) -> set[str]:
    """Returns the name of its folder, and that of the repository that it was cloned from."""
    git = repo.snapshot.git
    if git is None:
        return set()
    address = git.setting("remote.origin.url").rstrip("/").removesuffix(".git")
    places = (git.root, os.path.dirname(git.common_dir), address)
    # Tools that clone many repositories put the owner before the name, as in `acme+shop`.
    return {re.split(r"[/\\:+]", place)[-1].lower() for place in places} - {""}
