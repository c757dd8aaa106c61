"""The first line of the pull request's comment, which is all that many reviewers read."""

from memguard.display.quoting import counted, listed
from memguard.report.impact import Impact

SIGNS = {"error": "❌", "warning": "⚠️", "advice": "💡"}
VERBS = ("added", "edited", "renamed", "removed")


def headline(impact: Impact) -> str:
    report = impact.report
    # The findings are sorted by severity.
    sign = SIGNS[report.current[0].severity] if report.current else None
    if report.repo.change is None:
        return f"{sign or '✅'} Memory: {counted(len(report.current), 'finding')}"
    harms = _harms(impact)
    if harms:
        return f"{sign or SIGNS['warning']} Memory: this change {listed(harms)}"

    if impact.added_instructions:
        lines = counted(len(impact.added_lines), "line")
        text = f"📝 Memory: this change adds {lines} to what agents always load"
    elif report.not_checked:
        text = "✅ Memory: no new findings in what could be checked"
    else:
        text = "✅ Memory: all clear"
    if impact.notes:
        text += f"; notes {note_counts(impact)}"
    return text


def note_counts(impact: Impact) -> str:
    """Such as "added: 2, edited: 1"."""
    verbs = [change.verb for change in impact.notes]
    return ", ".join(f"{verb}: {verbs.count(verb):,}" for verb in VERBS if verb in verbs)


def noun_for(impact: Impact, paths: set[str]) -> str:
    """What to call some documents: an instruction file is no note."""
    return "note" if paths.isdisjoint(impact.report.repo.other_kinds) else "file"


def _harms(impact: Impact) -> list[str]:
    harms = []
    if impact.removes_all_memory:
        harms.append("removes all memory")
    if impact.pushed_out:
        entries = counted(len(impact.pushed_out), "entry", "entries")
        harms.append(f"pushes {entries} past the cut")
    if impact.stale:
        paths = {finding.path for finding in impact.stale}
        harms.append(f"makes {counted(len(paths), noun_for(impact, paths))} stale")
    if impact.others:
        harms.append(f"brings {counted(len(impact.others), 'finding')}")
    if impact.turned_off:
        harms.append(f"turns off {counted(len(impact.turned_off), 'check')}")
    return harms
