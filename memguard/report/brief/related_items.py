"""The notes about what a change touched, each under the lines that it is to be read against."""

from collections.abc import Iterator

from memguard.display.quoting import counted, printable, quoted
from memguard.engine.excerpts import with_excerpt
from memguard.git.change import Change
from memguard.git.commit_contents import ChangeContents
from memguard.memory.repository import Repository
from memguard.model import Finding
from memguard.report.brief.file_diff import FileDiff, as_block
from memguard.report.brief.room import Item
from memguard.report.brief.wording import LONGEST_PATH, mention_row, some_paths
from memguard.report.impact import Impact
from memguard.stale.notes_about import mentions_of
from memguard.stale.touched_names import names_in, touched_words

_HEADING = """\
## Notes about what this change touched

No check can tell whether these still hold. Read each against the change, and edit it only where \
the change made it false. Most need no edit. \
`git diff {base} -- PATH` has all of a file's changes."""
_MOST_HUNKS = 3
_MOST_FILES_OF_A_FOLDER = 5


def related_mentions(impact: Impact) -> dict[str, list[Finding]]:
    """For each changed file or folder, the first mention of it in each document about it."""
    repo, related = impact.report.repo, impact.related
    change = repo.change
    if not (related and change):
        return {}
    mentions: dict[str, dict[str, Finding]] = {}
    for reference, path in mentions_of(repo, impact.changed_code, is_strict=True):
        document, mention = reference.document, reference.mention
        line, column = document.position(mention.start)
        place = Finding(document.path, line, "", column=column, length=len(mention.text))
        if path in related.get(document.path, []) and repo.is_asked_about(place.path):
            mentions.setdefault(path, {}).setdefault(document.path, place)
    places = {path: list(mentions[path].values()) for path in sorted(mentions)}
    return dict(sorted(places.items(), key=lambda item: -_relevance(repo, change, *item)))


def related_items(repo: Repository, mentions: dict[str, list[Finding]]) -> Iterator[Item]:
    if repo.change is None:
        return
    heading = _HEADING.format(base=(repo.change.base.commit or "")[:12] or "--cached")
    for path, places in mentions.items():
        what = _what_changed(repo.change, path, _names_used(repo, path, places))
        title = f"### {quoted(path, LONGEST_PATH)}\n\n{what}"
        for place in places:
            yield Item((heading, title), mention_row(with_excerpt(place, repo)), place)


def _relevance(repo: Repository, change: Change, path: str, places: list[Finding]) -> int:
    """How many of the documents' names the change touches in a file. A folder counts least."""
    if path not in change.written:
        return -1
    return len(touched_words(change, path) & _names_used(repo, path, places))


def _names_used(repo: Repository, path: str, places: list[Finding]) -> set[str]:
    texts = (repo.documents_by_path[place.path].text for place in places)
    return names_in("\n".join(texts), path)


def _what_changed(change: Change, path: str, names: set[str]) -> str:
    """The hunks that have most of the names, or else just one."""
    if path not in change.written:
        files = sorted(file for file in change.touched if file.startswith(f"{path}/"))
        return f"In this folder, the change touches {some_paths(files, _MOST_FILES_OF_A_FOLDER)}."
    diff = FileDiff(next(ChangeContents(change).versions([path])))
    if not diff.hunks:
        return f"No lines are shown: {printable(diff.gap) or 'its lines are the same'}."
    counts = {hunk: len(names & diff.words_of(hunk)) for hunk in diff.hunks}
    # A line that went can outdate a note, and a line that was only added seldom does.
    ranked = sorted(diff.hunks, key=lambda hunk: (-counts[hunk], not hunk.removed))
    best = [hunk for hunk in ranked[:_MOST_HUNKS] if counts[hunk]] or ranked[:1]
    lines = []
    for hunk in diff.hunks:
        if hunk in best:
            naming = (
                line for line in hunk.removed if any(name in diff.old[line] for name in names)
            )
            lines += diff.passage(hunk, focus=next(naming, None))
    if len(diff.hunks) == len(best):
        return as_block(lines)
    return f"{as_block(lines)}\nIt changes in {counted(len(diff.hunks) - len(best), 'more place')}."
