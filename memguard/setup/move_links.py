"""Keeps the links, imports and paths of Markdown files leading where they did, through a move."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from memguard.display.quoting import printable
from memguard.errors import UnreadableError
from memguard.git.snapshot import folders_above
from memguard.markdown.document import Document
from memguard.markdown.spans import Span, Spans
from memguard.memory.document_links import path_links
from memguard.memory.repository import Repository
from memguard.places import MARKDOWN_ENDINGS
from memguard.setup.changes import Changes
from memguard.setup.move_paths import Move
from memguard.stale.context import MentionContext
from memguard.stale.cues import Cue
from memguard.stale.meaning import why_it_could_turn_false
from memguard.stale.model import Mention
from memguard.stale.own_checkout import is_the_repositorys_name

_RELATIVE_PATH = re.compile(r"(?<![\w./\\~$}%+@-])[\w.+-]+(?:/[\w.+-]*[\w+-]|/\.\.)+")
_FIRST_NAME = re.compile(r"/([\w.+-]*[\w+-])?")
# Commands, skills and the definitions of subagents instruct the agent too.
_AGENTS_FOLDERS = (".claude/", ".agents/")


def follow_in_markdown(
    changes: Changes, repo: Repository, move: Move, only_links_elsewhere: bool
) -> None:
    """Links are followed in every file. Paths in running text are, where the agent acts on them.

    With `only_links_elsewhere`, those paths are followed only in the files that move.
    """
    instructions = {changes.real(path) for path in ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")}
    instructions.update(repo.documents_by_path)
    for path in sorted({*changes.snapshot.files, *changes.renames, *instructions}):
        document = _document(changes, move, path)
        if document is None:
            continue
        spans = list(_links(repo, move, document))
        instructs = path in instructions or path.startswith(_AGENTS_FOLDERS)
        links = Spans(document.markdown.links)
        paths = list(_paths_from_the_top(changes, move, document))
        spans += (span for span in paths if span.start in links)
        if move.takes(path) or (instructs and not only_links_elsewhere):
            paths += _paths_of_one_machine(repo, move, document)
            paths += _paths_from_the_file(changes, move, document)
            spans += (span for span in paths if _stays_true(changes, move, document, span))
        content = document.spliced(document.replacing(_without_overlaps(spans)))
        if spans and not document.raw.endswith((b"\n", b"\r")):
            content = content.rstrip(b"\r\n")  # A splice ends the last line.
        changes.write(move.after(path), content, "follows the move")


def _document(changes: Changes, move: Move, path: str) -> Document | None:
    """The file, if it is Markdown of our own that the move may concern."""
    is_text = path.lower().endswith((*MARKDOWN_ENDINGS, "rules"))
    if not is_text or path.startswith("../") or path in changes.snapshot.symlinks:
        return None
    try:
        raw = changes.snapshot.read_uncommitted(path)
        last_word = posixpath.basename(move.old).split()[-1].encode()
        if raw is None or not (move.takes(path) or last_word in raw):
            return None
        return Document(path, raw)
    except UnreadableError as error:
        if move.takes(path):
            changes.remarks.append(
                f"{printable(move.after(path))} keeps its links as they were: {error}."
            )
        return None


def _links(repo: Repository, move: Move, document: Document) -> Iterator[Span]:
    source = document.path
    moved = Document(move.after(source), document.raw)
    for link in path_links(repo, document):
        written = unquote(link.written).replace("\\ ", " ").replace("\\", "/")
        is_concerned = move.takes(source) or move.takes(link.path)
        is_from_the_top = posixpath.normpath(written) == link.path and not move.takes(link.path)
        if is_concerned and not is_from_the_top and not move.keeps(written, source, link.path):
            yield from link.retarget(moved, move.after(link.path))


def _paths_from_the_top(changes: Changes, move: Move, document: Document) -> Iterator[Span]:
    is_on_disk = changes.snapshot.is_taken_on_disk
    if any(is_on_disk(f"{folder}/{move.old}") for folder in folders_above(document.path)):
        return  # A package has a store of the same name, and its files mean that one.
    for start, end in move.mentions_in(document.text):
        name = _name_after(document, end)
        # In "memory/CPU", the name of a folder at the top is only a word.
        if not name or "/" in move.old or is_on_disk(f"{move.old}/{name}"):
            yield Span(start, end, move.new)


def _name_after(document: Document, offset: int) -> str:
    """The file that a mention of the folder goes on to, if any."""
    following = _FIRST_NAME.match(document.text, offset)
    return (following and following[1]) or ""


def _stays_true(changes: Changes, move: Move, document: Document, span: Span) -> bool:
    """Whether the sentence holds for the new path too."""
    is_on_disk = changes.snapshot.is_taken_on_disk
    written, name = document.text[span.start : span.end], _name_after(document, span.end)
    if posixpath.basename(move.old) not in written:
        return True  # It leads out of the store, to the same file as before.
    context = MentionContext(document, Mention(span.start, written, move.old))
    old = posixpath.join(move.old, name).rstrip("/")
    words = context.sentence_words
    is_elsewhere = words.count(Cue.OTHER_REPOSITORY) > words.count(Cue.THIS_REPOSITORY)
    if move.new in context.sentence or (is_elsewhere and not is_on_disk(old)):
        return False
    return not why_it_could_turn_false(
        context, old, move.after(old), lambda path: is_on_disk(path) and not move.takes(path)
    )


def _paths_of_one_machine(repo: Repository, move: Move, document: Document) -> Iterator[Span]:
    """Such as `/srv/shop/.claude/memory` in the repository `shop`, or a path for Windows."""
    for found in move.other_spellings_in(document.text):
        if not found["parent"] or is_the_repositorys_name(repo, found["parent"]):
            new = move.new.replace("/", "\\") if "\\" in found[0] else move.new
            yield Span(*found.span("folder"), new)


def _paths_from_the_file(changes: Changes, move: Move, document: Document) -> Iterator[Span]:
    """Such as `../memory/plan.md` in a subagent's definition, or `../../src` in a note."""
    source = document.path
    is_on_disk = changes.snapshot.is_taken_on_disk
    for found in _RELATIVE_PATH.finditer(document.text):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(source), found[0]))
        if path.startswith("..") or move.keeps(found[0], source, path) or not is_on_disk(path):
            continue
        if found[0].startswith("../") or not is_on_disk(found[0]):
            folder = posixpath.dirname(move.after(source))
            yield Span(*found.span(), posixpath.relpath(f"/{move.after(path)}", f"/{folder}"))


def _without_overlaps(spans: list[Span]) -> list[Span]:
    """A link is also a path in the text. The earlier span knows more about it, and stays."""
    kept: list[Span] = []
    for span in spans:
        if all(span.end <= other.start or other.end <= span.start for other in kept):
            kept.append(span)
    return kept
