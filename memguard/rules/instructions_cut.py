"""The text of AGENTS.md that Codex never reads."""

from collections.abc import Iterator

from memguard.clients import codex
from memguard.display.quoting import quoted
from memguard.markdown.document import Document
from memguard.memory.discovery import is_part_of_a_skill
from memguard.memory.repository import Focus, Repository
from memguard.model import Finding

_REMEDY = (
    "shorten it, move sections to files that it links, "
    f"or raise `project_doc_max_bytes` in `{codex.SETTINGS_FILE}`"
)


def instructions_cut(repo: Repository, focus: Focus) -> Iterator[Finding]:
    unreported = {document.path: document for document in focus.documents}
    for path in filter(codex.looks_for, repo.other_kinds):
        if is_part_of_a_skill(path):
            continue
        real_path = repo.snapshot.resolve(path) or path
        reading = codex.reading_of(repo.snapshot, path) if real_path in unreported else None
        if reading and reading.lost:
            yield _finding(repo, unreported.pop(real_path), reading)


def _finding(repo: Repository, document: Document, reading: codex.Reading) -> Finding:
    first_lost_byte = len(reading.content) - len(reading.lost.lstrip())
    line = reading.content.count(b"\n", 0, first_lost_byte) + 1
    cause = f"Codex reads {reading.limit:,} bytes"
    if reading.bytes_before:
        cause += f", and the files above this one take {reading.bytes_before:,}"
    loss = f"the {len(reading.lost):,} bytes from line {line:,} on"
    heading = _first_heading(document, line)
    if heading:
        loss += f"; the first lost heading is {quoted(heading, 80)}"
    return Finding(
        document.path,
        line,
        f"{cause}, so it never sees {loss}",
        _REMEDY,
        # The base has no finding with this subject, so a change that loses more text is told.
        subject="loses more" if _loses_more(repo, reading) else "",
        title=heading,
        # A file above is over the limit by itself, and shortening this one would change nothing.
        by_default="advice" if reading.bytes_before >= reading.limit else "error",
    )


def _first_heading(document: Document, line: int) -> str:
    """The first heading on or after a line."""
    for heading in document.markdown.headings:
        if document.position(heading.start)[0] >= line:
            first_line = document.text[heading.start : heading.end].partition("\n")[0]
            return first_line.strip("# \t")
    return ""


def _loses_more(repo: Repository, reading: codex.Reading) -> bool:
    if repo.change is None:
        return False
    earlier = [codex.reading_of(parent, reading.path) for parent in repo.change.parents]
    losses = [len(before.lost) for before in earlier if before]
    return bool(losses) and len(reading.lost) > max(losses)
