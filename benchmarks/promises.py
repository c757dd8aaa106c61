"""On each repository of the corpus: check finds its stores, and fix keeps its promises."""

import re
import sys
from collections import Counter
from pathlib import Path

import corpus


def words(content):
    return Counter(re.findall(r"[^\W_]+", content.decode(errors="replace")))


def discovery_faults(repository):
    done = corpus.memguard(repository.clone, "check")
    if not repository.stores:
        is_right = done.returncode == 2 and "no memory directory found" in done.stderr
        return [] if is_right else ["a store was found in a look-alike"]
    found = set()
    if "no memory directory found" not in done.stderr:
        found = {store["path"] for store in corpus.report(repository.clone)["stores"]}
    for store in sorted(found - set(repository.stores)):
        print(f"{repository.name}: also found {store}")
    return [f"{store} was not found" for store in repository.stores if store not in found]


def fix_faults(repository, diffs, totals):
    with corpus.copy_of(repository) as copy:
        stores = repository.stores
        before, findings = corpus.markdown_files(copy, stores), corpus.report(copy, *stores)
        done = corpus.memguard(copy, "fix", *stores)
        if done.returncode not in (0, 1):
            return [f"fix could not run: {done.stderr}"]
        after, left = corpus.markdown_files(copy, stores), corpus.report(copy, *stores)
        if diffs:
            patch = corpus.git(copy, "diff", "--unified=1", "--", *stores)
            (diffs / f"{repository.clone.name}.diff").write_text(patch, encoding="utf-8")
        corpus.memguard(copy, "fix", *stores)
        faults = [] if corpus.markdown_files(copy, stores) == after else ["a second fix wrote"]
    for path, content in before.items():
        # Text may go only where the fix prints it.
        said = "".join(re.findall(rf"(?m)^{re.escape(path)}: .*\n", done.stdout))
        if lost := (words(content) - words(after[path])).keys() - words(said.encode()).keys():
            faults.append(f"{path} lost {sorted(lost)}")
    fixable = sum(finding["fixable"] for finding in findings["findings"])
    counts = [Counter((f["rule"], f["path"]) for f in one["findings"]) for one in (findings, left)]
    mendable = Counter((f["rule"], f["path"]) for f in findings["findings"] if f["fixable"])
    faults += [f"not mended: {key}" for key in mendable - (counts[0] - counts[1])]
    faults += [f"still fixable: {f['rule']} {f['path']}" for f in left["findings"] if f["fixable"]]
    changed = sum(after[path] != before.get(path) for path in after)
    totals.append(Counter(findings=len(findings["findings"]), mended=fixable, files=changed))
    return faults


def main():
    parser = corpus.parser(__doc__)
    parser.add_argument("--diffs", type=Path, help="a folder for each repository's diff")
    args, totals = parser.parse_args(), []

    def faults_of(repository):
        fixing = fix_faults(repository, args.diffs, totals) if repository.stores else []
        return [f"{repository.name}: {fault}" for fault in discovery_faults(repository) + fixing]

    results = corpus.each(faults_of, corpus.repositories(args))
    faults = [fault for found in results for fault in found]
    print(*faults, sep="\n")
    print(f"{len(results)} repositories, {len(faults)} faults,", dict(sum(totals, Counter())))
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
