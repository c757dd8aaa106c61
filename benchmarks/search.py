"""Asks `memguard search` paraphrased questions, and counts how often it finds the note meant.

The questions are model-written. One without a note has no answer in its repository.
"""

import csv
import json
import subprocess
import sys
from pathlib import Path

import corpus

QUESTIONS = Path(__file__).with_name("search_questions.tsv")


def ask(program, clone, question):
    command = [*program, "search", "--format", "json", question]
    return json.loads(subprocess.run(command, cwd=clone, capture_output=True, check=True).stdout)


def main():
    parser = corpus.parser(__doc__)
    parser.add_argument("--half", choices=("tuning", "held-out"), default="tuning")
    parser.add_argument("--program", help="another memguard, to compare with")
    args = parser.parse_args()
    program = [args.program] if args.program else [sys.executable, "-I", "-m", "memguard"]
    clones = {repository.name: repository.clone for repository in corpus.repositories(args)}
    with open(QUESTIONS, encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))

    ranks = []
    called_weak = {"answerable": [], "unanswerable": []}
    for row in rows:
        if row["half"] != args.half or row["repository"] not in clones:
            continue
        answer = ask(program, clones[row["repository"]], row["question"])
        paths = [result["path"] for result in answer["results"]]
        is_weak = not answer.get("matches_well", bool(paths))
        called_weak["answerable" if row["note"] else "unanswerable"].append(is_weak)
        if row["note"] in paths:
            ranks.append(paths.index(row["note"]) + 1)

    for top in (1, 3, 10):
        found = len([rank for rank in ranks if rank <= top])
        print(f"in the top {top}: {found} of {len(called_weak['answerable'])}")
    for kind, verdicts in called_weak.items():
        print(
            f"{kind}, and told that nothing matches well: {verdicts.count(True)} of {len(verdicts)}"
        )


if __name__ == "__main__":
    main()
