"""Compares the budget and the wiring with recordings of the client: loader.py SHARED"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

WIRINGS = {"no": "none", "cut": "auto", "whole": "import"}


def describe_store(files):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve()
        subprocess.run(["git", "init", "--quiet", root], check=True)
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(text.replace("{REPO}", str(root)).encode())
        command = [sys.executable, "-m", "memguard", "check", "--format", "json"]
        return json.loads(subprocess.run(command, cwd=root, capture_output=True).stdout)["stores"][
            0
        ]


def cut(case):
    store = ".claude/memory" if case["loader"] == "auto" else ".claude/agent-memory/helper"
    index = describe_store({f"{store}/MEMORY.md": case["text"]})["index"]
    return index["first_lost_entry_line"], case["first_lost_entry_line"]


def wiring(case):
    files = {".claude/memory/MEMORY.md": "- A fact\n" * 210, **case["files"]}
    return describe_store(files)["wiring"], WIRINGS[case["loaded"]]


def main(shared):
    wrong = 0
    for name, compare in (("vectors", cut), ("wiring", wiring)):
        lines = Path(shared, "loader", f"{name}.jsonl").read_bytes().splitlines()
        results = {case["name"]: compare(case) for case in map(json.loads, lines)}
        misses = {case: pair for case, pair in results.items() if pair[0] != pair[1]}
        print(f"{name}: {len(results) - len(misses)} of {len(results)} agree", misses or "")
        wrong += len(misses)
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
