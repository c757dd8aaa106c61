"""Merging an index under git: with the driver, and with `fix` after a conflict."""

import os
import shutil

import pytest

from tests.support import INDEX, STORE, built_once, entry, note, store

BASE = entry("a") + entry("b") + entry("c")


def diverge(repo, ours, theirs):
    repo.commit(store("a", "b", "c"))
    repo.git("switch", "--quiet", "--create", "other")
    repo.commit({INDEX: theirs, f"{STORE}/y.md": note("y")})
    repo.git("switch", "--quiet", "main")
    repo.commit({INDEX: ours, f"{STORE}/x.md": note("x")})


@pytest.fixture
@built_once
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


def test_two_edits_of_one_entry_leave_gits_conflict(driven):
    diverge(
        driven,
        BASE.replace("about c", "ours") + entry("x"),
        BASE.replace("about c", "theirs") + entry("y"),
    )
    assert driven.try_git("merge", "other").status == 1
    ours, theirs = entry("c", "ours") + entry("x"), entry("c", "theirs") + entry("y")
    conflict = f"<<<<<<< ours\n{ours}=======\n{theirs}>>>>>>> theirs\n"
    assert driven.read(INDEX) == entry("a") + entry("b") + conflict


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
    assert [finding["fixable"] for finding in wired.findings("conflict-marker")] == [True]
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


def test_fix_keeps_a_deletion_that_someone_made_in_the_conflict(repo):
    diverge(repo, BASE + entry("x"), BASE + entry("y"))
    repo.try_git("merge", "other")
    edited = repo.read(INDEX).replace(entry("b"), "")
    repo.write({INDEX: edited})
    assert "edited since the conflict" in repo.run("fix").out
    assert repo.read(INDEX) == edited


def test_fix_leaves_gits_conflict_where_the_merge_is_in_doubt(repo):
    diverge(repo, BASE + "\n[1]: x.md\n\n- [X][1]\n", BASE + "\n[1]: y.md\n\n- [Y][1]\n")
    repo.try_git("merge", "other")
    conflict = repo.read(INDEX)
    assert "not merged, as a link in the line" in repo.run("fix").out
    assert repo.read(INDEX) == conflict
    assert [finding["fixable"] for finding in repo.findings("conflict-marker")] == [False]


def test_fix_names_the_entry_that_both_sides_changed(repo):
    ours, theirs = (BASE.replace("about c", words) for words in ("ours", "theirs"))
    diverge(repo, ours + entry("x"), theirs + entry("y"))
    repo.try_git("merge", "other")
    conflict = repo.read(INDEX)
    assert "not merged, as both sides changed `- [C](c.md)" in repo.run("fix").out
    assert repo.read(INDEX) == conflict


def test_fix_merges_an_index_that_both_branches_created(repo):
    repo.commit({"README.md": "Bread\n"})
    repo.git("switch", "--quiet", "--create", "other")
    repo.commit(store("y") | {INDEX: "# Memory\n\n" + entry("y")})
    repo.git("switch", "--quiet", "main")
    repo.commit(store("x") | {INDEX: "# Memory\n\n" + entry("x")})
    repo.try_git("merge", "other")
    repo.run("fix")
    assert repo.read(INDEX) == "# Memory\n\n" + entry("x") + entry("y")


def test_the_driver_stops_a_merge_that_git_would_let_into_a_retired_section(driven):
    driven.commit(store("a", "b", "c") | {INDEX: "## Current\n" + BASE})
    driven.git("switch", "--quiet", "--create", "other")
    driven.commit({INDEX: "## Obsolete\n" + BASE})
    driven.git("switch", "--quiet", "main")
    driven.commit({INDEX: "## Current\n" + BASE + entry("x")})
    result = driven.try_git("merge", "other")
    assert result.status == 1
    assert "would no longer stand under `## Current`" in result.err
    ours, theirs = "## Current\n" + BASE + entry("x"), "## Obsolete\n" + BASE
    assert driven.read(INDEX) == f"<<<<<<< ours\n{ours}=======\n{theirs}>>>>>>> theirs\n"


def test_fix_leaves_a_conflict_that_someone_resolved_but_has_not_staged(wired):
    diverge(wired, BASE + entry("x"), BASE + entry("y"))
    assert wired.try_git("merge", "other").status == 1
    resolved = entry("y") + BASE + entry("x")
    wired.write({INDEX: resolved})
    assert "merged" not in wired.run("fix").out
    assert wired.read(INDEX) == resolved
