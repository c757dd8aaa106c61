"""Ranks notes by BM25 over substrings, so that it needs no word boundaries, in any script."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from memguard.display.quoting import printable
from memguard.engine import checking
from memguard.memory.facts import Facts
from memguard.memory.note import Note
from memguard.rules.catalog import STALE_RULES
from memguard.secrets.scan import mask
from memguard.stale.notes_about import mentions_of

_WEIGHTS = (4, 3, 1)  # of name, description and body
_SATURATION = 1.2
_MOST_TERMS = 32
_SNIPPET = 160
_UNSPACED = "[\u0e00-\u0eff\u2e80-\u9fff\uac00-\ud7af]"


class Hit(NamedTuple):
    note: Note
    score: float
    line: int | None  # of the snippet


def search(facts: Facts, query: str, about: str | None, limit: int) -> list[dict[str, Any]]:
    """`about` keeps only the notes that mention this file, or a folder above it."""
    notes = {note.path: note for _, note in facts.notes()}
    hits: dict[str, Hit] = {}
    for reference, path in mentions_of(facts, {about}) if about is not None else ():
        hit = Hit(
            notes[reference.document.path],
            1 + reference.query.tail.count("/") + (path == about),
            reference.document.position(reference.mention.start)[0],
        )
        if hit.score > hits.setdefault(hit.note.path, hit).score:
            hits[hit.note.path] = hit
    terms = _terms(query)
    if query.strip():
        ranked = _ranked(list(notes.values()), terms)
        hits = {hit.note.path: hit for hit in ranked if about is None or hit.note.path in hits}
    best = sorted(hits.values(), key=lambda hit: (-hit.score, hit.note.path))[:limit]
    stale = checking.check(facts, only=STALE_RULES, paths={hit.note.path for hit in best}).findings
    return [
        {
            "path": mask(note.path),
            "name": mask(note.name),
            "description": mask(note.description),
            "type": mask(note.type),
            "score": round(score, 3),
            "line": line,
            "snippet": _snippet(note, line, terms or _terms((about or "").rpartition("/")[2])),
            "stale": any(finding.path == note.path for finding in stale),
            "stale_references": [one.message for one in stale if one.path == note.path],
        }
        for note, score, line in best
    ]


def as_text(results: Sequence[dict[str, Any]]) -> str:
    lines = []
    for one in results:
        place = printable(one["path"]) + f":{one['line']}" * bool(one["line"])
        lines.append(
            f"{place}{' [stale]' * one['stale']}: "
            f"{printable(one['description'] or one['name'])[:300]}"
        )
        lines += [f"  {one['snippet']}"] * bool(one["snippet"])
    return "\n".join(lines) or "No note matches."


def _ranked(notes: list[Note], terms: list[re.Pattern[str]]) -> list[Hit]:
    fields = [
        [
            _folded(text)
            for text in (f"{note.name} {note.stem}", note.description, note.document.body)
        ]
        for note in notes
    ]
    usual = sum(len(texts[2]) for texts in fields) / max(len(fields), 1) or 1
    counts = [
        [
            sum(
                weight * len(term.findall(text))
                for weight, text in zip(_WEIGHTS, texts, strict=True)
            )
            for term in terms
        ]
        for texts in fields
    ]
    rarity = [
        math.log(1 + len(notes) / max(sum(map(bool, column)), 1))
        for column in zip(*counts, strict=True)
    ]
    hits = []
    for note, texts, row in zip(notes, fields, counts, strict=True):
        damping = _SATURATION * (0.5 + 0.5 * len(texts[2]) / usual)
        score = sum(
            worth * count / (count + damping) for worth, count in zip(rarity, row, strict=True)
        )
        if score:
            coverage = sum(map(bool, row)) / len(terms)
            hits.append(Hit(note, score * coverage, _best_line(note, terms)))
    return hits


def _terms(query: str) -> list[re.Pattern[str]]:
    """A word matches where a word starts. Text without spaces is also sought pair by pair."""
    patterns: list[str] = []
    for word in (word.strip("\"'`?!,;:()") or word for word in _folded(query[:2000]).split()):
        if re.search(_UNSPACED, word):
            runs = re.findall(f"{_UNSPACED}{{3,}}", word)
            pairs = (run[at : at + 2] for run in runs for at in range(len(run) - 1))
            patterns += map(re.escape, [word, *pairs])
        else:
            stem = (
                re.sub(r"(?<=[a-z]{3})(?:ies|y|ing|ed|e?s)$", "", word) if len(word) > 4 else word
            )
            patterns.append(
                re.escape(stem)
                + f"(?<![a-z0-9]{re.escape(stem)})" * (len(stem) < 5 and stem[0].isalnum())
            )
    return [re.compile(pattern) for pattern in list(dict.fromkeys(patterns))[:_MOST_TERMS]]


def _best_line(note: Note, terms: list[re.Pattern[str]]) -> int | None:
    document = note.document
    lines = enumerate(_folded(document.body).split("\n"), document.body_line + 1)
    scored = (
        (sum(bool(term.search(line)) for term in terms), -number)
        for number, line in lines
        if line.strip()
    )
    return -max(scored, default=(0, 0))[1] or None


def _snippet(note: Note, line: int | None, terms: list[re.Pattern[str]]) -> str:
    """Masked before it is cut: half a secret is not known for one."""
    if line is None:
        return ""
    text = " ".join(mask(note.document.text).split("\n")[line - 1].split())
    first = min(
        (found.start() for term in terms if (found := term.search(_folded(text)))), default=0
    )
    start = max(min(first - _SNIPPET // 3, len(text) - _SNIPPET), 0)
    return (
        "…" * bool(start)
        + printable(text[start : start + _SNIPPET])
        + "…" * bool(text[start + _SNIPPET :])
    )


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold()
