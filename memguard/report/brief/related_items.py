"""The notes about what a change touched, each under the lines that it is to be read against."""

from collections.abc import Iterator

from memguard.basics.findings import Finding
from memguard.display.quoting import counted, printable, quoted
from memguard.engine.checking import is_asked_for
from memguard.engine.excerpts import with_excerpt
from memguard.memory.facts import Facts
from memguard.repo.change import Change
from memguard.repo.commit_contents import ChangeContents
from memguard.report.brief.file_diff import FileDiff, Hunk, as_block
from memguard.report.brief.room import Item
from memguard.report.brief.wording import LONGEST_PATH, mention_row, some_paths
from memguard.report.impact import Impact
from memguard.stale.notes_about import mentions_of
from memguard.stale.touched_names import names_in

_HEADING = """\
## Notes about what this change touched

No check can tell whether these still hold. Read each against the change, and edit it only where \
the change made it false. Most need no edit."""
_MOST_HUNKS = 3
_MOST_FILES_OF_A_FOLDER = 5


def related_mentions(impact: Impact) -> dict[str, list[Finding]]:
    """For each changed file or folder, the first mention of it in each document about it."""
    facts, related = impact.report.facts, impact.related
    if not (related and facts.change):
        return {}
    mentions: dict[str, dict[str, Finding]] = {}
    for reference, path in mentions_of(facts, impact.changed_code, is_strict=True):
        document, mention = reference.document, reference.mention
        line, column = document.position(mention.start)
        place = Finding(document.path, line, "", column=column, length=len(mention.text))
        if path in related.get(document.path, []) and is_asked_for(facts, place):
            mentions.setdefault(path, {}).setdefault(document.path, place)
    # A note about a file is more likely to be affected than one about a whole folder.
    paths = sorted(mentions, key=lambda path: (path not in facts.snapshot.files, path))
    return {path: list(mentions[path].values()) for path in paths}


def related_items(facts: Facts, mentions: dict[str, list[Finding]]) -> Iterator[Item]:
    for path, places in mentions.items():
        assert facts.change is not None
        texts = [facts.documents_by_path[place.path].text for place in places]
        what = _what_changed(facts.change, path, names_in("\n".join(texts), path))
        for place in places:
            row = mention_row(with_excerpt(place, facts))
            yield Item((_HEADING, f"### {quoted(path, LONGEST_PATH)}\n\n{what}"), row, place)


def _what_changed(change: Change, path: str, names: set[str]) -> str:
    """`names` are those that the documents use. The hunks that have most of them are shown."""
    if path not in change.written:
        files = sorted(file for file in change.touched if file.startswith(f"{path}/"))
        return f"In this folder, the change touches {some_paths(files, _MOST_FILES_OF_A_FOLDER)}."
    diff = FileDiff(next(ChangeContents(change).versions([path])))
    if not diff.hunks:
        return f"No lines are shown: {printable(diff.gap) or 'only line endings changed'}."
    best = sorted(diff.hunks, key=lambda hunk: -_names_used(diff, hunk, names))[:_MOST_HUNKS]
    lines = [line for hunk in diff.hunks if hunk in best for line in diff.passage(hunk)]
    if len(diff.hunks) == len(best):
        return as_block(lines)
    return f"{as_block(lines)}\nIt changes in {counted(len(diff.hunks) - len(best), 'more place')}."


def _names_used(diff: FileDiff, hunk: Hunk, names: set[str]) -> int:
    lines = [*(diff.old[line] for line in hunk.removed), *(diff.new[line] for line in hunk.added)]
    text = "\n".join(lines)
    return len([name for name in names if name in text])
