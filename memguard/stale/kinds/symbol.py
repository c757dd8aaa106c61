"""The functions, classes, constants, variables and flags that the source declared."""

from collections.abc import Iterator
from functools import partial

from memguard.markdown.document import Document
from memguard.memory.repository import Repository
from memguard.stale import triggers
from memguard.stale.declarations import declared
from memguard.stale.declared_names import describe_removed_names, find_removed_names
from memguard.stale.declarers import Language
from memguard.stale.model import Candidate, Mention, Mentions, ReferenceKind, Search
from memguard.stale.source import is_code
from memguard.stale.symbol_syntax import single_dash_flags_in, symbols_in
from memguard.stale.vocabulary import absent_from_source, found_in_code

_RULE = "stale-symbol"
_CODE = Language("code", is_code, declared)


def mentions_in(document: Document) -> Iterator[Mention]:
    for start, name in symbols_in(document.text):
        yield Mention(start, name, name)
    for start, flag in single_dash_flags_in(document.text):
        yield Mention(start, flag, f"-{flag}")


def triggers_of(mention: Mention) -> Iterator[str]:
    if _is_flag(mention.name):
        # `--no-color` may be declared as `--[no-]color`, or as a `color` that can be negated.
        yield triggers.text_goes(mention.name.removeprefix("--no-"))
        # In Rust a flag can go while its name stays, when a field loses its `#[arg(long)]`.
        yield triggers.text_goes("long")
    else:
        yield triggers.word_goes(mention.name)


def find_candidates(repo: Repository, mentions: Mentions) -> Search:
    absent = partial(absent_from_source, repo.snapshot)
    candidates, gaps = find_removed_names(repo, mentions, _CODE, absent)
    flags = [candidate for candidate in candidates if _is_flag(candidate.subject)]
    alive = _flags_spelt_otherwise(repo, flags)
    return Search([candidate for candidate in candidates if candidate.subject not in alive], gaps)


def _flags_spelt_otherwise(repo: Repository, candidates: list[Candidate]) -> set[str]:
    """The flags that may have moved to a parser which takes them without their dashes."""
    alive = set()
    flags = {candidate.subject for candidate in candidates}
    long_flags = {flag for flag in flags if "-" in flag.removeprefix("--")}
    found = found_in_code(repo.snapshot, {text for flag in long_flags for text in _spellings(flag)})
    for candidate in candidates:
        flag = candidate.subject
        if flag in long_flags:
            is_alive = not found.isdisjoint(_spellings(flag))
        else:
            # Some file nearly always has a single word such as "source", so few files count.
            is_alive = _is_in_files_changed_with(repo, candidate, f'"{flag[2:]}"')
        if is_alive:
            alive.add(flag)
    return alive


def _is_in_files_changed_with(repo: Repository, candidate: Candidate, text: str) -> bool:
    changes = repo.history.changes_in([candidate.commit])[candidate.commit]
    paths = repo.snapshot.files.keys() & {change.path for change in changes}
    for _, content in repo.snapshot.read_many(filter(is_code, paths)):
        if isinstance(content, bytes) and text.encode() in content:
            return True
    return False


def _is_flag(name: str) -> bool:
    return name.startswith("--")


def _spellings(flag: str) -> list[str]:
    """Many libraries make `--dry-run` from `"dry-run"`, `dry_run:` or `dryRun:`."""
    name = flag.removeprefix("--")
    first, *others = name.split("-")
    camel_case = first + "".join(word.capitalize() for word in others)
    return [f'"{name}"', f"{name.replace('-', '_')}:", f"{camel_case}:"]


SYMBOLS = ReferenceKind(
    _RULE, mentions_in, triggers_of, find_candidates, partial(describe_removed_names, _RULE)
)
