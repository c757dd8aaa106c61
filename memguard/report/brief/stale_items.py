"""The brief's stale references: by commit, then by the thing that went, then by mention."""

import posixpath
from collections.abc import Iterator

from memguard.basics.findings import Cause, Finding
from memguard.display.quoting import listed, printable, quoted
from memguard.memory.facts import Facts
from memguard.memory.suppression import how_to_silence
from memguard.repo.commit_contents import ChangeContents, CommitContents
from memguard.report.brief.evidence import Evidence, Passage
from memguard.report.brief.file_diff import as_block
from memguard.report.brief.room import Item
from memguard.report.brief.wording import mention_row, some_paths
from memguard.report.causes import by_commit
from memguard.secrets.scan import mask

_HEADING = "## Stale references"
_USUAL_WAY_TO_KEEP = "mark the line"  # The instructions explain it once for all.
_LONGEST_MESSAGE = 600
_MOST_ADDED_FILES = 6
_MOST_OTHER_LINES = 20


def stale_items(facts: Facts, findings: list[Finding]) -> Iterator[Item]:
    """One item for each finding."""
    misspelt = [finding for finding in findings if _is_misspelt(facts, finding)]
    groups = by_commit(finding for finding in findings if not _is_misspelt(facts, finding))
    # What `fix` mends needs no reader, so it is the first to be left out.
    groups.sort(key=lambda group: all(finding.fixable for finding in group.findings))
    for commit, own in groups:
        yield from _Commit(facts, commit, own).items()
    for mentions in _by_thing(misspelt):
        under = (_HEADING, "### Misspelt paths", _title(mentions[0]))
        for finding in mentions:
            yield Item(under, _row(facts, finding), finding.path)


class _Commit:
    def __init__(self, facts: Facts, commit: Cause | None, findings: list[Finding]) -> None:
        self._facts = facts
        self._commit = commit
        self._findings = findings
        git, history = facts.snapshot.git, facts.history
        if commit and git:
            self._evidence = Evidence(facts, CommitContents(git, commit.id))
        else:
            change = history.changed_since(history.before_pending)
            self._evidence = Evidence(facts, ChangeContents(change))
        self._shown: set[tuple[str, str]] = set()  # The path and text of each line that was shown.

    def items(self) -> Iterator[Item]:
        opening = self._opening()
        for mentions in _by_thing(self._findings):
            thing = "\n\n".join([_title(mentions[0]), *self._what_shows_it(mentions[0])])
            for finding in mentions:
                yield Item((_HEADING, opening, thing), _row(self._facts, finding), finding.path)

    def _opening(self) -> str:
        if self._commit is None:
            paragraphs = ["### The change that is not committed yet"]
        else:
            subject = quoted(self._commit.subject, 200)
            paragraphs = [f"### Commit {self._commit.label} of {self._commit.date}: {subject}"]
        if all(finding.fixable for finding in self._findings):
            return paragraphs[0]
        if body := _without_trailers(self._evidence.contents.message_body()):
            paragraphs.append(f"Its message goes on: {quoted(body, _LONGEST_MESSAGE)}")
        paragraphs += self._what_it_added()
        if self._evidence.lacks_some_files:
            paragraphs.append("This clone lacks some of its files, so their lines are not shown.")
        return "\n\n".join(paragraphs)

    def _what_it_added(self) -> Iterator[str]:
        """What took the place of a deleted file is most often near it."""
        gone = [
            finding.source
            for finding in self._findings
            if not finding.successor and not self._facts.snapshot.exists(finding.source)
        ]
        if not gone:
            return
        contents = self._evidence.contents
        for verb, paths in (("added", contents.added), ("edited", contents.edited)):
            others = [path for path in paths if not self._evidence.is_memory(path)]
            if others:
                others.sort(key=lambda path: -_closeness(path, gone))
                adds_none = "added no file, and " if verb == "edited" else ""
                yield f"It {adds_none}{verb} {some_paths(others, _MOST_ADDED_FILES)}."
                return

    def _what_shows_it(self, finding: Finding) -> Iterator[str]:
        evidence = self._evidence
        if finding.rule == "stale-path":
            if not finding.successor and (use := evidence.use(finding)):
                yield from self._shown_once(use, "A file that used it")
            return
        declaration = evidence.declaration(finding)
        if declaration is None:
            gap = evidence.diff_of(finding.source).gap or "no removed line spells the name"
            yield f"No lines of {quoted(finding.source)} are shown: {printable(gap)}."
        else:
            yield from self._shown_once(declaration, "Its file")
        if finding.rule == "stale-value":
            return
        if declaration and declaration.new_name:
            yield f"Its likely successor is {quoted(declaration.new_name)}."
        elif (use := evidence.use(finding)) and use.hunk.added:
            yield from self._shown_once(use, "A file that used it")

    def _shown_once(self, passage: Passage, role: str) -> Iterator[str]:
        path, lines = passage.diff.path, passage.lines
        if (path, passage.removed_line) in self._shown:
            yield f"The lines of {quoted(path)} above show it."
            return
        self._shown.update((path, line) for line in lines)
        yield f"{role}, {quoted(path)}:\n{as_block(lines)}"


def _is_misspelt(facts: Facts, finding: Finding) -> bool:
    return finding.rule == "stale-path" and facts.snapshot.exists(finding.source)


def _by_thing(findings: list[Finding]) -> list[list[Finding]]:
    """The mentions of each thing, however they spell it."""
    things: dict[tuple[str, ...], list[Finding]] = {}
    for finding in findings:
        name = "" if finding.rule == "stale-path" else finding.subject
        things.setdefault((finding.source, name, finding.happened), []).append(finding)
    return list(things.values())


def _title(finding: Finding) -> str:
    reference = finding.reference or ""
    name = quoted(reference)
    is_spelt_out = finding.source == reference.removeprefix("./").rstrip("/")
    if (
        finding.rule == "stale-path"
        and not is_spelt_out
        and quoted(finding.source) not in finding.happened
    ):
        name = quoted(finding.source, 400)
    return f"#### {finding.rule}: {name} {finding.happened}"


def _row(facts: Facts, finding: Finding) -> str:
    remarks = []
    # A path has a finding of its own for each line.
    if finding.other_lines and finding.rule != "stale-path":
        numbers = [str(line) for line in finding.other_lines[:_MOST_OTHER_LINES]]
        if len(finding.other_lines) > len(numbers):
            numbers.append("more")
        remarks.append(f"also on {'line' if len(numbers) == 1 else 'lines'} {listed(numbers)}")
    if finding.fixable:
        remarks.append("`fix` mends it")
    elif finding.declined:
        remarks.append(f"`fix` leaves it, as {finding.declined}")
    if finding.is_only_likely:
        remarks.append("only likely")
    way = how_to_silence(finding.rule, facts.documents_by_path[finding.path], finding.line or 1)
    if not (finding.fixable or way.startswith(_USUAL_WAY_TO_KEEP)):
        remarks.append(f"to keep it, {way}")
    row = mention_row(finding)
    return f"{row} ({'; '.join(remarks)})" if remarks else row


def _without_trailers(body: str) -> str:
    """The message on one line, less lines such as `Signed-off-by:`."""
    # Some secrets are known only by the lines around them.
    lines = [line for line in mask(body).splitlines() if "-by: " not in line.lower()]
    return " ".join(" ".join(lines).split())


def _closeness(path: str, others: list[str]) -> int:
    """How many folders from the top a file shares with the nearest of the others."""
    shared = (posixpath.commonpath([path, other]) for other in others)
    return max(len(folder.split("/")) if folder else 0 for folder in shared)
