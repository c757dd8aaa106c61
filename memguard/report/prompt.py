"""A brief for a coding agent that has the repository and nothing else."""

from collections import Counter
from collections.abc import Iterator, Sequence

from memguard.basics.findings import Finding
from memguard.display.quoting import counted, fenced, listed, size_in_bytes
from memguard.engine.report import Report
from memguard.report.brief import instructions
from memguard.report.brief.related_items import related_items, related_mentions
from memguard.report.brief.room import Item, Section, fill
from memguard.report.brief.stale_items import stale_items
from memguard.report.brief.wording import place_of, sentence_of, some_paths
from memguard.report.condensing import one_for_each_index
from memguard.report.impact import Impact
from memguard.report.priority import by_cost
from memguard.report.venue import Venue

# Claude Code cuts the output of a command at 30,000 characters.
BRIEF_BYTES = 28_000
_MOST_FILES_NAMED = 5
_MOST_GAPS = 5
_ROOM_FOR_WHAT_IS_LEFT_OUT = 2_600  # In bytes, apart from its command.


def render(report: Report, venue: Venue | None = None, options: Sequence[str] = ()) -> str:
    """`options` are those of `check` that chose the findings, such as `--advice`."""
    return compose(Impact(report), venue or Venue(), options)


def compose(
    impact: Impact, venue: Venue, options: Sequence[str] = (), limit: int = BRIEF_BYTES
) -> str:
    return _Brief(impact, venue, options).text(limit)


class _Brief:
    def __init__(self, impact: Impact, venue: Venue, options: Sequence[str]) -> None:
        self._report = impact.report
        self._facts = impact.report.facts
        self._venue = venue
        self._options = options
        self._findings = by_cost(one_for_each_index(self._report.current, self._facts))
        self._stale = [finding for finding in self._findings if finding.is_stale]
        self._related = related_mentions(impact)

    def text(self, limit: int) -> str:
        if not (self._findings or self._related):
            return _joined([instructions.NOTHING_TO_DO, *self._gaps()])
        opening, ending = _joined(list(self._opening())), _joined(list(self._ending()))
        again = self._script("check", "--format", "prompt", *self._options)
        room = limit - size_in_bytes(opening + ending + again) - _ROOM_FOR_WHAT_IS_LEFT_OUT
        sections = self._sections()
        fill(sections, room)
        body = "".join(section.text for section in sections)
        return f"{opening}{body}\n{self._left_out(sections, again)}{ending}"

    def _sections(self) -> list[Section]:
        others = [finding for finding in self._findings if not finding.is_stale]
        errors = [finding for finding in others if finding.severity == "error"]
        lesser = [finding for finding in others if finding.severity != "error"]
        return [
            Section(_other_items("## Errors", errors)),
            Section(stale_items(self._facts, self._stale)),
            Section(_other_items("## Other findings", lesser)),
            Section(related_items(self._facts, self._related)),
        ]

    def _opening(self) -> Iterator[str]:
        yield instructions.OPENING.format(counts=self._counts())
        if rules := sorted({finding.rule for finding in self._findings if finding.fixable}):
            # Without them, `fix` would also tidy notes that have no finding.
            options = [word for rule in rules for word in ("--rule", rule)]
            yield instructions.FIX_FIRST
            yield self._script("fix", *options)
        if self._stale:
            choices = [instructions.CHOICES]
            if any(finding.store for finding in self._stale):
                choices.append(instructions.RETIRE.format(memguard=self._venue.memguard))
            yield "\n".join(choices)
            yield instructions.NEVER

    def _counts(self) -> str:
        counts = []
        others = len(self._findings) - len(self._stale)
        if self._stale:
            counts.append(counted(len(self._stale), "stale reference"))
        if others:
            counts.append(counted(others, "other finding" if self._stale else "finding"))
        if self._related:
            documents = {place.path for places in self._related.values() for place in places}
            counts.append(f"{counted(len(documents), 'note')} to read against the change")
        return listed(counts)

    def _ending(self) -> Iterator[str]:
        yield instructions.VERIFY
        yield self._script("check", "--strict", "--verbose", *self._options)
        if not self._facts.documents_by_path.keys().isdisjoint(self._facts.scope.named):
            yield "Leave out of it the path of a note that you have retired."
        yield from self._gaps()
        yield instructions.CLOSING

    def _gaps(self) -> list[str]:
        gaps = self._report.gaps[:_MOST_GAPS]
        return [f"Not checked: {'; '.join(gaps)}."] if gaps else []

    def _left_out(self, sections: list[Section], again: str) -> str:
        places = [*self._findings, *(place for own in self._related.values() for place in own)]
        left = Counter(place.path for place in places)
        left -= Counter(path for section in sections for path in section.paths)
        if not left:
            return ""
        files = some_paths([path for path, _ in left.most_common()], _MOST_FILES_NAMED)
        paragraph = (
            f"For lack of room this brief leaves out {left.total():,} of {len(places):,} items, "
            f"in {files}. When you have dealt with those above, this prints the next brief. "
            "Give it a file as its only path to get the items of that file."
        )
        return _joined(["## Left out", paragraph, again]) + "\n"

    def _script(self, *words: str) -> str:
        command = self._venue.command(self._facts.scope, *words)
        return fenced(self._venue.script(command), "sh")


def _other_items(heading: str, findings: list[Finding]) -> Iterator[Item]:
    """By rule. Findings with the same help stand together, under it."""
    groups: dict[str, dict[str, list[Finding]]] = {}
    for finding in findings:
        groups.setdefault(finding.rule, {}).setdefault(finding.help, []).append(finding)
    opening = f"{heading}\n\n`memguard explain RULE` gives a rule's reasons, with examples."
    for rule, by_help in groups.items():
        for remedy, own in by_help.items():
            under = (opening, f"### {rule}", f"Help: {remedy}" if remedy else "No help is given.")
            for finding in own:
                yield Item(under, _other_row(finding), finding.path)


def _other_row(finding: Finding) -> str:
    row = f"- {place_of(finding)}: {finding.message}"
    if finding.fixable:
        return f"{row} (`fix` mends it)"
    if finding.excerpt and finding.excerpt.text != "---":
        return f"{row}. It says {sentence_of(finding)}"
    return row


def _joined(paragraphs: list[str]) -> str:
    return "\n\n".join(paragraphs) + "\n"
