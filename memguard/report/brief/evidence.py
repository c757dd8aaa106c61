"""Picks the lines of a commit that show what became of a path, a name or a value."""

import posixpath
import re
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from memguard.errors import UnreadableError
from memguard.git.commit_contents import LACKS_CONTENT, Contents, Versions
from memguard.memory.repository import Repository
from memguard.model import Finding
from memguard.places import is_markdown
from memguard.report.brief.file_diff import FileDiff, Hunk, cut_around
from memguard.report.brief.spellings import pattern_for, plain_name, stem_of, whole
from memguard.report.brief.withheld import may_hold_credentials
from memguard.stale.source import is_code, is_our_folder, keeps_names_alive, words_of
from memguard.system import for_git

_MOST_FILES_SEARCHED = 200
_MOST_FILES_COMPARED = 3
_MOST_REMOVALS_WEIGHED = 20
_MOST_LEADS = 3
_NAMES_ALIKE_FROM = 0.75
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
        return "-" + cut_around(self.diff.old[self.line], self.word)

    @property
    def is_reworded(self) -> bool:
        return self.diff.counterpart(self.hunk, self.line) is not None

    @property
    def shows_a_replacement(self) -> bool:
        """In prose, the lines that stand where others went are seldom about the same thing."""
        is_in_code = is_code(self.diff.path) and not self.is_a_comment
        return self.is_reworded or (is_in_code and bool(self.hunk.added))

    @property
    def is_a_comment(self) -> bool:
        return bool(_COMMENT.match(self.diff.old[self.line]))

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
        return name if len(whole(name).findall(new)) > len(whole(name).findall(old)) else ""


class Evidence:
    """Of one commit, or of what is not committed."""

    def __init__(self, repo: Repository, contents: Contents) -> None:
        self.contents = contents
        self._repo = repo
        self._diffs: dict[str, FileDiff] = {}

    def diff_of(self, path: str) -> FileDiff:
        if path not in self._diffs:
            versions = self._edited.get(path) or next(self.contents.versions([path]), None)
            unknown = Versions(path, gap="this clone has no diff of it in that commit")
            self._diffs[path] = FileDiff(versions or unknown)
        return self._diffs[path]

    def declaration(self, finding: Finding) -> Passage | None:
        """Where the file that declared a name or a value lost it."""
        passages = _passages(self.diff_of(finding.source), pattern_for(finding))
        return min(passages, key=_rank_as_a_declaration, default=None)

    def use(self, finding: Finding) -> Passage | None:
        """Where another file stopped using the thing, which shows what it uses instead."""
        name, pattern = for_git(plain_name(finding)), pattern_for(finding)
        losers = (
            path
            for path, versions in self._edited.items()
            if path != finding.source and name in versions.old and _loses(versions, pattern)
        )
        passages = [
            passage
            for path in islice(losers, _MOST_FILES_COMPARED)
            for passage in _passages(self.diff_of(path), pattern)
        ]
        return min(passages, key=_rank_as_a_use, default=None)

    def names_like(self, name: str) -> list[str]:
        """The names that the commit brings into the code, and that are much like this one."""
        return get_close_matches(name, self._new_words, _MOST_LEADS, _NAMES_ALIKE_FROM)

    def files_like(self, path: str) -> list[str]:
        """The files that the commit adds with the same stem, if they are still there."""
        stem, present = stem_of(path).casefold(), self._repo.snapshot.files
        added = self.contents.added
        alike = [file for file in added if stem_of(file).casefold() == stem and file in present]
        return alike[:_MOST_LEADS]

    def has_today(self, path: str, name: str) -> bool:
        """Return False only if the file is known to lack the name by now."""
        try:
            return name.encode() in (self._repo.snapshot.read(path) or b"")
        except UnreadableError:
            return True

    @property
    def lacks_some_files(self) -> bool:
        return any(versions.gap == LACKS_CONTENT for versions in self._edited.values())

    def is_memory(self, path: str) -> bool:
        return path in self._repo.other_kinds or self._repo.is_place_of_a_note(path)

    @cached_property
    def _edited(self) -> dict[str, Versions]:
        """The edited files that may tell something, with code first."""
        paths = filter(self._may_tell, self.contents.edited)
        searched = sorted(paths, key=lambda path: not is_code(path))[:_MOST_FILES_SEARCHED]
        return {versions.path: versions for versions in self.contents.versions(searched)}

    @cached_property
    def _new_words(self) -> list[str]:
        """The words that the changed code has afterwards, and did not have before."""
        paths = [*self.contents.added, *self.contents.deleted]
        others = self.contents.versions(islice(filter(is_code, paths), _MOST_FILES_SEARCHED))
        old: set[bytes] = set()
        new: set[bytes] = set()
        for versions in (*self._edited.values(), *others):
            if is_code(versions.path) and self._may_tell(versions.path):
                old.update(words_of(versions.old))
                new.update(words_of(versions.new))
        return [word.decode(errors="replace") for word in new - old]

    def _may_tell(self, path: str) -> bool:
        folder = posixpath.dirname(path)
        if may_hold_credentials(path) or self.is_memory(path) or not is_our_folder(folder):
            return False
        return keeps_names_alive(path) or is_markdown(path)


def _loses(versions: Versions, pattern: re.Pattern[str]) -> bool:
    before = len(pattern.findall(versions.old.decode(errors="replace")))
    return before > 0 and before > len(pattern.findall(versions.new.decode(errors="replace")))


def _passages(diff: FileDiff, pattern: re.Pattern[str]) -> Iterator[Passage]:
    for hunk, line, word in islice(diff.removals_of(pattern), _MOST_REMOVALS_WEIGHED):
        yield Passage(diff, hunk, line, word)


def _rank_as_a_declaration(passage: Passage) -> tuple[bool, bool, int]:
    """A declaration is no comment, has the name as a whole, and is indented less than the uses."""
    line = passage.diff.old[passage.line]
    is_part_of_a_name = not re.search(rf"(?<![\w@/]){re.escape(passage.word)}(?![\w/-])", line)
    return passage.is_a_comment, is_part_of_a_name, len(line) - len(line.lstrip())


def _rank_as_a_use(passage: Passage) -> tuple[bool, bool, bool]:
    """A line of code that was reworded tells most, and a line that only went tells least."""
    return not passage.is_reworded, not passage.hunk.added, passage.is_a_comment
