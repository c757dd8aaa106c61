"""Tells what a change caused from what was there before it."""

from collections import Counter
from collections.abc import Collection, Mapping
from functools import cached_property

from memguard.engine.reach import Reach
from memguard.errors import AbsentError
from memguard.memory.renamed_notes import differing_stores, renamed_files
from memguard.memory.repository import Repository
from memguard.memory.suppression import how_to_silence
from memguard.model import Finding, Identity, NotChecked
from memguard.rules.catalog import RULES
from memguard.rules.running import Outcome, run_rules


class Novelty:
    """Compares findings with those of the parents, running only the rules that found something."""

    def __init__(self, repo: Repository, reach: Reach | None) -> None:
        self._repo = repo
        self._reach = reach

    def mark(self, findings: list[Finding]) -> list[Finding]:
        """Marks each finding as new, unless a parent has it or cannot tell, or it is marked."""
        answers = [self._found_in(parent, findings) for parent in self._repo.parents]
        return [
            finding._replace(new=False)
            if finding.new is False or any(in_parents)
            else _as_new(finding, self._repo)
            for finding, *in_parents in zip(findings, *answers, strict=True)
        ]

    def new_gaps(self, gaps: list[NotChecked]) -> list[NotChecked]:
        """Leaves out what could not be checked before the change either."""
        for parent in self._repo.parents if gaps else ():
            moved = self._moved[parent]
            paths = {gap.path for gap in gaps}
            places = paths
            if "" in paths:  # Such a gap may come from anything that was checked.
                places = set(self._reach.all_paths if self._reach else parent.snapshot.files)
            earlier = self._run_on(parent, {gap.rule for gap in gaps}, places).not_checked
            known = {gap._replace(path=moved.get(gap.path, gap.path)) for gap in earlier}
            gaps = [gap for gap in gaps if gap not in known]
        return gaps

    def gaps_in_parents(self) -> list[NotChecked]:
        """Returns a gap if the comparison lacked some notes."""
        paths = self._reach.paths if self._reach else None
        stores = (store for parent in self._repo.parents for store in parent.focus_on(paths).stores)
        if any(store.absent for store in stores):
            return [NotChecked("this clone lacks some notes of the base", rule="unreadable")]
        return []

    @cached_property
    def _moved(self) -> dict[Repository, dict[str, str]]:
        return {parent: renamed_files(parent, self._repo) for parent in self._repo.parents}

    def _run_on(self, parent: Repository, rules: Collection[str], paths: set[str]) -> Outcome:
        old_paths = {old for old, new in self._moved[parent].items() if new in paths}
        focus = parent.focus_on(paths | old_paths)
        if self._reach:
            focus = focus._replace(triggers=self._reach.triggers, cited=self._reach.cited)
        return run_rules(parent, [RULES[name] for name in rules], focus)

    def _found_in(self, parent: Repository, findings: list[Finding]) -> list[bool]:
        moved = self._moved[parent]
        sources = _sources_of_moved_lines(findings, self._repo, parent, moved)
        earlier: list[Finding] = []
        gaps: list[NotChecked] = []
        for rule in dict.fromkeys(finding.rule for finding in findings):
            own = [finding for finding in findings if finding.rule == rule]
            places = {finding.path for finding in own}
            places |= {sources[finding] for finding in own if finding in sources}
            outcome = self._run_on(parent, [rule], places)
            earlier += outcome.findings
            gaps += outcome.not_checked

        known = Counter(
            Identity(old.rule, moved.get(old.path, old.path), old.subject) for old in earlier
        )
        rules_by_file = {(old.rule, old.path) for old in earlier}
        doubted = {Identity(gap.rule, moved.get(gap.path, gap.path), gap.subject) for gap in gaps}
        answers = []
        for finding in findings:
            # Each finding of the parent accounts for one of ours, so a second of its kind is new.
            was_there = known[finding.identity] > 0
            known[finding.identity] -= 1
            came_with_its_line = (finding.rule, sources.get(finding)) in rules_by_file
            is_in_doubt = finding.identity in doubted or _is_absent(parent, finding.path)
            answers.append(was_there or came_with_its_line or is_in_doubt)
        return answers


def changed_roles(repo: Repository, paths: Collection[str]) -> set[str]:
    """Returns the files that became memory, an index or current, even if they are unchanged.

    A new link in an index, or a new import, is enough for that. `paths` select the stores.
    """
    parent = repo.parents[0]
    paths = {*paths, *set(repo.store_paths).difference(parent.store_paths)}
    return {path for path, _ in _roles(repo, paths).items() - _roles(parent, paths).items()}


def _roles(repo: Repository, paths: Collection[str]) -> dict[str, str]:
    roles = {path: kind.name for path, kind in repo.other_kinds.items()}
    for store in repo.focus_on(paths).stores:
        for path in store.documents:
            if path in store.indexes:
                roles[path] = "index"
            else:
                roles[path] = f"{'record' if repo.is_historical(path) else 'note'} of {store.path}"
    return roles


def _as_new(finding: Finding, repo: Repository) -> Finding:
    """Marks a finding as new, and makes it an error if its rule fails the change that adds it."""
    rule, finding = finding.rule, finding._replace(new=True)
    if not RULES[rule].fails_when_added or rule in repo.settings.rules:
        return finding
    if not _is_being_shared(finding.path, repo):
        return finding
    document = repo.text_of(finding.path)
    assert document is not None
    silence = how_to_silence(rule, document, finding.line or 0)
    allow = f'to allow it, {silence}, or set `{rule} = "advice"` under `[rules]` in the settings'
    remedy = finding.remedy._replace(for_people=f"; {allow}")
    return finding._replace(severity="error", remedy=remedy)


def _is_being_shared(path: str, repo: Repository) -> bool:
    """Whether a file is part of a commit or a branch, and not only saved on this machine."""
    if repo.change is None or not repo.change.snapshot.files.get(path):
        return False
    return bool(repo.scope.is_commit or repo.scope.since or repo.change.snapshot.commit)


def _is_absent(repo: Repository, path: str) -> bool:
    """Whether this clone lacks the content of a document, or of its store's index."""
    if store := repo.store_holding(path):
        return path in store.absent or store.index_path in store.absent
    return isinstance(repo.others_among([path]).unreadable.get(path), AbsentError)


def _sources_of_moved_lines(
    findings: list[Finding], repo: Repository, parent: Repository, moved: Mapping[str, str]
) -> dict[Finding, str]:
    """Returns the index that a finding's line came from, as in a fold. Its faults come with it."""
    departed = {}
    for store in differing_stores(parent, repo):
        for path, index in store.indexes.items():
            now = repo.documents_by_path.get(moved.get(path, path))
            lost = Counter(index.document.lines) - Counter(now.lines if now else [])
            departed.update(dict.fromkeys(lost, path))
    sources = {}
    for finding in findings:
        document = repo.documents_by_path.get(finding.path)
        if document and finding.line and finding.line <= len(document.lines):
            source = departed.get(document.lines[finding.line - 1], finding.path)
            if moved.get(source, source) != finding.path:
                sources[finding] = source
    return sources
