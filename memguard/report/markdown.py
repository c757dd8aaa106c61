"""The pull request's comment. Users' text stands only in code spans and fences."""

import os
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from memguard.basics.findings import Finding
from memguard.display.quoting import bar, counted, printable, quoted
from memguard.engine.report import Report
from memguard.report.impact import BudgetChange, Impact
from memguard.report.rows import Rows, fitted
from memguard.secrets.scan import mask

COMMENT_BYTES = 59_000  # GitHub refuses more than 65,536 characters
NO_STORE = "### memguard: no memory directory here\n"
_SIGNS = {"error": "❌", "warning": "⚠️", "advice": "💡"}
_VERBS = ("added", "edited", "renamed", "removed")


class Venue(NamedTuple):
    """Where the text will be read."""

    files_url: str = ""  # a path is appended to it; without it there are no links
    memguard: str = "memguard"  # the command that starts it for the reader
    since: str = ""
    fetch: str = ""  # the command that brings `since` up to date


def render(report: Report) -> str:
    """For any other CI. Inside GitHub Actions, the rows get their links."""
    scope, env = report.facts.scope, os.environ
    parts = [env.get(f"GITHUB_{name}") for name in ("SERVER_URL", "REPOSITORY")]
    commit = next(iter(scope.snapshot.tips), "")
    url = f"{parts[0]}/{parts[1]}/blob/{commit}/" if all(parts) and commit else ""
    if not (report.facts.stores or report.facts.other_kinds):
        return NO_STORE
    return compose(Impact(report), Venue(url, since=scope.since))


def compose(impact: Impact, venue: Venue, limit: int = COMMENT_BYTES) -> str:
    return fitted(list(_Comment(impact, venue).parts()), limit)


class _Comment:
    def __init__(self, impact: Impact, venue: Venue) -> None:
        self._impact, self._venue, self._report = impact, venue, impact.report
        self._is_change = impact.report.facts.change is not None

    def parts(self) -> Iterator[Rows]:
        impact, report = self._impact, self._report
        yield Rows(f"### {self._headline()}", None)
        header = "| Store | Lines | Characters | Budget |\n|---|--:|--:|---|"
        yield Rows(header, list(map(self._budget_row, impact.budgets)))
        for budget in impact.budgets:
            yield from self._overflow(budget)
        title = "Notes that this makes stale" if self._is_change else "Stale notes"
        header = f"#### {title}\n\n| Note | Mention | What happened |\n|---|---|---|"
        yield Rows(header, list(map(self._stale_row, impact.stale)))
        title = (
            "Other " * bool(impact.stale or impact.pushed_out)
            + "new " * self._is_change
            + "findings"
        )
        yield Rows(f"#### {title.capitalize()}\n", list(map(self._finding_row, impact.others)))
        yield self._fix()
        yield _collapsed(f"Notes {self._note_counts()}", list(self._note_rows()))
        related = [
            f"- {self._link(note)} names {', '.join(map(quoted, paths[:5]))}"
            for note, paths in impact.related.items()
        ]
        yield _collapsed(f"{counted(len(related), 'note')} about files that this changes", related)
        turned_off = [f"- {what}" for what in impact.turned_off]
        yield _collapsed(f"🔕 This turns off {counted(len(turned_off), 'check')}", turned_off)
        if report.older and (impact.has_news or not report.not_checked):
            rules = [finding.rule for finding in report.older]
            rows = [f"- {rules.count(rule):,} × `{rule}`" for rule in dict.fromkeys(rules)]
            yield _collapsed(f"{counted(len(rules), 'older finding')}, not from this change", rows)
        yield Rows("**Not checked:**\n", [f"- {gap}" for gap in report.gaps])

    def _headline(self) -> str:
        impact, report = self._impact, self._report
        stale = counted(len({finding.path for finding in impact.stale}), "note")
        lost = counted(len(impact.pushed_out), "entry", "entries")
        others = counted(len(impact.others), "finding")
        worst = next((finding.severity for finding in report.current), None)
        if not self._is_change:
            return (
                f"{_SIGNS[worst] if worst else '✅'} Memory: "
                f"{counted(len(report.current), 'finding')}"
            )
        deeds = [
            *[f"pushes {lost} past the cut"] * bool(impact.pushed_out),
            *[f"makes {stale} stale"] * bool(impact.stale),
            *[f"brings {others}"] * bool(impact.others),
            *[f"turns off {counted(len(impact.turned_off), 'check')}"] * bool(impact.turned_off),
        ]
        if deeds:
            listed = " and ".join(filter(None, [", ".join(deeds[:-1]), deeds[-1]]))
            return f"{_SIGNS[worst or 'warning']} Memory: this change {listed}"
        clear = "no new findings in what could be checked" if report.not_checked else "all clear"
        return f"✅ Memory: {clear}" + f"; notes {self._note_counts()}" * bool(impact.notes)

    def _budget_row(self, budget: BudgetChange) -> str:
        before, after = budget.before, budget.after
        cells = [self._link(budget.store.index_path, text=budget.store.path or ".")]
        for key in ("lines", "units"):
            was = f"{getattr(before, key) if before else 0:,} → " if self._is_change else ""
            cells.append(f"{was}**{getattr(after, key):,}** of {getattr(after.budget, key):,}")
        return _table_row(*cells, f"`{bar(after.share)}` {after.percent}%")

    def _overflow(self, budget: BudgetChange) -> Iterator[Rows]:
        name, fold = (
            quoted(budget.store.path or "."),
            "`memguard fix --fold` makes room and loses no word.",
        )
        if budget.is_imported and budget.after.is_over:
            cost = "It is imported, so it loads whole, and every conversation pays for all of it."
            yield Rows(f"{name} is over budget. {cost} {fold}", None)
        rows = [f"- {self._link(one.path, one.line, one.title)}" for one in budget.pushed_out]
        yield Rows(
            f"**Past the cut** in {name}, so the agent will not see them:\n", rows, f"\n{fold}"
        )

    def _stale_row(self, finding: Finding) -> str:
        return _table_row(self._place(finding), quoted(finding.reference or ""), finding.happened)

    def _finding_row(self, finding: Finding) -> str:
        remedy = f"<br>Help: {finding.help}" if finding.help else ""
        return (
            f"- {_SIGNS[finding.severity]} {self._place(finding)} **{finding.rule}**: "
            f"{finding.message}{remedy}"
        )

    def _fix(self) -> Rows:
        venue = self._venue
        lines = [_visible(line) for line in self._impact.fix_diff.split("\n")[:-1]]
        fence = "`" * max([3, *(len(run) + 1 for line in lines for run in re.findall("`+", line))])
        scope = f"--since {shlex.quote(venue.since)}" if venue.since else "--staged"
        commands = "\n".join(
            map(printable, filter(None, [venue.fetch, f"{venue.memguard} fix {scope}"]))
        )
        opening = (
            "<details><summary>🔧 What <code>memguard fix</code> would change</summary>\n\n"
            f"~~~sh\n{commands}\n~~~\n\n{fence}diff"
        )
        return Rows(opening, lines, fence, "\n</details>")

    def _note_counts(self) -> str:
        verbs = [change.verb for change in self._impact.notes]
        return ", ".join(f"{verb}: {verbs.count(verb):,}" for verb in _VERBS if verb in verbs)

    def _note_rows(self) -> Iterator[str]:
        for verb, note, old_path in sorted(
            self._impact.notes, key=lambda one: _VERBS.index(one.verb)
        ):
            name = quoted(note.path) if verb == "removed" else self._link(note.path)
            origin = f" from {quoted(old_path)}" if old_path else ""
            description = quoted(note.description, 300) if note.description else "no description"
            yield f"- **{verb}** {name}{origin}: {description}"

    def _place(self, finding: Finding) -> str:
        """Where there is one store, its folder goes without saying."""
        is_short = len(self._report.facts.stores) == 1 and finding.store and self._venue.files_url
        name = finding.path.removeprefix(finding.store + "/") if is_short else finding.path
        return self._link(
            finding.path, finding.line, name + f":{finding.line}" * bool(finding.line)
        )

    def _link(self, path: str, line: int | None = None, text: str = "") -> str:
        label = quoted(text or path)
        if not self._venue.files_url or mask(path) != path:
            return label
        anchor = f"?plain=1#L{line}" if line else ""
        return f"[{label}]({self._venue.files_url}{quote(os.fsencode(path))}{anchor})"


def _collapsed(summary: str, rows: list[str]) -> Rows:
    """A code span does not protect text in a summary, so that holds only our own words."""
    return Rows(f"<details><summary>{summary}</summary>\n", rows, ending="\n</details>")


def _table_row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _visible(line: str) -> str:
    return "\t".join(map(printable, line.removesuffix("\r").split("\t")))
