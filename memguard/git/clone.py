"""Asks about, and changes, the state of one clone: its index, branch, reflog and settings."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Sequence

from memguard.errors import MemguardError
from memguard.git.runner import Git, GitError, Runner, split_paths
from memguard.system import for_git, from_git

_MOST_REFLOG_ENTRIES = 2000
# Git starts each message of the reflog with the name of the command, in English.
_MAKES_A_COMMIT = r"(?:commit(?: \((?:initial|amend|cherry-pick)\))?|revert|cherry-pick):"
_REWRITES_A_COMMIT = r"[^:]* \((?:pick|reword|edit|squash|fixup|continue)\):"


def tracked_files(git: Git, under: Iterable[str] = ()) -> list[str]:
    """The files in git's index: all of them, or those at or under some paths."""
    return split_paths(git.run("ls-files", "-z", "--", *_literal(under)))


def unstaged_files(git: Git, under: Iterable[str], *, with_modified: bool = True) -> list[str]:
    """The untracked files at or under some paths, and those with unstaged edits or deletions."""
    flags = ["-z", "--others", "--exclude-standard", *(["--modified"] if with_modified else [])]
    return sorted(set(split_paths(git.run("ls-files", *flags, "--", *_literal(under)))))


def ignored_on_disk(git: Git) -> set[str]:
    """The ignored files in the work tree. A folder that is ignored whole stands for its files."""
    flags = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return {path.rstrip("/") for path in split_paths(git.call("ls-files", *flags))}


def files_containing(git: Git, text: str) -> list[str]:
    """The tracked text files that contain this text in the work tree."""
    flags = ("--no-color", "-z", "-l", "-I", "--fixed-strings")
    return split_paths(git.call("grep", *flags, "-e", text, allow=(0, 1)))


def attributes(git: Git, paths: Collection[str], names: Sequence[str]) -> dict[str, dict[str, str]]:
    """Those of the named attributes that each path has. One without a value has "set"."""
    listing = for_git("".join(f"{path}\0" for path in paths))
    fields = split_paths(git.run("check-attr", "-z", "--stdin", *names, stdin=listing))
    found: dict[str, dict[str, str]] = {path: {} for path in paths}
    for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        if value not in ("unspecified", "unset"):
            found[path][name] = value
    return found


def merge_driver_of(git: Git, path: str) -> str:
    """The name of the merge driver that the attributes give a file, or ""."""
    return attributes(git, [path], ["merge"])[path].get("merge", "")


def current_branch(git: Git) -> str:
    """The name of the branch that is checked out, or "" if HEAD is detached."""
    ref = git.call("symbolic-ref", "--quiet", "HEAD", allow=(0, 1))
    return from_git(ref).strip().removeprefix("refs/heads/")


def default_branch_of_origin(git: Git) -> str:
    """A name such as `origin/main`, or "" if this clone does not know it."""
    ref = git.call("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD", allow=(0, 1))
    return from_git(ref).strip()


def commits_after(git: Git, earlier: str | None) -> list[str]:
    """The commits of the current branch that `earlier` lacks, the oldest first."""
    flags = ("--topo-order", "--reverse", "--ignore-missing")
    excluded = [f"^{earlier}"] if earlier else []
    return git.run("rev-list", *flags, "HEAD", *excluded, "--").decode().split()


def last_move(git: Git) -> str:
    """A label for the newest entry of HEAD's reflog, or "" if it is empty."""
    return next((label for label, *_ in _reflog(git, most=1)), "")


def commits_made_since(git: Git, label: str) -> set[str]:
    """The commits made here after that entry, also in the form that a rebase has given them.

    What a pull or a switch brought is left out. There are none if the reflog lacks the entry.
    """
    entries = _reflog(git, _MOST_REFLOG_ENTRIES)
    labels = [*(entry[0] for entry in entries), ""]
    recent = entries[: labels.index(label)] if label in labels else []
    authors = {author for _, _, author, message in recent if re.match(_MAKES_A_COMMIT, message)}
    return {
        commit
        for _, commit, author, message in recent
        if author in authors and re.match(f"{_MAKES_A_COMMIT}|{_REWRITES_A_COMMIT}", message)
    }


def _reflog(git: Git, most: int) -> list[tuple[str, str, str, str]]:
    """The label, commit, author and message of each entry, the newest first.

    The author comes with the time of writing, and a rebase keeps both.
    """
    if not git.heads:
        return []
    # No plumbing command prints the messages, so flags undo the user's settings.
    flags = ("--walk-reflogs", "-z", "--no-show-signature", "--no-color", "--encoding=UTF-8")
    form = "--format=%H %gd %gs%x00%H%x00%ae %at%x00%gs"
    fields = split_paths(git.run("log", *flags, "--date=unix", form, f"-{most}", "HEAD", "--"))
    return list(zip(fields[::4], fields[1::4], fields[2::4], fields[3::4], strict=True))


def editor_command(folder: str) -> str:
    """The editor's shell command, from GIT_EDITOR, `core.editor`, VISUAL, EDITOR or the default."""
    command = from_git(Runner(folder).call("var", "GIT_EDITOR", allow=(0, 1, 128))).strip()
    if not command:
        raise MemguardError("git knows no editor; set one with `git config core.editor`")
    return command


def run_editor(folder: str, command: str, arguments: Sequence[str]) -> int:
    """Runs an editor, waits for it, and returns its exit status.

    The command is written for git's own shell, which on Windows only git can find. An alias that
    starts with `!` runs in that shell, and gets each argument as it is, with no expansion.
    """
    alias = f"alias.memguard-edit=!{command}"
    return Runner(folder).run_in_terminal("-c", alias, "memguard-edit", *arguments)


def settings_in(file: os.PathLike[str], key_pattern: str) -> list[tuple[str, str]]:
    """The matching keys and values in one file of settings, whoever owns its repository.

    A file that is missing or broken has none.
    """
    try:
        listing = Runner(".").call("config", f"--file={file}", "-z", "--get-regexp", key_pattern)
    except GitError:
        return []
    items = (item.partition("\n") for item in split_paths(listing))
    return [(key, value if has_value else "true") for key, has_value, value in items]


def add_to_file(file: os.PathLike[str], key: str, value: str) -> None:
    """Adds a value to one file of settings."""
    Runner(".").call("config", f"--file={file}", "--add", key, value)


def set_setting(git: Git, key: str, value: str) -> None:
    """Sets a key in this clone's own configuration."""
    git.call("config", "--local", key, value)


def supports_symlinks(git: Git) -> bool:
    """False where git checks a symlink out as a plain file."""
    return git.call("config", "--type=bool", "core.symlinks", allow=(0, 1)).strip() != b"false"


def stage_symlink(git: Git, path: str, target: str) -> None:
    """Stages a symlink, whatever the work tree has at its path."""
    blob = git.call("hash-object", "-w", "--stdin", stdin=for_git(target)).decode().strip()
    git.call("update-index", "--add", "--cacheinfo", "120000", blob, path)


def stage_move(
    git: Git, old: str, new_path_of: Callable[[str], str], intent_to_add: Collection[str]
) -> None:
    """Renames the files at or under `old` in git's index, each with its staged content."""
    rows = []
    for row in split_paths(git.call("ls-files", "-z", "--stage", "--", *_literal([old]))):
        details, _, path = row.partition("\t")
        _, blob, _ = details.split(" ")
        rows.append(f"0 {blob} 0\t{path}\0")  # The mode 0 removes a file.
        if path not in intent_to_add:  # After `git add -N`, it would be staged empty.
            rows.append(f"{details}\t{new_path_of(path)}\0")
    git.call("update-index", "-z", "--index-info", stdin=for_git("".join(rows)))


def _literal(paths: Iterable[str]) -> list[str]:
    return [f":(literal){path}" for path in paths]
