import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.namespace import loopback_only
from tests.support import Repo

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _scratch_home(tmp_path_factory, monkeypatch):
    """No test sees the real home folder, git settings, or the hook or CI that runs the suite."""
    for name in list(os.environ):
        if name.startswith(
            ("GIT_", "GITHUB_", "PRE_COMMIT", "PREK_", "CLAUDE", "XDG_", "MEMGUARD_")
        ):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
        "[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.fixture
def repo(tmp_path):
    """An empty git repository."""
    return Repo.create(tmp_path / "repo")


@pytest.fixture
def wired(repo):
    """A repository whose CLAUDE.md imports the index of `.claude/memory`."""
    repo.write({"CLAUDE.md": "@.claude/memory/MEMORY.md\n"})
    return repo


@pytest.fixture
def offline():
    """The test, and every server and program that it starts, has only loopback."""
    with loopback_only():
        yield


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report
