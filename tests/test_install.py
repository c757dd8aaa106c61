"""A clone and a git URL, each installed outside the checkout."""

import os
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.support import INDEX, STORE, Repo, note, publish


@pytest.mark.parametrize("kind", ["clone", "git URL"])
def test_install_then_set_up_check_fix_and_commit(
    repo, release, wheels, tmp_path, monkeypatch, kind
):
    address = publish(release, "https://git.example.com/team/memguard")
    repo.git("remote", "add", "origin", "git@git.example.com:team/shop.git")
    if kind == "clone":
        source, revision = tmp_path / "clone", Repo(release).git("rev-parse", "HEAD")
        repo.git("clone", address, str(source))
    else:
        source, revision = f"git+{address}@v0.1.0", "v0.1.0"
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run(
        ["uv", "venv", "--quiet", "--python", sys.executable, scripts.parent], check=True
    )
    subprocess.run(
        ["uv", "pip", "install", "--quiet", "--python", scripts.parent, source], check=True
    )
    monkeypatch.setenv(
        "PATH", os.environ["PATH"].replace(os.path.dirname(sys.executable), str(scripts))
    )

    def memguard(*args):
        return subprocess.run(
            [scripts / "memguard", *args], cwd=repo.root, capture_output=True, encoding="utf-8"
        )

    if kind == "clone":
        shutil.rmtree(source / "memguard")  # The installed memguard must not need its clone.
    assert f"Teammates get memguard from {address}@{revision}" in memguard("init").stdout
    [ours] = yaml.safe_load(repo.read(".pre-commit-config.yaml"))["repos"]
    assert (ours["repo"], ours["rev"]) == (address, revision)
    assert f"uses: team/memguard@{revision}" in repo.read(".github/workflows/memguard.yml")
    repo.stage({f"{STORE}/oven.md": note("oven")})
    assert (memguard("check").returncode, memguard("fix").returncode) == (1, 0)
    repo.stage({f"{STORE}/tray.md": note("tray")})
    assert repo.try_git("commit", "-m", "First").status == 1
    repo.git("commit", "--all", "-m", "First")
    assert "(tray.md)" in repo.read(INDEX)
    assert "Why it matters" in memguard("explain", "secret").stdout
    assert "memguard-hooks[mcp]" in memguard("mcp").stderr
