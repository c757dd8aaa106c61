"""References to what the code no longer has, or never had."""

from collections.abc import Iterator
from functools import partial

from memguard.display.quoting import quoted
from memguard.memory.repository import Focus, Repository
from memguard.memory.skills import is_foreign_to
from memguard.model import Finding, Remedy
from memguard.rules.rule import Priority, Rule, rule
from memguard.stale.catalog import KINDS
from memguard.stale.context import MentionContext
from memguard.stale.cues import Cue
from memguard.stale.paths import PATHS
from memguard.stale.paths.lookup import (
    Reference,
    find_lookalike,
    is_in_submodule,
    look_up,
    without_exempt,
)
from memguard.stale.paths.syntax import EXTENSION
from memguard.stale.pipeline import current_documents, mentions_in, report_stale
from memguard.stale.wording import CalledGone, how_called

_MOST_PATHS_COMPARED = 2000


def _rule_for(name: str) -> Rule:
    check = partial(report_stale, [kind for kind in KINDS if kind.rule == name])
    return Rule(name, "warning", check, priority=Priority.SURELY_STALE, reads_history=True)


stale_path = _rule_for("stale-path")._replace(fixed_by=("follow", "follow_suggested"))
stale_symbol = _rule_for("stale-symbol")
stale_command = _rule_for("stale-command")
stale_value = _rule_for("stale-value")


@rule("unknown-path", "advice", shown_when_new=True, quiet_at_commit=True, reads_history=True)
def unknown_path(repo: Repository, focus: Focus) -> Iterator[Finding]:
    if repo.snapshot.git is None:
        return
    references = look_up(repo, mentions_in(PATHS, repo, current_documents(repo, focus.documents)))
    suspects = [
        reference
        for reference in without_exempt(repo, [r for r in references if not r.found])
        if _looks_like_ours(repo, reference) and not _was_once_here(repo, reference)
        if not is_foreign_to(repo, reference.document.path, reference.query.tail)
        # `stale-path` tells of a file that is only misspelt.
        if not find_lookalike(repo, reference)
    ]
    if not suspects or repo.history.gap:
        return
    tails = {reference.query.tail for reference in suspects}
    local = repo.snapshot.ignored(tails) | repo.snapshot.untracked
    reported = set()
    for reference in suspects:
        document, mention, tail = reference.document, reference.mention, reference.query.tail
        if tail in local or (document, tail) in reported or _is_explained(reference):
            continue
        reported.add((document, tail))
        line, column = document.position(mention.start)
        yield Finding(
            document.path,
            line,
            f"{quoted(mention.text)} looks like a path here, but git never held it",
            Remedy(_suggestion(repo, tail)),
            column,
            subject=tail,
            reference=mention.text,
        )


def _looks_like_ours(repo: Repository, reference: Reference) -> bool:
    """Whether it is a file's path that starts in a folder at this repository's root."""
    query = reference.query
    top, slash, _ = query.tail.partition("/")
    is_relative = reference.mention.text.removeprefix("./").startswith(top)
    is_file = query.is_literal and EXTENSION.search(query.tail) is not None
    is_ours = bool(slash) and top in repo.snapshot.folders and not is_in_submodule(repo, query)
    return is_relative and is_file and is_ours


def _was_once_here(repo: Repository, reference: Reference) -> bool:
    tail = reference.query.tail
    was_in_submodule = any(tail.startswith(f"{path}/") for path in repo.history.gone_submodules)
    return was_in_submodule or bool(repo.gone_paths.find(reference.query))


def _is_explained(reference: Reference) -> bool:
    context = MentionContext(reference.document, reference.mention)
    explanations = (Cue.GONE, Cue.ELSEWHERE, Cue.PLAN, Cue.LOCAL, Cue.EXAMPLE)
    return how_called(context) is not CalledGone.NO or context.sentence_words.has(*explanations)


def _suggestion(repo: Repository, path: str) -> str:
    import difflib

    folder, _, name = path.rpartition("/")
    near = [
        other
        for other in repo.snapshot.files
        if other.endswith(f"/{name}") or other.startswith(folder)
    ]
    matches = difflib.get_close_matches(path, near[:_MOST_PATHS_COMPARED], n=1, cutoff=0.85)
    if matches:
        return f"did you mean {quoted(matches[0])}?"
    return "correct it, or say where the file is"
