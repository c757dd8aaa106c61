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
from tests.support import STORE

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


def start(machine, hub, api, event, fix):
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
        "MEMGUARD_FIX": fix,
        "MEMGUARD_TOKEN": "dummy-token",
    }
    become_user = ["setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups"]
    # The stand-in for the API goes on reading the hub as root. The Action has a home of its own.
    hub.bare.git("config", "--global", "--add", "safe.directory", str(hub.bare.root))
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


def run_on_a_move(machine, owner_of_temp, fix):
    """The checkout is in a folder and has no trees. Returns the log, the comment and the hub."""
    with serving() as api:
        api.hub = hub = Hub(machine)
        hub.push("work", MOVE)
        pull = hub.open()
        clone = hub.checkout(hub.test_merge(pull), ["--depth=1", "--filter=tree:0"])
        clone.git("remote", "set-url", "origin", f"{SERVER_URL}/o/r.git")
        clone.root.rename(machine / "workspace/my shop")
        give(machine / "workspace", RUNNER)
        give(machine / "_temp", owner_of_temp)
        before = everything_in(machine / "workspace")
        done = start(machine, hub, api, hub.event(pull), fix)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert everything_in(machine / "workspace") == before
    return done.stdout, api.comments[0]["body"], hub


def test_the_fixes_are_committed(machine):
    log, comment, hub = run_on_a_move(machine, owner_of_temp=USER, fix="true")
    assert hub.changed("work^", "work") == [f"{STORE}/oven.md"], log
    assert "committed the sure fixes" in comment
    assert f"commit={hub.tip('work')}" in (machine / "_temp/output").read_text()


def test_the_comment_is_posted_even_if_the_runners_own_files_are_closed(machine):
    log, comment, _ = run_on_a_move(machine, owner_of_temp=RUNNER, fix="false")
    assert f"git+{SERVER_URL}/ann/guard@release/v1 memguard fix" in comment
    assert "::warning title=memguard::could not write to GITHUB_OUTPUT" in log
    assert "1 fixable with `memguard fix`" in log
