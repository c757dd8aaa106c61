"""Rule files that their client never loads."""

import posixpath
import re
from collections.abc import Iterator

from memguard.clients.rule_files import (
    EDITOR_SETTINGS,
    RuleFolder,
    always_loads,
    globs_of,
    is_passed_over,
    rule_folder_of,
)
from memguard.display.quoting import quoted
from memguard.git.snapshot import Snapshot
from memguard.markdown.document import Document
from memguard.memory.authorship import read_documents
from memguard.memory.kinds.instructions import INSTRUCTIONS
from memguard.memory.repository import Focus, Repository
from memguard.model import Finding
from memguard.patterns import Patterns
from memguard.rules.hidden_instructions import hidden_instructions

_RULE_FILE_NAME = re.compile(r"(?<![\w./-])(?>(?:\.{0,2}/)*)([\w./-]*\.mdc?)\b")
_COPILOTS_OWN_FILE = "copilot-instructions.md"


def rule_not_loaded(repo: Repository, focus: Focus) -> Iterator[Finding]:
    yield from hidden_instructions(repo, focus)
    names = _names_of_instructions(repo)
    passed_over = []
    for document in focus.documents:
        own_names = names.get(document.path, [])
        read_as = [name for name in own_names if not is_passed_over(name)]
        if own_names and not read_as:
            passed_over.append((document, own_names[0]))
        for name in read_as:
            rules = rule_folder_of(name)
            if rules and _has_lost_its_files(repo, rules, document, name):
                yield _matches_nothing(rules, document)
                break

    pointers = _pointers(repo) if passed_over else set()
    for document, name in passed_over:
        rules = rule_folder_of(name)
        if rules and not any(f"/{name}".endswith(f"/{pointer}") for pointer in pointers):
            yield _wrong_name(rules, document, name)


def _names_of_instructions(repo: Repository) -> dict[str, list[str]]:
    """The paths under which clients may find each file. With symlinks, it has several."""
    names: dict[str, list[str]] = {}
    for path, kind in repo.other_kinds.items():
        if kind == INSTRUCTIONS and kind.folder_above(path) is not None:
            names.setdefault(repo.snapshot.resolve(path) or path, []).append(path)
    return names


def _pointers(repo: Repository) -> set[str]:
    """The Markdown paths to which other instructions, or the editor's settings, lead the agent."""
    texts = [
        document.text
        for path, document in repo.others.readable.items()
        if repo.kind_of(path) == INSTRUCTIONS and _may_be_read(path)
    ]
    if EDITOR_SETTINGS in repo.snapshot.files:
        for _, content in repo.snapshot.read_many([EDITOR_SETTINGS]):
            if isinstance(content, bytes):
                texts.append(content.decode(errors="replace"))
    return {path for text in texts for path in _RULE_FILE_NAME.findall(text)}


def _may_be_read(path: str) -> bool:
    rules = rule_folder_of(path)
    return rules is None or path.endswith(rules.ending)


def _remedy(rules: RuleFolder, document: Document, path: str) -> str:
    name = posixpath.basename(path)
    stem = posixpath.splitext(name)[0]
    if rules.client == "Copilot":
        if name == _COPILOTS_OWN_FILE:
            return f"move what it says to `.github/{_COPILOTS_OWN_FILE}`"
        stem = re.sub(r"[-_.]instructions?$", "", stem)
    what = "it" if path == document.path else quoted(path)
    return f"rename {what} to {quoted(stem + rules.ending)}"


def _wrong_name(rules: RuleFolder, document: Document, path: str) -> Finding:
    return Finding(
        document.path,
        None,
        f"{rules.client} reads only `*{rules.ending}` in `{rules.folder}`, so it never loads",
        _remedy(rules, document, path),
        subject="name",
    )


def _has_lost_its_files(repo: Repository, rules: RuleFolder, document: Document, name: str) -> bool:
    """A rule that never matched is usually kept on purpose, for a language that may come."""
    change = repo.change
    if change is None or not (change.deleted or document.path in change.written):
        return False
    if not globs_of(document, rules.globs_key) or always_loads(rules, document):
        return False
    if _matches_a_file(change.snapshot, rules, document, name):
        return False
    for parent in change.parents:
        earlier = read_documents(parent, [document.path]).get(document.path)
        if earlier is None or not _matches_a_file(parent, rules, earlier, name):
            return False
    return True


def _matches_a_file(snapshot: Snapshot, rules: RuleFolder, document: Document, name: str) -> bool:
    """A package's rule may spell its globs from the package or from the top."""
    globs = globs_of(document, rules.globs_key)
    # In `app/[id]/*`, the brackets are part of a folder's name.
    patterns = Patterns([*globs, *(glob.replace("[", "\\[") for glob in globs)])
    package = INSTRUCTIONS.folder_above(name)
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
        f"no file matches {quoted(globs)} any more, so none makes {rules.client} load this rule",
        f"point `{rules.globs_key}` at where the files are, or delete the rule",
        subject="globs",
    )
