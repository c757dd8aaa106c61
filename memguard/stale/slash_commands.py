"""Calls of a skill or a command by name, as in `/ship-it`, whose file git shows was deleted."""

import posixpath
import re
from collections.abc import Iterator

from memguard.clients.catalog import COMMAND_FOLDERS
from memguard.display.quoting import quoted
from memguard.markdown.document import Document
from memguard.memory.discovery import is_vendored
from memguard.memory.kinds import kinds_in
from memguard.memory.repository import Repository
from memguard.model import Finding, NotChecked
from memguard.stale import triggers
from memguard.stale.context import MentionContext
from memguard.stale.model import Candidate, Mention, Mentions, ReferenceKind, Search
from memguard.stale.pipeline import StaleFindings, first_in_each_document
from memguard.text import regex

_RULE = "stale-command"
_CALL = regex(
    r"""(?<![^\s`("'*|])(?<!\]\()/(?:project:)?(\w(?>(?:[\w-]|[:.](?=\w))*))(?![/?#{=])"""
)
_ROUTE = regex(
    r"\b(?:GET|POST|PUT|PATCH|DELETE|cd|curl|href)\b"
    r"|(?i:\b(?:route|endpoint|page|url|folder|directory|(?:navigat|redirect)\w* to)s?\b)"
)
_CALLED_A_COMMAND = regex(r"(?i)\b(?:skill|command|run|invoke)")
# A client has these itself, so the call still works once a project's own version is deleted.
_BUILT_IN = frozenset(
    "agents clear code-review compact config context debug doctor help init memory model plan "
    "resume review security-review simplify status".split()
)
_NAMES = (
    regex(r"(?:^|/)([^/]+)/SKILL\.md$"),
    regex(r"(?:^|/)\.[\w-]+/skills/([^/.]+)$"),  # A symlink to a skill.
    regex(
        rf"(?:^|/)(?:{'|'.join(map(re.escape, COMMAND_FOLDERS))})/(.+?)(?:\.prompt)?\.(?:md|toml)$"
    ),
)


def mentions_in(document: Document) -> Iterator[Mention]:
    for call in _CALL.finditer(document.text):
        if call[1] not in _BUILT_IN:
            yield Mention(call.start(), call[0], call[1])


def triggers_of(mention: Mention) -> Iterator[str]:
    yield triggers.path_comes_or_goes(mention.name.rpartition(":")[2])


def find_candidates(repo: Repository, mentions: Mentions) -> Search:
    present = _present_names(repo)
    calls = [
        (document, mention)
        for document, own in mentions.items()
        for mention in own
        if mention.name not in present and not repo.ignores_reference(mention.text)
        if not _is_a_route(MentionContext(document, mention))
    ]
    if not calls:
        return Search([], [])
    history, wanted = repo.history, {mention.name for _, mention in calls}
    names = {path: name for path in history.gone_paths if (name := _name_of(path)) in wanted}
    # Of several files with one name, the one that was deleted last counts.
    deletions = sorted(history.deletions(names).values())
    last = {names[deletion.path]: deletion for deletion in deletions}
    candidates, gaps = [], []
    for document, mention in calls:
        subject = f"/{mention.name}"
        if deletion := last.get(mention.name):
            path, is_in_base = deletion.path, deletion.path in history.base.files
            candidates.append(
                Candidate(document, mention, subject, path, (deletion,), is_in_base, is_a_name=True)
            )
        elif history.gap and present:
            gaps.append(NotChecked(history.gap, document.path, subject))
    return Search([one for one in candidates if not repo.ignores_reference(one.path)], gaps)


def describe(repo: Repository, stale: list[Candidate]) -> Iterator[Finding]:
    """Yields one finding for each document and name."""
    from memguard.stale.paths.successors import find_successors

    findings = StaleFindings(_RULE, repo, stale)
    moves = find_successors(repo.history, stale)
    for candidate in first_in_each_document(_RULE, repo, stale):
        move, commit = moves.get(candidate.path), candidate.commit.label
        happened = f"was deleted in {commit}"
        if move and (name := _name_of(move.path)):
            verb = "was renamed" if move.is_sure else "may have been renamed"
            happened = f"{verb} to {quoted('/' + name)} in {commit}"
        shown = f"{quoted(candidate.mention.text)} ({quoted(candidate.path)})"
        yield findings.make(candidate, shown, happened)


def _name_of(path: str) -> str:
    """Returns the name by which a file is called, such as `ops:deploy`, or ""."""
    found = next(filter(None, (pattern.search(path) for pattern in _NAMES)), None)
    if found is None or is_vendored(path[: found.start()]):
        return ""
    return found[1].replace("/", ":")


def _present_names(repo: Repository) -> set[str]:
    """Returns every name that some client may still know, whichever folder has its file."""
    snapshot = repo.snapshot
    skills = [path for path in snapshot.markdown_files if posixpath.basename(path) == "SKILL.md"]
    files = filter(snapshot.exists, {*skills, *snapshot.symlinks, *kinds_in(snapshot)})
    names = set(map(_name_of, files))
    # Some clients leave out a command's folders, and call a skill by the name that it gives itself.
    names |= {name.rpartition(":")[2] for name in names}
    for _, raw in snapshot.read_many(skills):
        if isinstance(raw, bytes) and (own := re.search(rb"""(?m)^name: *["']?([\w:.-]+)""", raw)):
            names.add(own[1].decode())
    return names - {""}


def _is_a_route(context: MentionContext) -> bool:
    """Whether the words around it make it an address or a folder that only looks like a call."""
    around = f"{context.before} {context.after}"
    return bool(_ROUTE.search(around)) and not _CALLED_A_COMMAND.search(around)


SLASH_COMMANDS = ReferenceKind(
    "slash commands", _RULE, mentions_in, triggers_of, find_candidates, describe
)
