"""History is followed by ancestry, and read alike whatever its dates and encodings."""

import subprocess

import pytest

from memguard.git import ledger
from memguard.limits import FILE_BYTES
from tests.support import INDEX, STORE, entry, note, store

FILLER = "".join(f"value_{number} = {number}\n" for number in range(20))
FUNCTION = "def knead_dough():\n    pass\n"


def commit_on(repo, day, files, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"2026-01-{day:02}T12:00:00")
    return repo.commit(files, date=f"2026-01-{day:02}T12:00:00")


def messages(repo, rule, *scope):
    return [finding["message"] for finding in repo.findings(rule, *scope)]


@pytest.mark.parametrize(("side_day", "main_day"), [(5, 9), (9, 5), (1, 2)])
@pytest.mark.parametrize("removed_on", ["side", "main"])
def test_the_commit_that_removed_a_name_is_blamed_across_a_merge(
    wired, monkeypatch, side_day, main_day, removed_on
):
    files = store(bread="Call `knead_dough()` first.\n") | {"mill.py": FUNCTION + FILLER}
    commit_on(wired, 3, files, monkeypatch)
    wired.git("branch", "side")
    commits = {}
    for branch, day in (("side", side_day), ("main", main_day)):
        wired.git("checkout", "--quiet", branch)
        text = FILLER if branch == removed_on else FUNCTION + FILLER + "more = 1\n"
        commits[branch] = commit_on(wired, day, {"mill.py": text}, monkeypatch)
    wired.git("merge", "--quiet", "--no-edit", "side")
    [message] = messages(wired, "stale-symbol")
    assert commits[removed_on][:7] in message


def test_a_note_from_a_branch_that_had_not_seen_the_deletion(wired, monkeypatch):
    """By its date the note came later, but its author still had the file."""
    commit_on(wired, 1, store("salt") | {"src/oven.py": FILLER}, monkeypatch)
    wired.git("branch", "side")
    deletion = commit_on(wired, 2, {"src/oven.py": None}, monkeypatch)
    wired.git("checkout", "--quiet", "side")
    commit_on(wired, 28, store("salt", bread="Bake with `src/oven.py`.\n"), monkeypatch)
    wired.git("checkout", "--quiet", "main")
    wired.git("merge", "--quiet", "--no-commit", "side")
    [message] = messages(wired, "stale-path", "--staged")
    assert f"deleted in {deletion[:7]}" in message


@pytest.mark.parametrize("brought_by", ["both sides", "the side branch"])
def test_a_merge_that_drops_a_file_is_blamed(wired, brought_by):
    bread = store(bread="Bake with `src/oven.py`.\n") | {"src/oven.py": FILLER}
    wired.commit(bread if brought_by == "both sides" else {})
    wired.git("checkout", "--quiet", "-b", "side")
    wired.commit(bread | {"side.py": "x = 1\n"})
    wired.git("checkout", "--quiet", "main")
    wired.commit({"main.py": "y = 1\n"})
    wired.git("merge", "--quiet", "--no-commit", "side")
    merge = wired.commit({"src/oven.py": None})
    wired.commit({"later.py": "z = 1\n"})
    [message] = messages(wired, "stale-path")
    assert f"deleted in {merge[:7]}" in message


def test_a_merge_from_before_a_file_came_back_is_not_blamed(wired):
    wired.commit()
    for side in ("first", "second"):
        wired.git("checkout", "--quiet", "-b", side)
        wired.commit({f"{side}.py": "x = 1\n"})
        wired.git("checkout", "--quiet", "main")
        wired.commit(store(bread="Bake with `src/oven.py`.\n") | {"src/oven.py": FILLER})
        wired.git("merge", "--quiet", "--no-commit", side)
        merge = wired.commit({"src/oven.py": None})
    [message] = messages(wired, "stale-path")
    assert f"deleted in {merge[:7]}" in message


def test_versions_of_a_note_that_were_too_large_leave_no_gap(wired):
    wired.commit(store(bread="a" * FILE_BYTES))
    wired.commit(store(bread="b" * FILE_BYTES))
    wired.commit(store("bread") | {f"{STORE}/salt.md": note("salt")})
    assert (wired.rules(), wired.report()["not_checked"]) == ({"note-unindexed"}, [])


def test_each_run_reads_the_commits_made_since_the_last(wired, monkeypatch):
    monkeypatch.setattr(ledger, "_SMALL_SEGMENT", 0)  # As in a long history.
    wired.commit(store(bread="Use `src/oven.py`.\n") | {"src/oven.py": FILLER})
    for _ in range(2):
        deletion = wired.commit({"src/oven.py": None})
        [message] = messages(wired, "stale-path")
        assert f"deleted in {deletion[:7]}" in message
        wired.commit({"src/oven.py": FILLER})


def test_another_branch_leaves_no_trace(wired):
    wired.commit(store(bread="Bake with `src/oven.py`.\n") | {"src/mill.py": "x = 1\n"})
    wired.git("checkout", "--quiet", "-b", "side")
    wired.commit({"src/oven.py": FILLER})
    wired.commit({"src/oven.py": None})
    assert wired.rules() == {"stale-path"}
    wired.git("checkout", "--quiet", "main")
    assert wired.rules() == set()


@pytest.mark.parametrize("header", [b"", b"encoding ISO-8859-1\n", b"encoding no-such-thing\n"])
def test_a_subject_that_is_not_utf_8(wired, header):
    parent = wired.commit(store(bread="Bake with `src/oven.py`.\n") | {"src/oven.py": FILLER})
    wired.stage({"src/oven.py": None})
    person = "Test <test@example.com> 1900000000 +0000"
    fields = f"tree {wired.git('write-tree')}\nparent {parent}\nauthor {person}\n"
    raw = f"{fields}committer {person}\n".encode() + header + b"\nSuppression d\xe9j\xe0 \xff\r!\n"
    command = ["git", "hash-object", "-t", "commit", "-w", "--stdin"]
    commit = subprocess.check_output(command, cwd=wired.root, input=raw).decode().strip()
    wired.git("update-ref", "HEAD", commit)
    for _ in ("cold", "warm"):
        [message] = messages(wired, "stale-path")
        assert commit[:7] in message


def test_a_repository_with_sha_256_ids(tmp_path, repo):
    repo = repo.create(tmp_path / "sha256", "--object-format=sha256")
    repo.commit(store(bread="Bake with `src/oven.py`.\n") | {"src/oven.py": FILLER})
    repo.commit({"src/oven.py": None, "src/stove.py": FILLER})
    [message] = messages(repo, "stale-path")
    assert "renamed to `src/stove.py`" in message


def test_an_entry_older_than_the_deletion_of_its_note_goes(wired):
    wired.commit(store("bread", "salt"))
    wired.commit({f"{STORE}/salt.md": None})
    wired.run("fix")
    assert wired.read(INDEX) == entry("bread")


@pytest.mark.parametrize("when", ["with the deletion", "later", "not committed"])
def test_an_entry_newer_than_the_deletion_of_its_note_is_kept(wired, when):
    """Its words may be the only copy."""
    index = entry("bread") + entry("salt", "never more than nine grams")
    wired.commit(store("bread", "salt"))
    wired.write({f"{STORE}/salt.md": None})
    if when != "with the deletion":
        wired.commit()
    wired.write({INDEX: index})
    if when != "not committed":
        wired.commit()
    wired.run("fix")
    assert wired.read(INDEX) == index
    [finding] = wired.findings("index-dead-link")
    assert not finding["fixable"]


@pytest.mark.parametrize("is_committed", [True, False])
def test_a_note_that_was_listed_and_delisted_within_a_branch(wired, is_committed):
    base = wired.commit(store("bread"))
    wired.commit(store("bread", "salt"))
    wired.write({INDEX: entry("bread")})
    if is_committed:
        wired.commit()
    assert wired.rules("--since", base) == wired.rules() == {"note-delisted"}
