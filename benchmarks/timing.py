"""What the speed benchmarks share: installations, timed runs and verdicts."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import generated

PROJECT = Path(__file__).resolve().parent.parent
# docrot would import the Python packages that it cannot read, so its symbol check is off.
_DOCROT = (
    "import sys, docrot.engine; docrot.engine.discover_packages = lambda config: []; "
    "from docrot.cli import main; sys.exit(main())"
)
_PEAK_OF_CHILDREN = (
    "import resource, subprocess, sys; "
    "assert subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode in (0, 1); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


class Job(NamedTuple):
    command: list
    folder: Path
    stdin: bytes = b""
    variables: dict | None = None
    sign: bytes = b""  # Its output has this if it did the work.


def add_options(parser):
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(tempfile.gettempdir(), "memguard-benchmarks"),
        help="keeps the installations and the invented repositories between runs",
    )
    parser.add_argument(
        "--cpu", action="store_true", help="count processor time, which suits a busy machine"
    )
    parser.add_argument(
        "--programs", type=Path, help="the `bin` folder of an environment that has memguard already"
    )
    return parser


class Bench:
    def __init__(self, args):
        self.work = args.work.resolve()
        self.counts_cpu = args.cpu
        self.has_missed = False
        # The development environment starts Python more slowly, which would flatter every ratio.
        self.work.mkdir(parents=True, exist_ok=True)
        self.programs = args.programs or self.install("memguard", PROJECT)
        self.memguard = self.programs / "memguard"
        self.empty_python = Job([self.programs / "python", "-c", "pass"], self.work)

    def install(self, name, requirement):
        """The programs of an environment with this one package. A local one is installed anew."""
        folder = self.work / "environments" / name
        if not folder.exists():
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "-qq", requirement], check=True)
        return folder / "bin"

    def docrot(self):
        """The command of the tool that a full check is compared with."""
        return [self.install("docrot", "docrot==0.1.0") / "python", "-I", "-c", _DOCROT, "check"]

    def project(self, **size):
        """An invented repository with nothing staged and no cache. It is built only once."""
        root = self.work / "-".join(f"{count}-{what}" for what, count in size.items())
        if not root.exists():
            unfinished = root.with_suffix(".part")
            shutil.rmtree(unfinished, ignore_errors=True)
            generated.project(unfinished, **size).rename(root)
        subprocess.run(["git", "reset", "--quiet", "--hard"], cwd=root, check=True)
        delete_cache(root)
        return root

    def hook(self, name, folder):
        """A hook, as it runs inside a commit."""
        return Job([self.memguard, name, "--auto"], folder, b"", {"GIT_INDEX_FILE": ".git/index"})

    def once(self, job):
        start = self._clock()
        output_of(job)
        return self._clock() - start

    def best(self, runs, *jobs):
        """The jobs take turns, so that a busy moment costs them all alike."""
        rounds = [[self.once(job) for job in jobs] for _ in range(runs)]
        return [min(times) for times in zip(*rounds, strict=True)]

    def compare(self, work, ours, theirs, target):
        self.judge(f"{work}: {ours:.3f} s / {theirs:.3f} s =", ours / theirs, target)

    def judge(self, label, figure, target):
        verdict = "met" if figure <= target else "MISSED"
        self.has_missed |= figure > target
        print(f"{label} {figure:.2f} (at most {target}: {verdict})", flush=True)

    def _clock(self):
        if not self.counts_cpu:
            return time.perf_counter()
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime


def output_of(job):
    """A job that could not run would be quick for the wrong reason, so that is an error."""
    variables = os.environ | (job.variables or {})
    done = subprocess.run(
        job.command, cwd=job.folder, env=variables, input=job.stdin, capture_output=True
    )
    assert done.returncode in (0, 1), (job, done.stderr)
    assert b"memguard hook: skipped" not in done.stderr, (job, done.stderr)
    assert job.sign in done.stdout + done.stderr, (job, done.stdout, done.stderr)
    return done.stdout.decode(errors="replace")


def delete_cache(root):
    shutil.rmtree(root / ".git/memguard", ignore_errors=True)


def peak_megabytes(job):
    """Of the largest process. A child inherits its parent's peak, so the parent is small."""
    launcher = [sys.executable, "-c", _PEAK_OF_CHILDREN, *job.command]
    return int(subprocess.check_output(launcher, cwd=job.folder)) / 1024
