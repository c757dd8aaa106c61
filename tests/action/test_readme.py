"""The README alone, typed as it stands, leads to a mended note and to a first comment."""

import os
import re
import subprocess
import sys

from tests.action.fake_api import serving
from tests.action.pull_request import PullRequest
from tests.support import PROJECT, Repo, publish

README = (PROJECT / "README.md").read_text(encoding="utf-8")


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


def test_every_command_of_the_readme(act, release, repo, tmp_path, monkeypatch):
    install, set_up, tour = re.findall(r"(?ms)^```sh\n(.*?)^```", README)
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("pipx", "uv"):
        (tools / name).symlink_to(os.path.join(os.path.dirname(sys.executable), name))
    # The memguard of this checkout is out of reach, so only the installed one can answer.
    monkeypatch.setenv("PATH", f"{os.environ['HOME']}/.local/bin:{tools}:/usr/bin:/bin")
    repo.git("clone", publish(release), str(tmp_path / "memguard"))
    shell(install, tmp_path / "memguard")

    assert "No findings" in shell(set_up, repo.root)
    for command in re.findall(r"\| `(memguard [^`]*)`", README):
        shell(command, repo.root)

    assert "warning[stale-path]: `retry.py` was renamed" in shell(tour, tmp_path)
    shop = Repo(tmp_path / "shop")
    assert "+The cap is in `backoff.py`." in shop.git("diff")

    workflow = shop.read(".github/workflows/memguard.yml")
    on_github = shop.clone(tmp_path / "hub", "--branch", "main")
    pull = PullRequest(on_github, base={})
    on_github.git("branch", "--force", "work", "origin/tidy")
    pull.push({})
    with serving() as api:
        status, log = act(pull.checkout(), pull.event(), api.url, workflow=workflow)
    assert status == 0, log
    [comment] = api.comments
    assert "`retry.py` was renamed to `backoff.py`" in comment["body"]
