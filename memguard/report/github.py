"""Findings as the workflow commands that GitHub shows as annotations."""

from memguard.engine.report import Report
from memguard.secrets.scan import mask

_LEVELS = {"error": "error", "warning": "warning", "advice": "notice"}
_LONGEST_MESSAGE = 4000


def render(report: Report) -> str:
    """Errors come first: GitHub keeps ten annotations of each level."""
    findings = sorted(report.current, key=lambda one: (one.severity != "error", not one.is_stale))
    lines = [
        command(
            _LEVELS[finding.severity],
            "\n".join(filter(None, [finding.message, finding.help])),
            file=finding.path,
            line=finding.line,
            col=finding.line and finding.column,
            title=f"memguard: {finding.rule}",
        )
        for finding in findings
    ]
    if gaps := report.gaps:
        lines.append(command("notice", f"Not checked: {'; '.join(gaps)}", title="memguard"))
    return "".join(line + "\n" for line in lines)


def command(level: str, message: str, **properties: str | int | None) -> str:
    pairs = (
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
        if value
    )
    return f"::{level} {','.join(pairs)}::{_escaped(message[:_LONGEST_MESSAGE])}"


def _escaped(text: str) -> str:
    # The runner obeys the older `##[command]` anywhere in a line.
    text = mask(text).replace("##[", "## [")
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
