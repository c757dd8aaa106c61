"""What the last release wrote still opens whole, and the oldest git that we name works."""

import json
import os
import subprocess
import sys
import tarfile

import pytest

from tests.agent.calls import RELEASED_HOOK
from tests.engine.story import Story
from tests.support import INDEX, PROJECT, STORE, Repo, entry, not_on_windows, store, tool

RELEASE = "c080f09"


@pytest.fixture
def released(repo, tmp_path):
    """Runs the released version, from this project's own history, in the repository."""
    archive = tmp_path / "release.tar"
    # CI may run as another user than the one who checked the project out.
    command = ["-c", "safe.directory=*", "archive", f"--output={archive}", RELEASE, "memguard"]
    if Repo(PROJECT).try_git(*command).status:
        pytest.skip("this clone lacks the released commit; run `git fetch --unshallow`")
    with tarfile.open(archive) as files:
        files.extractall(tmp_path / "release", filter="data")

    def run(*args):
        variables = os.environ | {"PYTHONPATH": str(tmp_path / "release")}
        done = subprocess.run(
            [sys.executable, *args], cwd=repo.root, env=variables, input=b"", capture_output=True
        )
        assert done.returncode == 0, done
        return done.stdout.decode()

    assert str(tmp_path) in run("-c", "import memguard; print(memguard.__file__)")
    return lambda *args: run("-m", "memguard", *args)


@not_on_windows("that release was never run")
@pytest.mark.slow
def test_what_the_release_wrote(repo, released):
    repo.commit({"README.md": "# Bakery\n"})
    released("init", "--agent-hooks")
    released("new", "reference", "Salt goes in after the rest")
    names = [f"{grain}-loaf{number}" for grain in ("rye", "oat", "corn") for number in range(70)]
    repo.write(store(*names) | {INDEX: repo.read(INDEX) + "".join(map(entry, names))})
    released("fix", "--fold")
    repo.commit()
    written = repo.contents()
    assert len([path for path in written if path.startswith(STORE)]) > len(names) + 2

    theirs, ours = json.loads(released("check", "--format", "json")), repo.report()
    assert ours["findings"] == theirs["findings"] == []
    assert ours["stores"][0].items() >= theirs["stores"][0].items()
    assert ours["stores"][0]["notes"] == len(names) + 1
    assert repo.run("fix", "--fold").status == 0
    assert repo.contents() == written
    settings = json.loads(repo.read(".claude/settings.json"))
    assert settings["hooks"]["Stop"][0]["hooks"][0]["command"] == RELEASED_HOOK
    assert repo.run("init").status == 0
    changed = {path for path, content in repo.contents().items() if content != written.get(path)}
    assert changed == {".claude/settings.local.json"}
    assert repo.run("init", "--agent-hooks").status == 0
    hooks = json.loads(repo.read(".claude/settings.json"))["hooks"]
    assert [len(groups) for groups in hooks.values()] == [1] * 5
    added = repo.run("new", "reference", "Yeast dies in heat")
    assert added.status == 0
    repo.stage()
    assert repo.rules() == set()


@pytest.mark.slow
def test_the_oldest_git(repo, monkeypatch):
    monkeypatch.setenv("PATH", str(tool("git-2.31.0/bin")), prepend=os.pathsep)
    assert repo.git("version") == "git version 2.31.0"
    Story(repo, 1, monkeypatch).tell()


def test_an_older_git_is_refused(repo, monkeypatch):
    repo.commit(store("bread"))
    monkeypatch.setenv("PATH", str(tool("git-2.30.2/bin")), prepend=os.pathsep)
    result = repo.run("check")
    assert (result.status, "needs git 2.31 or newer" in result.err) == (2, True)
