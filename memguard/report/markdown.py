"""The pull request's comment. Users' text stands only in code spans and fences."""

import os
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import indent
from typing import NamedTuple
from urllib.parse import quote

from memguard.display.quoting import (
    bar,
    counted,
    fence_for,
    fenced,
    listed,
    listed_up_to,
    printable,
    quoted,
    size_in_bytes,
)
from memguard.engine.report import Report
from memguard.model import Action, Finding
from memguard.report.impact import Impact
from memguard.report.render_context import RenderContext
from memguard.report.view import (
    ReportView,
    described,
    evidence_block,
    moved_folder,
    what_is_verified,
    what_was_read,
)
from memguard.secrets.scan import mask
from memguard.system import for_git

COMMENT_BYTES = 59_000  # GitHub refuses more than 65,536 characters.
NO_STORE = "### memguard: no memory directory here\n"
_ROW_BYTES = 12_000  # One longer row must not cost the rows below it their place.
_LONGEST_LINE = 1500
_LONGEST_SENTENCE = 300
_LONGEST_SUBJECT = 100
_MOST_SENTENCES = 3  # In one row, as is the next.
_MOST_PLACES = 8
_MOST_FILES = 3
_SIGNS = {"error": "❌", "warning": "⚠️", "advice": "💡"}
_FOLD = "`memguard fix --fold` makes room and loses no word."


def render(report: Report) -> str:
    """Returns the comment for any other CI. Inside GitHub Actions, its rows get their links."""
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
    impact: Impact, context: RenderContext, limit: int = COMMENT_BYTES, remark: str = ""
) -> str:
    """Returns the comment in at most `limit` bytes. `remark` is Markdown, and is not escaped."""
    comment = _Comment(impact, context)
    # The next step is never cut, so the lists get what it leaves.
    ending = comment.next_step()
    return _fitted(list(comment.sections(remark)), limit - size_in_bytes(ending)) + ending


class _Section(NamedTuple):
    opening: str
    rows: list[str] | None = None  # With None, the opening is all. With no rows, it is left out.
    closing: str = ""  # It ends the rows, as a fence does.
    ending: str = ""  # It comes after the count of the rows that were left out.

    def text(self, most_rows: int) -> str:
        rows = self.rows or []
        kept = [row for row in rows[:most_rows] if size_in_bytes(row) <= _ROW_BYTES]
        lines = [self.opening, *kept, self.closing]
        if left_out := len(rows) - len(kept):
            lines.append(f"\n… and {counted(left_out, 'more row')}, left out for lack of room.")
        return "\n".join(filter(None, [*lines, self.ending]))


def _fitted(sections: Sequence[_Section], limit: int) -> str:
    """Cuts every section to the same number of rows, so a long one never crowds out a short one."""
    shown = [section for section in sections if section.rows != []]

    def text(most_rows: int) -> str:
        return "\n\n".join(section.text(most_rows) for section in shown) + "\n"

    counts = range(1, max(len(section.rows or []) for section in shown) + 1)
    return text(bisect_right(counts, limit, key=lambda count: size_in_bytes(text(count))))


class _Comment:
    def __init__(self, impact: Impact, context: RenderContext) -> None:
        self._impact = impact
        self._context = context
        self._report = impact.report
        self._repo = impact.report.repo
        self._is_change = self._repo.change is not None
        self._view = ReportView.of(self._report)
        self._stale, rest = self._view.split(lambda finding: finding.is_stale)
        self._changed, rest = rest.split(lambda finding: finding.evidence)
        # Only an entry that the client does not load has a title.
        self._unloaded, self._others = rest.split(lambda finding: finding.title)

    def sections(self, remark: str) -> Iterator[_Section]:
        impact = self._impact
        yield _Section(f"### {self._headline()}")
        if remark:
            yield _Section(remark)
        if not (self._view or impact.removes_all_memory):
            verified = "" if self._is_change else f"; {what_is_verified(self._repo)}"
            yield _Section(f"Checked {what_was_read(self._repo)}{verified}.")
        yield self._budgets()
        yield self._overflow()
        yield self._stale_references()
        yield self._other_findings()
        yield self._changed_evidence()
        confirmed = [f"- {self._link(path)}: {much}" for path, much in impact.confirmed.items()]
        yield _Section("**Confirmed as true by this change:**\n", confirmed)
        if sizes := [f"{name} {self._growth(*both)} bytes" for name, *both in impact.context_sizes]:
            yield _Section(f"**In every conversation:** {'; '.join(sizes)}.")
        yield self._added_lines()
        yield self._fix()
        yield self._notes()
        yield self._related()
        turned_off = [f"- {what}" for what in impact.turned_off]
        yield _collapsed(f"🔕 This turns off {counted(len(turned_off), 'check')}", turned_off)
        # A run without news has not fetched the history that the older findings need.
        if impact.has_news or not self._report.not_checked:
            yield self._older_findings()
        yield _Section("**Not checked:**\n", [f"- {gap}" for gap in self._report.gaps])

    def next_step(self) -> str:
        """Returns the command that asks least of the reader, and the one for an agent."""
        if not self._view:
            return ""
        left = self._view.unfixable
        if not left:
            words, promise = ["fix"], "This fixes everything above."
        elif all(finding.remedy.action is Action.FOLD for finding in left):
            words = ["fix", "--fold"]
            promise = "This fixes everything above, and makes room in the index."
        elif all(finding.suggestion for finding in left):
            words = ["fix", "--suggested"]
            promise = "This follows the likely moves as well as the sure ones; read its edits."
        else:
            words = ["review"]
            promise = "This goes through the findings, with one key for each decision."
        where = "on this branch" if self._is_change else "in a clone"
        paragraphs = [
            "#### Next step",
            f"{promise} Run it {where}, and commit the result.",
            self._script(*words),
        ]
        if left:
            command = "verify" if all(finding.evidence for finding in left) else "check"
            paragraphs += [
                "🤖 Or tell your coding agent to run this and follow the prompt that it prints:",
                self._script(command, "--format", "prompt"),
            ]
        return "\n" + "\n\n".join(paragraphs) + "\n"

    def _headline(self) -> str:
        """Returns the first line, which is all that many reviewers read."""
        impact = self._impact
        sign = _SIGNS[self._view.first.severity] if self._view else None
        if not self._is_change:
            return f"{sign or '✅'} Memory: {counted(len(self._view), 'finding')}"
        if harms := list(self._harms()):
            return f"{sign or _SIGNS['warning']} Memory: this change {listed(harms)}"
        if impact.added_lines:
            lines = counted(len(impact.added_lines), "line")
            text = f"📝 Memory: this change adds {lines} to what agents always load"
        elif self._report.not_checked:
            text = "✅ Memory: no new findings in what could be checked"
        else:
            text = "✅ Memory: all clear"
        return f"{text}; notes {self._note_counts()}" if impact.notes else text

    def _harms(self) -> Iterator[str]:
        if self._impact.removes_all_memory:
            yield "removes all memory"
        if self._unloaded:
            yield f"pushes {counted(len(self._unloaded), 'entry', 'entries')} beyond the load limit"
        if paths := self._stale.paths:
            yield f"makes {counted(len(paths), self._noun_for(paths))} stale"
        if self._others:
            yield f"brings {counted(len(self._others), 'finding')}"
        if self._changed:
            yield f"edits the evidence for {counted(len(self._changed), 'statement')}"
        if self._impact.turned_off:
            yield f"turns off {counted(len(self._impact.turned_off), 'check')}"

    def _budgets(self) -> _Section:
        rows = []
        for store, before, after in self._impact.budgets:
            lines = self._growth(before.lines if before else 0, after.lines)
            units = self._growth(before.units if before else 0, after.units)
            row = _table_row(
                self._link(store.index_path, text=store.path or "."),
                f"{lines} of {after.budget.lines:,}",
                f"{units} of {after.budget.units:,}",
                f"`{bar(after.share)}` {after.percent}%",
            )
            rows.append(row)
        return _Section("| Store | Lines | Characters | Budget |\n|---|--:|--:|---|", rows)

    def _overflow(self) -> _Section:
        stores = dict.fromkeys(quoted(entry.store or ".") for entry in self._unloaded)
        where = listed_up_to(_MOST_PLACES, list(stores))
        opening = f"**Beyond the load limit** in {where}, so the agent will not see them:\n"
        rows = [f"- {self._link(entry.path, entry.line, entry.title)}" for entry in self._unloaded]
        return _Section(opening, rows, f"\n{_FOLD}")

    def _stale_references(self) -> _Section:
        noun = self._noun_for(self._stale.paths)
        title = f"{noun.title()}s that this makes stale" if self._is_change else f"Stale {noun}s"
        rows = [
            _table_row(self._cause(mentions), self._mentions(mentions), _fixability(mentions))
            for mentions in self._stale.with_successors().by_cause_or_move()
        ]
        header = "| What happened | Mentioned in | Fixable |\n|---|---|---|"
        return _Section(f"#### {title}\n\n{header}", rows)

    def _cause(self, mentions: ReportView) -> str:
        first = min(mentions, key=lambda finding: len(finding.source))  # A folder, if one is named.
        text, commit = described(first), first.commit
        others = len({finding.source for finding in mentions}) - 1
        if others and (move := moved_folder(first)):
            old, new = map(quoted, move)
            text += f"<br>With it, {counted(others, 'more path')} moved from {old} to {new}"
        # The author knows the commits of their own change.
        if commit and (not self._is_change or self._repo.history.is_in_base(commit.id)):
            text += f"<br>{commit.date}: {quoted(commit.subject, _LONGEST_SUBJECT)}"
        return text

    def _mentions(self, mentions: ReportView) -> str:
        """Returns the first sentences, and links to the other places."""
        shown, rest = mentions.cut(_MOST_SENTENCES)
        lines = []
        for finding in shown:
            line = self._place(finding)
            if finding.further_lines:
                line += f" and {counted(len(finding.further_lines), 'more line')}"
            if finding.is_only_likely:
                line += " (likely stale)"
            if finding.excerpt:
                line += f": {quoted(finding.excerpt.text, _LONGEST_SENTENCE)}"
            lines.append(line)
        if rest:
            lines.append(f"Also {self._places(rest)}")
        return "<br>".join(lines)

    def _other_findings(self) -> _Section:
        title = "new findings" if self._is_change else "findings"
        if self._stale or self._unloaded:
            title = f"other {title}"
        rows = []
        for alike in self._others.by_cause():
            first = alike.first
            row = f"- {_SIGNS[first.severity]} {self._places(alike)} **{first.rule}**: "
            rows.append(row + first.message + (f"<br>Help: {first.help}" if first.help else ""))
        return _Section(f"#### {title.capitalize()}\n", rows)

    def _changed_evidence(self) -> _Section:
        shown, rest = self._changed.cut(_MOST_SENTENCES)
        rows = [
            f"- {self._mentions(ReportView([finding], self._repo))}\n"
            + indent(evidence_block(finding), "  ")
            for finding in shown
        ]
        if rest:
            rows.append(f"- Also {self._places(rest)}")
        return _Section("#### Still true? The code that these cite has changed\n", rows)

    def _added_lines(self) -> _Section:
        rows = [
            f"- {self._link(path, number, f'{path}:{number}')}: {quoted(text, _LONGEST_LINE)}"
            for path, number, text in self._impact.added_lines
        ]
        return _Section("#### Lines added to what always loads\n", rows)

    def _fix(self) -> _Section:
        lines = [
            "\t".join(map(printable, line.removesuffix("\r").split("\t")))
            for line in self._impact.fix_diff.split("\n")[:-1]
        ]
        fence = fence_for("\n".join(lines))
        paragraphs = ["<details><summary>🔧 What <code>memguard fix</code> would change</summary>"]
        # Where there are findings, the next step has the one command to run.
        if not self._view:
            paragraphs.append(self._script("fix"))
        return _Section("\n\n".join([*paragraphs, f"{fence}diff"]), lines, fence, "\n</details>")

    def _notes(self) -> _Section:
        rows = []
        for verb, note, old_path in self._impact.notes:
            name = quoted(note.path) if verb == "removed" else self._link(note.path)
            origin = f" from {quoted(old_path)}" if old_path else ""
            description = quoted(note.description, 300) if note.description else "no description"
            rows.append(f"- **{verb}** {name}{origin}: {description}")
        return _collapsed(f"Notes {self._note_counts()}", rows)

    def _note_counts(self) -> str:
        counts = Counter(change.verb for change in self._impact.notes)
        return ", ".join(f"{verb}: {count:,}" for verb, count in counts.items())

    def _related(self) -> _Section:
        related = self._impact.related
        rows = [
            f"- {self._link(document)} names {listed_up_to(_MOST_FILES, [*map(quoted, paths)])}"
            for document, paths in related.items()
        ]
        noun = self._noun_for(list(related))
        documents = counted(len(related), f"{noun} mentions", f"{noun}s mention")
        return _collapsed(f"{documents} code that you changed", rows)

    def _older_findings(self) -> _Section:
        counts = Counter(finding.rule for finding in self._report.older)
        rows = [f"- {count:,} × `{rule}`" for rule, count in counts.items()]
        return _collapsed(f"{counted(counts.total(), 'older finding')}, not from this change", rows)

    def _noun_for(self, paths: list[str]) -> str:
        """Returns what to call some documents: an instruction file is no note."""
        return "note" if self._repo.other_kinds.keys().isdisjoint(paths) else "file"

    def _growth(self, before: int, after: int) -> str:
        return f"{before:,} → **{after:,}**" if self._is_change else f"**{after:,}**"

    def _script(self, *words: str) -> str:
        return fenced(self._context.script(self._context.command(self._repo.scope, *words)), "sh")

    def _places(self, view: ReportView) -> str:
        return listed_up_to(_MOST_PLACES, [self._place(finding) for finding in view])

    def _place(self, finding: Finding) -> str:
        """Links a finding's line. Where there is one store, its folder goes without saying."""
        name = finding.path
        if len(self._repo.stores) == 1 and finding.store and self._context.files_url:
            name = name.removeprefix(f"{finding.store}/")
        if finding.line:
            name += f":{finding.line}"
        return self._link(finding.path, finding.line, name)

    def _link(self, path: str, line: int | None = None, text: str = "") -> str:
        label = quoted(text or path)
        if not self._context.files_url or mask(path) != path:
            return label
        anchor = f"?plain=1#L{line}" if line else ""
        return f"[{label}]({self._context.files_url}{quote(for_git(path))}{anchor})"


def _fixability(mentions: ReportView) -> str:
    """Says whether `fix` rewrites the mentions, or why it leaves the first that it does not."""
    if not mentions.unfixable:
        return "Yes"
    left = mentions.unfixable.first
    if left.suggestion:
        verdict = f"With `--suggested`, as {left.declined}"
    else:
        verdict = f"No: {left.declined or 'it needs rewording'}"
    if fixable := mentions.fixable:
        return f"Yes for {len(fixable):,} of {len(mentions):,}<br>{verdict}"
    return verdict


def _collapsed(summary: str, rows: list[str]) -> _Section:
    """Returns a folded section. A code span is no protection in `summary`: use only our words."""
    return _Section(f"<details><summary>{summary}</summary>\n", rows, ending="\n</details>")


def _table_row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
