"""Stages real commits of the corpus again, in scratch clones."""

import contextlib
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

import corpus


def add_options(parser, commits):
    parser.add_argument("--repositories", type=int, default=12, help="those with most commits")
    parser.add_argument("--commits", type=int, default=commits, help="from each repository")
    return parser


def with_most_history(args):
    repositories = corpus.with_memory(args)
    repositories.sort(key=lambda repository: repository.commits, reverse=True)
    return repositories[: args.repositories]


@contextlib.contextmanager
def scratch_clone(repository):
    with tempfile.TemporaryDirectory() as scratch:
        flags = ("--quiet", "--shared", "--no-checkout")
        corpus.git(scratch, "clone", *flags, repository.clone, "clone")
        check_out(Path(scratch, "clone"), "HEAD")
        yield Path(scratch, "clone")


def sample(clone, stores, count):
    """Seeded commits since the store began, the oldest first. Half of them touch the store."""
    commits = corpus.git(clone, "rev-list", "--no-merges", "--topo-order", "--reverse", "HEAD")
    commits = commits.split()
    in_store = corpus.git(clone, "rev-list", "--full-history", "HEAD", "--", *stores).split()
    touching = set(in_store).intersection(commits)
    if not touching:
        return []
    first = next(commit for commit in commits if commit in touching)
    later = corpus.git(clone, "rev-list", "--ancestry-path", f"{first}..HEAD").split()
    later = set(later).intersection(commits[2:])
    chance = random.Random(12)
    chosen = set()
    for group in (later & touching, later - touching):
        chosen.update(chance.sample(sorted(group), min(count // 2, len(group))))
    return [commit for commit in commits if commit in chosen]


def check_out(clone, revision):
    """The corpus lacks its largest files. Git complains of those, and empty ones stand in."""
    commit = corpus.git(clone, "rev-parse", revision).strip()
    corpus.git(clone, "update-ref", "--no-deref", "HEAD", commit)
    corpus.git(clone, "read-tree", "--reset", "-i", commit)
    corpus.git(clone, "clean", "--quiet", "--force", "-dx")
    with contextlib.suppress(subprocess.CalledProcessError):
        corpus.git(clone, "checkout-index", "--all", "--force", "--index")
    for path in corpus.git(clone, "ls-files", "-z", "--deleted").split("\0")[:-1]:
        (clone / path).parent.mkdir(parents=True, exist_ok=True)
        (clone / path).touch()
        corpus.git(clone, "update-index", "--assume-unchanged", "--", path)
    # Git reads every file again that is as new as its index, which after a checkout is all of them.
    soon = time.time() + 2
    os.utime(clone / ".git/index", (soon, soon))


def stage(clone, commit):
    """Leaves the clone as its author had it just before `git commit`."""
    check_out(clone, commit)
    corpus.git(clone, "reset", "--quiet", "--soft", "HEAD^")
