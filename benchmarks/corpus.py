"""What the benchmarks on the corpus share: its list, scratch copies, and running memguard."""

import argparse
import contextlib
import csv
import json
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple


class Repository(NamedTuple):
    name: str
    clone: Path
    stores: list  # empty for a look-alike
    commits: int


def parser(purpose):
    parser = argparse.ArgumentParser(description=purpose)
    parser.add_argument("shared", type=Path, help="the folder that holds corpus/repos.tsv")
    parser.add_argument("clones", type=Path, help="the work trees that corpus/checkout made")
    parser.add_argument("--only", default="", help="only repositories with this in their name")
    return parser


def repositories(args):
    with open(args.shared / "corpus/repos.tsv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return [
        Repository(
            row["repo"],
            (args.clones / row["repo"].replace("/", "+")).resolve(),
            row["memory_dirs"].split(",") if row["kind"] != "not-memory" else [],
            int(row["commits"]),
        )
        for row in rows
        if args.only in row["repo"]
    ]


def with_memory(args):
    return [repository for repository in repositories(args) if repository.stores]


def each(function, items):
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(function, items))


@contextlib.contextmanager
def copy_of(repository):
    with tempfile.TemporaryDirectory() as scratch:
        yield shutil.copytree(repository.clone, Path(scratch, "copy"), symlinks=True)


def git(folder, *args):
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
    command = ["git", *identity, "-c", "core.quotePath=false", *args]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout.decode()


def memguard(folder, *args):
    command = [sys.executable, "-I", "-m", "memguard", *args]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def report(folder, *args):
    done = memguard(folder, "check", "--format", "json", *args)
    if done.returncode not in (0, 1):
        raise RuntimeError(f"{folder}: exit {done.returncode}: {done.stderr}")
    return json.loads(done.stdout)


def markdown_files(folder, stores):
    files = (file for store in stores for file in (folder / store).rglob("*.md"))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}
