"""Windsurf, by what others quote of its documentation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from memguard.clients.client import Client, LoadProblem, RuleFolder

if TYPE_CHECKING:
    from memguard.git.change import Change
    from memguard.git.snapshot import Snapshot
    from memguard.markdown.document import Document

_RULES = RuleFolder(
    ".devin/rules", ending=".md", globs_key="globs", always=("trigger", ("always_on",))
)
_LONGEST_RULE = 12_000  # In characters.


class Windsurf(Client):
    name = "Windsurf"
    instruction_files = (".windsurfrules",)
    skill_folders = (".windsurf/skills", ".devin/skills")
    command_folders = (".windsurf/workflows", ".devin/workflows")
    rule_folders = (_RULES, _RULES._replace(path=".windsurf/rules"))

    def load_problems(
        self, snapshot: Snapshot, documents: Sequence[Document], change: Change | None
    ) -> Iterator[LoadProblem]:
        for document in documents:
            length = len(document.text.replace("\r\n", "\n"))
            is_a_rule = any(folder.reads(document.path) for folder in self.rule_folders)
            if is_a_rule and length > _LONGEST_RULE:
                message = (
                    f"Windsurf limits a rule to {_LONGEST_RULE:,} characters, and this one has "
                    f"{length:,}"
                )
                yield LoadProblem(document.path, "length", message, "split it into several rules")
