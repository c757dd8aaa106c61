"""How often git's own merge of an index conflicts.

Each of two branches adds one to three notes to an index of 40, and
`memguard index` lists them, with and without `order = "sorted"`.
"""

import contextlib
import io
import random
import subprocess
import tempfile
from pathlib import Path

import generated

from memguard.cli import main as memguard

PAIRS = 1000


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


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for order in ("keep", "sorted"):
            count = conflicts(Path(scratch, order), order)
            print(f"order = {order}: {count} of {PAIRS} merges conflict")
