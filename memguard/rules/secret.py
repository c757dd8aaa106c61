"""A credential in a note goes to everyone who can read the repository, and to every model."""

from collections.abc import Iterator
from zlib import crc32

from memguard.memory.repository import Focus, Repository
from memguard.model import Finding
from memguard.rules.rule import Priority, rule
from memguard.secrets.scan import find_secrets


@rule(
    "secret",
    "error",
    priority=Priority.LEAKED_OR_LOST,
    fails_in_any_memory=True,
    reviewed_first=True,
    ignore_question="Is this really no secret? It stays in the file, and is never reported again.",
)
def secret(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for document in repo.with_garbled(focus):
        for found in find_secrets(document.text):
            line, column = document.position(found.start)
            # Putting a YAML value in quotes may add backslashes, and it stays the same secret.
            value = document.text[found.start : found.end].replace("\\", "")
            verb = "looks like" if found.is_sure else "may be"
            remedy = "take it out and say where it is kept; if it was ever pushed, revoke it"
            if not found.is_sure:
                remedy += "; if it is no secret, mark it with `<!-- memguard: ignore secret -->`"
            yield Finding(
                document.path,
                line,
                f"this {verb} {found.kind}; everyone who can read the repository would have it",
                remedy,
                column,
                subject=str(crc32(value.encode())),
                at_most="error" if found.is_sure else "warning",
            )
