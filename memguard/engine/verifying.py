"""Lists what is to be verified, likeliest to be wrong first, and records a confirmation."""

import math
import os
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from memguard.display.quoting import quoted
from memguard.edit.edits import Edit, Notice
from memguard.edit.records import confirmation, removal
from memguard.edit.writer import Work, write
from memguard.engine.checking import check
from memguard.engine.opening import open_repository
from memguard.errors import MemguardError, NoStoreError
from memguard.git.history import Commit
from memguard.git.scope import Scope, open_scope
from memguard.markdown.document import Document
from memguard.memory.always_loaded import by_any_client
from memguard.memory.repository import Repository
from memguard.rules.catalog import RULES, STALE_RULES
from memguard.rules.running import run_rules
from memguard.stale.paths import PATHS
from memguard.stale.paths.lookup import look_up
from memguard.stale.pipeline import mentions_in
from memguard.verify.due import Due, find_due, is_current, is_private, records_of
from memguard.verify.records import record_path


class Confirmed(NamedTuple):
    edits: list[Edit]  # There are none if the record was up to date.
    notices: list[Notice]


def list_due(repo: Repository) -> list[Due]:
    """Returns what is due. With a scope, that is what the change edits or takes evidence from."""
    paths = None
    if repo.change:
        from memguard.engine.reach import find_reach

        found = check(repo, True, ["evidence-changed"], reach=find_reach(repo, repo.change))
        paths = repo.change.written | {finding.path for finding in found.current}
    due = {one.path: one for one in find_due(repo, paths)}
    focus = repo.focus_on(due.keys())
    rules = [RULES[name] for name in (*STALE_RULES, "unknown-path")]
    leads = run_rules(repo, rules, focus).findings
    named: dict[str, set[str]] = {path: set() for path in due}
    for reference in look_up(repo, mentions_in(PATHS, repo, focus.documents)):
        if len(reference.found) == 1:
            named[reference.document.path].update(filter(repo.snapshot.files.get, reference.found))
    described = [
        one._replace(
            named=sorted(named[path]),
            commits=_commits_since_last_edit(repo, path, named[path]),
            leads=[lead for lead in leads if lead.path == path],
        )
        for path, one in due.items()
    ]
    always_loaded = by_any_client(repo)

    def rank(one: Due) -> tuple[bool, bool, bool, float, str]:
        signals = (len(one.named), len(one.lines), len(one.commits), len(one.leads))
        doubt = sum(map(math.log1p, signals))
        is_optional = one.path not in always_loaded
        return one.is_only_unchecked, not one.changed, is_optional, -doubt, one.path

    return sorted(described, key=rank)


def _commits_since_last_edit(repo: Repository, path: str, files: Collection[str]) -> list[Commit]:
    history = repo.history
    edits = history.changes_of(path) if files else []
    if not edits:
        return []
    commits = {change.commit for file in files for change in history.changes_of(file)}
    return sorted((one for one in commits if one.depth > edits[0].commit.depth), reverse=True)


def confirm(
    path: str,
    cites: Sequence[str] = (),
    unchecked: Sequence[int] = (),
    *,
    only: bool = False,
    start: str = ".",
) -> Confirmed:
    """Records that a document is true, or `only` its cited lines. Paths are from the root.

    Raises MemguardError, and then writes nothing.
    """

    def plan_work() -> Work[Confirmed]:
        repo, document = _open_document(open_scope(start=start), path)
        _refuse_unless_recordable(repo, document)
        edits, notices = confirmation(repo, document, cites, unchecked, () if only else None)
        # With a named file, the new names of other documents are out of sight.
        if not repo.scope.named:
            records = records_of(repo)
            for orphan in set(records.orphans).difference(records.adopted.values()):
                said = f"deleted, as {quoted(orphan.document)} no longer exists"
                edits.append(removal(orphan.path, orphan.raw, said))
        return Work(Confirmed(edits, notices), repo.snapshot if edits else None, edits)

    return write(plan_work)


def _open_document(scope: Scope, typed: str) -> tuple[Repository, Document]:
    if scope.no_git:
        raise MemguardError(f"records are kept in git: {scope.no_git}")
    path = scope.snapshot.resolve(typed) or ""
    if path not in scope.snapshot.files:
        raise MemguardError(f"{quoted(typed)} is no file of this repository, or git ignores it")
    for named in ((), (path,)):
        try:
            repo = open_repository(scope._replace(named=named))
        except NoStoreError:
            continue
        if document := repo.documents_by_path.get(path):
            return repo, document
    raise MemguardError(f"{quoted(typed)} is no note or instruction file that can be read")


def _refuse_unless_recordable(repo: Repository, document: Document) -> None:
    snapshot, own = repo.snapshot, record_path(document.path)
    record = records_of(repo).of(document.path)
    secrets = run_rules(repo, [RULES["secret"]], repo.focus_on([document.path])).findings
    obstacles = {
        "is retired or historical, so it needs no verifying": not is_current(repo, document),
        "is a personal note that git does not track": is_private(repo, document),
        "has a merge conflict": document.conflict_lines,
        "seems to hold a secret; see `memguard check`": any(
            finding.path == document.path for finding in secrets
        ),
        "has a record of a newer memguard; upgrade": record and record.is_newer,
        "would get a record behind a symlink; remove that": snapshot.resolve(own) != own,
        "would get a record, but `.memguard` or `.memguard/verified` is a file; remove that": any(
            os.path.isfile(f"{snapshot.root}/{folder}") for folder in PurePosixPath(own).parents
        ),
        "would get a record that git ignores; add `!/.memguard/` to .gitignore": (
            own not in snapshot.files and snapshot.git and snapshot.git.ignore_rules([own])
        ),
    }
    for obstacle, applies in obstacles.items():
        if applies:
            raise MemguardError(f"nothing was recorded: {quoted(document.path)} {obstacle}")
