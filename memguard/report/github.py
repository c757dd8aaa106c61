"""Findings as the workflow commands that GitHub shows as annotations."""

from memguard.engine.report import Report
from memguard.model import Finding
from memguard.report.view import ReportView, described
from memguard.secrets.scan import mask

_LEVELS = {"error": "error", "warning": "warning", "advice": "notice"}
_LONGEST_MESSAGE = 4000


def render(report: Report) -> str:
    # GitHub keeps only the first ten annotations of each level.
    lines = [_annotation(finding) for finding in ReportView.of(report).with_successors()]
    if report.gaps:
        lines.append(command("notice", f"Not checked: {'; '.join(report.gaps)}", title="memguard"))
    return "".join(line + "\n" for line in lines)


def command(level: str, message: str, **properties: str | int | None) -> str:
    """Returns one workflow command. A property without a value is left out."""
    pairs = []
    for name, value in properties.items():
        if value:
            escaped = _escaped(str(value)).replace(":", "%3A").replace(",", "%2C")
            pairs.append(f"{name}={escaped}")
    return f"::{level} {','.join(pairs)}::{_escaped(message[:_LONGEST_MESSAGE])}"


def _annotation(finding: Finding) -> str:
    doubt = " (likely)" if finding.is_only_likely else ""
    return command(
        _LEVELS[finding.severity],
        "\n".join(filter(None, [described(finding), finding.help])),
        file=finding.path,
        line=finding.line,
        col=finding.column if finding.line else None,
        title=f"memguard: {finding.rule}{doubt}",
    )


def _escaped(text: str) -> str:
    # The runner obeys the older `##[command]` anywhere in a line.
    text = mask(text).replace("##[", "## [")
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
