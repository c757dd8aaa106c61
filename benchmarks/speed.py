"""Times memguard beside docrot and an empty Python, and prints each ratio with its target.

Both tools are installed afresh, each in an environment of its own.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import corpus
import generated

PROJECT = Path(__file__).resolve().parent.parent
# docrot would import the Python packages that it cannot read, so its symbol check is off.
DOCROT = (
    "import sys, docrot.engine; docrot.engine.discover_packages = lambda config: []; "
    "from docrot.cli import main; sys.exit(main())"
)
PEAK_OF_CHILDREN = (
    "import resource, subprocess, sys; "
    "assert subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode in (0, 1); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
SIZE = {"notes": 340, "files": 5000, "commits": 500, "stale": 20}


def install(folder, requirement):
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", requirement], check=True)
    return folder / "bin"


def once(command, folder, stdin=b"", env=None):
    start, null = time.perf_counter(), subprocess.DEVNULL
    done = subprocess.run(command, cwd=folder, env=env, input=stdin, stdout=null, stderr=null)
    assert done.returncode in (0, 1), (command, folder)
    return time.perf_counter() - start


def peak_megabytes(command, folder):
    """Of the largest process. A child inherits its parent's peak, so the parent is small."""
    launcher = [sys.executable, "-c", PEAK_OF_CHILDREN, *command]
    return int(subprocess.check_output(launcher, cwd=folder)) / 1024


def best(runs, *jobs):
    """The jobs take turns, so that a busy moment costs them all alike."""
    rounds = [[once(*job) for job in jobs] for _ in range(runs)]
    return [min(times) for times in zip(*rounds, strict=True)]


def tell(work, ours, theirs, target):
    verdict = "met" if ours / theirs <= target else "MISSED"
    print(
        f"{work}: {ours:.3f} s / {theirs:.3f} s = {ours / theirs:.2f} (at most {target}: {verdict})"
    )
    return verdict == "met"


def hooks(memguard, nothing, shop):
    (shop / generated.source_path(100)).write_text(generated.source_file(100, version=9999))
    corpus.git(shop, "add", "--all")
    env = os.environ | {"GIT_INDEX_FILE": ".git/index"}
    for name in ("format", "index", "check"):
        times = best(20, ([memguard, name, "--auto"], shop, b"", env), (nothing, shop))
        yield tell(f"the {name} hook against python -c pass", *times, 12)
    calls = {
        "a shell command": {"hook_event_name": "PreToolUse", "tool_input": {"command": "ls"}},
        "a read of source": {"hook_event_name": "PostToolUse", "tool_input": {"file_path": "a.py"}},
    }
    for name, call in calls.items():
        times = best(20, ([memguard, "hook"], shop, json.dumps(call).encode()), (nothing, shop))
        yield tell(f"the agent's hook on {name} against python -c pass", *times, 5)


def measure(args, scratch):
    ours, theirs = install(scratch / "ours", PROJECT), install(scratch / "theirs", "docrot==0.1.0")
    check, docrot = [ours / "memguard", "check"], [theirs / "python", "-I", "-c", DOCROT, "check"]
    shop = generated.project(scratch / "shop", **SIZE)
    stale = [one for one in corpus.report(shop)["findings"] if one["rule"] == "stale-path"]
    assert len(stale) == SIZE["stale"]
    yield tell("check on 340 notes against docrot", *best(7, (check, shop), (docrot, shop)), 0.6)
    large = generated.project(scratch / "large", **{key: 10 * size for key, size in SIZE.items()})
    yield tell("ten times the input against once", *best(3, (check, large), (check, shop)), 12)
    peak = peak_megabytes(check, large)
    print(
        f"memory at ten times the input: {peak:.0f} MB (under 300: "
        f"{'met' if peak < 300 else 'MISSED'})"
    )
    yield peak < 300
    yield from hooks(ours / "memguard", [ours / "python", "-c", "pass"], shop)
    pairs = [
        best(2, (check, one.clone), ([*docrot, *one.stores], one.clone))
        for one in corpus.with_memory(args)
    ]
    yield tell("check over the corpus against docrot", *map(sum, zip(*pairs, strict=True)), 0.6)
    launcher = f"import runpy; runpy.run_path({str(PROJECT / 'action/launch.py')!r})['install']()"
    wheels = {
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(scratch / "wheels"),
        "RUNNER_TEMP": str(scratch),
    }
    download = [
        "download",
        "--quiet",
        "-d",
        scratch / "wheels",
        "-r",
        PROJECT / "action/requirements.txt",
    ]
    subprocess.run([ours / "pip", *download], check=True)
    [seconds] = best(3, ([ours / "python", "-c", launcher], scratch, b"", os.environ | wheels))
    print(f"the Action's install from wheels at hand: {seconds:.1f} s (at most 8)")
    yield seconds <= 8


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        results = list(measure(corpus.parser(__doc__).parse_args(), Path(folder)))
    sys.exit(not all(results))
