"""Times the hooks when they have nothing to do, a full check, its growth, and the Action's install.

The repository is invented, and of a usual size.
"""

import argparse
import json
import subprocess
import sys
import tempfile

import corpus
import generated
import timing

SIZE = {"notes": 340, "files": 5000, "commits": 500, "stale": 20}


def idle_hooks(bench):
    shop = bench.project(**SIZE)
    (shop / generated.source_path(100)).write_text(generated.source_file(100, version=9999))
    corpus.git(shop, "add", "--all")
    for name in ("pre-commit", "format", "index", "check"):
        times = bench.best(10, bench.hook(name, shop), bench.empty_python)
        bench.compare(f"the {name} hook, against python -c pass", *times, 12)
    agent_hook(bench, shop)


def agent_hook(bench, shop):
    def job(event, **fields):
        call = {"hook_event_name": event, "session_id": "timed", **fields}
        return timing.Job([bench.memguard, "hook"], shop, json.dumps(call).encode())

    timing.output_of(job("SessionStart"))
    idle = {
        "a shell command": job("PreToolUse", tool_input={"command": "ls"}),
        "a read of source": job("PostToolUse", tool_input={"file_path": "a.py"}),
    }
    for name, call in idle.items():
        times = bench.best(10, call, bench.empty_python)
        bench.compare(f"the agent's hook on {name}, against python -c pass", *times, 5)

    # Each read is the first of its conversation, so each one recalls.
    arguments = {"file_path": a_file_that_a_note_names(shop)}
    rounds = []
    for number in range(11):
        rounds.append(job("PostToolUse", session_id=str(number), tool_input=arguments))
    assert "notes that name" in timing.output_of(rounds.pop())
    times = bench.best(1, *(run for read in rounds for run in (read, bench.empty_python)))
    bench.compare("recall, against python -c pass", min(times[::2]), min(times[1::2]), 8)

    ours, theirs = bench.best(10, job("Stop", last_assistant_message="Done."), bench.empty_python)
    print(f"Stop with nothing changed, against python -c pass: {ours / theirs:.2f}")


def a_file_that_a_note_names(shop):
    paths = (generated.source_path(number) for number in range(SIZE["files"]))
    notes = b"".join(corpus.markdown_files(shop, [".claude/memory"]).values())
    return next(path for path in paths if path.encode() in notes and (shop / path).exists())


def without_cache(bench, root):
    timing.delete_cache(root)
    return bench.once(timing.Job([bench.memguard, "check"], root))


def full_check(bench):
    shop = bench.project(**SIZE)
    findings = corpus.report(shop)["findings"]
    assert [finding["rule"] for finding in findings].count("stale-path") == SIZE["stale"]
    docrot = timing.Job(bench.docrot(), shop)
    rounds = [(without_cache(bench, shop), bench.once(docrot)) for _ in range(3)]
    ours, theirs = map(min, zip(*rounds, strict=True))
    bench.compare("check with no cache, against docrot", ours, theirs, 0.6)
    large = bench.project(**{what: 10 * count for what, count in SIZE.items()})
    bench.compare("ten times the input, against once", without_cache(bench, large), ours, 12)
    timing.delete_cache(large)
    peak = timing.peak_megabytes(timing.Job([bench.memguard, "check"], large))
    bench.judge("megabytes at ten times the input:", peak, 300)


def install_of_the_action(bench):
    wheels, action = bench.work / "wheels", timing.PROJECT / "action"
    download = ["download", "--quiet", "--dest", wheels, "-r", action / "requirements.txt"]
    subprocess.run([bench.programs / "pip", *download], check=True)
    launcher = f"import runpy; runpy.run_path({str(action / 'launch.py')!r})['install']()"
    with tempfile.TemporaryDirectory() as scratch:
        variables = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels), "RUNNER_TEMP": scratch}
        job = timing.Job([bench.programs / "python", "-c", launcher], scratch, b"", variables)
        bench.judge("seconds for the Action's install from wheels at hand:", bench.once(job), 8)


def main():
    parts = {"hooks": idle_hooks, "check": full_check, "action": install_of_the_action}
    parser = timing.add_options(argparse.ArgumentParser(description=__doc__))
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()
    bench = timing.Bench(args)
    for name, measure in parts.items():
        if args.only in (None, name):
            measure(bench)
    return bench.has_missed


if __name__ == "__main__":
    sys.exit(main())
