"""Runs `check` with no argument on both corpora, and shows what `fix` would do outside a store."""

import csv
import json
import re
import tempfile
from collections import Counter
from pathlib import Path

import corpus

RULES_ABOUT_CONTENT = re.compile(
    r"stale-.*|dead-link|unknown-path|secret|hidden-text|conflict-marker|private-detail"
    r"|unreadable|instructions-cut|rule-not-loaded|stray-markup|ignore-unused|skill-not-loaded"
)


def wide_repositories(args):
    with open(args.shared / "corpus/wide/repos.tsv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return [
        corpus.Repository(
            row["repo"],
            (args.wide / row["repo"].replace("/", "+")).resolve(),
            row["memory_dirs"].split(","),
            int(row["commits"]),
        )
        for row in rows
        if args.only in row["repo"]
    ]


def report_of(repository):
    """A look-alike may have no memory at all."""
    try:
        return corpus.report(repository.clone)
    except RuntimeError as error:
        if repository.stores or "no memory directory" not in str(error):
            raise
        return {"stores": [], "files": [], "findings": []}


def examine(repository):
    """A repository's counts, its faults, its findings outside stores, and the diff of `fix`."""
    report = report_of(repository)
    files = {file["path"] for file in report["files"]}
    found = files | {store["path"] for store in report["stores"]}
    findings = [finding for finding in report["findings"] if finding["path"] in files]
    counts = Counter(f"findings: {finding['rule']}" for finding in findings)
    counts.update(f"files: {file['kind']}" for file in report["files"])
    counts.update({"repositories": 1, "listed places": len(repository.stores)})

    faults = [
        f"{place} is not found"
        for place in repository.stores
        if not any(place == "." or f"{path}/".startswith(f"{place}/") for path in found)
    ]
    for finding in findings:
        if finding["severity"] == "error" or not RULES_ABOUT_CONTENT.fullmatch(finding["rule"]):
            faults.append(f"{finding['path']} has the {finding['severity']} {finding['rule']}")
    diff = ""
    if files and (not report["stores"] or any(finding["fixable"] for finding in findings)):
        only_these = sorted(files) if report["stores"] else []
        done = corpus.memguard(repository.clone, "fix", "--diff", *only_these)
        diff = done.stdout
        if done.returncode not in (0, 1) or "\n--- /dev/null" in f"\n{diff}":
            faults.append(f"fix fails, or adds a file: {done.stderr}")
    counts["files that fix edits"] = len(re.findall(r"(?m)^\+\+\+ b/", diff))
    counts["faults"] = len(faults)
    return counts, faults, findings, diff


def agrees_with_codex(case):
    """Whether `codex_bytes` is what the real Codex read of the files that lead to its folder."""
    with tempfile.TemporaryDirectory() as folder:
        corpus.git(folder, "init", "--quiet")
        for path, content in case["files"].items():
            text = content if isinstance(content, str) else content["line"] * content["times"]
            Path(folder, path).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, path).write_bytes(text.encode())
        for path, target in case.get("symlinks", {}).items():
            Path(folder, path).symlink_to(target)
        ours = {file["path"]: file["codex_bytes"] for file in corpus.report(folder)["files"]}
    return all(
        (ours.get(path) or 0) == loaded_bytes
        for path, loaded_bytes in case["loaded_bytes"].items()
        if Path(case["cwd"]).is_relative_to(Path(path).parent)
    )


def main():
    parser = corpus.parser(__doc__)
    parser.add_argument("wide", type=Path, help="the work trees of corpus/wide/repos.tsv")
    parser.add_argument("--details", type=Path, help="a folder for each one's findings and edits")
    args = parser.parse_args()
    recordings = (args.shared / "loader/codex.jsonl").read_text(encoding="utf-8").splitlines()
    agreeing = list(filter(agrees_with_codex, map(json.loads, recordings)))
    print(f"{len(agreeing)} of {len(recordings)} recordings of Codex agree")
    total = Counter()
    for repository in [*wide_repositories(args), *corpus.repositories(args)]:
        counts, faults, findings, diff = examine(repository)
        total += counts
        for fault in faults:
            print(f"{repository.name}: {fault}", flush=True)
        if args.details:
            lines = [f"{f['rule']} {f['path']}:{f['line']} {f['message']}\n" for f in findings]
            args.details.mkdir(parents=True, exist_ok=True)
            (args.details / f"{repository.clone.name}.txt").write_text("".join(lines))
            (args.details / f"{repository.clone.name}.diff").write_text(diff)
    for name, count in sorted(total.items()):
        print(f"{count:7,} {name}")
    print(f"{total['faults']} faults")


if __name__ == "__main__":
    main()
