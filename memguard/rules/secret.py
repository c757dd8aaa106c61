"""A credential in a note goes to everyone who can read the repository, and to every model."""

from collections.abc import Iterator
from zlib import crc32

from memguard.basics.findings import Finding
from memguard.memory.facts import Facts
from memguard.secrets.scan import find_secrets


def secret(facts: Facts) -> Iterator[Finding]:
    for _, document in facts.documents():
        for found in find_secrets(document.text):
            line, column = document.position(found.start)
            yield Finding(
                document.path,
                line,
                f"this looks like {found.kind}; everyone who can read the repository would have it",
                "take it out and say where it is kept; if it was ever pushed, revoke it",
                column,
                subject=str(crc32(document.text[found.start : found.end].encode())),
            )
