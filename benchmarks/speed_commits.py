"""Times the commit hook on real commits, in multiples of `python -c pass`.

Before each commit, a full check runs some commits earlier. So the cache is behind, as after a pull,
and has not seen the commit, which is timed once. One repository is invented: it has 600 notes in
the stores of twelve subagents, and 200 skills.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys

import corpus
import generated
import replay
import timing


def subagents_repository(bench):
    root = bench.work / "subagents"
    shutil.rmtree(root, ignore_errors=True)
    generated.subagents_project(root, agents=12, notes=50, skills=200, files=2000, commits=60)
    return corpus.Repository("invented", root, [generated.SUBAGENT_STORES], 60)


def with_most_stores(args, count=3):
    repositories = [found for found in corpus.with_memory(args) if found.clone.exists()]
    return sorted(repositories, key=lambda found: len(found.stores), reverse=True)[:count]


def whole_commit(bench, clone):
    """A `git commit` whose pre-commit has only memguard's hook."""
    hook = {"id": "memguard", "name": "memguard", "language": "system", "always_run": True}
    hook |= {"entry": f"{bench.memguard} pre-commit", "pass_filenames": False}
    config = clone / ".git/hooks.yaml"
    config.write_text(json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]}))
    variables = {"PRE_COMMIT_HOME": str(bench.work / "pre-commit")}
    install = [bench.programs / "python", "-m", "pre_commit", "install", "--config", config]
    subprocess.run(install, cwd=clone, env=os.environ | variables, check=True, capture_output=True)
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    command = ["git", *identity, "-c", "gc.auto=0", "commit", "--quiet", "--message=Change"]
    return timing.Job(command, clone, b"", variables, sign=b"memguard....")


def can_be_committed(clone):
    """The corpus lacks its largest files, and git commits no tree without them."""
    return subprocess.run(["git", "write-tree"], cwd=clone, capture_output=True).returncode == 0


def multiples(bench, repository, args):
    with replay.scratch_clone(repository) as clone:
        job = whole_commit(bench, clone) if args.whole else bench.hook("pre-commit", clone)
        for commit in replay.sample(clone, repository.stores, args.commits):
            earlier = corpus.git(clone, "rev-list", "--first-parent", f"-{args.behind + 2}", commit)
            replay.check_out(clone, earlier.split()[-1])
            timing.delete_cache(clone)
            bench.once(timing.Job([bench.memguard, "check", "--auto"], clone))
            replay.stage(clone, commit)
            if args.whole and not can_be_committed(clone):
                continue
            seconds = bench.once(job)
            empty = statistics.median(bench.once(bench.empty_python) for _ in range(7))
            print(f"{repository.name} {commit[:7]}: {seconds:.2f} s = {seconds / empty:.0f}")
            yield seconds / empty


def main():
    parser = replay.add_options(timing.add_options(corpus.parser(__doc__)), commits=6)
    parser.add_argument("--behind", type=int, default=3, help="commits that the cache has not seen")
    parser.add_argument("--whole", action="store_true", help="time `git commit` with pre-commit")
    args = parser.parse_args()
    bench = timing.Bench(args)
    real = replay.with_most_history(args)
    real += [found for found in with_most_stores(args) if found not in real]
    figures = []
    for repository in [*real, subagents_repository(bench)]:
        figures += multiples(bench, repository, args)
    median, worst = statistics.median(figures), max(figures)
    slow = statistics.quantiles(figures, n=100, method="inclusive")[94]
    if args.whole:
        print(f"{len(figures)} commits: median {median:.0f}, 95th {slow:.0f}, worst {worst:.0f}")
        return False
    bench.judge(f"{len(figures)} commits; the median:", median, 25)
    bench.judge("the 95th percentile:", slow, 60)
    bench.judge("the worst:", worst, 120)
    return bench.has_missed


if __name__ == "__main__":
    sys.exit(main())
