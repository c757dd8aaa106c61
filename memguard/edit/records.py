"""Plans the edits of verification records: a confirmation, and carrying lines through a fix."""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from difflib import SequenceMatcher

from memguard import limits
from memguard.display.quoting import counted, git_add, printable, quoted
from memguard.edit.edits import Edit, Notice
from memguard.errors import MemguardError, UnreadableError
from memguard.git.clone import attributes
from memguard.markdown.document import Document
from memguard.memory.repository import Repository
from memguard.places import RECORDS
from memguard.text import regex
from memguard.verify.citations import Citation, short_hash, source_of
from memguard.verify.due import records_of
from memguard.verify.evidence import Place, cite, holds_a_secret, trace
from memguard.verify.records import Entry, record_path, serialize
from memguard.verify.statements import Statements, entry_for, match, statements_of

_CITE = regex(r"([0-9]{1,9})=(?:none|(.+):([0-9]{1,9})(?:-([0-9]{1,9}))?)")


def confirmation(
    repo: Repository,
    document: Document,
    cites: Sequence[str],
    unchecked: Collection[int],
    only: Collection[int] | None,
) -> tuple[list[Edit], list[Notice]]:
    """Plans the record of a document that was read. Raises MemguardError for a bad citation."""
    statements, known = statements_of(repo, document), records_of(repo).entries_of(document)
    cited = _parse_cites(repo, document, cites)
    for line in (*cited, *unchecked, *(only or ())):
        if line not in statements:
            raise MemguardError(
                f"nothing was recorded: line {line} of {quoted(document.path)} is no statement; "
                "`memguard verify --format json` lists those that are due"
            )
        if line in cited and line in unchecked:
            raise MemguardError(f"line {line} is both cited and unchecked")
    entries, remarks = dict(known), list[str]()
    for line in statements if only is None else only:
        entry = known.get(line) or entry_for(statements[line])
        if line in cited:
            entry = entry._replace(citations=tuple(dict.fromkeys(cited[line])))
        elif line not in unchecked:
            kept = (_renewed(repo, line, citation, remarks) for citation in entry.citations)
            entry = entry._replace(citations=tuple(dict.fromkeys(kept)))
        entries[line] = entry._replace(is_checked=line not in unchecked)

    record = records_of(repo).of(document.path)
    matched = {citation for entry in known.values() for citation in entry.citations}
    present = {citation.text for entry in entries.values() for citation in entry.citations}
    dropped = {one.text for one in record.citations if one not in matched} if record else set()
    if dropped := dropped - present:
        remarks.append(
            f"dropped {counted(len(dropped), 'citation')} of lines that were edited or deleted; "
            "cite an edited line again to have it watched"
        )
    edits = list(_saving(repo, document.path, entries, _summary(document, entries)))
    return edits, [Notice(document.path, remark) for remark in remarks]


def _summary(document: Document, entries: dict[int, Entry]) -> str:
    checked = [entry for entry in entries.values() if entry.is_checked]
    watched = sum(bool(entry.citations) for entry in checked)
    summary = f"{counted(len(checked), 'line')} of {quoted(document.path)} confirmed"
    unchecked = f"; {len(entries) - len(checked):,} unchecked" * (len(entries) > len(checked))
    return f"{summary}, {watched:,} with evidence to watch{unchecked}"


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
        line, path, first, last = found.groups()
        citations = cited.setdefault(int(line), [])
        if path:
            path = path if path in repo.snapshot.files else path.replace("\\", "/")
            lines = range(int(first) - 1, int(last or first))
            citations.append(_cite(repo, _place(repo, document, posixpath.normpath(path), lines)))
    return cited


def _place(repo: Repository, document: Document, typed: str, lines: range) -> Place:
    snapshot = repo.snapshot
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
    return Place(path, source, span)


def _cite(repo: Repository, place: Place) -> Citation:
    assert repo.snapshot.git
    if len(place.lines) > limits.CITED_LINES or len(place.span) > limits.CITED_TOKENS:
        most = f"{limits.CITED_LINES} lines and {limits.CITED_TOKENS:,} tokens"
        raise _cannot_cite(place.path, f"a citation has at most {most}")
    # Whoever has a hash can try guesses against it.
    if holds_a_secret(place.source, place.lines):
        raise _cannot_cite(place.path, "these lines seem to hold a secret; cite others")
    if attributes(repo.snapshot.git, [place.path], ["filter"])[place.path]:
        raise _cannot_cite(place.path, "git stores it through a filter, which may encrypt it")
    return cite(repo, place)


def _cannot_cite(path: str, reason: str) -> MemguardError:
    return MemguardError(f"nothing was recorded: {quoted(path)} cannot be cited, as {reason}")


def _renewed(repo: Repository, line: int, citation: Citation, remarks: list[str]) -> Citation:
    """Returns a citation of the text where it is now, or of what is in its place."""
    is_intact, now, _ = trace(repo, citation)
    if now is None:
        raise MemguardError(
            f"nothing was recorded: line {line} rests on text that is no longer in "
            f"{quoted(citation.path)}; cite it anew, or give `--cite {line}=none` if it needs no "
            f"evidence, or `--unchecked {line}`"
        )
    if not is_intact:
        where = f"{printable(now.path)}:{now.lines.start + 1}-{now.lines.stop}"
        remarks.append(f"line {line} now rests on {quoted(where)}, in place of the changed lines")
    elif (now.path == citation.path and now.source.find(citation)) or holds_a_secret(
        now.source, now.lines
    ):
        return citation
    return _cite(repo, now)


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
        givers = filter(None, map(records.of, edit.sources))
        own = record.entries if record else ()
        pool = [*own, *(entry for giver in givers for entry in giver.entries)]
        if not (new and pool) or (record and record.path != record_path(edit.path)):
            continue
        # A record with unstaged edits, or one that cannot be parsed, is left alone.
        if record and not (own and snapshot.read_uncommitted(record.path) in (None, record.raw)):
            continue
        statements = statements_of(after, new)
        entries = match(statements, pool)
        if old:
            known = records.entries_of(old)
            for was, now in _rewritten(statements_of(before, old), statements):
                if was in known and now not in entries:
                    size, text, *_ = entry_for(statements[now])
                    entries[now] = known[was]._replace(size=size, text=text)
        if entries != match(statements, own):
            yield from _saving(before, edit.path, entries, f"follows {quoted(edit.path)}")


def _rewritten(old: Statements, new: Statements) -> Iterator[tuple[int, int]]:
    """Yields the old and new number of each line that is replaced by one other."""
    a, b = (list(map(short_hash, lines.values())) for lines in (old, new))
    for kind, i, j, k, m in SequenceMatcher(a=a, b=b, autojunk=False).get_opcodes():
        if kind == "replace" and j - i == m - k:
            yield from zip(list(old)[i:j], list(new)[k:m], strict=True)
