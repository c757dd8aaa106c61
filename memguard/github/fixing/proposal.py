"""The pull request of fixes as the API has it: how it is found, and what its text says."""

import re
import shlex
from collections.abc import Iterable
from typing import Any, NamedTuple

from memguard.display.quoting import quoted
from memguard.edit.model import Edit
from memguard.engine.report import Report
from memguard.git.cache import digest
from memguard.github.api import Api
from memguard.github.checking import venue_of
from memguard.github.fixing.fixes_branch import Update
from memguard.github.fixing.outcome import edit_rows, paragraph_with_list, paragraphs
from memguard.github.job import Job
from memguard.report import markdown
from memguard.report.impact import Impact

TITLE = "Mend the agents' memory"
_MARKER = re.compile(r"<!-- memguard-fixes:(\w*) -->")
_LEAST_REPORT_BYTES = 2000
_OPENING = (
    "memguard keeps this pull request up to date with its sure fixes. You can push to its branch: "
    "your commits stay. If you close it, no other is opened until the fixes differ."
)


class Proposal(NamedTuple):
    number: int
    is_open: bool
    is_merged: bool
    head: str
    body: str

    @property
    def fingerprint(self) -> str:
        """Which fixes its text offers. Empty if memguard closed it."""
        marker = _MARKER.search(self.body)
        return marker[1] if marker else ""

    @property
    def preface(self) -> str:
        """What people have written above our text."""
        return _MARKER.split(self.body)[0].rstrip()


def find_proposals(job: Job, api: Api, branch: str) -> list[Proposal]:
    """The pull requests from our branch, the newest first."""
    owner = job.repository.partition("/")[0]
    proposals = []
    for found in api.pull_requests(head=f"{owner}:{branch}"):
        head = found.get("head") or {}
        is_here = (head.get("repo") or {}).get("full_name") == job.repository
        # Once the branch is deleted, Gitea has its name only in the label.
        if is_here and branch in (head.get("ref"), head.get("label")):
            proposals.append(proposal_from(found))
    return sorted(proposals, key=lambda proposal: proposal.number, reverse=True)


def proposal_from(found: dict[str, Any]) -> Proposal:
    return Proposal(
        number=int(found["number"]),
        is_open=found.get("state") == "open",
        is_merged=bool(found.get("merged_at")),
        head=str((found.get("head") or {}).get("sha") or ""),
        body=str(found.get("body") or ""),
    )


def fingerprint_of(edits: Iterable[Edit]) -> str:
    """It stays the same when other lines of the files change."""
    return digest("\n".join(sorted(edit_rows(edits))))


def open_text(
    job: Job, branch: str, preface: str, edits: list[Edit], update: Update, report: Report
) -> str:
    """`edits` are the fixes that the base needs, and `report` is about the branch."""
    marker = f"<!-- memguard-fixes:{fingerprint_of(edits)} -->"
    opening = paragraphs(
        preface, marker, _OPENING, _branch_text(edits, update), "**What remains:**"
    )
    room = markdown.COMMENT_BYTES - len(opening.encode(errors="backslashreplace"))
    limit = max(room, _LEAST_REPORT_BYTES)
    # What remains is to be mended on this branch, where the fixes are made already.
    switch = f"git fetch origin && git switch {shlex.quote(branch)} && git pull --ff-only"
    venue = venue_of(job, report)._replace(fetch=switch)
    return paragraphs(opening, markdown.compose(Impact(report), venue, limit))


def warning_text(preface: str, reason: str) -> str:
    """It offers no fixes, so closing the pull request turns none down."""
    return paragraphs(preface, "<!-- memguard-fixes: -->", f"⚠️ **Do not merge this:** {reason}.")


def closed_text(preface: str) -> str:
    closing = "memguard closed this pull request, as nothing is left for it to fix."
    return paragraphs(preface, "<!-- memguard-fixes: -->", closing)


def _branch_text(edits: list[Edit], update: Update) -> str:
    if update.conflicts:
        return paragraph_with_list(
            "⚠️ **The fixes are not up to date.** What people added to this branch conflicts with "
            "the base. Merge the base into the branch, and settle these files:",
            [quoted(path) for path in update.conflicts],
        )
    theirs = update.changed_by_people
    ours_alone = [edit for edit in edits if edit.path not in theirs]
    return paragraphs(
        paragraph_with_list("🔧 **Fixed here:**", edit_rows(ours_alone)),
        paragraph_with_list("People have changed these files here:", list(map(quoted, theirs))),
        update.fixes.held_back_text,
    )
