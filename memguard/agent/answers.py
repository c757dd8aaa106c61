"""What the agent is told about the memory, and what a guard says to its command or reply.

Context is worded as facts, as the client advises.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from memguard import system
from memguard.agent.state import repository_in
from memguard.display.quoting import counted, listed_up_to, memguard_command, printable, quoted
from memguard.display.terminal import runnable
from memguard.engine import checking
from memguard.git.change import uncommitted_change
from memguard.git.scope import open_scope
from memguard.memory.guards import Guard, all_guards, reason_of
from memguard.memory.repository import Repository
from memguard.model import Finding
from memguard.report.view import ReportView, described, evidence_block, with_likely_successors
from memguard.rules.catalog import BUDGET_RULES, RULES, STALE_RULES
from memguard.system import path_from
from memguard.text import regex

_MOST_FINDINGS = 8
_MOST_STORES = 2
_MOST_LINE_NUMBERS = 10
_LONGEST_TEXT = 400
_FOLDER = r"""("[^"\n]+"|'[^'\n]+'|[^\s;&|()]+)"""
_CHANGE_OF_FOLDER = regex(
    rf"\s*(?i:cd|pushd|chdir|sl|(?:set|push)-location)(?i:[ \t]+-(?:literal)?path)?[ \t]+{_FOLDER}"
)
# One simple command or one separator. Quotes and escapes keep a separator within its command.
_PART = regex(r"""(?:"[^"]*"|'[^']*'|\\.|[^;&|()\n])+|[;&|()\n]""", re.DOTALL)
_DRIVE_IN_GIT_BASH = regex(r"^/([A-Za-z])(?:/|$)")
_FOLDER_OPTION = regex(rf"\s(?:-C|--prefix|--cwd|--dir|--directory)[ =]{_FOLDER}")


def at_the_start(folder: str) -> list[str]:
    """Returns a line for each index that this conversation lacks, whole or in part."""
    from memguard.rules.index_entries import budget_exceeded
    from memguard.rules.not_loaded import not_loaded

    repo = repository_in(open_scope(start=folder))
    if repo is None:
        return []
    unloaded = checking.check(repo, advice=True, only=[not_loaded.name]).findings
    beyond_limit = checking.check(repo, advice=True, only=[budget_exceeded.name]).findings
    lines = []
    for store in (store for store in repo.stores if not store.is_subagent):
        index, kind = quoted(store.index_path), repo.loading(store).kind
        causes = [finding for finding in unloaded if finding.store == store.path]
        lost = [finding for finding in beyond_limit if finding.store == store.path]
        if causes and kind == "none":  # What only other clones lack, this conversation has.
            cause, remedy = causes[0].message, causes[0].help
            lines.append(f"memguard: {index} is not loaded: {cause}. To fix it, {remedy}.")
        elif lost and kind == "auto":
            count, first = counted(len(lost), "entry", "entries"), lost[0]
            lines.append(
                f"memguard: {count} of {index}, from {quoted(first.title, 60)} on line "
                f"{first.line}, were cut off and are not in this conversation; {first.help}."
            )
    return list(map(runnable, lines[:_MOST_STORES]))


def about_file(folder: str, full_path: str, was_read: bool) -> list[str]:
    """Returns what is wrong with a file of the memory that the agent has just read or written."""
    repo = repository_in(open_scope(start=folder))
    if repo is None:
        return []
    path = path_from(repo.snapshot.root, full_path)
    if path not in repo.snapshot.files or not (
        repo.store_holding(path) or path in repo.other_kinds
    ):
        return []
    if was_read:
        findings = out_of_date(repo, [path])
        is_sure = any(not finding.is_only_likely for finding in findings)
        verdict = "is out of date" if is_sure else "is likely out of date"
        heading = f"memguard: {quoted(path)} {verdict}. It names what the repository no longer has:"
    else:
        findings = faults_after_writing(repo, path, only_new=True)
        heading = f"memguard checked {quoted(path)}:"
    shown, rest = ReportView(findings, repo).cut(_MOST_FINDINGS)
    lines = [_one_line(finding, not was_read) for finding in shown]
    if rest:
        lines.append(f"- {len(rest):,} more; `memguard check --advice` lists them.")
    told = list(map(runnable, [heading, *lines])) if lines else []
    return told + [f"memguard: {line}" for line in about_evidence(repo, [path] if was_read else [])]


def about_citing(folder: str, path: str) -> str:
    """Returns the request to cite the code that a document is about, or ""."""
    from memguard.verify.reminder import request_to_cite

    repo = repository_in(open_scope(start=folder))
    request = request_to_cite(repo, path) if repo and repo.has_records else ""
    opening = f"memguard: this team verifies its memory, and {quoted(path)} is about the code."
    return request and runnable(f"{opening} To do, once it is final: {request}.")


def from_the_guards(folder: str, call: dict[str, Any]) -> str:
    """Returns why a guard refuses the call's command or reply, or ""."""
    repo = repository_in(open_scope(start=folder))
    return objection(all_guards(repo), call, repo.snapshot.root) if repo else ""


def out_of_date(repo: Repository, paths: Collection[str]) -> list[Finding]:
    """Returns the references in these documents that lead nowhere."""
    findings = checking.check(repo, only=STALE_RULES, paths=paths).findings
    # A note's dead links are the writer's business. Elsewhere they stand in for stale paths.
    if others := [path for path in paths if path in repo.other_kinds]:
        from memguard.rules.broken_links import dead_link

        findings += checking.check(repo, only=[dead_link.name], paths=others).findings
    return with_likely_successors(repo, [finding for finding in findings if finding.path in paths])


def changed_evidence(repo: Repository, paths: Collection[str] | None) -> list[Finding]:
    """Returns the statements in these documents whose cited code has changed."""
    if not repo.has_records:
        return []
    return checking.check(repo, True, ["evidence-changed"], paths=paths).findings


def about_evidence(repo: Repository, paths: Collection[str] | None) -> list[str]:
    """Returns a warning about those statements, if there are any."""
    findings = changed_evidence(repo, paths)
    places = listed_up_to(_MOST_FINDINGS, list(map(_place, findings)))
    warning = (
        f"Cited code has changed, so this may no longer hold: {places}; see `memguard verify`."
    )
    return [runnable(warning)] if findings else []


def faults_after_writing(repo: Repository, path: str, only_new: bool) -> list[Finding]:
    """Returns a file's findings, or those that the last commit lacks, and the budget's state."""
    budget = checking.check(repo, only=BUDGET_RULES, paths=[path]).findings
    snapshot = repo.snapshot
    if only_new and snapshot.git:
        scope = repo.scope._replace(change=uncommitted_change(snapshot.git, snapshot))
        repo = Repository(scope, repo.settings, repo.store_paths)
    rules = {rule.name for rule in RULES.values() if rule.told_to_agent} - set(BUDGET_RULES)
    is_index = any(path in store.indexes for store in repo.stores)
    findings = [
        finding
        for finding in checking.check(repo, advice=True, only=rules, paths=[path]).findings
        if finding.path == path or (is_index and RULES[finding.rule].mutes_note)
    ]
    return [*with_likely_successors(repo, findings), *budget[-1:]]


def with_confidence(finding: Finding) -> str:
    """Returns a finding's message, with a warning if it is only likely."""
    return described(finding) + (" (likely, not sure)" if finding.is_only_likely else "")


def with_evidence(findings: list[Finding], repo: Repository) -> list[str]:
    """Returns the lines that give each finding's place, its sentence and its next step."""
    shown, rest = ReportView(findings, repo).one_per_mention().cut(_MOST_FINDINGS)
    lines = []
    for finding in shown:
        lines.append(f"- {_place(finding)}: {with_confidence(finding)} [{finding.rule}]")
        if finding.excerpt:
            lines.append(f"  It says: {quoted(finding.excerpt.text, _LONGEST_TEXT)}")
        lines += [f"  {row}" for row in evidence_block(finding).splitlines()]
        if step := _next_step(finding):
            lines.append(f"  Next: {runnable(step)}{'' if step.endswith('?') else '.'}")
    if rest:
        more = f"- {len(rest):,} more; `memguard check --format prompt` has them all."
        lines.append(runnable(more))
    return lines


def _one_line(finding: Finding, with_remedy: bool) -> str:
    place = printable(finding.path.rpartition("/")[2])
    if finding.line:
        place += f":{finding.line}"
    remedy = f" To do: {finding.remedy.text}." if with_remedy and finding.remedy.text else ""
    return f"- {finding.rule} ({place}): {described(finding)}.{remedy}"


def _place(finding: Finding) -> str:
    path = quoted(finding.path, _LONGEST_TEXT)
    if not finding.line:
        return path
    numbers = sorted([finding.line, *finding.other_lines])[:_MOST_LINE_NUMBERS]
    return f"{path}, {'lines' if finding.other_lines else 'line'} {', '.join(map(str, numbers))}"


def _next_step(finding: Finding) -> str:
    remedy = finding.remedy
    if not finding.fixable or remedy.runs_memguard:
        return remedy.text
    # Other notes may have older findings, which are not the agent's business.
    command = memguard_command("fix", "--rule", finding.rule, finding.path)
    return f"{remedy.text or 'fix it'}, or run {command}"


def objection(guards: Iterable[Guard], call: dict[str, Any], root: str) -> str:
    """Returns why the command or reply in a hook's input is refused, or ""."""
    working_folder = os.path.realpath(call.get("cwd") or root)
    if call["hook_event_name"] == "PreToolUse":
        when, text = "command", str(call["tool_input"]["command"])
        parts = list(_parts_of_command(text, working_folder))
    else:
        when, text = "reply", str(call["last_assistant_message"])
        parts = [(text, [working_folder])]
    agent_type = str(call.get("agent_type") or "")

    for guard in guards:
        line = guard.forbidden_line(text) if guard.when == when else None
        if line is None:
            continue
        bound = [
            part for part, folders in parts if guard.binds(agent_type, _from_root(folders, root))
        ]
        if guard.forbidden_line("".join(bound)) is not None:
            return _explain(guard, line)
    return ""


def _from_root(folders: list[str], root: str) -> list[str]:
    return [path_from(root, folder) for folder in folders]


def _parts_of_command(command: str, start: str) -> Iterator[tuple[str, list[str]]]:
    """Yields each part of a command line, with the folders in which the text says that it runs."""
    current = start
    outside_subshells = []
    for part in _PART.findall(command):
        if part == "(":
            outside_subshells.append(current)
        elif change := _CHANGE_OF_FOLDER.match(part):
            current = _enter(current, change[1])
        yield part, [current, *(_enter(current, name) for name in _FOLDER_OPTION.findall(part))]
        if part == ")" and outside_subshells:
            current = outside_subshells.pop()


def _enter(folder: str, typed: str) -> str:
    name = typed.strip("\"'")
    if system.IS_WINDOWS:
        name = _DRIVE_IN_GIT_BASH.sub(r"\1:/", name)
    return os.path.realpath(os.path.join(folder, name))


def _explain(guard: Guard, line: str) -> str:
    note = guard.note
    rule = printable(note.description or note.name)[:500]
    parts = [f"This {guard.when} breaks a rule in the team's memory ({quoted(note.path)}): {rule}"]
    if reason := reason_of(note):
        parts.append(f"Why: {printable(reason)[:1000]}")
    parts.append(f"It is this line: {quoted(line)}")
    if guard.unless:
        escape = quoted(guard.unless.pattern)
        parts.append(f"A justified exception passes with text that matches {escape}.")
    return "\n".join(parts)
