"""The rules, guards and settings that a change turns off. A reviewer should hear of each."""

from collections import Counter
from collections.abc import Iterator, Mapping

from memguard.display.quoting import quoted
from memguard.errors import MemguardError
from memguard.markdown.document import Document
from memguard.memory.guards import all_guards
from memguard.memory.repository import Repository
from memguard.memory.settings import Settings, load_settings
from memguard.memory.suppression import EVERY_RULE, ignores_in, is_marked_as_a_record
from memguard.model import SEVERITIES
from memguard.rules.catalog import RULES

_LEVELS = (*SEVERITIES, "off")
_EVERY_STALE_RULE = "stale-*"
_NAMES = {EVERY_RULE: "Every rule", _EVERY_STALE_RULE: "Every stale reference"}


def loosenings(before: Repository, after: Repository, moved: Mapping[str, str]) -> Iterator[str]:
    """Yields a sentence for each. `moved` gives the new path of each renamed document."""
    try:
        old_settings = load_settings(before.snapshot, RULES)
        new_settings = load_settings(after.snapshot, RULES)
    except MemguardError as error:
        yield f"The settings cannot be compared: {quoted(str(error))}"
    else:
        yield from _in_settings(old_settings, new_settings)
    yield from _in_guards(before, after)
    yield from _in_documents(before, after, moved)


def _in_settings(old: Settings, new: Settings) -> Iterator[str]:
    for name, rule in RULES.items():
        old_level = old.rules.get(name, rule.severity)
        new_level = new.rules.get(name, rule.severity)
        if _LEVELS.index(new_level) > _LEVELS.index(old_level):
            yield f"`{name}` goes from {old_level} to {new_level}"
    exemptions = (
        ("exclude", old.exclude, new.exclude),
        ("unindexed", old.unindexed, new.unindexed),
        ("ignore-references", old.ignore_references, new.ignore_references),
        ("types", old.types, new.types),
    )
    for key, old_items, new_items in exemptions:
        for item in sorted(set(new_items) - set(old_items)):
            yield f"`{key}` gains {quoted(item)}"
    for kind in sorted(set(old.kinds) - set(new.kinds)):
        yield f"`kinds` loses `{kind}`"
    keeps_every_store = bool(old.stores) and set(old.stores) <= set(new.stores)
    if new.stores and not keeps_every_store:
        yield f"`stores` now names only {', '.join(map(quoted, new.stores))}"
    for key, old_limit, new_limit in zip(new.budget._fields, old.budget, new.budget, strict=True):
        if new_limit > old_limit:
            yield f"`budget.{key}` rises from {old_limit:,} to {new_limit:,}"


def _in_guards(before: Repository, after: Repository) -> Iterator[str]:
    kept = {guard.summary for guard in all_guards(after)}
    for guard in all_guards(before):
        if guard.summary not in kept:
            what = f"{quoted(guard.summary)} of {quoted(guard.note.path)}"
            yield f"The guard {what} is removed or changed"


def _in_documents(before: Repository, after: Repository, moved: Mapping[str, str]) -> Iterator[str]:
    earlier = {
        moved.get(path, path): _silenced(document)
        for path, document in before.documents_by_path.items()
    }
    for path, document in after.documents_by_path.items():
        for rule in _silenced(document) - earlier.get(path, Counter()):
            name = _NAMES.get(rule) or quoted(rule)
            yield f"{name} is ignored in {quoted(path)}"


def _silenced(document: Document) -> Counter[str]:
    counts = Counter[str]()
    if is_marked_as_a_record(document):
        counts[_EVERY_STALE_RULE] = 1
    for ignore in ignores_in(document):
        for rule in ignore.rules:
            counts[rule] += len(ignore.marked) if ignore.marked else 1
    return counts
