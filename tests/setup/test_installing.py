"""Which of git's hooks `init` installs, and with whose pre-commit."""

import json
import os
import sys

import pytest

from tests.setup.test_init import CONFIG, init
from tests.support import STORE, note

pytestmark = pytest.mark.slow

AT_COMMIT, AT_MERGE = ".git/hooks/pre-commit", ".git/hooks/pre-merge-commit"


def merge_hook(repo):
    hooks = json.loads(repo.run("status", "--format", "json").out)["clone"]["hooks"]
    [hook] = [hook for hook in hooks if hook["hook"] == "pre-merge-commit"]
    return hook["state"], hook["remedy"]


def test_a_merge_is_checked_unless_the_branch_has_no_settings(repo):
    start = repo.commit()
    for branch in ("old", "other"):
        repo.git("switch", "--quiet", "-c", branch, start)
        repo.commit({branch: ""})
    repo.git("switch", "--quiet", "main")
    init(repo)
    repo.commit()
    repo.git("switch", "--quiet", "-c", "notes")
    repo.commit({f"{STORE}/oven.md": note("oven")})
    repo.git("switch", "--quiet", "main")
    assert "hook id: memguard" in repo.try_git("merge", "--no-ff", "--no-edit", "notes").err
    repo.git("reset", "--quiet", "--hard")
    repo.git("switch", "--quiet", "old")
    assert repo.try_git("merge", "--no-edit", "other").status == 0


def test_a_clone_that_has_only_the_first_hook_gets_the_second(repo):
    init(repo)
    repo.write({AT_MERGE: None})
    assert merge_hook(repo) == ("not installed", "`memguard init`")
    init(repo)
    assert merge_hook(repo)[0] == "installed"


def test_someones_own_script_for_merges_stays(repo):
    repo.write({AT_MERGE: "#!/bin/sh\nmake lint\n"})
    (repo.root / AT_MERGE).chmod(0o755)
    init(repo)
    assert repo.read(AT_MERGE) == "#!/bin/sh\nmake lint\n"
    assert merge_hook(repo) == ("not installed", None)
    repo.write({AT_MERGE: repo.read(AT_MERGE) + "memguard check --staged\n"})
    assert merge_hook(repo)[0] == "installed"


def test_no_hook_of_the_users_is_moved_and_the_printed_line_completes_the_set_up(repo):
    names = ("pre-commit", "pre-commit.legacy", "commit-msg", "post-merge")
    own = {f".git/hooks/{name}": f"#!/bin/sh\necho my {name}\n" for name in names}
    types = "default_install_hook_types: [pre-commit, commit-msg, pre-push]\nrepos: []\n"
    repo.write(own | {CONFIG: types})
    (repo.root / AT_COMMIT).chmod(0o755)
    out = init(repo)
    assert {path: repo.read(path) for path in own} == own
    assert "to your own hook" in repo.run("status").out
    [line] = [line for line in out.splitlines() if line.endswith("|| exit 1")]
    repo.write({AT_COMMIT: own[AT_COMMIT] + line + "\n"})
    assert "pre-commit            yes" in repo.run("status").out
    repo.git("add", "--all")
    said = repo.try_git("commit", "-m", "Set up").err
    assert ("my pre-commit" in said, "memguard" in said) == (True, True), said


def test_the_teams_other_hooks_do_not_start_to_run_at_merges(repo):
    hook = "{id: lint, name: lint, entry: 'false', language: system}"
    repo.write({CONFIG: f"repos:\n- repo: local\n  hooks: [{hook}]\n"})
    init(repo)
    assert not (repo.root / AT_MERGE).exists()
    assert merge_hook(repo) == ("not installed", None)
    repo.write({CONFIG: "default_stages: [pre-commit]\n" + repo.read(CONFIG)})
    init(repo)
    assert merge_hook(repo)[0] == "installed"


@pytest.mark.skipif(os.name == "nt", reason="the test writes shell scripts")
@pytest.mark.parametrize("state", ["fit", "too old", "broken"])
def test_the_users_own_pre_commit_is_preferred_if_it_can_run_us(repo, tmp_path, monkeypatch, state):
    python, program = tmp_path / "python", tmp_path / "pre-commit"
    python.write_text(
        f'#!/bin/sh\nexec {sys.executable} "$@"\n' if state == "fit" else "#!/bin/false"
    )
    program.write_text(
        f"#!{'/bin/false' if state == 'broken' else sys.executable}\n"
        f"import sys, pre_commit.main\nsys.executable = {str(python)!r}\n"
        "sys.exit(pre_commit.main.main())\n"
    )
    for file in (python, program):
        file.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    init(repo)
    for hook in (AT_COMMIT, AT_MERGE):
        assert f"INSTALL_PYTHON={python if state == 'fit' else sys.executable}\n" in repo.read(hook)


@pytest.mark.skipif(os.name == "nt", reason="the test writes shell scripts")
def test_prek_under_the_name_of_pre_commit(repo, tmp_path, monkeypatch):
    (tmp_path / "pre-commit").symlink_to(os.path.join(os.path.dirname(sys.executable), "prek"))
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    init(repo)
    assert not (repo.root / f"{AT_COMMIT}.legacy").exists()
    repo.git("add", "--all")
    commit = repo.try_git("commit", "-m", "Set up")
    assert (commit.status, "hook id: memguard" in commit.err) == (0, True), commit
