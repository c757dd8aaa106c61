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
    REPOSITORY = auto()  # Any file, such as a client's settings or what a guard covers.


# Each rule's module, and what it is about. The latter is here so that a hook can choose its rules
# without importing the others.
_LISTED = {
    "unreadable": ("files", About.STORE),
    "conflict-marker": ("files", About.DOCUMENT),
    "secret": ("secret", About.DOCUMENT),
    "hidden-text": ("hidden_text", About.DOCUMENT),
    "front-matter-invalid": ("front_matter", About.DOCUMENT),
    "front-matter-cut": ("front_matter", About.DOCUMENT),
    "note-unindexed": ("listing", About.STORE),
    "index-dead-link": ("links", About.STORE),
    "budget-exceeded": ("budget", About.STORE),
    "guard-violated": ("guards", About.REPOSITORY),
    "guard-invalid": ("guards", About.DOCUMENT),
    "stale-path": ("stale", About.MENTION),
    "stale-symbol": ("stale", About.MENTION),
    "stale-command": ("stale", About.MENTION),
    "stale-value": ("stale", About.MENTION),
    "budget-near": ("budget", About.STORE),
    "budget-imported": ("budget", About.STORE),
    "instructions-cut": ("instructions_cut", About.REPOSITORY),
    "note-delisted": ("listing", About.STORE),
    "note-untracked": ("listing", About.STORE),
    "not-loaded": ("not_loaded", About.REPOSITORY),
    "field-missing": ("front_matter", About.STORE),
    "type-unknown": ("front_matter", About.STORE),
    "reason-missing": ("reason", About.STORE),
    "index-duplicate": ("listing", About.STORE),
    "note-duplicate": ("repetition", About.STORE),
    "dead-link": ("links", About.MENTION),
    "stray-markup": ("stray_markup", About.DOCUMENT),
    "expired": ("dates", About.DOCUMENT),
    "private-detail": ("privacy", About.REPOSITORY),
    "personal-note": ("privacy", About.DOCUMENT),
    "unknown-path": ("unknown_path", About.MENTION),
    "rule-not-loaded": ("rule_not_loaded", About.REPOSITORY),
    "ignore-unused": ("ignore_unused", About.MENTION),
    "description-vague": ("descriptions", About.DOCUMENT),
    "entry-long": ("layout", About.DOCUMENT),
    "index-inline-content": ("layout", About.DOCUMENT),
    "already-in-instructions": ("repetition", About.STORE),
    "relative-date": ("dates", About.DOCUMENT),
    "nested-note": ("layout", About.DOCUMENT),
}


def rule_names(*about: About) -> list[str]:
    """Returns the names of all rules, or of those about these things. It imports no rule."""
    return [name for name, (_, subject) in _LISTED.items() if not about or subject in about]


class _Catalog(Mapping[str, "Rule"]):
    def __getitem__(self, name: str) -> "Rule":
        module = import_module(f"memguard.rules.{_LISTED[name][0]}")
        found: Rule = getattr(module, name.replace("-", "_"), None)  # type: ignore[assignment]
        if not hasattr(found, "check"):  # OBSOLETE
            found = import_module("memguard.rules.undeclared").RULES[name]
        return found

    def __contains__(self, name: object) -> bool:
        return name in _LISTED

    def __iter__(self) -> Iterator[str]:
        return iter(_LISTED)

    def __len__(self) -> int:
        return len(_LISTED)


RULES = _Catalog()
STALE_RULES = tuple(name for name, (module, _) in _LISTED.items() if module == "stale")

from memguard.rules.rule import Rule  # noqa  # MOVED
