"""Precision of stale-symbol and stale-command, by the model-labelled findings in names.tsv."""

import csv
import sys
from collections import Counter
from pathlib import Path

import corpus


def main():
    repositories = corpus.with_memory(corpus.parser(__doc__).parse_args())
    with open(Path(__file__).with_name("names.tsv"), encoding="utf-8") as file:
        labels = {tuple(row[:4]): row[4] for row in csv.reader(file, delimiter="\t")}
    reports = corpus.each(lambda one: corpus.report(one.clone, *one.stores), repositories)
    tally = Counter()
    for repository, report in zip(repositories, reports, strict=True):
        for finding in report["findings"]:
            if finding["rule"] in ("stale-symbol", "stale-command"):
                place = (
                    repository.name,
                    finding["path"],
                    str(finding["line"]),
                    str(finding["column"]),
                )
                tally[labels.get(place, "unlabelled")] += 1
                if place not in labels:
                    print("counted as wrong until it has a label:", *place, sep="\t")
    precision = tally["stale"] / tally.total()
    print(f"precision {precision:.3f}", dict(tally))
    return precision < 0.85


if __name__ == "__main__":
    sys.exit(main())
