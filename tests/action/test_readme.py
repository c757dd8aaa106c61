"""The README, typed as it stands, leads to a finding, a fix and a comment."""

import os
import re
import subprocess
import sys

import pytest

from tests.action.fake_api import serving
from tests.action.pull_request import PullRequest
from tests.support import PROJECT, publish

README = (PROJECT / "README.md").read_text(encoding="utf-8")
FILLED_IN = README.replace("OWNER", "example").replace("REVISION", "v0.1.0")
CONFIG, WORKFLOW = ".pre-commit-config.yaml", ".github/workflows/memguard.yml"
FINDING = "`src/retry.py` was renamed to `src/backoff.py`"


def blocks(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", FILLED_IN)


def shell(script, folder):
    done = subprocess.run(
        ["bash", "-e", "-c", script],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.fixture
def shop(repo, release, wheels, tmp_path, monkeypatch):
    """A repository with only an AGENTS.md, on a machine that has installers and no memguard."""
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("pipx", "uv", "pre-commit"):
        (tools / name).symlink_to(os.path.join(os.path.dirname(sys.executable), name))
    monkeypatch.setenv("PATH", f"{os.environ['HOME']}/.local/bin:{tools}:/usr/bin:/bin")
    publish(release)
    repo.commit({"AGENTS.md": "The cap is in `src/retry.py`.\n", "src/retry.py": "CAP = 3\n"})
    return repo


def commit_a_rename(shop):
    """Commits the set-up, and a rename on a branch. Returns what the hook says of the rename."""
    shell("git add --all && git commit -m 'Add the checks'", shop.root)
    return shell(
        "git switch -c tidy && git mv src/retry.py src/backoff.py && git commit -m Tidy", shop.root
    )


def comment_on_the_rename(shop, act, folder):
    """Opens a pull request from that branch, and runs the repository's own workflow."""
    on_github = shop.clone(folder / "hub", "--branch", "main")
    pull = PullRequest(on_github, base={})
    on_github.git("branch", "--force", "work", "origin/tidy")
    pull.push({})
    with serving() as api:
        status, log = act(pull.checkout(), pull.event(), api.url, workflow=shop.read(WORKFLOW))
    assert status == 0, log
    [comment] = api.comments
    return comment["body"]


def test_every_command_and_snippet(act, shop, tmp_path):
    try_it, install_and_fix, verify, share = blocks("sh")
    shop.write(dict(zip([CONFIG, WORKFLOW], blocks("yaml"), strict=True)))
    shell("pre-commit install", shop.root)
    assert FINDING in commit_a_rename(shop)
    assert FINDING in comment_on_the_rename(shop, act, tmp_path)

    before = shop.contents()
    assert FINDING in shell(try_it, shop.root)
    assert shop.contents() == before

    # A diff that is not empty exits with 1.
    shown = shell(install_and_fix.replace("--diff", "--diff || test $? = 1"), shop.root)
    assert "+The cap is in `src/backoff.py`." in shown
    assert shop.read("AGENTS.md") == "The cap is in `src/backoff.py`.\n"
    assert "AGENTS.md" in shell(verify, shop.root)
    shell("memguard check --format prompt && memguard init --checks-only", shop.root)
    assert "this checkout's store" in shell(share, shop.root)
    shell("git add --all && git commit -m 'Share the notes'", shop.root)

    teammate = shop.clone(tmp_path / "teammate")
    shell("memguard init", teammate.root)
    assert teammate.git("status", "--short") == ""
    assert "this checkout's store" in shell("memguard status", teammate.root)


@pytest.mark.parametrize(
    "install",
    [
        "pipx install git+https://github.com/example/memguard@v0.1.0",
        "git clone https://github.com/example/memguard && uv build --wheel --out-dir . memguard"
        " && rm -rf memguard && pipx install ./*.whl",
    ],
    ids=["git URL", "wheel"],
)
def test_an_installed_copy_runs_as_hook_action_and_command(act, shop, tmp_path, install):
    shell(install, tmp_path)
    shell("memguard init --checks-only", shop.root)
    assert FINDING in commit_a_rename(shop)
    assert FINDING in comment_on_the_rename(shop, act, tmp_path)
    shell("memguard fix", shop.root)
    assert shop.read("AGENTS.md") == "The cap is in `src/backoff.py`.\n"
