"""The client's `claudeMdExcludes` setting, which keeps instruction files and imports unread."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from memguard.clients.braces import without_braces

# Whether the client leaves a file unread. The path starts at the top of the checkout.
Exclusion = Callable[[str], bool]

# A checkout in no particular place. Only a pattern that holds in every clone matches in it.
ANY_ROOT = "/any checkout"


def exclusion(patterns: Sequence[str], root: str) -> Exclusion:
    """The client matches each glob against a file's absolute path, so `CLAUDE.md` matches none."""
    globs = [glob for pattern in patterns for glob in without_braces(pattern)]
    root = root.replace("\\", "/")

    def is_excluded(path: str) -> bool:
        return any(_matches(glob, f"{root}/{path}") for glob in globs)

    return is_excluded


def _matches(glob: str, path: str) -> bool:
    """Unlike a gitignore pattern, a glob that names a folder does not match the files in it."""
    names = path.split("/")
    places = {0}  # How many names the parts so far can have taken up.
    for part in glob.split("/"):
        if not places:
            return False
        if part == "**":
            places = set(range(min(places), len(names) + 1))
        else:
            open_places = places - {len(names)}
            places = {place + 1 for place in open_places if fnmatchcase(names[place], part)}
    return len(names) in places
