"""The checks that the release workflow makes of a tag."""

import json
import subprocess
import sys

import pytest
import yaml

from memguard import __version__
from tests.support import PROJECT

PLUGIN = "plugin/.claude-plugin/plugin.json"
MARKETPLACE = ".claude-plugin/marketplace.json"
JOBS = yaml.safe_load((PROJECT / ".github/workflows/release.yml").read_text())["jobs"]


def check_version(folder, tag):
    command = [sys.executable, PROJECT / "scripts/check_version.py", tag]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return done.returncode, [line.split()[0] for line in done.stderr.splitlines()]


def test_the_files_of_this_repository_agree():
    assert check_version(PROJECT, f"v{__version__}") == (0, [])


@pytest.mark.parametrize(
    ("tag", "of_plugin", "in_marketplace", "blamed"),
    [
        ("v1.2.3", "1.2.3", "1.2.3", []),
        ("v1.2.4", "1.2.4", "1.2.4", ["memguard/__init__.py"]),
        ("v1.2.3", "1.2.2", "1.2.3", [PLUGIN]),
        ("v1.2.3", "1.2.3", "1.2", [MARKETPLACE]),
    ],
)
def test_each_file_is_held_to_the_tag(repo, tag, of_plugin, in_marketplace, blamed):
    repo.stage(
        {
            "memguard/__init__.py": '__version__ = "1.2.3"\n',
            PLUGIN: json.dumps({"version": of_plugin}),
            MARKETPLACE: json.dumps({"plugins": [{"version": in_marketplace}, {}]}),
        }
    )
    assert check_version(repo.root, tag) == (1 if blamed else 0, blamed)


def test_nothing_is_published_before_the_tests_and_the_build_have_passed():
    assert JOBS["test"]["uses"] == "./.github/workflows/ci.yml"
    for name in JOBS.keys() - {"test", "build"}:
        assert JOBS[name]["needs"] == ["test", "build"]


@pytest.mark.skipif(sys.platform == "win32", reason="the step runs on Linux")
def test_only_a_commit_of_main_is_released(repo):
    [step] = [step for step in JOBS["build"]["steps"] if "on main" in step.get("name", "")]
    older, tip, unmerged = (repo.commit({"a.txt": text}) for text in "123")
    repo.git("update-ref", "refs/remotes/origin/main", tip)
    for commit, status in ((older, 0), (tip, 0), (unmerged, 1)):
        repo.git("checkout", "--quiet", "--detach", commit)
        done = subprocess.run(["bash", "-e", "-c", step["run"]], cwd=repo.root, capture_output=True)
        assert done.returncode == status
