"""The pull request's comment. Users' text stands only in code spans and fences."""

import os
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote

from memguard.display.quoting import (
    bar,
    counted,
    fence_for,
    fenced,
    printable,
    quoted,
    size_in_bytes,
)
from memguard.engine.report import Report
from memguard.model import Finding
from memguard.report.headline import SIGNS, VERBS, headline, note_counts, noun_for
from memguard.report.impact import BudgetChange, Impact
from memguard.report.next_step import ending
from memguard.report.prompt import BRIEF_BYTES
from memguard.report.rows import Rows, fitted
from memguard.report.venue import RenderContext
from memguard.secrets.scan import mask
from memguard.system import for_git

COMMENT_BYTES = 59_000  # GitHub refuses more than 65,536 characters.
NO_STORE = "### memguard: no memory directory here\n"
_LONGEST_QUOTED_LINE = 1500
_LONGEST_SENTENCE = 400
_LONGEST_SUBJECT = 100
_MOST_RELATED_FILES = 5
_FOLD = "`memguard fix --fold` makes room and loses no word."


def render(report: Report) -> str:
    """The comment for any other CI. Inside GitHub Actions, its rows get their links."""
    repo = report.repo
    if not (repo.stores or repo.other_kinds):
        return NO_STORE
    server = os.environ.get("GITHUB_SERVER_URL")
    repository = os.environ.get("GITHUB_REPOSITORY")
    files_url = ""
    if server and repository and repo.snapshot.tips:
        files_url = f"{server}/{repository}/blob/{repo.snapshot.tips[0]}/"
    return compose(Impact(report), RenderContext(files_url))


def compose(
    impact: Impact, venue: RenderContext, limit: int = COMMENT_BYTES, remark: str = ""
) -> str:
    """`remark` is a short paragraph of Markdown for below the headline. It is not escaped."""
    # The ending is never cut, so the lists get what it leaves.
    end = ending(impact, venue, min(BRIEF_BYTES, limit // 2))
    return fitted(list(_Comment(impact, venue).parts(remark)), limit - size_in_bytes(end)) + end


class _Comment:
    def __init__(self, impact: Impact, venue: RenderContext) -> None:
        self._impact = impact
        self._venue = venue
        self._report = impact.report
        self._is_change = impact.report.repo.change is not None

    def parts(self, remark: str) -> Iterator[Rows]:
        """The parts from the top. One without rows is left out later."""
        yield Rows(f"### {headline(self._impact)}", None)
        if remark:
            yield Rows(remark, None)
        yield self._budgets()
        for budget in self._impact.budgets:
            yield from self._overflow(budget)
        yield self._stale()
        yield self._other_findings()
        yield self._context_sizes()
        yield self._added_lines()
        yield self._fix()
        yield _collapsed(f"Notes {note_counts(self._impact)}", self._note_rows())
        yield self._related()
        turned_off = [f"- {what}" for what in self._impact.turned_off]
        yield _collapsed(f"🔕 This turns off {counted(len(turned_off), 'check')}", turned_off)
        # A run without news has not fetched the history that the older findings need.
        if self._impact.has_news or not self._report.not_checked:
            yield self._older_findings()
        yield Rows("**Not checked:**\n", [f"- {gap}" for gap in self._report.gaps])

    def _budgets(self) -> Rows:
        rows = []
        for store, before, after, _, _ in self._impact.budgets:
            lines = self._growth(before.lines if before else 0, after.lines)
            units = self._growth(before.units if before else 0, after.units)
            row = _table_row(
                self._link(store.index_path, text=store.path or "."),
                f"{lines} of {after.budget.lines:,}",
                f"{units} of {after.budget.units:,}",
                f"`{bar(after.share)}` {after.percent}%",
            )
            rows.append(row)
        return Rows("| Store | Lines | Characters | Budget |\n|---|--:|--:|---|", rows)

    def _growth(self, before: int, after: int) -> str:
        return f"{before:,} → **{after:,}**" if self._is_change else f"**{after:,}**"

    def _overflow(self, budget: BudgetChange) -> Iterator[Rows]:
        name = quoted(budget.store.path or ".")
        if budget.is_imported and budget.after.is_over:
            cost = "It is imported, so it loads whole, and every conversation pays for all of it."
            yield Rows(f"{name} is over budget. {cost} {_FOLD}", None)
        rows = [f"- {self._link(lost.path, lost.line, lost.title)}" for lost in budget.pushed_out]
        opening = f"**Past the cut** in {name}, so the agent will not see them:\n"
        yield Rows(opening, rows, f"\n{_FOLD}")

    def _stale(self) -> Rows:
        stale = self._impact.stale
        noun = noun_for(self._impact, {finding.path for finding in stale})
        title = f"{noun.title()}s that this makes stale" if self._is_change else f"Stale {noun}s"
        rows = [
            _table_row(
                self._place(finding) + _other_lines(finding),
                _sentence(finding),
                self._what_happened(finding),
                _what_fix_does(finding),
            )
            for finding in stale
        ]
        header = (
            f"| {noun.title()} | Says | What happened | Does `fix` mend it? |\n|---|---|---|---|"
        )
        return Rows(f"#### {title}\n\n{header}", rows)

    def _what_happened(self, finding: Finding) -> str:
        text = f"{quoted(finding.reference or '')} {finding.happened}"
        if finding.is_only_likely:
            text += " (likely stale)"
        commit, history = finding.commit, self._report.repo.history
        # The author knows the commits of their own change.
        if commit and (not self._is_change or history.is_in_base(commit.id)):
            text += f"<br>{commit.date}: {quoted(commit.subject, _LONGEST_SUBJECT)}"
        return text

    def _other_findings(self) -> Rows:
        title = "new findings" if self._is_change else "findings"
        if self._impact.stale or self._impact.pushed_out:
            title = f"other {title}"
        rows = []
        for finding in self._impact.others:
            sign, place = SIGNS[finding.severity], self._place(finding)
            remedy = f"<br>Help: {finding.help}" if finding.help else ""
            rows.append(f"- {sign} {place} **{finding.rule}**: {finding.message}{remedy}")
        return Rows(f"#### {title.capitalize()}\n", rows)

    def _context_sizes(self) -> Rows:
        sizes = [
            f"{client} {self._growth(before, after)} bytes"
            for client, before, after in self._impact.context_sizes
        ]
        if not sizes:
            return Rows("", [])
        return Rows(f"**In every conversation:** {'; '.join(sizes)}.", None)

    def _added_lines(self) -> Rows:
        rows = []
        for path, number, text in self._impact.added_lines:
            place = self._link(path, number, f"{path}:{number}")
            rows.append(f"- {place}: {quoted(text, _LONGEST_QUOTED_LINE)}")
        return Rows("#### Lines added to what always loads\n", rows)

    def _fix(self) -> Rows:
        lines = [_visible(line) for line in self._impact.fix_diff.split("\n")[:-1]]
        fence = fence_for("\n".join(lines))
        paragraphs = ["<details><summary>🔧 What <code>memguard fix</code> would change</summary>"]
        # Where there are findings, the next step has the one command to run.
        if not self._report.current:
            command = self._venue.command(self._report.repo.scope, "fix")
            paragraphs.append(fenced(self._venue.script(command), "sh"))
        paragraphs.append(f"{fence}diff")
        return Rows("\n\n".join(paragraphs), lines, fence, "\n</details>")

    def _note_rows(self) -> list[str]:
        rows = []
        changes = sorted(self._impact.notes, key=lambda change: VERBS.index(change.verb))
        for verb, note, old_path in changes:
            name = quoted(note.path) if verb == "removed" else self._link(note.path)
            origin = f" from {quoted(old_path)}" if old_path else ""
            description = quoted(note.description, 300) if note.description else "no description"
            rows.append(f"- **{verb}** {name}{origin}: {description}")
        return rows

    def _related(self) -> Rows:
        related = self._impact.related
        rows = []
        for document, paths in related.items():
            names = ", ".join(map(quoted, paths[:_MOST_RELATED_FILES]))
            rows.append(f"- {self._link(document)} names {names}")
        documents = counted(len(related), noun_for(self._impact, set(related)))
        return _collapsed(f"{documents} about files that this changes", rows)

    def _older_findings(self) -> Rows:
        counts = Counter(finding.rule for finding in self._report.older)
        rows = [f"- {count:,} × `{rule}`" for rule, count in counts.items()]
        return _collapsed(f"{counted(counts.total(), 'older finding')}, not from this change", rows)

    def _place(self, finding: Finding) -> str:
        """Where there is one store, its folder goes without saying."""
        name = finding.path
        if len(self._report.repo.stores) == 1 and finding.store and self._venue.files_url:
            name = name.removeprefix(f"{finding.store}/")
        if finding.line:
            name += f":{finding.line}"
        return self._link(finding.path, finding.line, name)

    def _link(self, path: str, line: int | None = None, text: str = "") -> str:
        label = quoted(text or path)
        if not self._venue.files_url or mask(path) != path:
            return label
        anchor = f"?plain=1#L{line}" if line else ""
        return f"[{label}]({self._venue.files_url}{quote(for_git(path))}{anchor})"


def _other_lines(finding: Finding) -> str:
    if not finding.further_lines:
        return ""
    return f" and {counted(len(finding.further_lines), 'more line')}"


def _sentence(finding: Finding) -> str:
    return quoted(finding.excerpt.text, _LONGEST_SENTENCE) if finding.excerpt else ""


def _what_fix_does(finding: Finding) -> str:
    if finding.fixable:
        return "Yes"
    if finding.suggestion:
        return f"With `--suggested`, as {finding.declined}"
    if finding.declined:
        return f"No: {finding.declined}"
    return "No: it needs rewording"


def _collapsed(summary: str, rows: list[str]) -> Rows:
    """A code span does not protect text in a summary, so that holds only our own words."""
    return Rows(f"<details><summary>{summary}</summary>\n", rows, ending="\n</details>")


def _table_row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _visible(line: str) -> str:
    """A line of a diff keeps its tabs."""
    return "\t".join(map(printable, line.removesuffix("\r").split("\t")))
