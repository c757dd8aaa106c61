"""The rules, guards and settings that a change turns off. A reviewer should hear of each."""

from collections import Counter
from collections.abc import Iterator, Mapping

from memguard.basics.errors import MemguardError
from memguard.basics.findings import SEVERITIES
from memguard.display.quoting import quoted
from memguard.markdown.document import Document
from memguard.memory.facts import Facts
from memguard.memory.settings import Settings, load_settings
from memguard.memory.suppression import EVERY_RULE, Suppressions
from memguard.rules.catalog import RULES
from memguard.rules.guards import all_guards

_LEVELS = (*SEVERITIES, "off")


def loosenings(before: Facts, after: Facts, moved: Mapping[str, str]) -> Iterator[str]:
    """`moved` gives the new path of each renamed note."""
    try:
        yield from _settings(*(load_settings(side.snapshot, RULES) for side in (before, after)))
    except MemguardError as error:
        yield f"The settings cannot be compared: {quoted(str(error))}"
    kept = {guard.summary for guard in all_guards(after)}
    for guard in all_guards(before):
        if guard.summary not in kept:
            what = f"{quoted(guard.summary)} of {quoted(guard.note.path)}"
            yield f"The guard {what} is removed or changed"
    earlier = {moved.get(one.path, one.path): _silenced(one) for _, one in before.documents()}
    for _, document in after.documents():
        for rule in _silenced(document) - earlier.get(document.path, Counter()):
            name = "Every rule" if rule == EVERY_RULE else quoted(rule)
            yield f"{name} is ignored in {quoted(document.path)}"


def _settings(old: Settings, new: Settings) -> Iterator[str]:
    for name, rule in RULES.items():
        was, now = (side.rules.get(name, rule.severity) for side in (old, new))
        if _LEVELS.index(now) > _LEVELS.index(was):
            yield f"`{name}` goes from {was} to {now}"
    for key in ("exclude", "unindexed", "ignore_references", "types"):
        for pattern in sorted(set(getattr(new, key)) - set(getattr(old, key))):
            yield f"`{key.replace('_', '-')}` gains {quoted(pattern)}"
    if new.stores and not (old.stores and set(old.stores) <= set(new.stores)):
        yield f"`stores` now names only {', '.join(map(quoted, new.stores))}"
    for key, was_limit, limit in zip(new.budget._fields, old.budget, new.budget, strict=True):
        if limit > was_limit:
            yield f"`budget.{key}` rises from {was_limit:,} to {limit:,}"


def _silenced(document: Document) -> Counter[str]:
    suppressions = Suppressions(document)
    by_line = (rule for rules in suppressions.by_line.values() for rule in rules)
    return Counter([*suppressions.in_file, *by_line])
