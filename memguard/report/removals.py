"""Reads what a commit did to the thing that a stale finding names, and what replaced it."""

import posixpath
import re
from collections import Counter
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import cache, cached_property, partial

from memguard.display.quoting import printable
from memguard.errors import UnreadableError
from memguard.git.commit_contents import Contents, Versions
from memguard.memory.repository import Repository
from memguard.model import Cause, Finding
from memguard.report.view import is_about_a_path
from memguard.rules.stale_references import stale_value
from memguard.secrets.scan import mask, secret_values
from memguard.stale.paths.successors import is_a_stock_name
from memguard.text import shortened

_MOST_LINES_SHOWN = 2
_MOST_LINES_COMPARED = 300
_TELLING_WORDS = 2
_READ_TOGETHER = 100  # findings, whose files are in memory at one time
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


def _may_hold_credentials(path: str) -> bool:
    folder, name = posixpath.split(path.lower())
    if _SENSITIVE_FOLDERS.intersection(folder.split("/")):
        return True
    return any(fnmatchcase(name, pattern) for pattern in _SENSITIVE_NAMES)


class _FileDiff:
    """The lines that only one of a file's two versions has. Their order is not compared."""

    def __init__(self, versions: Versions) -> None:
        is_shown = not (
            _may_hold_credentials(versions.path) or b"\0" in versions.old + versions.new
        )
        self._old, self._new = (
            content.decode("utf-8-sig", errors="replace") if is_shown else ""
            for content in (versions.old, versions.new)
        )

    def lines_naming(self, words: list[str]) -> list[str]:
        """Returns the removed lines that have most of the words, each with the added line like it.

        They are safe to print, and start with `-` or `+`.
        """
        removed, added = self._masked_changes
        candidates = [line[:_WIDEST_LINE] for line in added[:_MOST_LINES_COMPARED]]
        lines = []
        for line in _naming_most(removed, words)[:_MOST_LINES_SHOWN]:
            alike = get_close_matches(line[:_WIDEST_LINE], candidates, n=1)
            lines += [f"-{line}", *(f"+{other}" for other in alike)]
        return [shortened(printable(line), _WIDEST_LINE) for line in lines]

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


class Removal:
    """One commit that made references stale, or the change that is not committed yet."""

    def __init__(
        self, repo: Repository, commit: Cause | None, contents: Contents | None = None
    ) -> None:
        self._repo = repo
        self._diffs: dict[str, _FileDiff] = {}
        self.contents = contents or Contents(repo.history, commit.id if commit else "")

    def changed_lines(self, finding: Finding) -> list[str]:
        """Returns a few changed lines of the file that declared a name, command or value."""
        if is_about_a_path(finding):
            return []
        return self._diff_of(finding.source).lines_naming(_words_of(finding))

    def successor_of(self, finding: Finding) -> str:
        """Returns the one added file that is the same module, or the name in a reworded line."""
        if not is_about_a_path(finding):
            return self._diff_of(finding.source).new_name_for(_words_of(finding)[-1])
        module = _module(finding.source)
        alike = [path for path in self.contents.added if _module(path) == module]
        return alike[0] if len(alike) == 1 else ""

    def _diff_of(self, path: str) -> _FileDiff:
        if path not in self._diffs:
            self._diffs[path] = _FileDiff(self.contents.versions(path))
        return self._diffs[path]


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
    uncommitted = cache(partial(Removal, repo, None))
    wanted = [finding for finding in findings if _lacks_a_successor(repo, finding)]
    committed = {_key(finding): finding for finding in wanted if finding.commit}

    def compute(keys: list[str]) -> dict[str, str]:
        ordered = [committed[key] for key in sorted(keys)]
        names: dict[str, str] = {}
        for start in range(0, len(ordered), _READ_TOGETHER):
            names |= _successors_in_commits(repo, ordered[start : start + _READ_TOGETHER])
        return names

    git = repo.snapshot.git
    known = git.cache.get_or_compute("likely successor", committed, compute) if git else {}
    found = {
        one: known[_key(one)] if one.commit else uncommitted().successor_of(one) for one in wanted
    }
    return {one: name for one, name in found.items() if name and _is_still_there(repo, one, name)}


def _successors_in_commits(repo: Repository, findings: list[Finding]) -> dict[str, str]:
    """Returns each committed finding's successor, by its key."""
    causes = {finding: finding.commit for finding in findings if finding.commit}
    paths: dict[str, set[str]] = {cause.id: set() for cause in causes.values()}
    for finding, cause in causes.items():
        if not is_about_a_path(finding):
            paths[cause.id].add(finding.source)
    contents = Contents.of_many(repo.history, paths)
    removals = {cause.id: Removal(repo, cause, contents[cause.id]) for cause in causes.values()}
    return {_key(one): removals[cause.id].successor_of(one) for one, cause in causes.items()}


def _lacks_a_successor(repo: Repository, finding: Finding) -> bool:
    # A changed value's message has the new one, and a misspelt path exists.
    is_known = finding.successor or finding.rule == stale_value.name
    is_misspelt = is_about_a_path(finding) and repo.snapshot.exists(finding.source)
    return finding.is_stale and not (is_known or is_misspelt)


def _key(finding: Finding) -> str:
    commit = finding.commit.id if finding.commit else ""
    return "\0".join([commit, finding.rule, finding.source, finding.subject])


def _is_still_there(repo: Repository, finding: Finding, successor: str) -> bool:
    if is_about_a_path(finding):
        return successor in repo.snapshot.files
    try:
        return successor.encode() in (repo.snapshot.read(finding.source) or b"")
    except UnreadableError:
        return False
