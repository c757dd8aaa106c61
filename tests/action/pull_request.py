"""A repository as GitHub holds it during a pull request, and what actions/checkout makes of it."""

import itertools

from tests.support import Repo, built_once, store

SHOP = store("tray", oven="Baking is in `src/bake.py`.\n") | {
    "src/bake.py": "def bake(): ...\n",
    "src/other.py": "x = 1\n",
    "CLAUDE.md": "@.claude/memory/MEMORY.md\n",
}
DELETION = {"src/bake.py": None}


@built_once
def _with_base(origin, base):
    origin.git("config", "uploadpack.allowAnySHA1InWant", "true")
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.commit({"README.md": "Shop\n"})
    origin.commit(base)
    origin.git("branch", "work")
    return origin


class PullRequest:
    def __init__(self, origin, base=SHOP):
        self.origin, self.url = origin, origin.root.as_uri()
        self.base = _with_base(origin, base).head()
        self._numbers = itertools.count()

    def push(self, change, branch="work"):
        """Commits to a branch, and makes the test merge anew."""
        origin = self.origin
        origin.git("switch", "--quiet", branch)
        origin.commit(change)
        self.head = origin.head("work")
        origin.git("switch", "--quiet", "--detach", "main")
        origin.git("merge", "--quiet", "--no-ff", "--no-edit", "work")
        self.merge = origin.head()
        origin.git("update-ref", "refs/pull/7/merge", self.merge)
        origin.git("update-ref", "refs/pull/7/head", self.head)
        return self

    def checkout(self, commit=None, flags=("--depth=1",)):
        clone = Repo.create(self.origin.root.parent / f"workspace{next(self._numbers)}")
        clone.git("remote", "add", "origin", self.url)
        clone.git("fetch", "--quiet", "--no-tags", *flags, "origin", commit or self.merge)
        if "--filter=blob:none" in flags:
            clone.git("sparse-checkout", "set", "nothing")
        clone.git("checkout", "--quiet", "--detach", "FETCH_HEAD")
        clone.git("update-ref", "refs/remotes/pull/7/merge", "HEAD")
        return clone

    def event(self, head_repository="o/r", number=7):
        base = {"sha": self.base, "ref": "main", "repo": {"full_name": "o/r"}}
        head = {"sha": self.head, "ref": "work", "repo": {"full_name": head_repository}}
        return {
            "number": number,
            "pull_request": {"number": number, "base": base, "head": head, "user": None},
        }
