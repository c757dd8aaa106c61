"""The Action's commits of fixes: which edits they may hold, and how they are pushed."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from memguard.display.quoting import quoted
from memguard.edit import exposure
from memguard.edit.catalog import FIX
from memguard.edit.edits import Edit
from memguard.edit.selection import Selection
from memguard.edit.writer import Work
from memguard.engine.fixing import plan_in_scope
from memguard.engine.report import Report
from memguard.errors import NoStoreError
from memguard.git import objects
from memguard.git.blobs import blob_id
from memguard.git.objects import Entry
from memguard.git.remote import Remote, RemoteError
from memguard.git.runner import Git
from memguard.git.snapshot import folders_above
from memguard.github.checking import Commits, open_commits
from memguard.github.job import Job

TITLE = "Fix the agents' memory"
_MERGE_SUBJECT = "Merge the base, and fix the agents' memory"
_AUTHOR = "github-actions[bot] <41898282+github-actions[bot]@users.noreply.github.com>"
_TRAILER = "Fixed-by: memguard"
_ATTEMPTS = 3  # How often the work is planned, if the branch keeps moving under it.
_MOST_ROWS = 20
_LONGEST_ROW = 600  # In bytes. With the number of rows, it leaves the report most of the room.


class Outcome(NamedTuple):
    """What the input `fix` did."""

    text: str = ""  # Markdown, for the comment and the summary.
    obstacle: str = ""  # Why the fixes were not pushed or proposed. It becomes an annotation.
    commit: str = ""  # The commit that this run pushed.
    pull_request: int | None = None  # The one of fixes, or the one that a `workflow_run` checked.
    head: str = ""  # The pull request's head, if it is no longer the one that the event names.
    report: Report | None = None  # The report on that head.
    is_overtaken: bool = False


class Declined(Exception):
    """Nothing is pushed. The message says why, and holds others' text only in code spans."""


class Overtaken(Declined):
    """A run on a newer head has done the work, and its comment must stay."""


class _BranchMoved(Exception):
    """The branch is no longer where it was when the commit was planned."""


class Fixes(NamedTuple):
    """Edits to the files of one commit."""

    commit: str
    edits: list[Edit]
    memory: Collection[str]  # The paths of all documents, with those that the edits create.
    held_back: dict[str, str]  # Why the edit of a file is left out, by path.

    def without(self, paths: Collection[str], reason: str) -> "Fixes":
        kept = [edit for edit in self.edits if edit.path not in paths]
        held_back = {edit.path: reason for edit in self.edits if edit.path in paths}
        return self._replace(edits=kept, held_back=self.held_back | held_back)

    @property
    def rows(self) -> list[str]:
        """A line for each thing that the edits do."""
        done = ((edit.path, message) for edit in self.edits for message in edit.messages)
        return [f"{quoted(path)}: {message}" for path, message in dict.fromkeys(done)]

    def listed_under(self, opening: str) -> str:
        return _paragraph_with_list(opening, self.rows)

    @property
    def held_back_text(self) -> str:
        rows = [f"{quoted(path)}: {reason}" for path, reason in self.held_back.items()]
        return _paragraph_with_list("The fixes to these files are not committed:", rows)


def plan_fixes(job: Job, remote: Remote, commits: Commits) -> Fixes:
    """What `memguard fix` would write on the head: with a base, only for what changed since."""
    try:
        repo = open_commits(job, remote, commits)
    except NoStoreError:
        return Fixes(commits.head, [], (), {})
    plan = plan_in_scope(repo, FIX, Selection(repo))
    exposure.check(Work(None, repo.snapshot, plan.edits))
    fixes = Fixes(commits.head, plan.edits, plan.repo.documents_by_path.keys(), {})
    files = objects.files_of(remote.git, commits.head)
    indirect = [edit.path for edit in plan.edits if not _is_stored_plainly(edit, files)]
    return fixes.without(indirect, "it is behind a symlink or a Git LFS pointer")


def fixed_tree(git: Git, fixes: Fixes) -> str:
    """Writes the tree with the edits. It refuses to touch anything but a file of memory."""
    files = objects.files_of(git, fixes.commit)
    changes = {}
    for edit in fixes.edits:
        is_workflow = edit.path.lower().startswith(".github/workflows/")
        if is_workflow or edit.path not in fixes.memory or not _is_stored_plainly(edit, files):
            raise Declined(f"a fix would write {quoted(edit.path)}, which is no plain memory file")
        mode = files[edit.path].mode if edit.path in files else objects.PLAIN_MODE
        changes[edit.path] = Entry(mode, objects.write_blob(git, edit.after))
    return objects.write_tree(git, fixes.commit, changes)


def _is_stored_plainly(edit: Edit, files: Mapping[str, Entry]) -> bool:
    """Whether the edit starts from the very bytes that the commit has under its path."""
    if any(folder in files for folder in folders_above(edit.path)):
        return False  # It would be inside a symlink or a submodule.
    entry = files.get(edit.path)
    if entry is None:
        return edit.before is None and not any(path.startswith(f"{edit.path}/") for path in files)
    if edit.before is None or not entry.is_regular_file:
        return False
    return blob_id(edit.before, like=entry.id) == entry.id


def write_commit(git: Git, tree: str, parents: Sequence[str]) -> str:
    """Writes a commit of ours. It quotes nobody, as GitHub acts on `[skip ci]` and `closes #1`."""
    subject = _MERGE_SUBJECT if len(parents) > 1 else TITLE
    body = "These are the edits of `memguard fix`."
    return objects.write_commit(git, tree, parents, _AUTHOR, f"{subject}\n\n{body}\n\n{_TRAILER}")


def is_own(git: Git, commit: str) -> bool:
    """Whether the Action made a commit. One that a person has amended or rebased is theirs."""
    stored = objects.read_commit(git, commit)
    return stored.committer == _AUTHOR and stored.message.endswith(f"\n{_TRAILER}\n")


def split_commits(git: Git, tip: str, known: Sequence[str]) -> tuple[list[str], list[str]]:
    """Our commits and those of others, among all that lead to `tip` but not to any of `known`."""
    commits = objects.commits_between(git, known, tip)
    ours = [commit for commit in commits if is_own(git, commit)]
    return ours, [commit for commit in commits if commit not in ours]


def until_pushed(branch: str, attempt: Callable[[], Outcome]) -> Outcome:
    """Runs an attempt, and again if the branch has moved before its push."""
    for _ in range(_ATTEMPTS):
        try:
            return attempt()
        except _BranchMoved:
            continue
    raise Declined(f"{quoted(branch)} keeps moving")


def push(remote: Remote, commit: str, branch: str, expected: str | None) -> None:
    """Pushes a commit onto `expected`, inside `until_pushed`. Raises Declined on a refusal."""
    try:
        remote.push(commit, branch, expected)
    except RemoteError as error:
        tip = remote.branch(branch)
        if tip == commit:
            return  # Only the answer got lost.
        if tip != expected:
            raise _BranchMoved from error
        raise Declined(
            f"the push to {quoted(branch)} failed with {quoted(str(error), 400)}. The job needs "
            "`permissions: contents: write`, which Dependabot's runs lack by default, and no rule "
            "may protect the branch"
        ) from error


def _paragraph_with_list(opening: str, rows: Sequence[str]) -> str:
    """A Markdown list, or "" without rows. No row is shortened, as that could end a code span."""
    if not rows:
        return ""
    shown = [row for row in rows if len(row.encode(errors="replace")) <= _LONGEST_ROW][:_MOST_ROWS]
    if len(shown) < len(rows):
        shown.append(f"… and {len(rows) - len(shown):,} more")
    return "\n".join([opening, "", *(f"- {row}" for row in shown)])


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
