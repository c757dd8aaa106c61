"""The one list of rules. It names their functions, so a run imports only those that it needs."""

import importlib
import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from memguard.basics.findings import Finding, NotChecked, Severity

if TYPE_CHECKING:
    from memguard.memory.facts import Facts


class Rule(NamedTuple):
    name: str
    severity: Severity
    function: str  # in this package; it takes the facts and yields findings
    shown_when_new: bool = False  # advice that the author of a change sees without asking

    def check(self, facts: "Facts") -> Iterable[Finding | NotChecked]:
        module, _, function = self.function.partition(".")
        functions: dict[str, Callable[[Facts], Iterable[Finding | NotChecked]]]
        functions = vars(importlib.import_module(f"memguard.rules.{module}"))
        return functions[function](facts)

    @property
    def page(self) -> str:
        path = os.path.join(os.path.dirname(__file__), "pages", f"{self.name}.md")
        with open(path, encoding="utf-8") as file:
            return file.read()

    @property
    def summary(self) -> str:
        """The first paragraph of its page."""
        return " ".join(self.page.split("\n\n")[1].split())


RULES = {
    rule.name: rule
    for rule in (
        Rule("unreadable", "error", "files.unreadable"),
        Rule("conflict-marker", "error", "files.conflict_marker"),
        Rule("secret", "error", "secret.secret"),
        Rule("hidden-text", "error", "hidden_text.hidden_text"),
        Rule("front-matter-invalid", "error", "front_matter.invalid"),
        Rule("front-matter-cut", "error", "front_matter.cut"),
        Rule("note-unindexed", "error", "listing.unindexed"),
        Rule("index-dead-link", "error", "links.in_index"),
        Rule("budget-exceeded", "error", "budget.exceeded"),
        Rule("guard-violated", "error", "guards.violated"),
        Rule("guard-invalid", "error", "guards.invalid"),
        Rule("stale-path", "warning", "stale_paths.stale"),
        Rule("stale-symbol", "warning", "stale_names.symbol"),
        Rule("stale-command", "warning", "stale_names.command"),
        Rule("budget-near", "warning", "budget.near"),
        Rule("budget-imported", "warning", "budget.imported"),
        Rule("note-delisted", "warning", "listing.delisted"),
        Rule("note-untracked", "warning", "listing.untracked"),
        Rule("not-loaded", "warning", "not_loaded.not_loaded"),
        Rule("field-missing", "warning", "front_matter.field_missing"),
        Rule("type-unknown", "warning", "front_matter.type_unknown"),
        Rule("reason-missing", "warning", "reason.missing"),
        Rule("index-duplicate", "warning", "listing.duplicate"),
        Rule("note-duplicate", "warning", "repetition.note_duplicate"),
        Rule("dead-link", "warning", "links.in_notes"),
        Rule("expired", "warning", "dates.expired"),
        Rule("private-detail", "warning", "privacy.private_detail"),
        Rule("personal-note", "advice", "privacy.personal_note", shown_when_new=True),
        Rule("unknown-path", "advice", "stale_paths.unknown", shown_when_new=True),
        Rule("description-vague", "advice", "wording.description_vague"),
        Rule("entry-long", "advice", "layout.entry_long"),
        Rule("index-inline-content", "advice", "layout.inline_content"),
        Rule("already-in-instructions", "advice", "repetition.already_in_instructions"),
        Rule("relative-date", "advice", "dates.relative_date"),
        Rule("nested-note", "advice", "layout.nested_note"),
    )
}
STALE_RULES = ("stale-path", "stale-symbol", "stale-command")
