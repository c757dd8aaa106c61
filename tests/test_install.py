"""A wheel and a git URL, each installed outside the checkout."""

import os
import subprocess
import sys

import pytest

from tests.support import INDEX, STORE, note


@pytest.mark.parametrize("kind", ["wheel", "git"])
def test_install_then_set_up_check_fix_and_commit(
    repo, release, wheels, tmp_path, monkeypatch, kind
):
    source = f"git+{release.as_uri()}@v0.1.0"
    if kind == "wheel":
        subprocess.run(
            [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
            cwd=release,
            check=True,
        )
        [source] = tmp_path.glob("memguard_hooks-*.whl")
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

    assert memguard("init").returncode == 0
    assert ("rev: v0.1.0" in repo.read(".pre-commit-config.yaml")) == (kind == "git")
    repo.stage({f"{STORE}/oven.md": note("oven")})
    assert (memguard("check").returncode, memguard("fix").returncode) == (1, 0)
    repo.stage({f"{STORE}/tray.md": note("tray")})
    assert repo.try_git("commit", "-m", "First").status == 1
    repo.git("commit", "--all", "-m", "First")
    assert "(tray.md)" in repo.read(INDEX)
    assert "Why it matters" in memguard("explain", "secret").stdout
    assert "memguard-hooks[mcp]" in memguard("mcp").stderr
