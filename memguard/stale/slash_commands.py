"""Calls of a skill or a command by name, as in `/ship-it`, whose file git shows was deleted."""

import posixpath
import re
from collections.abc import Iterator

from memguard.clients.catalog import COMMAND_FOLDERS
from memguard.clients.imports import Reader
from memguard.display.quoting import quoted
from memguard.markdown.document import Document
from memguard.memory.discovery import is_vendored
from memguard.memory.kinds import kinds_in
from memguard.memory.repository import Repository
from memguard.model import Finding, NotChecked
from memguard.stale import triggers
from memguard.stale.context import MentionContext
from memguard.stale.model import Candidate, Mention, Mentions, ReferenceKind, Search, names_in
from memguard.stale.pipeline import StaleFindings, first_in_each_document
from memguard.text import regex

_RULE = "stale-command"
_CALL = regex(
    r"""(?x) (?<![^\s`("'*|]) (?<!\]\()
    (?: /(?:project:)? | \$(?=[a-z]) )  # Codex calls a skill as `$name`.
    (\w(?>(?:[\w-]|[:.](?=\w))*)) (?![/?\#{=])"""
)
_ROUTE = regex(
    r"\b(?:GET|POST|PUT|PATCH|DELETE|cd|curl|href)\b"
    r"|(?i:\b(?:route|endpoint|page|url|folder|directory|(?:navigat|redirect)\w* to)s?\b)"
)
_CALLED_A_COMMAND = regex(r"(?i)\b(?:skill|command|run|invoke)")
_VERB_OF_CALLING = regex(r"(?i)\b(?:use|type|call) \W*$")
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
    snapshot = repo.snapshot
    skills = [path for path in snapshot.markdown_files if posixpath.basename(path) == "SKILL.md"]
    files = filter(snapshot.exists, {*skills, *snapshot.symlinks, *kinds_in(snapshot)})
    # A name counts whichever client's folder has it, and some leave out a command's folders.
    present = {name for path in files if (name := _name_of(path))}
    present |= {name.rpartition(":")[2] for name in present}
    wanted = names_in(mentions) - present
    if not wanted:
        return Search([], [])
    history = repo.history
    names = {path: name for path in history.gone_paths if (name := _name_of(path)) in wanted}
    if names or history.gap:  # Some clients call a skill by the name that it gives itself.
        matters = (skill.fields for skill in Reader(snapshot).documents(skills))
        wanted -= {matter.text("name") for matter in matters if matter}
    # Of several files with one name, the one that was deleted last counts.
    last = {names[one.path]: one for one in sorted(history.deletions(names).values())}
    candidates, gaps = [], []
    for document, mention in ((at, one) for at in mentions for one in mentions[at]):
        if mention.name not in wanted or repo.ignores_reference(mention.text):
            continue
        context, subject = MentionContext(document, mention), f"/{mention.name}"
        around = f"{context.before} {context.after}"
        is_called = _CALLED_A_COMMAND.search(around)
        if _ROUTE.search(around) and not is_called:
            continue
        if deletion := last.get(mention.name):
            path, is_in_base = deletion.path, deletion.path in history.base.files
            found = Candidate(document, mention, subject, path, (deletion,), is_in_base)
            is_sure = bool(is_called or _VERB_OF_CALLING.search(context.before))
            if mention.text[0] == "$":  # It may be a variable, but none has a hyphen.
                is_sure = "-" in mention.name or "skill" in around.lower()
            if mention.text[0] == "/" or (is_sure and path.endswith("/SKILL.md")):
                candidates.append(found._replace(is_a_name=True, may_be_chance=not is_sure))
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
            happened = f"{verb} to {quoted(candidate.mention.text[0] + name)} in {commit}"
        shown = f"{quoted(candidate.mention.text)} ({quoted(candidate.path)})"
        yield findings.make(candidate, shown, happened)


def _name_of(path: str) -> str:
    """Returns the name by which a file is called, such as `ops:deploy`, or ""."""
    found = next(filter(None, (pattern.search(path) for pattern in _NAMES)), None)
    if found is None or is_vendored(path[: found.start()]):
        return ""
    return found[1].replace("/", ":")


SLASH_COMMANDS = ReferenceKind(
    "slash commands", _RULE, mentions_in, triggers_of, find_candidates, describe
)
