"""Joins the findings that have one cause, so that the text report tells it once."""

from memguard.display.quoting import counted, listed, quoted
from memguard.memory.repository import Repository
from memguard.model import Finding
from memguard.rules.budget import past_the_cut


def one_for_each_index(
    findings: list[Finding], repo: Repository, see_all: str = ""
) -> list[Finding]:
    """All that an index loses to the cut becomes one finding, at the first lost line."""
    kept = []
    lost_by_index: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.rule == "budget-exceeded":
            lost_by_index.setdefault(finding.path, []).append(finding)
        else:
            kept.append(finding)
    for store in repo.stores:
        lost = lost_by_index.get(store.index_path, [])
        if len(lost) > 1 and store.usage:
            first = min(lost, key=lambda finding: finding.line or 0)
            cause = past_the_cut(repo, store, store.usage, "them")
            message = f"{_what_is_lost(lost)} are {cause}"
            kept.append(first._replace(message=f"{message}; {see_all}" if see_all else message))
        else:
            kept += lost
    return kept


def _what_is_lost(lost: list[Finding]) -> str:
    entries = [finding for finding in lost if finding.reference]
    parts = []
    if entries:
        title = quoted(entries[0].title)
        sample = title if len(entries) == 1 else f"the first is {title}"
        parts.append(f"{counted(len(entries), 'entry', 'entries')} ({sample})")
    if len(lost) > len(entries):
        parts.append(counted(len(lost) - len(entries), "line of text", "lines of text"))
    return listed(parts)


def one_for_each_delisted_note(findings: list[Finding], see_all: str) -> list[Finding]:
    """Until a note is listed again, its stale references and minor faults mislead no agent."""
    moot: dict[str, list[Finding]] = {
        finding.path: [] for finding in findings if finding.rule == "note-delisted"
    }
    others = []
    for finding in findings:
        can_wait = finding.severity != "error" and (finding.is_stale or finding.is_minor)
        if can_wait and finding.path in moot:
            moot[finding.path].append(finding)
        else:
            others.append(finding)
    kept = []
    for finding in others:
        if finding.rule == "note-delisted" and moot[finding.path]:
            more = counted(len(moot[finding.path]), "more finding")
            message = f"{finding.message} (and {more} in it; {see_all})"
            kept.append(finding._replace(message=message))
        else:
            kept.append(finding)
    return kept
