"""What differs between Linux, macOS and Windows, in the names of files and in writing them."""

import os
import time

TYPE_CHECKING = False  # Importing `typing` would slow down every call of the agent's hook.
if TYPE_CHECKING:
    from collections.abc import Callable

IS_WINDOWS = os.name == "nt"
_PAUSES_FOR_AN_OPEN_FILE = (0.01, 0.05, 0.1, 0.3, 0.5, 1)  # In seconds.


def from_git(output: bytes) -> str:
    """Decodes git's output, and keeps bytes that are not UTF-8, as `os.fsdecode` may not."""
    return output.decode(errors="surrogateescape")


def for_git(text: str) -> bytes:
    """The bytes that `from_git` was given."""
    return text.encode(errors="surrogateescape")


def path_from(root: str, place: str) -> str:
    """A full path as git spells it, from `root` and with `/`. It starts with `..` if outside."""
    try:
        path = os.path.relpath(place, root).replace(os.sep, "/")
    except ValueError:  # On Windows, no relative path leads to another drive.
        return "../" + place.replace(os.sep, "/")
    if path.split("/")[0] != "..":
        return path
    # On macOS, a real path keeps the case and the accents' form in which somebody typed it.
    spelt_otherwise = place
    for _ in range(place.count(os.sep) - root.count(os.sep)):
        spelt_otherwise = os.path.dirname(spelt_otherwise)
    if is_same_file(spelt_otherwise, root):
        return os.path.relpath(place, spelt_otherwise).replace(os.sep, "/")
    return path


def is_same_file(first: str, second: str) -> bool:
    try:
        return os.path.samefile(first, second)
    except (OSError, ValueError):
        return False


def once_closed(action: "Callable[[], None]") -> None:
    """Runs an action on a file. On Windows it retries, as a virus scanner may hold it open."""
    if IS_WINDOWS:
        for pause in _PAUSES_FOR_AN_OPEN_FILE:
            try:
                action()
                return
            except PermissionError:
                time.sleep(pause)
    action()


def is_within(path: str, folder: str) -> bool:
    """Whether a path is this folder or lies in it. "" is the repository root.

    Both are full paths, or both are relative to the root and have `/`.
    """
    if not folder:
        return not f"{path}/".startswith("../")
    separator = os.sep if os.sep in folder else "/"
    return f"{path}{separator}".startswith(folder.rstrip(separator) + separator)
