"""The verifier: whatever the fix was, it compares old and new before anything is written."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memguard.clients.claude.imports import imports
from memguard.display.quoting import quoted
from memguard.edit.comparison import edit_objection, evened
from memguard.edit.edits import Declared, Edit, Notice
from memguard.errors import UnreadableError
from memguard.markdown.document import Document
from memguard.markdown.links import Files, markdown_links
from memguard.memory.fields import has_misplaced_front_matter
from memguard.memory.index import is_inside
from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.secrets.scan import MASK, find_secrets, mask_excerpt

# The errors that need no history. Secrets, dead links and unlisted notes are compared directly.
_ERROR_RULES = (
    "unreadable",
    "conflict-marker",
    "hidden-text",
    "front-matter-invalid",
    "front-matter-cut",
    "budget-exceeded",
)
# Quoting a YAML value escapes some characters, which makes it no other secret.
_WITHOUT_ESCAPES = str.maketrans("", "", "\\\"'")


class CheckedEdits(NamedTuple):
    edits: list[Edit]  # those that may be written
    notices: list[Notice]  # the fix's own, then the reason for each refusal
    repo: Repository  # as they will be once the edits are written


def check_edits(repo: Repository, results: Iterable[Edit | Notice]) -> CheckedEdits:
    """Sorts out what one fix, `new` or `import` wants to write, with at most one edit a file.

    An edit stands or falls alone, or with its group. A new file outside a group is a note as its
    author wrote it, so its own faults are left for `check` to report.
    """
    notices: list[Notice] = []
    groups: dict[str, list[Edit]] = {}
    for result in results:
        if isinstance(result, Notice):
            document = repo.documents_by_path.get(result.path)
            message = mask_excerpt(result.message, document.text if document else "")
            notices.append(result._replace(message=message))
        elif result.group or result.after != result.before:
            groups.setdefault(result.group or result.path, []).append(result)
    # What is left after a refusal is looked at again, as it may have leant on the refused edit.
    while groups:
        edits = [edit for group in groups.values() for edit in group]
        moves = {edit.moved_from: edit.path for edit in edits if edit.moved_from}
        after = repo.overlaid({edit.path: edit.after for edit in edits}, removed=moves)
        objections = _Review(repo, after, moves).objections(groups)
        if not objections:
            return CheckedEdits(list(map(_with_masked_report, edits)), notices, after)
        for name, reason in objections.items():
            notices.append(_refusal(groups.pop(name), reason))
    return CheckedEdits([], notices, repo)


def _with_masked_report(edit: Edit) -> Edit:
    return edit._replace(messages=[_masked(done, edit) for done in edit.messages])


def _refusal(group: list[Edit], reason: str) -> Notice:
    for edit in group:
        reason = _masked(reason, edit)
    return Notice(group[0].old_path, f"left alone, as {reason}")


def _masked(message: str, edit: Edit) -> str:
    if "`" not in message:  # It quotes nothing.
        return message
    return mask_excerpt(message, (edit.before or b"").decode(errors="replace"))


class _Review:
    """The stores before and after some edits."""

    def __init__(self, before: Repository, after: Repository, moves: dict[str, str]) -> None:
        """`moves` gives the new path of each file that the edits move."""
        self._before, self._after = before, after
        self._moves = moves
        self._old = before.documents_by_path
        self._new = after.documents_by_path
        self._old_files = Files(before.snapshot.files)
        self._new_files = Files(after.snapshot.files)
        self._leftovers = {path for store in before.stores for path in store.leftovers}

    def objections(self, groups: dict[str, list[Edit]]) -> dict[str, str]:
        """The reason against each group that has one, by its name."""
        found = {}
        names: dict[str, str] = {}  # of the group that writes each path
        for name, edits in groups.items():
            try:
                changes = filter(self._changes_a_file, edits)
                old = [self._parsed(self._old, edit.old_path, edit.before) for edit in changes]
                new = [self._parsed(self._new, edit.path, edit.after) for edit in edits]
            except UnreadableError as error:
                found[name] = f"the result could not be read: {error}"
                continue
            if not (old or edits[0].group or self._is_index(edits[0].path)):
                continue
            # A merge brings what the two sides wrote, errors too. `merge_objection` compares it
            # with them, which the text with conflict markers cannot stand in for.
            if all(edit.is_merge for edit in edits):
                continue
            if any(document.conflict_lines for document in old):
                found[name] = "it has a merge conflict"
                continue
            names |= {edit.path: name for edit in edits}
            if reason := self._text_objection(old, new, edits):
                found[name] = reason
        if not found and names:
            for path, reason in self._new_errors(names):
                found.setdefault(names[path], reason)
        return found

    def _changes_a_file(self, edit: Edit) -> bool:
        """What a killed fold left is only a copy, so the fold that replaces it starts afresh."""
        return edit.before is not None and not (edit.group and edit.path in self._leftovers)

    def _parsed(self, known: dict[str, Document], path: str, raw: bytes | None) -> Document:
        document = known.get(path)
        return document if document and document.raw == raw else Document(path, raw or b"")

    def _new_path(self, path: str) -> str:
        return self._moves.get(path, path)

    def _at_new_path(self, document: Document) -> Document:
        if document.path not in self._moves:
            return document
        return Document(self._moves[document.path], document.raw)

    def _is_index(self, path: str) -> bool:
        return any(path == store.index_path for store in self._after.stores)

    def _text_objection(
        self, old: list[Document], new: list[Document], edits: list[Edit]
    ) -> str | None:
        declared = Declared()
        for edit in edits:
            declared = declared.joined(edit.declared)
        return (
            edit_objection(list(map(self._at_new_path, old)), new, declared)
            or self._link_objection(old, new, declared)
            or self._import_objection(old, new)
            or self._secret_objection(old, new, declared)
            or self._mask_objection(old, new)
        )

    def _link_objection(
        self, old: list[Document], new: list[Document], declared: Declared
    ) -> str | None:
        removed = {evened(line) for line in declared.removed}
        removed_text = "\n".join(removed)
        expected = Counter[tuple[str, str, str]]()
        for (line, target, path), count in _links(old, self._old_files).items():
            expected[line, target, self._new_path(path)] += count
        for line, target, path in expected - _links(new, self._new_files):
            if not path and self._moves:
                continue  # A dead link may come to life beside a file that was moved earlier.
            # The destination of `[title][label]` stands on another line, which may be reworded.
            if line not in removed and (target in line or target not in removed_text):
                return f"the link to {quoted(target, 60)} would no longer lead there"
        return None

    def _import_objection(self, old: list[Document], new: list[Document]) -> str | None:
        kept = {(document.path, path) for document in new for path in imports(document)}
        for document in old:
            for path in imports(document):
                # The import of a file that moves is declared, and may pass to its successor.
                is_kept = (self._new_path(document.path), path) in kept or path in self._moves
                if self._old_files.find(path) and not is_kept:
                    return f"it would no longer import {quoted(path)}"
        return None

    def _secret_objection(
        self, old: list[Document], new: list[Document], declared: Declared
    ) -> str | None:
        was_sure, is_sure = _reported(self._before, old), _reported(self._after, new)
        old_text, new_text = _bare_text(old), _bare_text(new)
        looked_at = "\n".join(declared.without_secrets).translate(_WITHOUT_ESCAPES)
        for secret in was_sure.keys() - is_sure.keys():
            if secret in new_text and secret.partition("\n")[0] not in looked_at:
                return "a secret would stay in the file, and no longer be reported"
        in_linked_notes = _reported(self._after, self._newly_linked(old, new))
        sure_elsewhere = [secret for secret, sure in in_linked_notes.items() if sure]
        for secret in [*is_sure, *sure_elsewhere]:
            if new_text.count(secret) > old_text.count(secret):
                return "it would copy a secret"
        # The words near a password decide whether it is an error or a warning.
        for secret in is_sure:
            if is_sure[secret] != was_sure.get(secret, False):
                return "a secret would be judged differently; first take it out, or mark it"
        return None

    def _newly_linked(self, old: list[Document], new: list[Document]) -> list[Document]:
        """The notes from which a new or reworded entry has taken its words."""
        links = _links(new, self._new_files) - _links(old, self._old_files)
        paths = {path for _, _, path in links}
        return [self._new[path] for path in paths if path in self._new]

    def _mask_objection(self, old: list[Document], new: list[Document]) -> str | None:
        if _bare_text(new).count(MASK) <= _bare_text(old).count(MASK):
            return None
        # People type such characters too, and an entry repeats them from its note.
        others = [document for document in self._new.values() if document not in new]
        for document in new:
            for text_before in document.text.split(MASK)[:-1]:
                word = text_before.rpartition("\n")[2].rpartition(" ")[2][-8:] + MASK
                if not any(word in source.text for source in (*old, *others)):
                    return "it would write the mask of a secret"
        return None

    def _new_errors(self, paths: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Each with the edited file that is to blame."""
        edited = set(paths)
        for old, new in zip(self._before.stores, self._after.stores, strict=True):
            inside = sorted(path for path in edited if is_inside(path, new.path))
            if inside:
                indexes = [path for path in inside if path in old.indexes or path in new.indexes]
                for reason in _listing_faults(old, new):
                    yield from ((path, reason) for path in indexes or inside)
        errors = _errors(self._after, edited)
        if errors:
            for (path, rule), count in _errors(self._before, {*edited, *self._moves}).items():
                errors[self._new_path(path), rule] -= count
            errors = +errors
        for path, rule in errors:
            # Front matter that was out of place had these faults already, only unseen.
            was_unseen = path in self._old and has_misplaced_front_matter(self._old[path])
            if not (was_unseen and rule.startswith("front-matter")):
                yield path, f"it would bring a new {quoted(rule)} error"


def _links(documents: list[Document], files: Files) -> Counter[tuple[str, str, str]]:
    """The line, the destination and the file of each link."""
    found = Counter[tuple[str, str, str]]()
    for document in documents:
        paths = {link.start: link.path for link in markdown_links(document, files) if link.exists}
        # Once for each line, and interned: a long line may hold thousands of links.
        lines = [sys.intern(evened(line)) for line in document.lines]
        for link in document.markdown.links:
            line = lines[document.position(link.start)[0] - 1]
            found[line, link.text, paths.get(link.start, "")] += 1
    return found


def _reported(repo: Repository, documents: list[Document]) -> dict[str, bool]:
    """Each secret that `check` reports, as in `_bare_text`, and whether it is sure of it."""
    is_sure: dict[str, bool] = {}
    for document in documents:
        for secret in find_secrets(document.text):
            if not repo.is_silenced("secret", document.path, document.position(secret.start)[0]):
                value = document.text[secret.start : secret.end].translate(_WITHOUT_ESCAPES)
                is_sure[value] = is_sure.get(value, False) or secret.is_sure
    return is_sure


def _bare_text(documents: list[Document]) -> str:
    return "\n".join(document.text for document in documents).translate(_WITHOUT_ESCAPES)


def _listing_faults(old: Store, new: Store) -> Iterator[str]:
    for note in new.unindexed:
        if note.path in old.indexed:
            yield f"no index would list {quoted(new.relative(note.path))} any more"
            return
    old_targets = {link.path for _, link in old.links()}
    for _, link in new.links():
        if not link.exists and link.path not in old_targets and is_inside(link.path, new.path):
            yield f"its link to {quoted(link.written)} would be dead"
            return


def _errors(repo: Repository, paths: set[str]) -> Counter[tuple[str, str]]:
    # Most runs of a hook make no edit, and need not import the rules.
    from memguard.rules.running import findings_around

    return Counter(
        (finding.path, finding.rule)
        for finding in findings_around(repo, _ERROR_RULES, paths)
        if finding.severity == "error" and finding.path in paths
    )
