"""Finds notes and other memory by words, or by the file that they are about."""

import posixpath
from collections.abc import Sequence
from typing import Any, NamedTuple

from memguard.agent import ranking
from memguard.agent.ranking import Fields, Term
from memguard.agent.staleness import out_of_date
from memguard.display.quoting import printable
from memguard.markdown.document import Document
from memguard.memory.facts import Facts
from memguard.memory.note import Note
from memguard.secrets.scan import mask
from memguard.stale.notes_about import mentions_of

_SNIPPET_LENGTH = 160
_LONGEST_DESCRIPTION = 300

Result = dict[str, Any]


class Hit(NamedTuple):
    score: float
    line: int | None  # The snippet comes from it.


def search(facts: Facts, query: str, about: str | None, limit: int) -> list[Result]:
    """`about` keeps only the documents that mention this file, or a folder above it."""
    notes = {note.path: note for _, note in facts.notes()}
    notes |= {path: Note(document) for path, document in facts.others.readable.items()}
    terms = ranking.terms_of(query)
    hits = {} if about is None else _hits_about(facts, about)
    if query.strip():
        by_words = _hits_by_words(list(notes.values()), terms)
        hits = {path: hit for path, hit in by_words.items() if about is None or path in hits}
    else:
        terms = ranking.terms_of(posixpath.basename(about or ""))

    best = sorted(hits, key=lambda path: (-hits[path].score, path))[:limit]
    findings = out_of_date(facts, set(best))
    results = []
    for path in best:
        note, hit = notes[path], hits[path]
        stale = [finding.message for finding in findings if finding.path == path]
        name = note.name
        if path in facts.other_kinds:
            name = name or note.heading or posixpath.basename(path)
        results.append(
            {
                "path": mask(path),
                "kind": facts.kind_of(path).name,
                "name": mask(name),
                "description": mask(note.description),
                "type": mask(note.type),
                "score": round(hit.score, 3),
                "line": hit.line,
                "snippet": _snippet(note.document, hit.line, terms),
                "stale": bool(stale),
                "stale_references": stale,
            }
        )
    return results


def as_text(results: Sequence[Result]) -> str:
    lines = []
    for result in results:
        place = printable(result["path"])
        if result["line"]:
            place += f":{result['line']}"
        if result["stale"]:
            place += " [stale]"
        description = printable(result["description"] or result["name"])
        lines.append(f"{place}: {description[:_LONGEST_DESCRIPTION]}")
        if result["snippet"]:
            lines.append(f"  {result['snippet']}")
    return "\n".join(lines) or "No note matches."


def _hits_about(facts: Facts, file: str) -> dict[str, Hit]:
    """The more of the file's path a document spells, the higher its score."""
    hits: dict[str, Hit] = {}
    for reference, named_path in mentions_of(facts, {file}):
        document = reference.document
        score = len(reference.query.tail.split("/"))
        if named_path == file:
            score += 1
        if document.path not in hits or score > hits[document.path].score:
            hits[document.path] = Hit(score, document.position(reference.mention.start)[0])
    return hits


def _hits_by_words(notes: list[Note], terms: list[Term]) -> dict[str, Hit]:
    fields = [
        Fields(f"{note.name} {note.stem}", note.description, note.document.body) for note in notes
    ]
    return {
        note.path: Hit(score, _best_line(note.document, terms))
        for note, score in zip(notes, ranking.scores(fields, terms), strict=True)
        if score
    }


def _best_line(document: Document, terms: list[Term]) -> int | None:
    """The first of the lines of text that have the most terms."""
    lines = ranking.folded(document.body).split("\n")
    terms_found = {}
    for number, line in enumerate(lines, document.body_line + 1):
        if line.strip():
            terms_found[number] = len([term for term in terms if term.search(line)])
    return max(terms_found, key=terms_found.__getitem__, default=None)


def _snippet(document: Document, line: int | None, terms: list[Term]) -> str:
    if line is None:
        return ""
    # It is masked before it is cut, as half a secret is not known for one.
    text = " ".join(mask(document.text).split("\n")[line - 1].split())
    matches = (term.search(ranking.folded(text)) for term in terms)
    first_match = min((match.start() for match in matches if match), default=0)
    start = max(min(first_match - _SNIPPET_LENGTH // 3, len(text) - _SNIPPET_LENGTH), 0)
    end = start + _SNIPPET_LENGTH
    before = "…" if start else ""
    after = "…" if end < len(text) else ""
    return before + printable(text[start:end]) + after
