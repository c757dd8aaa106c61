"""A trial of `memguard verify`: what a first pass corrects, and what it flags afterwards.

1. `prepare` checks each repository out halfway through the life of its memory, twice. An agent
   follows WORK/NAME/prompt.txt in WORK/NAME/agent, and `before` stays as it was.
2. `advance` puts the agent's documents into the pinned commit: `later` with the records, and
   `blind` without them.
3. Readers label `before`, the agent's edits and `blind`, and `score` counts their labels.

The labels are a table of repository, path, line and label. Lines count in `before` for `corrected`
and `missed`. They count in the agent's version for `made-false`, for `went-wrong`, and for
`missed-too`, which only the reader of `blind` saw.
"""

import csv
import json
import random
import shutil
import sys
from collections import Counter
from pathlib import Path

import corpus
import replay

REPOSITORIES = 6
DOCUMENTS = 10
FEWEST_LATER_COMMITS = 50


def due(clone, *paths):
    done = corpus.memguard(clone, "verify", "--format", "json", *paths)
    return json.loads(done.stdout)["due"] if done.returncode == 0 else []


def clone_at(repository, folder, commit):
    """Makes a clone in which no ref leads to a later commit."""
    corpus.git(".", "clone", "--quiet", "--shared", "--no-checkout", repository.clone, folder)
    replay.check_out(folder, commit)
    for ref in corpus.git(folder, "for-each-ref", "--format=%(refname)").split():
        corpus.git(folder, "update-ref", "--no-deref", "-d", ref)
    corpus.git(folder, "reflog", "expire", "--expire=all", "--all")


def halfway(repository):
    """Returns the commit in the middle of those since the first note, or None if they are few."""
    log = ("rev-list", "--first-parent", "HEAD")
    commits = corpus.git(repository.clone, *log).split()
    first = corpus.git(repository.clone, *log, "--", *repository.stores).split()[-1]
    later = commits.index(first) // 2
    return commits[later] if later >= FEWEST_LATER_COMMITS else None


def prepare(args):
    repositories = corpus.with_memory(args)
    random.Random(args.seed).shuffle(repositories)
    for repository in repositories:
        if len(list(args.work.glob("*/prompt.txt"))) == REPOSITORIES:
            return
        if not (commit := halfway(repository)):
            continue
        folder = args.work / repository.clone.name
        clone_at(repository, folder / "agent", commit)
        paths = [document["path"] for document in due(folder / "agent")[:DOCUMENTS]]
        if len(paths) < DOCUMENTS:
            shutil.rmtree(folder)
            continue
        clone_at(repository, folder / "before", commit)
        (folder / "documents.txt").write_text("\n".join(paths) + "\n")
        prompt = corpus.memguard(folder / "agent", "verify", "--format", "prompt", *paths)
        (folder / "prompt.txt").write_text(prompt.stdout)
        print(repository.name, commit)


def trials(args):
    for repository in corpus.with_memory(args):
        folder = args.work / repository.clone.name
        if folder.exists():
            paths = (folder / "documents.txt").read_text().splitlines()
            yield repository, folder, [path for path in paths if (folder / "agent" / path).exists()]


def advance(args):
    for repository, folder, paths in trials(args):
        for name in ("later", "blind"):
            clone_at(repository, folder / name, "HEAD")
            for path in paths:
                (folder / name / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(folder / "agent" / path, folder / name / path)
        shutil.copytree(folder / "agent/.memguard", folder / "later/.memguard")
        corpus.git(folder / "later", "add", "--force", "--", ".memguard", *paths)


def score(args):
    with open(args.labels, encoding="utf-8") as file:
        labels = list(csv.DictReader(file, delimiter="\t"))
    counts = Counter(row["label"] for row in labels)
    for repository, folder, paths in trials(args):
        # What the agent left unchecked was due all along, so it flags nothing.
        left = lines_of(due(folder / "agent", *paths))
        flagged = lines_of(due(folder / "later", *paths)) - left
        counts["lines"] += len(lines_of(due(folder / "blind", *paths)))
        counts["left unchecked"] += len(left)
        counts["to read again"] += len(flagged)
        for row in labels:
            if (row["repository"], row["label"]) == (repository.name, "went-wrong"):
                lines = {(row["path"], int(line)) for line in row["line"].split(",")}
                counts["went-wrong and flagged"] += bool(lines & flagged)
    for name, count in sorted(counts.items()):
        print(f"{count:6} {name}")


def lines_of(documents):
    return {(document["path"], line) for document in documents for line in document["lines"]}


def main():
    parser = corpus.parser(__doc__)
    parser.add_argument("work", type=lambda path: Path(path).resolve())
    parser.add_argument("step", choices=("prepare", "advance", "score"))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--labels", default=Path(__file__).with_name("verification_labels.tsv"))
    args = parser.parse_args()
    return globals()[args.step](args)


if __name__ == "__main__":
    sys.exit(main())
