"""Findings as the agent reads them: each with its place, its sentence and its next step."""

from memguard.basics.findings import Finding
from memguard.display.quoting import quoted
from memguard.display.terminal import runnable

_MOST_FINDINGS = 8
_MOST_LINE_NUMBERS = 10
_LONGEST_TEXT = 400


def described(finding: Finding) -> str:
    return f"{finding.message} (likely, not sure)" if finding.is_only_likely else finding.message


def with_evidence(findings: list[Finding]) -> list[str]:
    lines = []
    for finding in findings[:_MOST_FINDINGS]:
        lines.append(f"- {_place(finding)}: {described(finding)} [{finding.rule}]")
        if finding.excerpt:
            lines.append(f"  It says: {quoted(finding.excerpt.text, _LONGEST_TEXT)}")
        if step := _next_step(finding):
            lines.append(f"  Next: {runnable(step)}.")
    if len(findings) > _MOST_FINDINGS:
        more = len(findings) - _MOST_FINDINGS
        lines.append(runnable(f"- {more:,} more; `memguard check --format prompt` has them all."))
    return lines


def _place(finding: Finding) -> str:
    path = quoted(finding.path, _LONGEST_TEXT)
    if not finding.line:
        return path
    if not finding.other_lines:
        return f"{path}, line {finding.line}"
    numbers = sorted([finding.line, *finding.other_lines])[:_MOST_LINE_NUMBERS]
    return f"{path}, lines {', '.join(map(str, numbers))}"


def _next_step(finding: Finding) -> str:
    if finding.fixable and "memguard" not in finding.help:
        return f"{finding.help or 'mend it'}, or run `memguard fix --rule {finding.rule}`"
    return finding.help
