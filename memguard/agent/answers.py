"""What the agent is told at each event. Context is worded as facts, as the client's docs advise."""

import os
from collections.abc import Iterable
from typing import Any

from memguard.agent.objections import objection
from memguard.basics.errors import NoStoreError
from memguard.basics.findings import Finding
from memguard.display.quoting import counted, printable, quoted
from memguard.display.terminal import runnable
from memguard.engine import checking
from memguard.engine.project import open_project
from memguard.memory.facts import Facts
from memguard.memory.store import store_of
from memguard.repo.change import Change
from memguard.repo.scope import Scope, open_scope
from memguard.repo.snapshot import at_commit
from memguard.rules.catalog import RULES, STALE_RULES
from memguard.rules.guards import all_guards

_MOST_FINDINGS = 8
_LONGEST_CONTEXT = 9000  # the client takes 10,000 characters
_NOT_THE_AGENTS = ("note-untracked", "not-loaded", "guard-violated")
_BUDGET_RULES = ("budget-exceeded", "budget-imported", "budget-near")

Answer = dict[str, Any] | None


def answer(call: dict[str, Any], project: str) -> Answer:
    event, scope = call["hook_event_name"], open_scope(start=project)
    try:
        if event == "PostToolUse":
            path = os.path.realpath(os.path.join(project, call["tool_input"]["file_path"]))
            relative = os.path.relpath(path, scope.snapshot.root).replace(os.sep, "/")
            if relative not in scope.snapshot.files:
                return None
            about = _after_reading if call.get("tool_name") == "Read" else _after_writing
            return _context(event, about(scope, relative))
        facts = checking.gather(open_project(scope))
    except NoStoreError:
        return None
    if event == "SessionStart":
        return _context(event, _at_the_start(facts))
    reason = objection(all_guards(facts), call, facts.snapshot.root)
    if event == "PreToolUse":
        denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": event, **denial}} if reason else None
    return {"decision": "block", "reason": reason} if reason else None


def _after_writing(scope: Scope, path: str) -> list[str]:
    if git := scope.snapshot.git:
        parents = tuple(at_commit(git, head) for head in git.heads or (None,))
        scope = scope._replace(change=Change(scope.snapshot, parents))
    facts = checking.gather(open_project(scope))
    store = store_of(path, facts.store_paths)
    if store is None:
        return []
    facts.focus = {path}
    report = checking.check(facts, advice=True, only=RULES.keys() - _NOT_THE_AGENTS)
    is_index = any(path in one.indexes for one in facts.stores)
    findings = [
        finding
        for finding in report.current
        if finding.rule not in _BUDGET_RULES
        and (finding.path == path or (is_index and finding.rule == "note-delisted"))
    ]
    budget = [one for one in report.findings if one.rule in _BUDGET_RULES and one.store == store]
    return _listed(f"memguard checked {quoted(path)}:", [*findings, *budget[-1:]])


def _after_reading(scope: Scope, path: str) -> list[str]:
    facts = checking.gather(open_project(scope))
    facts.focus = {path}
    findings = checking.check(facts, only=STALE_RULES).findings
    heading = (
        f"memguard: {quoted(path)} is out of date. It names what the repository no longer has:"
    )
    return _listed(heading, findings, with_help=False)


def _at_the_start(facts: Facts) -> list[str]:
    report = checking.check(facts, advice=True, only=("budget-exceeded", "not-loaded"))
    lines = []
    for store in (store for store in facts.stores if not store.is_subagent):
        findings = [finding for finding in report.findings if finding.store == store.path]
        unloaded = next((one for one in findings if one.rule == "not-loaded"), None)
        if unloaded:
            lines.append(
                f"memguard: {quoted(store.index_path)} is not loaded: {unloaded.message}. To mend "
                f"it, {unloaded.help}."
            )
        elif findings and facts.wiring(store).kind == "auto":
            lost, first = counted(len(findings), "entry", "entries"), findings[0]
            lines.append(
                f"memguard: {lost} of {quoted(store.index_path)}, from {quoted(first.title, 60)} "
                "on "
                f"line {first.line}, were cut off and are not in this conversation; {first.help}."
            )
    return lines[:2]


def _listed(heading: str, findings: Iterable[Finding], with_help: bool = True) -> list[str]:
    rows = [
        f"- {finding.rule} ({printable(finding.path.rpartition('/')[2])}"
        + f":{finding.line}" * bool(finding.line)
        + f"): {finding.message}."
        + f" To do: {finding.help}." * (with_help and bool(finding.help))
        for finding in findings
    ]
    if more := len(rows[_MOST_FINDINGS:]):
        rows[_MOST_FINDINGS:] = [f"- {more:,} more; `memguard check --advice` lists them."]
    return [heading, *rows] if rows else []


def _context(event: str, lines: list[str]) -> Answer:
    text = runnable("\n".join(lines))[:_LONGEST_CONTEXT]
    return (
        {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
        if text
        else None
    )
