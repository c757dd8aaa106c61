"""The brief's findings other than stale references, each with its help."""

from collections.abc import Iterator

from memguard.model import Finding
from memguard.report.brief.room import Item
from memguard.report.brief.wording import place_of, sentence_of


def other_items(heading: str, findings: list[Finding]) -> Iterator[Item]:
    """By rule. Help that is the same for all of a rule's findings is given once."""
    by_rule: dict[str, list[Finding]] = {}
    for finding in findings:
        by_rule.setdefault(finding.rule, []).append(finding)
    for rule, own in by_rule.items():
        shares_help = len({finding.help for finding in own}) == 1
        title = f"### {rule}"
        if shares_help and own[0].help:
            title += f"\n\nHelp: {own[0].help}"
        for finding in own:
            yield Item((heading, title), _row(finding, with_help=not shares_help), finding)


def _row(finding: Finding, with_help: bool) -> str:
    row = f"- {place_of(finding)}: {finding.message}"
    if finding.fixable:
        return f"{row} (`fix` mends it)"
    # A finding about the front matter as a whole stands on its opening line.
    if finding.excerpt and finding.excerpt.text != "---":
        row += f". It says {sentence_of(finding)}"
    if with_help and finding.help:
        row += f". Help: {finding.help}"
    return row
