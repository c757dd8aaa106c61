"""The one list of rules. A rule's module is imported when the rule is first looked up."""

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memguard.rules.rule import Rule


class About(Enum):
    """What a change must touch for a rule to find something new."""

    DOCUMENT = auto()  # The text of the document itself.
    STORE = auto()  # Any file of the store, or the document itself.
    MENTION = auto()  # The document, or a file that it mentions or links.
    EVIDENCE = auto()  # The document, its record, or lines that it cites.
    REPOSITORY = auto()  # Any file, such as a client's settings or what a guard covers.


# Each rule's module, and what it is about. The latter is here so that a hook can choose its rules
# without importing the others.
_LISTED = {
    "unreadable": ("file_faults", About.STORE),
    "conflict-marker": ("file_faults", About.DOCUMENT),
    "secret": ("file_faults", About.DOCUMENT),
    "hidden-text": ("file_faults", About.DOCUMENT),
    "front-matter-invalid": ("note_template", About.DOCUMENT),
    "front-matter-cut": ("note_template", About.DOCUMENT),
    "note-unindexed": ("index_entries", About.STORE),
    "index-dead-link": ("broken_links", About.STORE),
    "budget-exceeded": ("index_entries", About.STORE),
    "guard-violated": ("guard_checks", About.REPOSITORY),
    "guard-invalid": ("guard_checks", About.DOCUMENT),
    "stale-path": ("stale_references", About.MENTION),
    "stale-symbol": ("stale_references", About.MENTION),
    "stale-command": ("stale_references", About.MENTION),
    "stale-value": ("stale_references", About.MENTION),
    "evidence-changed": ("evidence", About.EVIDENCE),
    "budget-near": ("index_entries", About.STORE),
    "budget-imported": ("index_entries", About.STORE),
    "instructions-cut": ("instruction_files", About.REPOSITORY),
    "skill-not-loaded": ("instruction_files", About.DOCUMENT),
    "copies-differ": ("copies", About.DOCUMENT),
    "note-delisted": ("index_entries", About.STORE),
    "note-untracked": ("index_entries", About.STORE),
    "not-loaded": ("not_loaded", About.REPOSITORY),
    "field-missing": ("note_template", About.STORE),
    "type-unknown": ("note_template", About.STORE),
    "reason-missing": ("note_template", About.STORE),
    "index-duplicate": ("index_entries", About.STORE),
    "note-duplicate": ("note_wording", About.STORE),
    "dead-link": ("broken_links", About.STORE),
    "stray-markup": ("file_faults", About.DOCUMENT),
    "expired": ("note_wording", About.DOCUMENT),
    "private-detail": ("file_faults", About.REPOSITORY),
    "personal-note": ("file_faults", About.DOCUMENT),
    "unknown-path": ("stale_references", About.MENTION),
    "rule-not-loaded": ("instruction_files", About.REPOSITORY),
    "ignore-unused": ("ignore_unused", About.MENTION),
    "description-vague": ("note_wording", About.DOCUMENT),
    "entry-long": ("index_entries", About.DOCUMENT),
    "index-inline-content": ("index_entries", About.DOCUMENT),
    "already-in-instructions": ("note_wording", About.STORE),
    "relative-date": ("note_wording", About.DOCUMENT),
    "nested-note": ("index_entries", About.DOCUMENT),
}


def rule_names(*about: About) -> list[str]:
    """Returns the names of all rules, or of those about these things. It imports no rule."""
    return [name for name, (_, subject) in _LISTED.items() if not about or subject in about]


class _Catalog(Mapping[str, "Rule"]):
    def __getitem__(self, name: str) -> "Rule":
        module = import_module(f"memguard.rules.{_LISTED[name][0]}")
        found: Rule = getattr(module, name.replace("-", "_"))
        return found

    def __contains__(self, name: object) -> bool:
        return name in _LISTED

    def __iter__(self) -> Iterator[str]:
        return iter(_LISTED)

    def __len__(self) -> int:
        return len(_LISTED)


RULES = _Catalog()
STALE_RULES = [name for name in _LISTED if name.startswith("stale-")]
BUDGET_RULES = [name for name in _LISTED if name.startswith("budget-")]
