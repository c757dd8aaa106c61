"""Deletes or moves a file that a note names by its full path, and asks `check --staged`.

The mentions are found here by a plain search, not by memguard. Each repository also loses a file
that no note names, which must report nothing.
"""

import random
import re
import sys
from collections import Counter

import corpus

TRIALS = 6  # in each repository


def stale_after(copy, stores, *change):
    corpus.git(copy, *change)
    findings = corpus.report(copy, "--staged", *stores)["findings"]
    return [
        finding for finding in findings if finding["new"] and finding["rule"].startswith("stale-")
    ]


def mutate(repository):
    chance, tally = random.Random(repository.name), Counter()
    with corpus.copy_of(repository) as copy:
        stores = repository.stores
        notes = {
            path: content.decode(errors="replace")
            for path, content in corpus.markdown_files(copy, stores).items()
        }
        listing = corpus.git(copy, "ls-files", "-z").split("\0")[:-1]
        files = [path for path in listing if not path.startswith(tuple(stores))]
        files = [path for path in files if (copy / path).is_file() and (copy / path).stat().st_size]
        words = {path: set(re.findall(r"(?a)[\w./@+-]*\w", text)) for path, text in notes.items()}
        endings = Counter(
            path.split("/", n)[-1] for path in listing for n in range(path.count("/") + 1)
        )
        named = [
            (path, note)
            for path in files
            for note in notes
            if "/" in path and endings[path] == 1 and path in words[note]
        ]
        for number, (path, note) in enumerate(chance.sample(named, min(TRIALS, len(named)))):
            moved = f"moved-{number}.{path.rpartition('.')[2].replace('/', '-')}"
            change = ("mv", path, moved) if number % 2 else ("rm", "--quiet", path)
            found = stale_after(copy, stores, *change)
            is_reported = any(
                finding["path"] == note and finding["rule"] == "stale-path" for finding in found
            )
            tally["named"] += 1
            tally["reported"] += is_reported
            if not is_reported:
                print(f"{repository.name}: {change[0]} {path} is not reported in {note}")
            corpus.git(copy, "reset", "--quiet", "--", path, moved)
            corpus.git(copy, "checkout", "--", path)
            (copy / moved).unlink(missing_ok=True)
        text = "\n".join(notes.values())
        siblings = Counter(path.rpartition("/")[0] for path in listing)
        unnamed = [
            path
            for path in files
            if path.rpartition("/")[2].partition(".")[0] not in text
            and siblings[path.rpartition("/")[0]] > 1
        ]
        for path in chance.sample(unnamed, min(1, len(unnamed))):
            found = stale_after(copy, stores, "rm", "--quiet", path)
            tally["unnamed"] += 1
            for finding in found:  # a note may well name a function of that file
                tally[f"unnamed, but {finding['rule']}"] += 1
    return tally


def main():
    tally = sum(
        corpus.each(mutate, corpus.with_memory(corpus.parser(__doc__).parse_args())), Counter()
    )
    share = tally["reported"] / tally["named"]
    print(f"{share:.1%} reported", dict(tally))
    return share < 0.99 or tally["unnamed, but stale-path"] > 0


if __name__ == "__main__":
    sys.exit(main())
