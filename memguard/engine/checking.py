"""Runs the rules, and tells what a change caused from what was there before."""

import posixpath
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from memguard.basics.findings import SEVERITIES, Finding, NotChecked, Severity
from memguard.display.progress import step
from memguard.display.quoting import git_add
from memguard.engine.project import Project
from memguard.memory.discovery import find_stores
from memguard.memory.facts import Facts
from memguard.memory.lineage import pair_renamed
from memguard.memory.note import Note
from memguard.memory.settings import Settings
from memguard.memory.store import store_of
from memguard.repo.scope import Scope
from memguard.repo.snapshot import Snapshot
from memguard.rules.catalog import RULES, Rule
from memguard.rules.running import run_rules

Identity = tuple[str, str, str]


class Report(NamedTuple):
    facts: Facts
    findings: list[Finding]  # with a scope, the older ones too
    not_checked: list[NotChecked]  # one for each rule and reason
    ignored: int
    base: Facts | None = None

    @property
    def current(self) -> list[Finding]:
        """The findings that count: the new ones, or all without a scope."""
        return [finding for finding in self.findings if finding.new is not False]

    @property
    def older(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.new is False]

    @property
    def gaps(self) -> list[str]:
        """What was not checked, with the rules that share a reason together."""
        rules_by_reason: dict[str, list[str]] = {}
        for gap in self.not_checked:
            rules_by_reason.setdefault(gap.reason, []).append(gap.rule)
        return [f"{', '.join(rules)} ({reason})" for reason, rules in rules_by_reason.items()]

    @property
    def touches_a_store(self) -> bool:
        return Project(
            self.facts.scope, self.facts.settings, self.facts.store_paths
        ).touches_a_store

    @classmethod
    def empty(cls, root: str) -> "Report":
        return cls(Facts(Scope(Snapshot(root, None)), Settings(), []), [], [], 0)

    def total(self, severity: Severity) -> int:
        return sum(finding.severity == severity for finding in self.current)

    def fails(self, strict: bool = False) -> bool:
        return bool(self.total("error") or (strict and self.total("warning")))


def gather(project: Project) -> Facts:
    return Facts(project.scope, project.settings, project.stores)


@step("checking")
def check(facts: Facts, advice: bool = False, only: Collection[str] | None = None) -> Report:
    """Runs every rule that is on, or `only` some. Advice is left out unless asked for or new."""
    rules = [
        rule
        for rule in RULES.values()
        if (only is None or rule.name in only) and _is_wanted(facts, rule, advice)
    ]
    findings, not_checked, ignored = run_rules(facts, rules)
    parents = [_parent_facts(facts, one) for one in (facts.change.parents if facts.change else ())]
    if parents:
        findings = _mark_new(facts, findings, parents)
    if findings and any(store.absent for parent in parents for store in parent.stores):
        not_checked.append(NotChecked("this clone lacks some notes of the base", rule="unreadable"))
    if not advice:
        findings = [
            finding
            for finding in findings
            if finding.severity != "advice" or (finding.new and RULES[finding.rule].shown_when_new)
        ]
    findings = [_with_staging_help(facts, one) for one in _mark_fixable(facts, findings)]
    findings.sort(key=lambda f: (SEVERITIES.index(f.severity), f.path, f.line or 0, f.column or 0))
    gaps = dict.fromkeys(NotChecked(gap.reason, rule=gap.rule) for gap in not_checked)
    return Report(facts, findings, list(gaps), ignored, next(iter(parents), None))


def _is_wanted(facts: Facts, rule: Rule, advice: bool) -> bool:
    level = facts.settings.rules.get(rule.name, rule.severity)
    if level == "advice":
        return advice or (rule.shown_when_new and facts.change is not None)
    return level != "off"


def _parent_facts(facts: Facts, parent: Snapshot) -> Facts:
    own = find_stores(parent, facts.settings, facts.scope.folders)
    shared = [store for store in facts.store_paths if store in parent.folders]
    return facts.of_parent(parent, sorted({*own, *shared}))


def _mark_new(facts: Facts, findings: list[Finding], parents: list[Facts]) -> list[Finding]:
    rules = [RULES[name] for name in dict.fromkeys(finding.rule for finding in findings)]
    known: Counter[Identity] = Counter()
    doubted: set[Identity] = set()
    for parent in parents if rules else ():
        moved = renamed_files(parent, facts)
        earlier, gaps, _ = run_rules(parent, rules)
        known |= Counter((one.rule, moved.get(one.path, one.path), one.subject) for one in earlier)
        doubted |= {(gap.rule, moved.get(gap.path, gap.path), gap.subject) for gap in gaps}
    stores = [store for parent in parents if rules for store in parent.stores]
    unseen = {path for store in stores for path in store.absent}
    unseen |= {store.path for store in stores if store.index_path in store.absent}
    marked = []
    for finding in findings:
        identity = _identity(finding)
        known[identity] -= 1
        is_doubted = identity in doubted or not unseen.isdisjoint((finding.path, finding.store))
        marked.append(finding._replace(new=known[identity] < 0 and not is_doubted))
    return marked


def renamed_files(before: Facts, after: Facts) -> dict[str, str]:
    """The new path of each note, index and store that a change moved."""
    old, new = ({one.path: one for _, one in side.documents()} for side in (before, after))
    moved = pair_renamed(
        [Note(document) for path, document in old.items() if path not in new],
        [Note(document) for path, document in new.items() if path not in old],
    )
    for store in before.stores:
        homes = {
            store_of(moved[path], after.store_paths) for path in store.documents if path in moved
        }
        if store.path not in after.store_paths and len(homes) == 1:
            home = homes.pop() or ""
            for path in (store.path, *store.documents, *store.unreadable):
                moved.setdefault(
                    path, posixpath.normpath(posixpath.join(home, store.relative(path)))
                )
    return moved


def _mark_fixable(facts: Facts, findings: list[Finding]) -> list[Finding]:
    """Tries the fix in memory, so that "fixable" is never a guess."""
    from memguard.fixes.edit import Selection
    from memguard.fixes.plan import FIX, FIXES_BY_RULE, plan

    rules = [rule for rule in dict.fromkeys(one.rule for one in findings) if rule in FIXES_BY_RULE]
    if not rules:
        return findings
    steps = [step for step in FIX if any(step in FIXES_BY_RULE[rule] for rule in rules)]
    fixed = plan(facts, steps, Selection(facts, rules, is_scoped=False))
    if not fixed.edits:
        return findings
    left = Counter(map(_identity, run_rules(fixed.facts, map(RULES.__getitem__, rules)).findings))
    marked = []
    for finding in findings:
        left[_identity(finding)] -= 1
        is_gone = finding.rule in rules and left[_identity(finding)] < 0
        marked.append(finding._replace(fixable=True) if is_gone else finding)
    return marked


def _with_staging_help(facts: Facts, finding: Finding) -> Finding:
    """An earlier hook may have mended the file, and then only `git add` is left to do."""
    snapshot, path = facts.snapshot, finding.path
    if not (finding.fixable and finding.new and facts.scope.is_commit):
        return finding
    staged = (store.documents[path].raw for store in facts.stores if path in store.documents)
    now = snapshot.read_uncommitted(path) or b""
    if all(raw.replace(b"\r", b"") == now.replace(b"\r", b"") for raw in staged):
        return finding
    return finding._replace(help=f"if the file's unstaged edits mend this, {git_add(path)}")


def _identity(finding: Finding) -> Identity:
    return finding.rule, finding.path, finding.subject
