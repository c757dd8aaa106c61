"""The comment's command runs memguard, and never an action that wraps it."""

import re

import pytest

from tests.action.pull_request import DELETION

SERVER = "git+https://github.example"


@pytest.fixture
def workspace(pull):
    return pull.push(DELETION).checkout()


@pytest.fixture
def command_from(pull, workspace, action, monkeypatch):
    """The `action` fixture names example/memguard@v0.1.0, which is the outer action here."""

    def run(folder, **inputs):
        monkeypatch.setenv("GITHUB_ACTION_PATH", str(folder))
        summary = action(workspace, pull.event(), **inputs).summary
        return re.search(r"(?m)^(.*) review --since origin/main$", summary)[1]

    return run


@pytest.mark.parametrize(
    ("folder", "address"),
    [
        ("/home/runner/work/_actions/ann/guard/v1.2.0", "ann/guard@v1.2.0"),
        ("/__w/_actions/ann/guard/release/v1", "ann/guard@release/v1"),
        (r"D:\a\_actions\ann\guard\release/v1", "ann/guard@release/v1"),
        ("/srv/_actions/runner/_work/_actions/ann/_actions/main", "ann/_actions@main"),
        ("/__w/_actions/ann/guard/fix#12", "ann/guard@fix%2312"),
    ],
)
def test_the_runners_folder_tells_the_address(command_from, folder, address):
    assert command_from(folder) == f"pipx run --spec {SERVER}/{address} memguard"


def test_a_subfolder_is_not_taken_for_a_branch_with_slashes(command_from, tmp_path):
    download = tmp_path / "_actions/ann/tools/release/v1"
    (download / "vendor/guard").mkdir(parents=True)
    download.with_name("v1.completed").touch()
    assert command_from(download / "vendor/guard") == "memguard"


@pytest.mark.parametrize("uses", ["./", "./vendor/guard", "./_actions/ann/guard/v1"])
def test_a_copy_in_the_repository_has_no_address(command_from, workspace, uses):
    assert command_from(f"{workspace.root}/{uses}") == "memguard"


def test_the_input_overrides_it(command_from):
    folder = "/__w/_actions/ann/guard/v1"
    assert command_from(folder, command="uv run memguard\n") == "uv run memguard"


@pytest.mark.parametrize("command", ["cd tools\nmemguard", "m" * 501], ids=["two lines", "long"])
def test_a_command_that_is_no_short_line_is_refused(pull, workspace, action, command):
    run = action(workspace, pull.event(), command=command)
    assert (run.status, "the input `command` takes one line" in run.log) == (2, True)
