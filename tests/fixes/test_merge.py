import os
import random
import shutil
from collections import Counter
from pathlib import Path

import pytest

from tests.support import INDEX, STORE, entry, note, run, store

BASE = entry("a") + entry("b") + entry("c")


def diverge(repo, ours, theirs):
    repo.commit(store("a", "b", "c"))
    repo.git("switch", "--quiet", "--create", "other")
    repo.commit({INDEX: theirs, f"{STORE}/y.md": note("y")})
    repo.git("switch", "--quiet", "main")
    repo.commit({INDEX: ours, f"{STORE}/x.md": note("x")})


@pytest.fixture
def driven(repo):
    assert repo.run("init", "--merge-driver").status == 0
    (repo.root / ".git/hooks/pre-commit").unlink()
    return repo


@pytest.mark.parametrize(
    "command", [["merge", "other"], ["rebase", "other"], ["cherry-pick", "other"]]
)
def test_the_driver_commits_both_additions_and_the_removal(driven, command):
    diverge(driven, BASE + entry("x"), entry("a") + entry("b") + entry("y"))
    driven.git(*command)
    merged = driven.git("show", f"HEAD:{INDEX}").splitlines()
    assert sorted(merged) == [entry(name).strip() for name in "abxy"]


def test_two_edits_of_one_entry_give_markers_around_it_alone(driven):
    diverge(
        driven,
        BASE.replace("about c", "ours") + entry("x"),
        BASE.replace("about c", "theirs") + entry("y"),
    )
    assert driven.try_git("merge", "other").status == 1
    conflict = f"<<<<<<< ours\n{entry('c', 'ours')}=======\n{entry('c', 'theirs')}>>>>>>> theirs\n"
    assert driven.read(INDEX) == entry("a") + entry("b") + conflict + entry("x") + entry("y")


@pytest.mark.skipif(os.name == "nt", reason="the test builds a PATH of symlinks")
@pytest.mark.parametrize("memguard", [None, "#!/bin/sh\nexit 1\n"])
def test_without_a_working_memguard_git_merges_as_text(driven, tmp_path, memguard):
    folder = tmp_path / "bin"
    folder.mkdir()
    for program in ("git", "sh", "grep"):
        (folder / program).symlink_to(shutil.which(program))
    if memguard:
        (folder / "memguard").write_text(memguard)
        (folder / "memguard").chmod(0o755)
    diverge(driven, BASE + entry("x"), BASE + entry("y"))
    assert driven.try_git("merge", "other", env=os.environ | {"PATH": str(folder)}).status == 1
    assert f"{entry('x')}=======\n{entry('y')}" in driven.read(INDEX)


def test_a_side_that_is_not_utf8_is_merged_as_text(driven):
    diverge(driven, BASE + entry("x"), b"caf\xe9\n" + BASE.encode())
    driven.git("merge", "other")
    assert driven.contents()[INDEX] == b"caf\xe9\n" + (BASE + entry("x")).encode()


@pytest.mark.parametrize("command", ["merge", "rebase", "cherry-pick"])
def test_without_the_driver_fix_resolves_the_conflict(wired, command):
    diverge(wired, BASE + entry("x"), entry("a") + entry("b") + entry("y"))
    assert wired.try_git(command, "other").status == 1
    assert [one["fixable"] for one in wired.findings("conflict-marker")] == [True]
    assert "git add" in wired.run("fix").out
    wired.git("add", INDEX)
    wired.git("-c", "core.editor=true", command, "--continue")
    assert sorted(wired.git("show", f"HEAD:{INDEX}").splitlines()) == [
        entry(name).strip() for name in "abxy"
    ]


def test_fix_keeps_what_someone_typed_into_the_conflict(repo):
    diverge(repo, BASE + entry("x"), BASE + entry("y"))
    repo.try_git("merge", "other")
    repo.write({INDEX: (typed := repo.read(INDEX) + "- Typed by hand\n")})
    assert "edited since the conflict" in repo.run("fix").out
    assert repo.read(INDEX) == typed


def merge(folder, base, ours, theirs):
    for name, text in {"base": base, "ours": ours, "theirs": theirs}.items():
        Path(folder, name).write_bytes(text.encode())
    status = run(folder, "merge", "base", "ours", "theirs").status
    return status, Path(folder, "ours").read_bytes().decode()


@pytest.mark.parametrize(
    ("ours", "theirs", "merged"),
    [
        (
            BASE + "\n## New\n" + entry("x"),
            BASE + entry("y"),
            BASE + entry("y") + "\n## New\n" + entry("x"),
        ),
        (
            BASE + "\n## New\n" + entry("x"),
            BASE + "\n## New\n" + entry("y"),
            BASE + "\n## New\n" + entry("x") + entry("y"),
        ),
        (entry("x") + BASE, BASE + entry("x"), entry("x") + BASE),
        (
            entry("c") + entry("a") + entry("b"),
            BASE.replace("about c", "new"),
            entry("c", "new") + entry("a") + entry("b"),
        ),
        (entry("c") + entry("a") + entry("b"), entry("a") + entry("b"), entry("a") + entry("b")),
        (BASE.replace("\n", "\r\n"), BASE + entry("y"), (BASE + entry("y")).replace("\n", "\r\n")),
    ],
)
def test_clean_merges(tmp_path, ours, theirs, merged):
    assert merge(tmp_path, BASE, ours, theirs) == (0, merged)


def test_an_edit_against_a_removal_is_a_conflict(tmp_path):
    status, text = merge(tmp_path, BASE, BASE.replace("about b", "new"), entry("a") + entry("c"))
    assert (status, entry("b", "new") in text) == (1, True)


def branch(chance, base, side):
    """Edits a list of (key, line). Gives the new list and the keys that it changed."""
    lines, changed = list(base), set()
    for step in range(chance.randint(1, 5)):
        place, action = (
            chance.randrange(len(lines)),
            chance.choice(["add", "add", "drop", "edit", "move"]),
        )
        key, line = lines[place]
        if action == "add":
            name = f"{side}{step}"
            lines.insert(chance.choice([place, len(lines)]), (name, entry(name)))
        elif action == "move" and "](" in line:
            lines.insert(chance.randrange(len(lines)), lines.pop(place))
        elif action != "move" and key:
            lines[place : place + 1] = [(key, f"{line[:-1]} {side}\n")] * (action == "edit")
            changed.add(key)
    return lines, changed


def test_a_thousand_pairs_of_branches(tmp_path):
    for seed in range(1000):
        chance, base = random.Random(seed), []
        for section in range(chance.randint(1, 3)):
            base += [
                (f"h{section}", f"## Part {section}\n"),
                ("", "\n"),
                (f"p{section}", f"Prose {section}.\n"),
            ]
            base += [
                (f"n{section}{n}", entry(f"n{section}{n}")) for n in range(chance.randint(3, 6))
            ]
        (ours, our_keys), (theirs, their_keys) = (branch(chance, base, side) for side in "ot")
        texts = ("".join(line for _, line in side) for side in (base, ours, theirs))
        status, merged = merge(tmp_path, *texts)
        found = Counter(line for line in merged.splitlines(keepends=True) if line.strip())
        wanted = {line for key, line in ours if key and key not in their_keys}
        wanted |= {line for key, line in theirs if key and key not in our_keys}
        assert all(found[line] == 1 for line in wanted), seed
        if not our_keys & their_keys:
            assert (status, set(found)) == (0, wanted), seed
