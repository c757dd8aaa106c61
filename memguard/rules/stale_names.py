"""Symbols and commands that a note names and the source declares no longer."""

from collections.abc import Callable, Iterator

from memguard.basics.findings import Finding, NotChecked
from memguard.basics.patterns import Patterns
from memguard.display.quoting import quoted
from memguard.markdown.document import Document
from memguard.memory.facts import Facts
from memguard.memory.suppression import choices
from memguard.stale import commands, declarations, symbols
from memguard.stale.removals import Language, Removal, Use, find_removals
from memguard.stale.source import is_code, tool_of


def symbol(facts: Facts) -> Iterator[Finding | NotChecked]:
    language = Language(is_code, declarations.declared)
    removals, gaps = _search(facts, symbols.uses_in, symbols.absent_names, language)
    flags = {one.use.name for one in removals if one.use.name.startswith("--")}
    alive = symbols.flags_spelt_otherwise(facts, flags)
    yield from _findings(
        facts, "stale-symbol", [one for one in removals if one.use.name not in alive]
    )
    yield from gaps


def command(facts: Facts) -> Iterator[Finding | NotChecked]:
    language = Language(lambda path: bool(tool_of(path)), commands.declared)
    removals, gaps = _search(facts, commands.uses_in, commands.absent_names, language)
    yield from _findings(facts, "stale-command", removals)
    yield from gaps


def _search(
    facts: Facts,
    uses_in: Callable[[Document], Iterator[Use]],
    absent_names: Callable[[Facts, set[str]], tuple[set[str], str]],
    language: Language,
) -> tuple[list[Removal], list[NotChecked]]:
    if facts.snapshot.git is None:
        return [], [NotChecked(facts.scope.no_git)]
    ignored = Patterns(facts.settings.ignore_references)
    uses = [
        use
        for store, document in facts.in_focus()
        if not (document.conflict_lines or store.is_retired(document.path))
        for use in uses_in(document)
        if not ignored.match(use.text)
    ]
    if uses and facts.history.is_read:
        facts.history.start_diff()
    names, gap = absent_names(facts, {use.name for use in uses}) if uses else (set(), "")
    absent = [use for use in uses if use.name in names]
    removals: list[Removal] = []
    if absent and not gap:
        removals, gap = find_removals(facts, absent, language)
    decided = {one.use.name for one in removals}
    doubted = [use for use in absent if gap and use.name not in decided]
    gaps = [NotChecked(gap, use.document.path, use.name) for use in doubted]
    return [one for one in removals if not ignored.match(one.path)], gaps


def _findings(facts: Facts, rule: str, removals: list[Removal]) -> Iterator[Finding]:
    """One for each note and name; a mention that is marked does not hide the next."""
    reported = set()
    for use, path, commit in removals:
        if (use.document, use.name) in reported:
            continue
        line, column = use.document.position(use.start)
        if not facts.is_silenced(rule, use.document.path, line):
            reported.add((use.document, use.name))
        happened = f"was removed from {quoted(path)} in {commit.label}"
        yield Finding(
            use.document.path,
            line,
            f"{quoted(use.text)} {happened}; the agent will still rely on it",
            choices(rule),
            column,
            subject=use.name,
            reference=use.text,
            happened=happened,
        )
