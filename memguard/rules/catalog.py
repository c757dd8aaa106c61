"""The one list of rules."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from memguard.memory.repository import Focus, Repository
from memguard.model import Finding, NotChecked, Severity
from memguard.rules import (
    budget,
    dates,
    descriptions,
    files,
    front_matter,
    guards,
    hidden_text,
    ignore_unused,
    instructions_cut,
    layout,
    links,
    listing,
    not_loaded,
    privacy,
    reason,
    repetition,
    rule_not_loaded,
    secret,
    stray_markup,
    unknown_path,
)
from memguard.rules.names import PAGES
from memguard.stale.catalog import KINDS
from memguard.stale.pipeline import report_stale


class Rule(NamedTuple):
    name: str
    severity: Severity
    check: Callable[[Repository, Focus], Iterable[Finding | NotChecked]]
    shown_when_new: bool = False  # The author of a change sees this advice without asking.
    quiet_at_commit: bool = False  # Except in a commit hook, where it is too often idle.
    fails_when_added: bool = False  # It is an error for the commit or pull request that causes it.
    fails_in_any_memory: bool = False  # Other errors are warnings outside a known store.

    @property
    def page(self) -> str:
        with open(os.path.join(PAGES, f"{self.name}.md"), encoding="utf-8") as file:
            return file.read()

    @property
    def summary(self) -> str:
        """The first paragraph of its page."""
        return " ".join(self.page.split("\n\n")[1].split())


RULES = {
    rule.name: rule
    for rule in (
        Rule("unreadable", "error", files.unreadable),
        Rule("conflict-marker", "error", files.conflict_marker, fails_in_any_memory=True),
        Rule("secret", "error", secret.secret, fails_in_any_memory=True),
        Rule("hidden-text", "error", hidden_text.hidden_text, fails_in_any_memory=True),
        Rule("front-matter-invalid", "error", front_matter.invalid),
        Rule("front-matter-cut", "error", front_matter.cut),
        Rule("note-unindexed", "error", listing.unindexed),
        Rule("index-dead-link", "error", links.in_index),
        Rule("budget-exceeded", "error", budget.exceeded),
        Rule("guard-violated", "error", guards.violated),
        Rule("guard-invalid", "error", guards.invalid),
        *(Rule(kind.rule, "warning", partial(report_stale, kind)) for kind in KINDS),
        Rule("budget-near", "warning", budget.near),
        Rule("budget-imported", "warning", budget.imported),
        Rule("instructions-cut", "warning", instructions_cut.instructions_cut, shown_when_new=True),
        Rule("note-delisted", "warning", listing.delisted),
        Rule("note-untracked", "warning", listing.untracked),
        Rule("not-loaded", "warning", not_loaded.not_loaded),
        Rule("field-missing", "warning", front_matter.field_missing),
        Rule("type-unknown", "warning", front_matter.type_unknown),
        Rule("reason-missing", "warning", reason.missing),
        Rule("index-duplicate", "warning", listing.duplicate),
        Rule("note-duplicate", "warning", repetition.note_duplicate),
        Rule("dead-link", "warning", links.in_documents),
        Rule("stray-markup", "warning", stray_markup.stray_markup),
        Rule("expired", "warning", dates.expired),
        Rule(
            "private-detail",
            "warning",
            privacy.private_detail,
            shown_when_new=True,
            quiet_at_commit=True,
        ),
        Rule(
            "personal-note",
            "advice",
            privacy.personal_note,
            shown_when_new=True,
            fails_when_added=True,
        ),
        Rule(
            "unknown-path",
            "advice",
            unknown_path.unknown_path,
            shown_when_new=True,
            quiet_at_commit=True,
        ),
        Rule("rule-not-loaded", "advice", rule_not_loaded.rule_not_loaded, shown_when_new=True),
        Rule("ignore-unused", "advice", ignore_unused.ignore_unused, shown_when_new=True),
        Rule("description-vague", "advice", descriptions.description_vague),
        Rule("entry-long", "advice", layout.entry_long),
        Rule("index-inline-content", "advice", layout.inline_content),
        Rule("already-in-instructions", "advice", repetition.already_in_instructions),
        Rule("relative-date", "advice", dates.relative_date),
        Rule("nested-note", "advice", layout.nested_note),
    )
}
STALE_RULES = tuple(kind.rule for kind in KINDS)
