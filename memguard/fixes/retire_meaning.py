"""Tells where repointing a reference to a retired note could make its sentence false."""

import posixpath
import re

from memguard.markdown.document import Document
from memguard.markdown.links import Link
from memguard.memory.facts import Facts
from memguard.stale.context import MentionContext
from memguard.stale.cues import Cue
from memguard.stale.model import Mention
from memguard.stale.wording import CalledGone, how_called

_CUES = (Cue.GONE, Cue.FORMER, Cue.MOVED_FROM, Cue.WENT, Cue.PAST, Cue.UNTIL, Cue.DENIAL)
_LINK = re.compile(r"\[\[[^\]\n]*\]\]|\[[^\]\n]*\](?:\([^()\n]*\)|\[[^\]\n]*\])")


def is_about_the_old_note(document: Document, link: Link, newer: str) -> bool:
    """Only a link that merely says where to read on holds for the newer note too."""
    if link.kind == "import":
        return False
    if link.kind == "text":
        return True
    written = document.text[link.start : link.end]
    if "#" in written:  # It leads to one section, which the newer note need not have.
        return True
    context = MentionContext(document, Mention(link.start, written, link.path))
    stem = posixpath.splitext(posixpath.basename(newer))[0]
    if re.search(rf"(?<![\w-]){re.escape(stem)}(?![\w-])", context.sentence, re.IGNORECASE):
        return True
    if context.words(context.surroundings).has(*_CUES) or how_called(context) != CalledGone.NO:
        return True
    return not _only_says_where_to_read_on(context)


def _only_says_where_to_read_on(context: MentionContext) -> bool:
    """As "See X and Y" does. "The login is in X" also says what X holds."""
    before = context.words(_LINK.sub(" ", context.before))
    rest_of_the_clause = re.split("[);]", _LINK.sub(" ", context.after))[0]
    is_introduced = before.is_only_filler or before.ends_with(Cue.POINTER)
    return is_introduced and context.words(rest_of_the_clause).is_only_filler


def may_mean_another_file(facts: Facts, link: Link) -> bool:
    """Whether it is a bare name in running text, and the repository has a namesake."""
    if link.kind != "text" or "/" in link.written:
        return False
    ending = f"/{link.written}"
    return any(path != link.path and path.endswith(ending) for path in facts.snapshot.files)
