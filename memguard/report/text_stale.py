"""The stale references in the text report, under the commits that caused them."""

from collections.abc import Iterator

from memguard.display.quoting import counted, shortened
from memguard.display.terminal import paint
from memguard.model import Cause, Finding
from memguard.report.causes import CommitGroup, by_commit
from memguard.report.text_finding import evidence, headline, help_lines, where

_SHOWN_OF_A_COMMIT = 5
_SHOWN_IN_ALL = 12  # Once so many mentions are shown, each further commit takes one line.
_COMMITS_LISTED = 8
_LONGEST_SUBJECT = 100


def render_stale(findings: list[Finding], everything: bool, see_all: str) -> list[list[str]]:
    """The paragraphs that tell these findings."""
    paragraphs = []
    groups = by_commit(findings)
    shown_so_far = 0
    while groups and (everything or shown_so_far < _SHOWN_IN_ALL):
        commit, own = groups.pop(0)
        mentions = _each_on_its_own(own) if everything else _one_for_each_mention(own)
        # The line "and 1 more" would take the room of that one.
        shows_all = everything or len(mentions) == _SHOWN_OF_A_COMMIT + 1
        shown = mentions if shows_all else mentions[:_SHOWN_OF_A_COMMIT]
        shown_so_far += len(shown)
        lines = [paint(_heading(commit), "bold")] if commit else []
        lines += _in_full(shown)
        if rest := mentions[len(shown) :]:
            more = f"  and {len(rest):,} more in {where(rest)} ({see_all})"
            lines.append(paint(more, "dim"))
        paragraphs.append(lines)
    if groups:
        paragraphs.append(list(_in_one_line_each(groups, see_all)))
    return paragraphs


def _heading(commit: Cause) -> str:
    return f"commit {commit.label} ({commit.date}): {shortened(commit.subject, _LONGEST_SUBJECT)}"


def _one_for_each_mention(findings: list[Finding]) -> list[Finding]:
    """A path has a finding for each of its lines, and the first names the others.

    One that `fix` leaves speaks for them all, as that is the one that takes thought.
    """
    chosen: dict[tuple[str, str, str], Finding] = {}
    for finding in findings:
        thing = finding.source if finding.rule == "stale-path" else finding.subject
        key = (finding.rule, finding.path, thing)
        if key not in chosen or (chosen[key].fixable and not finding.fixable):
            chosen[key] = finding
    return list(chosen.values())


def _each_on_its_own(findings: list[Finding]) -> list[Finding]:
    """The other lines of a path need no naming where each is listed."""
    return [finding._replace(other_lines=finding.further_lines) for finding in findings]


def _in_full(findings: list[Finding]) -> Iterator[str]:
    """Each line of help stands once, right below the findings that it is for."""
    by_help: dict[tuple[str, ...], list[Finding]] = {}
    for finding in findings:
        by_help.setdefault(tuple(help_lines(finding)), []).append(finding)
    for shared_help, own in by_help.items():
        for finding in own:
            yield headline(finding)
            yield from evidence(finding)
        yield from shared_help


def _in_one_line_each(groups: list[CommitGroup], see_all: str) -> Iterator[str]:
    for commit, findings in groups[:_COMMITS_LISTED]:
        if commit:
            size = paint(f"({len(findings):,} in {where(findings)})", "dim")
            yield f"{_heading(commit)} {size}"
    unlisted = groups[_COMMITS_LISTED:]
    if unlisted:
        count = sum(len(group.findings) for group in unlisted)
        yield paint(f"and {count:,} more from {counted(len(unlisted), 'other commit')}", "dim")
    yield paint(f"({see_all})", "dim")
