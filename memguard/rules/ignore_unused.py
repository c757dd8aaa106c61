"""An ignore that is misspelt, or that has nothing left to silence."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property

from memguard.display.quoting import quoted
from memguard.git.cache import digest
from memguard.markdown.document import Document
from memguard.memory.guards import all_guards
from memguard.memory.repository import Focus, Repository
from memguard.memory.suppression import EVERY_RULE, Ignore, ignores_in, rule_names_in
from memguard.model import Finding, NotChecked, Remedy
from memguard.rules.catalog import RULES
from memguard.rules.rule import rule
from memguard.stale.mention_cache import cached_mentions
from memguard.stale.triggers import ChangeSet

_NEAR = 0.75  # How like a rule's name a word must be, to be taken for a misspelling of it.


@rule("ignore-unused", "advice", shown_when_new=True, is_situational=True, can_be_ignored=False)
def ignore_unused(repo: Repository, focus: Focus) -> Iterator[Finding]:
    ignores: dict[Document, list[Ignore]] = {}
    for document in focus.documents:
        found = list(ignores_in(document))
        # Most rules pass over such a file, and its ignores count again if it is brought back.
        if found and not (document.conflict_lines or repo.is_historical(document.path)):
            ignores[document] = found
    if not ignores:
        return
    trial = _Trial(repo, [document.path for document in ignores])
    for document, own in ignores.items():
        for ignore in own:
            yield from _misspelt(document, ignore)
            for name in dict.fromkeys(ignore.rules):
                if trial.shows_unused(document, ignore, name):
                    finding = _unused(document, ignore, name)
                    yield finding if trial.may_be_new(document) else finding._replace(new=False)


class _Trial:
    """Runs the rules that ignores name, whichever rules the check itself was asked to run."""

    def __init__(self, repo: Repository, paths: Collection[str]) -> None:
        self._repo = repo
        self._focus = repo.focus_on(set(paths))
        self._results: dict[str, dict[str, list[Finding | NotChecked]]] = {}

    def shows_unused(self, document: Document, ignore: Ignore, rule: str) -> bool:
        if rule == EVERY_RULE:
            has_guards = any(guard.when == "commit" for guard in all_guards(self._repo))
            if has_guards or self._lacks_history:
                return False
            rules = [name for name in RULES if not RULES[name].is_situational]
            return not any(self._may_silence(document, ignore, name) for name in rules)
        if rule not in RULES or self._repo.settings.rules.get(rule) == "off":
            return False
        if RULES[rule].is_situational or (RULES[rule].reads_history and self._lacks_history):
            return False
        return not self._may_silence(document, ignore, rule)

    def may_be_new(self, document: Document) -> bool:
        """Whether the change wrote a document, or touches what it mentions."""
        change = self._repo.change
        if change is None or document.path in change.written:
            return True
        cached = cached_mentions(change.snapshot.cache, {document.path: document.raw})
        return any(map(self._change_set.matches, cached[document.path].triggers))

    @cached_property
    def _change_set(self) -> ChangeSet:
        assert self._repo.change is not None
        return ChangeSet(self._repo.change, set())

    @cached_property
    def _lacks_history(self) -> bool:
        return self._repo.snapshot.git is None or bool(self._repo.history.gap)

    def _may_silence(self, document: Document, ignore: Ignore, rule: str) -> bool:
        results = self._results_of(rule)
        for result in (*results.get(document.path, ()), *results.get("", ())):
            if isinstance(result, NotChecked) or ignore.silences(rule, result.line):
                return True
        return False

    def _results_of(self, rule: str) -> dict[str, list[Finding | NotChecked]]:
        """Returns all that a rule reports, silenced or not, by path. A gap may have no path."""
        if rule not in self._results:
            by_path = self._results[rule] = {}
            for result in RULES[rule].check(self._repo, self._focus):
                by_path.setdefault(result.path, []).append(result)
        return self._results[rule]


def _unused(document: Document, ignore: Ignore, rule: str) -> Finding:
    subject = "no rule finds anything" if rule == EVERY_RULE else f"{quoted(rule)} finds nothing"
    place = f"on line {ignore.marked[-1]}" if ignore.marked else "in this file"
    remedy = "stop ignoring it here, as that would hide a later fault"
    return _finding(document, ignore, rule, f"this silences nothing: {subject} {place}", remedy)


def _misspelt(document: Document, ignore: Ignore) -> Iterator[Finding]:
    """Yields the names that are no rule's. Words after the names are a reason, and no mistake."""
    if ignore.rules == [EVERY_RULE]:
        return
    parts = [part.strip() for part in ignore.typed.split(",") if part.strip()]
    words = re.findall(r"[\w-]+", ignore.typed)
    unknown = [word for word in words if set(rule_names_in(word)).isdisjoint(RULES)]
    is_a_list = all(len(part.split()) == 1 for part in parts)
    mistakes = unknown if is_a_list else []
    if not mistakes and len(unknown) == len(words):
        mistakes = [ignore.typed]
    for name in dict.fromkeys(mistakes):
        nearest = _nearest_rule(name)
        remedy = f"did you mean `{nearest}`?" if nearest else "`memguard explain` lists the rules"
        if not nearest and ignore.marked:
            remedy += "; a reason goes after ` -- `"
        message = f"{quoted(name)} is not a rule, so ignoring it silences nothing"
        yield _finding(document, ignore, name, message, remedy)


def _nearest_rule(name: str) -> str:
    import difflib

    spelt_as_a_rule = re.sub(r"[\s_]+", "-", name.lower())
    nearest = difflib.get_close_matches(spelt_as_a_rule, list(RULES), n=1, cutoff=_NEAR)
    return nearest[0] if nearest else ""


def _finding(document: Document, ignore: Ignore, name: str, message: str, remedy: str) -> Finding:
    # The marked line tells a new comment from an old one that names the same rule.
    marked = document.lines[ignore.marked[-1] - 1] if ignore.marked else ""
    subject = digest(f"{name} {marked.strip()}")
    finding = Finding(
        document.path, ignore.line, message, Remedy(remedy), ignore.column, subject=subject
    )
    if ignore.line and ignore.column:
        offset = document.lines[ignore.line - 1].find(name, ignore.column)
        if offset >= 0:
            return finding._replace(column=offset + 1, length=len(name))
    return finding
