"""The cache never changes a result, whatever has happened to it."""

import contextlib
import json
import random
import sqlite3
import subprocess
import sys

import pytest

from memguard import limits
from tests.engine import caches
from tests.support import built_once, store


@pytest.fixture
@built_once
def stale(wired):
    """A repository in which a path, a symbol and a command have gone stale."""
    body = "Bake with `src/oven.py`.\n\nCall `knead_dough()`.\n\nRun `npm run proof`.\n"
    code = {"src/oven.py": "heat = 1\n", "mill.py": "def knead_dough():\n    pass\n"}
    wired.commit(code | {"package.json": '{"scripts": {"proof": "true"}}'})
    wired.commit(store(bread=body))
    wired.commit({"src/oven.py": None, "mill.py": "flour = 1\n", "package.json": "{}"})
    assert wired.rules() == {"stale-path", "stale-symbol", "stale-command"}
    return wired


@pytest.mark.parametrize("state", caches.STATES)
def test_a_damaged_cache(stale, state):
    expected = stale.report()
    for seed in range(6):
        caches.put_into(state, stale, random.Random(seed))
        assert stale.report() == expected


def test_a_value_that_was_altered_is_not_believed(stale):
    expected = stale.report()
    file = caches.cache_file(stale)
    assert b"src/oven.py" in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(b"src/oven.py", b"src/open.py"))
    assert stale.report() == expected


def test_a_file_that_is_no_database_is_replaced(stale):
    expected = stale.report()
    caches.cache_file(stale).write_bytes(b"This is not a database. " * 100)
    assert stale.report() == expected
    assert caches.cache_file(stale).read_bytes().startswith(b"SQLite")


def test_a_cache_that_cannot_be_made(stale):
    expected = stale.report()
    with caches.without_cache(stale):
        caches.cache_file(stale).parent.write_text("A file is in the way.")
        assert stale.report() == expected
        caches.cache_file(stale).parent.unlink()


def test_a_read_only_cache(stale):
    """Root may write anywhere, so SQLite's own mark for a read-only file stands in for a mode."""
    file = caches.cache_file(stale)
    content = bytearray(file.read_bytes())
    content[18] = 9  # This byte has the version of the format that a writer must know.
    file.write_bytes(content)
    stale.commit({"other.py": "x = 1\n"})
    with caches.without_cache(stale):
        expected = stale.report()
    assert stale.report() == expected


def test_a_cache_that_another_process_holds_is_waited_for_once(stale, monkeypatch):
    expected = stale.report()
    connections = []
    connect = sqlite3.connect

    def connect_without_patience(path, timeout, **options):
        connections.append(path)
        return connect(path, timeout=0)

    with contextlib.closing(connect(caches.cache_file(stale))) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        # The measuring of coverage uses SQLite too, as soon as the test ends.
        with monkeypatch.context() as patch:
            patch.setattr(sqlite3, "connect", connect_without_patience)
            assert stale.report() == expected
    assert len(connections) == 1
    assert caches.cache_file(stale).exists()


def test_several_processes_fill_one_cache(stale):
    expected = stale.report()
    caches.cache_file(stale).unlink()
    command = [sys.executable, "-m", "memguard", "check", "--format", "json"]
    processes = [
        subprocess.Popen(command, cwd=stale.root, stdout=subprocess.PIPE) for _ in range(3)
    ]
    assert [json.loads(process.communicate()[0]) for process in processes] == [expected] * 3
    assert stale.report() == expected


def test_a_cache_past_its_limit_starts_anew(stale, monkeypatch):
    expected = stale.report()
    with contextlib.closing(sqlite3.connect(caches.cache_file(stale))) as database:
        database.execute("INSERT INTO answers VALUES ('old', 0, zeroblob(1000000))")
        database.commit()
    monkeypatch.setattr(limits, "CACHE_BYTES", 500_000)
    stale.commit({"other.py": "x = 1\n"})
    assert stale.report() == expected
    assert caches.cache_file(stale).stat().st_size < 500_000


def test_a_lost_record_of_commits_that_git_has_dropped(stale):
    stale.git("commit", "--amend", "-m", "Drop the oven")
    stale.git("reflog", "expire", "--expire=now", "--all")
    stale.git("gc", "--quiet", "--prune=now")
    expected = stale.report()
    with contextlib.closing(sqlite3.connect(caches.cache_file(stale))) as database:
        lost = database.execute("DELETE FROM answers WHERE CAST(key AS TEXT) LIKE '%ledger part%'")
        assert lost.rowcount > 0
        database.commit()
    assert [stale.report(), stale.report()] == [expected, expected]


def test_worktrees_share_the_cache_and_keep_their_own_results(stale, tmp_path):
    stale.git("worktree", "add", "--detach", str(tmp_path / "earlier"), "HEAD^")
    earlier = type(stale)(tmp_path / "earlier")
    assert earlier.rules() == set()
    assert len(stale.rules()) == 3
    assert list(stale.root.glob(".git/**/cache.sqlite")) == [caches.cache_file(stale)]


def test_a_shallow_clone_that_is_deepened(stale, tmp_path):
    clone = stale.clone(tmp_path / "shallow", "--depth=1")
    report = clone.report()
    assert report["findings"] == []
    assert {gap["reason"] for gap in report["not_checked"]} == {"shallow clone"}
    clone.git("fetch", "--quiet", "--deepen=1")
    with caches.without_cache(clone):
        expected = clone.report()
    assert clone.report() == expected
    clone.git("fetch", "--quiet", "--unshallow")
    assert clone.report() == stale.report()


def test_a_partial_clone_that_gets_its_objects(stale, tmp_path):
    stale.git("config", "uploadpack.allowFilter", "true")
    clone = stale.clone(tmp_path / "partial", "--filter=blob:none")
    assert "stale-symbol" in {gap["rule"] for gap in clone.report()["not_checked"]}
    clone.git("log", "--patch")  # This fetches the blobs.
    assert clone.report() == stale.report()


def test_a_second_run_does_not_read_the_history_again(stale, tmp_path, monkeypatch):
    cold, warm = tmp_path / "cold.trace", tmp_path / "warm.trace"
    caches.cache_file(stale).unlink()
    for trace in (cold, warm):
        monkeypatch.setenv("GIT_TRACE", str(trace))
        stale.report()
    assert "git diff-tree" in cold.read_text()
    assert "git diff-tree" not in warm.read_text()
