"""The brief's stale references: by commit, then by the thing that went, then by mention."""

import re
from collections.abc import Iterator

from memguard.display.quoting import listed, printable, quoted
from memguard.git.commit_contents import ChangeContents, CommitContents
from memguard.git.snapshot import folders_above, folders_of
from memguard.memory.repository import Repository
from memguard.memory.suppression import how_to_silence
from memguard.model import Cause, Finding
from memguard.report.brief.evidence import Evidence, Passage
from memguard.report.brief.file_diff import as_block
from memguard.report.brief.room import Item
from memguard.report.brief.spellings import plain_name
from memguard.report.brief.wording import LONGEST_PATH, mention_row, some_paths
from memguard.report.causes import by_commit
from memguard.secrets.scan import mask

_HEADING = "## Stale references"
_USUAL_WAY_TO_KEEP = "mark the line"  # The instructions explain it once for all.
_LONGEST_MESSAGE = 400
_MOST_FILES_NAMED = 5
_MOST_OTHER_LINES = 20
# A trailer such as `Signed-off-by:`, or the rule that GitHub puts above it.
_SAYS_NOTHING = re.compile(r"(?i)[a-z-]+-by: .*|-+")
_END_OF_SENTENCE = re.compile(r"(?<=\.)\s|\n(?=\n| *[-*] )")


def stale_items(repo: Repository, findings: list[Finding]) -> Iterator[Item]:
    """One item for each finding."""
    misspelt = [finding for finding in findings if _is_misspelt(repo, finding)]
    groups = by_commit(finding for finding in findings if not _is_misspelt(repo, finding))
    # What `fix` mends needs no reader, so it comes last.
    groups.sort(key=lambda group: all(finding.fixable for finding in group.findings))
    for commit, own in groups:
        yield from _Commit(repo, commit, own).items()
    for mentions in _by_thing(misspelt):
        under = (_HEADING, "### Misspelt paths", _title(mentions[0]))
        for finding in mentions:
            yield Item(under, _row(repo, finding), finding)


class _Commit:
    def __init__(self, repo: Repository, commit: Cause | None, findings: list[Finding]) -> None:
        self._repo = repo
        self._commit = commit
        self._findings = findings
        git, history = repo.snapshot.git, repo.history
        if commit and git:
            self._evidence = Evidence(repo, CommitContents(git, commit.id))
        else:
            change = history.changed_since(history.before_pending)
            self._evidence = Evidence(repo, ChangeContents(change))
        self._shown: set[tuple[str, str]] = set()  # The path and text of each line that was shown.

    def items(self) -> Iterator[Item]:
        opening = self._opening()
        for mentions in _by_thing(self._findings):
            first = mentions[0]
            about = self._about_a_path if first.rule == "stale-path" else self._about_a_name
            thing = "\n\n".join([_title(first), *about(first)])
            for finding in mentions:
                yield Item((_HEADING, opening, thing), _row(self._repo, finding), finding)

    def _opening(self) -> str:
        if self._commit is None and self._repo.change:
            paragraphs = ["### The change under review"]
        elif self._commit is None:
            paragraphs = ["### The change that is not committed yet"]
        else:
            subject = quoted(self._commit.subject, 200)
            paragraphs = [f"### Commit {self._commit.label} of {self._commit.date}: {subject}"]
        if all(finding.fixable for finding in self._findings):
            return paragraphs[0]
        paragraphs += self._what_it_said()
        paragraphs += self._what_it_added()
        if self._evidence.lacks_some_files:
            paragraphs.append("This clone lacks some of its files, so their lines are not shown.")
        return "\n\n".join(paragraphs)

    def _what_it_said(self) -> Iterator[str]:
        """Of a long message, the sentences that name what went, or else the opening."""
        # Some secrets are known only by the lines around them, so the whole is masked first.
        lines = mask(self._evidence.contents.message_body()).splitlines()
        body = "\n".join(line for line in lines if not _SAYS_NOTHING.fullmatch(line))
        if len(body) > _LONGEST_MESSAGE:
            names = {plain_name(finding) for finding in self._findings}
            sentences = _END_OF_SENTENCE.split(body)
            telling = [text for text in sentences if any(name in text for name in names)]
            body = " … ".join(telling) or body
        if body := " ".join(body.split()):
            yield f"From its message: {quoted(body, _LONGEST_MESSAGE)}"

    def _what_it_added(self) -> Iterator[str]:
        """What took the place of a deleted file is most often near it."""
        snapshot, contents = self._repo.snapshot, self._evidence.contents
        gone = {
            finding.source
            for finding in self._findings
            if not finding.successor
            and (finding.rule == "stale-path" or finding.source in contents.deleted)
        }
        if not gone:
            return
        near = folders_of(gone)
        for opening, paths in (("It added", contents.added), ("It edited", contents.edited)):
            others = [path for path in paths if not self._evidence.is_memory(path)]
            if others:
                others.sort(key=lambda path: (path not in snapshot.files, -_closeness(path, near)))
                yield f"{opening} {some_paths(others, _MOST_FILES_NAMED)}."
                return

    def _about_a_path(self, finding: Finding) -> Iterator[str]:
        if finding.successor:
            return
        if alike := self._evidence.files_like(finding.source):
            yield f"Its likely successor, by its name: {some_paths(alike, len(alike))}."
        elif (use := self._evidence.use(finding)) and use.shows_a_replacement:
            yield from self._shown_once(use, f"{quoted(use.diff.path)} used it:")

    def _about_a_name(self, finding: Finding) -> Iterator[str]:
        evidence = self._evidence
        declaration = evidence.declaration(finding)
        if declaration is None:
            gap = evidence.diff_of(finding.source).gap or "no removed line spells the name"
            yield f"No lines of that file are shown: {printable(gap)}."
        elif finding.source in evidence.contents.deleted:
            yield f"That file went too. It had {quoted(declaration.removed_line[1:])}"
        else:
            yield from self._shown_once(declaration)
        if finding.rule == "stale-value":
            return
        if declaration and declaration.new_name:
            is_kept = evidence.has_today(finding.source, declaration.new_name)
            caution = "" if is_kept else ", which has since left that file too"
            yield f"Its likely successor is {quoted(declaration.new_name)}{caution}."
            return
        if finding.rule == "stale-symbol" and (alike := evidence.names_like(finding.subject)):
            yield f"New names in the same commit that are like it: {', '.join(map(quoted, alike))}."
        if (use := evidence.use(finding)) and use.is_reworded:
            yield from self._shown_once(use, f"{quoted(use.diff.path)} used it:")

    def _shown_once(self, passage: Passage, lead_in: str = "") -> Iterator[str]:
        path, lines = passage.diff.path, passage.lines
        if (path, passage.removed_line) in self._shown:
            yield f"See the lines of {quoted(path)} above."
            return
        self._shown.update((path, line) for line in lines)
        yield f"{lead_in}\n{as_block(lines)}".lstrip()


def _is_misspelt(repo: Repository, finding: Finding) -> bool:
    return finding.rule == "stale-path" and repo.snapshot.exists(finding.source)


def _by_thing(findings: list[Finding]) -> list[list[Finding]]:
    """The mentions of each thing, however they spell it."""
    things: dict[tuple[str, ...], list[Finding]] = {}
    for finding in findings:
        name = "" if finding.rule == "stale-path" else finding.subject
        things.setdefault((finding.source, name, finding.happened), []).append(finding)
    return list(things.values())


def _title(finding: Finding) -> str:
    """A path goes by its full name, unless the rest of the title gives that."""
    name = quoted(finding.reference or "")
    if finding.rule == "stale-path" and quoted(finding.source) not in finding.happened:
        name = quoted(finding.source, LONGEST_PATH)
    return f"#### {finding.rule}: {name} {finding.happened}"


def _row(repo: Repository, finding: Finding) -> str:
    remarks = []
    if finding.further_lines:
        numbers = [str(line) for line in finding.further_lines[:_MOST_OTHER_LINES]]
        if len(finding.further_lines) > len(numbers):
            numbers.append("more")
        remarks.append(f"also on {'line' if len(numbers) == 1 else 'lines'} {listed(numbers)}")
    if finding.fixable:
        remarks.append("`fix` mends it")
    elif finding.declined:
        remarks.append(f"take care: {finding.declined}")
    elif finding.is_only_likely:
        remarks.append("less sure: it may be a record")
    way = how_to_silence(finding.rule, repo.documents_by_path[finding.path], finding.line or 1)
    if not (finding.fixable or way.startswith(_USUAL_WAY_TO_KEEP)):
        remarks.append(f"to keep it, {way}")
    row = mention_row(finding)
    return f"{row} ({'; '.join(remarks)})" if remarks else row


def _closeness(path: str, folders: set[str]) -> int:
    """How many of these folders a file is in."""
    return len(folders.intersection(folders_above(path)))
