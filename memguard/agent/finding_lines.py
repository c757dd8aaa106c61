"""Findings as the agent reads them: each with its place, its sentence and its next step."""

from memguard.display.quoting import memguard_command, quoted
from memguard.display.terminal import runnable
from memguard.model import FOR_ALL_MENTIONS, Finding

_MOST_FINDINGS = 8
_MOST_LINE_NUMBERS = 10
_LONGEST_TEXT = 400


def described(finding: Finding) -> str:
    return f"{finding.message} (likely, not sure)" if finding.is_only_likely else finding.message


def with_evidence(findings: list[Finding]) -> list[str]:
    findings = _once_each(findings)
    lines = []
    for finding in findings[:_MOST_FINDINGS]:
        lines.append(f"- {_place(finding)}: {described(finding)} [{finding.rule}]")
        if finding.excerpt:
            lines.append(f"  It says: {quoted(finding.excerpt.text, _LONGEST_TEXT)}")
        if step := _next_step(finding):
            lines.append(f"  Next: {runnable(step)}{'' if step.endswith('?') else '.'}")
    if len(findings) > _MOST_FINDINGS:
        more = len(findings) - _MOST_FINDINGS
        lines.append(runnable(f"- {more:,} more; `memguard check --format prompt` has them all."))
    return lines


def _once_each(findings: list[Finding]) -> list[Finding]:
    """A stale path has a finding for each of its lines, and each of those names all the lines."""
    first: dict[tuple[str, str, str], Finding] = {}
    for finding in findings:
        first.setdefault((_place(finding), finding.rule, finding.message), finding)
    return list(first.values())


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
        # Other notes may have older findings, which are not the agent's business.
        command = memguard_command("fix", "--rule", finding.rule, finding.path)
        return f"{finding.help or 'mend it'}, or run {command}"
    # The settings are the team's to change.
    return finding.help.replace(FOR_ALL_MENTIONS, "")
