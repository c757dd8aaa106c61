"""How many faults in the source the tests notice. It works in copies of the project.

One run of the tests records which of them reach each line. A mutant then meets only those, the
most particular first, until one fails or its time is up. One whose time is up has survived.
"""

import argparse
import ast
import json
import os
import queue
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import corpus
import coverage
from mutants import Mutant, sample
from timing import PROJECT

TARGET = 0.9
_NEARBY_LINES = 15
_MOST_BYTES = 4 * 2**30  # A mutant may fill a list without end.
_PYTEST = (sys.executable, "-m", "pytest", "-q", "--slow", "-p", "no:cacheprovider")
_DURATION = re.compile(r"(?m)^([\d.]+)s (?:setup|call|teardown) +(.+)$")


def copy_project(copy):
    """Without `.tools`, the slow end-to-end tests are skipped."""
    listing = corpus.git(PROJECT, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for path in listing.split("\0"):
        if (PROJECT / path).is_file():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(PROJECT / path, copy / path)


class Reach:
    """Which tests reach each line, and how long each takes."""

    def __init__(self, copy, tests):
        flags = ["--cov", "--cov-context=test", "--cov-report=", "--cov-fail-under=0"]
        flags += ["--numprocesses=2", "--durations=0", "--durations-min=0"]
        variables = os.environ | {"PYTHONPATH": str(copy), "PYTHONDONTWRITEBYTECODE": ""}
        done = subprocess.run(
            [*_PYTEST, *flags, *tests], cwd=copy, env=variables, capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(f"The tests fail without a mutant:\n{done.stdout[-3000:]}{done.stderr}")
        self.seconds = Counter()
        for seconds, test in _DURATION.findall(done.stdout):
            self.seconds[test] += float(seconds)
        data = coverage.CoverageData(copy / ".coverage")
        data.read()
        self._tests = {}
        for file in data.measured_files():
            by_line = self._tests[Path(copy, file).relative_to(copy).as_posix()] = {}
            for line, contexts in data.contexts_by_lineno(file).items():
                tests = {context.rpartition("|")[0] for context in contexts}
                by_line[line] = tests & self.seconds.keys()

    def tests_for(self, mutant, budget):
        by_line = self._tests.get(mutant.path, {})
        # A line that runs only as its module is imported counts for every test of the module.
        tests = by_line.get(mutant.line, set())
        if not _is_in_a_function(mutant):
            tests = tests.union(*by_line.values())
        rarity = Counter()
        for line in range(mutant.line - _NEARBY_LINES, mutant.line + _NEARBY_LINES):
            for test in by_line.get(line, ()):
                rarity[test] += 1 / len(by_line[line])

        def promise(test):
            return (rarity[test] + 0.001) / (self.seconds[test] + 0.2)

        chosen, seconds = [], 0
        for test in sorted(sorted(tests), key=promise, reverse=True):
            if seconds < budget:
                chosen.append(test)
                seconds += self.seconds[test]
        return chosen


def _is_in_a_function(mutant):
    tree = ast.parse((PROJECT / mutant.path).read_text(encoding="utf-8"))
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    return any(node.body[0].lineno <= mutant.line <= node.end_lineno for node in functions)


def is_killed(mutant, tests, copy, patience):
    if not tests:
        return False
    file = copy / mutant.path
    source = file.read_text(encoding="utf-8")
    (copy / "chosen-tests").write_text("\n".join(tests), encoding="utf-8")
    for compiled in file.parent.glob(f"__pycache__/{file.stem}.*"):
        compiled.unlink()
    file.write_text(mutant.applied_to(source), encoding="utf-8")
    process = subprocess.Popen(
        [*_PYTEST, "--exitfirst", f"--basetemp={copy}-tests", "@chosen-tests"],
        cwd=copy,
        env=os.environ | {"PYTHONPATH": str(copy), "PYTHONDONTWRITEBYTECODE": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    resource.prlimit(process.pid, resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
    try:
        output, _ = process.communicate(timeout=patience)
    except subprocess.TimeoutExpired:  # It loops for ever, which the tests would show.
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        return True
    finally:
        file.write_text(source, encoding="utf-8")
    # A test that pytest cannot find must not pass for a kill.
    assert b"(no match in any of" not in output, output
    return process.returncode != 0


def earlier_survivors(record):
    """Those whose lines have been rewritten or deleted since are left out."""
    mutants = []
    for mutant in map(Mutant._make, record["survivors"]):
        file = PROJECT / mutant.path
        if file.exists() and (line := mutant.find_in(file.read_text(encoding="utf-8"))):
            mutants.append(mutant._replace(line=line))
    return mutants


def find_survivors(mutants, args, scratch):
    copies = queue.SimpleQueue()
    copy_project(scratch / "first")
    reach = Reach(scratch / "first", args.tests)
    copies.put(shutil.copytree(scratch / "first", scratch / "second"))
    copies.put(scratch / "first")

    def survives(mutant):
        copy, tests = copies.get(), reach.tests_for(mutant, args.seconds)
        patience = 20 + 2 * sum(reach.seconds[test] for test in tests)
        try:
            killed = is_killed(mutant, tests, copy, patience)
        finally:
            copies.put(copy)
        if not killed:
            print(f"Survived {len(tests)} tests: {mutant}", flush=True)
        return not killed

    verdicts = corpus.each(survives, mutants)
    return [mutant for mutant, survived in zip(mutants, verdicts, strict=True) if survived]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("record", type=Path, help="a JSON file that gets the survivors")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=40, help="of tests, for each mutant")
    parser.add_argument("--tests", nargs="*", default=[], help="only these files and folders")
    parser.add_argument("--survivors", action="store_true", help="only those in the record")
    args = parser.parse_args()
    if args.survivors:
        record = json.loads(args.record.read_text())
        mutants = earlier_survivors(record)
        total = record["total"] - (len(record["survivors"]) - len(mutants))
    else:
        mutants = sample(PROJECT, args.count, args.seed)
        total = len(mutants)
    with tempfile.TemporaryDirectory() as scratch:
        survivors = find_survivors(mutants, args, Path(scratch).resolve())
    args.record.write_text(json.dumps({"total": total, "survivors": survivors}, indent=2))
    killed = total - len(survivors)
    print(f"{killed} of {total} mutants are killed: {killed / total:.1%} (at least {TARGET:.0%})")
    return killed / total < TARGET


if __name__ == "__main__":
    sys.exit(main())
