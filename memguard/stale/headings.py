"""References to a heading of another document, by a link's fragment or by its title.

A mention's name has the form `file key`. The key of a fragment starts with `#`, and must fit a
heading exactly. A title may be any part of one.
"""

import posixpath
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from urllib.parse import unquote

from memguard.display.quoting import quoted
from memguard.errors import UnreadableError
from memguard.markdown.document import Document
from memguard.markdown.links import meanings
from memguard.markdown.spans import plain_words
from memguard.memory.document_links import package_of
from memguard.memory.repository import Repository
from memguard.places import is_markdown
from memguard.stale import triggers
from memguard.stale.declared_names import Language, find_removed_names
from memguard.stale.model import Candidate, Form, Mention, Mentions, ReferenceKind, Search
from memguard.stale.paths.lookup import find_present
from memguard.stale.paths.syntax import queries_of
from memguard.stale.pipeline import describe_names
from memguard.stale.source import read_files
from memguard.stale.vocabulary import Absence
from memguard.text import regex

_RULE = "stale-path"
_REACH = 160  # So many characters before a file's name may hold the title.
_FILE = regex(r"(?<![\w./:%-])[\w./%-]+\.md[cx]?\b|(?<=\[\[)[\w-]+(?=#)")
_TITLE = r"""
    (?: ["“„«「] | \*\* | `\#+\ ) (?P<title>[^"“”«»「」*\n]{3,80}?)
    (?: ["“”»」] | \*\* | `(?![^\s,.;:)]) )
"""
_SECTION = r"(?:section|heading|chapter)"
_AFTER_THE_FILE = (
    # a.md#slow-ovens
    regex(r"\#(?P<title>[\w%-]++)(?![^\[\]\n()]{0,160}+\]\])"),
    # [[a#Slow ovens]]
    regex(r"\#(?P<title>[^\[\]|\n()]{1,160}+)(?:\|[^\[\]\n]{0,160}+)?\]\]"),
    # `a.md`, section "Slow ovens"
    regex(
        rf"""(?x) [`*\])]*+ (?:'s|[,:]|\ ?[—–的の])? \ ? \(?
        (?:(?:§|→|->|>|›|under|{_SECTION})\ ?){{0,2}} (?:the\ )? {_TITLE}"""
    ),
    # `a.md` (Slow ovens section)
    regex(
        r"[`*\])]*+(?:'s|,| [—–-])? \(?(?:the )?(?P<title>[A-Z][\w-]+(?: [\w&-]+){0,3}?) section\b"
    ),
    # `a.md` § Slow ovens
    regex(
        r"""(?x) [`*\])]*+ ,? \ ? \(? §\ ? \*?
        (?P<title>[^\W\d][\w -]{2,80}?) (?= \ (?:for|and|to|before)\b | \ ?[^\w -] | $ )"""
    ),
)
_OF_THE_FILE = r"\ (?:of|in|from)\ (?:the\ )?(?:root\ )? (?:\[[^\]\n]*\]\()? [`*@]* \Z"
_LEADS_TO_THE_FILE = regex(_OF_THE_FILE, re.VERBOSE)  # It spares most names the slow patterns.
_BEFORE_THE_FILE = (
    # the "Slow ovens" section of `a.md`
    regex(rf"(?x) {_TITLE} (?:\ {_SECTION})? {_OF_THE_FILE}"),
    # the Slow ovens section of `a.md`
    regex(rf"(?x) \b[Tt]he\ (?P<title>[A-Z][\w-]+(?:\ [\w&-]+){{0,3}})\ section {_OF_THE_FILE}"),
)
_OWN_ANCHOR = regex(r"""(?:id(?<!\wid)=["']|name(?<!\wname)=["']|\{#)([\w-]+)""")
_BOLD_LABEL = regex(r"(?m)^[ \t>*+\d.-]{0,12}\*\*([^*\n]+)\*\*")
_LINK_TARGET = regex(r"\]\([^()]*\)")


def mentions_in(document: Document) -> Iterator[Mention]:
    text = document.text
    for file in _FILE.finditer(text):
        found = [pattern.match(text, file.end()) for pattern in _AFTER_THE_FILE]
        start = max(file.start() - _REACH, text.rfind("\n", 0, file.start()))
        if _LEADS_TO_THE_FILE.search(text, start, file.start()):
            found += (pattern.search(text, start, file.start()) for pattern in _BEFORE_THE_FILE)
        titles = list(filter(None, found))
        is_a_link = text.endswith(("](", "[["), 0, file.start())
        if not titles or (is_a_link and file.start() in document.markdown.code):
            continue
        path = file[0] if is_markdown(file[0]) else f"{file[0]}.md"
        for title in titles:
            if key := _key(unquote(title["title"])):
                name = f"{path} {'#' if title is found[0] else ''}{key}"
                yield Mention(title.start("title"), title["title"], name, Form.HEADING)


def triggers_of(mention: Mention) -> Iterator[str]:
    path = mention.name.rpartition(" ")[0]
    name = re.escape(posixpath.basename(unquote(path)).lower())
    word = max(re.findall(r"[^\W_]+", unquote(mention.text)), key=len)
    yield triggers.text_goes(word, rf"{name}|agents\.md|claude\.md")  # These are often symlinks.


def find_candidates(repo: Repository, mentions: Mentions) -> Search:
    def absent(names: set[str]) -> Absence:
        texts, gap = read_files(repo.snapshot, targets)
        names = {name for name in names if gap or name.rpartition(" ")[0] in texts}
        return Absence(names.difference(*(_declared(*file, names) for file in texts.items())), gap)

    targets = set()
    resolved: Mentions = {}
    for document, own in mentions.items():
        for mention in own:
            written, _, key = mention.name.rpartition(" ")
            if path := _target(repo, document, written):
                targets.add(path)
                resolved.setdefault(document, []).append(mention._replace(name=f"{path} {key}"))
    language = Language("headings", targets.__contains__, _declared)
    return find_removed_names(repo, resolved, language, absent)


def _target(repo: Repository, document: Document, written: str) -> str | None:
    """Returns the one file that a path means. A deleted file has a finding of its own."""
    snapshot = repo.snapshot
    paths = [path for path in meanings(written, document.path) if snapshot.exists(path)][:1]
    package = package_of(snapshot, document.path)
    paths = paths or [
        path for query in queries_of(written) for path in find_present(repo, query, package)
    ]
    real = snapshot.resolve(paths[0]) if len(paths) == 1 else None
    return real if real in snapshot.files else None


def _declared(path: str, content: bytes, names: Collection[str]) -> set[str]:
    """Returns those of the headings that a file has. Of one that cannot be read, that is all."""
    asked = {name for name in names if name.rpartition(" ")[0] == path}
    with suppress(UnreadableError):
        anchors, titles = _anchors_and_titles(path, content)
        wanted = {name: name.rpartition(" ")[2] for name in asked}
        return {name for name, key in wanted.items() if key in anchors or key in titles}
    return asked


@lru_cache(maxsize=32)  # One version is asked about for the base, each origin and each removal.
def _anchors_and_titles(path: str, content: bytes) -> tuple[set[str], str]:
    document = Document(path, content)
    headings = (document.text[start:end] for start, end, _ in document.markdown.headings)
    keys = [_key(plain_words(heading.partition("\n")[0])) for heading in headings]
    anchors = {f"#{key}" for key in (*keys, *map(_key, _OWN_ANCHOR.findall(document.text)))}
    return anchors, " ".join([*keys, *map(_key, _BOLD_LABEL.findall(document.text))])


def _key(title: str) -> str:
    """Returns the letters and digits, which a title shares with its fragment on every host."""
    return "".join(filter(str.isalnum, _LINK_TARGET.sub("", title).lower()))


def _what_happened(repo: Repository, candidate: Candidate) -> str:
    return f"is no heading of {quoted(candidate.path)} since {candidate.commit.label}"


describe = partial(describe_names, _RULE, what_happened=_what_happened)
HEADINGS = ReferenceKind("headings", _RULE, mentions_in, triggers_of, find_candidates, describe)
