"""The real start.sh, run by a user who may write neither the checkout nor the home folder."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.action.fake_api import serving
from tests.action.hub import MOVE, SERVER_URL, Hub
from tests.support import STORE, note

USER = 65534
RUNNER = 1001
PYTHON = "/usr/bin/python3"  # The one that runs the tests may be closed to other users.


def give(folder, owner):
    for path in (folder, *folder.rglob("*")):
        os.chown(path, owner, owner)


def everything_in(folder):
    return {path: path.is_dir() or path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def machine(offline, release, wheels):
    """A folder that every user may read, unlike `tmp_path`."""
    if not os.path.exists(PYTHON):
        pytest.skip(f"{PYTHON} is missing")
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        folder = Path(scratch)
        folder.chmod(0o755)
        action = folder / "_actions/ann/guard/release/v1"
        shutil.copytree(release, action, ignore=shutil.ignore_patterns(".git"))
        shutil.copytree(wheels["PIP_FIND_LINKS"], folder / "wheels")
        for name in ("home", "_temp", "tmp", "workspace"):
            (folder / name).mkdir()
        for name in ("output", "summary"):
            (folder / "_temp" / name).touch()
        give(folder / "tmp", USER)
        yield folder


def start(machine, hub, api, event):
    (machine / "event.json").write_text(json.dumps(event))
    (machine / "home/.gitconfig").write_text(
        f'[url "{hub.url}"]\ninsteadOf = {SERVER_URL}/o/r.git\n'
    )
    action = machine / "_actions/ann/guard/release/v1"
    environment = {
        "PATH": "/usr/bin:/bin",
        "HOME": machine / "home",
        "TMPDIR": machine / "tmp",
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": machine / "wheels",
        "PIP_CONFIG_FILE": os.devnull,
        "RUNNER_TEMP": machine / "_temp",
        "GITHUB_ACTION_PATH": action,
        "GITHUB_API_URL": api.url,
        "GITHUB_EVENT_NAME": "pull_request",
        "GITHUB_EVENT_PATH": machine / "event.json",
        "GITHUB_OUTPUT": machine / "_temp/output",
        "GITHUB_REPOSITORY": "o/r",
        "GITHUB_SERVER_URL": SERVER_URL,
        "GITHUB_STEP_SUMMARY": machine / "_temp/summary",
        "GITHUB_WORKSPACE": machine / "workspace",
        "MEMGUARD_ACTION_REPOSITORY": "team/outer",
        "MEMGUARD_ACTION_REF": "v3",
        "MEMGUARD_FIX": "true",
        "MEMGUARD_TOKEN": "dummy-token",
    }
    become_user = ["setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups"]
    give(hub.bare.root, USER)  # The server's side of a fetch from a path runs as this user too.
    done = subprocess.run(
        [*become_user, "bash", action / "action/start.sh"],
        cwd=machine / "workspace",
        env=environment,
        capture_output=True,
        text=True,
    )
    give(hub.bare.root, 0)
    return done


@pytest.mark.parametrize("owner_of_temp", [USER, RUNNER], ids=["open temp", "closed temp"])
def test_a_checkout_in_a_folder_without_trees(machine, owner_of_temp):
    with serving() as api:
        api.hub = hub = Hub(machine)
        hub.push("main", {f"{STORE}/tray.md": note("tray", "Trays are in `src/other.py`.\n")})
        head = hub.push("work", MOVE | {"src/other.py": None})
        pull = hub.open()
        clone = hub.checkout(hub.test_merge(pull), ["--depth=1", "--filter=tree:0"])
        clone.git("remote", "set-url", "origin", f"{SERVER_URL}/o/r.git")
        clone.root.rename(machine / "workspace/my shop")
        give(machine / "workspace", RUNNER)
        give(machine / "_temp", owner_of_temp)
        before = everything_in(machine / "workspace")
        done = start(machine, hub, api, hub.event(pull))
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert f"{STORE}/oven.md" in hub.changed(head, "work")
    assert f"git+{SERVER_URL}/ann/guard@release/v1 memguard" in api.comments[0]["body"]
    assert everything_in(machine / "workspace") == before
    has_outputs = f"commit={hub.tip('work')}" in (machine / "_temp/output").read_text()
    is_warned = "::warning title=memguard::could not write" in done.stdout
    assert (has_outputs, is_warned) == (owner_of_temp == USER, owner_of_temp == RUNNER)
