"""Writes what a full check and the commit hook print in real repositories, for a reader to label.

`full/NAME.txt` has a repository's full check, and `commits/NAME-COMMIT.txt` has each replayed
commit at which the hook spoke. `commits.tsv` lists every replayed commit, the silent ones too.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import corpus
import replay

LINES_OF_SUMMARY = 30


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="a folder of git work trees")
    parser.add_argument("output", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--commits", type=int, default=10, help="from each repository")
    parser.add_argument("--only", nargs="+", help="the names of the clones to take")
    args = parser.parse_args()
    # The messages spell out the path of a memguard that is not on PATH.
    os.environ["PATH"] += os.pathsep + os.path.dirname(sys.executable)
    for folder in ("full", "commits"):
        (args.output / folder).mkdir(parents=True)
    clones = sorted(git.parent for git in args.clones.resolve().glob("*/.git"))
    clones = [clone for clone in clones if not args.only or clone.name in args.only]
    rows = [row for own in corpus.each(lambda clone: measure(clone, args), clones) for row in own]
    write(args.output / "commits.tsv", "".join("\t".join(row) + "\n" for row in rows))
    spoke = sum(outcome == "spoke" for _, _, outcome in rows)
    print(f"{len(clones)} repositories; the hook spoke at {spoke} of {len(rows)} commits")


def measure(original, args):
    """Writes one repository's files, and returns its rows of the list of commits."""
    name, rows = original.name, []
    try:
        with replay.scratch_clone(corpus.Repository(name, original, [], 0)) as clone:
            write(args.output / f"full/{name}.txt", printed(clone, "check"))
            if not args.commits:
                return rows
            report = corpus.report(clone)
            memory = [place["path"] for place in (*report["stores"], *report["files"])]
            for commit in replay.sample(clone, memory, args.commits):
                text = hook_at(clone, commit)
                if text:
                    write(args.output / f"commits/{name}-{commit[:10]}.txt", text)
                rows.append((name, commit, "spoke" if text else "silent"))
    except (RuntimeError, subprocess.CalledProcessError) as error:
        print(f"{name}: stopped after {len(rows)} commits: {error}")
    return rows


def hook_at(clone, commit):
    """What the hook prints, below the commit's subject and files; or "" if it is silent."""
    replay.stage(clone, commit)
    text = printed(clone, "pre-commit", "--staged")
    if not text:
        return ""
    # A diff of the contents would fail in a clone that lacks its largest files.
    summary = corpus.git(clone, "show", "--format=%H %s", "--name-status", "--no-renames", commit)
    return "\n".join([*summary.splitlines()[:LINES_OF_SUMMARY], "", text])


def printed(clone, *args):
    done = corpus.memguard(clone, *args)
    return done.stdout + done.stderr


def write(path, text):
    path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
