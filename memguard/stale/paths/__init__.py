"""References to files and folders that git once held.

`syntax` finds the mentions, `lookup` resolves them, and `modules` does both for module paths.
`successors` follows a moved file, and `rewriting` decides whether `fix` may write its new path.
"""

import os
import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING

from memguard.display.quoting import quoted
from memguard.git.history import FileChange
from memguard.git.path_index import PathQuery
from memguard.markdown.document import Document
from memguard.memory.repository import Repository
from memguard.model import Action, Finding, NotChecked, Remedy
from memguard.stale import triggers
from memguard.stale.model import Candidate, Form, Mention, Mentions, ReferenceKind, Search
from memguard.stale.paths import modules, syntax
from memguard.stale.paths.lookup import (
    Reference,
    find_gone,
    find_lookalike,
    find_present,
    is_in_submodule,
    look_up,
    without_exempt,
)
from memguard.stale.paths.syntax import EXTENSION, queries_of
from memguard.stale.pipeline import StaleFindings
from memguard.stale.source import holds_old_copies
from memguard.text import regex

if TYPE_CHECKING:
    from memguard.stale.paths.rewriting import Rewrite

_RULE = "stale-path"
_NEVER_SOURCE = regex(r"(?:^|/)(?:node_modules|__pycache__|\.venv|venv|site-packages)(?:/|$)")
_TAKES_A_REF = regex(
    r"\bgit +(?:branch|checkout|switch|merge|rebase|reset|pull|push|fetch|tag)"
    r"(?: +-{0,2}\w[\w-]*)* +\Z"
)
_ASSET = regex(
    r"(?i)\.(?:png|jpe?g|gif|mp[34]|wav|zip|gz|bin|exe|db|sqlite3?|log|dat|onnx|pt|pkl)$"
)


def mentions_in(document: Document) -> list[Mention]:
    return [*syntax.mentions_in(document), *modules.modules_in(document)]


def triggers_of(mention: Mention) -> Iterator[str]:
    if mention.form == Form.MODULE:
        yield from modules.triggers_of(mention)
        return
    for query in queries_of(mention.name or mention.text):
        # A new root folder can make a path look like one of ours, which `unknown-path` reports.
        yield triggers.path_comes_or_goes(query.tail.partition("/")[0])
        yield triggers.path_comes_or_goes(query.tail.rpartition("/")[2])
        if query.pattern:
            # What comes before the last folder may be the name of someone's checkout.
            yield triggers.covered_file_goes(f"{posixpath.basename(query.tail)}/*{query.pattern}")
        if mention.name:
            # The finding about a drawn folder speaks for what moved with it.
            yield triggers.path_comes_or_goes(posixpath.basename(posixpath.dirname(query.tail)))


def find_candidates(repo: Repository, mentions: Mentions) -> Search:
    references = look_up(repo, mentions)
    suspects = [
        reference
        for reference in references
        if not reference.found
        or _is_shadowed(repo, reference)
        or _is_an_empty_glob(repo, reference)
    ]
    suspects = [
        reference
        for reference in without_exempt(repo, suspects)
        if not _is_told_by_its_drawn_folder(repo, reference)
    ]
    meanings = [_meanings(repo, reference) for reference in suspects]
    removals = _removals(repo, {path for paths in meanings for path in paths})
    candidates = []
    gaps = []
    for reference, paths in zip(suspects, meanings, strict=True):
        document, mention, tail = reference.document, reference.mention, reference.query.tail
        if is_in_submodule(repo, reference.query):
            gaps.append(NotChecked("paths inside a submodule", document.path, tail))
        elif candidate := _candidate(repo, reference, paths, removals):
            candidates.append(candidate)
        elif not (paths or repo.history.gap) and (path := find_lookalike(repo, reference)):
            candidates.append(Candidate(document, mention, tail, path, (), False))
        elif repo.history.gap and not reference.found:
            gaps.append(NotChecked(repo.history.gap, document.path, tail))
    candidates += _gone_modules(repo, mentions)
    return Search(_marked_if_living_on(repo, _with_ignore_rules_applied(repo, candidates)), gaps)


def _gone_modules(repo: Repository, mentions: Mentions) -> Iterator[Candidate]:
    find = modules.Modules(repo).find_gone
    gone = [
        (document, module)
        for document, own in mentions.items()
        for mention in own
        if mention.form == Form.MODULE and (module := find(document, mention))
    ]
    removals = _removals(repo, {module.path for _, module in gone})
    for document, (mention, path, may_be_chance) in gone:
        reference = Reference(document, mention, PathQuery(path), "", [])
        candidate = _candidate(repo, reference, [path], removals)
        if candidate and not repo.ignores_reference(mention.text):
            yield candidate._replace(may_be_chance=may_be_chance, is_bare_name=False)


def describe(repo: Repository, stale: list[Candidate]) -> Iterator[Finding]:
    """Yields one finding for each line and path, although a link may spell the path twice."""
    from memguard.stale.paths.rewriting import plan_rewrites  # Most commits never get here.

    reported = set()
    findings = StaleFindings(_RULE, repo, stale)
    for rewrite in plan_rewrites(repo, stale):
        candidate = rewrite.candidate
        text = candidate.mention.text
        key = (candidate.document, candidate.line, text if "{" in text else candidate.path)
        if key in reported:
            continue
        reported.add(key)
        name = quoted(text)
        is_spelt_out = candidate.path == text.removeprefix("./").rstrip("/")
        if candidate.removals and not (is_spelt_out or candidate.is_glob):
            name += f" ({quoted(candidate.path)})"
        step = "run `memguard fix --suggested`" if rewrite.suggestion else "write that in"
        change = "rewrite the sentence"
        if rewrite.successor:
            change = f"if the sentence holds for the new path, {step}"
        finding = findings.make(candidate, name, _what_happened(rewrite), change)
        yield finding._replace(
            remedy=_remedy(rewrite, finding.remedy),
            fixable=bool(rewrite.replacement),
            successor=rewrite.successor.path if rewrite.successor else "",
            respelling=rewrite.respelling,
            suggestion=rewrite.suggestion,
            declined=rewrite.declined,
        )


def _what_happened(rewrite: "Rewrite") -> str:
    candidate, successor = rewrite.candidate, rewrite.successor
    commit = candidate.commit.label
    if not candidate.removals:
        return f"is not there, but {quoted(candidate.path)} is"
    if candidate.is_glob:
        return f"matches nothing since {quoted(candidate.path)} was deleted in {commit}"
    if successor is None:
        return f"was deleted in {commit}"
    if successor.is_sure:
        return f"was renamed to {quoted(successor.path)} in {commit}"
    return f"was deleted in {commit}, and may live on as {quoted(successor.path)}"


def _remedy(rewrite: "Rewrite", by_hand: Remedy) -> Remedy:
    if not rewrite.candidate.removals:
        return Remedy("spell it as the file is spelt")
    if rewrite.replacement:
        return Remedy("name the new path")
    return by_hand._replace(action=Action.FIX) if rewrite.suggestion else by_hand


def _is_shadowed(repo: Repository, reference: Reference) -> bool:
    """Whether the path as written was deleted, although another path ends as it does."""
    tail = reference.query.tail
    written = reference.mention.name or reference.mention.text
    if "/" not in tail or tail not in written or written.startswith(("@", "..")):
        return False
    as_written = f"{reference.package}/{tail}" if reference.package else tail
    if reference.found == [as_written] or not f"/{reference.found[0]}".endswith(f"/{tail}"):
        return False
    return find_gone(repo, reference.query, reference.package) in ([as_written], [tail])


def _is_told_by_its_drawn_folder(repo: Repository, reference: Reference) -> bool:
    """Whether a name in a tree lives on, and its folder either moved or holds it further down.

    A folder that moved is one finding, not one for each name in it. And drawings skip levels.
    """
    drawn = reference.mention
    if not drawn.name:
        return False
    namesakes = [
        path
        for query in queries_of(drawn.text)
        for path in find_present(repo, query, reference.package)
    ]
    folder = reference.query.tail.removesuffix(drawn.text.rstrip("/")).rstrip("/")
    if not namesakes or folder in ("", reference.query.tail):
        return False
    homes = find_present(repo, PathQuery(folder, is_folder=True), reference.package)
    if not homes:
        return True
    return any(path.startswith(f"{home}/") for path in namesakes for home in homes)


def _is_an_empty_glob(repo: Repository, reference: Reference) -> bool:
    """Whether a glob's folder is still there, and holds no file that it matches."""
    pattern = reference.query.pattern
    return bool(pattern) and not repo.present_paths.find_matches(reference.found, pattern)


def _meanings(repo: Repository, reference: Reference) -> list[str]:
    """Returns the deleted paths that a reference may mean."""
    tail, pattern = reference.query.tail, reference.query.pattern
    if pattern and reference.found:
        return repo.gone_paths.find_matches(reference.found, pattern)
    meanings = []
    for path in find_gone(repo, reference.query, reference.package):
        is_a_lookalike = path != tail and (
            holds_old_copies(path.rpartition("/")[0]) or _is_a_git_ref(reference)
        )
        if not (is_a_lookalike or _NEVER_SOURCE.search(path)):
            meanings.append(path)
    submodules = repo.history.gone_submodules
    return meanings or [folder for folder in submodules if tail.startswith(f"{folder}/")]


def _is_a_git_ref(reference: Reference) -> bool:
    """Whether it reads as a branch or a tag: `origin/main`, or `fix/login` in a git command."""
    text, start = reference.mention.text, reference.mention.start
    if EXTENSION.search(text) or text.endswith("/"):
        return False
    before = reference.document.text[max(start - 100, 0) : start]
    return text.startswith(("origin/", "upstream/", "refs/")) or bool(_TAKES_A_REF.search(before))


def _removals(repo: Repository, paths: set[str]) -> dict[str, tuple[FileChange, ...]]:
    """Returns the deletion of each file, or those of each folder's last files."""
    if not paths:
        return {}
    gone = repo.gone_paths
    files = {path: [path] if path in gone.files else gone.files_under(path) for path in paths}
    deletions = repo.history.deletions(file for group in files.values() for file in group)
    removals = {}
    for path, group in files.items():
        changes = [deletions[file] for file in group if file in deletions]
        if changes:
            newest = max(change.commit for change in changes)
            removals[path] = tuple(change for change in changes if change.commit == newest)
    return removals


def _candidate(
    repo: Repository,
    reference: Reference,
    meanings: list[str],
    removals: dict[str, tuple[FileChange, ...]],
) -> Candidate | None:
    """Returns the candidate for the meaning that was deleted last, if history has any."""
    known = [path for path in meanings if path in removals]
    if not known:
        return None
    newest = max(removals[path][0].commit for path in known)
    path, *rivals = [path for path in known if removals[path][0].commit == newest]
    tail = reference.query.tail
    is_glob = bool(reference.query.pattern and reference.found)
    if is_glob:
        tail = f"{tail}/{reference.query.pattern}"
    base, first_file = repo.history.base, removals[path][0].path
    return Candidate(
        reference.document,
        reference.mention,
        subject=path if path in repo.history.gone_submodules else tail,
        path=path,
        removals=removals[path],
        is_in_base=first_file in base.files or first_file in base.submodules,
        package=reference.package,
        is_shadowed=bool(reference.found) and not is_glob,
        is_glob=is_glob,
        is_ambiguous=bool(rivals),
        may_be_chance=not is_glob and _may_be_chance(reference, path),
        is_bare_name="/" not in tail,
    )


def _may_be_chance(reference: Reference, path: str) -> bool:
    """Whether it may only look alike: `plans/week` may be a route, `shot.png` any screenshot."""
    query = reference.query
    if _ASSET.search(path):
        return query.is_absolute or "/" not in query.tail
    is_spelt_out = path == query.tail or reference.mention.text.startswith(("@/", "./"))
    return not (is_spelt_out or query.is_folder or EXTENSION.search(query.tail))


def _with_ignore_rules_applied(repo: Repository, candidates: list[Candidate]) -> list[Candidate]:
    """Leaves out what the settings ignore. What git ignores is marked, unless it is on disk."""
    git = repo.snapshot.git
    if not (candidates and git):
        return []
    folders = repo.gone_paths.folders
    # A pattern that ends with a slash matches a folder only if that has one too.
    paths = [f"{one.path}/" if one.path in folders else one.path for one in candidates]
    ignored = git.ignored(set(paths))
    on_disk = {path for path in ignored if os.path.lexists(os.path.join(git.root, path))}
    return [
        candidate._replace(is_ignored=path in ignored)
        for candidate, path in zip(candidates, paths, strict=True)
        if not (path in on_disk or repo.ignores_reference(path))
    ]


def _marked_if_living_on(repo: Repository, candidates: list[Candidate]) -> list[Candidate]:
    commits = {candidate.commit for candidate in candidates if candidate.removals}
    arrivals = {}
    for commit, changes in repo.history.changes_in(commits).items():
        added = [change for change in changes if change.is_addition]
        names = {change.path.rpartition("/")[2] for change in added}
        arrivals[commit] = names | {change.new for change in added if change.new}
    marked = []
    for candidate in candidates:
        arrived = arrivals.get(candidate.commit, set())
        lives_on = any(
            removal.old[0] in arrived or removal.path.rpartition("/")[2] in arrived
            for removal in candidate.removals
        )
        marked.append(candidate._replace(lives_on=lives_on))
    return marked


PATHS = ReferenceKind("paths", _RULE, mentions_in, triggers_of, find_candidates, describe)
