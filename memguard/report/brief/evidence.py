"""Picks the lines of a commit that show what became of a path, a name or a value."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from memguard.basics.findings import Finding
from memguard.basics.places import is_markdown
from memguard.memory.facts import Facts
from memguard.repo.commit_contents import Contents, Versions
from memguard.report.brief.file_diff import FileDiff, Hunk, shortened
from memguard.stale.boilerplate import is_a_stock_name
from memguard.stale.source import is_code, is_our_folder, keeps_names_alive
from memguard.stale.values.versions import PACKAGE_MARK

_MOST_FILES_SEARCHED = 200
_MOST_FILES_COMPARED = 3
_MOST_REMOVALS_WEIGHED = 20
_NAME = re.compile(r"[\w:.-]*\w")
_COMMENT = re.compile(r"\s*(?:#|//|/\*|\*|--\s)")


class Passage(NamedTuple):
    diff: FileDiff
    hunk: Hunk
    line: int  # The removed line that has the word.
    word: str

    @property
    def lines(self) -> list[str]:
        return self.diff.passage(self.hunk, self.line, self.word)

    @property
    def removed_line(self) -> str:
        """The line that has the word, as `lines` shows it."""
        return "-" + shortened(self.diff.old[self.line], self.word)

    @property
    def new_name(self) -> str:
        """The name that stands in the word's place, in a line that is otherwise the same."""
        counterpart = self.diff.counterpart(self.hunk, self.line)
        if counterpart is None:
            return ""
        before, _, after = self.diff.old[self.line].strip().partition(self.word)
        new_line = self.diff.new[counterpart].strip()
        if not (new_line.startswith(before) and new_line.endswith(after)):
            return ""
        name = new_line.removeprefix(before).removesuffix(after)
        if not _NAME.fullmatch(name):
            return ""
        # A name that the file has no more often than before is a neighbour, which only moved.
        old, new = "\n".join(self.diff.old), "\n".join(self.diff.new)
        return name if len(_whole(name).findall(new)) > len(_whole(name).findall(old)) else ""


class Evidence:
    """Of one commit, or of what is not committed."""

    def __init__(self, facts: Facts, contents: Contents) -> None:
        self.contents = contents
        self._facts = facts
        self._diffs: dict[str, FileDiff] = {}

    def diff_of(self, path: str) -> FileDiff:
        if path not in self._diffs:
            versions = self._edited.get(path) or next(self.contents.versions([path]), None)
            unknown = Versions(path, gap="this clone has no diff of it in that commit")
            self._diffs[path] = FileDiff(versions or unknown)
        return self._diffs[path]

    def declaration(self, finding: Finding) -> Passage | None:
        """Where the file that declared a name or a value lost it."""
        passages = _passages(self.diff_of(finding.source), _pattern_for(finding))
        return min(passages, key=_rank_as_a_declaration, default=None)

    def use(self, finding: Finding) -> Passage | None:
        """Where another file stopped using the thing, which shows what it uses instead."""
        pattern = _pattern_for(finding)
        losers = [
            path
            for path, versions in self._edited.items()
            if path != finding.source and _loses(versions, pattern)
        ]
        passages = [
            passage
            for path in losers[:_MOST_FILES_COMPARED]
            for passage in _passages(self.diff_of(path), pattern)
        ]
        return min(passages, key=_rank_as_a_use, default=None)

    @property
    def lacks_some_files(self) -> bool:
        return any("lacks" in versions.gap for versions in self._edited.values())

    def is_memory(self, path: str) -> bool:
        return path in self._facts.other_kinds or self._facts.is_place_of_a_note(path)

    @cached_property
    def _edited(self) -> dict[str, Versions]:
        """The edited files that may tell something, with code first."""
        paths = filter(self._may_tell, self.contents.edited)
        searched = sorted(paths, key=lambda path: not is_code(path))[:_MOST_FILES_SEARCHED]
        return {versions.path: versions for versions in self.contents.versions(searched)}

    def _may_tell(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        if name.startswith(".env") or self.is_memory(path) or not is_our_folder(folder):
            return False
        return keeps_names_alive(path) or is_markdown(path)


def _pattern_for(finding: Finding) -> re.Pattern[str]:
    """How source files spell the thing."""
    match finding.rule:
        case "stale-path":
            return _pattern_for_a_path(finding.source)
        case "stale-command":
            return _whole(finding.subject.rpartition(" ")[2])
        case "stale-value":
            key = finding.subject.partition(" ")[0]
            if key.startswith(PACKAGE_MARK):
                return re.compile(re.escape(key.removeprefix(PACKAGE_MARK)), re.IGNORECASE)
            return _whole(key)
        case _:
            # A flag may be declared without its dashes.
            return _whole(finding.subject.lstrip("-"))


def _pattern_for_a_path(path: str) -> re.Pattern[str]:
    """An import leaves the extension out, and names an `index.ts` by its folder."""
    folder, name = posixpath.split(path)
    if is_a_stock_name(path) and folder:
        name = posixpath.basename(folder)
    stem = re.escape(posixpath.splitext(name)[0])
    spellings = [
        rf"(?<=/){stem}(?![\w-])",
        rf"(?:(?<=from )|(?<=import )|(?<=\.)){stem}(?= import|;?$)",
    ]
    if "." in name:
        spellings.append(rf"(?<![\w-]){re.escape(name)}\b")
    return re.compile("|".join(spellings), re.MULTILINE)


def _whole(word: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(word)}(?![\w-]|:\w)")


def _loses(versions: Versions, pattern: re.Pattern[str]) -> bool:
    before = len(pattern.findall(versions.old.decode(errors="replace")))
    return before > 0 and before > len(pattern.findall(versions.new.decode(errors="replace")))


def _passages(diff: FileDiff, pattern: re.Pattern[str]) -> Iterator[Passage]:
    for count, (hunk, line, word) in enumerate(diff.removals_of(pattern)):
        if count == _MOST_REMOVALS_WEIGHED:
            return
        yield Passage(diff, hunk, line, word)


def _rank_as_a_declaration(passage: Passage) -> tuple[bool, int]:
    """A declaration is no comment, and is indented less than the uses."""
    line = passage.diff.old[passage.line]
    return bool(_COMMENT.match(line)), len(line) - len(line.lstrip())


def _rank_as_a_use(passage: Passage) -> tuple[bool, bool]:
    """A line that was reworded tells most, and one that only went tells least."""
    return passage.diff.counterpart(passage.hunk, passage.line) is None, not passage.hunk.added
