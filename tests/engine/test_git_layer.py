"""The git layer's shortcuts give the answers of the long way, with few processes."""

import re
from pathlib import Path

import pytest

import memguard
from memguard.errors import AbsentError
from memguard.git import ledger
from memguard.git.blobs import read_contents
from memguard.git.history import History
from memguard.git.runner import Git, GitError
from memguard.git.snapshot import at_commit, staged_and_head


@pytest.fixture
def commands(tmp_path, monkeypatch):
    """Returns the git commands that some work runs."""

    def run(work):
        trace = tmp_path / "trace"
        trace.write_text("")
        with monkeypatch.context() as patch:
            patch.setenv("GIT_TRACE", str(trace))
            work()
        return re.findall(r"built-in: git (\S+)", trace.read_text())

    return run


def opened(repo):
    return Git.containing(str(repo.root))


def past_of(repo):
    git = opened(repo)
    history = History(at_commit(git, git.head))
    paths = history.gone_paths | history.snapshot.files.keys()
    return history.gone_paths, {path: history.changes_of(path) for path in paths}


def test_only_the_git_layer_builds_a_git_command():
    package = Path(memguard.__file__).parent
    builds_one = re.compile(
        r"""\.(?:run|call|stream)\(\s*\[?["'](?!stdio)|\bgit\.(?:run|call|start|stream)\("""
        r"|\bRunner\(|\bdiff_command\(|^\s*(?:import|from) git\b",
        re.MULTILINE,
    )
    texts = {file.relative_to(package): file.read_text("utf-8") for file in package.rglob("*.py")}
    assert {path.parts[0] for path, text in texts.items() if builds_one.search(text)} == {"git"}
    starting = {path.as_posix() for path, text in texts.items() if "import subprocess" in text}
    # Setup starts pre-commit.
    assert {path for path in starting if not path.startswith("setup/")} == {"git/runner.py"}


def test_a_record_that_caught_up_in_steps_equals_one_read_at_once(repo, monkeypatch, commands):
    monkeypatch.setattr(ledger, "_COMMITS_IN_A_SEGMENT", 2)
    monkeypatch.setattr(ledger, "_SMALL_SEGMENT", 4)
    for number in range(3):
        repo.commit({f"a/{number}.py": "x\n", "b/log.md": f"{number}\n"})
    repo.git("checkout", "--quiet", "-b", "side")
    repo.commit({"a/0.py": None, "side.py": "x\n"})
    past_of(repo)
    repo.git("checkout", "--quiet", "main")
    repo.commit({"a/1.py": None})
    assert past_of(repo)[0] == {"a/1.py"}
    repo.git("merge", "--quiet", "--no-edit", "side")
    assert commands(lambda: past_of(repo)) == ["rev-parse", "ls-tree", "rev-list", "diff-tree"]
    assert commands(lambda: past_of(repo)) == ["rev-parse", "ls-tree"]
    in_steps = past_of(repo)
    assert (in_steps[0], len(in_steps[1]["b/log.md"])) == ({"a/0.py", "a/1.py"}, 3)
    monkeypatch.setattr(ledger, "_COMMITS_IN_A_SEGMENT", 500)
    assert past_of(repo.clone(repo.root.parent / "fresh")) == in_steps


def test_the_last_commit_is_worked_out_from_what_is_staged(repo):
    def enter(mode, path):
        blob = repo.git("rev-parse", "HEAD" if mode == "160000" else "HEAD:kept")
        repo.git("update-index", "--add", "--cacheinfo", mode, blob, path)

    def listing(snapshot):
        return snapshot.commit, snapshot.files, snapshot.symlinks, snapshot.submodules

    repo.commit({"kept": "kept\n", "edited": "old\n", "deleted": "x\n", "folder/a": "x\n"})
    enter("120000", "link")
    enter("160000", "module")
    repo.git("commit", "--quiet", "-m", "Add other kinds")
    repo.stage({"edited": "new\n", "deleted": None, "folder/a": None, "added": "x\n"})
    for mode, path in [("100644", "link"), ("120000", "kept"), ("160000", "other")]:
        enter(mode, path)
    git = opened(repo)
    assert listing(staged_and_head(git)[1]) == listing(at_commit(git, git.head))


def test_blobs_take_one_process_unless_one_is_absent_or_too_large(repo, commands):
    repo.commit({"first": "1\n", "large": "x" * 200_000, "last": "3\n"})
    git = opened(repo)
    first, large, last = (at_commit(git, git.head).files[n] for n in ("first", "large", "last"))
    assert commands(lambda: list(read_contents(git, [first, large, last]))) == ["cat-file"]
    contents = dict(read_contents(git, [first, large, "1" * 40, last], limit=10))
    assert (contents[first], contents[last]) == (b"1\n", b"3\n")
    assert "200,000 bytes" in str(contents[large])
    assert isinstance(contents["1" * 40], AbsentError)


def test_gitpython_runs_in_a_folder_whose_name_looks_like_a_variable(repo, tmp_path):
    other = repo.create(tmp_path / "$HOME")
    commit = other.commit({"a": "x\n"})
    assert opened(other).call("rev-parse", "HEAD").decode().strip() == commit


def test_an_error_never_shows_the_login_of_an_address():
    error = GitError("fetch", b"fatal: unable to access 'https://ann:p@ss@example.com/a/b/'\n")
    assert str(error) == "git fetch failed: unable to access 'https://example.com/a/b/'"
