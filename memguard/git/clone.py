"""Asks about, and changes, the state of one clone: its index, attributes, branch and settings."""

from collections.abc import Callable, Collection, Iterable, Sequence

from memguard.git.runner import Git, split_paths
from memguard.system import for_git, from_git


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
    fields = split_paths(git.call("check-attr", "-z", "--stdin", *names, stdin=listing))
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
