"""Finds what leads to a note that is being retired, and tells what may lead to the newer one."""

import posixpath
import re
from collections.abc import Collection, Iterator

from memguard.git.snapshot import folders_above
from memguard.markdown.document import Document
from memguard.markdown.links import Link
from memguard.markdown.spans import Spans
from memguard.memory.document_links import path_links, wiki_links
from memguard.memory.index import is_inside
from memguard.memory.repository import Repository
from memguard.stale.context import MentionContext
from memguard.stale.cues import Cue
from memguard.stale.meaning import labels_above, why_it_could_turn_false
from memguard.stale.model import Mention

_FOLDERS_BEFORE_A_NAME = re.compile(r"(?:[\w.~%+-]*/)*$")
_START_OF_A_PATH = re.compile(r"(?:\$\{?CLAUDE_PROJECT_DIR\}?/|^|[^\w./~$}-])$")
_LONGEST_PATH = 300  # characters
_DISAPPROVAL = (Cue.REJECTED, Cue.GONE, Cue.FORMER, Cue.PAST, Cue.DENIAL)
_LINK = re.compile(r"\[\[[^\]\n]*\]\]|\[[^\]\n]*\](?:\([^()\n]*\)|\[[^\]\n]*\])")


def references(repo: Repository, document: Document, notes: Collection[str]) -> list[Link]:
    """The links, wiki links, imports and bare paths that lead to any of these notes."""
    links = path_links(repo, document)
    if store := repo.store_holding(document.path):
        links += wiki_links(store, document)
    found = [link for link in links if link.path in notes]
    covered: set[int] = set()
    for link in links:
        covered.update(range(link.start, link.end))
        if place := link.destination_in(document):
            covered.update(range(place.start, place.end))
    for note in notes:
        found += (link for link in _mentions(repo, document, note) if link.start not in covered)
    return sorted(found)


def is_about_the_old_note(document: Document, link: Link, newer: str) -> bool:
    """Whether a link must not lead to the newer note.

    That note says something else, so only a link that merely says where to read on holds for it.
    """
    if link.kind == "import":
        return False
    written = document.text[link.start : link.end]
    if link.kind == "text" or "#" in written:  # The newer note need not have that section.
        return True
    context = MentionContext(document, Mention(link.start, written, link.path))
    stem = posixpath.splitext(posixpath.basename(newer))[0]
    if re.search(rf"(?<![\w-]){re.escape(stem)}(?![\w-])", context.sentence, re.IGNORECASE):
        return True
    if why_it_could_turn_false(context, link.path, link.path, stays=lambda _: False):
        return True
    labels = labels_above(context)
    if context.words(" ".join([*labels[-1:], context.paragraph])).has(*_DISAPPROVAL):
        return True
    return not _only_says_where_to_read_on(context, labels)


def _only_says_where_to_read_on(context: MentionContext, labels: list[str]) -> bool:
    """As "See X and Y" does. "The login is in X" also says what X holds, and a heading may."""
    introduction = context.words(_LINK.sub(" ", context.before))
    if introduction.is_only_filler and labels:
        introduction = context.words(labels[-1])
    rest_of_the_clause = re.split("[);]", _LINK.sub(" ", context.after))[0]
    is_introduced = introduction.is_only_filler or introduction.ends_with(Cue.POINTER)
    return is_introduced and context.words(rest_of_the_clause).is_only_filler


def may_mean_another_file(repo: Repository, link: Link) -> bool:
    """Whether it is a bare name in running text, and the repository has a namesake."""
    if link.kind != "text" or "/" in link.written:
        return False
    ending = f"/{link.written}"
    return any(path != link.path and path.endswith(ending) for path in repo.snapshot.files)


def _mentions(repo: Repository, document: Document, note: str) -> Iterator[Link]:
    """The note's path in running text or code, as in "see `memory/plan.md`"."""
    text = document.text
    name = re.compile(re.escape(posixpath.basename(note)) + r"(?![\w/-]|\.\w)")
    for found in name.finditer(text):
        before = text[max(found.start() - _LONGEST_PATH, 0) : found.start()]
        folders = _FOLDERS_BEFORE_A_NAME.search(before)
        assert folders is not None  # It also matches nothing.
        written = re.sub(r"^(?:CLAUDE_PROJECT_DIR)?/", "", folders[0]) + found[0]
        start = found.end() - len(written)
        if not _START_OF_A_PATH.search(text[max(start - _LONGEST_PATH, 0) : start]):
            continue
        if "/" not in written and _is_no_place_for_a_bare_name(document, start):
            continue
        base = _base_of(repo, document, written, note)
        if base is not None:
            yield Link(start, found.end(), written, note, True, "text", base)


def _is_no_place_for_a_bare_name(document: Document, offset: int) -> bool:
    """In a fence it may be any file, and in front matter it may be a name that others go by."""
    return offset < document.body_offset or offset in Spans(document.markdown.fences)


def _base_of(repo: Repository, document: Document, written: str, note: str) -> str | None:
    """The folder from which a path leads to the note, unless it leads to another file first."""
    store = repo.store_holding(note)
    assert store is not None
    bases = ["", posixpath.dirname(document.path)]
    if is_inside(document.path, store.path):
        bases.append(store.path)
    if "/" in written:
        bases += folders_above(note)
    for base in bases:
        path = posixpath.normpath(posixpath.join(base, written))
        if path in repo.snapshot.files:
            return base if path == note else None
    return None
