"""Reads what a commit did to the thing that a stale finding names, and what replaced it."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cached_property

from memguard.display.quoting import printable
from memguard.errors import UnreadableError
from memguard.git.commit_contents import ChangeContents, CommitContents, Versions
from memguard.memory.repository import Repository
from memguard.model import Cause, Finding
from memguard.report.view import is_about_a_path
from memguard.rules.stale_references import stale_value
from memguard.secrets.scan import mask, secret_values
from memguard.stale.paths.successors import is_a_stock_name
from memguard.stale.source import is_code
from memguard.text import shortened

_MOST_FILES_SEARCHED = 50
_MOST_LINES_SHOWN = 2
_MOST_LINES_COMPARED = 300
_TELLING_WORDS = 2
_WIDEST_LINE = 160

# Lines of these are never shown, since masking knows only some shapes of secret.
_SENSITIVE_NAMES = (
    *(".env*", "*.env", "*.tfvars", "*.tfvars.json", "*.tfstate", "*.tfstate.*"),
    *("*.key", "*.pem", "*.crt", "*.cer", "*.p8", "*.p12", "*.pfx", "*.jks", "*.keystore"),
    *("*.ppk", "*.gpg", "*.asc", "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*"),
    *(".npmrc", ".yarnrc*", ".pypirc", ".netrc", "_netrc", ".pgpass", ".htpasswd", ".dockercfg"),
    *("secret", "secrets", "secret.*", "secrets.*", "*.secret", "*.secrets", "*.secrets.*"),
    *("credentials", "credentials.*", "*[._-]credentials", "*[._-]credentials.*"),
    *("kubeconfig", "*.kubeconfig", "service-account*.json", "client_secret*.json"),
)
_SENSITIVE_FOLDERS = {".ssh", ".aws", ".kube", ".gnupg", ".secrets"}


def may_hold_credentials(path: str) -> bool:
    folder, name = posixpath.split(path.lower())
    if _SENSITIVE_FOLDERS.intersection(folder.split("/")):
        return True
    return any(fnmatchcase(name, pattern) for pattern in _SENSITIVE_NAMES)


class FileDiff:
    """The lines that only one of a file's two versions has. Their order is not compared."""

    def __init__(self, versions: Versions) -> None:
        self.path = versions.path
        self.gap = versions.gap  # Why there are no lines to show.
        if b"\0" in versions.old or b"\0" in versions.new:
            self.gap = "it is not UTF-8 text"
        if may_hold_credentials(self.path):
            self.gap = "its diff is withheld, as such a file may hold credentials"
        self._old, self._new = (
            "" if self.gap else content.decode("utf-8-sig", errors="replace")
            for content in (versions.old, versions.new)
        )

    def lines_naming(self, words: list[str]) -> list[str]:
        """Returns the removed lines that have most of the words, each with the added line like it.

        They are safe to print, and start with `-` or `+`.
        """
        if not any(word in self._old for word in words):
            return []
        removed, added = self._masked_changes
        lines = []
        for line in _naming_most(removed, words)[:_MOST_LINES_SHOWN]:
            lines.append("-" + _around(line, words))
            starts = {other[:_WIDEST_LINE]: other for other in added[:_MOST_LINES_COMPARED]}
            for start in get_close_matches(line[:_WIDEST_LINE], starts, n=1):
                lines.append("+" + _around(starts[start], words))
        return lines

    def new_name_for(self, word: str) -> str:
        """Returns the name that stands in the word's place, in a line that is otherwise equal."""
        removed, added = _changes(self._old, self._new)
        for line in _naming_most(removed, [word])[:_MOST_LINES_COMPARED]:
            before, after = _whole(word).split(line, maxsplit=1)
            old_names, new_names = (_between(before, after, lines) for lines in (removed, added))
            if len(old_names) != 1 or len(new_names) != 1:
                continue
            name = new_names[0]
            # A line such as `def NAME(` fits any function, so then the names must be alike.
            is_telling = len(re.findall(r"\w+", f"{before} {after}")) >= _TELLING_WORDS
            is_alike = get_close_matches(word, [name], cutoff=0.5)
            # A name that the file had before is a neighbour, and no successor.
            if (is_telling or is_alike) and not _whole(name).search(self._old):
                return "" if name in self._secrets else name
        return ""

    @cached_property
    def _secrets(self) -> set[str]:
        """Only the whole file shows what is a secret, and it stays one in the other version."""
        return {*secret_values(self._old), *secret_values(self._new)}

    @cached_property
    def _masked_changes(self) -> tuple[list[str], list[str]]:
        return _changes(mask(self._old, self._secrets), mask(self._new, self._secrets))


def _changes(old: str, new: str) -> tuple[list[str], list[str]]:
    """Returns the removed and the added lines, without indentation or a closing comma."""
    before, after = (
        Counter(line.strip().removesuffix(",") for line in text.split("\n")) for text in (old, new)
    )
    return list(before - after), list(after - before)


def _between(before: str, after: str, lines: list[str]) -> list[str]:
    """Returns the name of each line that is `before`, one name and `after`."""
    fitting = (line for line in lines if line.startswith(before) and line.endswith(after))
    middles = (line.removeprefix(before).removesuffix(after) for line in fitting)
    return [middle for middle in middles if re.fullmatch(r"[\w:.-]{0,99}\w", middle)]


def _whole(word: str) -> re.Pattern[str]:
    """Returns a pattern that matches neither `word_2`, nor `word-2`, nor the script `word:ci`."""
    return re.compile(rf"(?<!\w){re.escape(word)}(?![\w-]|:\w)")


def _naming_most(lines: list[str], words: list[str]) -> list[str]:
    patterns = [_whole(word) for word in words]
    counts = {line: sum(bool(pattern.search(line)) for pattern in patterns) for line in lines}
    most = max(counts.values(), default=0)
    return [line for line in lines if most and counts[line] == most]


def _around(line: str, words: list[str]) -> str:
    """Returns the line, safe to print. A long one is cut to the part that has a word."""
    line = printable(line)
    start = max(map(line.find, words)) - _WIDEST_LINE // 2
    if len(line) > _WIDEST_LINE and start > 0:
        line = "…" + line[start:]
    return shortened(line, _WIDEST_LINE)


class Removal:
    """One commit that made references stale, or the change that is not committed yet."""

    def __init__(self, repo: Repository, commit: Cause | None) -> None:
        self._repo = repo
        self._diffs: dict[str, FileDiff] = {}
        git, history = repo.snapshot.git, repo.history
        self.contents: CommitContents | ChangeContents
        if commit and git:
            self.contents = CommitContents(git, commit.id)
        else:
            self.contents = ChangeContents(history.changed_since(history.before_pending))

    def diff_of(self, path: str) -> FileDiff:
        if path not in self._diffs:
            unknown = Versions(path, gap="this clone has no diff of it in that commit")
            self._diffs[path] = FileDiff(next(self.contents.versions([path]), unknown))
        return self._diffs[path]

    def evidence_for(self, finding: Finding) -> tuple[FileDiff, list[str]] | None:
        """Returns a file and a few of its changed lines that name the thing.

        For a name, that is the file that declared it. For a path, it is one that used it and now
        uses something else, or else one that cannot be read.
        """
        if not is_about_a_path(finding):
            diff = self.diff_of(finding.source)
            return diff, diff.lines_naming(_words_of(finding))
        for diff in self._edited_code:
            lines = diff.lines_naming([posixpath.basename(_module(finding.source))])
            if any(line.startswith("+") for line in lines):
                return diff, lines
        return next(((diff, []) for diff in self._edited_code if diff.gap), None)

    def successor_of(self, finding: Finding) -> str:
        """Returns the one added file that is the same module, or the name in a reworded line."""
        if not is_about_a_path(finding):
            return self.diff_of(finding.source).new_name_for(_words_of(finding)[-1])
        module = _module(finding.source)
        alike = [path for path in self.contents.added if _module(path) == module]
        return alike[0] if len(alike) == 1 else ""

    @cached_property
    def _edited_code(self) -> list[FileDiff]:
        paths = [path for path in self.contents.edited if is_code(path)]
        paths = [path for path in paths if not may_hold_credentials(path)]
        return list(map(FileDiff, self.contents.versions(paths[:_MOST_FILES_SEARCHED])))


def _words_of(finding: Finding) -> list[str]:
    """Returns the words of a name, command or value. A flag may be declared without dashes."""
    words = re.findall(r"\w[\w:./-]*", finding.subject) or [finding.subject]
    # The first words of a command are its runner.
    return words if finding.rule == stale_value.name else words[-1:]


def _module(path: str) -> str:
    """Returns a path without its extension. An `index.ts` goes by its folder."""
    folder = posixpath.dirname(path)
    return folder if folder and is_a_stock_name(path) else posixpath.splitext(path)[0]


def likely_successors(repo: Repository, findings: list[Finding]) -> dict[Finding, str]:
    """Returns what seems to have replaced each thing, where that is still there."""
    by_commit: dict[Cause | None, list[Finding]] = {}
    for finding in findings:
        # A changed value's message has the new one, and a misspelt path exists.
        is_known = finding.successor or finding.rule == stale_value.name
        is_misspelt = is_about_a_path(finding) and repo.snapshot.exists(finding.source)
        if finding.is_stale and not (is_known or is_misspelt):
            by_commit.setdefault(finding.commit, []).append(finding)
    return {
        finding: successor
        for commit, own in by_commit.items()
        for finding, successor in _successors_in(repo, commit, own)
        if successor and _is_still_there(repo, finding, successor)
    }


def _successors_in(
    repo: Repository, commit: Cause | None, findings: list[Finding]
) -> Iterator[tuple[Finding, str]]:
    def key_of(finding: Finding) -> str:
        return "\0".join(
            [commit.id if commit else "", finding.rule, finding.source, finding.subject]
        )

    by_key = {key_of(finding): finding for finding in findings}

    def compute(keys: list[str]) -> dict[str, str]:
        removal = Removal(repo, commit)
        return {key: removal.successor_of(by_key[key]) for key in keys}

    git = repo.snapshot.git
    if commit and git:
        found = git.cache.get_or_compute("likely successor", by_key, compute)
    else:
        found = compute(list(by_key))
    return ((finding, found[key_of(finding)]) for finding in findings)


def _is_still_there(repo: Repository, finding: Finding, successor: str) -> bool:
    if is_about_a_path(finding):
        return successor in repo.snapshot.files
    try:
        return successor.encode() in (repo.snapshot.read(finding.source) or b"")
    except UnreadableError:
        return False
