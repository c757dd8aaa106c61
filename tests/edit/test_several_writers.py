"""Writers take turns, and none loses another's work."""

import os
import subprocess
import sys
import tempfile

import filelock
import pytest

from memguard.edit import writer
from tests.support import INDEX, STORE, Repo, entry, note, store

SAVER = """
import sys
from memguard.cli import main
worker, way = sys.argv[1:]
if way == "mcp":
    from memguard.agent.server import Memory
print("ready", flush=True)
sys.stdin.read()
for number in range(5):
    fact = f"Queue q{worker}x{number} drains at night"
    if way == "mcp":
        Memory(".").save("reference", fact)
    elif way == "new":
        assert main(["new", "reference", fact]) == 0
    else:
        assert main([way]) in (0, 1)
"""


def run_at_once(repo, ways):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": repo.root}
    workers = [
        subprocess.Popen([sys.executable, "-c", SAVER, str(number), way], **pipes)
        for number, way in enumerate(ways)
    ]
    for worker in workers:
        worker.stdout.readline()
    for worker in workers:
        worker.stdin.close()
    for worker in workers:
        with worker:
            worker.stdout.read()
    assert [worker.returncode for worker in workers] == [0] * len(ways)


def saved_and_listed(repo):
    notes = list((repo.root / STORE).glob("queue-*.md"))
    links = [repo.read(INDEX).count(f"({path.name})") for path in notes]
    return len(notes), set(links)


@pytest.mark.slow
def test_eight_savers_beside_two_fixers(wired):
    wired.commit(store(oven="Text ") | {f"{STORE}/tray.md": note("tray")})
    run_at_once(wired, ["new"] * 7 + ["mcp", "fix", "index"])
    assert saved_and_listed(wired) == (40, {1})
    assert wired.read(INDEX).count("(tray.md)") == 1
    assert all(path.endswith(".md") for path in wired.contents())


def test_savers_outside_git(tmp_path):
    folder = Repo(tmp_path)
    folder.write(store("oven"))
    run_at_once(folder, ["new"] * 3)
    assert saved_and_listed(folder) == (15, {1})


def test_a_wait_has_a_limit_and_a_run_without_edits_does_not_wait(wired, monkeypatch):
    monkeypatch.setattr(writer, "LONGEST_WAIT", 0)
    wired.commit(store("oven"))
    with filelock.FileLock(wired.root / ".git/memguard-writer.lock"):
        assert wired.run("fix").status == 0
        refused = wired.run("new", "reference", "Trays rust")
    assert (refused.status, "another memguard still holds" in refused.err) == (2, True)
    assert wired.git("status", "--short") == ""


def test_a_read_only_git_directory_gives_way_to_the_users_lock(wired, tmp_path, monkeypatch):
    wired.commit(store("oven"))
    # The superuser may write whatever a folder's mode is, so the answer is made up.
    access = os.access
    monkeypatch.setattr(
        os, "access", lambda path, mode: not str(path).endswith(".git") and access(path, mode)
    )
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(writer, "LONGEST_WAIT", 0)
    assert wired.run("new", "reference", "Trays rust").status == 0
    assert not list(wired.root.glob(".git/memguard-writer.*"))
    [users_lock] = tmp_path.glob("memguard-writer-*.lock")
    with filelock.FileLock(users_lock):
        assert "still holds" in wired.run("new", "reference", "Pans warp").err


def test_an_edit_made_without_the_lock_is_planned_around(wired):
    wired.commit(store("oven") | {f"{STORE}/tray.md": note("tray")})
    code = f"""
import sys
from memguard.cli import main
lines = [{entry("tray")!r}]
def agent_writes(event, args):
    if event == "open" and str(args[0]).endswith("writer.lock") and lines:
        with open({INDEX!r}, "a", encoding="utf-8", newline="") as index:
            index.write(lines.pop())
sys.addaudithook(agent_writes)
sys.exit(main(["new", "reference", "Pans warp"]))
"""
    subprocess.run([sys.executable, "-c", code], cwd=wired.root, check=True)
    assert wired.read(INDEX).startswith(entry("oven") + entry("tray") + "- [Pans warp]")
