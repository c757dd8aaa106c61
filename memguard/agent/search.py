"""Finds notes and other memory by words, or by the file that they are about."""

import posixpath
from typing import Any, NamedTuple

from memguard.agent.answers import changed_evidence, out_of_date
from memguard.agent.recall import not_current
from memguard.display.quoting import printable
from memguard.markdown.document import Document
from memguard.memory.note import Note
from memguard.memory.ranking import Fields, Term, folded, rate, terms_of
from memguard.memory.repository import Repository
from memguard.model import Finding
from memguard.secrets.scan import mask
from memguard.stale.notes_about import mentions_of

_SNIPPET_LENGTH = 160
_LONGEST_DESCRIPTION = 300
_MOST_UNREAD = 5
_GOOD_COVERAGE = 0.4  # It comes from the tuning half of the questions in benchmarks/.
_WEIGHT_OF_RETIRED = 0.5

Result = dict[str, Any]


class Hit(NamedTuple):
    score: float
    coverage: float  # The share of the query that the document has.
    line: int | None = None  # Where it mentions the file that was asked about.


class Found(NamedTuple):
    results: list[Result]
    matches_well: bool  # The best current document has enough of what was asked for.
    not_searched: list[dict[str, str]]  # The path of each unreadable file, and the reason.


def search(repo: Repository, query: str, about: str | None, limit: int) -> Found:
    """Returns the best documents; with `about`, those that mention that file or its folders."""
    notes = {note.path: note for _, note in repo.notes()}
    notes |= {path: Note(document) for path, document in repo.others.readable.items()}
    terms = terms_of(query)
    hits = {} if about is None else _hits_about(repo, about)
    if query.strip():
        by_words = _hits_by_words(list(notes.values()), terms)
        hits = {path: hit for path, hit in by_words.items() if about is None or path in hits}
    else:
        terms = terms_of(posixpath.basename(about or ""))

    retired = not_current(repo)
    best = _best_first(hits, retired, limit)
    findings = out_of_date(repo, set(best))
    changed = {finding.path for finding in changed_evidence(repo, set(best))}
    results = []
    for path in best:
        stale = [finding for finding in findings if finding.path == path]
        result = _result(repo, notes[path], hits[path], terms) | _staleness(stale)
        results.append(result | {"retired": path in retired, "evidence_changed": path in changed})
    current = [path for path in best if path not in retired]
    matches_well = bool(current) and hits[current[0]].coverage >= _GOOD_COVERAGE
    unread = [{"path": mask(path), "reason": why} for path, why in unreadable(repo).items()]
    return Found(results, matches_well, unread)


def unreadable(repo: Repository) -> dict[str, str]:
    """Returns the reason for each file of the memory that cannot be read, by path."""
    in_stores = {path: why for store in repo.stores for path, why in store.unreadable.items()}
    return in_stores | {path: str(error) for path, error in repo.others.unreadable.items()}


def as_text(found: Found) -> str:
    lines = []
    if not found.results:
        lines.append("No note matches.")
    elif not found.matches_well:
        lines.append("No current note matches well. These come nearest:")
    for result in found.results:
        place = printable(result["path"])
        if result["line"]:
            place += f":{result['line']}"
        if result["retired"]:
            place += " [retired]"
        if result["stale"]:
            place += " [stale]" if result["confidence"] == "sure" else " [likely stale]"
        if result["evidence_changed"]:
            place += " [evidence changed]"
        description = printable(result["description"] or result["name"])
        lines.append(f"{place}: {description[:_LONGEST_DESCRIPTION]}")
        if result["snippet"]:
            lines.append(f"  {result['snippet']}")
    for file in found.not_searched[:_MOST_UNREAD]:
        lines.append(printable(f"{file['path']} was not searched: {file['reason']}"))
    if more := len(found.not_searched[_MOST_UNREAD:]):
        lines.append(f"{more:,} more could not be read; `memguard check` lists them.")
    return "\n".join(lines)


def _best_first(hits: dict[str, Hit], retired: set[str], limit: int) -> list[str]:
    """Returns the best paths. A retired note needs a higher score, and then comes last."""
    scores = {path: hit.score for path, hit in hits.items()}
    for path in retired.intersection(scores):
        scores[path] *= _WEIGHT_OF_RETIRED
    best = sorted(scores, key=lambda path: (-scores[path], path))
    current = [path for path in best if path not in retired]
    # However many retired notes match, the best current one keeps its place.
    chosen = list(dict.fromkeys([*current[:1], *best]))[:limit]
    return sorted(chosen, key=lambda path: path in retired)


def _result(repo: Repository, note: Note, hit: Hit, terms: list[Term]) -> Result:
    name = note.name
    if note.path in repo.other_kinds:
        name = name or note.heading or posixpath.basename(note.path)
    line = hit.line or _best_line(note.document, terms)
    return {
        "path": mask(note.path),
        "kind": repo.kind_of(note.path).name,
        "name": mask(name),
        "description": mask(note.description),
        "type": mask(note.type),
        "score": round(hit.score, 3),
        "line": line,
        "snippet": _snippet(note.document, line, terms),
    }


def _staleness(findings: list[Finding]) -> Result:
    confidence = None
    if findings:
        confidence = "likely" if all(finding.is_only_likely for finding in findings) else "sure"
    return {
        "stale": bool(findings),
        "stale_references": [finding.message for finding in findings],
        "confidence": confidence,
    }


def _hits_about(repo: Repository, file: str) -> dict[str, Hit]:
    """Scores the documents that mention a file, by how much of its path they spell."""
    hits: dict[str, Hit] = {}
    for reference, named_path in mentions_of(repo, {file}):
        document = reference.document
        score = len(reference.query.tail.split("/"))
        if named_path == file:
            score += 1
        if document.path not in hits or score > hits[document.path].score:
            hits[document.path] = Hit(score, 1, document.position(reference.mention.start)[0])
    return hits


def _hits_by_words(notes: list[Note], terms: list[Term]) -> dict[str, Hit]:
    fields = [
        Fields(f"{note.name} {note.stem}", note.description, note.document.body) for note in notes
    ]
    return {
        note.path: Hit(rating.score, rating.coverage)
        for note, rating in zip(notes, rate(fields, terms), strict=True)
        if rating.score
    }


def _best_line(document: Document, terms: list[Term]) -> int | None:
    """Returns the first of the lines of text that have the most terms."""
    lines = folded(document.body).split("\n")
    terms_found = {}
    for number, line in enumerate(lines, document.body_line + 1):
        if line.strip():
            terms_found[number] = len([term for term in terms if term.pattern.search(line)])
    return max(terms_found, key=terms_found.__getitem__, default=None)


def _snippet(document: Document, line: int | None, terms: list[Term]) -> str:
    if line is None:
        return ""
    # It is masked before it is cut, as half a secret is not known for one.
    text = " ".join(mask(document.text).split("\n")[line - 1].split())
    matches = (term.pattern.search(folded(text)) for term in terms)
    first_match = min((match.start() for match in matches if match), default=0)
    start = max(min(first_match - _SNIPPET_LENGTH // 3, len(text) - _SNIPPET_LENGTH), 0)
    end = start + _SNIPPET_LENGTH
    before = "…" if start else ""
    after = "…" if end < len(text) else ""
    return before + printable(text[start:end]) + after
