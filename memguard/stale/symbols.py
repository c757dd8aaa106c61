"""The functions, classes, constants, variables and flags that notes name and the source lacks."""

import re
from collections.abc import Iterator

from memguard.basics import limits
from memguard.basics.errors import AbsentError
from memguard.markdown.document import Document
from memguard.memory.facts import Facts
from memguard.stale.paths import Paths
from memguard.stale.removals import Use
from memguard.stale.source import flags_of, is_code, keeps_names_alive, words_of

_CODE_SPAN = re.compile(r"`([^`\n]{3,200})`")
_NAME = re.compile(
    r"(?<![\w/-])(?:--[a-z][a-z0-9-]*[a-z0-9]|[A-Za-z_]\w{2,})(?![\w/*{<-]|\.[a-z]{1,5}$)", re.ASCII
)
_TELLING = re.compile(r"--|[A-Za-z0-9]_[A-Za-z0-9]|^_[a-z]|[a-z0-9][A-Z]|[A-Z]{2}[a-z]")
_OF_EVERY_PROGRAM = ("--help", "--version", "--verbose", "--quiet")


def uses_in(document: Document) -> Iterator[Use]:
    """A plain word counts only if it is called, or stands alone with a capital."""
    for span in _CODE_SPAN.finditer(document.text):
        code = span[1]
        for found in _NAME.finditer(code):
            name, rest = found[0], code[found.end() :]
            is_alone = name == code and not name.islower() and len(name) > 3
            is_name = is_alone or rest.startswith("(") or _TELLING.search(name)
            if is_name and name not in _OF_EVERY_PROGRAM:
                yield Use(document, span.start(1) + found.start(), name, name)


def absent_names(facts: Facts, names: set[str]) -> tuple[set[str], str]:
    """Those that no source file has any more, and why that may be wrong."""
    snapshot, gap = facts.snapshot, ""
    stems = {path.rpartition("/")[2].partition(".")[0] for path in snapshot.files}
    wanted = {name.encode() for name in names - stems}
    flags = {name for name in wanted if name.startswith(b"--")}
    wanted -= flags
    for path, content in _sources(facts):
        if not (wanted or flags):
            break
        if isinstance(content, bytes):
            if b"\0" not in content[:8000]:  # as git tells a binary file
                wanted.difference_update(words_of(content) if wanted else ())
                flags.difference_update(flags_of(path, content) if flags else ())
        elif isinstance(content, AbsentError):
            gap = "this clone lacks the content of some source files"
    return {name.decode() for name in wanted | flags}, gap


def flags_spelt_otherwise(facts: Facts, flags: set[str]) -> set[str]:
    """Many libraries make `--dry-run` from `"dry-run"`, `dry_run` or `dryRun`."""
    spellings = {flag: _spellings(flag[2:]) for flag in flags}
    alive = set()
    for path, content in _sources(facts) if flags else ():
        if isinstance(content, bytes) and is_code(path):
            alive |= {flag for flag in flags if any(one in content for one in spellings[flag])}
    return alive


def _spellings(name: str) -> list[bytes]:
    first, *others = name.split("-")
    joined = (
        [name.replace("-", "_"), first + "".join(map(str.capitalize, others))] if others else []
    )
    return [one.encode() for one in (f'"{name}"', *(f"{one}:" for one in joined))]


def _sources(facts: Facts) -> Iterator[tuple[str, bytes | Exception]]:
    """The files that notes name come first: the search ends when all names are found."""
    snapshot, named = facts.snapshot, facts.derived(Paths).named
    paths = filter(
        keeps_names_alive, (path for path in snapshot.files if path not in snapshot.symlinks)
    )
    return snapshot.read_many(
        sorted(paths, key=named.__contains__, reverse=True), limits.SOURCE_BYTES
    )
