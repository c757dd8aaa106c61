"""What "retired" means: kept as a record, and no longer to be followed.

A folder says so by its name, a part of an index by its heading, lead-in or `<summary>`, and a
note by its status or a banner at its top. A word alone is not enough: "Legacy API rules" and
"Definition of done" are current.
"""

import re

from memguard.markdown.document import Document
from memguard.text import regex

BANNER = "> This note is retired."  # What `memguard retire` writes, where a folder is not enough.


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PATH = regex(
    r"(?:^|/)(?:_?(?:archive[^/]*|legacy|obsolete|deprecated|retired|superseded)/"
    r"|[^/]*[_-]archived?\.md$)",
    re.IGNORECASE,
)
_FOLDER_OF_RETIRED = regex(r"(?i)(?:^|/)_?(?:archive[sd]?|obsolete|retired|superseded)/")
# These say by themselves that something no longer holds.
_SURE_WORDS = _words(
    """
    superseded obsolete outdated retired archived discarded abandoned rejected withdrawn
    veraltet archiviert obsolète obsoleto obsoletos obsoletas archivado archivados arquivado
    устарело устарела устаревшее устаревшие застаріло застарілі
    """
)
# These are also the subject of current notes, so they count only where they stand alone.
_WEAK_WORDS = _words(
    """
    deprecated historical archive archives legacy old history stale inactive past done completed
    finished resolved closed cancelled canceled dropped archiv архив архів
    """
)
_VERDICTS = _SURE_WORDS | {"deprecated", "historical"}
_FILLER = _words(
    """
    the these this those all following below are is was were now and or as of since kept for only
    them it here more note notes memory memories entry entries file files item items idea ideas
    rule rules decision decisions plan plans project projects work task tasks issue issues stuff
    approach approaches advice feedback reference references context record status update warning
    has have been section list s so but please anymore longer any v version
    guidance guidelines instructions conventions procedures steps lessons facts info docs sessions
    """
)
# A heading "Archived projects" is about its entries, but a note of that name is about projects.
_SUBJECTS_OF_NOTES = _words(
    """
    entries files items ideas rules decisions plans projects tasks issues approaches references
    guidelines instructions conventions procedures steps lessons facts docs sessions
    """
)
_PHRASE = regex(
    r"\b(?:no longer (?:appl\w+|valid|true|relevant|current|used|in use|holds?|accurate|active)"
    r"|(?:do not|don t|never) (?:follow|use|apply|do|rely on)|out of date|history only"
    r"|wrong now|now wrong)\b"
)
_DATED_VERDICT = regex(
    rf"(?:now |was )?(?:{'|'.join(sorted(_VERDICTS))}) (?:in|on|after|since|with)\b"
)
_RETRACTION = regex(r"no longer|wrong now|now wrong")
# "These notes describe the old system and are obsolete", "The three above are outdated".
_SENTENCE_ABOUT_ENTRIES = regex(
    r"(?:^|[.!:] )\W*(?:these|everything|all of|the following|the (?:\w+ )?(?:above|below))\b"
    r"[^.;:]{0,100}\b(?:is|are) (?:now |all )?(?:obsolete|outdated|superseded|retired|deprecated)\b"
)
# These scripts set no spaces between words.
_UNSPACED = regex(
    "已[废廢][弃棄]|已[过過][时時]|已作[废廢]|已[归歸][档檔]|已退役|已被取代|廃止済|폐기[됨된]"
)
_UNSPACED_LABEL = regex("[归歸][档檔]|已完成|[历歷]史|アーカイブ|아카이브")
_NAMES = regex(r"`[^`\n]*`|\[\[[^\]\n]*\]\]|\]\([^()\s]*\)|</?\w+[^<>]*>|\w+[/._]\w[\w/.-]*")
_CLAUSE_END = regex(r"[:：—–.,;!()（）\[\]【】|/·]| -+ | by ")
_REACH = 400  # characters
_SHORT_CLAUSE = 4  # words
_IN_EVERY_BANNER = (*_VERDICTS, *_RETRACTION.pattern.split("|"), "已", "廃止済", "폐기")


def is_retired_path(path_in_store: str) -> bool:
    return _PATH.search(path_in_store) is not None


def is_in_dot_folder(path_in_store: str) -> bool:
    """Whether a file is in a folder such as `.trash/`, to which Obsidian moves a deleted note."""
    return any(folder.startswith(".") for folder in path_in_store.split("/")[:-1])


def is_in_archive(path_in_store: str) -> bool:
    """Whether one of a file's folders retires it, whatever its own name is."""
    return is_retired_path(path_in_store.rpartition("/")[0] + "/")


def is_marked_as_retired(path_in_store: str, document: Document) -> bool:
    """Whether a note is retired beyond doubt: by its status, our banner, or a folder made for that.

    `legacy/` and `deprecated/` do not count, as they may hold current notes about old code.
    """
    if _FOLDER_OF_RETIRED.search(path_in_store) or is_in_dot_folder(path_in_store):
        return True
    return _has_retired_status(document) or BANNER in document.lines


def is_retired_label(text: str) -> bool:
    """Whether a heading, lead-in, `<summary>` or parent item retires what stands under it."""
    if _SENTENCE_ABOUT_ENTRIES.search(text[:_REACH].lower()):
        return True
    for clause in _clauses(text):
        words = _lower_words(clause)
        if _says_only(words, _SURE_WORDS | _WEAK_WORDS):
            return True
        if 0 < len(words) <= _SHORT_CLAUSE:
            is_shouted = words[-1] in _SURE_WORDS and words[-1].upper() in clause
            # "Archived sprint plans" are parts of the memory, and "Archived orders" are not.
            is_of_notes = words[0] in _SURE_WORDS and words[-1] in _FILLER
            if is_shouted or is_of_notes or _UNSPACED.search(clause):
                return True
            if len(words[0]) <= 6 and _UNSPACED_LABEL.match(words[0]):
                return True
    return False


def is_retiring_remark(text: str) -> bool:
    """Whether an entry's words tell that its note is retired, as "superseded in May" does.

    "Never delete the archive" and "Avoid deprecated calls" only have such a word as their subject.
    """
    for clause in _clauses(text):
        words = _lower_words(clause)
        has_verdict = not _VERDICTS.isdisjoint(words) or _RETRACTION.search(clause.lower())
        if has_verdict and _says_only(words, _VERDICTS | _WEAK_WORDS):
            return True
        if _DATED_VERDICT.match(" ".join(words)) or _VERDICTS & _shouted_words(clause):
            return True
    return _UNSPACED.search(text) is not None


def is_retiring_banner(text: str) -> bool:
    """Whether a paragraph at the top of a section retires that section."""
    return _is_banner(text) or _SENTENCE_ABOUT_ENTRIES.search(text[:_REACH].lower()) is not None


def is_retired_note(document: Document) -> bool:
    """Whether a note says at its top that it no longer holds."""
    opening = [line for line in document.lines[document.body_line :][:8] if line.strip()][:2]
    if opening and not opening[0].startswith("#"):
        del opening[1:]
    banners = [line for line in opening if not line.lstrip().startswith(("- ", "* ", "|"))]
    if matter := document.fields:
        banners += [matter.text("name"), matter.text("description")]
    return _has_retired_status(document) or any(map(_is_banner, banners))


def _has_retired_status(document: Document) -> bool:
    matter = document.fields
    status = (matter.text("status") or matter.text("metadata", "status")) if matter else ""
    return bool(status and _VERDICTS.intersection(_lower_words(status)[:1]))


def _is_banner(line: str) -> bool:
    """Whether the line opens with the verdict, or shouts it in a clause of its own."""
    lowered = line[:_REACH].lower()
    # Plain tests spare most notes the closer look, and most runs the compiling of its patterns.
    if not any(word in lowered for word in _IN_EVERY_BANNER):
        return False
    is_opening = True
    for clause in _clauses(line):
        words = _lower_words(clause)
        is_about_itself = "this" in words or _lower_words(lowered)[:1] == ["status"]
        # "Deprecated: the v1 client" and "Rejected: a queue" open notes that hold.
        verdicts = _SURE_WORDS - {"rejected", "discarded", "abandoned"}
        if is_about_itself or clause.isupper():
            verdicts |= {"deprecated", "historical", "discarded", "abandoned"}
        names_a_subject = not _SUBJECTS_OF_NOTES.isdisjoint(words) and "these" not in words
        if (is_opening or clause.isupper()) and not names_a_subject:
            if not verdicts.isdisjoint(words) and _says_only(words, verdicts):
                return True
            if _RETRACTION.search(clause.lower()) and _says_only(words, verdicts):
                return True
        if words and _UNSPACED.match(words[0]):
            return True
        is_opening = is_opening and _FILLER.issuperset(words)
    return False


def _clauses(text: str) -> list[str]:
    return _CLAUSE_END.split(_NAMES.sub(" ", text[:_REACH]))


def _lower_words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.lower())


def _shouted_words(text: str) -> set[str]:
    return {word for word in _lower_words(text) if word.upper() in text}


def _says_only(words: list[str], verdicts: frozenset[str]) -> bool:
    """Whether the words give a verdict, and name no subject that it could be about."""
    rest, phrases = _PHRASE.subn("", " ".join(words))
    telling = set(rest.split()) - _FILLER
    return telling <= verdicts and bool(telling or phrases)
