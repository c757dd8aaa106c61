"""Measures the peak memory of a check in an invented repository with a long history."""

import argparse
import sys

import corpus
import generated
import timing

SIZE = {"notes": 200, "files": 100_000, "commits": 50_000, "stale": 20}
MOST_MEGABYTES = 253


def main():
    bench = timing.Bench(
        timing.add_options(argparse.ArgumentParser(description=__doc__)).parse_args()
    )
    root = bench.project(**SIZE)

    def measure(work, *flags):
        job = timing.Job([bench.memguard, "check", *flags], root)
        bench.judge(f"megabytes for {work}:", timing.peak_megabytes(job), MOST_MEGABYTES)

    measure("a full check with no cache")
    measure("a full check with the cache")
    corpus.git(root, "rm", "--quiet", generated.source_path(SIZE["notes"] - 1))
    measure("both sides of a commit", "--staged", "--format", "json")
    return bench.has_missed


if __name__ == "__main__":
    sys.exit(main())
