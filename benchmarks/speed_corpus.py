"""Times a full check beside docrot, summed over the corpus, with no cache and with it."""

import sys

import corpus
import replay
import timing


def main():
    parser = timing.add_options(corpus.parser(__doc__))
    parser.add_argument("--every", type=int, default=1, help="take every Nth repository")
    args = parser.parse_args()
    bench = timing.Bench(args)
    docrot = bench.docrot()
    rows = []
    for repository in corpus.with_memory(args)[:: args.every]:
        with replay.scratch_clone(repository) as clone:
            check = timing.Job([bench.memguard, "check"], clone)
            theirs = timing.Job([*docrot, *repository.stores], clone)
            rows.append([bench.once(job) for job in (check, check, theirs)])
        print("{}: {:.2f} s, then {:.2f} s; docrot {:.2f} s".format(repository.name, *rows[-1]))
    cold, warm, theirs = map(sum, zip(*rows, strict=True))
    bench.compare("check with no cache, against docrot", cold, theirs, 0.5)
    bench.compare("check with the cache, against docrot", warm, theirs, 0.25)
    return bench.has_missed


if __name__ == "__main__":
    sys.exit(main())
