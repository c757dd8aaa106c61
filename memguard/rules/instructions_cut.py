"""The text of an instruction file that lies beyond its client's load limit."""

from collections.abc import Iterator

from memguard.clients.catalog import CLIENTS
from memguard.clients.client import Client, Reading
from memguard.display.quoting import quoted
from memguard.markdown.document import Document
from memguard.memory.discovery import is_part_of_a_skill
from memguard.memory.repository import Focus, Repository
from memguard.model import Finding, Remedy
from memguard.rules.rule import Priority, rule


@rule("instructions-cut", "warning", priority=Priority.LEAKED_OR_LOST, shown_when_new=True)
def instructions_cut(repo: Repository, focus: Focus) -> Iterator[Finding]:
    unreported = {document.path: document for document in focus.documents}
    for path in repo.other_kinds:
        real_path = repo.snapshot.resolve(path) or path
        if real_path not in unreported or is_part_of_a_skill(path):
            continue
        for client in CLIENTS:
            reading = client.reading_of(repo.snapshot, path)
            if reading and reading.lost:
                yield _finding(repo, client, unreported.pop(real_path), reading)
                break


def _finding(repo: Repository, client: Client, document: Document, reading: Reading) -> Finding:
    first_lost_byte = len(reading.content) - len(reading.lost.lstrip())
    line = reading.content.count(b"\n", 0, first_lost_byte) + 1
    cause = f"{client.name} reads {reading.limit:,} bytes"
    if reading.bytes_before:
        cause += f", and the files above this one take {reading.bytes_before:,}"
    loss = f"the {len(reading.lost):,} bytes from line {line:,} on"
    heading = _first_heading(document, line)
    if heading:
        loss += f"; the first lost heading is {quoted(heading, 80)}"
    remedy = "shorten it, move sections to files that it links"
    if client.how_to_raise_limit:
        remedy += f", or {client.how_to_raise_limit}"
    return Finding(
        document.path,
        line,
        f"{cause}, so it never sees {loss}",
        Remedy(remedy),
        # The base has no finding with this subject, so a change that loses more text is told.
        subject="loses more" if _loses_more(repo, client, reading) else "",
        title=heading,
        # A file above is over the limit by itself, and shortening this one would change nothing.
        by_default="advice" if reading.bytes_before >= reading.limit else "error",
    )


def _first_heading(document: Document, line: int) -> str:
    """Returns the first heading on or after a line."""
    for heading in document.markdown.headings:
        if document.position(heading.start)[0] >= line:
            first_line = document.text[heading.start : heading.end].partition("\n")[0]
            return first_line.strip("# \t")
    return ""


def _loses_more(repo: Repository, client: Client, reading: Reading) -> bool:
    parents = repo.change.parents if repo.change else ()
    earlier = [client.reading_of(parent, reading.path) for parent in parents]
    losses = [len(before.lost) for before in earlier if before]
    return bool(losses) and len(reading.lost) > max(losses)
