"""References to the value of a constant, or to the major version of a part of the stack.

A mention's name is a claim, such as `MAX_TRIES 3` or `@react 18`. A file declares a claim if it
gives that value. So a claim that has stopped being true is traced like any removed name.
"""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from memguard.display.quoting import quoted
from memguard.git.blobs import blob_contents
from memguard.git.snapshot import Snapshot
from memguard.markdown.document import Document
from memguard.memory.repository import Repository
from memguard.model import Finding
from memguard.stale import triggers
from memguard.stale.declared_names import Language, find_removed_names
from memguard.stale.model import Candidate, Mention, Mentions, ReferenceKind, Search, names_in
from memguard.stale.pipeline import StaleFindings, first_in_each_document
from memguard.stale.source import is_code, read_files
from memguard.stale.values.constants import (
    COMPUTED,
    LONGEST_LINE,
    also_gives,
    constant_claims,
    values_of_constants,
)
from memguard.stale.values.versions import (
    PACKAGE_MARK,
    READERS,
    allows,
    reader_of,
    version_claims,
    versions_in,
)
from memguard.stale.vocabulary import Absence, read_code_with
from memguard.text import regex

_RULE = "stale-value"
_MAY_HAVE_A_VALUE = regex(r"""[\d"']|[Tt]rue|[Ff]alse""")


class Definition(NamedTuple):
    path: str
    value: str


def mentions_in(document: Document) -> Iterator[Mention]:
    heading = ""
    for start, line in zip(document.line_starts, document.lines, strict=False):
        if line.startswith("#") and start not in document.markdown.code:
            heading = line[:LONGEST_LINE]
        if len(line) <= LONGEST_LINE and _MAY_HAVE_A_VALUE.search(line):
            for claim in (*constant_claims(line), *version_claims(line, heading)):
                yield claim._replace(start=start + claim.start)


def triggers_of(mention: Mention) -> Iterator[str]:
    key = _key_of(mention.name)
    if _is_package(key):
        yield triggers.file_changes("|".join(map(re.escape, READERS)))
    else:
        yield triggers.definition_changes(key)


def find_candidates(repo: Repository, mentions: Mentions) -> Search:
    keys = set(map(_key_of, names_in(mentions)))
    keys = {key for key in keys if not repo.ignores_reference(key.removeprefix(PACKAGE_MARK))}
    present, gap = _present_definitions(repo.snapshot, keys)

    def contradicted(claims: set[str]) -> Absence:
        return Absence({claim for claim in claims if _is_contradicted(claim, present)}, gap)

    language = Language("values", _may_define, _declared)
    candidates, gaps = find_removed_names(repo, mentions, language, contradicted)
    kept = []
    for candidate in candidates:
        definitions = present[_key_of(candidate.subject)]
        tells_of_the_change = not _is_package(candidate.subject) and also_gives(
            candidate.document, candidate.mention, definitions[0].value
        )
        if not tells_of_the_change and _was_changed(repo, candidate, definitions):
            now = min(definitions, key=lambda definition: definition.path != candidate.path)
            kept.append(candidate._replace(definition=now))
    return Search(kept, gaps)


def describe(repo: Repository, stale: list[Candidate]) -> Iterator[Finding]:
    """Yields one finding for each document and claim."""
    findings = StaleFindings(_RULE, repo, stale)
    for candidate in first_in_each_document(_RULE, repo, stale):
        reference, (path, value) = _as_shown(candidate.mention), candidate.definition
        # A string is not repeated, as it may be a secret.
        new = "another value" if value.startswith('"') else quoted(value)
        happened = f"stopped being true in {candidate.commit.label}, and {quoted(path)} has {new}"
        if not candidate.is_in_base:
            # Too many notes give an earlier value on purpose for such a finding to be sure.
            candidate = candidate._replace(confidence="likely")
        yield findings.make(candidate, quoted(reference), happened)._replace(reference=reference)


def _as_shown(mention: Mention) -> str:
    """Returns a claim without the markup and the words between its name and its value."""
    if _is_package(mention.name):
        return re.sub(r"[`*|:( ]+", " ", mention.text)
    return mention.name.replace(" ", " = ", 1)


def _key_of(claim: str) -> str:
    return claim.partition(" ")[0]


def _is_package(key: str) -> bool:
    return key.startswith(PACKAGE_MARK)


def _may_define(path: str) -> bool:
    """Whether a file may give a value. What an `.env.example` sets is only a sample."""
    return reader_of(path) is not None or (is_code(path) and ".env." not in path)


def _values_in(path: str, content: bytes, keys: Collection[str]) -> dict[str, list[str]]:
    """Returns the values that a file gives, for each of the keys that it defines."""
    if reader_of(path):
        return {key: values for key, values in versions_in(path, content).items() if key in keys}
    if not _may_define(path):
        return {}
    return values_of_constants(path, content, [key for key in keys if not _is_package(key)])


def _declared(path: str, content: bytes, claims: Collection[str]) -> set[str]:
    """Returns those of the claims that a file bears out."""
    declared: set[str] = set()
    for key, values in _values_in(path, content, set(map(_key_of, claims))).items():
        if _is_package(key):
            declared.update(f"{key} {value.removesuffix('+')}" for value in values)
        elif len(values) == 1:
            declared.add(f"{key} {values[0]}")
    return declared.intersection(claims)


def _present_definitions(
    snapshot: Snapshot, keys: set[str]
) -> tuple[dict[str, list[Definition]], str]:
    """Returns the definitions of each key, and why there may be more."""
    packages = set(filter(_is_package, keys))
    found, gap = read_code_with(snapshot, keys - packages, "values", _values_in)
    manifests, lacking = read_files(snapshot, filter(reader_of, snapshot.files) if packages else ())
    for path, content in manifests.items():
        for key, values in _values_in(path, content, packages).items():
            found.setdefault(key, {})[path] = values
    definitions = {
        key: sorted(Definition(path, value) for path in by_path for value in by_path[path])
        for key, by_path in found.items()
    }
    return definitions, gap or lacking


def _is_contradicted(claim: str, present: dict[str, list[Definition]]) -> bool:
    key, _, claimed = claim.partition(" ")
    values = [definition.value for definition in present.get(key, [])]
    if _is_package(key):
        return bool(values) and not any(allows(value, claimed) for value in values)
    return len(values) == 1 and values[0] not in (claimed, COMPUTED)


def _was_changed(repo: Repository, candidate: Candidate, definitions: list[Definition]) -> bool:
    """Whether the definition changed, as opposed to being deleted while namesakes remain."""
    paths = {definition.path for definition in definitions}
    git, key = repo.snapshot.git, _key_of(candidate.subject)
    if candidate.path in paths or git is None:
        return True
    origin = repo.authorship.origin(candidate.document, candidate.line, candidate.mention.text)
    for path in paths:
        blobs = [
            change.new
            for change in repo.history.changes_of(path)
            if repo.history.descends_from(origin.first, change.commit)
        ]
        for content in blob_contents(git, blobs[:1]).values():
            if _values_in(path, content, [key]).get(key):
                return False
    return True


VALUES = ReferenceKind("values", _RULE, mentions_in, triggers_of, find_candidates, describe)
