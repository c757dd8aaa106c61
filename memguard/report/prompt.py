"""A brief for a coding agent that has the repository and nothing else."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, tee

from memguard.display.quoting import counted, fenced, listed, size_in_bytes
from memguard.engine.report import Report
from memguard.report.brief import instructions
from memguard.report.brief.other_items import other_items
from memguard.report.brief.related_items import related_items, related_mentions
from memguard.report.brief.room import Item, Section, filled
from memguard.report.brief.stale_items import stale_items
from memguard.report.brief.wording import some_paths
from memguard.report.condensing import one_for_each_index
from memguard.report.impact import Impact
from memguard.report.priority import by_cost
from memguard.report.venue import RenderContext

# Claude Code cuts the output of a command at 30,000 characters.
BRIEF_BYTES = 28_000
_MOST_FILES_NAMED = 5
_MOST_GAPS = 5
_ROOM_FOR_NAMES = 400  # In bytes, as is the next.
_ROOM_FOR_WHAT_IS_LEFT_OUT = _ROOM_FOR_NAMES + 400


def render(report: Report, venue: RenderContext | None = None, options: Sequence[str] = ()) -> str:
    """`options` are those of `check` that chose the findings, such as `--advice`."""
    return compose(Impact(report), venue or RenderContext(), options)


def compose(
    impact: Impact, venue: RenderContext, options: Sequence[str] = (), limit: int = BRIEF_BYTES
) -> str:
    return _Brief(impact, venue, options).text(limit)


class _Brief:
    def __init__(self, impact: Impact, venue: RenderContext, options: Sequence[str]) -> None:
        self._report = impact.report
        self._repo = impact.report.repo
        self._venue = venue
        self._options = options
        self._findings = by_cost(one_for_each_index(self._report.current, self._repo))
        self._stale = [finding for finding in self._findings if finding.is_stale]
        self._others = [finding for finding in self._findings if not finding.is_stale]
        self._related = related_mentions(impact)

    def text(self, limit: int) -> str:
        if not (self._findings or self._related):
            return _joined([instructions.NOTHING_TO_DO, *self._gaps()])
        opening, ending = _joined(list(self._opening())), _joined(list(self._ending()))
        again = self._script("check", "--format", "prompt", *self._options)
        room = limit - size_in_bytes(opening + ending + again) - _ROOM_FOR_WHAT_IS_LEFT_OUT
        sections = self._sections(room)
        body = "".join(section.text for section in sections)
        return f"{opening}{body}\n{self._left_out(sections, again)}{ending}"

    def _sections(self, room: int) -> list[Section]:
        """If not everything fits, what `fix` mends gives way to what needs a reader."""
        errors = [finding for finding in self._others if finding.severity == "error"]
        lesser = [finding for finding in self._others if finding.severity != "error"]
        lists = [
            tee(other_items("## Errors", errors)),
            tee(stale_items(self._repo, self._stale)),
            tee(other_items("## Other findings", lesser)),
            tee(related_items(self._repo, self._related)),
        ]
        sections = filled([items for items, _ in lists], room)
        if all(section.is_whole for section in sections):
            return sections
        if all(finding.fixable for finding in self._findings):
            return sections
        return filled([filter(_needs_a_reader, items) for _, items in lists], room)

    def _opening(self) -> Iterator[str]:
        yield instructions.OPENING.format(counts=self._counts())
        if rules := sorted({finding.rule for finding in self._findings if finding.fixable}):
            # Without them, `fix` would also tidy notes that have no finding.
            options = [word for rule in rules for word in ("--rule", rule)]
            yield instructions.FIX_FIRST
            yield self._script("fix", *options)
        if not all(finding.fixable for finding in self._stale):
            choices = [instructions.CHOICES]
            if any(finding.store for finding in self._stale):
                choices.append(instructions.RETIRE.format(memguard=self._venue.memguard))
            yield "\n".join(choices)
            yield instructions.NEVER
        if not all(finding.fixable for finding in self._others):
            yield instructions.OTHERS.format(memguard=self._venue.memguard)
        if any(finding.advises("fix --fold") for finding in self._others):
            yield instructions.FOLD

    def _counts(self) -> str:
        counts = []
        if self._stale:
            counts.append(counted(len(self._stale), "stale reference"))
        if self._others:
            counts.append(counted(len(self._others), "other finding" if self._stale else "finding"))
        if self._related:
            documents = {place.path for place in chain(*self._related.values())}
            counts.append(f"{counted(len(documents), 'note')} to read against the change")
        return listed(counts)

    def _ending(self) -> Iterator[str]:
        yield instructions.VERIFY
        yield self._script("check", "--strict", "--verbose", *self._options)
        if not self._repo.documents_by_path.keys().isdisjoint(self._repo.scope.named):
            yield "Leave out of it the path of a note that you have retired."
        yield from self._gaps()
        yield instructions.CLOSING

    def _gaps(self) -> list[str]:
        gaps = self._report.gaps[:_MOST_GAPS]
        return [f"Not checked: {'; '.join(gaps)}."] if gaps else []

    def _left_out(self, sections: list[Section], again: str) -> str:
        places = [*self._findings, *chain(*self._related.values())]
        taken = {finding for section in sections for finding in section.taken}
        left = [place for place in places if place not in taken]
        if not left:
            return ""
        paths = Counter(place.path for place in left if not place.fixable)
        text = f"For lack of room, this brief leaves out {len(left):,} of {len(places):,} items."
        if mended := len(left) - paths.total():
            text += f" The `fix` command at the top mends {mended:,} of them."
        if not paths:
            return _joined(["## Left out", text]) + "\n"
        names = some_paths([path for path, _ in paths.most_common()], _MOST_FILES_NAMED)
        if size_in_bytes(names) <= _ROOM_FOR_NAMES:
            text += f" {'The others' if mended else 'They'} are in {names}."
        return _joined(["## Left out", f"{text} {instructions.NEXT_BRIEF}", again]) + "\n"

    def _script(self, *words: str) -> str:
        command = self._venue.command(self._repo.scope, *words)
        return fenced(self._venue.script(command), "sh")


def _needs_a_reader(item: Item) -> bool:
    return not item.finding.fixable


def _joined(paragraphs: list[str]) -> str:
    return "\n\n".join(paragraphs) + "\n"
