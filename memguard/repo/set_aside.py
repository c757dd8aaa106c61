"""The unstaged edits that pre-commit or prek has taken out of the work tree while hooks run."""

import os


def set_aside_lines(path: str) -> list[str]:
    """The lines that those edits add to a file. Only the runner's patch file shows them."""
    if not os.environ.get("PRE_COMMIT"):
        return []
    import glob

    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    pre_commit = os.environ.get("PRE_COMMIT_HOME") or os.path.join(cache, "pre-commit")
    prek = os.environ.get("PREK_HOME") or os.path.join(cache, "prek")
    # Both name the patch after the time and their process id, and keep old ones.
    patches = glob.glob(f"{glob.escape(pre_commit)}/patch*-{os.getppid()}")
    patches += glob.glob(f"{glob.escape(prek)}/patches/*-{os.getppid()}.patch")
    lines = []
    for patch in filter(_is_recent, patches):
        with open(patch, encoding="utf-8", errors="replace") as file:
            for part in file.read().split("\ndiff --git "):
                head, _, hunks = part.partition("\n@@ ")
                if head.rstrip("\t").endswith(f"+++ b/{path}"):
                    lines += [line[1:] for line in hunks.split("\n") if line.startswith("+")]
    return lines


def _is_recent(patch: str) -> bool:
    import time

    return time.time() - os.path.getmtime(patch) < 600
