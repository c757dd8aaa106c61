"""The labelled candidates, in `labels.tsv`, and their repositories, in `repositories.tsv`.

A row is one thing that one document mentions. It has the place of the first mention, the two
labels, and the evidence about each mention. It has none of the document's text.
"""

import csv
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
STALE = "stale"
UNSURE = "unsure"


def read(name):
    with open(FOLDER / name, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def write(name, rows):
    with open(FOLDER / name, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter="\t", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def is_stale(row):
    """None if a label is unsure, or if only one of the two says stale."""
    labels = [row["first_label"], row["second_label"]]
    if UNSURE in labels or labels.count(STALE) == 1:
        return None
    return STALE in labels


def mentions_of(row):
    """The names of the evidence about each mention. There are none if it is no candidate today."""
    if not row["evidence"]:
        return []
    return [set(mention.split()) - {"-"} for mention in row["evidence"].split("; ")]


def evidence_as_text(mentions):
    return "; ".join(sorted({" ".join(names) or "-" for names in mentions}))
