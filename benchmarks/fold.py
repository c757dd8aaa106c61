"""Folds the corpus's over-budget indexes, a Japanese store and 3,400 notes, and checks each."""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

import corpus
import generated

FAULTS = ("budget-exceeded", "budget-imported", "budget-near", "note-unindexed", "index-dead-link")


def lines_of(files):
    return Counter(line for text in files.values() for line in text.splitlines() if line.strip())


def commit_all(folder):
    """`git commit` would run the repository's hooks, and it fails where a clone lacks blobs."""
    corpus.git(folder, "add", "--all")
    tree = corpus.git(folder, "write-tree", "--missing-ok").strip()
    commit = corpus.git(folder, "commit-tree", tree, "-p", "HEAD", "-m", "Fix").strip()
    corpus.git(folder, "-c", f"core.hooksPath={os.devnull}", "update-ref", "HEAD", commit)


def fold(name, folder, store):
    corpus.memguard(folder, "fix", store)  # what plain `fix` edits is no part of the fold
    commit_all(folder)
    files, before = corpus.markdown_files(folder, [store]), corpus.report(folder, store)
    done = corpus.memguard(folder, "fix", "--fold", store)
    corpus.git(folder, "add", "--all")
    folded, after = corpus.markdown_files(folder, [store]), corpus.report(folder, store)
    in_commit = corpus.report(folder, "--staged", store)["findings"]
    corpus.memguard(folder, "fix", "--fold", store)
    left = Counter(found["rule"] for found in after["findings"])
    faults = {rule: left[rule] for rule in FAULTS}
    faults |= Counter(found["rule"] for found in in_commit if found["new"])
    faults |= {
        "crash": done.stderr,
        "lines lost": (lines_of(files) - lines_of(folded)).total(),
        "second fold wrote": corpus.markdown_files(folder, [store]) != folded,
    }
    sizes = (side["stores"][0]["index"] for side in (before, after))
    change = " -> ".join(f"{size['lines']:,} lines, {size['units']:,} units" for size in sizes)
    faults = {fault: count for fault, count in faults.items() if count}
    print(f"{name}: {change}; {len(folded) - len(files)} new files", faults or "")
    return bool(faults)


def over_budget(repository):
    stores = corpus.report(repository.clone, *repository.stores)["stores"]
    indexed = [store for store in stores if store["index"]]
    return [store["path"] for store in indexed if store["index"]["first_lost_entry_line"]]


def main():
    repositories, failed = corpus.with_memory(corpus.parser(__doc__).parse_args()), False
    for repository, stores in zip(
        repositories, corpus.each(over_budget, repositories), strict=True
    ):
        for store in stores:
            with corpus.copy_of(repository) as copy:
                failed |= fold(repository.name, copy, store)
    invented = {
        "Japanese": generated.japanese_store(),
        "3,400 notes": generated.english_store(3400),
    }
    for name, files in invented.items():
        with tempfile.TemporaryDirectory() as scratch:
            failed |= fold(name, generated.repository(Path(scratch), files), generated.STORE)
    return failed


if __name__ == "__main__":
    sys.exit(main())
