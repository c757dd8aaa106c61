"""Paths that a note names and the repository does not have."""

from collections.abc import Iterator

from memguard.basics.findings import Finding, NotChecked
from memguard.display.quoting import quoted
from memguard.memory.facts import Facts
from memguard.memory.suppression import choices
from memguard.stale import cues
from memguard.stale.mentions import EXTENSION
from memguard.stale.paths import Paths, Reference
from memguard.stale.stale import unresolved
from memguard.stale.whereabouts import Whereabouts, whereabouts
from memguard.stale.wording import Wording


def stale(facts: Facts) -> Iterator[Finding | NotChecked]:
    if facts.snapshot.git is None:
        yield NotChecked(facts.scope.no_git)
        return
    by_line: dict[tuple[str, int, str], Finding] = {}
    for found in facts.derived(whereabouts):
        reference = found.stale.reference
        meant = found.stale.path if reference.spelling.is_literal else reference.mention.text
        key = (reference.document.path, reference.line, meant)
        by_line.setdefault(key, _stale_finding(found))
    yield from by_line.values()
    paths = facts.derived(Paths)
    decided = {found.stale.reference for found in facts.derived(whereabouts)}
    for reference in facts.derived(unresolved):
        gap = facts.history.gap
        if paths.is_in_submodule(reference.spelling):
            gap = "paths inside a submodule"
        if gap and reference not in decided:
            yield NotChecked(gap, reference.document.path, reference.spelling.tail)


def _stale_finding(found: Whereabouts) -> Finding:
    stale, move, rewording = found
    name, commit = quoted(stale.reference.mention.text), stale.commit.label
    if stale.path != stale.reference.mention.text.removeprefix("./").rstrip("/"):
        name += f" ({quoted(stale.path)})"
    if move is None:
        message, remedy = f"{name} was deleted in {commit}", choices("stale-path")
    elif move.is_sure:
        message, remedy = (
            f"{name} was renamed to {quoted(move.path)} in {commit}",
            "name the new path",
        )
    else:
        message = f"{name} was deleted in {commit}, and may live on as {quoted(move.path)}"
        remedy = "see whether the note holds for that file; " + choices("stale-path")
    finding = _finding(stale.reference, f"{message}; the agent will look for it in vain", remedy)
    return finding._replace(fixable=bool(rewording), happened=message.removeprefix(name + " "))


def unknown(facts: Facts) -> Iterator[Finding]:
    git, paths = facts.snapshot.git, facts.derived(Paths)
    suspects = [one for one in facts.derived(unresolved) if _looks_like_ours(facts, paths, one)]
    suspects = [one for one in suspects if not paths.gone.find(one.spelling)]
    if git is None or facts.history.gap or not suspects:
        return
    local = git.ignored({one.spelling.tail for one in suspects}) | facts.snapshot.untracked
    seen = set()
    for reference in suspects:
        document, mention, spelling = reference
        wording = Wording(document, mention.start, mention.end)
        is_excused = wording.calls_it_gone or cues.has(
            cues.GONE + cues.NOT_HERE + cues.EXAMPLE, wording.sentence
        )
        if not (is_excused or spelling.tail in local or (document, spelling) in seen):
            seen.add((document, spelling))
            yield _finding(
                reference,
                f"{quoted(mention.text)} looks like a path here, but git never held it",
                _nearest(paths, spelling.tail) or "correct it, or say where the file is",
            )


def _looks_like_ours(facts: Facts, paths: Paths, reference: Reference) -> bool:
    """A file's path that starts in one of this repository's top folders."""
    spelling = reference.spelling
    top, slash, _ = spelling.tail.partition("/")
    is_relative = reference.mention.text.removeprefix("./").startswith(top)
    is_file = spelling.is_literal and EXTENSION.search(spelling.tail) is not None
    is_ours = bool(slash) and top in facts.snapshot.folders and not paths.is_in_submodule(spelling)
    return is_relative and is_file and is_ours


def _nearest(paths: Paths, path: str) -> str:
    import difflib

    folder, _, name = path.rpartition("/")
    near = [one for one in paths.here.files if one.endswith("/" + name) or one.startswith(folder)]
    matches = difflib.get_close_matches(path, near[:2000], n=1, cutoff=0.85)
    return f"did you mean {quoted(matches[0])}?" if matches else ""


def _finding(reference: Reference, message: str, remedy: str) -> Finding:
    document, mention, spelling = reference
    line, column = document.position(mention.start)
    return Finding(
        document.path, line, message, remedy, column, subject=spelling.tail, reference=mention.text
    )
