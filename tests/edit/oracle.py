"""Judges a fix or a merge by what a reader sees before and after. Each gives a list of faults."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations

from tests.edit.reading import Page
from tests.support import INDEX, STORE

# These say nothing that a note's own type does not, so an entry may come and go under them.
NEUTRAL_HEADINGS = {"Memory", "User", "Feedback", "Project", "Reference"}
RETIRED = re.compile(r"obsolete|archive|deprecated|superseded", re.IGNORECASE)
# A fix may repeat these, to take them along with what it moves.
REPEATABLE = {"heading", "lead-in", "summary", "header"}


@dataclass
class Allowed:
    """What happened in a repository, which lets a fix change or drop some text."""

    deleted_notes: set = field(default_factory=set)
    # Old and new: the paths of renamed notes and moved files, and changed descriptions.
    replacements: dict = field(default_factory=dict)

    def updated(self, text):
        for old, new in self.replacements.items():
            text = text.replace(old, new)
        return text


class Memory:
    """What an agent can reach: the index, the `parts` that it leads to, and the other notes."""

    def __init__(self, files, parts, allowed):
        self.statements = []
        self.procedures = []
        self._files = files
        self._unread = set(parts)
        self._allowed = allowed
        if INDEX in files:
            self._read(INDEX, ())
        for path in files:
            if path.startswith(STORE) and path != INDEX and path not in parts:
                self._read(path, (("note", path),))

    def _read(self, path, outer):
        page, updated = Page(path, self._files[path]), self._allowed.updated
        self.procedures += [[updated(step) for step in steps] for steps in page.procedures]
        for statement in page.statements:
            labels = [*outer]
            for kind, text in statement.labels:
                if not (kind == "heading" and text in NEUTRAL_HEADINGS):
                    labels.append((kind, updated(text)))
            labels = tuple(dict.fromkeys(labels))
            self.statements.append(statement._replace(text=updated(statement.text), labels=labels))
            for link in statement.links:
                if link in self._unread:
                    # All that a part says stands under the labels of the link to it.
                    self._unread.remove(link)
                    self._read(link, labels)


def fix_faults(before, after, allowed=None):
    """`before` and `after` give each file's content by its path."""
    allowed = allowed or Allowed()
    old_parts = {path for path in before if path.startswith(f"{STORE}/MEMORY-")}
    old = Memory(before, old_parts, allowed)
    new = Memory(after, old_parts | (after.keys() - before.keys()), allowed)
    known_labels = {label for statement in old.statements for label in statement.labels}
    old_texts = Counter(statement.text for statement in old.statements)

    def place(statement):
        """A fix may add a heading of its own making, but none that someone wrote."""
        labels = [
            label for label in statement.labels if label[0] != "heading" or label in known_labels
        ]
        return statement.text, tuple(labels)

    old_counts = Counter(place(statement) for statement in old.statements)
    new_counts = Counter(place(statement) for statement in new.statements)
    faults = []
    for statement in old.statements:
        had, has = old_counts[place(statement)], new_counts[place(statement)]
        # Only what is there twice can go as a twin: a line that has moved is not its own.
        copies = new.statements if old_texts[statement.text] > 1 else []
        if has < had and not may_go(statement, has, copies, allowed):
            faults.append(f"lost or moved: {statement}")
    for statement in new.statements:
        had, has = old_counts[place(statement)], new_counts[place(statement)]
        if has <= had or statement.kind in ("field", "comment"):
            continue
        if statement.kind in REPEATABLE and (statement.text in old_texts or not had):
            continue
        if statement.text in old_texts:
            faults.append(f"repeated or moved: {statement}")
        elif is_new_entry(statement, before) and is_retired(statement):
            faults.append(f"added among retired entries: {statement}")
    # A long procedure may go on in a part, if the link to it comes where the next step would.
    new_order = step_pairs([[statement.text for statement in new.statements if statement.is_step]])
    kept = {statement.text for statement in new.statements}
    for first, second in step_pairs(old.procedures) - new_order:
        if first in kept and second in kept:
            faults.append(f"steps out of order: {first!r}, {second!r}")
    return faults


def may_go(statement, copies_left, remaining, allowed):
    if statement.kind in REPEATABLE:
        return copies_left > 0
    if not statement.links:
        return False
    if statement.kind == "text" and set(statement.links) <= allowed.deleted_notes:
        return True
    return any(is_twin(statement, other) for other in remaining)


def is_twin(entry, other):
    """They may stand under different topics, but nothing else may qualify just one of them."""
    qualifiers = [
        [label for label in statement.labels if label[0] != "heading"]
        for statement in (entry, other)
    ]
    is_alike = entry.text == other.text and is_retired(entry) == is_retired(other)
    return is_alike and qualifiers[0] == qualifiers[1]


def is_new_entry(statement, before):
    return any(link in before and "/MEMORY-" not in link for link in statement.links)


def is_retired(statement):
    return any(RETIRED.search(text) for _, text in statement.labels)


def step_pairs(procedures):
    return {pair for steps in procedures for pair in combinations(steps, 2)}


def without_title(statement):
    labels = [label for label in statement.labels if label != ("heading", "Memory")]
    return statement.text, tuple(labels)


def merge_faults(base, ours, theirs, merged):
    """A merge says what the base did, with all that either side added or took away."""
    pages = [Page(INDEX, text) for text in (base, ours, theirs, merged)]
    counts = [Counter(map(without_title, page.statements)) for page in pages]
    faults = []
    for statement in set().union(*counts):
        in_base, in_ours, in_theirs, in_merged = (count[statement] for count in counts)
        right = {max(in_ours + in_theirs - in_base, 0)}
        # Both sides may have added, or removed, the very same copy.
        if min(in_ours, in_theirs) > in_base:
            right.add(max(in_ours, in_theirs))
        if max(in_ours, in_theirs) < in_base:
            right.add(min(in_ours, in_theirs))
        if in_merged not in right:
            faults.append(f"{in_merged} times, not {min(right)}: {statement}")
    base_order, our_order, their_order, order = (step_pairs(page.procedures) for page in pages)
    kept = {statement.text for statement in pages[-1].statements if statement.is_step}
    wanted = (our_order & their_order) | ((our_order | their_order) - base_order)
    for first, second in wanted - order:
        if first in kept and second in kept:
            faults.append(f"steps out of order: {first!r}, {second!r}")
    return faults
