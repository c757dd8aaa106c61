"""What the agent is told at each event. Context is worded as facts, as the client's docs advise."""

from typing import Any

from memguard.agent.faults import faults_after_writing, out_of_date
from memguard.agent.objections import objection
from memguard.display.quoting import counted, printable, quoted
from memguard.display.terminal import runnable
from memguard.engine import checking
from memguard.engine.project import Project
from memguard.model import Finding
from memguard.rules.guards import all_guards

_MOST_FINDINGS = 8
_MOST_STORES = 2


def at_the_start(project: Project) -> list[str]:
    repo = checking.gather(project)
    report = checking.check(repo, advice=True, only=("budget-exceeded", "not-loaded"))
    lines = []
    for store in repo.stores:
        findings = [finding for finding in report.findings if finding.store == store.path]
        if repo.wiring(store).kind != "none":  # What other clones lack, this conversation has.
            findings = [finding for finding in findings if finding.rule != "not-loaded"]
        if store.is_subagent or not findings:
            continue
        index = quoted(store.index_path)
        unloaded = [finding for finding in findings if finding.rule == "not-loaded"]
        if unloaded:
            cause, remedy = unloaded[0].message, unloaded[0].help
            lines.append(f"memguard: {index} is not loaded: {cause}. To mend it, {remedy}.")
        elif repo.wiring(store).kind == "auto":
            lost, first = counted(len(findings), "entry", "entries"), findings[0]
            lines.append(
                f"memguard: {lost} of {index}, from {quoted(first.title, 60)} on line "
                f"{first.line}, were cut off and are not in this conversation; {first.help}."
            )
    return list(map(runnable, lines[:_MOST_STORES]))


def after_reading(project: Project, path: str) -> list[str]:
    findings = out_of_date(checking.gather(project), [path])
    is_sure = any(not finding.is_only_likely for finding in findings)
    verdict = "is out of date" if is_sure else "is likely out of date"
    heading = f"memguard: {quoted(path)} {verdict}. It names what the repository no longer has:"
    return _listed(heading, findings, with_help=False)


def after_writing(project: Project, path: str) -> list[str]:
    findings = faults_after_writing(checking.gather(project), path, only_new=True)
    return _listed(f"memguard checked {quoted(path)}:", findings, with_help=True)


def from_the_guards(project: Project, call: dict[str, Any]) -> str:
    repo = checking.gather(project)
    return objection(all_guards(repo), call, repo.snapshot.root)


def _listed(heading: str, findings: list[Finding], with_help: bool) -> list[str]:
    if not findings:
        return []
    lines = [heading]
    for finding in findings[:_MOST_FINDINGS]:
        place = printable(finding.path.rpartition("/")[2])
        if finding.line:
            place += f":{finding.line}"
        remedy = f" To do: {finding.help}." if with_help and finding.help else ""
        lines.append(f"- {finding.rule} ({place}): {finding.message}.{remedy}")
    if len(findings) > _MOST_FINDINGS:
        more = len(findings) - _MOST_FINDINGS
        lines.append(f"- {more:,} more; `memguard check --advice` lists them.")
    return list(map(runnable, lines))
