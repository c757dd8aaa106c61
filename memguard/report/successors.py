"""Finds what took the place of a removed name or file, where git sees no rename."""

import posixpath
import re
from collections import Counter
from difflib import get_close_matches

from memguard.errors import UnreadableError
from memguard.git.history import UNCOMMITTED, Contents
from memguard.memory.repository import Repository
from memguard.model import Finding
from memguard.rules.stale_references import stale_value
from memguard.secrets.scan import mask, may_hold_credentials, secret_values
from memguard.stale.paths.successors import is_a_stock_name

_MOST_LINES_COMPARED = 300
_TELLING_WORDS = 2
_READ_TOGETHER = 100  # findings, whose files are in memory at one time


def likely_successors(repo: Repository, findings: list[Finding]) -> dict[Finding, str]:
    """Returns what seems to have replaced each thing, where that is still there."""
    wanted = [finding for finding in findings if _lacks_a_successor(repo, finding)]
    by_key = {_key(finding): finding for finding in wanted}

    def compute(keys: list[str]) -> dict[str, str]:
        ordered = [by_key[key] for key in sorted(keys)]
        names: dict[str, str] = {}
        for start in range(0, len(ordered), _READ_TOGETHER):
            names |= _successors(repo, ordered[start : start + _READ_TOGETHER])
        return names

    known = compute([key for key, finding in by_key.items() if not finding.commit])
    if git := repo.snapshot.git:
        known |= git.cache.get_or_compute("likely successor", by_key.keys() - known, compute)
    found = {finding: known[_key(finding)] for finding in wanted}
    return {one: name for one, name in found.items() if name and _is_still_there(repo, one, name)}


def _successors(repo: Repository, findings: list[Finding]) -> dict[str, str]:
    """Returns each finding's successor, or "", by its key."""
    paths: dict[str, set[str]] = {_commit(finding): set() for finding in findings}
    for finding in findings:
        if not (finding.is_about_a_path or may_hold_credentials(finding.source)):
            paths[_commit(finding)].add(finding.source)
    contents = Contents(repo.history, paths)

    def successor(finding: Finding) -> str:
        commit, source = _commit(finding), finding.source
        if finding.is_about_a_path:
            alike = [path for path in contents.added(commit) if _module(path) == _module(source)]
            return alike[0] if len(alike) == 1 else ""
        if source not in paths[commit]:
            return ""
        old, new = (raw.decode("utf-8-sig", "replace") for raw in contents.versions(commit, source))
        # The first words of a command are its runner, and a flag may be declared without dashes.
        words = re.findall(r"\w[\w:./-]*", finding.subject) or [finding.subject]
        return _new_name(words[-1], old, new)

    return {_key(finding): successor(finding) for finding in findings}


def _new_name(word: str, old: str, new: str) -> str:
    """Returns the name that stands in the word's place, in a line that is otherwise equal."""
    old_lines, new_lines = (
        Counter(line.strip().removesuffix(",") for line in text.split("\n")) for text in (old, new)
    )
    removed, added = list(old_lines - new_lines), list(new_lines - old_lines)
    for line in list(filter(_whole(word).search, removed))[:_MOST_LINES_COMPARED]:
        before, after = _whole(word).split(line, maxsplit=1)
        old_names, new_names = (_between(before, after, lines) for lines in (removed, added))
        if len(old_names) != 1 or len(new_names) != 1:
            continue
        name = new_names[0]
        # A line such as `def NAME(` fits any function, so then the names must be alike.
        is_telling = len(re.findall(r"\w+", f"{before} {after}")) >= _TELLING_WORDS
        is_alike = get_close_matches(word, [name], cutoff=0.5)
        # A name that the file had before is a neighbour, and no successor.
        if (is_telling or is_alike) and not _whole(name).search(old):
            return "" if name in secret_values(new) or mask(name) != name else name
    return ""


def _between(before: str, after: str, lines: list[str]) -> list[str]:
    """Returns the name of each line that is `before`, one name and `after`."""
    fitting = (line for line in lines if line.startswith(before) and line.endswith(after))
    middles = (line.removeprefix(before).removesuffix(after) for line in fitting)
    return [middle for middle in middles if re.fullmatch(r"[\w:.-]{0,99}\w", middle)]


def _whole(word: str) -> re.Pattern[str]:
    """Returns a pattern that matches neither `word_2`, nor `word-2`, nor the script `word:ci`."""
    return re.compile(rf"(?<!\w){re.escape(word)}(?![\w-]|:\w)")


def _module(path: str) -> str:
    """Returns a path without its extension. An `index.ts` goes by its folder."""
    folder = posixpath.dirname(path)
    return folder if folder and is_a_stock_name(path) else posixpath.splitext(path)[0]


def _lacks_a_successor(repo: Repository, finding: Finding) -> bool:
    # A changed value's message has the new one, and a misspelt path exists.
    is_known = finding.successor or finding.rule == stale_value.name
    is_misspelt = finding.is_about_a_path and repo.snapshot.exists(finding.source)
    return finding.is_stale and not (is_known or is_misspelt)


def _commit(finding: Finding) -> str:
    return finding.commit.id if finding.commit else UNCOMMITTED


def _key(finding: Finding) -> str:
    return "\0".join([_commit(finding), finding.rule, finding.source, finding.subject])


def _is_still_there(repo: Repository, finding: Finding, successor: str) -> bool:
    if finding.is_about_a_path:
        return successor in repo.snapshot.files
    try:
        return successor.encode() in (repo.snapshot.read(finding.source) or b"")
    except UnreadableError:
        return False
