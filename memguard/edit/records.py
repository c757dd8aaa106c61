"""Plans the edits of verification records: a confirmation, and carrying lines through a fix."""

import posixpath
from collections.abc import Collection, Iterator, Sequence

from memguard import limits
from memguard.display.quoting import counted, git_add, listed, quoted
from memguard.edit.edits import Edit, Notice
from memguard.errors import MemguardError, UnreadableError
from memguard.git.clone import attributes
from memguard.markdown.document import Document
from memguard.memory.repository import Repository
from memguard.places import RECORDS
from memguard.text import regex
from memguard.verify.citations import Citation, short_hash, source_of
from memguard.verify.due import records_of
from memguard.verify.evidence import Place, cite, compare, holds_a_secret, trace
from memguard.verify.records import Entry, record_path, serialize, tally
from memguard.verify.statements import Statements, match, replaced, statements_of

_CITE = regex(r"([0-9]{1,5}(?:-[0-9]{1,5})?)=(?:none|(.+):([0-9]{1,9}(?:-[0-9]{1,9})?))")
_WIDTH_SHOWN = 200


def confirmation(
    repo: Repository,
    document: Document,
    cites: Sequence[str],
    unchecked: Collection[int],
    only: Collection[int] | None,
) -> tuple[list[Edit], list[Notice]]:
    """Plans the record of a document that was read. Raises MemguardError for a bad citation.

    With `only`, just those lines were read, besides the cited and unchecked ones.
    """
    records = records_of(repo)
    statements, known = records.statements_of(document), records.entries_of(document)
    cited = _parse_cites(repo, document, cites)
    entries, remarks = dict(known), list[str]()
    for line in sorted({*cited, *unchecked, *(statements if only is None else only)}):
        if line not in statements:
            raise MemguardError(
                f"nothing was recorded: line {line} of {quoted(document.path)} is no statement, "
                "but blank, markup or an entry of an index; leave it out"
            )
        text, state, citations = known.get(line) or Entry(short_hash(statements[line]))
        if line in cited:
            citations = tuple(cited[line])
        elif line not in unchecked:
            if state == "unchecked" and only is None:
                remarks.append(f"line {line} stays unchecked; cite it, or give `{line}=none`")
                continue
            renewed = (_renewed(repo, document, line, one, only, remarks) for one in citations)
            citations = tuple(renewed)
            if state == "unread" and citations:
                places = filter(None, (trace(repo, one).now for one in citations))
                labels = listed([quoted(place.label) for place in places])
                remarks.append(
                    f"line {line} inherits {labels} as evidence; if it does not rest on that, "
                    f"cite it anew or give `{line}=none`"
                )
        state = "unchecked" if line in unchecked else "true"
        entries[line] = Entry(text, state, tuple(dict.fromkeys(citations)))

    record = records.of(document.path)
    kept = (entry.citations for entry in known.values())
    if lost := set(record.citations if record else ()).difference(*kept):
        remarks.append(f"dropped {counted(len(lost), 'citation')} of moved or deleted lines")
    if record and not record.document:
        remarks.append("its record was damaged, so its earlier citations are dropped")
    said = f"{quoted(document.path)} confirmed: {tally(entries.values())}"
    edits = list(_saving(repo, document.path, entries, said))
    return edits, [Notice(document.path, remark) for remark in remarks]


def _parse_cites(
    repo: Repository, document: Document, cites: Sequence[str]
) -> dict[int, list[Citation]]:
    if len(cites) > limits.CITATIONS_AT_ONCE:
        raise MemguardError(f"give at most {limits.CITATIONS_AT_ONCE:,} citations at once")
    cited: dict[int, list[Citation]] = {}
    for typed in cites:
        found = _CITE.fullmatch(typed)
        if found is None:
            raise MemguardError(f"{quoted(typed)} is neither LINE=PATH:START-END nor LINE=none")
        lines, path, evidence = found.groups()
        citations = []
        if path:
            path = path if path in repo.snapshot.files else path.replace("\\", "/")
            numbers = line_numbers(evidence)
            indexes = range(numbers.start - 1, numbers.stop - 1)
            citations.append(_cite(repo, document, posixpath.normpath(path), indexes))
        # A range that is too long or runs backwards keeps one wrong line, which is refused later.
        for line in line_numbers(lines)[: len(document.lines) + 1] or [0]:
            cited.setdefault(line, []).extend(citations)
    return cited


def line_numbers(typed: str) -> range:
    """Reads `7` or `7-9`. Raises ValueError."""
    first, _, last = typed.partition("-")
    return range(int(first), int(last or first) + 1)


def _cite(repo: Repository, document: Document, typed: str, lines: range) -> Citation:
    snapshot = repo.snapshot
    assert snapshot.git
    path = snapshot.resolve(typed) or ""
    if path in snapshot.untracked:
        raise _cannot_cite(typed, f"git does not track it; run {git_add(path)} first")
    if not snapshot.files.get(path):
        raise _cannot_cite(typed, "it is no tracked file; give its path from the repository root")
    if path == document.path or path.startswith(RECORDS):
        raise _cannot_cite(typed, "it is the document itself, or a record")
    try:
        raw = snapshot.read(path) or b""
    except UnreadableError as error:
        raise _cannot_cite(typed, str(error)) from error
    source = source_of(raw)
    if b"\0" in raw or path in snapshot.unmerged:
        raise _cannot_cite(typed, "it is not text, or has a merge conflict")
    if not 0 <= lines.start < lines.stop <= len(source.lines):
        reason = f"it has no lines {lines.start + 1}-{lines.stop}, but 1-{len(source.lines)}"
        raise _cannot_cite(typed, reason)
    if not (span := source.span_of(lines)):
        raise _cannot_cite(typed, f"lines {lines.start + 1}-{lines.stop} have no text to watch")
    if len(source.lines_of(span)) > limits.CITED_LINES or len(span) > limits.CITED_TOKENS:
        most = f"{limits.CITED_LINES} lines and {limits.CITED_TOKENS:,} tokens"
        raise _cannot_cite(typed, f"a citation has at most {most}")
    # Whoever has a hash can try guesses against it.
    if holds_a_secret(source, lines):
        raise _cannot_cite(typed, "these lines seem to hold a secret; cite others")
    if attributes(snapshot.git, [path], ["filter"])[path]:
        raise _cannot_cite(typed, "git stores it through a filter, which may encrypt it")
    return cite(repo, Place(path, source, span))


def _cannot_cite(path: str, reason: str) -> MemguardError:
    return MemguardError(f"nothing was recorded: {quoted(path)} cannot be cited, as {reason}")


def _renewed(
    repo: Repository,
    document: Document,
    line: int,
    citation: Citation,
    shown: Collection[int] | None,
    remarks: list[str],
) -> Citation:
    """Returns a citation of the text where it is now, or of what is in its place.

    That must be an edit of the text, unless the reader was `shown` it.
    """
    trail = trace(repo, citation)
    if not (trail.now and (trail.is_intact or trail.is_an_edit or shown)):
        raise MemguardError(
            f"nothing was recorded: line {line} rests on text that is no longer in "
            f"{quoted(citation.path)}; cite it anew, or give `--cite {line}=none` if it needs no "
            f"evidence, or `--unchecked {line}`"
        )
    if trail.now.path == citation.path and trail.now.source.find(citation):
        return citation
    if not trail.is_intact and (passage := compare(repo, citation).now):
        text = quoted(" ".join(map(str.strip, passage.lines)), _WIDTH_SHOWN)
        remarks.append(f"line {line} now rests on {quoted(trail.now.label)}: {text}")
    return _cite(repo, document, trail.now.path, trail.now.lines)


def _saving(repo: Repository, path: str, entries: dict[int, Entry], said: str) -> Iterator[Edit]:
    """Yields the edits that write a document's record, and delete one under an older name."""
    own, record = record_path(path), records_of(repo).of(path)
    before = record.raw if record and record.path == own else None
    after = serialize(path, (entries[line] for line in sorted(entries)))
    if after != (before or b"").replace(b"\r\n", b"\n"):
        yield Edit(own, before, after, [said], sources=[path])
    if record and record.path != own:
        yield removal(record.path, record.raw, f"replaced, as its document is now {quoted(path)}")


def removal(path: str, raw: bytes, said: str) -> Edit:
    return Edit(path, raw, b"", [said], removes=True)


def carried_through(before: Repository, after: Repository, edits: list[Edit]) -> Iterator[Edit]:
    """Yields the edits that keep verified lines verified, where a fix rewrites or moves them."""
    records, snapshot = records_of(before), before.snapshot
    for edit in edits:
        old, new = before.documents_by_path.get(edit.path), after.documents_by_path.get(edit.path)
        record = records.of(edit.path) if old else None
        known = dict(sorted(records.entries_of(old).items())) if old else {}
        givers = filter(None, map(records.of, edit.sources))
        pool = [*known.values(), *(entry for giver in givers for entry in giver.entries)]
        # A record with unstaged edits, or one that cannot be parsed, is left alone.
        if record and not (known and snapshot.read_uncommitted(record.path) in (None, record.raw)):
            continue
        statements = statements_of(after, new) if new and pool else {}
        entries = match(statements, pool)
        if old:
            rewritten = _rewritten(records.statements_of(old), statements)
            entries = {now: known[was] for was, now in rewritten if was in known} | entries
        elif new and entries:  # A new note's description is made from the lines that it got.
            entries |= {line: Entry("") for line in statements if line <= new.body_line}
        is_in_place = record and record.document == edit.path
        kept = match(statements, list(known.values())) if is_in_place else {}
        if entries.keys() - kept.keys():
            carried = {line: _carried(entries[line], statements[line]) for line in entries}
            yield from _saving(before, edit.path, carried | kept, f"follows {quoted(edit.path)}")


def _carried(entry: Entry, words: list[str]) -> Entry:
    return Entry(short_hash(words), "carried" if entry.is_checked else entry.state, entry.citations)


def _rewritten(old: Statements, new: Statements) -> Iterator[tuple[int, int]]:
    """Yields the old and new number of each line that is replaced by one other."""
    old_numbers, new_numbers = list(old), list(new)
    for were, are in replaced(*(list(map(short_hash, lines.values())) for lines in (old, new))):
        if len(were) == len(are):
            yield from ((old_numbers[i], new_numbers[k]) for i, k in zip(were, are, strict=True))
