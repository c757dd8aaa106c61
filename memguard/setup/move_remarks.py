"""Says what still leads to the old folder of a store, and is not ours to change."""

import os
import posixpath
import re

from memguard.clients.claude.settings import home_memory
from memguard.display.quoting import counted, listed, printable, quoted
from memguard.git.runner import split_paths
from memguard.patterns import Patterns
from memguard.setup.changes import Changes
from memguard.setup.move_paths import Move
from memguard.setup.move_settings import files_with_rules

_MOST_NAMED = 8
_HOME_FOLDER = re.compile(r"""(?:~|\$\{?HOME\}?|%USERPROFILE%)["']?/(?:\S*/)?$""")


def tell_what_is_left(changes: Changes, move: Move) -> None:
    _tell_of_mentions(changes, move)
    _tell_of_rules_for_the_parent(changes, move)
    _tell_of_other_ignore_files(changes, move)
    _tell_of_the_home_folders_symlink(changes, move)


def _tell_of_mentions(changes: Changes, move: Move) -> None:
    asked = ("grep", "--no-color", "-z", "-l", "-I", "--fixed-strings", "-e", move.old)
    left = []
    for path in map(move.after, split_paths(changes.git.run(*asked, allow=(0, 1)))):
        is_ignore_file = posixpath.basename(path) == ".gitignore"
        if not is_ignore_file and _may_name(changes.look_into(path), move.old):
            left.append(printable(path))
    if left:
        named = left[:_MOST_NAMED]
        if len(left) > _MOST_NAMED:
            named.append(counted(len(left) - _MOST_NAMED, "other file"))
        changes.remarks.append(
            f"{printable(move.old)} is still named in {listed(named)}. Change that where it is "
            "not history."
        )


def _may_name(text: str, folder: str) -> bool:
    """A script may build the path in any way, so only the home folder's namesake is ruled out."""
    # A folder at the top, such as `memory`, is only a word unless a slash follows it.
    end = r"(?![\w-])" if "/" in folder else "/"
    for found in re.finditer(rf"(?<![\w-]){re.escape(folder)}{end}", text, re.ASCII):
        before = text[max(found.start() - 200, 0) : found.start()]
        if not (_HOME_FOLDER.search(before) or before.endswith(".agents/")):
            return True
    return False


def _tell_of_rules_for_the_parent(changes: Changes, move: Move) -> None:
    """A rule for all of `.claude` covered the store, and nothing can tell if it was meant to."""
    parent = posixpath.dirname(move.old)
    if not parent or move.new.startswith(f"{parent}/"):
        return
    whole_folder = re.compile(rf"""(?<![\w~])(?<!~/){re.escape(parent)}[/*]*(?:[\s"')|$]|\.\*|$)""")
    for path in files_with_rules(changes):
        for line in changes.look_into(path).splitlines():
            if whole_folder.search(line) and not line.lstrip().startswith("#"):
                changes.remarks.append(
                    f"{printable(path)} has {quoted(line.strip())}, which covered the store and "
                    f"does not cover {move.new}. Add that folder if the rule should go on applying."
                )


def _tell_of_other_ignore_files(changes: Changes, move: Move) -> None:
    """Files such as .npmignore and .dockerignore keep the notes out of what gets published."""
    for name in sorted(os.listdir(changes.git.root)):
        if not re.search(r"\.[\w-]*ignore$", name) or name in (
            ".gitignore",
            *files_with_rules(changes),
        ):
            continue
        patterns = Patterns(changes.look_into(name).splitlines())
        if any(
            patterns.match(old) and not patterns.match(new) for old, new in changes.renames.items()
        ):
            changes.remarks.append(
                f"{printable(name)} covered files in {printable(move.old)}, and does not cover "
                f"them in {move.new}. Add that folder to keep them out."
            )


def _tell_of_the_home_folders_symlink(changes: Changes, move: Move) -> None:
    link = home_memory(changes.snapshot)
    if os.path.islink(link) and move.takes(changes.real(link)):
        changes.remarks.append(
            f"The symlink {printable(link)} leads to {printable(move.old)}, which is gone after "
            "the move. Delete it: this set-up needs none."
        )
