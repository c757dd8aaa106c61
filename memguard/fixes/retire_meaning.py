"""Tells where repointing a reference to a retired note could make its sentence false."""

import posixpath
import re

from memguard.fixes.retire_links import Reference
from memguard.markdown.document import Document
from memguard.memory.facts import Facts
from memguard.stale.context import MentionContext
from memguard.stale.cues import Cue
from memguard.stale.model import Mention
from memguard.stale.wording import CalledGone, how_called

_CUES = (Cue.GONE, Cue.FORMER, Cue.MOVED_FROM, Cue.WENT, Cue.PAST, Cue.UNTIL, Cue.DENIAL)


def is_about_the_old_note(document: Document, reference: Reference, newer: str) -> bool:
    """Only a link that merely says where to read on holds for the newer note too."""
    link = reference.link
    if link.kind == "import":
        return False
    if link.kind == "text":
        return True
    written = document.text[link.start : link.end]
    context = MentionContext(document, Mention(link.start, written, link.path))
    stem = posixpath.splitext(posixpath.basename(newer))[0]
    if re.search(rf"(?<![\w-]){re.escape(stem)}(?![\w-])", context.sentence, re.IGNORECASE):
        return True
    return context.words(context.surroundings).has(*_CUES) or how_called(context) != CalledGone.NO


def may_mean_another_file(facts: Facts, reference: Reference) -> bool:
    """Whether it is a bare name in running text, and the repository has a namesake."""
    link = reference.link
    if link.kind != "text" or "/" in link.written:
        return False
    ending = f"/{link.written}"
    return any(path != link.path and path.endswith(ending) for path in facts.snapshot.files)
