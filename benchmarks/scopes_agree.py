"""Holds `check --staged` to two full checks, on real commits.

The scoped runs share a cache that grows from commit to commit. The full checks have their own.
"""

import sys

import corpus
import replay
import timing

sys.path.append(str(timing.PROJECT))

from tests.engine.outputs import faults, new_in, places_in_json, places_in_text


def compare(repository, count):
    """For each commit, how many findings are new, and on what the three ways disagree."""
    results = []
    with replay.scratch_clone(repository) as scoped, replay.scratch_clone(repository) as full:
        for commit in replay.sample(scoped, repository.stores, count):
            replay.check_out(full, f"{commit}^")
            try:
                before = faults(corpus.report(full)["findings"])
            except RuntimeError:  # Its author had not made the index yet.
                continue
            replay.stage(full, commit)
            subtracted = faults(corpus.report(full)["findings"]) - before
            replay.stage(scoped, commit)
            text = places_in_text(corpus.memguard(scoped, "check", "--staged", "--verbose").stdout)
            new = new_in(corpus.report(scoped, "--staged"))
            differences = {
                "in the text and not in JSON": text - places_in_json(new),
                "in JSON and not in the text": places_in_json(new) - text,
                "scoped and not by subtraction": faults(new) - subtracted,
                "by subtraction and not scoped": subtracted - faults(new),
            }
            for label, difference in differences.items():
                for fault in difference:
                    print(f"{repository.name} {commit[:7]}: {label}: {' '.join(fault)}", flush=True)
            print(f"{repository.name} {commit[:7]}: {len(new)} new", flush=True)
            results.append((len(new), any(differences.values())))
    return results


def main():
    args = replay.add_options(corpus.parser(__doc__), commits=4).parse_args()
    repositories = replay.with_most_history(args)
    results = []
    for found in corpus.each(lambda repository: compare(repository, args.commits), repositories):
        results += found
    disagreements = [commit for commit in results if commit[1]]
    new_findings = sum(count for count, _ in results)
    print(f"{len(results)} commits, {new_findings} new findings; {len(disagreements)} disagree")
    return bool(disagreements)


if __name__ == "__main__":
    sys.exit(main())
