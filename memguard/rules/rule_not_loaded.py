"""Rule files that their client never loads."""

import posixpath
from collections.abc import Iterator

from memguard.basics.findings import Finding
from memguard.basics.patterns import Patterns
from memguard.clients.claude.imports import imported_by
from memguard.clients.rule_files import (
    RuleFolder,
    always_loads,
    globs_of,
    is_passed_over,
    rule_folder_of,
)
from memguard.display.quoting import quoted
from memguard.markdown.document import Document
from memguard.memory.authorship import read_documents
from memguard.memory.facts import Facts, Focus
from memguard.memory.kinds.instructions import INSTRUCTIONS
from memguard.repo.snapshot import Snapshot


def rule_not_loaded(facts: Facts, focus: Focus) -> Iterator[Finding]:
    for document in focus.documents:
        rules = rule_folder_of(document.path)
        if rules is None or facts.kind_of(document.path) != INSTRUCTIONS:
            continue
        if is_passed_over(rules, document.path):
            if not _is_loaded_otherwise(facts, document.path):
                yield _wrong_ending(rules, document)
        elif _has_lost_its_files(facts, rules, document):
            yield _matches_nothing(rules, document)


def _is_loaded_otherwise(facts: Facts, path: str) -> bool:
    """Whether a symlink or an import brings the file in."""
    snapshot = facts.snapshot
    aliases = (other for other in facts.other_kinds if other != path)
    if any(snapshot.resolve(alias) == path for alias in aliases):
        return True
    return path in imported_by(snapshot, facts.others.readable)


def _wrong_ending(rules: RuleFolder, document: Document) -> Finding:
    stem = posixpath.splitext(posixpath.basename(document.path))[0]
    return Finding(
        document.path,
        None,
        f"{rules.client} reads only `*{rules.ending}` in `{rules.folder}`, so it never loads",
        f"rename it to {quoted(stem + rules.ending)}",
        subject="name",
    )


def _has_lost_its_files(facts: Facts, rules: RuleFolder, document: Document) -> bool:
    """A rule that never matched is usually kept on purpose, for a language that may come."""
    change = facts.change
    if change is None or not (change.deleted or document.path in change.written):
        return False
    if not globs_of(document, rules.globs_key) or always_loads(rules, document):
        return False
    if _matches_a_file(change.snapshot, rules, document):
        return False
    for parent in change.parents:
        earlier = read_documents(parent, [document.path]).get(document.path)
        if earlier is None or not _matches_a_file(parent, rules, earlier):
            return False
    return True


def _matches_a_file(snapshot: Snapshot, rules: RuleFolder, document: Document) -> bool:
    """A package's rule may spell its globs from the package or from the top."""
    globs = globs_of(document, rules.globs_key)
    # In `app/[id]/*`, the brackets are part of a folder's name.
    patterns = Patterns([*globs, *(glob.replace("[", "\\[") for glob in globs)])
    package = INSTRUCTIONS.folder_above(document.path)
    for path in snapshot.files:
        if patterns.match(path) or (package and patterns.match(path.removeprefix(f"{package}/"))):
            return True
    return False


def _matches_nothing(rules: RuleFolder, document: Document) -> Finding:
    globs = ", ".join(globs_of(document, rules.globs_key))
    matter = document.front_matter
    return Finding(
        document.path,
        matter.lines.get((rules.globs_key,)) if matter else None,
        f"no file matches {quoted(globs)} any more, so {rules.client} never loads this rule",
        f"point `{rules.globs_key}` at where the files are, or delete the rule",
        subject="globs",
    )
