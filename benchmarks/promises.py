"""On each repository of the corpus: check finds its stores, and the fixers keep their promises."""

import difflib
import random
import re
import sys
from collections import Counter
from pathlib import Path

import corpus

# Each runs on what the one before has left.
COMMANDS = (("fix",), ("fix", "--fold"), ("index", "--rebuild"))
REFUSAL = re.compile(r": left alone, as (?!it is prose)")


def words(content):
    return Counter(re.findall(r"[^\W_]+", content.decode(errors="replace")))


def discovery_faults(repository):
    done = corpus.memguard(repository.clone, "check")
    found = set()
    if "no memory directory found" not in done.stderr:
        found = {store["path"] for store in corpus.report(repository.clone)["stores"]}
    if found and not repository.stores:
        return ["a store was found in a look-alike"]
    for store in sorted(found - set(repository.stores)):
        print(f"{repository.name}: also found {store}")
    return [f"{store} was not found" for store in repository.stores if store not in found]


def fixer_faults(repository, edits, totals):
    """Runs each command twice. Adds each file that it edits to `edits`, as a name and a diff."""
    faults, stores = [], repository.stores
    with corpus.copy_of(repository) as copy:
        findings = corpus.report(copy, *stores)["findings"]
        for command in COMMANDS:
            name = " ".join(command)
            before = corpus.markdown_files(copy, stores)
            done = corpus.memguard(copy, *command, *stores)
            if done.returncode not in (0, 1):
                return [f"{name} could not run: {done.stderr}"]
            after = corpus.markdown_files(copy, stores)
            changed = [path for path in sorted(after) if after[path] != before.get(path)]
            for path in changed:
                edits.append((f"{repository.name}: {name}", diff(path, before, after)))
            totals.append(Counter({f"files edited by {name}": len(changed)}))
            totals.append(Counter(refusals=len(REFUSAL.findall(done.stdout))))
            if changed:
                corpus.memguard(copy, *command, *stores)
                if corpus.markdown_files(copy, stores) != after:
                    faults.append(f"a second {name} wrote")
            if lost := lost_words(before, after, changed, done.stdout):
                faults.append(f"{name} lost {sorted(lost)}")
            if command == ("fix",):
                faults += fixing_faults(findings, corpus.report(copy, *stores)["findings"])
    fixable = [finding for finding in findings if finding["fixable"]]
    totals.append(Counter(findings=len(findings), fixable=len(fixable)))
    return faults


def lost_words(before, after, changed, printed):
    """Text may go only where the fix prints it, or to another file that it edits."""
    old = words(b"\n".join(before.get(path, b"") for path in changed))
    new = words(b"\n".join(after[path] for path in changed))
    return (old - new).keys() - words(printed.encode()).keys()


def fixing_faults(findings, left):
    """What `check` called fixable must be just what `fix` fixed."""

    def places(some):
        return Counter((finding["rule"], finding["path"]) for finding in some)

    promised = places(finding for finding in findings if finding["fixable"])
    still_fixable = places(finding for finding in left if finding["fixable"])
    faults = [f"not fixed: {place}" for place in promised - (places(findings) - places(left))]
    return faults + [f"still fixable: {place}" for place in still_fixable]


def diff(path, before, after):
    old = before.get(path, b"").decode(errors="replace").splitlines(keepends=True)
    new = after[path].decode(errors="replace").splitlines(keepends=True)
    return "".join(difflib.unified_diff(old, new, path, path))


def write_sample(folder, edits, size, seed):
    folder.mkdir(parents=True, exist_ok=True)
    sample = random.Random(seed).sample(sorted(edits), min(size, len(edits)))
    for number, (name, patch) in enumerate(sample, 1):
        (folder / f"{number:03}.diff").write_text(f"{name}\n{patch}", encoding="utf-8")


def main():
    parser = corpus.parser(__doc__)
    parser.add_argument("--diffs", type=Path, help="a folder for a sample of the edits, as diffs")
    parser.add_argument("--sample", type=int, default=100, help="how many; an edit is one file's")
    parser.add_argument("--seed", type=int, default=1)
    args, edits, totals = parser.parse_args(), [], []

    def faults_of(repository):
        faults = discovery_faults(repository)
        if repository.stores:
            faults += fixer_faults(repository, edits, totals)
        return [f"{repository.name}: {fault}" for fault in faults]

    results = corpus.each(faults_of, corpus.repositories(args))
    faults = [fault for found in results for fault in found]
    if args.diffs:
        write_sample(args.diffs, edits, args.sample, args.seed)
    print(*faults, sep="\n")
    print(f"{len(results)} repositories, {len(faults)} faults,", dict(sum(totals, Counter())))
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
