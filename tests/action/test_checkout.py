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


def check_out_another_at_the_top(workspace):
    workspace.git("init", "--quiet")
    workspace.commit({"tool.py": "x = 1\n"})
    workspace.git("remote", "add", "origin", f"{SERVER_URL}/o/tools")


def test_a_checkout_inside_that_of_another_repository_is_found(hub, action, workspace):
    hub.push("work", MOVE)
    check_out_another_at_the_top(workspace)
    check_out(hub, workspace, "app")
    for event, name in ((hub.event(hub.open()), "pull_request"), ({}, "push")):
        run = action(workspace, event, name)
        assert (run.status, run.outputs["stale"]) == (0, "1")


@pytest.mark.parametrize(
    ("top", "inner"),
    [(f"{SERVER_URL}/o/r", "o/r"), ("git@github.example:O/R.git", "o/r"), ("/srv/mirror", "o/x")],
)
def test_the_top_is_taken_unless_only_an_inner_checkout_is_of_this_repository(
    hub, action, top, inner
):
    hub.push("work", MOVE)
    workspace = hub.checkout(hub.tip("main"), flags=())
    workspace.git("remote", "set-url", "origin", top)
    check_out(hub, workspace, "inner", inner)
    run = action(workspace, {}, "schedule")
    assert (run.status, run.outputs["stale"]) == (0, "0")


def test_the_top_is_taken_if_two_inner_checkouts_are_of_this_repository(hub, action):
    hub.push("work", MOVE)
    workspace = hub.checkout(hub.tip("main"), flags=())
    workspace.git("remote", "set-url", "origin", f"{SERVER_URL}/ann/r")
    check_out(hub, workspace, "base")
    check_out(hub, workspace, "pages")
    run = action(workspace, {}, "schedule")
    assert (run.status, run.outputs["stale"]) == (0, "0")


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


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="changing an owner needs root")
@pytest.mark.parametrize(("stores", "status"), [("", 0), ("../outside", 2)])
def test_another_users_token_is_not_copied_and_nothing_is_left(
    hub, action, tmp_path, stores, status
):
    hub.push("work", MOVE)
    pull = hub.open()
    workspace = hub.checkout(hub.test_merge(pull))
    workspace.git("config", f"http.{SERVER_URL}/.extraheader", "AUTHORIZATION: basic made-up")
    # This runs on the server's side of each fetch, while the Action's own git folder is there.
    spy = f"cat {tmp_path}/memguard-git-*/config >> {tmp_path}/seen; git upload-pack"
    workspace.git("config", "remote.origin.uploadpack", spy)
    for path in (workspace.root, *workspace.root.rglob("*")):
        os.chown(path, 65534, 65534)
    assert action(workspace, hub.event(pull), stores=stores).status == status
    seen = (tmp_path / "seen").read_text()
    assert ("repositoryformatversion" in seen, "made-up" in seen) == (True, False)
    assert list(tmp_path.glob("memguard-git-*")) == []
