"""Fits the classifier's weights to `labels.tsv`, and cross-validates them by repository.

The repositories that `repositories.tsv` marks as held out take no part, and are only scored.
"""

import argparse
import zlib
from collections import Counter

import labels
import numpy

from memguard.stale.classifier import Weights, load_weights, weigh

FOLDS = 8
POINTS_PER_LOGIT = 10
POINTS_NEEDED = 2
RULES_OUT = ["called_gone"]
NAMES = list(load_weights().points)  # Give a new piece of evidence 0 points in weights.toml.
SHRINKAGE = 1.5
# A repository with more rows than this counts for less, so that no single one sets the weights.
FULL_SHARE = 15


def shares_of(rows):
    sizes = Counter(row["repo"] for row in rows)
    return [min(1, (FULL_SHARE / sizes[row["repo"]]) ** 0.5) for row in rows]


def fit(rows, names=NAMES, rules_out=RULES_OUT):
    """Logistic regression by Newton's method. A row's mentions share its label and its weight."""
    inputs, targets, shares = [], [], []
    for row, share in zip(rows, shares_of(rows), strict=True):
        mentions = [found for found in labels.mentions_of(row) if found.isdisjoint(rules_out)]
        for mention in mentions:
            inputs.append([True, *(name in mention for name in names)])
            targets.append(labels.is_stale(row))
            shares.append(share / len(mentions))
    inputs, targets, shares = (numpy.array(column, float) for column in (inputs, targets, shares))
    penalty = numpy.diag([0.0] + [SHRINKAGE for _ in names])
    logits = numpy.zeros(len(names) + 1)
    for _ in range(8):
        chances = 1 / (1 + numpy.exp(-inputs @ logits))
        slope = inputs.T @ (shares * (chances - targets)) + penalty @ logits
        curvature = (inputs.T * (shares * chances * (1 - chances))) @ inputs + penalty
        logits -= numpy.linalg.solve(curvature, slope)
    start, *points = (round(logit * POINTS_PER_LOGIT) for logit in logits.tolist())
    unused = {name: 0 for name in [*NAMES, *RULES_OUT] if name not in rules_out}
    return Weights(start, POINTS_NEEDED, rules_out, unused | dict(zip(names, points, strict=True)))


def cross_validated(rows, names=NAMES, rules_out=RULES_OUT):
    """Each row, with the weights that were fitted without its repository."""
    fold_of = {row["repo"]: zlib.crc32(row["repo"].encode()) % FOLDS for row in rows}
    weights = [
        fit([row for row in rows if fold_of[row["repo"]] != fold], names, rules_out)
        for fold in range(FOLDS)
    ]
    return [(row, weights[fold_of[row["repo"]]]) for row in rows]


def verdicts_of(row, weights):
    return {weigh(mention, weights) for mention in labels.mentions_of(row)} - {None}


def log_loss(classified):
    """How far the points of each row's best mention are from its label. Lower is better."""
    losses = []
    for row, weights in classified:
        totals = [
            weights.start + sum(weights.points[name] for name in mention)
            for mention in labels.mentions_of(row)
            if mention.isdisjoint(weights.rules_out)
        ]
        logit = max(totals, default=-3 * POINTS_PER_LOGIT) / POINTS_PER_LOGIT
        losses.append(numpy.log1p(numpy.exp(-logit if labels.is_stale(row) else logit)))
    return numpy.average(losses, weights=shares_of([row for row, _ in classified]))


def sure_ones(classified):
    return [
        labels.is_stale(row) for row, weights in classified if "sure" in verdicts_of(row, weights)
    ]


def likely_ones(classified):
    return [
        labels.is_stale(row)
        for row, weights in classified
        if verdicts_of(row, weights) == {"likely"}
    ]


def report(title, classified):
    print(title)
    for group in ("paths in stores", "paths in other files", "symbols and commands"):
        own = [(row, weights) for row, weights in classified if group_of(row) == group]
        sure, likely = sure_ones(own), likely_ones(own)
        stale = sum(labels.is_stale(row) for row, _ in own)
        print(
            f"  {group}: precision {numpy.mean(sure + likely):.2f}, "
            f"recall {sum(sure + likely) / stale:.2f} ({len(own)} candidates, {stale} stale); "
            f"sure {sum(sure)} of {len(sure)}, likely {sum(likely)} of {len(likely)}"
        )


def report_disputed(classified, disputed, weights):
    """The lowest that precision can be: each finding whose labels disagree counts as wrong."""
    right_or_not = sure_ones(classified) + likely_ones(classified)
    doubtful = [row for row in disputed if verdicts_of(row, weights)]
    lowest = sum(right_or_not) / (len(right_or_not) + len(doubtful))
    print(
        f"  all kinds: precision {numpy.mean(right_or_not):.2f}, or {lowest:.2f} with disputed rows"
    )


def group_of(row):
    if row["rule"] != "stale-path":
        return "symbols and commands"
    return "paths in stores" if row["kind"] == "store" else "paths in other files"


def report_worth(rows):
    """A piece of evidence earns its place by a higher loss, or worse sure findings, without it."""
    whole = cross_validated(rows)
    print("Without each piece: the change in loss, and in the precision of sure findings")
    for name in [*NAMES, *RULES_OUT]:
        names = [other for other in NAMES if other != name]
        without = cross_validated(rows, names, [other for other in RULES_OUT if other != name])
        loss = log_loss(without) - log_loss(whole)
        precision = numpy.mean(sure_ones(without)) - numpy.mean(sure_ones(whole))
        print(f"  {name:30} {loss:+.4f} {precision:+.3f}")


def as_toml(weights):
    lines = [
        "# Written by benchmarks/classifier/fit.py. classifier.py says what each name means.",
        f"start = {weights.start}",
        f"needed = {weights.needed}",
        f"rules_out = {weights.rules_out}".replace("'", '"'),
        "",
        "[points]",
        *(f"{name} = {points}" for name, points in weights.points.items()),
    ]
    return "\n".join(lines) + "\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights", action="store_true", help="print weights.toml, and no figures")
    parser.add_argument("--worth", action="store_true", help="try without each piece of evidence")
    parser.add_argument("--held-out", action="store_true", help="score the held-out repositories")
    args = parser.parse_args()
    held_out = {row["repo"] for row in labels.read("repositories.tsv") if row["set"] == "held-out"}
    agreed = [row for row in labels.read("labels.tsv") if labels.is_stale(row) is not None]
    rows = [row for row in agreed if row["repo"] not in held_out]
    weights = fit(rows)
    if args.weights:
        print(as_toml(weights), end="")
        return
    classified = cross_validated(rows)
    report("Cross-validated", classified)
    disputed = [row for row in labels.read("labels.tsv") if labels.is_stale(row) is None]
    report_disputed(classified, [row for row in disputed if row["repo"] not in held_out], weights)
    if args.held_out:
        report("Held out", [(row, weights) for row in agreed if row["repo"] in held_out])
    if args.worth:
        report_worth(rows)


if __name__ == "__main__":
    main()
