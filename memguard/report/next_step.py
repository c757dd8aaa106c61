"""How a comment with findings ends: one command to paste, and the brief for an agent."""

from functools import lru_cache
from typing import NamedTuple

from memguard.display.quoting import fenced
from memguard.model import Finding
from memguard.report import prompt
from memguard.report.impact import Impact
from memguard.report.venue import RenderContext


class Step(NamedTuple):
    words: tuple[str, ...]  # The command's arguments, less its scope.
    promise: str  # What it does for the reader.


_FIX = Step(("fix",), "This mends everything above.")
_FOLD = Step(("fix", "--fold"), "This mends everything above, and makes room in the index.")
_SUGGESTED = Step(
    ("fix", "--suggested"),
    "This follows the likely moves as well as the sure ones; read its edits.",
)
_REVIEW = Step(("review",), "This goes through the findings, with one key for each decision.")


def step_for(findings: list[Finding]) -> Step:
    """The command that asks least of the reader, of those that deal with every finding."""
    left = [finding for finding in findings if not finding.fixable]
    if not left:
        return _FIX
    if all(finding.rule == "budget-exceeded" for finding in left):
        return _FOLD
    if all(finding.suggestion for finding in left):
        return _SUGGESTED
    return _REVIEW


def ending(impact: Impact, venue: RenderContext, brief_bytes: int) -> str:
    """It is empty if there are no findings."""
    report = impact.report
    if not report.current:
        return ""
    step = step_for(report.current)
    where = "on this branch" if report.repo.change else "in a clone"
    script = venue.script(venue.command(report.repo.scope, *step.words))
    brief = _brief(impact, venue, brief_bytes)
    paragraphs = [
        "#### Next step",
        f"{step.promise} Run it {where}, and commit the result.",
        fenced(script, "sh"),
        "<details><summary>🤖 Or paste this brief into your coding agent</summary>",
        fenced(brief.rstrip("\n"), "text"),
        "</details>",
    ]
    return "\n" + "\n\n".join(paragraphs) + "\n"


@lru_cache(maxsize=1)
def _brief(impact: Impact, venue: RenderContext, limit: int) -> str:
    """The Action's summary and its comment have the same brief, which takes time to gather."""
    return prompt.compose(impact, venue, limit=limit)
