"""Notes are instructions to everyone's agent, so all of their text must be open to review."""

from collections.abc import Iterator

from memguard.markdown.hidden import hidden_in, may_hide_text
from memguard.memory.repository import Focus, Repository
from memguard.model import Finding
from memguard.rules.rule import Priority, rule


@rule(
    "hidden-text",
    "error",
    priority=Priority.LEAKED_OR_LOST,
    fails_in_any_memory=True,
    blocks_edits=True,
    ignore_question="Is this hidden text meant? The agent reads it, and no reviewer sees it.",
)
def hidden_text(repo: Repository, focus: Focus) -> Iterator[Finding]:
    for document in repo.with_garbled(focus):
        if not may_hide_text(document.text):
            continue
        for number, line in enumerate(document.lines, 1):
            found = hidden_in(line)
            if found:
                column, what = found
                remedy = "delete the invisible characters, and find out who wrote them"
                yield Finding(document.path, number, what, remedy, column + 1, subject=what)
