"""Which of the edited files a printed `git add` names."""

import posixpath
from collections.abc import Iterable

from memguard.edit.edits import Edit
from memguard.git.clone import tracked_files
from memguard.git.runner import Git
from memguard.memory.index import INDEX_NAME
from memguard.memory.note import is_personal
from memguard.places import RECORDS


def paths_to_stage(git: Git, edits: Iterable[Edit]) -> list[str]:
    """Returns what a commit of the edits needs. An untracked file is for its author to add."""
    tracked, paths = set(tracked_files(git)), []
    for edit in edits:
        is_ours = posixpath.basename(edit.path) == INDEX_NAME or edit.path.startswith(RECORDS)
        is_new = edit.before is None or edit.moved_from
        if edit.old_path in tracked:
            paths += [edit.old_path, edit.path]
        elif is_ours or (is_new and not is_personal(edit.after, edit.path)):
            paths.append(edit.path)
    return list(dict.fromkeys(paths))
