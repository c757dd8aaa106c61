"""Times the three hooks together on real commits, in multiples of `python -c pass`.

Before each commit, a full check runs two commits earlier, and the check hook on the commit between.
So the cache is as warm as daily use leaves it, and has not seen the commit, which is timed once.
"""

import statistics
import sys

import corpus
import replay
import timing


def multiples(bench, repository, count):
    with replay.scratch_clone(repository) as clone:
        for commit in replay.sample(clone, repository.stores, count):
            replay.check_out(clone, f"{commit}~2")
            bench.once(timing.Job([bench.memguard, "check", "--auto"], clone))
            replay.stage(clone, f"{commit}^")
            bench.once(bench.hook("check", clone))
            replay.stage(clone, commit)
            seconds = [bench.once(bench.hook(name, clone)) for name in ("format", "index", "check")]
            empty = statistics.median(bench.once(bench.empty_python) for _ in range(7))
            parts = " + ".join(f"{part:.2f}" for part in seconds)
            print(f"{repository.name} {commit[:7]}: {parts} s = {sum(seconds) / empty:.0f}")
            yield sum(seconds) / empty


def main():
    args = replay.add_options(timing.add_options(corpus.parser(__doc__)), commits=6).parse_args()
    bench = timing.Bench(args)
    figures = []
    for repository in replay.with_most_history(args):
        figures += multiples(bench, repository, args.commits)
    print(f"{len(figures)} commits; the median: {statistics.median(figures):.0f}")
    percentiles = statistics.quantiles(figures, n=100, method="inclusive")
    bench.judge("the 95th percentile:", percentiles[94], 60)
    bench.judge("the worst:", max(figures), 120)
    return bench.has_missed


if __name__ == "__main__":
    sys.exit(main())
