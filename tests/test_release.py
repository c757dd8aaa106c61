"""The check that the release workflow makes of a tag."""

import json
import subprocess
import sys

import pytest

from memguard import __version__
from tests.support import PROJECT

PLUGIN = "plugin/.claude-plugin/plugin.json"
MARKETPLACE = ".claude-plugin/marketplace.json"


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
