"""Where the checkout is, and whose."""

import os

import pytest

from tests.action.hub import MOVE, SERVER_URL
from tests.support import STORE, Repo


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "workspace").mkdir()
    return Repo(tmp_path / "workspace")


def check_out(hub, workspace, path, repository="o/r"):
    clone = hub.checkout(hub.tip("work"))
    clone.git("remote", "set-url", "origin", f"{SERVER_URL}/{repository}.git")
    (workspace.root / path).parent.mkdir(parents=True, exist_ok=True)
    clone.root.rename(workspace.root / path)


@pytest.mark.parametrize("path", ["my shop", "go/src/github.example/o/r"])
def test_a_checkout_in_a_folder_is_found_among_those_of_other_repositories(
    hub, action, workspace, path
):
    hub.push("work", MOVE)
    check_out(hub, workspace, path)
    check_out(hub, workspace, "a-tool", repository="o/r-tools")
    run = action(workspace, hub.event(hub.open()), stores=STORE, sarif_file="a.sarif")
    assert (run.status, run.outputs["stale"]) == (0, "1")
    assert f"::warning file={STORE}/oven.md," in run.log
    assert f'"{STORE}/oven.md"' in workspace.read("a.sarif")


def test_the_input_chooses_between_two_checkouts(hub, action, workspace):
    hub.push("work", MOVE)
    check_out(hub, workspace, "new")
    check_out(hub, workspace, "old")
    event = hub.event(hub.open())
    run = action(workspace, event)
    assert (run.status, "`new` and `old`; name one in the input `path`" in run.log) == (2, True)
    run = action(workspace, event, path="nwe")
    assert (run.status, "`nwe`, which is no checkout" in run.log) == (2, True)
    assert action(workspace, event, path="new", fix="true").outputs["commit"] == hub.tip("work")


def test_a_workspace_without_a_checkout(action, workspace):
    run = action(workspace, {}, "schedule")
    assert (run.status, "run actions/checkout first" in run.log) == (2, True)


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="changing an owner needs root")
@pytest.mark.parametrize("flags", [["--depth=1"], ["--depth=1", "--filter=tree:0"]])
def test_a_checkout_that_another_user_owns_is_only_read(hub, action, flags):
    head = hub.push("work", MOVE)
    pull = hub.open()
    workspace = hub.checkout(hub.test_merge(pull), flags)

    def everything():
        return {path: path.is_dir() or path.read_bytes() for path in workspace.root.rglob("*")}

    before = everything()
    for path in (workspace.root, *before):
        os.chown(path, 65534, 65534)
    run = action(workspace, hub.event(pull), fix="true")
    assert (run.status, hub.changed(head, run.outputs["commit"])) == (0, [f"{STORE}/oven.md"])
    assert everything() == before
