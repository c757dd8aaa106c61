"""Holds that cost follows the change in a large repository, and that memory stays bounded."""

import argparse
import json
import subprocess
import sys

import corpus
import generated
import timing

LARGE = {"notes": 200, "files": 40_000, "commits": 20_000, "stale": 20}
HUGE = {"notes": 200, "files": 100_000, "commits": 50_000, "stale": 20}


def staging(bench, root, name, files):
    """`check --staged` with a git index of its own, so that the changes can take turns."""
    variables = {"GIT_INDEX_FILE": str(root / ".git" / f"index-{name}")}
    (root / variables["GIT_INDEX_FILE"]).write_bytes((root / ".git/index").read_bytes())
    for path, text in files.items():
        if text is None:
            command = ["git", "update-index", "--force-remove", path]
        else:
            store = ["git", "hash-object", "-w", "--stdin"]
            blob = subprocess.check_output(store, cwd=root, input=text, text=True).strip()
            command = ["git", "update-index", "--add", "--cacheinfo", f"100644,{blob},{path}"]
        timing.output_of(timing.Job(command, root, b"", variables))
    return timing.Job([bench.memguard, "check", "--staged"], root, b"", variables)


def cost_follows_the_change(bench, size, runs):
    root = bench.project(**size)
    stale_note = next((root / generated.STORE).glob("*-0.md"))
    note_path = stale_note.relative_to(root).as_posix()
    unnamed, named = size["notes"] + 1, size["notes"] - 1
    edited_source = {generated.source_path(unnamed): generated.source_file(unnamed, version=-1)}
    no_concern = staging(bench, root, "source", edited_source)
    reading = {
        "hook_event_name": "PostToolUse",
        "tool_name": "Read",
        "tool_input": {"file_path": note_path},
    }
    edited_note = stale_note.read_text() + "\nIt runs at night.\n"
    jobs = {
        "an edited note that is stale": staging(bench, root, "note", {note_path: edited_note}),
        "an edited README": staging(bench, root, "readme", {"README.md": "# Shop\n\nIt sells.\n"}),
        "a deleted file that a note names": staging(
            bench, root, "deletion", {generated.source_path(named): None}
        ),
        "the agent's hook on reading a stale note": timing.Job(
            [bench.memguard, "hook"], root, json.dumps(reading).encode()
        ),
    }
    bench.once(timing.Job([bench.memguard, "check"], root))
    warns = ["stale-path" in timing.output_of(job) for job in (no_concern, *jobs.values())]
    assert warns == [False, False, False, True, True]
    baseline, *times = bench.best(runs, no_concern, *jobs.values())
    for work, seconds in zip(jobs, times, strict=True):
        bench.compare(f"{work}, against a commit that concerns no note", seconds, baseline, 3)


def memory(bench, size):
    root = bench.project(**size)
    check = timing.Job([bench.memguard, "check"], root)
    bench.judge("megabytes for a full check with no cache:", timing.peak_megabytes(check), 300)
    bench.judge("megabytes for a full check with the cache:", timing.peak_megabytes(check), 300)
    corpus.git(root, "rm", "--quiet", generated.source_path(size["notes"] - 1))
    staged = timing.Job([bench.memguard, "check", "--staged", "--format", "json"], root)
    bench.judge("megabytes for both sides of a commit:", timing.peak_megabytes(staged), 300)


def scaled(size, share):
    return size | {what: round(size[what] * share) for what in ("files", "commits")}


def main():
    parser = timing.add_options(argparse.ArgumentParser(description=__doc__))
    parser.add_argument("--only", choices=["time", "memory"])
    parser.add_argument("--scale", type=float, default=1, help="multiplies files and commits")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    bench = timing.Bench(args)
    if args.only != "memory":
        cost_follows_the_change(bench, scaled(LARGE, args.scale), args.runs)
    if args.only != "time":
        memory(bench, scaled(HUGE, args.scale))
    return bench.has_missed


if __name__ == "__main__":
    sys.exit(main())
