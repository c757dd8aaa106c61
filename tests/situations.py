"""The places in which people start the agent, and what the real client does in each."""

from pathlib import Path
from typing import NamedTuple

from tests.client import Call, converse
from tests.support import note

SITUATIONS = ("main checkout", "git worktree", "claude --worktree", "subfolder", "fresh clone")


class Situation(NamedTuple):
    folder: Path  # where the client is started
    checkout: Path  # the top of the work tree in which it then works
    flags: tuple = ()


class Observed(NamedTuple):
    times_loaded: int
    is_saved: bool  # The note is in this checkout's store, and nobody was asked.


def situation(name, repo):
    """Makes one of SITUATIONS from a repository with a commit. New checkouts go beside it."""
    if name == "main checkout":
        return Situation(repo.root, repo.root)
    if name == "git worktree":
        worktree = repo.root.with_name("worktree")
        repo.git("worktree", "add", "--quiet", "--detach", str(worktree))
        return Situation(worktree, worktree)
    if name == "claude --worktree":  # The client makes this checkout as it starts.
        return Situation(repo.root, repo.root / ".claude/worktrees/task", ("--worktree", "task"))
    if name == "subfolder":
        (repo.root / "src").mkdir(exist_ok=True)
        return Situation(repo.root / "src", repo.root)
    assert name == "fresh clone", name
    clone = repo.clone(repo.root.with_name("clone"))
    return Situation(clone.root, clone.root)


def observe(where, store, words):
    """Has the client write a note into the store, where edits are accepted and nobody can be asked.

    `words` stand once in the index, and nowhere else. The test needs the `offline` fixture.
    """
    path = where.checkout / store / "saved-by-the-agent.md"
    write = Call("Write", {"file_path": str(path), "content": note(path.stem)})
    talk = converse(where.folder, write, flags=["--permission-mode", "acceptEdits", *where.flags])
    observed = Observed(talk.heard(0).count(words), path.exists())
    path.unlink(missing_ok=True)
    return observed
