"""How many faults in the source the tests notice. It works in copies of the project.

One run of the tests records which of them reach each line. A mutant then meets only those, the
most particular first, until one fails or its time is up. One whose time is up has survived.
Each run of pytest is a fork of this process, so the libraries are imported only once.
"""

import argparse
import ast
import contextlib
import gc
import importlib
import json
import multiprocessing
import os
import pickle
import resource
import shutil
import signal
import sys
import tempfile
import traceback
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import corpus
import coverage
import pytest
from mutants import FOLDERS, Mutant, sample
from timing import PROJECT

TARGET = 0.9
_WORKERS = 2
_NEARBY_LINES = 15
_FIRST_TESTS = 6  # These kill most mutants, so the files of the others need not be collected.
_MOST_BYTES = 4 * 2**30  # A mutant may fill a list without end.
_LIBRARIES = ("frontmatter", "git", "hypothesis.strategies", "jsonschema", "pydantic_core")
_LIBRARIES += ("pyromark", "ruamel.yaml", "sqlite3", "xdist.plugin", "yaml")


def copy_project(copy):
    """Without `.tools`, the slow end-to-end tests are skipped."""
    listing = corpus.git(PROJECT, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for path in listing.split("\0"):
        if (PROJECT / path).is_file():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(PROJECT / path, copy / path)


def forked(work, cpu_seconds=None):
    """Returns what `work` returns in a process of its own, or None if that dies."""
    with tempfile.TemporaryFile() as answer:
        if not (child := os.fork()):
            try:
                os.setsid()
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
                if cpu_seconds:
                    resource.setrlimit(resource.RLIMIT_DATA, (_MOST_BYTES, _MOST_BYTES))
                    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
                    # CPU time ends a loop, however busy the machine is. The clock ends a deadlock.
                    resource.setrlimit(resource.RLIMIT_CPU, (cpu_seconds, resource.RLIM_INFINITY))
                    signal.alarm(10 * cpu_seconds)
                pickle.dump(work(), answer)
                answer.flush()
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)
        if status:
            return None
        answer.seek(0)
        return pickle.load(answer)


class Session:
    """A run of pytest in the current folder, on the tests that `choose` picks from their ids."""

    def __init__(self, choose, tracer=None):
        self._choose, self._tracer = choose, tracer
        self.seconds = {}  # The CPU time of each test that ran.
        self.failed = []  # Tests, and files that could not be collected.

    def run(self, *args):
        os.environ |= {"PYTHONPATH": os.getcwd(), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        sys.path.insert(0, os.getcwd())
        flags = ["-p", "no:cacheprovider", "-p", "xdist.plugin", "--tb=no"]
        with open(os.devnull, "w") as nowhere, contextlib.redirect_stderr(nowhere):
            status = pytest.main([*flags, f"--basetemp={os.getcwd()}-tests", *args], [self])
        if status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
            return self.failed or ["tests/conftest.py"]
        return []

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        by_id = {item.nodeid: item for item in items}
        items[:] = [by_id[test] for test in self._choose(list(by_id)) if test in by_id]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        if self._tracer:
            self._tracer.switch_context(item.nodeid)
        start = sum(os.times()[:4])
        result = yield
        self.seconds[item.nodeid] = sum(os.times()[:4]) - start
        return result

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self.failed.append(report.nodeid)

    pytest_collectreport = pytest_runtest_logreport


def trace(files, args, share):
    """Runs one worker's share of the tests. Returns their times, their failures and their reach."""
    tracer = coverage.Coverage(data_file=None, config_file=False, include=files)
    session = Session(lambda tests: tests[share::_WORKERS], tracer)
    with tracer.collect():
        failed = session.run("--continue-on-collection-errors", *args)
    data = tracer.get_data()
    reach = {os.path.relpath(file): data.contexts_by_lineno(file) for file in data.measured_files()}
    return session.seconds, failed, reach


class Reach:
    """Which tests reach each line in their own process, and how long each takes."""

    def __init__(self, traces):
        self.seconds, self.failed = {}, set()
        self._tests = defaultdict(lambda: defaultdict(set))
        for seconds, failed, reach in traces:
            self.seconds |= seconds
            self.failed.update(failed)
            for path, by_line in reach.items():
                for line, tests in by_line.items():
                    self._tests[path][line] |= (seconds.keys() & tests) - self.failed

    def tests_for(self, mutant, budget):
        """Returns the seconds of each test that the mutant is to meet, in their order."""
        by_line = self._tests.get(mutant.path, {})
        # A line that runs only on import, or in a child, counts for every test of the module.
        tests = by_line.get(mutant.line, set())
        if not (tests and _is_in_a_function(mutant)):
            tests = tests.union(*by_line.values())
        rarity = Counter()
        for line in range(mutant.line - _NEARBY_LINES, mutant.line + _NEARBY_LINES):
            for test in by_line.get(line, ()):
                rarity[test] += 1 / len(by_line[line])

        def promise(test):
            return (rarity[test] + 0.001) / (self.seconds[test] + 0.2)

        chosen, seconds = {}, 0
        for test in sorted(sorted(tests), key=promise, reverse=True):
            if seconds < budget:
                chosen[test] = self.seconds[test]
                seconds += self.seconds[test]
        return chosen


def _is_in_a_function(mutant):
    tree = ast.parse((PROJECT / mutant.path).read_text(encoding="utf-8"))
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    return any(node.body[0].lineno <= mutant.line <= node.end_lineno for node in functions)


@contextlib.contextmanager
def applied(mutant):
    file = Path(mutant.path)

    def write(text):
        file.write_text(text, encoding="utf-8")
        # Python trusts bytecode of the same second and size.
        for compiled in file.parent.glob(f"__pycache__/{file.stem}.*"):
            compiled.unlink()

    source = file.read_text(encoding="utf-8")
    write(mutant.applied_to(source))
    try:
        yield
    finally:
        write(source)


def first_failure(tests, flags, cpu_seconds):
    files = dict.fromkeys(test.partition("::")[0] for test in tests)
    run = partial(Session(lambda _: tests).run, "--exitfirst", *flags, *files)
    failed = forked(run, cpu_seconds)
    return "a crash, or the limit on time or memory" if failed is None else next(iter(failed), None)


def killer_of(trial, flags):
    """Returns a mutant and what kills it, or None."""
    mutant, seconds = trial
    tests = list(seconds)
    for batch in (tests[:_FIRST_TESTS], tests[_FIRST_TESTS:]):
        patience = 15 + 2 * round(sum(map(seconds.get, batch)))
        while batch:
            with applied(mutant):
                killer = first_failure(batch, flags, patience)
            if killer is None:
                break
            # A test that fails without the mutant too proves nothing.
            if killer not in batch or not first_failure([killer], flags, patience):
                return mutant, killer
            batch = batch[batch.index(killer) + 1 :]
    return mutant, None


def earlier_survivors(record):
    """Those whose lines have been rewritten or deleted since are left out."""
    mutants = []
    for mutant in map(Mutant._make, record["survivors"]):
        file = PROJECT / mutant.path
        if file.exists() and (line := mutant.find_in(file.read_text(encoding="utf-8"))):
            mutants.append(mutant._replace(line=line))
    return mutants


def enter_a_copy(original):
    """Gives a worker a copy of its own."""
    os.chdir(shutil.copytree(original, f"{original}-{os.getpid()}"))


def verdicts(mutants, args, scratch):
    """Yields each mutant and its killer, as soon as that is known."""
    copy_project(scratch / "project")
    sys.dont_write_bytecode = False
    for library in _LIBRARIES:
        importlib.import_module(library)
    assert "memguard" not in sys.modules, "the forks would test the source without its mutant"
    gc.freeze()
    flags = ["--slow"] if args.slow else []
    files = sorted({mutant.path for mutant in mutants})
    shares = [partial(trace, files, [*flags, *args.tests], share) for share in range(_WORKERS)]
    with multiprocessing.get_context("fork").Pool(
        _WORKERS, enter_a_copy, [scratch / "project"]
    ) as pool:
        print("Running the tests once, to see which lines they reach", flush=True)
        reach = Reach(pool.map(forked, shares, chunksize=1))
        for test in sorted(reach.failed):
            print(f"Left out, as it fails without a mutant: {test}")
        if not reach.seconds.keys() - reach.failed:
            sys.exit("No test passes without a mutant.")
        print(
            f"{len(reach.seconds)} tests took {sum(reach.seconds.values()):.0f} CPU s", flush=True
        )
        trials = [(mutant, reach.tests_for(mutant, args.seconds)) for mutant in mutants]
        yield from pool.imap_unordered(partial(killer_of, flags=flags), trials)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("record", type=Path, help="a JSON file that gets the survivors")
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=40, help="of CPU, for each mutant")
    parser.add_argument("--slow", action="store_true", help="add the slow tests")
    parser.add_argument("--folders", nargs="*", default=FOLDERS, help="of memguard/, to mutate")
    parser.add_argument("--tests", nargs="*", default=[], help="only these files and folders")
    parser.add_argument("--survivors", action="store_true", help="only those in the record")
    args = parser.parse_args()
    if args.survivors:
        record = json.loads(args.record.read_text())
        mutants = earlier_survivors(record)
        total = record["total"] - (len(record["survivors"]) - len(mutants))
    else:
        mutants = sample(PROJECT, args.folders, args.count, args.seed)
        total = len(mutants)
    survivors, judged = [], total - len(mutants)
    with tempfile.TemporaryDirectory() as scratch:
        for mutant, killer in verdicts(mutants, args, Path(scratch).resolve()):
            judged += 1
            if killer:
                verdict = f"killed {mutant.path}:{mutant.line} by {killer[:120]}"
            else:
                survivors.append(mutant)
                verdict = f"SURVIVED {mutant}"
            print(f"[{judged - len(survivors)} of {judged} killed] {verdict}", flush=True)
            # A run that is cut short still leaves its record.
            if judged == total or not args.survivors:
                record = {"total": judged, "survivors": survivors}
                args.record.write_text(json.dumps(record, indent=2))
    killed = total - len(survivors)
    print(f"{killed} of {total} mutants are killed: {killed / total:.1%} (at least {TARGET:.0%})")
    return killed / total < TARGET


if __name__ == "__main__":
    sys.exit(main())
