import contextlib
import gc
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pre_commit.main
import pytest
from hypothesis import HealthCheck, settings

from tests.namespace import loopback_only
from tests.support import PROJECT, WIRED, Repo

settings.register_profile(
    "full",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("quick", settings.get_profile("full"), max_examples=10)

# A test that needs one of these runs real clients, servers, installers or terminals: it is `slow`.
SLOW_FIXTURES = {"offline", "wheels", "hub", "review"}


@pytest.fixture(scope="session")
def _git_settings(tmp_path_factory):
    """The text of each test's ~/.gitconfig. New repositories get no sample hooks."""
    template = tmp_path_factory.mktemp("template")
    for folder in ("hooks", "info"):
        (template / folder).mkdir()
    (template / "info/exclude").touch()
    return (
        "[user]\nname = Test\nemail = test@example.com\n"
        f'[init]\ndefaultBranch = main\ntemplateDir = "{template.as_posix()}"\n'
        "[core]\nfsync = none\nsymlinks = true\nlongpaths = true\n"
        "[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )


@pytest.fixture(autouse=True)
def _scratch_home(tmp_path_factory, monkeypatch, _git_settings):
    """No test sees the real home folder, git settings, or the hook or CI that runs the suite."""
    for name in list(os.environ):
        if name.startswith(
            ("GIT_", "GITHUB_", "PRE_COMMIT", "PREK_", "CLAUDE", "XDG_", "MEMGUARD_")
        ):
            monkeypatch.delenv(name)
    # Without bytecode, each process that a test starts compiles memguard anew.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    # Unlike `mktemp`, this does not list the folders of all earlier tests.
    home = Path(tempfile.mkdtemp(prefix="home", dir=tmp_path_factory.getbasetemp()))
    (home / ".gitconfig").write_text(_git_settings, "utf-8")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("LOCALAPPDATA", str(home / "AppData/Local"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    # What `init` writes must not depend on the origin of the clone in which the suite runs.
    monkeypatch.setenv("MEMGUARD_SOURCE", "local")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.fixture(autouse=True)
def _pre_commit_installs_in_process(request, monkeypatch):
    """Runs the real `pre-commit install` without starting Python, which is most of an `init`.

    A slow test gets a process, and so does a call that fails, for the sake of its output.
    """
    run = subprocess.run

    def run_or_install(command, *args, **options):
        if _is_our_pre_commit_install(command) and not options.get("env"):
            with contextlib.chdir(options.get("cwd") or "."), contextlib.suppress(SystemExit):
                if pre_commit.main.main(command[command.index("install") :]) == 0:
                    return subprocess.CompletedProcess(command, 0, "", "")
        return run(command, *args, **options)

    if not request.node.get_closest_marker("slow"):
        monkeypatch.setattr(subprocess, "run", run_or_install)


def _is_our_pre_commit_install(command):
    if command[1:2] == ["install"]:
        return shutil.which(command[0]) == str(Path(sys.executable).with_name("pre-commit"))
    return command[:5] == [sys.executable, "-P", "-m", "pre_commit", "install"]


@pytest.fixture(autouse=os.name == "nt")
def _symlinks_with_backslashes(monkeypatch):
    """Windows cannot follow a symlink whose target is written with `/`, as the tests' are."""
    monkeypatch.setattr(Path, "symlink_to", lambda link, target: os.symlink(Path(target), link))


@pytest.fixture
def repo(tmp_path):
    """An empty git repository."""
    return Repo.create(tmp_path / "repo")


@pytest.fixture
def wired(repo):
    """A repository whose CLAUDE.md imports the index of `.claude/memory`."""
    repo.write(WIRED)
    return repo


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """A git repository with the files that users get, tagged v0.1.0."""
    root = tmp_path_factory.mktemp("release") / "memguard"
    for folder in ("memguard", "action"):
        shutil.copytree(
            PROJECT / folder, root / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in (
        *("action.yml", ".pre-commit-hooks.yaml", "README.md", "LICENSE"),
        *("pyproject.toml", "hatch_build.py", ".gitignore"),
    ):
        shutil.copy(PROJECT / name, root)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    env = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    env |= {"HOME": str(root.parent), "GIT_CONFIG_NOSYSTEM": "1"}
    for command in (["init"], ["add", "."], ["commit", "-m", "Release"], ["tag", "v0.1.0"]):
        subprocess.run([*git, *command], cwd=root, env=env, check=True, capture_output=True)
    return root


@pytest.fixture
def wheels(monkeypatch):
    """pip and uv install from the wheels that `make test` keeps, and from no index."""
    folder = Path(sys.prefix, "wheels")
    if not folder.is_dir():
        pytest.skip("the wheels are missing; run `make test`")
    env = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(folder), "PIP_CONFIG_FILE": os.devnull}
    # uv has no variable for this, and with UV_OFFLINE it would not run git.
    (uv_settings := Path.home() / "uv.toml").write_text("no-index = true\n")
    env |= {"UV_CONFIG_FILE": str(uv_settings), "UV_FIND_LINKS": str(folder)}
    for name, value in env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("MEMGUARD_SOURCE")  # What a test installs has an origin of its own.
    return env


@pytest.fixture
def offline():
    """The test, and every server and program that it starts, has only loopback."""
    with loopback_only():
        yield


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")
    parser.addoption("--slow", action="store_true", help="add slow tests, and all generated cases")


def _wants_slow_tests(config):
    return config.getoption("--slow") or config.getoption("markexpr") == "slow"


def pytest_configure(config):
    gc.set_threshold(100_000)  # As memguard does. Collections would take a tenth of the time.
    settings.load_profile("full" if _wants_slow_tests(config) else "quick")


@pytest.hookimpl(tryfirst=True)  # `-m` must see the marks.
def pytest_collection_modifyitems(config, items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")
    is_chosen = config.getoption("markexpr") or any("::" in arg for arg in config.args)
    if not is_chosen and not _wants_slow_tests(config):
        slow = [item for item in items if item.get_closest_marker("slow")]
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
        config.hook.pytest_deselected(items=slow)


def pytest_collection_finish():
    gc.freeze()  # The collected tests live to the end, so no collection need look at them.


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report
