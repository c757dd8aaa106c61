"""The safety check: whatever the fix was, it compares old and new before anything is written.

Each `…objection` function gives its reason in words for the user, or None if it has none.
"""

import sys
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, reduce
from typing import NamedTuple

from memguard.clients.imports import imports
from memguard.display.quoting import quoted
from memguard.edit.edits import Declared, Edit, Notice, Plan
from memguard.errors import UnreadableError
from memguard.markdown.document import Document
from memguard.markdown.links import Files, markdown_links
from memguard.markdown.outline import Block, Kind, Outline
from memguard.memory.index_wording import find_remarks
from memguard.memory.repository import Repository
from memguard.memory.store import Store
from memguard.secrets.scan import MASK, find_secrets, mask_excerpt
from memguard.system import is_within

# Quoting a YAML value escapes some characters, which makes it no other secret.
_WITHOUT_ESCAPES = str.maketrans("", "", "\\\"'")
_HIDING = (Kind.CODE, Kind.COMMENT)


def check_edits(repo: Repository, results: Iterable[Edit | Notice]) -> Plan:
    """Checks what one fix, `new` or `import` wants to write, with at most one edit a file.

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
            return Plan(list(map(_with_masked_report, edits)), notices, after)
        for name, reason in objections.items():
            refused = groups.pop(name)
            reason = reduce(_masked, refused, reason)
            notices.append(Notice(refused[0].old_path, f"left alone, as {reason}"))
    return Plan([], notices, repo)


def _with_masked_report(edit: Edit) -> Edit:
    return edit._replace(messages=[_masked(done, edit) for done in edit.messages])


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
        """Returns the reason against each group that has one, by its name."""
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
            is_index = any(edits[0].path == store.index_path for store in self._after.stores)
            if not (old or edits[0].group or is_index):
                continue
            # A merge brings what the two sides wrote, errors too. `check_merge` compares it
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
        """Whether a file was there before. What a killed fold left is only a copy, so was not."""
        return edit.before is not None and not (edit.group and edit.path in self._leftovers)

    def _parsed(self, known: Mapping[str, Document], path: str, raw: bytes | None) -> Document:
        document = known.get(path)
        return document if document and document.raw == raw else Document(path, raw or b"")

    def _new_path(self, path: str) -> str:
        return self._moves.get(path, path)

    def _text_objection(
        self, old: list[Document], new: list[Document], edits: list[Edit]
    ) -> str | None:
        declared = reduce(Declared.joined, (edit.declared for edit in edits))
        moved = [
            Document(self._moves[one.path], one.raw) if one.path in self._moves else one
            for one in old
        ]
        return (
            edit_objection(moved, new, declared)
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
        # A new or reworded entry has taken its words from the note that it links.
        links = _links(new, self._new_files) - _links(old, self._old_files)
        linked = [self._new[path] for path in {path for _, _, path in links} if path in self._new]
        sure_elsewhere = [secret for secret, sure in _reported(self._after, linked).items() if sure]
        for secret in [*is_sure, *sure_elsewhere]:
            if new_text.count(secret) > old_text.count(secret):
                return "it would copy a secret"
        # The words near a password decide whether it is an error or a warning.
        for secret in is_sure:
            if is_sure[secret] != was_sure.get(secret, False):
                return "a secret would be judged differently; first take it out, or mark it"
        return None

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
        """Yields each error that the edits bring, with the edited file that is to blame."""
        edited = set(paths)
        for old, new in zip(self._before.stores, self._after.stores, strict=True):
            inside = sorted(path for path in edited if is_within(path, new.path))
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
            was_unseen = path in self._old and self._old[path].stray_front_matter
            if not (was_unseen and rule.startswith("front-matter")):
                yield path, f"it would bring a new {quoted(rule)} error"


def _links(documents: list[Document], files: Files) -> Counter[tuple[str, str, str]]:
    """Counts the links by their line, their destination and their file."""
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
    """Returns each secret that `check` reports, as in `_bare_text`, and whether it is sure."""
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
        if not link.exists and link.path not in old_targets and is_within(link.path, new.path):
            yield f"its link to {quoted(link.written)} would be dead"
            return


def _errors(repo: Repository, paths: set[str]) -> Counter[tuple[str, str]]:
    # Most runs of a hook make no edit, and need not import the rules.
    from memguard.rules.catalog import RULES
    from memguard.rules.running import findings_around

    rules = [rule.name for rule in RULES.values() if rule.blocks_edits]
    return Counter(
        (finding.path, finding.rule)
        for finding in findings_around(repo, rules, paths)
        if finding.severity == "error" and finding.path in paths
    )


class Line(NamedTuple):
    """A line that is not blank, and its place. White space is evened out."""

    text: str
    kind: Kind  # of the block that it is a part of; ROOT in the front matter
    labels: tuple[str, ...]  # its headings, lead-ins, `<details>`, table header and parent items
    is_step: bool = False  # it opens a numbered item


def placed_lines(document: Document, reworded: Collection[str] = ()) -> list[Line]:
    """Returns a document's lines in order. Their labels leave out the `reworded` lines."""
    outline = document.outline
    above: dict[Block | None, tuple[str, ...]] = {None: (), outline.root: ()}
    beside = _labels_from_remarks(outline, reworded)
    for block in outline.blocks:
        above[block] = above[block.parent] + beside.get(block, ())
        if block.children and block.head_stop > block.start:
            above[block] += (_label(outline.head(block), reworded),)
    first_lines: dict[Block, str] = {}
    lines = []
    for number, block in enumerate(outline.owners):
        text = evened(document.lines[number])
        if not text:
            continue
        labels = above[block.parent] + beside.get(block, ())
        if block.kind is Kind.DEFINITION:
            labels = ()  # it holds for the whole document, wherever it stands
        elif block.kind is Kind.COMMENT and block.parent and block.parent.kind is Kind.LEAD_IN:
            labels = above[block.parent.parent]  # a lead-in reaches past it, and is not about it
        elif block.kind is Kind.ITEM and number > block.start:
            labels += (first_lines[block],)
        elif block.kind is Kind.ITEM:
            first_lines[block] = _label([text], reworded)
        # A paragraph says the same whether or not a list follows it.
        kind = Kind.PARAGRAPH if block.kind is Kind.LEAD_IN else block.kind
        lines.append(Line(text, kind, labels, block.is_numbered and number == block.start))
    return lines


def _labels_from_remarks(
    outline: Outline, reworded: Collection[str]
) -> dict[Block, tuple[str, ...]]:
    """Labels a remark in a list with the item beside it, and a list with the remark below it."""
    labels: dict[Block, tuple[str, ...]] = {}
    for remark, subject in find_remarks(outline):
        if remark.kind is Kind.ITEM:
            label = _label(outline.head(subject)[:1], reworded)
            labels[remark] = (*labels.get(remark, ()), label)
        else:
            labels[subject] = (_label(outline.head(remark), reworded),)
    return labels


def evened(line: str) -> str:
    return " ".join(line.split())


def _label(head: Iterable[str], reworded: Collection[str]) -> str:
    kept = (text for text in map(evened, head) if text and text not in reworded)
    # Interned, so that comparing a long label for each line under it costs nothing.
    return sys.intern("\n".join(kept))


def edit_objection(
    before: Sequence[Document], after: Sequence[Document], declared: Declared
) -> str | None:
    """Compares the files of one fix. A file that is only in `after` may hold any new line."""
    removed = Counter(map(evened, declared.removed))
    written = Counter(map(evened, declared.written))
    reworded = removed.keys() | written.keys()
    old = [line for document in before for line in placed_lines(document, reworded)]
    old_paths = {document.path for document in before}
    new: list[Line] = []
    in_new_files = Counter[str]()
    for document in after:
        lines = placed_lines(document, reworded)
        new += lines
        if document.path not in old_paths:
            in_new_files.update(line.text for line in lines)
    missing, surplus = Counter(old) - Counter(new), Counter(new) - Counter(old)
    if declared.neutral is not None:
        _pair_moved(missing, surplus, {_words(line) for line in declared.neutral})
    for line in _undeclared(missing, removed):
        return describe_loss(line, surplus.elements())
    for line in _undeclared(surplus, written + in_new_files):
        return f"it would add the line {quoted(line.text, 60)}"
    if not any(line.kind in _HIDING for line in missing.elements()):
        for line in surplus.elements():
            if _is_hidden(line) and line.text in written and line.text not in in_new_files:
                return f"an open code fence or comment would hide {quoted(line.text, 60)}"
    return _order_objection(old, new)


def _is_hidden(line: Line) -> bool:
    """Whether a line is in code or a comment. One that is a comment by itself is meant so."""
    if line.kind is Kind.COMMENT and line.text.lstrip("> ").startswith("<!--"):
        return False
    return line.kind in _HIDING


def _pair_moved(missing: Counter[Line], surplus: Counter[Line], neutral: set[str]) -> None:
    """Strikes off the lines that moved, and left or gained only neutral labels."""

    @cache
    def telling(label: str) -> str:
        return "\n".join(words for words in map(_words, label.split("\n")) if words not in neutral)

    def place(line: Line) -> Line:
        return line._replace(labels=tuple(filter(None, map(telling, line.labels))))

    arrivals: dict[Line, list[Line]] = {}
    for line in surplus.elements():
        arrivals.setdefault(place(line), []).append(line)
    for line in list(missing.elements()):
        if candidates := arrivals.get(place(line)):
            missing[line] -= 1
            surplus[candidates.pop()] -= 1


def _words(line: str) -> str:
    """Returns a line without its `#`, as a heading says the same at any level."""
    return evened(line).lstrip("# ")


def _undeclared(lines: Counter[Line], declared: Counter[str]) -> Iterator[Line]:
    left = declared.copy()
    for line in lines.elements():
        left[line.text] -= 1
        if left[line.text] < 0:
            yield line


def describe_loss(line: Line, surplus: Iterable[Line]) -> str:
    """Says what would become of a missing line, given the lines that are there instead."""
    text = quoted(line.text, 60)
    arrival = next((other for other in surplus if other.text == line.text), None)
    if arrival is None:
        return f"the line {text} would be lost"
    if arrival.kind in _HIDING and line.kind not in _HIDING:
        return f"an open code fence or comment would hide {text}"
    for label in line.labels:
        if label and label not in arrival.labels:
            return f"the line {text} would no longer stand under {quoted(evened(label), 60)}"
    for label in arrival.labels:
        if label and label not in line.labels:
            return f"the line {text} would come to stand under {quoted(evened(label), 60)}"
    return f"the line {text} would become a part of another block"


def _order_objection(old: list[Line], new: list[Line]) -> str | None:
    """Objects if numbered steps that stay under the same labels change their order."""
    old_steps = Counter(line for line in old if line.is_step)
    new_steps = Counter(line for line in new if line.is_step)
    places = {line: place for place, line in enumerate(new) if line.is_step}
    last_place: dict[tuple[str, ...], int] = {}
    for line in old:
        if old_steps[line] == new_steps[line] == 1:
            if places[line] < last_place.get(line.labels, 0):
                return f"the numbered step {quoted(line.text, 60)} would be out of order"
            last_place[line.labels] = places[line]
    return None
