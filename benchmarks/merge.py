"""How the time of `memguard merge` grows with the index, and how often git's own merge conflicts.

For the second, each of two branches adds one to three notes to an index of 40, and
`memguard index` lists them, with and without `order = "sorted"`.
"""

import argparse
import contextlib
import io
import random
import subprocess
import tempfile
import time
from pathlib import Path

import generated

from memguard.cli import main as memguard

PAIRS = 1000
SIZES = (1000, 4000, 16000)
REPEATS = 5


def indexed(folder, order, base, names):
    """The index of a branch that adds notes to a base."""
    store = folder / generated.STORE
    (folder / ".memguard.toml").write_text(f'order = "{order}"\n')
    (store / "MEMORY.md").write_text(base, encoding="utf-8")
    for name in names:
        (store / f"{name}.md").write_text(generated.note(name, f"Mind the {name}", "project", ""))
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()):
        assert memguard(["index"]) == 0
    return (store / "MEMORY.md").read_text(encoding="utf-8")


def conflicts(folder, order):
    chance, count = random.Random(0), 0
    words = sorted(set(generated.WORDS))
    chance.shuffle(words)
    (folder / generated.STORE).mkdir(parents=True)
    base = indexed(folder, order, "", words[:40])
    for _ in range(PAIRS):
        new = chance.sample(words[40:], 6)
        sides = {"ours": new[: chance.randint(1, 3)], "theirs": new[3:][: chance.randint(1, 3)]}
        (folder / "base").write_text(base, encoding="utf-8")
        for side, names in sides.items():
            (folder / side).write_text(indexed(folder, order, base, names), encoding="utf-8")
            for name in names:
                (folder / generated.STORE / f"{name}.md").unlink()
        merge = ["git", "merge-file", "--quiet", "ours", "base", "theirs"]
        count += subprocess.run(merge, cwd=folder).returncode != 0
    return count


def plain_list(names):
    return "".join(f"- [{name}]({name}.md) — of {name}\n" for name in names)


def repeated_children(names):
    return "".join(f"- [{name}]({name}.md)\n  - Ask first\n\n" for name in names)


def many_sections(names):
    return "".join(f"## {name}\n\n- [{name}]({name}.md)\n\n" for name in names)


def seconds_to_merge(folder, layout, size):
    """Each side adds a tenth. We also remove a tenth, and they reverse the order."""
    base = [f"n{number}" for number in range(size)]
    ours, theirs = [], []
    for number, name in enumerate(base):
        if number % 10 != 5:
            ours.append(name)
        theirs.append(name)
        if number % 10 == 0:
            ours.append(f"o{number}")
            theirs.append(f"t{number}")
    versions = {"base": base, "ours": ours, "theirs": theirs[::-1]}
    times = []
    for _ in range(REPEATS):
        for version, names in versions.items():
            (folder / version).write_text(layout(names), encoding="utf-8")
        start = time.process_time()
        status = memguard(["merge", *(str(folder / version) for version in versions)])
        times.append(time.process_time() - start)
        assert status == 0
    return min(times)


def print_growth(folder):
    for layout in (plain_list, repeated_children, many_sections):
        times = [seconds_to_merge(folder, layout, size) for size in SIZES]
        for size, seconds in zip(SIZES, times, strict=True):
            print(
                f"{layout.__name__}, {size:,} entries: {seconds:.2f} s, {seconds / times[0]:.1f}x"
            )


def print_conflicts(folder):
    for order in ("keep", "sorted"):
        print(f"order = {order}: {conflicts(folder / order, order)} of {PAIRS} merges conflict")


if __name__ == "__main__":
    measures = {"growth": print_growth, "conflicts": print_conflicts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    with tempfile.TemporaryDirectory() as scratch:
        measures[parser.parse_args().measure](Path(scratch))
